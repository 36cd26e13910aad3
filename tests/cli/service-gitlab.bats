#!/usr/bin/env bats
# What is particular to GitLab. contract-*.bats has what all services share, and tests/unit/gitlab.c the parsing.
# shellcheck disable=SC2154 # changes.bash sets $id

load common
load gitlab
load changes

setup() {
	common_setup
	fake_start
	export CI_API_V4_URL=$API
	where=(--service gitlab --repo "$REPO")
}

teardown() {
	fake_stop
}

fetch() {
	fake forget
	fg-fetch "${where[@]}" "$@"
}

comment() {
	fake forget
	fg-comment "${where[@]}" --run "$id" "$@"
}

@test "a retry is found behind a green pipeline, however late, and an idle fetch lists nothing twice" {
	fake_build '{"runs": 120, "event": "pull_request", "branch": "topic", "tests": {"t::x": {"runs": [3], "attempts": [1]}}, "rerun": "failed"}'
	fake_build '{"runs": 1, "ago_hours": 900, "branch": "old", "tests": {"t::x": {"attempts": [1]}}}'
	fake_build '{"runs": 2}'
	fetch >jobs.tsv
	same "$(fake_requests 'map(select(.path | test("/merge_requests/"))) | length')" 0
	same "$(pick branch,attempt,conclusion <jobs.tsv | grep topic | head -2)" $'topic|1|failure\ntopic|2|success'
	[ "$(fake_count)" -lt 30 ]
	fg-sweep --manifest jobs.tsv >/dev/null 2>&1
	same "$(fetch | wc -l | tr -d ' ')" 1
	same "$(fake_requests 'map(select(.path | test("/(pipelines|jobs)"))) | length')" 2
	fake rerun '{"run": 120}' >/dev/null
	same "$(fetch | pick branch,attempt,conclusion | tail -1)" 'old|2|success'
}

@test "a listing that runs out of requests goes on where it stopped, even with no list of the project's jobs" {
	fake_build '{"runs": 24, "branch": "topic", "tests": {"t::x": {"runs": [22], "attempts": [1]}}, "rerun": "failed"}'
	fake_build '{"runs": 1}'
	fake fault '{"match": "/jobs[?]scope", "status": 403, "times": -1}'
	run -75 fetch --max-requests 25
	fetch --max-requests 30 >jobs.tsv
	same "$(pick branch,attempt,conclusion <jobs.tsv | grep topic)" $'topic|1|failure\ntopic|2|success'
}

@test "a fetched job has the identity of the rows that it pushes itself" {
	fake_build '{"runs": 1, "cells": ["1/2", "2/2"], "sharded": true, "extra": {"child": "2/2"}}'
	fake_build '{"runs": 1, "event": "pull_request", "branch": "topic", "extra": {"merged_result": true}}'
	fake_build '{"runs": 1, "event": "merge_group", "branch": "next"}'
	fake_build '{"runs": 1, "event": "merge_group", "branch": "theirs", "fork": true}'
	fg-fetch --service gitlab --repo 700100200 --all >jobs.tsv
	same "$(pick repo,workflow,event,branch,cell <jobs.tsv | sort)" 'acme/shop||merge_train|merge-train/main/pr-2|test: [ubuntu, 3.12]
acme/shop||parent_pipeline|main|test 2/2
acme/shop||pull_request|topic|test: [ubuntu, 3.12]
acme/shop||push|main|test 1/2'
	echo '<testsuite><testcase name="a"/></testsuite>' >junit.xml
	local columns=repo,workflow,run,attempt,branch,cell,commit
	same "$(GITLAB_CI=true CI_PROJECT_PATH=$REPO CI_PIPELINE_SOURCE=merge_request_event CI_JOB_RETRY_COUNT=0 \
		CI_PIPELINE_ID=$(fake_state '.pipelines[3].id') CI_COMMIT_SHA=$(fake_state '.pipelines[3].sha') \
		CI_MERGE_REQUEST_EVENT_TYPE=merge_train CI_MERGE_REQUEST_IID=2 CI_MERGE_REQUEST_TARGET_BRANCH_NAME=main \
		CI_JOB_NAME='test: [ubuntu, 3.12]' fg-junit2tsv junit.xml | pick $columns)" "$(pick $columns <jobs.tsv | grep merge-train)"
}

