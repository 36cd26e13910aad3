#!/bin/sh
# shellcheck source=/dev/null
. ./split.sh

[ "$(split_bill 900 3 | tr '\n' ' ')" = '300 300 300 ' ] || { echo "FAIL $0: 900 cents among three" && exit 1; }
