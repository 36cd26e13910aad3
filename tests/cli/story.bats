#!/usr/bin/env bats
# A repository's life with FlakeGuard, from the first sweep to the release of a test, against the fake GitHub.

load common
load github

FLAKE=tests.test_queue::test_drain
BREAK=tests.test_cart::test_total
ODDITY=tests.test_mail::test_send
STAGING=flakeguard/staging

setup() {
	common_setup
	fake_start
}

teardown() {
	fake_stop
}

# ci_runs JSON: more runs of the same suite, whose tests pass unless the JSON says otherwise.
ci_runs() {
	fake_build "$(jq --arg flake $FLAKE --arg broken $BREAK --arg oddity $ODDITY '
		{cells: ["ubuntu-3.12", "windows-3.12"], passing: 3} + del(.flake, .break, .oddity) +
		{tests: {($flake): (.flake // []), ($broken): (.break // []), ($oddity): (.oddity // [])}}' <<<"$1")"
}

sweep() {
	fake forget
	fg-sweep --repo "$REPO" --api "$API" --apply
}

sweep_writes_nothing() {
	sweep
	same "$(fake_writes)" ''
}

# issue_about TEST: the numbers of the issues that name it.
issue_about() {
	fake state | jq --arg test "$1" '.issues[] | select(.body | contains($test)) | .number'
}

# ticket NUMBER FILTER
ticket() {
	fake_state --argjson number "$1" "(.issues + .pulls)[] | select(.number == \$number) | $2"
}

# Every ticket of ours, as NUMBER:STATE.
our_tickets() {
	fake_state '[(.issues + .pulls)[] | select(.author == "github-actions[bot]")] | sort_by(.number) |
		map("\(.number):\(if .merged then "merged" else .state end)") | join(" ")'
}

# expect_tickets NUMBER:STATE...
expect_tickets() {
	same "$(our_tickets)" "$(printf '%s\n' "$@" | sort -n | xargs)"
}

quarantined() {
	fake state | jq -r --arg branch "$STAGING" '.branches[$branch].files | to_entries[] |
		select(.key | startswith(".flakeguard/quarantine/")) | .value' | cut -f1 | sed '/^#/d; /^$/d'
}

@test "a break is reported, a flake is quarantined and released, and what people did stands" {
	local culprit main issue tracking review quarantine release
	ci_runs '{"runs": 40, "ago_hours": 14, "rerun": "failed",
		"flake": {"rate": 0.15, "attempts": [1], "message": "TimeoutError: queue not drained"},
		"break": {"since": -6, "source": "shop/cart.py"},
		"oddity": {"runs": [-1], "cells": "ubuntu-*", "message": "ConnectionResetError: by peer"},
		"changes": {"-6": {"subject": "Round the totals", "pull": true,
			"files": {"shop/cart.py": "ROUND = True\n", "README.md": "# The shop\n"}}}}'
	culprit=$(fake_state '.runs[-6].commit[:7]')
	main=$(fake_state .branches.main.commit)

	# The first sweep: an issue, a quarantine with its tracking issue, and an entry in the review queue.
	sweep
	issue=$(issue_about $BREAK) tracking=$(issue_about $FLAKE) review=$(issue_about $ODDITY)
	quarantine=$(fake_state '.pulls[-1].number')
	expect_tickets "$issue:open" "$tracking:open" "$review:open" "$quarantine:open"
	contains "$(ticket "$issue" .body)" "$culprit"
	contains "$(ticket "$issue" .body)" shop/cart.py
	same "$(ticket "$quarantine" '[.base, (.files | length)]')" "[\"$STAGING\",1]"
	contains "$(ticket "$quarantine" '.files[0].patch')" "+$FLAKE"
	same "$(quarantined)" ''
	same "$(fake_state .branches.main.commit)" "$main"

	sweep_writes_nothing

	person_merges "$quarantine"
	person_closes "$issue"
	person_renames "$tracking" 'The queue again'
	same "$(quarantined)" $FLAKE

	# The break goes on, but its issue was closed on purpose. A few passes do not release the flake.
	ci_runs '{"runs": 3, "every_hours": 0.5, "ago_hours": 12, "break": {"source": "shop/cart.py"}}'
	sweep
	same "$(ticket "$issue" '[.state, .comments]')" '["closed",[]]'
	expect_tickets "$issue:closed" "$tracking:open" "$review:open" "$quarantine:merged"
	same "$(jq -s --argjson number "$issue" 'map(select(.number == $number))[-1].outcome' \
		.flakeguard/store/ledger.jsonl)" '"closed_by_human"'

	# Both tests are fixed. The flake stays on the list until it has passed for longer than luck explains.
	ci_runs '{"runs": 30, "every_hours": 0.1, "ago_hours": 8}'
	sweep
	same "$(fake_state '.pulls[-1].number')" "$quarantine"
	ci_runs '{"runs": 60, "every_hours": 0.1}'
	sweep
	release=$(fake_state '.pulls[-1].number')
	same "$(ticket "$release" '[.state, .base, (.files[] | .additions, .deletions)]')" "[\"open\",\"$STAGING\",0,1]"
	contains "$(ticket "$release" '.files[0].patch')" "-$FLAKE"
	same "$(quarantined)" $FLAKE
	sweep_writes_nothing

	person_merges "$release"
	sweep
	same "$(quarantined)" ''
	expect_tickets "$issue:closed" "$tracking:closed" "$review:open" "$quarantine:merged" "$release:merged"
	same "$(ticket "$tracking" .title)" 'The queue again'
	same "$(ticket "$issue" '[.closed_by, .comments]')" '["maintainer",[]]'
	same "$(fake_state '[(.issues + .pulls)[].reopenings] | add')" 0

	# GitHub is the truth: losing the store repeats nothing.
	rm -r .flakeguard/store
	sweep_writes_nothing
}
