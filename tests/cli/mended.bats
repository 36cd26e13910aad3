#!/usr/bin/env bats
# A break that was mended is no flake, and a project's own history moves what the model expects.

load common

# history CELLS STRUCK PATTERN...: four runs a day. Each pattern is a test, which fails in the first
# STRUCK cells of the runs where it has an F.
history() {
	local cells=$1 struck=$2
	shift 2
	printf '%s\n' "$@" | awk -v cells="$cells" -v struck="$struck" -v OFS='\t' '
		BEGIN { print "run", "time", "commit", "cell", "test", "status", "message" }
		{
			for (run = 1; run <= length($0); run++)
				for (cell = 1; cell <= cells; cell++) {
					fails = substr($0, run, 1) == "F" && cell <= struck
					print run, 1780000000 + run * 21600, "c" run, "os" cell, "t" NR,
						fails ? "fail" : "pass", fails ? "boom " NR : ""
				}
		}'
}

passes() {
	printf "%$1s" '' | tr ' ' .
}

first_test() {
	fg-stats | fg-classify | fg-gate | jq -r "select(.test == \"t1\") | $1"
}

@test "failures on a single day are not quarantined a week later, though the same spread out are" {
	local spell shape
	for spell in FF FFF FFFFF F.F F.FF; do
		for shape in '1 1' '6 1' '6 2' '6 6'; do
			# shellcheck disable=SC2086
			history $shape "$(passes 100)$spell$(passes 28)" | first_test .verdict
		done
	done >verdicts
	same "$(sort -u verdicts | xargs)" 'recovered unclear'
	same "$(history 1 1 "$(passes 60)F$(passes 20)F$(passes 20)F$(passes 28)" | first_test .action)" quarantine
}

@test "a flake's line does not list the signature of a short break that was mended" {
	history 6 2 "$(passes 20)F$(passes 20)F$(passes 20)FFF$(passes 10)F$(passes 9)" |
		awk -F '\t' -v OFS='\t' '$6 == "fail" && $1 >= 63 && $1 <= 65 { $7 = "ImportError: no cart" } 1' >rows.tsv
	same "$(first_test '[.signatures[] | select(.transient > 0).message] | join(",")' <rows.tsv)" 'boom 1'
}

@test "two failures in a row are likelier a break where other tests break than where they flake" {
	local flaky broke quiet noisy
	flaky="$(passes 6)F$(passes 4)FF$(passes 7)" broke="$(passes 40)FFFFF$(passes 15)"
	flaky=$flaky$flaky$flaky
	quiet=$(history 1 1 "$(passes 58)FF" "$broke" "${broke:9}$(passes 9)" "${broke:20}$(passes 20)" | first_test .readings.break)
	noisy=$(history 1 1 "$(passes 58)FF" "$flaky" "${flaky:2}.." "${flaky:5}....." | first_test .readings.break)
	echo "$quiet $noisy"
	same "$(jq -n "$quiet > 0.9 and 1 - $noisy > 3 * (1 - $quiet)")" true
}

@test "a flake is not ranked by the red runs of a break that was mended" {
	local once
	once="$(passes 19)F"
	history 1 1 "$once$once$once$once.....FFFFFFFFFFFFFF$(passes 21)" "..$once$once$once$once$once$(passes 7)F$(passes 10)" |
		fg-stats | fg-classify | fg-gate >records
	same "$(jq -c 'select(.test == "t1").red_runs | [.total, .mended]' records)" '[18,14]'
	same "$(fg-report records | awk '/^ [12]\. / { print $2 } / red .*failed/ { print $2 }' | xargs)" 't2 6 t1 4'
}
