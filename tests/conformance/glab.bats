#!/usr/bin/env bats
# GitLab's own client accepts the fake. It is told to send no telemetry and to look for no update.

load ../cli/common
load ../cli/gitlab
load conda

setup_file() {
	command -v glab >/dev/null || PATH=$(conda_tools glab glab=1.91.0):$PATH
}

setup() {
	common_setup
	fake_start
	local host=${FAKE_ORIGIN#http://}
	# Whatever is meant for another host ends at the fake's second port.
	export GLAB_CONFIG_DIR=$PWD/glab GLAB_SEND_TELEMETRY=false GLAB_CHECK_UPDATE=false GLAB_NO_PROMPT=1 \
		GITLAB_HOST=$FAKE_ORIGIN GITLAB_REPO=$FAKE_ORIGIN/$REPO HTTP_PROXY=$FAKE_STORAGE HTTPS_PROXY=$FAKE_STORAGE
	mkdir glab
	(umask 077 && cat >glab/config.yml) <<-END
		check_update: false
		telemetry: false
		host: $host
		hosts:
		  $host:
		    api_host: $host
		    api_protocol: http
	END
	fake_build '{"runs": 25, "cells": ["ubuntu-3.12", "windows-3.12"], "rerun": "failed",
		"tests": {"tests.test_a::test_b": {"runs": [-1], "cells": "windows-*", "attempts": [1]}}}'
	PIPELINE=$(fake_state '.pipelines[-1].id') RED=$(fake_state '.pipelines[-1].jobs[1].id')
}

teardown() {
	fake_stop
}

@test "glab lists pipelines across pages, newest first, and filters them" {
	same "$(glab api --paginate 'projects/acme%2Fshop/pipelines?per_page=10' | jq -s 'add | map(.iid) == [range(25; 0; -1)]')" true
	same "$(glab ci list --ref main --updated-after "$(fake_state '.runs[-2].created')" --output json | jq -c 'map(.iid)')" '[25,24]'
}

@test "glab sees only the latest try of a job, reads an earlier one's log, and retries" {
	same "$(glab ci get --branch main --pipeline-id "$PIPELINE" --output json | jq -c '[.status, .jobs[].status]')" \
		'["success","success","success"]'
	contains "$(glab ci trace "$RED" --branch main --pipeline-id "$PIPELINE")" 'Job failed: exit code 1'
	run -1 glab ci retry "$RED" --branch main --pipeline-id "$PIPELINE"
	contains "$output" retryable
	contains "$(glab ci retry "$(fake_state '.pipelines[-1].jobs[-1].id')" --branch main --pipeline-id "$PIPELINE")" pending
}

@test "glab downloads an archive, and waits out a rate limit" {
	fake_set '{"object_storage": false}'
	glab api "projects/acme%2Fshop/jobs/$RED/artifacts" >artifacts.zip
	same "$(fg-junit2tsv --no-env --run 1 artifacts.zip | pick test,status | grep fail)" 'tests.test_a::test_b|fail'
	fake forget
	fake fault '{"kind": "rate-limit", "match": "/pipelines", "seconds": 1}'
	glab ci list --output json
	same "$(fake_requests 'map(select(.path | endswith("/pipelines")).status)')" '[429,200]'
}

@test "glab opens, lists, comments on and closes an issue" {
	glab issue create --title One --description Text --label flaky,ci --yes
	glab issue create --title Two --description Text --yes
	glab issue note 1 --message $'Seen again\n/label ~again'
	glab issue close 2
	same "$(glab issue list --all --output json | jq -c 'map([.iid, .state, .labels])')" \
		'[[2,"closed",[]],[1,"opened",["again","ci","flaky"]]]'
	contains "$(glab issue view 1 --comments)" 'Seen again'
}

@test "glab reads, edits and closes a merge request" {
	fake_build '{"runs": 1, "branch": "topic", "event": "pull_request"}'
	same "$(glab mr list --source-branch topic --output json | jq -c 'map(.iid)')" '[1]'
	same "$(glab mr view 1 --output json | jq -r .head_pipeline.ref)" refs/merge-requests/1/head
	glab mr update 1 --title Renamed
	glab mr note 1 --message Hello
	glab mr close 1
	same "$(fake_state '.pulls[0] | [.title, .state, .comments[].body]')" '["Renamed","closed","Hello"]'
}
