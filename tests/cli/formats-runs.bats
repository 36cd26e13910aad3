#!/usr/bin/env bats
# Bazel's build events, Cucumber, Allure and xcresult; and reports that a build cache replayed.
# shellcheck disable=SC2154 # run sets $stderr

load common
load junit
load github

SEEDS=$BATS_TEST_DIRNAME/../fuzz/seeds/reports

teardown() {
	[ -z "${API:-}" ] || fake_stop
}

# allure_folder FOLDER [SECONDS LATER]
allure_folder() {
	local line number=0
	mkdir -p "$1"
	jq -c ".start += ${2:-0}000" "$SEEDS/allure" | while read -r line; do
		number=$((number + 1))
		echo "$line" >"$1/${2:-0}-$number-result.json"
	done
	echo '{"uuid":"c","children":["1"],"befores":[{"name":"db","status":"passed"}]}' >"$1/c-container.json"
}

stored() {
	zstd -dc store/observations/*.tsv.zst | awk 'NR == 1 || !/^repo\t/' | pick "$1"
}

# How many stored rows of each source there are.
sources() {
	stored source | sed 's/^$/ran/' | sort | uniq -c | xargs
}

@test "Bazel's shards make one outcome, and its attempts and runs are tries" {
	same "$(columns test,try,status,duration,source --strict "$SEEDS/bazel")" "$(lines \
		'//shop:sync|1|fail|60|' '//shop:sync|2|pass|0.25|' '//shop:pay|1|fail||' '//shop:pay|2|fail||' \
		'//shop:mail|1|pass||' '//shop:mail|2|fail||' '//shop:cart|1|pass||cached' '//:tax|1|pass||cached')"
	same "$(pick time <rows.tsv | uniq)" 2026-06-01T08:00:00Z
}

@test "build events that are cut short, or of a failed build, are never green" {
	{ head -n 3 "$SEEDS/bazel"; printf '{"id":{"testResult":{"la'; } >cut.json
	refuses 'cut short' fg-junit2tsv --strict cut.json
	same "$(columns test cut.json)" ''
	sed s/TESTS_FAILED/BUILD_FAILURE/ "$SEEDS/bazel" >unbuilt.json
	refuses BUILD_FAILURE fg-junit2tsv --strict unbuilt.json
	sed '7s/}}$//' "$SEEDS/bazel" >damaged.json
	refuses 'line 7 is a damaged event' fg-junit2tsv --strict damaged.json
	head -n 2 "$SEEDS/bazel" | sed 's/"test"/"build"/' >build.json
	refuses 'no test report' fg-junit2tsv build.json
}

@test "a test.xml counts in place of its target, and the events say whether it was cached" {
	local run
	for run in 1 2; do
		report in/$run/bazel-testlogs/shop/cart/test.xml adds
		report in/$run/bazel-testlogs/shop/mail/run_1_of_2/test.xml sends!
		report in/$run/bazel-testlogs/shop/mail/run_2_of_2/test.xml sends
		report in/$run/bazel-testlogs/shop/sync/shard_2_of_2/test.xml syncs
	done
	grep -v 'pay\|tax' "$SEEDS/bazel" | tee in/2/events.json | sed 's/"cachedLocally":true/"x":1/; s/17803/17802/' >in/1/events.json
	local each='c::sends|1|pass| c::sends|2|fail| c::syncs|1|pass| //shop:sync|1|fail| //shop:sync|2|pass|'
	same "$(columns test,try,status,source --layout '{run}' in | xargs)" "c::adds|1|pass| $each c::adds|1|pass|cached $each"
	same "$(columns test,try,status,source in | xargs)" "c::adds|1|pass| $each c::adds|1|pass|cached $each"
}

@test "the folder of Bazel's earlier attempts is no cell" {
	report in/1/logs/cart/test_attempts/attempt_1.xml adds!
	report in/1/logs/cart/test.xml adds
	report in/1/logs/pay/shard_1_of_2/test.xml pays
	report in/1/logs/pay/shard_2_of_2/test.xml pays
	cp -R in/1 in/2
	rm -r in/2/logs/cart/test_attempts
	same "$(columns test,cell in | grep adds | sort -u)" 'c::adds|'
}

@test "a Cucumber scenario takes in its background and hooks" {
	same "$(columns test,try,status,duration,message --strict "$SEEDS/cucumber")" "$(lines \
		'Cart::opens|1|fail||closed' 'Cart::opens|2|pass|0.003|' 'Cart::adds [small 2]|1|fail||failed hook' \
		'Cart::drops [2]|1|error||pending step: it is gone' 'Cart::drops [1]|1|error||undefined step: it is new' \
		'Cart::waits|1|skip||' 'Tax::rounds|1|pass|0.5|' 'Tax::exempts|1|error||hook_error outside the steps')"
	same "$(pick file <rows.tsv | uniq | xargs)" 'shop/cart.feature tax.feature'
	sed '$s/]$//' "$SEEDS/cucumber" >cut.json
	refuses 'cut off' fg-junit2tsv cut.json
}

@test "an Allure folder is one run, with retries in the order of their start" {
	allure_folder in/1
	same "$(columns test,try,status,message --strict in)" "$(lines \
		'tests.test_cart::test_sync|1|error|hang up' 'tests.test_cart::test_sync|2|pass|' \
		'tests.test_cart::test_add[big]|1|fail|' 'shop.TaxTest::rounds[n=1]|1|pass|' 'pay.spec.js::pays|1|error|')"
	echo '{"historyId":"h","uuid":"u","name":"a":1}' >damaged.json
	refuses 'cut off or damaged' fg-junit2tsv damaged.json
	tar -czf in.tgz in
	same "$(fg-junit2tsv in.tgz)" "$(cat rows.tsv)"
	allure_folder in/1 86400
	allure_folder in/2 86500
	same "$(columns run in | uniq -c | awk '{ print $1 }' | xargs) $(pick try <rows.tsv | sort -u | xargs)" '5 5 5 1 2'
}

@test "xcresult's devices and arguments are tests, and its repetitions tries" {
	same "$(columns test,try,status,duration,message --strict "$SEEDS/xcresult" | sed 's/^ShopTests.Cart:://')" "$(lines \
		'testSync() [Phone]|1|fail|63|timed out' 'testSync() [Phone]|2|pass|0.25|' 'testSync() [Pad]|1|fail|2|' \
		'adds(n:) [1]|1|pass||' 'adds(n:) [2]|1|pass||' 'testPay()|1|pass||' 'testPay()|2|fail||' 'testTax()|1|skip||')"
	sed 's/"Cart"/"System Failures"/' "$SEEDS/xcresult" >crash.json
	refuses 'outside any test' fg-junit2tsv --strict crash.json
}

@test "a run that also left JUnit XML counts once, however that spells parameters" {
	allure_folder allure
	cp "$SEEDS/cucumber" "$SEEDS/xcresult" .
	report allure.xml test_sync 'test_add[big]!' 'rounds(int)[1]' pays!
	report cucumber.xml opens 'adds - small - #1.2!' 'drops - #1.1!' 'drops - #1.2!' rounds exempts!
	report xcresult.xml 'testSync()!' 'adds(n:)' 'testPay()!'
	local format
	for format in allure cucumber xcresult; do
		same "$(columns test --run 1 $format $format.xml)" "$(columns test --run 1 $format.xml)"
	done
	report other.xml 'testSync()' 'adds(n:)' 'testPay()!'
	contains "$(columns test,status --run 1 xcresult other.xml)" 'testSync() [Pad]|fail'
}

@test "a replayed report counts once, read together or one sweep after another" {
	local run
	for run in 1 2 3; do
		STAMP=2026-06-01T08:00:00 report in/$run/sync.xml syncs
		STAMP=2026-06-0$((run * 2))T08:00:00 report in/$run/cart.xml adds
		report in/$run/undated.xml pays
	done
	same "$(columns test,run,time,source --layout '{run}' in | grep syncs | xargs)" \
		'c::syncs|1|2026-06-01T08:00:00Z| c::syncs|2||cached c::syncs|3||cached'
	for run in 1 2 3 3 2 1; do
		fg-junit2tsv --run $run --cell c in/$run | fg-store add --store store >/dev/null
	done
	same "$(sources)" '2 cached 7 ran'
	same "$(stored run | sort -u | xargs)" '1 2 3'
	# With no run given, the old report is left out, and does not date the new one.
	rm -r store in/*/undated.xml
	for run in 1 2 3; do fg-junit2tsv in/$run | fg-store add --store store >/dev/null; done
	same "$(stored time | cut -c 9-10 | sort | xargs)" '01 01 04 06'
	# A history that CI jobs append to reaches the store all at once.
	rm -r store
	for run in 1 2 3; do GITHUB_ACTIONS=true GITHUB_RUN_ID=$run fg-junit2tsv in/$run; done | fg-store add --store store >/dev/null
	same "$(sources) $(stored run | sort -u | xargs)" '2 cached 4 ran 1 2 3'
	# A fork's report cancels nothing, and nor does another cell of the same run.
	rm -r store
	fg-junit2tsv --run 1 --fork in/1/sync.xml | fg-store add --store store >/dev/null
	fg-junit2tsv --run 2 --cell a in/1/sync.xml | fg-store add --store store >/dev/null
	fg-junit2tsv --run 2 --cell b in/1/sync.xml | fg-store add --store store >/dev/null
	same "$(sources)" '3 ran'
}

