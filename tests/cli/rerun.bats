#!/usr/bin/env bats
# fg-rerun, and through it the running of one test.
# shellcheck disable=SC2016,SC2154 # scripts in single quotes; bats sets stderr

load common

setup() {
	common_setup
	mkdir tmp
	export TMPDIR=$PWD/tmp
	# ./play ID STATUS...: each call exits with the next status, and the last one for ever.
	script play 'echo "$1" >>calls; n=$(wc -l <calls); shift; [ $((n)) -le $# ] || n=$#; shift $((n - 1)); exit "$1"'
}

script() {
	printf '#!/bin/sh\n%s\n' "$2" >"$1"
	chmod +x "$1"
}

# gives STATUS FILTER EXPECTED ARGUMENT...
gives() {
	rm -f calls
	run --separate-stderr "-$1" fg-rerun "${@:4}"
	same "$(jq -r "select(.rerun).rerun | [$2] | map(tostring) | join(\" \")" <<<"$output")" "$3"
}

# A test with a child. Both hold the pipe "alive" open, so its end shows that both are gone.
hanging_test() {
	mkfifo alive
	script hang 'exec 5>alive; sleep 600 & echo started >&5; wait'
}

@test "the four results" {
	gives 0 '.result, .runs, .possible_rate' 'transient 5 0.45072' --test t -- ./play {} 0
	contains "$stderr" 'up to 45% is still possible'
	gives 1 '.result, .runs, .how, .possible_rate' 'failing 5 exited with 3 null' --test t -- ./play {} 3
	gives 1 '.result, .runs' 'flaky 3' --test t -- ./play {} 0 0 1
	same "$(grep -c . calls)" 3
	gives 1 '.result, .runs' 'flaky 2' --test t -- ./play {} 1 0
	gives 1 '.result, .runs, .failures' 'flaky 7 1' -n 7 --keep-going --test t -- ./play {} 1 0
	for code in 125 126 127; do
		gives 2 '.result, .runs, .stopped' 'error 1 could_not_run' --test t -- ./play {} 0 "$code"
	done
	gives 2 '.result, .runs' 'error 0' --test t -- ./absent {}
	gives 1 '.result, .crashes, .how' 'failing 1 was killed by signal 9' -n 1 --test t -- sh -c 'kill -9 $$'
	same "$(ls tmp)" ""
}

@test "an id is one argument and never code" {
	script show 'printf "[%s]" "$@" "$FLAKEGUARD_TEST" >seen'
	id='a b; touch x $(touch x) `touch x` "q" '\''* {} \n'$'\t\n'é
	gives 0 .runs 1 -n 1 --test "$id" -- ./show {} --only={},{}
	same "$(cat seen)" "[$id][--only=$id,$id][$id]"
	gives 0 .runs 1 -n 1 --test "$id" -- sh -c './show "$1"' sh {}
	same "$(cat seen)" "[$id][$id]"
	refuses 'pass it as an argument' fg-rerun --test "$id" -- sh -c './show {}'
	refuses 'pass it as an argument' fg-rerun --test "$id" -- env A=1 /bin/bash -o pipefail -ec '{}'
	refuses 'choose the program' fg-rerun --test true -- {}
	[ ! -e x ]
	gives 2 .how 'was not started: its id would be read as a flag' --test=--help -- ./show {}
	gives 0 .runs 1 -n 1 --test=--help -- ./show -- {}
}

@test "a runner gets the id, the arguments and the file, and a command wins over it" {
	script mine 'echo "$* $FLAKEGUARD_RERUN ${FLAKEGUARD_TEST_FILE-none}" >seen'
	own_settings 'runner = ./mine'
	gives 0 .runs 1 -n 1 -- -x <<<'{"kind":"test","test":"t","file":"t.py"}'
	same "$(cat seen)" "t -x 1 t.py"
	FLAKEGUARD_TEST_FILE=outer.py gives 0 .runs 1 -n 1 --runner ./mine --test t
	same "$(cat seen)" "t 1 none"
	gives 1 .result failing --test t -- ./play {} 1
	refuses 'pytest, ' fg-rerun --runner pytets --test t
	refuses 'cannot run the runner ./config' fg-rerun --runner ./config --test t
}

@test "a report gives the message, and overrules a status of 0" {
	script report 'echo "<testsuite><testcase classname=\"a\" name=\"t\">$2</testcase></testsuite>" >"$FLAKEGUARD_REPORT"'
	gives 1 '.result, .message' 'failing no stock' -n 1 --test a::t -- ./report {} '<failure message="no stock"/>'
	gives 2 .result error --test a::t -- ./report {} '<skipped/>'
	gives 0 .result transient -n 1 --test a::t -- ./report {} ''
}

@test "output is bounded, cleared of secrets and inert" {
	script loud 'seq 100000; printf "::error::\033[31m$MY_TOKEN\377\n"; exit 1'
	MY_TOKEN=abcdef0123456789 gives 1 '(.output | length < 4001)' true -n 1 --test t -- ./loud
	lacks "$output$stderr" abcdef0123456789
	lacks "$stderr" $'\n::'
	contains "$stderr" '| 100000'
}

