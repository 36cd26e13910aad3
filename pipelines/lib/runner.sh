# shellcheck shell=bash
# What every runner shares; see flakeguard-runners(7). A runner sources this with its own arguments
# and gets $id (the test), $scratch (a folder removed at exit) and $report (a path in it). It then
# calls `attempt` and ends in `judge_report`, or in `conclude` if the framework writes no JUnit XML.
# One that can run tests in order also looks at $list and $before, which are paths or empty, and
# notes in $scratch/ran what ran before the test. One that can repeat a test looks at $repeat.

# Nothing that goes wrong in the runner itself may pass for the test's result.
set -uo pipefail
unset CDPATH
verdict=125 status=0 scratch='' cases='' id_rules=() rules=()

# What stands for a secret in a stored id; see flakeguard-secrets(7). $hidden is set if $id has one.
secret_mark='\[redacted-[a-p]+\]' hidden=''

cannot_run() {
	printf '%s runner: %s\n' "${0##*/}" "${*//[[:cntrl:]]/ }" >&2
	exit 125
}

show_output() {
	[ ! -e "$scratch/running" ] || cat "$scratch/output"
	rm -f "$scratch/running"
}

finish() {
	if [ -n "$scratch" ]; then
		show_output
		[ -z "${FLAKEGUARD_REPORT-}" ] || [ ! -f "$report" ] || cat "$report" >"$FLAKEGUARD_REPORT"
		[ ! -f "$scratch/ran" ] || cat "$scratch/ran" >"$ran"
		[ ! -f "$scratch/repeated" ] || cat "$scratch/repeated" >"$repeated"
		rm -rf "$scratch"
	fi
	exit "$verdict"
}

end_with() {
	verdict=$1
	exit
}

# choose_command WORD...: sets the array $framework to these words, or to the user's, or to the
# start of the suite's own command.
choose_command() {
	framework=("$@")
	[ -z "$from_suite" ] || framework=("${suite_command[@]}")
	[ -z "${FLAKEGUARD_RUNNER_COMMAND-}" ] || read -ra framework <<<"$FLAKEGUARD_RUNNER_COMMAND"
	command -v -- "${framework[0]-}" >/dev/null ||
		cannot_run "${framework[0]-} is not installed; put it on PATH or set FLAKEGUARD_RUNNER_COMMAND"
}

# rename_to ID: the test was named as its framework prints it, and this is its id in a report.
rename_to() {
	id=$1
	printf '%s\n' "$id" >"$real_id"
}

# quietly COMMAND...: sets $status and fills $scratch/output, which is shown at exit unless another
# command replaces it. A pipe would wait for any process that the test leaves behind.
quietly() {
	status=0
	: >"$scratch/running"
	"$@" >"$scratch/output" 2>&1 </dev/null || status=$?
}

# attempt COMMAND...: the same, shown at once.
attempt() {
	quietly "$@"
	show_output
}

# output_matches PATTERN: the last command printed a line that matches this extended regular expression.
output_matches() {
	LC_ALL=C grep -aqE -e "$1" "$scratch/output"
}

# regex_quote TEXT: a regular expression, in any common dialect, that matches just this text,
# with any secret in the place of a mark.
regex_quote() {
	printf '%s\n' "$1" | LC_ALL=C sed -E -e 's/[][\\.^$*+?(){}|]/\\&/g' -e 's/\\\[redacted-[a-p]+\\]/.+/g'
}

# conclude RESULT...: ends the runner, given pass, fail or skip for each test that ran, and $status.
conclude() {
	case "$*" in
	'') cannot_run "no test ran for '$id' (the framework's exit status was $status)" ;;
	fail) end_with 1 ;;
	skip) cannot_run "'$id' was skipped" ;;
	pass) [ "$status" -eq 0 ] || cannot_run "'$id' passed, but the framework exited with $status" ;;
	*) cannot_run "$# tests ran for '$id', not one" ;;
	esac
	end_with 0
}