@test "Bazel's undated test.xml is known by its status file or its durations" {
	local run
	for run in 1 2 3 4; do
		report in/$run/plain/test.xml a
		report in/$run/noted/test.xml b
		mkdir in/$run/timed
		printf '<testcase name="c" time="%s"/>' 1.234 2.345 3.456 4.567 |
			sed 's|.*|<testsuite>&</testsuite>|' >in/$run/timed/test.xml
	done
	printf '\x08\x01\x52\x01x\x78\x98\xc3\xbd\xd5\xac\x33' | tee in/1/noted/test.cache_status >in/2/noted/test.cache_status
	printf '\x78\x99\xc3\xbd\xd5\xac\x33' >in/3/noted/test.cache_status
	printf '\x38\x01' >in/4/noted/test.cache_status
	tar -czf in.tgz in/*/*/test.*
	same "$(columns run,test,source --layout 'in/{run}' in.tgz | grep cached | uniq | xargs)" \
		'2|c::b|cached 2|c|cached 3|c|cached 4|c::b|cached 4|c|cached'
}

@test "fg-fetch takes these formats, and every green report once it has seen a replay" {
	allure_folder allure
	fake_start
	fake_build "$(jq -n --rawfile bazel "$SEEDS/bazel" --rawfile cucumber "$SEEDS/cucumber" --rawfile xcresult "$SEEDS/xcresult" \
		--rawfile allure "$SEEDS/allure" '{runs: 6, passing: 1, tests: {}, cells: ["linux"], other_artifacts: {"more-linux":
		({"events.json": $bazel, "cucumber.json": $cucumber, "tests.json": $xcresult} +
		($allure | split("\n")[:-1] | with_entries(.key |= "allure/\(.)-result.json")))}}')"
	fg-fetch --repo "$REPO" --api "$API" --store store --only-artifact 'more-*' >jobs.tsv
	columns test,try,source --no-env --manifest jobs.tsv >got
	same "$(grep -c '^tests.test_cart::test_sync|2|$' got) $(grep -c '^tests.test_cart::test_sync|2|cached' got)" '1 5'
	same "$(grep -c '^//shop:sync|2\|^Cart::opens|2\|Phone]|2' got)" 18
}

