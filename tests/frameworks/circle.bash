# shellcheck shell=bash
# shellcheck disable=SC2154 # bats's $output

# whole_circle ID COMMAND...: from runs of a suite that prints its report, to an excused failure.
# The test fails in the suite if $LUCK is 0, and anywhere if $BROKEN is set.
whole_circle() {
	local id=$1 run
	shift
	export GIT_CEILING_DIRECTORIES=$PWD/..
	LUCK=1 "$@" >../good
	LUCK=0 "$@" >../bad || true
	mkdir ../runs
	for run in $(seq 10 39); do
		cp "../$([ $((run % 5)) -eq 2 ] && echo bad || echo good)" "../runs/$run"
		printf '%s\t2026-01-01T10:%s:00Z\tabc1234\truns/%s\n' "$run" "$run" "$run"
	done | cat <(printf 'run\ttime\tcommit\tpath\n') - >../manifest.tsv
	LUCK=0 run -1 fg-test --runner "$RUNNER" -- "$@"
	run -0 fg-sweep --manifest ../manifest.tsv --apply --local --replay
	contains "$(cat .flakeguard/quarantine/*)" "$id"
	LUCK=0 run -0 fg-test --runner "$RUNNER" -- "$@"
	contains "$output" 'succeeded, with 1 quarantined'
	BROKEN=1 run -1 fg-test --runner "$RUNNER" -- "$@"
	contains "$output" 'looks broken'
}
