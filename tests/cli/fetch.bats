#!/usr/bin/env bats
# What fg-fetch copies, and what it makes of it. The network's faults are in fetch-network.bats.
# shellcheck disable=SC2154

load common
load github
load fetch

@test "it takes red reports and a few green ones, and then only what is new" {
	fake_build '{"runs": 12, "cells": ["linux-3.12", "mac-3.12"], "other_jobs": ["lint"],
		"other_artifacts": {"dist": {"a.txt": "a"}}, "tests": {"t::a": {"runs": [4, 9], "cells": "mac-*"}}}'
	fetch 0 --target-requests 0
	same "$(tally cell conclusion path)" \
		"linux-3.12/success/+=3 linux-3.12/success/-=9 mac-3.12/failure/+=2 mac-3.12/success/+=3 mac-3.12/success/-=7"
	contains "$said" "guessed from its name and time that artifact 'junit-"
	same "$(fake_writes)" ""
	ls store/tickets.jsonl store/quarantine
	keep
	fetch 0 --target-requests 0
	same "$(tally run)$said" ""
	[ "$(fake_count)" -le 10 ]
	same "$(asked '/runs[?]')" 1
	fake_build '{"runs": 1, "ago_hours": 0.5, "cells": ["linux-3.12", "mac-3.12"]}'
	fetch 0
	same "$(tally conclusion path log)" "failure/-/+=2 success/+/-=3"
	keep
	fetch 0 --all --reprint
	same "$(tally path)" "+=26"
}

@test "its verdicts are those of --all, in a small history" {
	run python3 "$ROOT/tests/bench/fetch.py" --seeds 1 --runs 40 --cells 3 --history mended
	same "$status: $output" "0: $output"
}

@test "out of budget it prints only whole runs, exits 75, and later asks for nothing twice" {
	fake_build '{"runs": 6, "cells": ["a", "b"], "tests": {"t::a": {"cells": "b"}}}'
	fetch 75 --max-requests 16
	contains "$said" "the budget of 16 requests is spent"
	same "$(fake_count)" 16
	same "$(tally cell path)" "a/+=1 a/-=1 b/+=2"
	first=$(asked /zip)
	fetch 0 --all
	same "$((first + $(asked /zip)))" 12
	rm -r store/raw
	fetch 0 --all
	same "$(tally path)" "+=12"
}

@test "a re-run of an old run is found, and the jobs that it only lists again are no passes" {
	fake_build '{"runs": 4, "cells": ["a", "b"], "tests": {"t::a": {"runs": [0], "cells": "b"}}}'
	fetch 0 --all
	keep
	fake rerun '{"run": 0, "tests": {"t::a": {"rate": 0}}}'
	fetch 0
	same "$(tally cell attempt conclusion path)" "b/2/success/+=1"
	rm -r store
	fake_set '{"omits": ["run_attempt"]}'
	fetch 0 --all
	same "$(tally cell attempt)" "a/1=4 b/1=4 b/2=1"
	fg-junit2tsv --manifest jobs.tsv | fg-stats >stats
	same "$(jq -c 'select(.test == "t::a") | [.failures, .executions]' stats)" '[1,9]'
}

@test "when a full re-run has deleted the red report, the log is taken" {
	fake_build '{"runs": 1, "rerun": "all", "tests": {"t::a": {"attempts": [1]}}}'
	fetch 0 --target-requests 0
	same "$(tally attempt conclusion path log)" "1/failure/-/+=1 2/success/+/-=1"
}

@test "a run in progress waits, and a deleted one is passed over" {
	fake_build '{"runs": 2, "ago_hours": 5}'
	fake_build '{"runs": 1, "status": "in_progress"}'
	fake fault '{"kind": "meanwhile", "match": "/jobs", "verb": "delete-run", "body": {"run": 1}}'
	fetch 0
	same "$(tally path)" "+=1"
	keep
	fake finish '{"run": -1}'
	fetch 0
	same "$(tally path)" "+=1"
}

@test "forks, pull requests and indirect events never pass for the mainline" {
	fake_build '{"runs": 1}'
	fake_build '{"runs": 1, "fork": true, "event": "pull_request", "branch": "main"}'
	fake_build '{"runs": 1, "fork": "deleted", "branch": "main"}'
	fake_build '{"runs": 1, "event": "workflow_run"}'
	fake_build '{"runs": 1, "event": "pull_request", "branch": "main"}'
	fetch 0 --all
	same "$(tally event branch fork)" "pull_request/pull/main/-=1 push/main/-=1"
	contains "$(tally event commit)" "pull_request/-=1"
	fetch 0 --forks --all
	same "$(tally event fork)" "pull_request/-=1 pull_request/1=1 push/-=1 push/1=1 workflow_run/1=1"
	fetch 0 --only-event workflow_run
	same "$(tally event fork commit)" "workflow_run/-/-=1"
}

@test "on other branches only red runs and re-runs cost requests" {
	fake_build '{"runs": 1}'
	fake_build '{"runs": 5, "event": "pull_request", "branch": "topic", "rerun": "failed",
		"tests": {"t::a": {"runs": [2], "attempts": [1]}}}'
	fetch 0
	same "$(tally branch attempt path)" "main/1/+=1 topic/1/+=1 topic/2/+=1"
	same "$(asked '/jobs[?]')" 2
}

