#!/usr/bin/env bats
# The baseline that a sweep leaves changes how much the screen reads, and nothing that it says.

load common

STORE=.flakeguard/store
HEADER=$'run\ttime\tbranch\tcommit\ttest\tstatus\tmessage'
SECRET=ghp_0123456789abcdefghijklmnopqrstuvwxyzAB

# runs FIRST LAST STATUS [BRANCH]: one every five days, in which the test `listed` ends so.
runs() {
	local run test job
	echo "$HEADER"
	for ((run = $1; run <= $2; run++)); do
		job=$run$'\t'$((1750000000 + run * 432000))$'\t'${4-main}$'\t'c$run
		printf '%s\tlisted\t%s\tno reply to %s\n' "$job" "$3" "$SECRET"
		for test in a b c d; do printf '%s\t%s\tpass\t\n' "$job" "$test"; done
	done
}

# The quarantined test fails in the run to be judged, and has failed in the last three on main.
setup() {
	common_setup
	export FLAKEGUARD_NOW=2026-07-01
	mkdir .flakeguard
	echo listed >.flakeguard/quarantine
	: >changed
	runs 1 37 pass >old.tsv
	runs 38 40 fail >red.tsv
	runs 50 50 fail topic >run.tsv
	fg-sweep old.tsv red.tsv >/dev/null
}

# says 'VERDICT FLAG...' OPTION...
says() {
	same "$(fg-screen --json --changed changed "${@:2}" run.tsv |
		jq -rs '[.[].screen | .verdict, .problems[]?.reason, .flags[]? | values] | join(" ")')" "$1"
}

# Keeps their sizes, so that only reading them would show it.
spoil_segments() {
	local segment size
	for segment in "$STORE"/observations/*.zst; do
		size=$(wc -c <"$segment")
		head -c $((size)) /dev/zero >"$segment"
	done
	rm -rf "$STORE/index/stats"
}

@test "the screen reads the baseline and newer rows, and no others, even after compaction" {
	local run
	fg-store compact
	spoil_segments
	says 'red failing_streak'
	mv "$STORE" spoilt
	runs 1 36 pass | fg-store add >/dev/null
	for run in 37 38 39 40; do runs "$run" "$run" fail | fg-sweep - >/dev/null; done
	cp -R "$STORE" swept
	for run in $(seq 17); do runs 41 41 pass | sed "2,\$s/^41/41-$run/" | fg-store add >/dev/null; done
	for run in swept/observations/*.zst; do head -c $(($(wc -c <"$run"))) /dev/zero >"$STORE${run#swept}"; done
	[ "$(fg-store --store swept files | wc -l)" -lt 4 ]
	says green
}

@test "a store that is only its baseline will do, and holds no messages" {
	mkdir only
	cp -R "$STORE/baseline" only
	says 'red failing_streak' --store only
	says green --store only --as-of $((1750000000 + 39 * 432000))
	run fg-screen --store only --days 0 --changed changed run.tsv
	contains "$output" 'has no runs from before'
	run zstd -dc only/baseline/screen
	lacks "$output" 'no reply'
	lacks "$(zstd -dcf only/baseline/* | tr -d '\0')" "$SECRET"
	runs 41 41 pass | fg-store --store only add >/dev/null
	says green --store only
	head -n 3 run.tsv >short.tsv
	mv short.tsv run.tsv
	says 'unknown few_tests' --store only
}

@test "a baseline alone in a checkout is no part of the change, and names a flake's ticket" {
	export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_SYSTEM=/dev/null
	echo '{"v":1,"time":"2025-12-01T00:00:00Z","test":"listed","outcome":"tracked","type":"tracking","number":7}' \
		>"$STORE/ledger.jsonl"
	runs 41 41 pass | fg-sweep - >/dev/null
	mv "$STORE" whole
	git init -q -b main
	git add .flakeguard
	git -c user.name=tests -c user.email=tests@example.com commit -qm 'Start'
	mkdir "$STORE"
	cp -R whole/baseline "$STORE"
	run fg-screen --base main run.tsv
	lacks "$output" 'leaving out'
	contains "$output" '#7'
}

@test "a damaged baseline gives way to the store, and is an error without one" {
	local file
	cp -R "$STORE/baseline" whole
	for file in contents screen; do
		echo >>"$STORE/baseline/$file"
		says 'red failing_streak'
		rm -rf only
		mkdir only
		cp -R "$STORE/baseline" only
		refuses 'is damaged' fg-screen --store only --changed changed run.tsv
		cp whole/* "$STORE/baseline"
	done
}

@test "a baseline that the change edits is not trusted" {
	local file
	fg-sweep --store other old.tsv >/dev/null
	runs 41 41 pass | fg-sweep --store other - >/dev/null
	cp other/baseline/* "$STORE/baseline"
	for file in contents judge; do
		echo "$STORE/baseline/$file" >changed
		run -1 fg-screen --changed changed run.tsv
		contains "$output" "leaving out the history in $STORE/baseline/$file"
	done
}

@test "forgetting a run removes the baseline, and an old copy of it does not bring the run back" {
	runs 41 41 pass | fg-sweep - >/dev/null
	says green
	cp -R "$STORE/baseline" old
	fg-store forget --run 41
	[ ! -e "$STORE/baseline" ]
	cp -R old "$STORE/baseline"
	says 'red failing_streak'
}

@test "a late attempt of a run that the baseline left out is placed by the whole store" {
	runs 41 41 pass | sed $'1s/$/\tattempt/; 2,$s/^41\\(.*\\)c41\\(.*\\)/2\\1c2\\2\t2/' | fg-store add
	says 'red failing_streak'
}

@test "rows that are added late reach the judge" {
	runs 41 41 pass | fg-sweep - >/dev/null
	runs 30 33 fail | sed '2,$s/^/late-/; s/listed/other/' | fg-store add
	sed 's/listed/other/' run.tsv >other.tsv
	fg-judge --store "$STORE" --run 50 other.tsv >quick
	rm -r "$STORE/baseline"
	fg-judge --store "$STORE" --run 50 other.tsv | cmp - quick
}

@test "a sweep that prunes leaves a new baseline, and one that hides rows leaves the old" {
	cp "$STORE/baseline/contents" before
	fg-sweep --as-of 2025-12-01 >/dev/null
	cmp before "$STORE/baseline/contents"
	fg-sweep --keep-days 100 >/dev/null
	run cmp -s before "$STORE/baseline/contents"
	same "$status" 1
	spoil_segments
	says 'red failing_streak'
}
