#!/usr/bin/env bats
# Seeded worlds with known faults, so that a change to the model cannot quietly make it worse.

load common

# judged_well WORLD: about as well as flakeguard-benchmarks(7) says, allowing for one seed's luck.
judged_well() {
	python3 -B "$ROOT/tests/bench/simulate.py" "$1" world --seed 7
	python3 -B "$ROOT/tests/bench/score.py" world >scores
	cat scores
	same "$(jq -c '[.wrong_quarantines, .false_alarms]' scores)" '[0,0]'
	same "$(jq '.accuracy >= 0.95 and .breaks_reported >= 0.97 and .onsets_exact >= 0.97 and
		.flakes_quarantined >= 0.75' scores)" true
}

@test "a single cell with retries is judged well" {
	judged_well solo
}

@test "a wide matrix is judged well" {
	judged_well matrix
}

@test "a busy trunk is judged well" {
	judged_well trunk
}

@test "a merge queue with shards, stacks and authors' bugs is judged well" {
	python3 -B "$ROOT/tests/bench/simulate.py" queue world --seed 7
	python3 -B "$ROOT/tests/bench/score.py" world >scores
	cat scores
	same "$(jq -c '[.wrong_quarantines, .false_alarms, .flakes_quarantined >= 0.9]' scores)" '[0,0,true]'
}