@test "no pass is inferred in a workflow that replays results" {
	lines $'run\ttest\tstatus\tsource' $'1\ta\tfail\t' $'2\ta\tpass\t' $'3\ta\tpass\tcached' >rows.tsv
	lines $'run\tconclusion' $'4\tsuccess' $'5\tsuccess' >jobs.tsv
	runs() { fg-stats --manifest jobs.tsv | jq 'select(.test == "a") | .runs'; }
	same "$(runs <rows.tsv) $(grep -v cached rows.tsv | runs)" '2 4'
}

@test "JUnit XML gains the retries that only Allure shows, but not an earlier run's failure" {
	local start=1780300800 try
	mkdir -p r/allure-results
	for try in -600:failed 1:failed 2:passed; do
		jq -n "{uuid: \"$try\", historyId: \"h\", name: \"adds\", fullName: \"shop.c#adds\", status: \"${try#*:}\",
			statusDetails: {message: \"at ${try%:*}\"}, start: (($start + ${try%:*}) * 1000)}" >"r/allure-results/a${try%:*}-result.json"
	done
	STAMP=2026-06-01T08:00:00 report r/junit.xml adds pays
	same "$(columns test,try,status,message --run 1 r)" "$(lines 'c::adds|1|fail|at 1' 'c::adds|2|pass|' 'c::pays|1|pass|')"
}
