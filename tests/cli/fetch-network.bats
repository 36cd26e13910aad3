#!/usr/bin/env bats
# fg-fetch and the GitHub client when the network, the token or the API gets in the way.
# shellcheck disable=SC2154

load common
load github
load fetch

@test "more than 1,000 runs are all listed" {
	fake_build '{"runs": 1, "ago_hours": 1500}'
	fake_build '{"runs": 1005, "every_hours": 1, "cells": [], "branch": "other", "runs_per_commit": 2000}'
	fetch 0 --only-branch main
	same "$(tally path)" "+=1"
	[ "$(asked '/runs[?]')" -le 20 ]
}

@test "pages are followed, also from the cache, but never to another host" {
	fake_set '{"max_page": 2}'
	fake_build '{"runs": 5, "cells": ["a", "b", "c"]}'
	for _ in 1 2 3; do as_person 'github-actions[bot]' POST /issues '{"title": "Other"}'; done
	fetch 0 --all
	fetch 0 --all
	same "$(tally path)" "+=15"
	same "$(fake_requests 'map(select(.line | test("/issues[?]")).status)')" '[304,304]'
	GITHUB_TOKEN=${GITHUB_TOKEN}2 fetch 0
	same "$(fake_requests 'map(select(.status == 304)) | length')" 0
	rm -r store
	fake fault "$(jq -n --arg link "<$FAKE_STORAGE/blob/next>; rel=\"next\"" \
		'{match: "/runs[?]", body: {workflow_runs: []}, headers: {Link: $link}}')"
	fetch 2
	contains "$said" "the next page is not on the API's host"
	same "$(asked /blob/)" 0
}

@test "passing faults are retried, and a stale download URL is asked for anew" {
	fake_build '{"runs": 1, "tests": {"t::a": {}}}'
	fake fault '{"match": "/runs[?].*per_page=100", "status": 502, "times": -1}'
	fake fault '{"match": "/jobs[?]", "kind": "drop", "times": 2}'
	fake fault '{"match": "/blob/.*zip", "kind": "expired-url"}'
	fake fault '{"match": "/blob/.*txt", "kind": "cut"}'
	fetch 0
	same "$(tally path log)" "+/+=1"
	same "$(asked '/zip') $(asked '/logs') $(asked 'per_page=25')" "2 2 1"
	same "$(fake_requests 'map(select(.storage).headers | keys[] | select(test("auth|github"; "i")))')" '[]'
	run ! grep -r -e "$GITHUB_TOKEN" -e SIGNED store said jobs.tsv
}

@test "a download that keeps failing holds back only its run, and only twice" {
	fake_build '{"runs": 2, "tests": {"t::a": {}}}'
	fake fault '{"match": "/zip", "nth": 2, "times": -1, "status": 500}'
	fetch 75
	same "$(tally path)" "+=1"
	fetch 75
	fetch 0
	contains "$said" "gave up on artifact"
	same "$(tally path log)" "+/+=1 -/+=1"
}

@test "a log that is refused is a warning, and a report that is refused is not" {
	fake_build '{"runs": 4, "tests": {"t::a": {}}}'
	fake fault '{"kind": "forbidden", "match": "/logs", "times": -1}'
	fetch 0 --all
	same "$(tally path log) $(grep -c 'cannot download the log' said)" "+/-=4 1"
	fake fault '{"kind": "forbidden", "match": "/zip", "times": -1}'
	fetch 2 --store other
}

@test "an outage stops the fetch with 75, and a proxy's page is not taken for a reply" {
	fake_build '{"runs": 5, "tests": {"t::a": {}}}'
	fake fault '{"match": "/zip|/logs", "times": -1, "status": 503}'
	fetch 75
	same "$(asked '/zip') $(tally run)" "12 "
	fake fault '{"kind": "garbage", "times": -1}'
	fetch 2
	contains "$said" "the reply is not JSON"
}

