#!/usr/bin/env bats
# fg-triage against the fake GitHub.
# shellcheck disable=SC2016,SC2154 # the variables are jq's; run sets $stderr

load common
load github
load triage

@test "a dry run explains; --apply opens one issue for a signature, and nothing more even with a new store" {
	runs '{runs: 8, cells: ["linux", "mac"], tests: (reset({runs: [2, 5]})
		+ {"tests.test_cart::test_total": {runs: [3]}, "tests.test_a::test_odd": {runs: [4], message: "odd ###[error] ##[error]"}})}'
	local disk='tests: {"tests.test_a::test_save": {attempts: [1], message: "OSError: [Errno 28] No space left on device"}}'
	runs "{branch: \"topic\", event: \"pull_request\", $disk}"
	runs "{fork: true, event: \"pull_request\", rerun: \"failed\", $disk}"
	runs '{branch: "other", event: "pull_request", rerun: "failed", tests: {"tests.test_a::test_lock": {attempts: [1],
		message: "OSError: [Errno 98] Address already in use @acme/core ``` password=hunter2hunter2"}}}'
	run -0 --separate-stderr triage
	same "$stderr" ''
	contains "$output" '1. network_timeout, 4 jobs'
	contains "$output" 'Would open an issue'
	contains "$output" 'It is an error in the code'
	lacks "$output" '##['
	same "$(fake_writes)" ''
	same "$(fake_requests 'map(select(.line | test("artifacts"))) | length')" 0
	contains "$(cat "$STORE"/triage/act.log)" 'Flaky job (network_timeout)'

	triage --apply
	same "$(fake_state '[.issues[].labels | sort]')" \
		'[["flakeguard","flaky-test","network_timeout"],["flakeguard","flaky-test","race_condition"]]'
	for part in '4 jobs in 2 runs' '**Mitigation:**' '<details>' "$NETWORK"; do
		contains "$(fake_state '.issues[0].body')" "$part"
	done
	contains "$(fake_state '.issues[1].body')" 'a re-run passed'
	lacks "$(fake_state '.issues[1]')" hunter2
	lacks "$(fake_state '.issues[1].title')" @acme
	fake forget
	triage --apply --store another
	same "$(fake_writes)" ''
}

@test "nothing is filed from half the logs, and misuse is refused" {
	runs '{runs: 4, tests: reset({runs: [0, 2]})}'
	fake fault '{"kind": "rate-limit", "match": "/logs$", "nth": 2, "times": -1, "seconds": 3000}'
	run -75 --separate-stderr triage --apply
	contains "$stderr" 'nothing was acted on'
	same "$(fake_writes)" ''
	refuses 'name the repository' fg-triage
	refuses 'expected text or json' triage --format html
}
