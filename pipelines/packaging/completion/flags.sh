#!/usr/bin/env bash
# usage: flags.sh BUILD PROGRAM...
# Prints a table of the programs' flags, read from their own help; flags.awk describes it.
set -euo pipefail

here=$(dirname "$0") build=$1
shift

for program; do
	"$build/bin/$program" --help
	# A pipeline also takes the settings of its stages.
	[ ! -e "$here/../../$program.sh" ] ||
		"$build/bin/$program" --print-config --config=/dev/null | sed -n 's/^\[\(fg-.*\)\]$/stage: \1/p'
done | LC_ALL=C awk -v runners="$(cd "$here/../../runners" && echo *)" -f "$here/flags.awk" "$build/gen/settings.txt" -
