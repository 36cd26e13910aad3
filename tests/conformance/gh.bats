#!/usr/bin/env bats
# GitHub's own client accepts the fake. It reaches it through a Unix socket, and nothing else.

load ../cli/common
load ../cli/github

setup() {
	common_setup
	export FAKE_SOCKET=$PWD/socket
	fake_start
	export GH_CONFIG_DIR=$PWD/gh XDG_CACHE_HOME=$PWD/cache XDG_STATE_HOME=$PWD/state GH_HOST=github.localhost \
		GH_REPO=$REPO GH_TOKEN=$GITHUB_TOKEN GH_TELEMETRY=false GH_NO_UPDATE_NOTIFIER=1
	mkdir gh
	printf 'version: "1"\nhttp_unix_socket: %s\n' "$FAKE_SOCKET" >gh/config.yml
	fake_build '{"runs": 120, "cells": ["ubuntu-3.12", "windows-3.12"], "rerun": "failed",
		"artifact": "junit-{cell}-{attempt}",
		"tests": {"tests.test_a::test_b": {"runs": [-1], "cells": "windows-*", "attempts": [1]}}}'
	RUN=$(fake_state '.runs[-1].id')
}

teardown() {
	fake_stop
}

@test "gh lists runs across pages, newest first, and filters them" {
	same "$(gh run list --limit 500 --json number --jq '[.[].number] == [range(120; 0; -1)]')" true
	same "$(gh run list --workflow ci.yml --branch main --created ">=$(fake_state '.runs[-3].created')" \
		--json attempt --jq '[.[].attempt] | tostring')" '[2,1,1]'
}

@test "gh views each attempt" {
	same "$(gh run view "$RUN" --attempt 1 --json jobs --jq '[.jobs[].conclusion] | join(" ")')" 'success failure'
	same "$(gh run view "$RUN" --json jobs --jq '[.jobs[].conclusion] | join(" ")')" 'success success'
}

@test "gh reads the failed job's log" {
	contains "$(gh run view "$RUN" --attempt 1 --log-failed)" 'tests/test_a.py::test_b'
}

@test "gh follows the redirect to blob storage and unpacks the archive" {
	gh run download "$RUN" --dir reports
	contains "$(cat reports/junit-windows-3.12-1/junit.xml)" '<failure'
	lacks "$(cat reports/junit-windows-3.12-2/junit.xml)" '<failure'
}

@test "gh writes and pages through issues after a rename" {
	fake set '{"name": "acme/store"}'
	for title in one two three; do
		gh api "repos/$REPO/issues" -f title=$title -f 'labels[]=flaky' --silent
	done
	same "$(gh api "repos/$REPO/issues?labels=flaky&per_page=2" --paginate --jq '.[].title' | xargs)" 'three two one'
}
