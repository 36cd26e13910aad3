#!/usr/bin/env bats
# The fake GitLab sets the traps that other tests rely on. `make conformance` points real clients at it.

load common
load gitlab

setup() {
	common_setup
	fake_start
}

teardown() {
	fake_stop
}

# call PATH [CURL OPTION...]: as one of our programs.
call() {
	curl -s -H "${AUTH:-PRIVATE-TOKEN: $GITLAB_TOKEN}" -H 'Content-Type: application/json' \
		"$API/projects/acme%2Fshop$1" "${@:2}"
}

status_of() {
	call "$@" -o /dev/null -w '%{http_code}'
}

@test "the evidence of a flake is hidden from a client that asks naively" {
	local parent child job
	fake_build '{"runs": 1, "cells": ["a-1", "b-1", "c-1", "d-1"], "rerun": "failed",
		"tests": {"t::x": {"cells": "b-1", "attempts": [1]}}, "extra": {"child": "[bc]-1", "junit_only": "a-1"},
		"mishaps": [{"cells": "c-1", "stopped_by": "timeout", "log": false}]}'
	same "$(call /pipelines | jq -c 'map(.status)')" '["success"]'
	parent=$(fake_state '.pipelines[0].id')
	child=$(call "/pipelines/$parent/bridges" | jq '.[0].downstream_pipeline.id')
	same "$(call "/pipelines/$child/jobs" | jq -c 'map([.name, .failure_reason])')" \
		'[["test: [c, 1]","job_execution_timeout"],["test: [b, 1]",null]]'
	same "$(call "/pipelines/$child/jobs?include_retried=true" | jq length)" 4
	same "$(call "/pipelines/$child/test_report" | jq -c '[.total_count, .failed_count]')" '[6,0]'
	same "$(status_of "/jobs/$(fake_state '.pipelines[0].jobs[0].id')/artifacts")" 404
	same "$(call "/jobs/$(fake_state '.pipelines[1].jobs[1].id')/trace" -w '%{http_code}')" 200

	job=$(fake_state '.pipelines[1].jobs[0].id')
	contains "$(call "/jobs/$job/trace" | cut -c 28-)" $'expected 3, got 2\n 01O \e[31mFAILED'
	contains "$(call "/jobs/$job/trace" | cut -c 28-)" $'\n 01O+'
	call "/jobs/$job/artifacts" -L >/dev/null
	contains "$(fake complaints)" 'token was sent to blob storage'
}

@test "tokens have limits, and so have titles and pages" {
	fake_build '{"runs": 1, "branch": "topic", "event": "pull_request"}'
	same "$(AUTH="JOB-TOKEN: $FAKE_JOB_TOKEN" status_of /pipelines)" 404
	same "$(AUTH="JOB-TOKEN: $FAKE_JOB_TOKEN" status_of /merge_requests/1)" 200
	same "$(call /merge_requests -d '{"title": "t", "source_branch": "topic", "target_branch": "main"}' |
		jq -r '.message | type')" array
	same "$(status_of /issues -d "{\"title\": \"$(printf '%0256d' 0)\"}")" 400
	same "$(call /issues -d '{"title": "t"}' | jq -c '[.iid, .id > 1000]')" '[1,true]'

	fake system-notes '{"number": 1, "count": 30}'
	same "$(call /merge_requests/1/notes -D headers)" '[]'
	contains "$(cat headers)" 'rel="next"'
	lacks "$(cat headers)" X-Total

	fake_set '{"scope": "read_api", "rate_limit": 2}'
	same "$(status_of /issues) $(status_of /issues -d '{"title": "t"}') $(status_of /issues)" '200 403 429'
}

# shellcheck disable=SC2016 # the backticks are Markdown
@test "quick actions are obeyed unless old and new servers both see code, and mentions are noted" {
	call /issues -d '{"title": "`@title`", "description": "```\n/lock @a\n```\n`@b` \\@c &#64;all\n/LABEL ~x"}'
	call /issues/1/notes -d '{"body": "````\n```\n/cl\rose\n````"}'
	call /issues/1/notes -d '{"body": "~~~\n/title Mine @me\n~~~\n /reopen"}'
	same "$(fake quick-actions | jq -c 'map(.command)')" '["label","close","title"]'
	same "$(fake_state '.issues[0] | [.title, .state, .labels]')" '["Mine @me","closed",["x"]]'
	same "$(fake mentions)" '["me", "all"]'
}
