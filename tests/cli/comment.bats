#!/usr/bin/env bats
# fg-comment against the fake GitHub. contract-comment.bats has its story, and tests/unit/comment.c its wording.
# shellcheck disable=SC2154 # changes.bash sets $id

load common
load github
load changes

setup() {
	common_setup
	fake_start
	export GITHUB_API_URL=$API
}

teardown() {
	fake_stop
}

comment() {
	fg-comment --repo "$REPO" --run "$id" "$@"
}

@test "the failed jobs are re-run once and only if nothing is new, and a pass is a flake" {
	history
	fg-sweep --repo "$REPO" >/dev/null 2>&1
	push guilty "$GUILT, $FLAKE"
	run -0 comment --apply --rerun
	contains "$output" 'nothing is re-run, since a failure may be new'

	push unlucky "$FLAKE"
	run -0 comment --apply --rerun
	contains "$output" 'warning: cannot re-run'
	lacks "$(body_of 2)" 'Running the failed jobs'
	fake_set '{"permissions": {"actions": "write", "contents": "read", "issues": "read", "pull_requests": "write"}}'
	fake forget
	run -0 comment --rerun
	contains "$output" 'would re-run'
	fake fault '{"kind": "drop", "match": "rerun-failed-jobs", "after": true}'
	comment --apply --rerun
	contains "$(body_of 2)" 'Running the failed jobs again, once'
	comment --apply --rerun
	contains "$(body_of 2)" 'Still running'
	fake finish '{"run": -1}'
	comment --apply --rerun
	same "$(headline_of 2)" 'Passed, 1 flake that passed when run again'
	contains "$(body_of 2)" 'Flaky, not fixed'
	same "$(fake_writes | grep -c rerun)" 1
	fg-sweep --repo "$REPO" >/dev/null 2>&1
	same "$(zstd -dc .flakeguard/store/observations/*.tsv.zst | pick run,attempt,test,status | grep "^$id.*drain" | sort -u)" \
		"$id|1|tests.test_queue::test_drain|fail
$id|2|tests.test_queue::test_drain|pass"

	push twice "$DRAIN: {$TIMEOUT, \"cells\": \"windows*\"}" '"rerun": "failed"'
	fake forget
	comment --apply --rerun
	same "$(fake_writes | grep -c rerun)" 0

	push raced "$FLAKE"
	fake fault '{"kind": "forbidden", "match": "rerun-failed-jobs", "message": "This workflow is already running"}'
	run -0 comment --apply --rerun
	contains "$output" 'are running again'
}

@test "every workflow on the commit is in the one comment, and a job that left nothing is never cleared" {
	push topic "$GUILT"
	first=$id
	push topic '' '"workflow": "Docs", "push": false'
	comment --apply
	same "$(headline_of 1)" '1 new failure'
	push topic '' '"workflow": "Slow", "push": false, "status": "in_progress"'
	fake rerun "{\"run\": $first, \"tests\": {}}" >/dev/null
	comment --apply
	same "$(headline_of 1)" 'No failures so far, 1 flake that passed when run again'
	fake finish '{"run": -1, "mishaps": [{"cells": "ubuntu", "conclusion": "failure", "artifact": "missing", "log": false},
		{"stopped_by": "fail-fast"}]}'
	run -0 comment --apply --rerun
	contains "$output" 'a failure may be new'
	contains "$(headline_of 1)" '1 red job not judged'
	contains "$(body_of 1)" 'Cancelled, so some tests did not run'
	contains "$(comment --only-job '*windows*')" '1 other red job'
	contains "$(comment --only-workflow Docs)" '### Passed'
}

@test "a run from a fork that was deleted has no pull request" {
	push gone "$GUILT" '"fork": "deleted"'
	run -0 comment --apply
	contains "$output" 'no open pull request'
}

# For fg-act alone: the records of a red run.
records() {
	push topic "$GUILT"
	fg-fetch --repo "$REPO" --run "$id" --into runs >records 2>/dev/null
}

act() {
	fg-act --repo "$REPO" --comment --apply records | jq -r .outcome
}

