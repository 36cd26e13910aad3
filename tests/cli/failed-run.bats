#!/usr/bin/env bats
# A run in which everything fails, and the room that saved sweeps take.
# shellcheck disable=SC2016 # awk's and jq's variables
load common
load github

SWEEPS=.flakeguard/store/sweeps

teardown() {
	fake_stop
}

# suite TESTS RUNS CONDITION [PADDING]: test t fails in run r if the awk condition holds. A run a day.
suite() {
	awk -v tests="$1" -v runs="$2" -v padding="${4:-0}" 'BEGIN {
		OFS = "\t"
		print "run", "time", "commit", "test", "status", "message", "detail"
		for (i = 0; i < padding; i++) detail = detail "at some frame "
		for (r = 1; r <= runs; r++) for (t = 0; t < tests; t++) {
			failed = ('"$3"')
			print r, 1700000000 + r * 86400, "c" r, "m::t" t, failed ? "fail" : "pass",
				failed ? "no database" : "", failed ? detail : ""
		}
	}'
}

count_tests() {
	grep -c '^{"kind":"test"' "$@"
}

summary() {
	sed -n 1p | jq -c "$1"
}

@test "the report opens by saying that the run failed whole, in every format" {
	local said='Run 20 failed whole: all 400 tests failed.'
	suite 400 20 'r == 20' | fg-sweep - >report
	contains "$(sed 1q report)" "$said"
	contains "$(cat report)" '1 unclear (400 tests) among 400 tests'
	contains "$(cat report)" 'm::t0 and 399 more'
	contains "$($SWEEPS/latest/replay report --format markdown | sed -n 3p)" "> $said"
	contains "$($SWEEPS/latest/replay report --format html)" "\"notice\":\"$said"
	contains "$($SWEEPS/latest/replay report --notice Unfinished. | tr '\n' ' ')" 'runner. Unfinished.'
	same "$(jq -r 'select(.action) | .action' $SWEEPS/latest/gate.jsonl | uniq)" none
	contains "$(suite 40 20 'r >= 19 && t > 2' | fg-stats | fg-classify | fg-report | sed 1q)" \
		'Run 20 failed whole: 37 of its 40 tests failed. That makes 2 such runs.'
}

@test "a run that has healed, failed in part or holds few tests does not open the report" {
	suite 400 20 'r == 10' | fg-sweep - >report
	lacks "$(cat report)" whole
	contains "$(cat report)" '0 breaks, 0 flakes among 400 tests'
	same "$(summary '[.failed_whole.run, .failed_whole.streak, .omitted_tests]' <$SWEEPS/latest/stats.jsonl)" '["10",0,380]'
	suite 400 20 'r == 20 && t < 350' | fg-stats >records
	same "$(summary .failed_whole <records) $(count_tests records)" 'null 350'
	same "$(suite 9 20 'r == 20' | fg-stats | summary .failed_whole)" null
}

@test "failures taken from a log are not a whole run, unless they are the whole suite" {
	printf 'run,time,conclusion\n20,%s,failure\n' $((1700000000 + 20 * 86400)) >jobs.csv
	suite 400 20 'r == 20 && t < 50' | awk '$1 != 20 || $5 == "fail"' >rows
	same "$(fg-stats --manifest jobs.csv rows | summary .failed_whole)" null
	same "$(suite 400 20 'r == 20' | fg-stats --manifest jobs.csv | summary .failed_whole.tests)" 400
}

@test "a test with evidence of its own keeps its record, and so does each one under --all" {
	echo m::t390 >list
	suite 400 30 'r == 25 || (t == 300 && r > 25) || (t == 350 && r % 4 == 0)' >rows
	fg-stats --quarantine list rows | fg-classify >records
	same "$(jq -r 'select(.kind == "test" and (.alike | not)) | .test + " " + .verdict' records | paste -sd, -)" \
		'm::t300 regression,m::t350 flaky,m::t390 healthy'
	same "$(count_tests records)" 23
	same "$(fg-stats --all rows | count_tests)" 400
	same "$(suite 250 20 'r == 20' | fg-stats | count_tests)" 250
}

@test "a test that the ledger names keeps its record" {
	suite 400 24 'r > 20 && t == 399' | fg-stats | fg-classify | fg-gate | fg-act --apply --local --replay >acted
	suite 400 34 'r > 20 && r < 25' | fg-sweep - >report
	same "$(jq -r 'select(.action == "close") | .test' $SWEEPS/latest/gate.jsonl)" m::t399
	same "$(jq -s 'map(.more_tests) | add' $SWEEPS/latest/gate.jsonl)" 379
	$SWEEPS/latest/replay stats | cmp - $SWEEPS/latest/stats.jsonl
}

@test "tests that may be flakes are never omitted" {
	same "$(suite 300 20 'r % 3 == 0' | fg-stats --incident-size 0 | count_tests)" 300
}

@test "tests that never passed keep an example of each way in which they fail" {
	suite 400 6 1 | sed '/m::t39[0-9]/s/no database/ImportError: no module named tax/' | fg-stats >records
	same "$(count_tests records) $(grep -c ImportError records)" '30 10'
}

