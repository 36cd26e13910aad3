#!/usr/bin/env bats
# fg-scan, on a suite in shell that prints TAP. Real frameworks are in tests/frameworks/scan.bats.
# shellcheck disable=SC2016 # the suites expand their own variables
load common

setup() {
	common_setup
	[ -e /usr/share/zoneinfo/Pacific/Kiritimati ] || skip "no tzdata"
	mkdir project tmp
	export TMPDIR=$PWD/tmp TZ=UTC OUTSIDE=$PWD
	cd project || return
}

# suite NAME CODE...: writes ./suite, with a test for each pair.
suite() {
	printf '#!/bin/sh\necho 1..%d\n' $(($# / 2)) >suite
	local number=0
	while [ $# -gt 0 ]; do
		number=$((number + 1))
		printf '{ %s; } || printf "not "\necho "ok %d - %s"\n' "$2" "$number" "$1"
		shift 2
	done >>suite
	chmod +x suite
}

# verdicts: the records on standard input, as "TEST VERDICT" with commas between.
verdicts() {
	jq -rs 'map(select(.kind == "test") | "\(.test | sub(".*::"; "")) \(.verdict)") | sort | join(", ")'
}

@test "it names each flake with its condition and a command, and no other test" {
	suite steady 'echo changed >mine' broken false zone '[ "$TZ" != Pacific/Kiritimati ]' \
		litter '[ ! -e left ] && touch left' any-seed '[ -z "$SEED" ]' outside 'mkdir "$OUTSIDE/once"'
	echo kept >mine
	git init -q && git -c user.name=A -c user.email=a@example.com commit -q --allow-empty -m First
	run -1 fg-scan -n 5 --json -- ./suite
	same "$(verdicts <<<"$output")" "any-seed unclear, broken broken, litter flaky, outside flaky, steady healthy, zone flaky"
	same "$(jq -rs '.[1:4][] | "\(.when) \(.finding.detail)"' <<<"$output")" \
		"provoked It fails in the time zone Pacific/Kiritimati.
repeated It fails in a second run, on the files that the first left.
repeated It fails in every run but the first, perhaps on what that left behind."
	contains "$(jq -rs '.[0].not_varied[]' <<<"$output")" "order (not with this command)"
	same "$(jq -rs '.[1].finding.commit' <<<"$output")" "$(git rev-parse HEAD)"
	same "$(cat mine) $(echo ./*) $(ls "$TMPDIR")" "kept ./mine ./suite "

	run -1 bash -c "$(jq -rs '.[1].finding.reproduce' <<<"$output")"
	contains "$output" "Failed: "
	run -0 fg-sweep
	contains "$output" "It fails in the time zone Pacific/Kiritimati."
	same "$(fg-store files)" ""
}

@test "a steady suite is 0, with what may have been missed; no results, or a cut-off run, is 2" {
	suite steady true
	run -0 fg-scan -n 2 -- ./suite
	contains "$output" "0 flaky of 1 test, from 2 runs"
	contains "$output" "fails less than 78% of the time"
	[ ! -e .flakeguard ]
	run -125 fg-scan --test absent -- ./suite

	run -2 fg-scan -- true
	contains "$output" "Could not tell: a plain run lacks results"
	suite first true crash '[ "$TZ" = UTC ] || kill -9 $$' bystander true
	run -2 fg-scan -n 2 -- ./suite
	contains "$output" "0 flaky"
	contains "$output" "Could not tell: a run under zone="
	refuses "expected reverse, or a seed" fg-scan --test t --under order=0 -- ./suite
}

@test "an interrupt gives the results so far, and leaves nothing behind" {
	suite flake '[ -e "$OUTSIDE/1" ]' \
		stop 'for n in 1 2 3; do mkdir "$OUTSIDE/$n" 2>&- && break; done; [ $n != 3 ] || { kill $PPID; sleep 9; }'
	run -143 fg-scan -- ./suite
	contains "$output" "There may be more: the scan was interrupted"
	contains "$output" "flake (1 of 2 runs)"
	same "$(ls "$TMPDIR")" ""
}
