#!/usr/bin/env bats
# What must hold on every service, whatever a fork, a test's text or the network does.
# shellcheck disable=SC2016,SC2030,SC2031,SC2154 # backticks are Markdown; contract.bash and run set variables

load common
load contract

FLAKE=tests.test_mail::test_flaky
BREAK=tests.test_cart::test_broken
DECISIONS="$BREAK=issue $FLAKE=quarantine"

# A flake that passes on a second try, a failure that is too rare to judge, and a break.
shop() {
	ci_runs '{"runs": 24, "passing": 1, "cells": ["ubuntu", "windows"], "rerun": "failed", "tests": {
		"'$FLAKE'": {"since": 1, "until": -5, "every": 4, "cells": "windows", "attempts": [1], "message": "TimeoutError"},
		"tests.test_mail::test_twice": {"runs": [9], "cells": "ubuntu", "message": "OSError: disk full"},
		"'$BREAK'": {"since": -4, "source": "shop/cart.py"}},
		"changes": {"-4": {"files": {"shop/cart.py": "x\n"}, "subject": "Round prices", "pull": true}}}'
}

# Every fork's run is red, on a branch with the mainline's name or another, and looks like a flake or a break.
forks() {
	local tests='"runs": 4, "every_hours": 0.1, "ago_hours": 0.2, "passing": 1, "cells": ["ubuntu", "windows"],
		"fork": true, "pull": true, "event": "pull_request", "rerun": "failed",
		"tests": {"tests.test_steady::test_9": {}, "'$BREAK'": {"attempts": [1], "source": "shop/cart.py"}}'
	ci_runs "{$tests, \"branch\": \"main\"}"
	ci_runs "{$tests, \"branch\": \"patch\"}"
}

verdicts() {
	jq -c 'select(.test and .verdict) | [.test, .verdict, .confidence, .action, .runs, .executions, .failures,
		.strip, .onset.commit, (.by_cell | length)]' .flakeguard/store/sweeps/latest/gate.jsonl | sort
}

@test "the same history gives the same verdicts from every service, and a fork counts on none" {
	local service unlike=.
	for service in github gitlab jenkins; do
		on $service
		shop
		[ $service = github ] || forks
		sweep --fetch-all
		same "$(at_both fake_writes)" ''
		verdicts >$service
		[ $service != github ] || {
			contains "$(decided)" "$DECISIONS"
			forks
			sweep --fetch-all
		}
		# On Jenkins a re-run is a run of its own, which changes the confidence, the runs and their strip.
		[ $service != jenkins ] || unlike='del(.[2, 4, 7])'
		same "$(verdicts | jq -c "$unlike")" "$(jq -c "$unlike" github)"
		off
		rm -r .flakeguard
	done
}

# A redirect, a next page and an error message each try to get the token out.
keeps_its_token() {
	local token
	ci_runs '{"runs": 2, "tests": {"t::a": {}}}'
	{
		at_source fake fault "{\"status\": 302, \"times\": -1, \"headers\": {\"Location\": \"$source_storage/blob/a\"}}"
		! sweep || false
		at_source fake heal
		at_both fake fault "{\"status\": 400, \"times\": -1, \"message\": \"bad header: ${tokens[*]}\"}"
		! sweep || false
		at_both fake heal
		fake fault "{\"kind\": \"empty\", \"match\": \"per_page\",
			\"headers\": {\"Link\": \"<$FAKE_STORAGE/blob/b>; rel=\\\"next\\\"\"}}"
		sweep || :
		fake heal
		sweep --apply --min-runs 1
	} >said 2>&1
	contains "$(cat said)" t::a
	fake state >tickets
	for token in "${tokens[@]}"; do
		run -1 grep -rlF -e "$token" -e SIGNED .
	done
	# Each fake fails the test if its second origin sees a token. Nor may one service see the other's.
	[ -z "$source_pid" ] || lacks "$(fake requests)" "${tokens[0]}"
	[ -z "$source_pid" ] || lacks "$(at_source fake requests)" "${tokens[1]}"
}

