#!/usr/bin/env bats
# The GitHub Action's scripts, as a runner would call them, against the fake GitHub.
# shellcheck disable=SC2030,SC2031 # each test has its own environment

load common
load github

ACTION=$ROOT/pipelines/action

setup() {
	common_setup
	fake_start
	export RUNNER_TEMP=$PWD GITHUB_OUTPUT=$PWD/outputs GITHUB_STEP_SUMMARY=$PWD/summary GITHUB_PATH=$PWD/path
	export GITHUB_ACTIONS=true GITHUB_API_URL=$API GITHUB_EVENT_NAME=schedule GITHUB_RUN_ID=7 GITHUB_RUN_ATTEMPT=1
	export PROGRAMS=${FG_BUILD:-$ROOT/build} STORE=$PWD/store INPUT_REPO=$REPO
}

teardown() {
	fake_stop
}

shop() {
	fake_build '{"runs": 20, "passing": 1, "tests": {"t.cart::broken ##[error]x": {"since": -5}}}'
}

step_output() {
	sed -n "s/^$1=//p" outputs | tail -1
}

@test "by default it only reports, to the summary and the log" {
	shop
	run -0 "$ACTION/sweep.sh"
	contains "$output" t.cart::broken
	lacks "$output" '##['
	contains "$(cat summary)" '## FlakeGuard report'
	same "$(step_output finished)" true
	[ -s "$(step_output results)/gate.jsonl" ]
	grep -q '^<script type="application/json".*t.cart::broken' <(tr -d '\t' <"$(step_output page)")
	same "$(fake_writes)" ''
	run -1 grep -rF "$GITHUB_TOKEN" store summary outputs
}

@test "inputs meet no shell, and the checkout cannot move the API" {
	shop
	mkdir .flakeguard
	echo "api = $FAKE_STORAGE" >.flakeguard/config
	run -2 "$ACTION/sweep.sh"
	contains "$output" ".flakeguard/config:1: a checkout's file cannot set 'api'"
	rm .flakeguard/config
	# shellcheck disable=SC2016
	INPUT_APPLY=True INPUT_FLAGS=$'# why\r\n --days 30\r\n\n--ignore=$(touch hit) *' "$ACTION/sweep.sh"
	[ ! -e hit ]
	# shellcheck disable=SC2016
	contains "$(cat store/sweeps/latest/config)" '$(touch hit) *'
	contains "$(cat store/sweeps/latest/config)" 'days = 30'
	same "$(fake_state '.issues | length')" 1
}

@test "bad inputs, and applying from a pull request, stop it before any request" {
	INPUT_APPLY=maybe run -2 "$ACTION/sweep.sh"
	contains "$output" 'must be true or false'
	INPUT_FLAGS=--apply run -2 "$ACTION/sweep.sh"
	contains "$output" 'as inputs'
	INPUT_FLAGS=reports/ run -2 "$ACTION/sweep.sh"
	contains "$output" 'must start with --'
	INPUT_APPLY=true GITHUB_EVENT_NAME=pull_request_target run -2 "$ACTION/sweep.sh"
	contains "$output" 'Apply from a schedule'
	same "$(fake_count)" 0
}

@test "a rate limit is a warning and a failure is a failure; the store is saved after both" {
	shop
	fake fault '{"kind": "rate-limit", "match": "/zip$", "nth": 4, "times": -1, "seconds": 3000}'
	INPUT_APPLY=true run -0 "$ACTION/sweep.sh"
	contains "$output" '::warning'
	contains "$(cat summary)" 'Only part of the history'
	same "$(step_output finished)" false
	grep -q '"notice":"Only part of the history' "$(step_output page)"
	fake heal
	rm outputs
	INPUT_APPLY=true INPUT_BASE=main run -2 "$ACTION/sweep.sh"
	contains "$(cat summary)" --allow-default-branch
	same "$(step_output started)" true
	same "$(fake_writes)" ''
	INPUT_REPO=acme/typo run -2 "$ACTION/sweep.sh"
	contains "$(cat summary)" 'nothing is proven'
}