@test "there is never a second comment: not after a lost reply, a race, a deletion or a pasted marker" {
	records
	fake fault '{"kind": "drop", "match": "^POST .*/comments", "after": true}'
	same "$(act) $(act)" 'created unchanged'
	ours=$(body_of 1)
	same "$(headline_of 1)" '2 red jobs not judged'

	fake delete-comments '{"number": 1}'
	fake fault '{"kind": "meanwhile", "match": "^POST .*/comments", "verb": "comment",
		"body": {"number": 1, "body": "<!-- flakeguard-comment 0 -->\nfrom another job"}}'
	act
	same "$(body_of 1)" "$ours"

	fake delete-comments '{"number": 1}'
	fake comment '{"number": 1, "body": "<!-- flakeguard-comment 0 -->\nold"}'
	fake fault '{"kind": "meanwhile", "match": "^PATCH", "verb": "delete-comments", "body": {"number": 1}}'
	same "$(act) $(body_of 1)" "created $ours"

	fake delete-comments '{"number": 1}'
	fake comment '{"number": 1, "author": "outsider", "body": "<!-- flakeguard-comment 0 -->\nmine"}'
	fake comment '{"number": 1, "body": "Another tool quotes <!-- flakeguard-comment 0 -->"}'
	fake_set '{"max_page": 1}'
	same "$(act) $(act)" 'created unchanged'
	same "$(fake_state '[.pulls[0].comments[] | has("edited")]')" '[false,false,false]'
}

@test "a head that has moved on, a refusal and an outage write nothing, and say so" {
	records
	fake fault '{"match": "^POST", "times": -1}'
	run -75 fg-act --repo "$REPO" --comment --apply records
	fake heal
	fake fault '{"match": "/zip$", "times": -1}'
	run -75 comment --apply
	lacks "$output" '###'
	fake heal

	fake_set '{"permissions": {"actions": "read", "pull_requests": "read"}}'
	export PROGRAMS=${FG_BUILD:-$ROOT/build} STORE=$PWD/store INPUT_REPO=$REPO GITHUB_STEP_SUMMARY=$PWD/summary
	INPUT_APPLY=true INPUT_COMMENT_RUN=$id run -0 "$ROOT/pipelines/action/comment.sh"
	contains "$output" "::warning title=FlakeGuard::The comment is only in the summary"
	contains "$(cat summary)" '### 1 new failure'

	fake forget
	fake fault '{"kind": "meanwhile", "match": "^GET .*/comments", "verb": "commit", "body": {"branch": "topic"}}'
	run -0 comment --apply --rerun
	contains "$output" 'the pull request has a newer commit'
	same "$(fake_writes)$(body_of 1)" '0 comments'
}

@test "a job that hung or has a damaged report is not judged, whatever else is known of it" {
	push topic "$GUILT" '"mishaps": [{"cells": "ubuntu", "stopped_by": "timeout"}, {"artifact": "corrupt"}]'
	same "$(comment --json | jq -c '[.runs[0].jobs[].partial, (.markdown | test("2 red jobs not judged"))]')" '[true,true,true]'
}

@test "a job with only a log is judged by it, against the mainline's, and clears nobody" {
	local no_report='"mishaps": [{"artifact": "missing"}]'
	ci "$BREAK" "$no_report"
	push readme "$BREAK" "$no_report"
	run -0 comment
	contains "$output" '### 1 already broken on main'
	contains "$output" 'A log alone can hide a new failure'
	lacks "$output" 'not the cause'
	push taxes "$GUILT" "$no_report"
	run -0 comment
	contains "$output" '### 1 new failure'
	contains "$output" 'cannot round 0.125'
}

@test "mistakes are refused" {
	records
	refuses '--run ID' fg-comment --repo "$REPO"
	refuses 'has no run 7' fg-comment --repo "$REPO" --run 7
	refuses 'go together' fg-fetch --repo "$REPO" --run "$id"
	refuses 'is not empty' fg-fetch --repo "$REPO" --run "$id" --into runs
	refuses 'needs --comment' fg-act --rerun records
	refuses 'needs --repo' fg-act --comment records
	refuses "needs the 'change' record" fg-act --repo "$REPO" --comment /dev/null
	refuses "records:1: a second 'change'" fg-act --repo "$REPO" --comment records records
	jq -c '.commit = "x -->"' records >bad
	refuses "bad:1: bad 'commit'" fg-act --repo "$REPO" --comment bad
}
