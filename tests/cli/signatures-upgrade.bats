#!/usr/bin/env bats
# Lines and tickets with signatures of version 1: one pull request, and no other news.
# shellcheck disable=SC2016 # the filters are for jq

load common
load gate
load github
load act-github

OLD=1:08ca4f2b590a3b72
OLD_ALIAS=43c95344

# exact [FILTER]: a flake with two ways of failing that version 1 took for one.
exact() {
	flake '.signatures = [("a", "b") as $id | signature($id; 5; 3; "2026-06-25T00:00:00Z")
		| .signature = "2:\($id)" | .aliases = ["'$OLD_ALIAS'"] | .message = "assert"] | '"${1:-.}"
}

reason() {
	exact "$@" | gate | jq -r 'select(.action) | "\(.action):\(.reason)"'
}

line_after() {
	exact | gate | fg-act --local --apply --replay --quarantine list --ledger ledger >/dev/null 2>&1
	grep -o 'signature=[0-9a-f:]*' list | paste -sd' ' -
}

@test "a sweep makes an old line exact once, and keeps what the history no longer shows" {
	listed "signature=$OLD" signature=1:ff
	same "$(reason)" quarantine:exact-signatures
	same "$(line_after)" 'signature=1:ff signature=2:a signature=2:b'
	same "$(reason)" none:already-quarantined
	listed
	same "$(line_after)" 'signature=2:a signature=2:b'
}

@test "a line stays as it is while the exact one would lose a failure, and needs no review" {
	listed "signature=$OLD"
	same "$(reason '.signatures[1].transient = 0')" none:already-quarantined
	same "$(reason 'del(.signatures[1].message)')" none:already-quarantined
	same "$(reason '.signatures |= [range(20) as $i | .[0] | .signature += "\($i)"]')" none:already-quarantined
	same "$(reason '.confidence = 0.1')" none:already-quarantined
	same "$(reason '.signatures[1].aliases = []')" issue:new-failure
}

@test "many old lines share one pull request" {
	mkdir -p .flakeguard/quarantine
	printf "t%s\tsignature=$OLD\n" {1..30} >.flakeguard/quarantine/old.txt
	fake commit "$(jq -Rs '{files: {".flakeguard/quarantine/old.txt": .}}' .flakeguard/quarantine/old.txt)" >/dev/null
	exact '.test = "t\(range(1; 31))"' | fg-gate --ledger ledger --quarantine .flakeguard/quarantine >in
	apply in >out 2>said
	same "$(fake_state '[.issues, .pulls] | map(length) | join(" ")')" '0 1'
	same "$(values outcome ' ' <out | tr ' ' '\n' | sort -u)" proposed
	contains "$(fake_state '.pulls[0].title')" 'Narrow the quarantine of'
	quiet
}

@test "a ticket does not tell again of a failure that it knows by version 1" {
	local known='broken("t") | .signatures[0] += {signature: "'$OLD'", recent_runs: 3}'
	acts "$known" reported
	decided "$known"' | later | .signatures[0] += {signature: "2:a", aliases: ["'$OLD_ALIAS'"]}' >in
	apply in >out 2>said
	same "$(states)" 1:open:0
	decided "$known"' | later | .signatures[0] += {signature: "2:b", aliases: []}' >in
	apply in >out 2>said
	same "$(states)" 1:open:1
}
