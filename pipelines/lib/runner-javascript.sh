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

# in_order: whether other tests are to run first, and few enough for one filter to name them.
# shellcheck disable=SC2154 # from runner.sh
in_order() {
	[[ -n $before && -z $hidden ]] && [ "$(wc -c <"$before")" -le 30000 ]
}

# or_titles IDS: "|PATTERN" for the end of the title of each id in that file. Tests with the same title match too.
or_titles() {
	local other
	while IFS= read -r other; do
		other=${other##*::} other=${other##*' > '} other=${other##*' › '}
		[[ $other != \[*\]\ * ]] || other=${other#*\] }
		printf '|%s\\s*' "$(title_pattern "$other")"
	done <"$1"
}

# tests_that_ran: the ids in $report that were not skipped, in its order.
# shellcheck disable=SC2154 # from runner.sh
tests_that_ran() {
	"$converter" --no-env --run 1 -- "$report" 2>/dev/null | jq -Rnr '
		[inputs | split("\t")] | (.[0] | index("test")) as $test | (.[0] | index("status")) as $status
		| .[1:][] | select(.[$status] != "skip") | .[$test] | gsub("\\\\\\\\"; "\\")' 2>/dev/null
}

# note_earlier: adds to $scratch/ran the tests that $report has before ours, or all the others if
# the file $scratch/last says that ours ran last.
# shellcheck disable=SC2154 # from runner.sh
note_earlier() {
	local all=''
	[ ! -e "$scratch/last" ] || all=yes
	tests_that_ran | ID=$id awk -v all="$all" '$0 "" != ENVIRON["ID"] { print; next } !all { exit }' >>"$scratch/ran"
}

# list_report: ends the runner, whose answer to $list is the tests that ran in $report.
list_report() {
	tests_that_ran >"$scratch/list"
	answer_list "$scratch/list"
}

# arranges PATTERN: whether runner-order.cjs is needed for the test that this filter takes. If so it is
# made ready in $scratch.
# shellcheck disable=SC2154 # from runner.sh
arranges() {
	in_order || [ "$repeat" -gt 1 ] || return
	cp "$(dirname "$0")/../lib/runner-order.cjs" "$scratch" || cannot_run "its hook is missing"
	: >>"$scratch/before"
	printf '%s\n' "$1" >"$scratch/own"
	echo "$repeat" >"$scratch/repeat"
}

# take_printed_name: a console spells a test's title unlike its report. If just one test ran for such
# a title, that is the one.
take_printed_name() {
	local found name=${id##*' › '}
	[[ $id != *::* || $id == *' › '* ]] || return 0
	found=$(tests_that_ran | sort -u)
	[[ $found == *$'\n'* || $found != *"${name##* }" ]] || rename_to "$found"
}

# judge_in_order: ends the runner after a run in which the other tests may have failed.
judge_in_order() {
	note_earlier
	[ "$status" -gt 124 ] || status=0
	judge_among_others
}