@test "a merge queue is fetched as its base is" {
	fake_build '{"runs": 4, "event": "merge_group", "branch": "gh-readonly-queue/main/pr-1-a", "tests": {"t::a": {"runs": [1]}}}'
	fake_build '{"runs": 2, "event": "merge_group", "branch": "gh-readonly-queue/next/pr-2-b"}'
	fake_build '{"runs": 2, "event": "pull_request", "branch": "topic"}'
	fetch 0
	same "$(tally branch conclusion)" "gh-readonly-queue/main/pr-1-a/failure=1 gh-readonly-queue/main/pr-1-a/success=3"
	fetch 0 --branch 'main,n*'
	contains "$(tally branch)" "gh-readonly-queue/next/pr-2-b=2"
}

@test "where only pull requests are tested, their green runs are fetched too" {
	fake_build '{"runs": 4, "event": "pull_request", "branch": "topic", "tests": {"t::a": {"runs": [1]}}}'
	fetch 0
	same "$(tally conclusion)" "failure=1 success=3"
}

@test "bad artifacts are skipped with a warning, once, and give no passes" {
	fake_set '{"lists_expired": true}'
	fake_build '{"runs": 1, "cells": ["zip", "stored", "raw", "expired", "gone", "corrupt", "damaged", "oversized"]}'
	fake_build "$(jq -n '["stored", "raw", "expired", "gone", "corrupt", "damaged", "oversized"] as $forms
		| {runs: 1, ago_hours: 0.5, cells: $forms, mishaps: [$forms[] | {cells: ., artifact: .}]}')"
	fetch 0 --all
	same "$(tally cell path)" "corrupt/+=1 damaged/+=1 expired/+=1 expired/-=1 gone/+=1 gone/-=1 \
oversized/+=1 oversized/-=1 raw/+=2 stored/+=2 zip/+=1"
	contains "$said" "skipped artifact 'junit-corrupt'"
	contains "$said" "does not match its digest"
	contains "$said" "over 100 MB"
	keep
	fetch 0 --all
	same "$(asked /zip)$said" 0
}

@test "an expired log is no log, and a log over the limit is dropped" {
	fake_build '{"runs": 2, "tests": {"t::a": {}}, "mishaps": [{"runs": [0], "log": false}]}'
	fetch 0 --max-megabytes 0 --only-job '*'
	contains "$said" "skipped the log of job"
	same "$(tally log)" "-=2"
	rm -r store
	fetch 0
	same "$(tally log)" "+=1 -=1"
}

@test "where artifacts expired before their runs, no clean past is invented" {
	fake_build '{"runs": 20, "tests": {"t::a": {"every": 4}}, "mishaps": [{"until": 13, "artifact": "expired"}]}'
	fetch 0
	same "$(tally conclusion)" "failure=5 success=6"
}

@test "where a job can be green despite a failure, every report is taken" {
	fake_build '{"runs": 9, "tests": {"t::a": {"runs": [0]}}, "mishaps": [{"conclusion": "success"}]}'
	fetch 0 --target-requests 0
	contains "$said" "in ci.yml a job can be green though a test failed"
	same "$(tally path)" "+=9"
}

@test "a quarantined test's cells are measured" {
	fake_build '{"runs": 8, "cells": ["linux", "mac"]}'
	fetch 0
	same "$(tally cell path)" "linux/+=3 linux/-=5 mac/+=3 mac/-=5"
	fake commit '{"files": {".flakeguard/quarantine/a": "t::a\tcell=m*\n"}}'
	fetch 0
	same "$(tally cell path)" "linux/+=3 linux/-=5 mac/+=8"
	contains "$(cat store/quarantine)" t::a
}

@test "many red runs share one list of artifacts, and a workflow without reports is soon left alone" {
	fake_build '{"runs": 21, "tests": {"t::a": {}}}'
	fake_build '{"runs": 9, "workflow": "Docs", "mishaps": [{"artifact": "missing"}]}'
	fetch 0 --target-requests 0
	same "$(tally workflow path)" "ci.yml/+=21"
	same "$(asked '/jobs[?]') $(asked 'actions/artifacts[?]') $(asked '[0-9]/artifacts[?]')" "24 1 3"
}

@test "it says when it cannot tell an artifact's job, and rules settle it" {
	fake_build '{"runs": 1, "cells": ["a", "b"], "job": "suite {cell}", "artifact": "x{cell}x",
		"tests": {"t::a": {"cells": "b"}}}'
	fetch 0
	contains "$said" "cannot tell which job uploaded artifact"
	contains "$said" "found no test report"
	printf 'job-artifact = suite a => xax\njob-artifact = suite b => xb*\njob-cell = * b => second\n' >config
	fetch 0 --config config
	same "$(tally cell conclusion path)$said" "second/failure/+=1 suite-a/success/+=1"
}

