#!/usr/bin/env bats
# Tests that keep failing together are one group of flakes, and outages are not.

load common
load history
load github

teardown() {
	[ -z "${FAKE_PID-}" ] || fake_stop
}

# The sizes of the groups, least first.
group_sizes() {
	jq -sc 'map(select(.group)) | group_by(.group) | map(length) | sort' records
}

@test "a mass failure that recurs in a part of the suite is a group of flakes" {
	add db% "$FLAKE" tests=12 message='db is not up'
	add api "$FLAKE" message='500 from the server'
	add other% 55. tests=30
	classify
	same "$(group_sizes)" '[13]'
	record test 'select(.verdict != "flaky" or .counted.failures != 6) | .test' ''
	record api '.together.by, (.why | contains("12 other tests failed together"))' 'jobs true'
	record incident .id ''
}

@test "an outage of most of the suite counts against no test, however often it comes" {
	add t% "$FLAKE" tests=20
	add t% "$FLAKE" tests=20 try=2
	add lucky% 55. tests=15
	add skipped% 55s tests=40
	classify
	record test 'select(.counted.failures != 0 or .group) | .test' ''
	record incident .tests '20 20 20 20 20 20'
}

@test "a few outages, one that comes and goes within hours, and mended breaks stay incidents" {
	add few% 2.F9.F9.F42. tests=12
	add mended% 24.5F3.5F3.5F3.5F3.5F4. tests=12
	add other% 65. tests=30
	classify
	record test 'select(.counted.failures != 0) | .test' ''
	rm history
	add t% "$FLAKE" tests=12 time=2026-01-01T00:00:00Z
	add other% 55. tests=30 time=2026-01-01T00:00:00Z
	classify
	record test 'select(.counted.failures != 0) | .test' ''
}

@test "flakes share a group if most of their failures do, and not for meeting now and then" {
	add victim "$FLAKE" message=one
	add also-flaky-alone 5.F9.F7.F4.F6.F6.F8.F3. message=two
	add meets-twice 5.F9.F3.F8.F9.F7.F8. message=three
	add often "$(printf '.FF%.0s' {1..18})" message=four
	add as-often "$(printf 'FF.F%.0s' {1..14})" message=five
	classify
	record test 'select(.group) | .test' 'also-flaky-alone victim'
}

@test "tests that flake together stay a group once they have recovered" {
	add t% "${FLAKE}120." tests=3
	classify
	same "$(group_sizes)" '[3]'
	record t1 .verdict recovered
}

@test "a Go test and its subtests are one" {
	add pkg::TestA "$FLAKE" message=Failed
	add pkg::TestA/x 5.F9.F7.F31. message='got 1'
	add pkg::TestA/y/z 35.F6.F8.F3. message=refused
	add pkg::TestAB/x "1.$FLAKE"
	classify
	record test 'select(.group) | .test' 'pkg::TestA pkg::TestA/x pkg::TestA/y/z'
	same "$(group_sizes)" '[3]'
}

@test "a fixture that fails only in pull requests, or only in a queue, is one group too" {
	for event in pull_request merge_group; do
		awk -v event=$event 'BEGIN {
			OFS = "\t"; print "run", "time", "event", "branch", "commit", "test", "status", "message"
			for (run = 1; run <= 160; run++) for (t = 0; t < 40; t++) {
				main = event == "pull_request" && run % 32 == 0
				down = !main && t < 12 && (run * run + int(run / 7)) % 6 == 2
				print run, 1780000000 + run * 21600, (main ? "push" : event),
					(main ? "main" : event == "merge_group" ? "gh-readonly-queue/main/pr-" run "-abc" : "fix-" run),
					"c" run, "t" t, (down ? "fail" : "pass"), (down ? "no " substr("abcdefghijkl", t + 1, 1) "x" : "")
			}
		}' >history
		classify
		same "$event $(group_sizes)" "$event [12]"
		record test 'select(.verdict | IN("flaky", "chronic") | not) | .test' ''
	done
}

