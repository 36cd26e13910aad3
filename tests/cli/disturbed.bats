#!/usr/bin/env bats
# A few of the disturbances that tests/bench/disturb.py tries by the hundred.

load common
load history

STORE=.flakeguard/store

setup() {
	common_setup
	add wobbly "$FLAKE"
}

sweep() {
	fg-sweep --apply --local --replay history
}

# ended_well: the test is quarantined once, and its 55 results are stored once.
ended_well() {
	same "$(jq -r .outcome $STORE/ledger.jsonl) $(cut -f 1 .flakeguard/quarantine/*)" 'quarantined wobbly'
	same "$(jq 'select(.test) | .executions' $STORE/sweeps/latest/stats.jsonl)" 55
}

@test "a sweep that was killed as it saved itself is no hindrance, even to two at once" {
	sweep
	# What a kill leaves between the renames: the old sweep is moved away, and the new one is not in place.
	mv "$STORE/sweeps/$(readlink $STORE/sweeps/latest)" $STORE/sweeps/.replaced
	cp -R $STORE/sweeps/.replaced $STORE/sweeps/.unfinished
	sweep >one 3>&- &
	sweep >other
	wait $!
	ended_well
	contains "$(cat one)" wobbly
	cmp one other
	same "$(cd $STORE/sweeps && echo .[a-z]*)" '.[a-z]*'
}

@test "a reader that has gone costs the sweep nothing" {
	python3 -S -c 'import os, subprocess, sys
reader, writer = os.pipe()
os.close(reader)
sys.exit(subprocess.call(sys.argv[1:], stdout=writer))' fg-sweep --apply --local --replay history
	ended_well
}

@test "pruning that was stopped is finished by the next upkeep" {
	add "$(seq -s - 3000)" 55.
	fg-store add history
	upkeep=(fg-store upkeep --keep-days 10 --as-of 2026-01-28T12:00:00Z)
	run -2 bash -c 'trap "" XFSZ; ulimit -f 1; exec "$@"' - "${upkeep[@]}"
	"${upkeep[@]}"
	same "$(fg-stats "$(fg-store files)" | jq 'select(.test) | .executions')" 21
}