# results_in PATH...: a word for each test in these reports: pass, fail or skip for $id, and "other"
# for any other that was not skipped. A retry, or an error in teardown, is not another test, and one
# failed try is a failure. With $cases, all the cases $id[...] count as that one test. So do
# its $repeat runs, whose number goes to $scratch/repeated unless the runner has written that.
results_in() {
	"$converter" --no-env --run 1 ${rules[@]+"${rules[@]}"} -- "$@" |
		ID=$id COUNT=$scratch/repeated LC_ALL=C awk -F '\t' -v cases="$cases" -v repeat="$repeat" '
		BEGIN {
			escape["\\"] = "\\\\"; escape["\t"] = "\\t"; escape["\n"] = "\\n"; escape["\r"] = "\\r"
			for (i = 1; i <= length(ENVIRON["ID"]); i++) {
				c = substr(ENVIRON["ID"], i, 1)
				id = id (c in escape ? escape[c] : c)
			}
		}
		NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; next }
		{ result = $at["status"] }
		{ is_case = cases && index($at["test"], id "[") == 1 }
		!is_case && $at["test"] "" != id { if (result != "skip") print "other"; next }
		is_case { tests = 1 }
		!is_case && $at["try"] <= 1 && !(result == "error" && tests) { tests++ }
		result == "fail" || result == "error" { failed = 1 }
		result == "pass" { passed = 1 }
		result != "skip" { runs++ }
		END {
			for (; tests > 0; tests -= repeat) print failed ? "fail" : passed ? "pass" : "skip"
			if ((getline known <ENVIRON["COUNT"]) < 0) print runs + 0 >ENVIRON["COUNT"]
		}'
}

# drop_lookalikes: takes the other tests out of $results if $id hides a secret, since no filter can
# then tell the test from those that differ only in their secrets.
drop_lookalikes() {
	[[ -n $hidden && $results == *other* ]] || return 0
	results=$(grep -vx other <<<"$results")
	[ "$status" -ne 1 ] || status=0
}