@test "a timeout is a failure, and ends the whole group" {
	hanging_test
	cat alive >heard 3>&- &
	gives 1 '.result, .timeouts, .how' 'failing 1 timed out after 1 s' -n 1 --timeout 1 --test t -- ./hang
	wait $!
}

@test "an interrupt ends the whole group, and gives no result" {
	hanging_test
	fg-rerun --test t -- ./hang >out 3>&- &
	{ read -r _ && kill -TERM $! && cat; } <alive
	wait $! || code=$?
	same "$code $(cat out)$(ls tmp)" "143 "
}

@test "a run that the budget cuts off is no failure, and the rest are no pass" {
	gives 2 '.result, .runs, .stopped' $'error 0 time_budget\nerror 0 time_budget' \
		--rerun-budget 1 --test 600 --test 0 -- sleep {}
}

@test "runs are serial unless asked" {
	gives 0 .passes 5 --test t -- sh -c 'mkdir busy && sleep 0.02 && rmdir busy'
	mkdir met
	gives 0 .passes 3 -n 3 -j 3 --test t -- sh -c ': >met/$$; until [ $(ls met | wc -l) -eq 3 ]; do sleep 0.01; done'
}

@test "records pass through, and an old result is replaced" {
	printf '%s\n' '{"kind":"summary","x":1}' '{"kind":"test","test":"0","rate":0.5}' \
		'{"kind":"test","test":"1","rerun":{"result":"transient","fixed":true}}' '{"kind":"test","test":"125"}' >in
	gives 1 '.result, .fixed' $'transient null\nfailing null\nerror null' in -n 1 -- sh -c 'exit "$1"' sh {}
	same "$(jq -c 'del(.rerun)' <<<"$output")" "$(jq -c 'del(.rerun)' in)"
	gives 0 .result transient in --test 0 -- true
	same "${#lines[@]}" 1
	refuses "no record of the test 'x'" fg-rerun in --test x -- true
	refuses 'cannot tell 3 tests apart' fg-rerun in -- true
	refuses 'nothing is proven' fg-rerun -- true </dev/null
	refuses 'needs its id' fg-rerun -- true <<<'{"kind":"test"}'
}

@test "a fix is seen to fail without the change, and its check is sized from the rate" {
	git init -q --template=
	echo false >code
	echo '. ./code' >run
	git add code run
	git -c user.name=Tester -c user.email=tester@example.invalid commit -qm Start
	gives 2 '.fixed, .runs' 'false 0' --fixed --test t -- true
	echo true >code
	gives 2 .fixed false --fixed --baseline-runs 1 --test t -- true
	gives 0 '.runs, .fixed' '44 true' --fixed --test t -- sh ./run
	git -c user.name=Tester -c user.email=tester@example.invalid commit -qam Fix
	gives 2 .fixed false --fixed --test t -- sh ./run
	gives 1 '.result, .planned' 'failing 228' --fixed --unfixed HEAD~ --rate 0.02 --test t -- false
	gives 1 .planned 50 --fixed --unfixed HEAD~ -- false \
		<<<'{"kind":"test","test":"t","executions":120,"failures":30,"flake":{"executions":100,"failures":10}}'
	gives 0 .fixed true --fixed --rule-out 0.65 -- sh ./run < <(jq -nc --arg commit "$(git rev-parse HEAD~)" \
		'{kind: "test", test: "t", finding: {test: "t", by: "fg-audit", time: "2026-01-01T00:00:00Z", under: [], $commit}}')
	refuses 'names no commit' fg-rerun --fixed --unfixed v9 --test t -- true
	refuses 'too rarely' fg-rerun --fixed --rate 0.0000001 --test t -- true
}

@test "--quiet leaves out the results, and not the records" {
	gives 1 .result failing --quiet --test t -- sh -c 'echo no stock; exit 1'
	same "$stderr" ''
}

@test "its observations prove a flake and enter no rate" {
	printf 'run\ttest\tstatus\n1\tt\tpass\n2\tt\tfail\n3\tt\tpass\n' >history.tsv
	gives 1 .result flaky --observations alone.tsv --test t -- ./play {} 1 0
	gives 0 .result transient --observations alone.tsv --run 2 --test t -- true
	same "$(grep -c 'isolated$' alone.tsv)" 7
	same "$(fg-stats history.tsv alone.tsv | jq -c 'select(.test) | [.executions, .failures, .same_code.isolated]')" '[3,1,2]'
}

@test "misuse is refused" {
	refuses 'say how to run' fg-rerun --test t
	refuses 'at least 1' fg-rerun -n 0 --test t -- true
	refuses 'from 1 to 64' fg-rerun -j 0 --test t -- true
	refuses 'needs --fixed' fg-rerun --rate 0.1 --test t -- true
	refuses 'below 1' fg-rerun --fixed-chance 1 --test t -- true
	refuses "needs a test's id" fg-rerun --test '' -- true
	refuses 'single test' fg-rerun --file f --test a --test b -- echo {}
	refuses 'cannot write to absent/o' fg-rerun --observations absent/o --test t -- true
}

@test "an id that names its package loses that only in the package's folder" {
	mkdir shop_api
	cd shop_api
	fg-rerun --runs 1 --test 't[in shop-api]' --test 't[in web]' -- ../play {} 0 >/dev/null
	same "$(paste -sd, calls)" 't,t[in web]'
}
