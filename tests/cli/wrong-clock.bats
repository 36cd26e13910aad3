#!/usr/bin/env bats
# A date in the future or in 1970 is set aside by every reader, and moves nothing.

load common

setup() {
	common_setup
	export FLAKEGUARD_NOW=2026-06-21
	# "broken" has failed the last 8 of 20 daily runs.
	awk 'BEGIN {
		OFS = "\t"
		print "run", "time", "branch", "commit", "test", "status", "message"
		for (run = 1; run <= 20; run++) {
			job = run OFS sprintf("2026-06-%02dT12:00:00Z", run) OFS "main" OFS "c" run
			print job, "broken", (run > 12 ? "fail" OFS "KeyError: id" : "pass" OFS)
			print job, "steady", "pass", ""
		}
	}' >good.tsv
	tr '|' '\t' >wrong.tsv <<-END
		run|time|branch|test|status|message
		98|2099-01-01|main|broken|pass|
		99|1970-01-01T00:00:05Z|main|steady|fail|KeyError: id
	END
}

@test "fg-stats warns of them, counts them, and says the same of every test" {
	printf 'run\ttime\tconclusion\n97\t2098-01-01\tsuccess\n' >jobs.tsv
	fg-stats --manifest jobs.tsv good.tsv wrong.tsv >records 2>said
	contains "$(<said)" 'set aside 2 results dated by a wrong clock: run 98 is dated 2099-01-01'
	contains "$(<said)" 'set aside 1 job dated by a wrong clock: run 97'
	same "$(jq -c '.left_out[]? | [.reason, .count]' records)" '["wrong_clock",2]'
	same "$(jq -c 'del(.left_out)' records)" "$(fg-stats good.tsv | jq -c 'del(.left_out)')"
	refuses 'all are dated by a wrong clock' fg-stats wrong.tsv
}

@test "an --as-of in the future vouches for the dates up to it" {
	FLAKEGUARD_NOW=2026-06-05 fg-stats --as-of 2026-06-21 good.tsv >records 2>said
	same "$(<said)" ''
	fg-stats --as-of 2026-06-21 good.tsv | cmp - records
}

@test "a backtest has the same dates and outcome, and warns once" {
	fg-backtest --every 6 good.tsv wrong.tsv >with 2>said
	fg-backtest --every 6 good.tsv | cmp - with
	same "$(grep -c 'wrong clock' said)" 1
}

@test "a broken quarantined test stays red, whether the history's clock is wrong or the run's" {
	local time
	fg-store add good.tsv wrong.tsv
	echo broken >list
	for time in '' 2099-06-01 1970-01-02; do
		printf 'run\ttime\ttest\tstatus\tmessage\n21\t%s\tbroken\tfail\tKeyError: id\n21\t%s\tsteady\tpass\t\n' "$time" "$time" >run.tsv
		run -1 fg-screen --quarantine list --changed /dev/null run.tsv
		contains "$output" 'failed in 9 runs'
		[ -z "$time" ] || contains "$output" 'screening it as the newest run'
	done
}

@test "such a failure is not offered as a similar one" {
	fg-store add --store store good.tsv wrong.tsv
	echo '{"kind":"test","test":"new","as_of":"2026-06-21T00:00:00Z","signatures":[{"message":"KeyError: id"}]}' >record
	same "$(fg-cause --store store record 2>said | jq -c '.cause.similar | map(.test)')" '["broken"]'
	contains "$(<said)" 'wrong clock'
}

@test "a machine whose own clock is at 1970 still sees the history" {
	FLAKEGUARD_NOW=1970-01-02 fg-stats good.tsv | cmp - <(fg-stats good.tsv)
}

@test "a screened run from the future neither ages the other flakes nor is filed, and is kept" {
	jq -nc '(["a", "2026-06-20"], ["b", "2099-01-01"]) as [$test, $day] | "\($day)T00:00:00Z" as $as_of
		| {kind: "summary", $as_of, screen: {run: $test, verdict: "green"}},
		  {kind: "test", $test, $as_of, screen: {run: $test, result: "flake", red: false, flags: [], signature: "s1"}}' >screened
	run -0 fg-sweep --screened screened
	contains "$output" 'set aside 2 records dated by a wrong clock: run b'
	same "$(jq -r 'select(.action == "issue").test' .flakeguard/store/sweeps/latest/gate.jsonl)" a
	FLAKEGUARD_NOW=2099-01-02 fg-sweep
	same "$(jq -r 'select(.action == "issue").test' .flakeguard/store/sweeps/latest/gate.jsonl)" b
}