# judge_report [PATH...]: ends the runner with what the reports ($report by default) say of $id.
judge_report() {
	local results
	[ $# -gt 0 ] || set -- "$report"
	[ -s "$1" ] || cannot_run "no report was written for '$id' (the framework's exit status was $status)"
	results=$(results_in "$@") || cannot_run "the report for '$id' cannot be read"
	drop_lookalikes
	[ "$results" != other ] || cannot_run "'$id' did not run: the report has another test, or an error outside any"
	# shellcheck disable=SC2086 # a word for each test
	conclude $results
}

# judge_among_others: the same for $report, whatever became of the other tests in it.
judge_among_others() {
	local results
	[ -s "$report" ] || cannot_run "no report was written for '$id' (the framework's exit status was $status)"
	results=$(results_in "$report") || cannot_run "the report for '$id' cannot be read"
	# shellcheck disable=SC2086 # a word for each test
	conclude ${results//other/}
}

# is_renamed: whether the rules of flakeguard-ids(7) change $id, so that it may be gone by now, or
# a secret is left out of it. If so $stable_id is what the test's row will be called.
is_renamed() {
	local rule
	[[ -n ${FLAKEGUARD_ID_RULES-}$hidden && -z $before ]] || return 1
	while IFS= read -r rule; do
		[ -z "$rule" ] || id_rules+=("--id-rule=$rule")
	done <<<"${FLAKEGUARD_ID_RULES-}"
	if [ -n "$hidden" ]; then
		stable_id=$id id_rules+=(--stored-ids)
		return
	fi
	report=$scratch/id.xml write_report '' "$id" pass </dev/null
	stable_id=$("$converter" --no-env --run 1 "${id_rules[@]}" "$scratch/id.xml" |
		awk -F '\t' 'NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; next } $NF != "" { print $at["test"] }') ||
		cannot_run "the id rules cannot be applied"
	printf -v stable_id %b "$stable_id"
	[ -n "$stable_id" ]
}

# judge_renamed: ends the runner with what $report says of the test that now has $stable_id.
judge_renamed() {
	id=$stable_id rules=("${id_rules[@]}")
	[ "$status" -ne 1 ] || status=0
	judge_among_others
}

# answer_list FILE: ends the runner, whose answer to $list is the ids in this file.
answer_list() {
	[ -s "$1" ] || cannot_run "the tests cannot be listed (the framework's exit status was $status)"
	cat "$1" >"$list" || cannot_run "cannot write $list"
	end_with 0
}

# run_suite COMMAND...: if the whole suite was asked for, runs it by this command and ends the runner.
# The command leaves its reports in $suite_reports, or prints one that is to be called $printed.
run_suite() {
	[ -n "$suite_reports" ] || return 0
	mkdir -p "$suite_reports" || cannot_run "cannot make $suite_reports"
	attempt "$@"
	[ -z "$printed" ] || cp "$scratch/output" "$suite_reports/$printed"
	end_with 0
}

# collecting FOLDER COMMAND...: for run_suite, of a build that leaves TEST-*.xml in folders of that name.
collecting() {
	local path count=0
	find . -path "*/$1/*" -name 'TEST-*.xml' -exec rm -f {} +
	"${@:2}"
	while IFS= read -r path; do
		cp "$path" "$suite_reports/$((count++)).xml"
	done < <(find . -path "*/$1/*" -name 'TEST-*.xml')
}

# write_report CLASSNAME NAME RESULT: makes $report; standard input is the text of a failure.
write_report() {
	jq -Rsr --arg class "$1" --arg name "$2" --arg result "$3" '
		{fail: "<failure message=\"Failed\">\(@html)</failure>", skip: "<skipped/>"}[$result] as $body
		| @html "<testsuite><testcase classname=\"\($class)\" name=\"\($name)\">"
		+ $body + "</testcase></testsuite>"' >"$report"
}

trap finish EXIT
trap 'end_with 129' HUP
trap 'end_with 130' INT
trap 'end_with 143' TERM

[ -n "${1-}" ] || cannot_run "usage: ${0##*/} TEST_ID [ARGUMENT...]; see flakeguard-runners(7)"
id=$1
[[ ! $id =~ $secret_mark ]] || hidden=yes rules=(--stored-ids)
[ -z "${FLAKEGUARD_REPORT-}" ] || [ ! -f "$FLAKEGUARD_REPORT" ] || : >"$FLAKEGUARD_REPORT"
scratch=$(mktemp -d "${TMPDIR:-/tmp}/flakeguard.XXXXXX") || cannot_run "cannot make a temporary folder"
report=$scratch/report.xml
export FLAKEGUARD_RERUN=1

# These are meant for this runner, and not for one that a test starts.
# shellcheck disable=SC2034 # the runners read them
list=${FLAKEGUARD_LIST-} before=${FLAKEGUARD_BEFORE-} ran=${FLAKEGUARD_RAN:-/dev/null} all_cases=${FLAKEGUARD_ALL_CASES-}
repeat=${FLAKEGUARD_REPEAT:-1} repeated=${FLAKEGUARD_REPEATED:-/dev/null} real_id=${FLAKEGUARD_ID:-/dev/null}
suite_reports=${FLAKEGUARD_SUITE_REPORTS-} printed=''
unset FLAKEGUARD_{LIST,BEFORE,RAN,ALL_CASES,REPEAT,REPEATED,ID,SUITE_REPORTS}
[[ $repeat =~ ^[1-9][0-9]*$ ]] || cannot_run "FLAKEGUARD_REPEAT must be a number from 1 up"
if [ -n "$before" ]; then
	awk '{ sub(/\r$/, "") } /./' <"$before" >"$scratch/before" || cannot_run "cannot read $before"
	before=$scratch/before
fi

# Under fg-test, a rerun has the launchers and options of the suite's own command.
from_suite='' suite_command=() suite_options=()
if [ -n "${FLAKEGUARD_SUITE-}" ] && [ -f "$FLAKEGUARD_SUITE/${0##*/}.command" ]; then
	from_suite=$FLAKEGUARD_SUITE
	while IFS= read -rd '' word; do suite_command+=("$word"); done <"$from_suite/${0##*/}.command"
	worktree=${FLAKEGUARD_CHECKOUT:+$(git rev-parse --show-toplevel)}
	while IFS= read -rd '' word; do
		# In a worktree of the base, a path such as pytest's --rootdir must not lead to the change.
		[[ -z $worktree || $word/ != *"$FLAKEGUARD_CHECKOUT"/* || $word == *"$worktree"* ]] ||
			word=${word%%"$FLAKEGUARD_CHECKOUT"*}$worktree${word#*"$FLAKEGUARD_CHECKOUT"}
		suite_options+=("$word")
	done <"$from_suite/${0##*/}.options"
	set -- "$1" ${suite_options[@]+"${suite_options[@]}"} "${@:2}"
fi
unset FLAKEGUARD_SUITE

# By its path, since the folder that holds it may also hold another version of the framework.
converter=$(cd -P -- "$(dirname "${BASH_SOURCE[0]}")/../../../bin" 2>/dev/null && pwd)/fg-junit2tsv
[ -x "$converter" ] || converter=$(type -P fg-junit2tsv) || cannot_run "fg-junit2tsv is not on PATH"