@test "an artifact whose only report has an unknown format is named" {
	fake_build '{"runs": 1, "tests": {"t::a": {}}, "mishaps": [{"artifact": "unknown"}]}'
	fetch 0
	contains "$said" "catch.xml looks like a test report"
}

@test "jobs of one name are told apart, and an id in the artifact's name needs no guess" {
	fake_build '{"runs": 2, "cells": ["a", "b"], "job": "test", "artifact": "{job}", "tests": {"t::a": {"cells": "b"}}}'
	fetch 0
	same "$(tally cell conclusion path)" "test/success/+=2 test~2/failure/+=2"
	contains "$said" "several jobs are named 'test'"
	lacks "$said" guessed
}

@test "filters" {
	fake_build '{"runs": 3, "now": "2026-06-03T13:00:00Z", "every_hours": 24, "cells": ["a", "b"]}'
	fake_build '{"runs": 1, "now": "2026-06-03T13:00:00Z", "workflow": "Night", "event": "schedule", "branch": "next"}'
	fetch 0 --all --since 2026-06-02 --until 2026-06-03 --only-artifact '*-a'
	same "$(tally time cell)" "2026-06-02T12:00:00Z/a=1"
	for filter in --only-workflow=Night --only-workflow=night.yml --only-branch='n*' --only-event=schedule --only-job='*ubuntu*'; do
		fetch 0 --all --until 2026-07-01 "$filter"
		same "$(tally workflow)" night.yml=1
	done
	fetch 0 --until 2026-07-01 --days 5
	contains "$said" "found no finished run"
	fg-store prune --store store --before 2026-06-03
	fetch 0 --all --since 2026-06-02 --until 2026-06-03 --only-artifact '*-a'
	contains "$said" "found no finished run"
}

@test "it shows progress on a terminal only" {
	fake_build '{"runs": 2}'
	run python3 -c 'import pty, sys; pty.spawn(sys.argv[1:])' fg-fetch --repo "$REPO" --api "$API" </dev/null
	contains "$output" "run 2 of 2: "
	contains "$output" "2 runs; copied 2 reports and 0 logs"
	fetch 0
	lacks "$said" requests
}

@test "spare requests go back to a quarantined test's last failure" {
	fake_build '{"runs": 60, "passing": 1, "tests": {"t::a": {"runs": [9]}}}'
	fake commit '{"files": {".flakeguard/quarantine/a": "t::a\n"}}'
	fetch 0
	same "$(tally conclusion path)" "failure/+=1 success/+=51 success/-=8"
}

@test "an optional download that fails leaves the fetch finished, and is tried again" {
	fake_build '{"runs": 8}'
	fetch 0
	fake commit '{"files": {".flakeguard/quarantine/a": "t::a\n"}}'
	fake fault '{"match": "/zip", "times": -1, "status": 500}'
	fetch 0
	contains "$said" "cannot download"
	same "$(tally path)" "+=3 -=5"
	fake heal
	fetch 0
	same "$(tally path)" "+=8"
}

@test "old reports go once they are stored, and logs and lists once they leave the window" {
	fake_build '{"runs": 2, "every_hours": 480, "tests": {"t::a": {}}}'
	fetch 0 --all
	fetch 0 --all
	same "$(find store/raw -name 'artifact-*' | wc -l | tr -d ' ')" 2
	keep
	mkdir store/raw/1 store/raw/2
	touch store/github/runs/1.json
	touch -t 200101010000 store/raw/[13-9]* store/github/runs/*
	fetch 0 --all
	same "$(find store/raw -type f | sed 's|.*/||; s/-.*//' | sort | paste -sd ' ' -)" 'artifact job job'
	[ ! -e store/raw/1 ] && [ ! -e store/github/runs/1.json ] && [ -e store/raw/2 ] || false
	fetch 0 --all
	same "$(asked '/zip|/jobs')" 0
}

@test "a job that hung is red, and one that fail-fast or a newer push stopped is not" {
	fake_build '{"runs": 5, "cells": ["a", "b"], "mishaps": [
		{"runs": [1], "cells": "b", "stopped_by": "timeout", "artifact": "missing"},
		{"runs": [1], "cells": "a", "stopped_by": "fail-fast", "artifact": "missing"},
		{"runs": [2], "stopped_by": "push", "artifact": "missing"},
		{"runs": [3], "cells": "b", "stopped_by": "timeout", "artifact": "missing", "seconds": 21600}]}'
	fake fault '{"match": "/annotations", "status": 502, "times": -1}'
	run fg-fetch --repo "$REPO" --api "$API" --store store --all
	[ "$status" != 0 ]
	fake heal
	fetch 0 --all --reprint
	same "$(tally cell conclusion)" 'a/cancelled=2 a/success=3 b/cancelled=1 b/success=2 b/timed_out=2'
	same "$(asked /annotations)" 4
	rm -r store
	fake_set '{"permissions": {"actions": "read", "contents": "read", "issues": "read", "pull_requests": "read"}}'
	fetch 0 --all
	contains "$said" "give it 'checks: read'"
	same "$(tally conclusion) $(asked /annotations)" 'cancelled=4 success=5 timed_out=1 1'
}
