#!/usr/bin/env bats
# A repository's life with FlakeGuard, from the first sweep to the release of a test, on every service.
# shellcheck disable=SC2016,SC2154 # jq's variables; contract.bash sets $where

load common
load contract

FLAKE=tests.test_queue::test_drain
BREAK=tests.test_cart::test_total
ODDITY=tests.test_mail::test_send
STAGING=flakeguard/staging

# suite FIELDS [FLAKE BREAK ODDITY]: more runs of the same suite, whose tests pass unless a Failure is given.
suite() {
	ci_runs "{\"cells\": [\"ubuntu-3.12\", \"windows-3.12\"], \"passing\": 3, $1,
		\"tests\": {\"$FLAKE\": ${2:-[]}, \"$BREAK\": ${3:-[]}, \"$ODDITY\": ${4:-[]}}}"
}

# Nobody has tried the last run again. On Jenkins that would be a second run with the oddity, and so a break.
trouble_begins() {
	suite '"runs": 39, "ago_hours": 20, "rerun": "failed", "changes": {"-5": {"subject": "Round the totals",
		"pull": true, "files": {"shop/cart.py": "ROUND = True\n", "README.md": "# The shop\n"}}}' \
		'{"rate": 0.15, "attempts": [1], "message": "TimeoutError: queue not drained"}' \
		'{"since": -5, "source": "shop/cart.py"}'
	suite '"runs": 1, "ago_hours": 14' '' '{"source": "shop/cart.py"}' \
		'{"cells": "ubuntu-*", "message": "ConnectionResetError: by peer"}'
}

the_break_goes_on() {
	suite '"runs": 3, "every_hours": 0.5, "ago_hours": 12' '' '{"source": "shop/cart.py"}'
}

# Both tests are fixed, but the flake has not yet passed for longer than luck explains.
some_passes() {
	suite '"runs": 30, "every_hours": 0.1, "ago_hours": 8'
}

enough_passes() {
	suite '"runs": 60, "every_hours": 0.1'
}

# look FILTER: jq over the fake's state, with names for our tickets. It is one call, since jq is slow to start.
look() {
	fake_state --arg flake $FLAKE --arg broken $BREAK --arg oddity $ODDITY --arg staging $STAGING '
		.settings.login as $us | def ours: map(select(.author == $us));
		def about($test): .issues | ours[] | select(.body | contains($test));
		def issue: about($broken); def tracking: about($flake); def review: about($oddity);
		def quarantine: .pulls | ours[0]; def release: .pulls | ours[1];
		def states: (.issues | ours | length), ((issue, tracking, review, (.pulls | ours[])) |
			if .merged then "merged" else .state end);
		def quarantined: [.branches[$staging].files | to_entries[] | select(.key | startswith(".flakeguard/quarantine/")) |
			.value | split("\n")[] | select(test("^[^#]")) | split("\t")[0]];
		[('"$1"') | tostring] | join(" ")'
}

story() {
	local culprit main body
	trouble_begins
	read -r culprit main < <(look '.runs[-6].commit[:7], .branches.main.commit')

	# The first sweep: an issue, a quarantine with its tracking issue, and an entry in the review queue.
	sweep --apply
	same "$(look 'states, quarantined, .branches.main.commit')" "3 open open open open [] $main"
	body=$(look issue.body)
	contains "$body" "$culprit"
	contains "$body" shop/cart.py
	same "$(look 'quarantine | .base, (.files[] | .patch | contains("+" + $flake))')" "$STAGING true"
	sweep_writes_nothing

	person_merges "$(look quarantine.number)"
	person_closes "$(look issue.number)"
	person_renames "$(look tracking.number)" 'The queue again'

	# The break goes on, but its issue was closed on purpose.
	the_break_goes_on
	sweep --apply
	same "$(look 'states, quarantined, issue.comments')" "3 closed open open merged [\"$FLAKE\"] []"
	same "$(jq -sr --arg test $BREAK 'map(select(.test == $test))[-1].outcome' .flakeguard/store/ledger.jsonl)" \
		closed_by_human

	some_passes
	sweep --apply
	same "$(look release)" null
	enough_passes
	sweep --apply
	same "$(look 'quarantined, (release | .state, .base, (.files[] | .additions, .deletions, (.patch | contains("-" + $flake))))')" \
		"[\"$FLAKE\"] open $STAGING 0 1 true"
	sweep_writes_nothing

	person_merges "$(look release.number)"
	sweep --apply
	same "$(look 'states, quarantined, tracking.title')" '3 closed closed open merged merged [] The queue again'
	same "$(look '(issue | .closed_by, .comments), ([(.issues + .pulls)[].reopenings] | add)')" 'maintainer [] 0'

	# The service is the truth: losing the store repeats nothing.
	rm -r .flakeguard/store
	sweep_writes_nothing
}

listed() {
	cat .flakeguard/quarantine/* 2>/dev/null | cut -f1 | sed '/^#/d; /^$/d'
}

# With no tracker, the list and the ledger in this folder stand for the tickets.
local_story() {
	trouble_begins
	sweep --apply
	same "$(decided)" "$BREAK=issue $ODDITY=review $FLAKE=quarantine"
	same "$(listed)" $FLAKE
	sweep_writes_nothing
	the_break_goes_on
	some_passes
	sweep --apply
	same "$(listed)" $FLAKE
	enough_passes
	sweep --apply
	same "$(listed)" ''
	sweep_writes_nothing
}

@test "GitHub: a break is reported, a flake is quarantined and released, and what people did stands" {
	on github
	story
}

@test "GitLab: the same story" {
	on gitlab
	story
}

@test "Jenkins with tickets on GitHub: the same story" {
	thorough_only
	on jenkins github
	story
}

@test "Jenkins with tickets on GitLab: the same story" {
	thorough_only
	on jenkins gitlab
	story
}

@test "Jenkins with the local list: the same story, with no people" {
	on jenkins
	local_story
}

@test "Jenkins with either tracker: a job with no reports gets one issue from its logs" {
	local host
	for host in github gitlab; do
		on jenkins $host
		ci_runs '{"runs": 8, "mishaps": [{"artifact": "missing"}], "tests": {"t::a": {"runs": [2, 5],
			"message": "ConnectionResetError: [Errno 104] Connection reset by peer"}}}'
		fg-triage "${where[@]}" --apply
		fg-triage "${where[@]}" --apply
		same "$(fake_state '.issues | map(.body | contains("/job/main/6/"))')" '[true]'
		off
		rm -r .flakeguard
	done
}
