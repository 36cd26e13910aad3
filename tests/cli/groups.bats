#!/usr/bin/env bats
# Tests that keep failing together are one group of flakes, and outages are not.

load common
load history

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
	add mended% 25.5F3.5F3.5F3.5F11. tests=12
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