@test "a first run with no reports is a warning, a refused pull request a failure, and both give all outputs" {
	export INPUT_APPLY=true INPUT_PAGE_ARTIFACT=page GITHUB_SERVER_URL=https://github.com
	fake_build '{"runs": 1, "ago_hours": 300, "mishaps": [{"artifact": "missing"}]}'
	run -0 "$ACTION/sweep.sh"
	contains "$(sed -n 3p summary)" upload-artifact
	contains "$(cat summary)" 'started afresh'
	same "$(step_output finished) $(step_output upload)" 'false true'
	grep -q 'found no test report' "$(step_output page)"
	rm summary outputs
	fake_set '{"may_open_pulls": false}'
	fake_build '{"passing": 1, "tests": {"t::flaky": {"since": 1, "until": -6, "every": 4}}}'
	GITHUB_EVENT_NAME=workflow_run GITHUB_SERVER_URL=https://git.example run -2 "$ACTION/sweep.sh"
	contains "$(head -8 summary)" /compare/flakeguard/staging...
	contains "$(cat summary)" 'may refuse to save the cache'
	contains "$(cat summary)" 'Enterprise Server cannot'
	lacks "$(cat summary)" afresh
	same "$(step_output upload)" ''
	[ -s "$(step_output results)/gate.jsonl" ]
	grep -q t::flaky "$(step_output page)"
}

@test "with a remote, each new runner has the history, and a job's own results count once" {
	export GITHUB_SERVER_URL=https://github.example INPUT_REMOTE=git:origin INPUT_FLAGS=$'--samples 1\n--target-requests 0'
	git init -q --bare origin.git && git init -q . && git remote add origin "$PWD/origin.git"
	STORE=job run -0 "$ACTION/history.sh"
	contains "$output" 'No sweep has pushed'
	INPUT_REMOTE=git:$PWD/absent STORE=job run -0 "$ACTION/history.sh"
	contains "$output" 'could not be read'
	fake_build '{"runs": 2, "ago_hours": 30, "passing": 1, "cells": ["a", "b"], "tests": {"t::a": {"rate": 0}}}'
	"$ACTION/sweep.sh"
	contains "$(cat summary)" 'afresh: the remote held'
	# The jobs of two new runs push their reports, under the only names that they know.
	fake_build '{"runs": 3, "passing": 1, "cells": ["a", "b"], "tests": {"t::a": {"runs": [0], "cells": "b"}}}'
	as_person maintainer GET /actions/artifacts | jq -r '.artifacts[2:6][] | "\(.id) \(.workflow_run.id) \(.workflow_run.head_sha)"' >pushing
	while read -r artifact run commit; do
		as_person maintainer GET "/actions/artifacts/$artifact/zip" >report.zip
		GITHUB_REPOSITORY=$REPO GITHUB_WORKFLOW=CI GITHUB_JOB=test GITHUB_EVENT_NAME=push GITHUB_REF_NAME=main \
			GITHUB_RUN_ID=$run GITHUB_SHA=$commit fg-junit2tsv report.zip | fg-store add --store "$artifact" -
		fg-store push --store "$artifact" git:origin
	done <pushing
	rm summary
	fake forget
	STORE=$PWD/second "$ACTION/sweep.sh"
	lacks "$(cat summary)" afresh
	same "$(fake_requests 'map(select(.line | test("/jobs[?]"))) | length')" 3
	same "$(jq -c 'select(.test == "t::a") | [.failures, .executions]' second/sweeps/latest/stats.jsonl)" '[1,10]'
	same "$(zstd -dc second/observations/*.tsv.zst | pick workflow | grep -vx workflow | sort -u)" ci.yml
	STORE=job run -0 "$ACTION/history.sh"
	lacks "$output" ::warning
	[ -d job/baseline ]
}

