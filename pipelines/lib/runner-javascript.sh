# shellcheck shell=bash
# What the runners of JavaScript frameworks share, on top of runner.sh.

# choose_installed NAME: the project's own copy. npx would download one that is missing.
choose_installed() {
	local folder=$PWD
	while [ -n "$folder" ] && [ ! -x "$folder/node_modules/.bin/$1" ]; do
		folder=${folder%/*}
	done
	if [ -x "$folder/node_modules/.bin/$1" ]; then
		choose_command "$folder/node_modules/.bin/$1"
	else
		choose_command "$1"
	fi
}

# title_pattern TEXT [SEPARATOR...]: matches the title that a report spells as TEXT. Reports turn
# line ends into spaces, and put a separator between a group and a test where filters put a space.
# $gap, if set, is a pattern for what a report may have dropped between two characters.
# A secret's mark matches any text.
title_pattern() {
	local LC_ALL=C text=$1 pattern='' piece separator
	shift
	while [ -n "$text" ]; do
		# shellcheck disable=SC2154 # from runner.sh
		if [[ $text =~ ^$secret_mark ]]; then
			pattern="${pattern}[^]+" text=${text#*]}
			continue
		fi
		for separator; do
			[[ $text == "$separator"* ]] || continue
			pattern="$pattern${gap-}(?:${separator//./[.]}|\\s)" text=${text#"$separator"}
			continue 2
		done
		piece=${text:0:1} text=${text:1}
		case $piece in
		[$'\x80'-$'\xbf']) pattern=$pattern$piece ;; # the rest of a character in UTF-8
		[[:space:]]) pattern="$pattern${gap-}\\s" ;;
		[][\\.^$\*+?\(\){}\|/]) pattern="$pattern${gap-}\\$piece" ;;
		*) pattern=$pattern${gap-}$piece ;;
		esac
	done
	printf '%s\n' "$pattern${gap-}"
}