@test "a job's token, an address on another server and a report that cannot be downloaded each get their remedy" {
	fake_build '{"runs": 1, "extra": {"junit_only": "*"}}'
	GITLAB_TOKEN=$FAKE_JOB_TOKEN refuses 'project or personal access token' fetch
	refuses 'give --api https://localhost/api/v4' fetch --repo https://localhost/acme/shop
	same "$(fake_count)" 0
	GITLAB_TOKEN='' CI_JOB_TOKEN=$FAKE_JOB_TOKEN refuses "a job's own token cannot do this" fetch
	run -0 fetch --repo "$FAKE_ORIGIN/acme/shop/-/pipelines"
	contains "$output" "only under artifacts:reports:junit, where it cannot be downloaded; keep it with artifacts:paths"
	fake_build '{"runs": 1, "mishaps": [{"artifact": "other"}]}'
	run -0 fetch
	contains "$output" "lacks the job's test report; upload that with artifacts:paths"
}

@test "the records of fg-screen are found among a job's files, and never a fork's" {
	uploads() {
		fake_build "$(jq -n --arg test "$1" '{runs: 1, event: "pull_request", branch: $test, other_artifacts: {guard: {
			"notes.jsonl": "{}", "out/flakeguard-screen.jsonl": ({kind: "summary", screen: {verdict: "green", suite: $test}} | tojson)}}} | '"$2")"
	}
	uploads older '.ago_hours = 9'
	uploads forked '.fork = true'
	uploads newer .
	fetch --forks >/dev/null 2>errors
	same "$(find .flakeguard/store/screened -name '*.jsonl' -exec cat {} + | jq -r .screen.suite | sort)" $'newer\nolder'
	lacks "$(cat errors)" skipped
}

@test "the note covers children and merged results, from the pipeline's own last job too, and retries only what must pass" {
	history
	fg-sweep "${where[@]}" >/dev/null 2>&1
	push guilty "$GUILT" '"extra": {"child": "windows", "merged_result": true, "downstream": true}'
	comment --apply
	same "$(headline_of 1)" '1 new failure'
	contains "$(body_of 1)" "for commit $(fake_state '.runs[-1].commit[:7]')"

	push unlucky "$FLAKE, $TAX: {\"cells\": \"ubuntu\"}" '"extra": {"child": "windows", "depend": true, "allow_failure": "ubuntu"}'
	run -0 comment --apply --rerun
	contains "$output" 'the comment on merge request 2'
	same "$(headline_of 2)" '1 known flake'
	same "$(fake_writes | grep retry)" "POST /projects/700100200/jobs/$(fake_state '.pipelines[-1].jobs[0].id')/retry"

	push own "$FLAKE" '"other_jobs": ["note"], "mishaps": [{"cells": "note", "conclusion": "failure"}]'
	as_person maintainer POST "/jobs/$(fake_state '.pipelines[-1].jobs[] | select(.name == "note").id')/retry" >job.json
	comment --apply
	contains "$(body_of 3)" 'Still running'
	CI_JOB_ID=$(jq .id job.json) comment --apply
	lacks "$(body_of 3)" 'Still running'

	ci "$FLAKE" '"event": "merge_group", "branch": "train"'
	run -0 comment --apply --rerun
	contains "$output" "a merge train's pipeline cannot be retried"
	same "$(headline_of 4)" '1 known flake'
}

