# shellcheck shell=bash
# Drives the fake of any CI service (tests/fakes/service). A test loads github, gitlab or jenkins, which load this:
#
#	setup() { common_setup; fake_start; }	# sets $API, $REPO (acme/shop) and the token
#	teardown() { fake_stop; }		# fails if the fake met a request that it does not know
#
# Making a repository. The fields are those of Recipe, Failure and Mishap in builder.py; a second call adds runs.
#	fake_build '{"runs": 40, "cells": ["ubuntu-3.12", "windows-3.12"], "rerun": "failed",
#	    "tests": {"tests.test_a::test_flaky": {"rate": 0.2}, "tests.test_a::test_broken": {"since": -5}},
#	    "changes": {"-5": {"files": {"shop/a.py": "x\n"}, "subject": "Break it", "pull": true}},
#	    "mishaps": [{"runs": [3], "artifact": "corrupt", "log": false}]}'
#	fake_build '{"preset": "busy"}'		191 runs of 34 cells, 6% of the jobs red
#	fake_set '{"prefix": "/api/v3"}'	Settings in world.py; a new "name" renames the repository
#	fake commit '{"files": {"CODEOWNERS": "* @acme/core\n"}}'	also "branch"; prints the hash
#	fake rerun '{"run": -1, "jobs": "all", "tests": {}}'		the other verbs are in control.py
#
# Faults. The fields are those of Fault in faults.py; `fake heal` removes them all.
#	fake fault '{"match": "^POST .*/issues$", "status": 502, "after": true}'
#	fake fault '{"kind": "drop", "nth": 7, "times": -1, "after": true}'
#	fake fault '{"kind": "empty", "match": "/issues[?]"}'
#
# People. Their requests meet no faults and are not logged. The login "outsider" has no push access.
#	person_merges N; person_closes N; person_renames N TITLE; person_labels N LABEL
#	as_person LOGIN POST /issues '{"title": "Mine"}'
#
# Looking.
#	fake_state '.issues[0].title'		jq over {issues, pulls, branches, runs, faults, settings}
#	fake_requests 'map(.line)[]'		jq over the log of {line, method, path, query, headers, body, status, storage}
#	fake_count; fake_writes; fake forget	the number of API requests; the writes, one a line; empty the log

# fake_serve SERVICE TOKEN_VARIABLE
fake_serve() {
	start_server "$1" FAKE_ORIGIN FAKE_STORAGE "$2"
	export FAKE_PID=$! API=$FAKE_ORIGIN REPO=acme/shop FAKE_STORAGE "${2?}"
}

fake_stop() {
	record_requests
	stop_server FAKE_PID fake complaints
}

# For tests/bench/record.sh.
record_requests() {
	[ -n "${FG_RECORD-}" ] && [ -n "${FAKE_PID-}" ] || return 0
	fake_requests '.[] | [.line, .status, .body]' | sed -E 's/127\.0\.0\.1(:|%3A)[0-9]+/HOST/g' \
		>>"$FG_RECORD/$(basename "$BATS_TEST_FILENAME" .bats)-$BATS_TEST_NUMBER"
}

# fake VERB [JSON]
fake() {
	[ "$1" != forget ] || record_requests
	printf %s "${2-}" | curl -sS --fail-with-body --data-binary @- "$FAKE_ORIGIN/_fake/$1"
}

fake_build() {
	fake build "$1" >/dev/null
}

fake_set() {
	API=$(fake set "$1" | jq -er .api)
}

fake_state() {
	fake state | jq -rc "$@"
}

fake_requests() {
	fake requests | jq -rc "$@"
}

fake_count() {
	fake_requests 'map(select(.storage | not)) | length'
}

fake_writes() {
	fake_requests '.[] | select(.method != "GET") | .line'
}