@test "among 200 independent flakes, only the planted groups are found" {
	awk 'function draw() { return (seed = seed * 16807 % 2147483647) / 2147483647 }
	BEGIN {
		seed = 1; OFS = "\t"; print "run", "test", "status"
		for (run = 1; run <= 120; run++) {
			for (g = 0; g < 3; g++) down[g] = draw() < 0.15
			for (t = 0; t < 200; t++) print run, "alone" t, (draw() < 0.02 + t % 10 * 0.03 ? "fail" : "pass")
			for (t = 0; t < 12; t++) print run, "shared" t, (down[t % 3] || draw() < 0.01 ? "fail" : "pass")
		}
	}' >history
	classify --days 0
	same "$(group_sizes)" '[4,4,4]'
	record test 'select(.group and (.test | startswith("alone"))) | .test' ''
}

# sweep [FLAG...]: from `history` to the fake GitHub. Prints how many records got each reason.
sweep() {
	fg-fetch --repo "$REPO" --api "$API" --store store >/dev/null 2>&1
	fake_state '.branches["flakeguard/staging"].files // {} | to_entries[]
		| select(.key | endswith(".txt")) | .value' >list
	fg-stats --quarantine list history | fg-classify |
		fg-gate --quarantine list --tickets store/tickets.jsonl "$@" |
		fg-act --repo "$REPO" --api "$API" --ledger ledger --apply --replay >records 2>said
	jq -rs 'map(.reason // empty) | group_by(.) | map("\(.[0]):\(length)") | join(" ")' records
}

tickets() {
	fake_state '.issues + .pulls | sort_by(.number) | map("\(.number):\(.state)") | join(" ")'
}

@test "a group has one ticket and one place from proposal to release, though its name changes" {
	fake_start
	add m% "$FLAKE" tests=3
	same "$(sweep --max-open 1)" flake:3
	name=$(jq -r 'select(.test == "m1").group' records)
	add a-late "$FLAKE" message=other
	same "$(sweep --max-open 1)" already-proposed:4
	[ "$(jq -r 'select(.test == "m1").group' records)" != "$name" ]
	same "$(tickets)" '1:open 2:open'
	person_merges 2
	same "$(sweep --max-open 1)" 'already-quarantined:3 flake:1'
	same "$(tickets)" '1:open 2:closed 3:open'
	person_merges 3
	add m% 70. tests=3 from=56
	add a-late 25.45- from=56
	add a-late 5. from=121
	same "$(sweep)" 'already-quarantined:1 shared-ticket:3'
	add m% 30. tests=3 from=126
	add a-late 30. from=126
	same "$(sweep)" clean:4
	same "$(tickets)" '1:closed 2:closed 3:closed 4:open'
	contains "$(fg-report records)" 'and 3 more'
}

@test "a person's refusal of a group holds for a test that joins it" {
	fake_start
	add m% "$FLAKE" tests=3
	sweep
	person_closes 2
	add a-late "$FLAKE" message=other
	same "$(sweep)" closed-by-human:4
}

@test "only runs after a line's since release it, whether or not fg-stats has the list" {
	add t 20.F259.
	reason() {
		printf 't\trate=0.2\tsince=%s\n' "$1" >list
		fg-stats --days 0 "${@:2}" history | fg-classify | fg-gate --quarantine list |
			jq -r 'select(.test) | "\(.reason) \(.quarantine.clean_runs)"'
	}
	same "$(reason 2026-05-21T00:00:00Z --quarantine list)" 'release-runs 0'
	same "$(reason 2026-05-16T00:00:00Z --quarantine list)" 'release-runs 10'
	same "$(reason 2026-05-16T00:00:00Z)" 'release-runs 10'
	same "$(reason 2026-05-01T00:00:00Z --quarantine list)" 'clean 40'
	same "$(reason 2026-01-01T00:00:00Z)" 'clean 259'
}
