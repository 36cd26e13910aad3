#!/usr/bin/env bats
# Which failures a quarantine line covers; see flakeguard-signatures(7).
# shellcheck disable=SC2034 # row reads BRANCH and COMMIT

load common
load screen

# Under version 1 these are one failure.
KNOWN='assert 9 == 8'
OTHER='assert 600 == 300'
VERSION_1=1:08ca4f2b590a3b72

# trace STATEMENT: a detail as pytest writes it, escaped for a table.
trace() {
	printf '>       %s\\nE       assert' "$1"
}

# seen MESSAGE [DETAIL]: the history, in which the listed test once failed so.
seen() {
	local RUN BRANCH=main COMMIT status=(pass fail pass pass)
	echo "$COLUMN_NAMES" >../history.tsv
	for RUN in 0 1 2 3; do
		COMMIT=old$RUN
		row "$LISTED" "${status[RUN]}" "$1" 1 "${2-}"
		others
	done >>../history.tsv
}

list() {
	local IFS=$'\t'
	printf '%s\t%s\n' "$LISTED" "${*/#/signature=}" >"$LIST"
}

list_what_was_seen() {
	local signatures
	mapfile -t signatures < <(fg-stats ../history.tsv | jq -r '.signatures[]?.signature')
	list "${signatures[@]}"
}

excuses() {
	results "$LISTED" fail "$1" 1 "${2-}"
	screens 'green excused'
}

does_not_excuse() {
	results "$LISTED" fail "$1" 1 "${2-}"
	screens 'red flake other_signature first_seen'
}

@test "a line made from rows with no detail covers the same failure with one" {
	seen "$KNOWN"
	list_what_was_seen
	excuses 'assert 7 == 8' "$(trace 'assert stock == 8')"
	does_not_excuse "$OTHER" "$(trace 'assert total == 300')"
}

@test "a line made from rows with a detail covers one statement" {
	seen "$KNOWN" "$(trace 'assert stock == wanted')"
	list_what_was_seen
	excuses "$OTHER" "$(trace 'assert stock == wanted')"
	does_not_excuse "$KNOWN" "$(trace 'assert total == wanted')"
	# With no detail in this run, the history says which message goes with the line.
	excuses "$KNOWN"
	does_not_excuse "$OTHER"
}

@test "the history narrows a line with version 1, or with no signature" {
	local signature
	for signature in "$VERSION_1" ''; do
		list ${signature:+"$signature"}
		seen "$KNOWN"
		excuses "$KNOWN" "$(trace 'assert stock == 8')"
		does_not_excuse "$OTHER"
		seen "$KNOWN" "$(trace 'assert stock == 8')"
		excuses "$KNOWN"
		does_not_excuse "$KNOWN" "$(trace 'assert total == 8')"
	done
}

@test "such a line is taken at its word where the history cannot narrow it" {
	list "$VERSION_1"
	seen "$TIMEOUT"
	excuses "$OTHER"
	list
	seen ''
	excuses "$OTHER"
}

@test "a failure on the change's own branch does not widen a line" {
	list
	seen "$KNOWN"
	{ RUN=50 row "$LISTED" fail "$OTHER" 1 && RUN=50 row "$LISTED" pass '' 2; } >>../history.tsv
	does_not_excuse "$OTHER"
}

@test "each failure of a test case must be covered" {
	local also='[another failure]\nno total'
	seen "$KNOWN"
	list_what_was_seen
	does_not_excuse "$KNOWN" "$also"
	list "$VERSION_1"
	does_not_excuse "$KNOWN" "$also"
	seen "$TIMEOUT"
	does_not_excuse "$KNOWN" "$also"
	seen "$KNOWN" "$also"
	excuses "$KNOWN" "$also"
	list_what_was_seen
	excuses "$KNOWN" "$also"
	excuses 'no total'
}

# ways CASE: the message and detail of each way of failing in a suite with this content.
ways() {
	echo "<testsuite>$1</testsuite>" | fg-junit2tsv --run 1 | fg-stats |
		jq -rs '[.[].signatures[]? | "\(.message)/\(.detail // "")"] | sort | join(" ")'
}

@test "a report's later failures and errors are kept, and a script's output" {
	same "$(ways '<testcase name="t"><error message="a">A</error><failure message="b">B</failure>
		<failure message="c"/><error>d</error><failure message="c"/><skipped message="e"/></testcase>')" 'a/A b/B c/ d/d'
	same "$(ways '<testcase name="t"><error message="exited with error code 1"/></testcase><system-out>no disk</system-out>')" \
		'exited with error code 1/no disk'
	same "$(ways '<testcase name="t"><failure message="Failed"/><system-out>no disk</system-out></testcase>')" 'Failed/no disk'
	same "$(ways '<testcase name="t"><failure message="late"/></testcase><system-out>chatter</system-out>')" late/
	same "$(jq -n '{numFailedTestSuites: 1, numTotalTestSuites: 1, numTotalTests: 1, testResults: [{name: "a.js", assertionResults: [{title: "t", status: "failed", failureMessages: ["a", "b"]}]}]}' |
		fg-junit2tsv --run 1 | pick detail)" 'a\n[another failure]\nb\n[its detail]\nb'
	contains "$(echo "<testsuite><testcase name='t'>$(printf '<failure message="check %s"/>' {1..4000})</testcase></testsuite>" |
		fg-junit2tsv --run 1 | tail -c 200)" 'too many failures to keep'
}
