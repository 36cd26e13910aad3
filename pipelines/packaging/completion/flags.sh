#!/usr/bin/env bash
# usage: flags.sh BUILD PROGRAM...
# Prints a table of the programs' flags, read from their own help; flags.awk describes it.
set -euo pipefail

here=$(dirname "$0") build=$1
shift

describe() {
	local help
	help=$("$build/bin/$1" --help)
	printf '%s\n' "$help"
	[ -e "$here/../../$1.sh" ] || return 0
	# A pipeline also takes the settings of its stages, of which there are more with a repository.
	[[ $help != *'[options] --repo '* ]] || set -- "$1" --repo=OWNER/NAME
	"$build/bin/$1" --print-config --config=/dev/null "${@:2}" | sed -n 's/^\[\(fg-.*\)\]$/stage: \1/p'
}

for program; do
	describe "$program"
done | LC_ALL=C awk -v runners="$(cd "$here/../../runners" && echo *)" -f "$here/flags.awk" "$build/gen/settings.txt" -
