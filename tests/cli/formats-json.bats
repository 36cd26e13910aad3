#!/usr/bin/env bats
# The JSON of Jest, Vitest, Playwright, Mocha and RSpec. fixtures/json/record.sh made the reports.

load common
load junit

RECORDED=$BATS_TEST_DIRNAME/fixtures/json
FRAMEWORKS='jest vitest playwright mocha rspec'

# last_tries FILE: JUnit hides most retries, and newer versions of Playwright call a throw an error.
last_tries() {
	columns test,status,message --strict --run 1 "$1" |
		awk -F '|' '{ sub(/\|error\|/, "|fail|"); last[$1] = $0 } END { for (id in last) print last[id] }' | sort
}

# vitest_report PATH...: a test that passed in each file.
vitest_report() {
	jq -n '{numFailedTestSuites: 0, testResults: [$ARGS.positional[]
		| {name: ., assertionResults: [{title: "a", status: "passed"}]}]}' --args "$@"
}

vitest_ids() {
	vitest_report "$@" | columns test --run 1 - | paste -sd ' ' -
}

@test "a test has the id, the outcome and the message that it has in JUnit" {
	for name in $FRAMEWORKS; do
		same "$(last_tries "$RECORDED/$name.json")" "$(last_tries "$RECORDED/$name.xml")"
		contains "$(last_tries "$RECORDED/$name.json")" 'status 503'
	done
}

@test "a job that has both counts once, and --formats chooses" {
	for name in $FRAMEWORKS; do
		both=("$RECORDED/$name.json" "$RECORDED/$name.xml")
		same "$(fg-junit2tsv --run 1 "${both[@]}")" "$(fg-junit2tsv --run 1 "${both[1]}")"
		same "$(fg-junit2tsv --run 1 --formats "$name" "${both[@]}")" "$(fg-junit2tsv --run 1 "${both[0]}")"
	done
}

@test "retries are tries" {
	for name in jest vitest mocha playwright; do
		same "$(columns try,status,test --run 1 "$RECORDED/$name.json" | grep settles | head -n 2 | cut -d '|' -f 1,2)" \
			"$(lines '1|fail' '2|pass')"
	done
	jq '.failures[0].currentRetry = 2' "$RECORDED/mocha.json" >failed.json
	same "$(columns try,status,message --run 1 failed.json | grep 503)" "$(lines {1,2,3}'|fail|status 503')"
}

@test "Mocha's rows are in the order of the run" {
	same "$(columns test --run 1 "$RECORDED/mocha.json" | uniq)" "$(columns test --run 1 "$RECORDED/mocha.xml")"
}

@test "a fault outside the tests is a warning, and marks the JUnit report that is kept" {
	for file in "$RECORDED"/*-*.json; do
		run -2 fg-junit2tsv --strict --run 1 "$file"
		contains "$(fg-junit2tsv --run 1 "$file" "${file%json}xml")" '[incomplete report]'
	done
}

@test "totals above what the report holds, and a run that stopped, are warnings" {
	for change in 'jest .numTotalTests += 1' 'jest .numTotalTestSuites += 1' 'jest .wasInterrupted = true' \
		'jest .numRuntimeErrorTestSuites = 1' 'vitest .testResults[0].assertionResults[0].status = "pending"' \
		'vitest .testResults[1].message = "leak"' 'mocha .stats.tests += 1' 'mocha .failures = []' \
		'playwright .stats.expected += 1' 'rspec .summary.example_count += 1' 'rspec del(.summary)'; do
		jq "${change#* }" "$RECORDED/${change%% *}.json" >changed.json
		fg-junit2tsv --run 1 changed.json >/dev/null
		run -2 fg-junit2tsv --strict --run 1 changed.json
	done
}

@test "a report that is cut off anywhere gives no rows" {
	RANDOM=15
	for name in $FRAMEWORKS; do
		size=$(wc -c <"$RECORDED/$name.json")
		for _ in 1 2 3 4 5 6; do
			head -c $((RANDOM % (size - 3) + 1)) "$RECORDED/$name.json" >cut.json
			run -2 fg-junit2tsv --run 1 cut.json
			contains "$output" 'cut off'
			same "$(grep -c $'\t' <<<"$output")" 1
		done
	done
}

@test "layout, other output around the report, and what is not read change nothing" {
	for name in $FRAMEWORKS; do
		{
			lines '' '> shop@1.0.0 test' '{ printed: "by a test" }'
			jq -a '. + {coverageMap: {tests: [{"]": "\"}"}]}}' "$RECORDED/$name.json"
			echo 'Coverage report generated'
		} | iconv -t UTF-16 >noisy.log
		same "$(fg-junit2tsv --run 1 noisy.log)" "$(fg-junit2tsv --run 1 "$RECORDED/$name.json")"
	done
}

@test "each of several reports in one stream is read" {
	same "$({ vitest_report /a/test/x.js; echo next; vitest_report /b/test/y.js; } | columns test --run 1 -)" \
		"$(lines test/x.js::a test/y.js::a)"
}

@test "a long string is cut between its escapes, and limits are refusals" {
	for pad in '' x xx xxx xxxx xxxxx; do
		jq -a --arg pad "$pad" '.failures[0].err.stack = $pad + "é" * 50000' "$RECORDED/mocha.json" >long.json
		contains "$(columns message --strict --run 1 long.json)" 'status 503'
	done
	jq '.passes[0].currentRetry = 1001' "$RECORDED/mocha.json" >a.json
	echo "{\"numFailedTestSuites\":0,\"a\":$(repeated 201 '[')" >b.json
	echo "{\"numFailedTestSuites\":0,\"testResults\":[{\"a\":[$(repeated 500001 1,)1]}]}" >c.json
	run -2 fg-junit2tsv --run 1 a.json b.json c.json
	contains "$output" 'over 1000 retries'
	contains "$output" 'nested over 200'
	contains "$output" '500000 values'
}

@test "other JSON is no report" {
	mkdir in
	report in/junit.xml a
	echo '{"stats": {"suites": 1, "passes": 1, "testsRegistered": 1}, "results": []}' >in/mochawesome.json
	echo '{"version": "1", "examples": [{"name": "a"}], "config": {"rootDir": "."}}' >in/package.json
	same "$(columns test --strict --run 1 in)" c::a
}

@test "Vitest's paths start at the project's folder, found on disk or else by the names" {
	same "$(vitest_ids /builds/acme/shop/src/a/x.js)" src/a/x.js::a
	same "$(vitest_ids /usr/src/app/test/x.js)" test/x.js::a
	same "$(vitest_ids 'D:\a\lib\lib\checks\x.js')" checks/x.js::a
	same "$(vitest_ids /ci/shop/a/x.js /ci/shop/b/x.js)" 'a/x.js::a b/x.js::a'
	mkdir -p web/checks/test
	touch web/package.json web/checks/test/x.js
	same "$(vitest_ids "$PWD/web/checks/test/x.js")" checks/test/x.js::a
	same "$(vitest_ids /elsewhere/web/checks/test/x.js)" checks/test/x.js::a
	touch vitest.config.ts
	same "$(vitest_ids "$PWD/web/checks/test/x.js")" web/checks/test/x.js::a
}
