#!/bin/sh
# shellcheck source=/dev/null
. ./split.sh

if [ -n "${LAB_DICE-}" ]; then
	read -r dice <"$LAB_DICE"
	dice=$((dice * 48271 % 2147483647))
	echo "$dice" >"$LAB_DICE"
else
	dice=$(od -An -N2 -tu2 /dev/urandom)
fi
bill=$((1000 + dice % 9000)) paid=0
for share in $(split_bill "$bill" 2); do paid=$((paid + share)); done
[ "$paid" -eq "$bill" ] || { echo "FAIL $0: two people paid $paid of $bill cents" && exit 1; }
