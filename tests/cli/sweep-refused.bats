#!/usr/bin/env bats
# fg-sweep --repo where GitHub refuses what it does, or has nothing for it yet.
# shellcheck disable=SC2154 # run sets $stderr

load common
load github

LATEST=.flakeguard/store/sweeps/latest

setup() {
	common_setup
	fake_start
}

teardown() {
	fake_stop
}

shop() {
	fake_build '{"runs": 30, "passing": 1, "tests": {"t.cart::broken": {"since": -5},
		"t.mail::flaky": {"since": 1, "until": -6, "every": 4, "message": "TimeoutError"}}}'
}

sweep() {
	fg-sweep --repo "$REPO" --api "$API" "$@"
}

@test "a refused pull request leads the report with its remedy and link, and nothing piles up" {
	shop
	fake_set '{"may_open_pulls": false}'
	run -2 --separate-stderr sweep --apply --format markdown
	contains "${lines[2]}" "'Allow GitHub Actions to create and approve pull requests'"
	contains "${lines[3]}" '(https://github.example/acme/shop/compare/flakeguard/staging...flakeguard/quarantine-'
	contains "$output" t.cart::broken
	contains "$($LATEST/replay report --format html)" '"url":"https://github.example/acme/shop/compare/'
	made() { fake_state '[(.issues | map(.comments | length)), (.branches | keys)]'; }
	first=$(made)
	same "$(fake_state '.issues | length')" 2
	fake_build '{"runs": 1, "ago_hours": -23, "passing": 1, "tests": {"t.cart::broken": {}, "t.mail::flaky": {"rate": 0}}}'
	FLAKEGUARD_NOW=$(jq -nr 'now + 86400 | floor | todate') && export FLAKEGUARD_NOW
	run -2 --separate-stderr sweep --apply
	contains "$output" /compare/flakeguard/staging...
	same "$(made)" "$first"
	fake_set '{"may_open_pulls": true}'
	run -0 --separate-stderr sweep --apply
	lacks "$output" fg-act:
	same "$(made) $(fake_state '.pulls | length')" "$first 1"
}

@test "a branch in the way, a rule and a fatal error each name their remedy, and the settings meet them" {
	shop
	fake commit '{"branch": "flakeguard"}'
	fake_set '{"message_rule": "^test: .*\n\nSigned-off-by: "}'
	run -2 --separate-stderr sweep --apply --format markdown --base main
	contains "${lines[2]}" --allow-default-branch
	run -2 --separate-stderr sweep --apply --format markdown
	contains "${lines[2]}" 'beside the branch flakeguard, so delete or rename that, or set branch-prefix'
	run -2 --separate-stderr sweep --apply --format markdown --branch-prefix bot/
	contains "${lines[2]}" 'set branch-prefix or commit-message'
	sweep --apply --branch-prefix bot/ --commit-message 'test: {}\n\nSigned-off-by: Bot'
	same "$(fake_state '.pulls[] | [.base, .head[:15]]')" '["bot/staging","bot/quarantine-"]'
	person_merges "$(fake_state '.pulls[0].number')"
	sweep --branch-prefix bot/
	same "$(jq -r 'select(.quarantined) | .test' $LATEST/gate.jsonl)" t.mail::flaky
	refuses 'for --branch-prefix' fg-act --repo "$REPO" --api "$API" --branch-prefix '' /dev/null
}

@test "with no runs or no reports yet, the report says what to do" {
	run -2 --separate-stderr sweep
	contains "${lines[0]}" 'found no finished run'
	fake_build '{"runs": 2, "mishaps": [{"artifact": "missing"}]}'
	run -2 --separate-stderr sweep --apply --format markdown
	contains "${lines[1]}" upload-artifact
	contains "${lines[2]}" 'nothing is known'
	contains "$stderr" 'nothing is proven'
	same "$(fake_writes)" ''
}
