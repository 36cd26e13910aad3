#!/usr/bin/env bats
# fg-review, and fg-ask's task review.
# shellcheck disable=SC2154 # run sets $stderr

load common
load checkout
load model
load review

@test "reruns confirm, call a failure real, demote, and never demote a test that did not run" {
	timed passes flips breaks skips
	plain sound also_flips also_skips
	git show HEAD:tests/test_shop.py >tests/test_shop.py
	usual=$(fg-lint --staged --json | jq -rn input.severity)
	before=$(snapshot)
	run -1 --separate-stderr fg-review --rerun-changed --json --fail-on critical -- ./run {}
	same "$(found '.name, .rule, .severity, .source')" "breaks:clock:critical:lint flips:clock:high:lint \
flips:flaky:high:rerun skips:clock:$usual:lint skips:not-run:low:rerun passes:clock:info:lint"
	for said in 'A confirmed flake' 'A real failure, not a flake: alone, the test failed 5 of 5' \
		'Not checked by a rerun. It could not run' 'Not reproduced. It passed 5 of 5'; do
		contains "$output" "$said"
	done
	contains "$stderr" '1 failing, 2 flaky, 2 not run, 2 passed'
	same "$(snapshot)" "$before"
	nothing_is_left
}

@test "a model's finding replaces the linter's at no lower a severity, and unfit ones are dropped" {
	model_start
	timed passes
	plain breaks
	printf '    # flakeguard: ignore\n    assert late(password="hunter2222")\n' >>tests/test_shop.py
	echo 'KEY=private' >.env
	git add -A
	usual=$(fg-lint --staged --json | jq -rn input.severity)
	model_script "{\"answer\": {\"findings\": [$(finding 9 low 'It waits 2 seconds.'),
		$(finding 14 low 'The total races.'), $(finding 14 low 'Again.'), $(finding 5 high 'Old line.'),
		$(finding 400 high 'No line.'), $(finding 10 high 'It fails 13 times.'), $(finding 16 high 'Ignored.')]}}"
	run -0 --separate-stderr fg-review "${MODEL[@]}" --json
	same "$(found '.line, .name, .severity, .source, .model.replaces[0]')" "9:passes:$usual:model:clock 14:breaks:low:model:"
	contains "${lines[0]}" 'It waits 2 seconds.'
	contains "$stderr" 'it wrote 13'
	same "$(model_requests 'map(.user | fromjson.file)')" '["tests/test_shop.py"]'
	lacks "$(model_requests .)" hunter2222
}

@test "settings that the change itself brings are not used, even behind a link" {
	model_start
	timed passes
	mkdir .flakeguard
	printf 'no-flaky = yes\nmodel-provider = openai\nmodel = fake\nmodel-url = %s\n' "$MODEL_URL" >.flakeguard/config
	mv .flakeguard elsewhere && ln -s elsewhere .flakeguard && git add -A
	run -1 --separate-stderr fg-review --format github --fail-on info
	contains "$stderr" 'the change edits .flakeguard/config'
	contains "$output" 'file=tests/test_shop.py,line=9'
	same "$(model_count)" 0
}

@test "it says so when there is no flagged test to rerun" {
	plain flips
	run -0 fg-review --sandbox-rerun -- ./run {}
	contains "$output" 'none was run; --rerun-changed'
}

@test "a step refuses a record that it would misread, and names what is wrong" {
	record='{"kind": "finding", "rule": "sleep", "severity": "low", "file": "a.py", "line": 1, "test": "t", "source": "lint"}'
	run -2 fg-lint --review rank <<<"${record/low/severe}"
	contains "$output" "unknown severity 'severe'"
	fg-lint --review plan <<<"$record" | jq -c '.rerun = {result: "passed", why: "It did."}' >"$OUTSIDE/reruns"
	run -2 fg-lint --review rank --reruns "$OUTSIDE/reruns" <<<"$record"
	contains "$output" "unknown result 'passed'"
	echo '{"kind": "test", "test": "t"}' >"$OUTSIDE/history"
	run -2 fg-lint --review rank --history "$OUTSIDE/history" <<<"$record"
	contains "$output" 'history:1'
	for misuse in '--review guess' '--review config file' '--review config --base main file' '--reruns file'; do
		# shellcheck disable=SC2086 # several words
		run -2 fg-lint $misuse </dev/null
		contains "$output" 'see fg-lint --help'
	done
}

@test "a model's finding that is graver than the linter's keeps its own severity" {
	model_start
	timed passes
	model_script "{\"answer\": {\"findings\": [$(finding 9 high 'It waits 2 seconds.')]}}"
	run -1 --separate-stderr fg-review "${MODEL[@]}" --json --fail-on high
	same "$(found '.severity, .model.replaces[0]')" high:clock
}

@test "the old settings hold when the change swaps their folder for a link" {
	mkdir .flakeguard lax
	echo 'fail-on = info' >.flakeguard/config
	touch lax/config
	commit
	timed passes
	rm -r .flakeguard && ln -s lax .flakeguard && git add -A
	run -1 fg-review
	contains "$output" 'the change edits .flakeguard/config'
}
