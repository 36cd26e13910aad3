# shellcheck shell=bash
# How every pipeline starts. It finds the shared files, so it cannot be one of them: the build puts
# it in the place of the line ". @PREAMBLE@", before which a pipeline sets $program.
set -Eeuo pipefail
trap 'exit 2' ERR

# Every program's settings as TYPE:NAME words, and those that a checkout may not give as NAME:VARIABLE.
known_settings='@SETTINGS@' guarded_settings='@GUARDED@' version='@VERSION@'

self=${BASH_SOURCE[0]}
while [ -L "$self" ]; do
	link=$(readlink "$self")
	[[ $link == /* ]] && self=$link || self=$(dirname "$self")/$link
done
[[ $self == */* ]] || self=./$self
programs=$(CDPATH='' cd -P -- "${self%/*}/" && pwd)
library=$programs/../share/flakeguard/lib
# shellcheck source=pipelines/lib/common.sh
. "$library/common.sh"
# shellcheck source=pipelines/lib/store.sh
. "$library/store.sh"
