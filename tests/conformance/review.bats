#!/usr/bin/env bats
# The longer stories of fg-review.
# shellcheck disable=SC2154 # run sets $stderr

load ../cli/common
load ../cli/checkout
load ../cli/history
load ../cli/model
load ../cli/review

@test "a branch is reviewed as committed, and a test that has flaked comes first" {
	git checkout -qb work
	timed breaks passes fixed
	commit
	timed uncommitted
	{ rows 'tests.test_shop::test_passes[a-1]' 5.f6.f4.f7. && rows tests.test_shop::test_fixed 8.6F11.; } | fg-store add >/dev/null
	run -0 --separate-stderr fg-review --base main --sandbox-rerun=2 --json -- ./run {}
	same "$(found '.name, .severity, .history.failures')" 'passes:info:3 breaks:critical: fixed:info:'
	contains "${lines[0]}" 'A case of this test has flaked before'
	same "$(sort "$OUTSIDE/ran" | xargs)" 'breaks breaks fixed fixed passes passes'
}

@test "a failed setup or a spent budget demotes nothing, and an interrupt leaves nothing" {
	timed hangs passes
	run -2 --separate-stderr fg-review --sandbox-rerun --setup 'echo no compiler; false' -- ./run {}
	contains "$stderr" 'no compiler'
	same "$(grep -c '^tests/test_shop.py:.*Not checked by a rerun' <<<"$output")" 2
	run -1 --separate-stderr fg-review --sandbox-rerun --rerun-budget 1 --json --fail-on low -- ./run {}
	same "$(found '.rerun.stopped, .severity == "info"')" 'time_budget:false time_budget:false'
	rm -f "$OUTSIDE/began"
	fg-review --sandbox-rerun -- ./run {} 3>&- &
	await test -e "$OUTSIDE/began"
	kill $!
	wait $! || status=$?
	same "$status" 143
	nothing_is_left
}

@test "a model that is down costs no finding" {
	model_start
	timed passes
	model_script '{"do": "down"}'
	run -1 --separate-stderr fg-review "${MODEL[@]}" --json --fail-on low
	same "$(found '.line, .source')" 9:lint
	contains "$stderr" unavailable
}

@test "a setting turns the lint off, from any folder, and a flag wins over it" {
	timed passes
	mkdir .flakeguard
	printf 'No_Flaky: On # too noisy\r\n' >.flakeguard/config
	cd tests
	run -0 --separate-stderr fg-review --json --fail-on info
	same "$output" ''
	contains "$(fg-review --no-flaky=no --print-config)" 'no-flaky = no'
}

@test "a long file is asked about in parts, tests first, and a private key is in none" {
	printf '%s\n' '-----BEGIN RSA PRIVATE KEY-----' MIIEow '-----END RSA PRIVATE KEY-----' 'x = 1' >app.py
	plain {1..110}
	git add -A
	run -0 fg-ask review --show <(git diff --cached)
	lacks "$output" MIIEow
	same "$(found '.messages[1].content | fromjson | .file, (.lines | length)')" \
		'tests/test_shop.py:400 tests/test_shop.py:43 app.py:1'
}

@test "mistakes are named" {
	refuses '--sandbox-rerun=3' fg-review --sandbox-rerun 3
	refuses 'a number of runs' fg-review --sandbox-rerun=0
	refuses "'gone' names no commit" fg-review --base gone
	refuses 'say how to run a test' fg-review --sandbox-rerun
}