@test "short rate limits are waited out, and long ones stop it at once" {
	fake_build '{"runs": 1}'
	fake fault '{"match": "/runs[?]", "kind": "secondary", "status": 429, "seconds": 7}'
	fake fault '{"match": "/jobs[?]", "kind": "secondary", "times": 2}'
	fake fault '{"match": "/zip", "kind": "rate-limit", "seconds": 3000}'
	fetch 75
	same "$(grep -o 'waiting [0-9]*' said | paste -sd , -)" "waiting 7,waiting 60,waiting 120"
	contains "$(fake_requests '.[-1].line')" /zip
	same "$(asked /zip)" 1
	fake fault '{"match": "/zip", "kind": "rate-limit", "seconds": 30, "times": -1}'
	fetch 75
	same "$(asked /zip)" 5
}

@test "it leaves some of the quota, also when it only lists" {
	fake_build '{"runs": 3}'
	fake_set '{"rate_limit": 100, "rate_used": 84}'
	fetch 75
	contains "$said" "5 requests left this hour"
	fake_set '{"rate_used": 0}'
	fetch 0
	fake_set '{"rate_used": 95}'
	fetch 75
	same "$(asked '/runs[?]')" 0
}

@test "a refusal names its remedy and is not retried" {
	fake_build '{"runs": 1}'
	GITHUB_TOKEN=wrong fetch 2
	contains "$said" "is wrong or has expired"
	GITHUB_TOKEN='' fetch 2
	contains "$said" "set GITHUB_TOKEN or GH_TOKEN"
	pasted=$GITHUB_TOKEN$'\r\n'
	GH_TOKEN=$pasted GITHUB_TOKEN='' fetch 0
	fake_set '{"permissions": {"contents": "read", "issues": "read"}}'
	fetch 2
	contains "$said" "give the token the permission actions=read"
	same "$(asked /actions/)" 1
	fetch 2 --repo acme/absent
	contains "$said" "no repository acme/absent that the token can see"
}

@test "a renamed repository costs one redirect, and another repository is refused" {
	fake_build '{"runs": 2}'
	fetch 0
	keep
	fake_set '{"name": "acme/market"}'
	fetch 0
	same "$(tally run)$(fake_requests 'map(select(.status == 301)) | length')" 1
	echo 7 >store/github/repository
	fetch 2
	contains "$said" "holds another repository"
}

@test "Enterprise Server has a prefix, no digests and no rate limit" {
	fake_set '{"prefix": "/api/v3", "rate_limit": null}'
	fake_build '{"runs": 2}'
	fetch 0 --api "$API/" --repo https://github.example/acme/shop.git
	same "$(tally repo path)" "acme/shop/+=2"
}

@test "the API's redirect to another host is not followed, and odd escapes lose no page" {
	fake fault "$(jq -n --arg to "$FAKE_STORAGE/blob/x" '{status: 301, headers: {Location: $to}}')"
	fetch 2
	contains "$said" "redirected away from the API"
	same "$(asked /blob/)" 0
	fake fault '{"match": "/runs[?]", "body": "{\"title\": \"\\ud83d \\u0000 \\ud83d\\ude00\", \"workflow_runs\": []}"}'
	fetch 0
}

@test "misuse is refused before any request" {
	for flag in --repo=acme --repo=acme/../x --api="${API/http/ftp}" --job-cell=linux --since=2030-01-01; do
		fetch 2 --until 2026-01-01 "$flag"
		contains "$said" "${flag%%=*}"
	done
	GITHUB_TOKEN=$'a\nX: b' fetch 2
	contains "$said" "a line break"
	same "$(fake_count)" 0
}

@test "a ticket after a full page of them is seen, and old pages leave the cache" {
	post() {
		# shellcheck disable=SC2046
		curl -sSf -H "Authorization: Bearer $GITHUB_TOKEN" -d "$2" $(yes "$API/repos/$REPO/issues" | head -n "$1") >/dev/null
	}
	post 100 '{"title": "Another workflow wrote this"}'
	fetch 0
	post 1 '{"title": "Ours", "body": "<!-- flakeguard:1 {\"type\":\"issue\"} -->"}'
	touch -t 200101010000 store/github/cache/old.json
	fetch 0
	same "$(jq .number store/tickets.jsonl)" 101
	[ ! -e store/github/cache/old.json ]
}
