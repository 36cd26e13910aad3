#!/usr/bin/env bats
# The pipelines with --remote against the fake GitHub, each run on a machine that is then thrown away.
# shellcheck disable=SC2154 # changes.bash sets $id

load common
load github
load changes

setup() {
	common_setup
	fake_start
	export GITHUB_API_URL=$API
	mkdir remote
}

teardown() {
	fake_stop
}

# on STORE PROGRAM FLAG...
on() {
	"$2" --store "$1" --remote remote --repo "$REPO" "${@:3}"
}

@test "of two sweeps at once one applies, and later machines download and file nothing again" {
	history
	on a fg-sweep --apply >/dev/null 3>&- &
	on b fg-sweep --apply >/dev/null
	wait $!
	same "$(fake_state '[.issues, .pulls | length] | join(" ")')" '1 1'
	same "$(cat b/ledger.jsonl)" "$(cat a/ledger.jsonl)"
	fake forget
	on c fg-sweep --apply >/dev/null
	same "$(fake_writes)$(fake_requests | grep -c -e /zip -e /logs -e /jobs)" 0
	same "$(ls remote/leases)" ''

	on d fg-triage --json | jq -c 'select(.kind == "log") | [.run, .cell]' >shared
	fg-triage --store alone --repo "$REPO" --json | jq -c 'select(.kind == "log") | [.run, .cell]' >own
	[ -s own ]
	diff own shared

	contains "$(fg-digest --store weekly --remote remote)" test_drain

	push unlucky "$FLAKE"
	same "$(on e fg-comment --run "$id")" "$(fg-comment --store c --repo "$REPO" --run "$id")"
	[ ! -e e ]
	mv remote down
	run -0 on e fg-comment --run "$id"
	contains "$output" 'going on without history'
}

@test "the ledger is pushed when the sweep fails after acting" {
	history
	fake fault '{"kind": "status", "status": 401, "match": "^POST .*/pulls$", "times": -1}'
	run -2 on a fg-sweep --apply
	[ -s a/ledger.jsonl ]
	fg-store --store b pull remote
	same "$(cat b/ledger.jsonl)$(ls remote/leases)" "$(cat a/ledger.jsonl)"
}