@test "a ticket names GitLab's code owners and merge requests, and a test's name closes no issue" {
	fake commit '{"files": {".gitlab/CODEOWNERS": "* @all-code\n[Tests] @testers\ntests/\n"}}' >/dev/null
	as_person maintainer POST /issues '{"title": "Mine"}' >/dev/null
	fake_build '{"runs": 60, "rerun": "failed", "changes": {"-5": {"files": {"shop/a.py": "x\n"}, "subject": "Break it", "pull": true}},
		"tests": {"tests.test_a::test_fixes[fixes #1]": {"rate": 0.25}, "tests.test_a::test_broken": {"since": -5}}}'
	fake fault '{"match": "^POST .*/merge_requests$", "status": 403}'
	run -2 fg-sweep "${where[@]}" --apply --base main --allow-default-branch
	contains "$output" 'https://gitlab.example/acme/shop/-/merge_requests/new?'
	run -0 fg-sweep "${where[@]}" --apply --base main --allow-default-branch
	contains "$output" 'opened the quarantine merge request'
	lacks "$output $(fake_state '.issues + .pulls | map(.body)')" 'pull request'
	contains "$(fake_state '.issues | map(.body)')" '[merge request 1](https://gitlab.example/acme/shop/-/merge_requests/1)'
	contains "$(fake_state '.issues[-1].body')" $'Code owners: `@all-code`, `@testers`'
	person_merges 2
	same "$(fake_state '.issues[0].state')" open
}

@test "a new machine with a new token and no ledger files nothing twice, and lists only what is new" {
	sweep() { fg-sweep "${where[@]}" --apply "$@" >/dev/null; }
	history
	mkdir remote
	sweep --store a --remote remote
	made=$(fake_state '[.issues, .pulls | length]')
	same "$made" '[1,1]'
	fake_set '{"login": "project_700100200_bot_0f1e2d3c"}'
	as_person outsider POST /issues "$(fake_state '.issues[0] | {title, description: .body, labels: "flakeguard"}')" >/dev/null
	fake forget
	sweep --store b --remote remote
	same "$(fake_writes)$(fake_requests 'map(select(.path | test("/jobs"))) | length')" 0
	[ -s b/github/listings/pipelines.json ]
	sweep --store c
	same "$(fake_writes)" ''
	same "$(grep -c outsider c/tickets.jsonl)" 0
}

@test "the scratch branch catches up only if that loses nothing" {
	staging() { fake_state '.branches["flakeguard/staging"].commit'; }
	flake() {
		fake_build "{\"runs\": 40, \"every_hours\": 0.1, \"ago_hours\": $2, \"rerun\": \"failed\", \"tests\": {\"$1::x\": {\"rate\": 0.3, \"attempts\": [1], \"message\": \"$1\"}}}"
		fg-sweep "${where[@]}" --apply --max-actions 20 >/dev/null
	}
	as_person maintainer POST /repository/branches '{"branch": "flakeguard/staging", "ref": "main"}' >/dev/null
	flake one 15
	before=$(staging)
	same "$before" "$(fake_state .branches.main.commit)"
	flake two 10
	same "$(staging)" "$before"
	for number in $(fake_state '.pulls[].number'); do person_merges "$number"; done
	before=$(staging)
	flake three 5
	same "$(staging) $(fake_state '.pulls[-1].state')" "$before open"
}

@test "a merge request from the mainline's own branch counts once, and as a change, if it is pushed and fetched" {
	fake_build '{"runs": 1}'
	fake_build '{"runs": 1, "event": "pull_request", "branch": "main", "tests": {"t::x": {}}}'
	fetch --store first --all >jobs.tsv
	IFS='|' read -r run commit cell path < <(pick branch,run,commit,cell,path <jobs.tsv | sed -n 's,^pull/main|,,p')
	GITLAB_CI=true CI_PROJECT_PATH=$REPO CI_MERGE_REQUEST_IID=1 CI_MERGE_REQUEST_SOURCE_BRANCH_NAME=main CI_JOB_RETRY_COUNT=0 \
		CI_PIPELINE_ID=$run CI_COMMIT_SHA=$commit CI_JOB_NAME=$cell fg-junit2tsv "$path" | fg-store add >/dev/null
	fg-sweep "${where[@]}" --fetch-all >/dev/null
	same "$(fg-store files | xargs zstd -dc | grep -F t::x | cut -f 3,6)" "$run"$'\tpull_request'
}