@test "git gets the token only if the checkout has none" {
	export GITHUB_SERVER_URL=https://github.example INPUT_REMOTE=git:origin
	# shellcheck source=pipelines/action/remote.sh
	headers() { (. "$ACTION/remote.sh" >masks && git config --get-all http.https://github.example/.extraheader); }
	git init -q .
	same "$(headers)" "Authorization: Basic $(sed s/::add-mask::// masks)"
	git config http.https://github.example/.extraheader theirs
	same "$(headers)" theirs
}

@test "a public repository may not sweep a private one" {
	export GITHUB_REPOSITORY=acme/ours GITHUB_EVENT_PATH=$PWD/event.json
	fake_set '{"private": true}'
	for event in '{"repository": {"private": false}}' '{}'; do
		echo "$event" >event.json
		run -2 "$ACTION/sweep.sh"
		contains "$output" 'could leak'
	done
	[ ! -e store ]
	fake_set '{"private": false}'
	"$ACTION/sweep.sh"
	fake_set '{"private": true}'
	echo '{"repository": {"private": true}}' >event.json
	"$ACTION/sweep.sh"
}

@test "the digest leads the summary, and has an issue only with apply" {
	shop
	INPUT_DIGEST=true "$ACTION/sweep.sh"
	contains "$(head -1 summary)" '## Flaky tests, '
	contains "$(cat summary)" '## FlakeGuard report'
	same "$(fake_writes)" ''
	INPUT_DIGEST=true INPUT_APPLY=true "$ACTION/sweep.sh"
	same "$(fake_state '[.issues[] | select(.body | test("## Flaky tests, "))] | length')" 1
}

@test "screened runs alone have no digest, and that is no failure" {
	fake_build "$(jq -n '{runs: 1, event: "pull_request", branch: "topic",
		other_artifacts: {"flakeguard-screen": {"screen.jsonl": ({kind: "summary", screen: {verdict: "green"}} | tojson)}}}')"
	INPUT_DIGEST=true "$ACTION/sweep.sh"
	contains "$(head -3 summary)" 'screened runs but no test results'
}

@test "each run saves the store under a new key, and each name has its own" {
	mkdir bin && printf '#!/bin/sh\nexit 127\n' >bin/git && chmod +x bin/git
	PATH=$PWD/bin:$PATH "$ACTION/names.sh"
	same "$(step_output store-prefix)" "flakeguard-store-$(printf '%s\n' "$REPO" '' | git hash-object --stdin | cut -c1-16)-"
	key=$(step_output store-key) prefix=$(step_output store-prefix) programs=$(step_output programs-key)
	same "$key" "${prefix}7-1"
	GITHUB_RUN_ATTEMPT=2 "$ACTION/names.sh"
	same "$(step_output store-key) $(step_output programs-key)" "${prefix}7-2 $programs"
	ImageOS=ubuntu99 INPUT_STORE_NAME=$'b\nstore=/' "$ACTION/names.sh"
	lacks "$(step_output store-key)" "$prefix"
	[ "$(step_output programs-key)" != "$programs" ]
	same "$(grep -c '' outputs)" 15
}

@test "restored programs are used as they are" {
	run -0 "$ACTION/install.sh"
	same "$output" ''
	same "$(cat path)" "$PROGRAMS/bin"
	[ ! -e flakeguard-build ]
}

@test "no expression is written into a command, and every input is used" {
	same "$(grep -hE '^ +run:' "$ACTION"/{.,setup}/action.yml | grep -vcE "run: '\"[$]GITHUB_ACTION_PATH/(\.\./)?[a-z]+\.sh\"'$")" 0
	inputs=$(sed -nE '/^inputs:/,/^outputs:/s/^  ([a-z-]+):$/\1/p' "$ACTION/action.yml")
	contains "$inputs" token
	for input in $inputs; do
		contains "$(cat "$ACTION/action.yml")" "{{ inputs.$input }}"
	done
}

@test "every action that ours use is pinned to a commit, with its version" {
	unpinned() { grep -hE '^[^#]*uses:' "$@" | grep -vE 'uses: [A-Za-z0-9/_.-]+@[0-9a-f]{40} # v[0-9]+\.[0-9]+\.[0-9]+$' || :; }
	find "$ACTION" -name 'action.y*ml' -exec cat {} + >all.yml
	contains "$(cat all.yml)" 'uses: actions/cache'
	same "$(unpinned all.yml)" ''
	same "$(unpinned <<<'  - uses: a/b@v5 # v5.0.0')" '  - uses: a/b@v5 # v5.0.0'
}

@test "actionlint accepts the example workflows and their use of the action" {
	command -v actionlint >/dev/null || skip "no actionlint"
	git init -q . && mkdir -p .github/workflows && cp -R "$ACTION" action
	for example in "$ACTION"/examples/*.yml; do
		sed 's,your-org/.*/action\(.*\)@.*,./action\1,' "$example" >".github/workflows/${example##*/}"
	done
	sed 's/# remote:/remote:/' .github/workflows/act-on-default-branch.yml >.github/workflows/remote.yml
	actionlint
	sed 's/apply:/aply:/' .github/workflows/act.yml >.github/workflows/wrong.yml
	run -1 actionlint
	contains "$output" aply
}