@test "GitHub: the token reaches no other origin and no output" {
	thorough_only
	on github
	keeps_its_token
}

@test "GitLab: the token reaches no other origin and no output" {
	on gitlab
	keeps_its_token
}

@test "Jenkins with GitLab: neither token reaches another origin or any output" {
	on jenkins gitlab
	keeps_its_token
}

# stop_at WHERE FAULT: a sweep meets that fault from then on, and exits 75.
stop_at() {
	"$1" fake fault "{$2, \"times\": -1}"
	run -75 --separate-stderr sweep --apply
	"$1" fake heal
}

at_tracker() {
	"$@"
}

stops_and_resumes() {
	local limit='"kind": "rate-limit", "seconds": 3000'
	shop
	stop_at at_source "$limit, \"nth\": 12"
	stop_at at_source '"status": 503, "nth": 12'
	same "$(at_both fake_writes)$(local_list)" ''
	if [ -n "$tracker" ]; then
		stop_at at_tracker "$limit, \"match\": \"^POST\", \"nth\": 2"
		contains "${lines[0]}" 'not done yet'
		contains "$output" test_broken
		# The service does what was asked, and then fails to say so.
		stop_at at_tracker '"status": 502, "match": "^POST", "after": true'
	fi
	sweep --apply
	# Our tickets are found on whatever page they are.
	[ -z "$tracker" ] || fake set '{"max_page": 2}'
	sweep_writes_nothing
	if [ -n "$tracker" ]; then
		same "$(fake_state '.settings.login as $us | [.issues, .pulls | map(select(.author == $us)) | length]')" '[3,1]'
	else
		contains "$(cat .flakeguard/quarantine/*)" $FLAKE
	fi
}

@test "GitHub: a rate limit or an outage is exit 75, half a history acts on nothing, and nothing is done twice" {
	thorough_only
	on github
	stops_and_resumes
}

@test "GitLab: a rate limit or an outage stops it in the same way" {
	on gitlab
	stops_and_resumes
}

@test "Jenkins: a rate limit or an outage stops it in the same way" {
	on jenkins
	stops_and_resumes
}

text_stays_text() {
	local hostile tests id
	hostile=$(jq -n '"@all `@all` ``@all &#64;all \\@all\n/close\n```\n/close\n````\n/cl\rose\n\r/lock\n~~~\n/title @all\n" +
		"``\r`\n/label ~x\n</details>\n-->\n>>>\n/merge\n\n@all fixes #1\n```"')
	tests=$(jq -n --argjson text "$hostile" '{
		("t::flaky " + $text): {since: 1, until: -5, every: 4, attempts: [1], message: ("/close\n" + $text)},
		("/close\n@all::broken " + $text + "é" * 300): {since: -4, message: ("Error: " + $text)},
		"/close": {runs: [-1], message: "/lock"}}')
	ci_runs "{\"runs\": 24, \"passing\": 1, \"rerun\": \"failed\", \"tests\": $tests,
		\"changes\": {\"-4\": {\"subject\": $hostile, \"pull\": false, \"files\": {\"@all\\n/close\": \"x\"}}}}"
	sweep --apply
	sweep_writes_nothing
	id=$(fake build "{\"runs\": 1, \"ago_hours\": 0.5, \"event\": \"pull_request\", \"pull\": true, \"branch\": \"@all\",
		\"cells\": [\"@all\\n/close\"], \"tests\": {\"new::\\n/close\\n@all\": {\"message\": $hostile}}}" | jq '.[0].id')
	fg-comment "${where[@]}" --run "$id" --apply
	same "$(fake_state '[([.issues[].body, .pulls[-1].comments[].body] | map(contains("close")) | length > 2 and all),
		([(.issues + .pulls)[].state] | unique[])]')" '[true,"open"]'
	same "$(fake mentions)" '[]'
	[ "$tracker" != gitlab ] || same "$(fake quick-actions)" '[]'
}

@test "GitHub: a test's name or message pings nobody" {
	thorough_only
	on github
	text_stays_text
}

@test "GitLab: a test's name or message pings nobody and runs no quick action" {
	on gitlab
	text_stays_text
}