@test "on random histories, a record is as under --all, and examples stand for every verdict" {
	local seed verdicts='map(select(.kind == "test")) | group_by(.verdict) | map([.[0].verdict, (map(1 + .more_tests) | add)])'
	for seed in 1 2 3 4 5 6; do
		suite 320 16 "(r + t > 1 || srand($seed) >= 0) && (r > 16 - $seed % 4 || r == $seed || rand() < 0.004)" >rows
		fg-stats rows | fg-classify >some
		fg-stats --all rows | fg-classify >all
		[ "$(count_tests some)" -lt 100 ]
		same "$(jq -cs "$verdicts" some)" "$(jq -cs "$verdicts" all)"
		jq -c 'select(.kind == "test") | del(.alike, .more_tests)' some | sort >kept
		same "$(jq -c . all | sort | comm -23 kept -)" ''
	done
}

@test "a split history picks the same examples" {
	local pass part
	suite 400 12 'r == 5 || r == 12 || (t == 7 && r == 9)' >rows
	awk 'NR == 1 || NR % 2' rows >a && awk 'NR == 1 || !(NR % 2)' rows >b && : >notes
	for pass in 1 2 3; do
		for part in a b; do fg-stats --pass $pass --notes notes $part; done >new
		cat new >>notes
	done
	fg-stats rows >whole
	fg-stats --join --notes notes | cmp - whole
	same "$(count_tests whole)" 21
}

@test "a suite that stays broken gets one issue, which counts every test and is closed when they pass" {
	local act=(fg-act --repo "acme/shop" --apply --replay --ledger ledger)
	fake_start
	suite 400 24 'r > 20' | fg-stats | fg-classify | fg-gate >decided
	contains "$(fg-report decided)" '1 break (400 tests)'
	"${act[@]}" --api "$API" decided >acted
	curl -sSf -H "Authorization: Bearer $GITHUB_TOKEN" "$API/repos/$REPO/issues?state=all" >issues
	same "$(jq length issues)" 1
	contains "$(jq -r '.[0].title' issues)" 'and 399 more'
	suite 400 34 'r > 20 && r < 25' | fg-stats | fg-classify | fg-gate --ledger ledger >decided
	"${act[@]}" --api "$API" decided >acted
	same "$(curl -sSf -H "Authorization: Bearer $GITHUB_TOKEN" "$API/repos/$REPO/issues?state=all" | jq -r '.[].state')" closed
}

@test "fg-explain explains an example, and names it when asked for an omitted test" {
	suite 400 20 'r == 20' | fg-sweep - >report
	contains "$(fg-explain m::t3)" 'no database'
	run -1 fg-explain m::t399
	contains "$output" "380 tests that failed only when a whole run did have no record; 'm::t0' stands for"
	fg-sweep --all >report
	contains "$(fg-explain m::t399)" 'no database'
}

within_room() {
	[ "$(find $SWEEPS -type f -exec cat {} + | wc -c)" -le 20000000 ]
}

@test "sweeps beyond their room are compressed, and still replay and explain" {
	local stage
	suite 2000 12 'r > 8 && t % 2' 280 | fg-sweep - >report
	within_room
	[ -e $SWEEPS/latest/cause.jsonl.gz ] && [ -e $SWEEPS/latest/gate.jsonl ] || false
	first=$SWEEPS/$(readlink $SWEEPS/latest)
	for stage in stats classify gate cause act; do "$first/replay" $stage >$stage.out 2>/dev/null; done
	suite 2000 13 'r > 8 && t % 2' 280 | fg-sweep - >/dev/null
	within_room
	for stage in stats classify gate cause act; do
		gzip -dc "$first/$stage.jsonl.gz" | cmp - $stage.out
		"$first/replay" $stage 2>/dev/null | cmp - $stage.out
	done
	"$first/replay" report | cmp - report
	ln -sfn "${first##*/}" $SWEEPS/latest
	contains "$(fg-explain m::t1999)" 'no database'
}

@test "sweeps that cannot be compressed are removed, oldest first; never the latest or a renamed one" {
	local name
	suite 3 3 0 | fg-sweep - >report
	for name in 20200101T000000Z 20200102T000000Z 20200103T000000Z mine; do
		mkdir $SWEEPS/$name && echo 'exec fg-gate classify.jsonl' >$SWEEPS/$name/replay
		head -c 8000000 /dev/zero >$SWEEPS/$name/classify.jsonl
	done
	fg-store tidy
	same "$(cd $SWEEPS && echo */classify.jsonl)" \
		"$(printf '%s/classify.jsonl ' 20200102T000000Z 20200103T000000Z "$(readlink "$SWEEPS/latest")" latest)mine/classify.jsonl"
	head -c 21000000 /dev/zero >$SWEEPS/latest/act.log
	fg-store tidy
	same "$(cd $SWEEPS && echo *)" "$(readlink $SWEEPS/latest) latest mine"
}

@test "a failed stage points to fg-store check, and does not vouch for the store" {
	suite 3 3 0 | fg-store add >/dev/null
	echo 'not a ledger' >.flakeguard/store/ledger.jsonl
	refuses "'fg-store check'" fg-sweep
}
