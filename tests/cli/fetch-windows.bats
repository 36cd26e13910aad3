#!/usr/bin/env bats
# fg-fetch on a history too long to list each time. tests/bench/listing.py measures it over many days.
# shellcheck disable=SC2154

load common
load github
load fetch

# Runs of a branch that cost requests only to list, over the last 25 days.
crowd() {
	fake_build '{"runs": 1200, "every_hours": 0.5, "cells": [], "workflow": "Lint", "branch": "other", "runs_per_commit": 2000}'
}

# on_day N STATUS: fetches so many days from now, with a new token.
on_day() {
	FLAKEGUARD_NOW=$(jq -nr "now + $1 * 86400 | floor | todate") GITHUB_TOKEN=$GITHUB_TOKEN$1 fetch "$2" --only-branch main --all
}

@test "a re-run, a long run and an unindexed run are found within a week, and a damaged listing is made again" {
	crowd
	fake_build '{"runs": 1, "ago_hours": 550, "tests": {"t::a": {"attempts": [1]}}}'
	fake_build '{"runs": 1, "ago_hours": 400, "status": "in_progress"}'
	fake_set "$(fake build '{"runs": 1, "ago_hours": 250}' | jq '{unindexed: map(.id)}')"
	on_day 0 0
	first=$(asked '/runs[?]')
	same "$(tally attempt conclusion)" 1/failure=1
	keep
	on_day 0 0
	[ "$(asked '/runs[?]')" -le $((first / 3)) ]
	fake rerun '{"run": -3}'
	fake finish '{"run": -2}'
	fake_set '{"unindexed": []}'
	on_day 7 0
	same "$(tally attempt conclusion)" '1/success=2 2/success=1'
	head -c 900 store/github/listing.zst >short && mv short store/github/listing.zst
	on_day 7 0
	same "$(tally attempt conclusion)" '1/success=2 2/success=1'
}

@test "an index that is days behind leaves no gap when it catches up" {
	crowd
	fake_build '{"runs": 2, "every_hours": 230}'
	fake_set "$(fake_state '{unindexed: [.runs[] | select(.created > (now - 86400 * 11 | todate)).id]}')"
	on_day 0 0
	same "$(tally run)" ''
	fake_set '{"unindexed": []}'
	on_day 0 0
	same "$(tally path)" +=2
}

@test "a listing that runs out of quota keeps the reserve, prints nothing, and goes on where it stopped" {
	crowd
	fake_build '{"runs": 2, "every_hours": 590}'
	fake_set '{"rate_limit": 20}'
	fetch 75 --reserve 0.2 --only-branch main
	same "$(fake_count) $(tally run)" '16 '
	for _ in 1 2 3; do
		fake_set '{"rate_used": 0}'
		GITHUB_TOKEN+=x
		fg-fetch --repo "$REPO" --api "$API" --store store --reserve 0.2 --only-branch main >jobs.tsv && break
	done
	same "$(tally path)" +=2
}

@test "whole file names in --only-workflow are listed alone, and GitHub's own runs never" {
	fake_build '{"runs": 2}'
	fake_build '{"runs": 1, "workflow": "Night"}'
	dynamic=$(fake build '{"runs": 1, "workflow": "Updates", "event": "dynamic", "tests": {"t::a": {}}}' | jq '.[0].id')
	fetch 0 --all --only-workflow .github/workflows/night.yml
	same "$(tally workflow) $(asked 'actions/runs[?]')" 'night.yml=1 0'
	fetch 0 --all --only-workflow ci.yml --only-workflow elsewhere.yml
	same "$(tally workflow) $(asked 'actions/runs[?]')" 'ci.yml=2 1'
	fetch 0 --logs
	same "$(tally workflow)" 'ci.yml=2 night.yml=1'
	fetch 0 --run "$dynamic" --into one
	same "$(jq '.runs | length' jobs.tsv) $(asked "/$dynamic/jobs")" '0 0'
}
