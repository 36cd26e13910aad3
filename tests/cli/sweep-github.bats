#!/usr/bin/env bats
# fg-sweep --repo against the fake GitHub.
# shellcheck disable=SC2154 # run sets $stderr

load common
load github

STORE=.flakeguard/store
LATEST=$STORE/sweeps/latest

setup() {
	common_setup
	fake_start
}

teardown() {
	fake_stop
}

# shop [JQ]: a repository with one flake and one break.
shop() {
	fake_build "$(jq -n '{runs: 30, passing: 1, artifact: "junit-{cell}-attempt-{attempt}-job-{job}",
		tests: {"tests.test_mail::test_flaky": {since: 1, until: -6, every: 4, message: "TimeoutError"},
			"tests.test_cart::test_broken": {since: -5, source: "shop/cart.py"}},
		changes: {"-5": {files: {"shop/cart.py": "x\n"}, subject: "Round prices", pull: true}}} | '"${1:-.}")"
}

sweep() {
	fg-sweep --repo "$REPO" --api "$API" "$@"
}

decided() {
	jq -sr 'map(select(.action and .action != "none") | .action) | join(" ")' $LATEST/gate.jsonl
}

@test "a dry run fetches, blames and reports, writes nothing, is quiet and can be replayed" {
	shop
	run -0 --separate-stderr sweep
	same "$stderr" ''
	contains "$output" '"Round prices"; see shop/cart.py'
	same "$(decided)" 'issue quarantine'
	same "$(fake_writes)" ''
	same "$($LATEST/replay gate)" "$(cat $LATEST/gate.jsonl)"
	# Every run and job that the records name has the link that GitHub gave for it.
	same "$(jq -rs '[.. | objects | select(.run | strings) | .run as $run | .url | contains("/actions/runs/\($run)/job/")] |
		unique[]' $LATEST/stats.jsonl)" true
}

@test "the quarantine list is GitHub's, unless --local is given" {
	shop
	fake commit '{"files": {".flakeguard/quarantine/all": "tests.test_mail::test_flaky\n"}}'
	sweep
	same "$(jq -r 'select(.quarantined) | .test' $LATEST/gate.jsonl)" tests.test_mail::test_flaky
	sweep --apply --local
	contains "$(cat .flakeguard/quarantine/*)" test_flaky
	same "$(fake_writes)" ''
}

@test "half a history gives a report and exit 75, and no sweep acts until it is whole" {
	shop
	fake fault '{"kind": "rate-limit", "match": "/zip$", "nth": 9, "times": -1, "seconds": 3000}'
	run -75 --separate-stderr sweep --apply --min-runs 1
	contains "${lines[0]}" 'Only part of the history'
	contains "$output" test_broken
	run -75 --separate-stderr sweep --format html
	same "${lines[0]}" '<!doctype html>'
	contains "$output" '"notice":"Only part of the history'
	contains "$stderr" 'Only part of the history'
	run -75 fg-sweep --apply --local --min-runs 1
	same "$(fake_writes)" ''
	[ ! -e $STORE/ledger.jsonl ]
	fake heal
	sweep --apply
	same "$(decided)" 'issue quarantine'
}

@test "a limit before any result is exit 75 too, and a wrong name is exit 2" {
	fake fault '{"kind": "rate-limit", "times": -1, "seconds": 3000}'
	run -75 sweep
	fake heal
	REPO=acme/typo refuses "no repository" sweep --store other
}

@test "bad artifacts block neither this sweep nor the next" {
	shop '.mishaps = [{runs: [1], artifact: "corrupt"}, {runs: [5], artifact: "bomb"}, {runs: [-2], artifact: "damaged"}]'
	# fg-fetch turns those three away. A fourth goes bad later, and so meets the converter.
	fg-fetch --repo "$REPO" --api "$API" >jobs.tsv
	echo 'PK broken' >"$(grep -o $'/[^\t]*/artifact-[0-9]*' jobs.tsv | sed 1q)"
	run -0 --separate-stderr sweep
	contains "$stderr" 'fg-junit2tsv: warning: skipped'
	contains "$output" test_broken
	run -0 --separate-stderr sweep
	same "$stderr" ''
}

@test "the default branch is refused before any write; once allowed, tickets are opened and linked" {
	shop
	refuses --allow-default-branch sweep --apply --base main
	same "$(fake_writes)" ''
	[ ! -s $STORE/ledger.jsonl ]
	run -0 sweep --apply --base main --allow-default-branch
	contains "$output" 'Ticket: http'
	contains "$output" 'Merge its quarantine'
	contains "$(fake_state '.issues[].body')" 'Round prices'
	same "$(fake_state '.branches | has("flakeguard/staging")')" false
	same "$(fake_state '.pulls | length')" 2
}

@test "--batch lifts the caps and opens one pull request" {
	fake_build "$(jq -n '{runs: 30, passing: 1, tests: ([range(5) | {key: "t.m\(.)::flaky",
		value: {since: ., until: -1, every: (5 + .), message: ("lost " + "abcde"[.:])}}] | from_entries)}')"
	sweep --apply --batch
	same "$(decided)" 'quarantine quarantine quarantine quarantine quarantine'
	same "$(fake_state '.pulls | length')" 1
}

@test "trouble in fg-blame fails no sweep; a limit in fg-act is exit 75 after the report" {
	shop
	fake fault '{"match": "/compare/", "status": 500, "times": -1}'
	fake fault '{"kind": "rate-limit", "match": "^POST", "times": -1, "seconds": 3000}'
	run -75 --separate-stderr sweep --apply
	contains "$stderr" 'without some suspects'
	contains "${lines[0]}" 'not done yet'
	contains "$output" test_broken
}

@test "beside reports --repo is a label, and flags of the other kind are refused" {
	echo '<testsuite><testcase classname="k" name="t"/></testsuite>' >junit.xml
	sweep --run 1 junit.xml
	same "$(jq -r 'select(.kind == "summary") | .repo' $LATEST/stats.jsonl)" acme/shop
	refuses 'describes reports' sweep --run 1
	refuses 'needs --local' sweep --quarantine list
	refuses 'needs --repo' fg-sweep --fetch-all junit.xml
	same "$(fake_count)" 0
}
