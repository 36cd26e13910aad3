#!/usr/bin/env bats
# Our requests and the fake's replies, against GitHub's OpenAPI description.

load ../cli/common
load ../cli/github

setup() {
	common_setup
	export FAKE_TRANSCRIPT=$PWD
}

teardown() {
	fake_stop
}

check() {
	node "$BATS_TEST_DIRNAME/check-exchanges.js" ./*.jsonl
}

# ask METHOD PATH [JSON]: an error is a reply like any other.
ask() {
	as_person maintainer "$@" 2>/dev/null || true
}

tour_actions() {
	local run job artifact path
	run=$(fake_state '.runs[0].id')
	job=$(ask GET "/actions/runs/$run/jobs" | jq '.jobs[0].id')
	artifact=$(ask GET "/actions/runs/$run/artifacts" | jq '.artifacts[0].id')
	for path in workflows workflows/ci.yml workflows/ci.yml/runs 'runs?created=>2020-01-01' runs/1 \
		"runs/$run"{,/attempts/1,/attempts/2/jobs} "jobs/$job" artifacts "artifacts/$artifact"; do
		ask GET "/actions/$path"
	done
	for path in "jobs/$job/logs" "runs/$run/attempts/1/logs" "artifacts/$artifact/zip"; do
		ask GET "/actions/$path"
	done
	ask GET "/check-runs/$job/annotations"
	fake build '{"runs": 1, "tests": {"a::b": {}}}' | jq '.[0].id' >red
	ask POST "/actions/runs/$(<red)/rerun-failed-jobs" '{}'
}

tour_git() {
	local head base blob tree commit path
	head=$(ask GET /git/ref/heads/main | jq -r .object.sha)
	base=$(ask GET "/git/commits/$head" | jq -r .tree.sha)
	blob=$(ask POST /git/blobs '{"content": "a"}' | jq -r .sha)
	tree=$(ask POST /git/trees '{"base_tree": "'"$base"'",
		"tree": [{"path": "d/a", "mode": "100644", "type": "blob", "sha": "'"$blob"'"}]}' | jq -r .sha)
	commit=$(ask POST /git/commits '{"message": "m", "tree": "'"$tree"'", "parents": ["'"$head"'"]}' | jq -r .sha)
	ask POST /git/refs '{"ref": "refs/heads/topic", "sha": "'"$head"'"}'
	ask POST /git/refs '{"ref": "refs/heads/topic", "sha": "'"$head"'"}'
	ask PATCH /git/refs/heads/topic '{"sha": "'"$commit"'"}'
	ask PUT /contents/d/b '{"message": "m", "content": "YQ==", "branch": "topic"}'
	ask DELETE /contents/d/b '{"message": "m", "sha": "'"$blob"'", "branch": "topic"}'
	for path in "git/blobs/$blob" "git/trees/$tree?recursive=1" git/matching-refs/heads/to contents/d{,/a}?ref=topic \
		commits "commits/$commit" "commits/$head/pulls" compare/main...topic; do
		ask GET "/$path"
	done
}

tour_tickets() {
	local path comment
	ask POST /labels '{"name": "flaky", "color": "ffffff"}'
	ask POST /labels '{"name": "flaky"}'
	ask POST /issues '{"title": "t", "body": "b", "labels": ["flaky"], "assignees": ["maintainer"]}'
	ask POST /issues/2/comments '{"body": "b"}'
	comment=$(ask POST /issues/2/comments '{"body": "b"}' | jq .id)
	ask PATCH "/issues/comments/$comment" '{"body": "c"}'
	ask DELETE "/issues/comments/$comment"
	ask POST /issues/2/labels '{"labels": ["other"]}'
	ask DELETE /issues/2/labels/other
	ask PATCH /issues/2 '{"state": "closed"}'
	ask POST /pulls '{"title": "t", "head": "topic", "base": "main"}'
	ask POST /pulls '{"title": "t", "head": "topic", "base": "main"}'
	ask PATCH /pulls/3 '{"body": "b"}'
	ask PUT /pulls/3/merge
	for path in labels {issues,pulls}?state=all issues/2{,/comments} pulls/3{,/files}; do
		ask GET "/$path"
	done
	ask DELETE /git/refs/heads/topic
}

@test "every route of the fake answers as described" {
	fake_start
	fake_build '{"runs": 2, "cells": 2, "rerun": "failed", "changes": {"-1": {"pull": true}},
		"tests": {"a::b": {"cells": "ubuntu*", "attempts": [1]}}}'
	fake_build '{"runs": 1, "fork": true, "event": "pull_request", "status": "in_progress", "ago_hours": 20}'
	{ ask GET ''; tour_actions; tour_git; tour_tickets; } >/dev/null
	run -0 check
	same "$(grep -c ^seen <<<"$output")" "$(cat "$ROOT"/tests/fakes/github/*.py | grep -c '^@route')"
}

@test "every exchange in the tests of our programs is as described" {
	local files=() file
	for file in "$ROOT"/tests/cli/*.bats; do
		# The fake's own tests send it bad requests on purpose.
		if [[ $file != */fake-github.bats ]] && grep -q '^load github' "$file"; then
			files+=("$file")
		fi
	done
	"$BATS_ROOT/bin/bats" "${files[@]}" 3>&-
	run -0 check
	contains "$output" actions/download-artifact
	contains "$output" pulls/create
	awk '{ exchanges += $3 } END { print "# " exchanges " exchanges of " NR " operations" }' <<<"$output" >&3
}

@test "the check notices what is wrong" {
	jq -c '{method: "GET", query: {}, body: null, status: null, reply: null} + . | .path |= "/repos/a/b" + .' \
		>wrong.jsonl <<-'JSON'
			{"path": "/tickets"}
			{"path": "/issues", "query": {"label": "x", "state": "any"}}
			{"path": "/issues", "method": "POST", "body": {"lables": []}}
			{"path": "/git/ref/heads/a/b", "status": 200, "reply": {"ref": 1}}
			{"path": "/labels", "status": 201}
		JSON
	run -1 check
	contains "$output" '/tickets: no such operation'
	contains "$output" 'unknown query parameter label'
	contains "$output" 'query state must be equal to one of the allowed values'
	contains "$output" "request must have required property 'title'"
	contains "$output" 'request must NOT have additional properties lables'
	contains "$output" 'git/get-ref: reply 200/ref must be string'
	contains "$output" 'undescribed status 201'
}
