# shellcheck shell=bash disable=SC2016
# Shared by the tests of fg-act on GitHub. Load it after common, gate and github.

setup() {
	common_setup
	fake_start
}

teardown() {
	fake_stop
}

# decided FILTER: records as the gate would give them. `later` is ten days on, `again` a new failure.
decided() {
	flake 'def act($action; $reason): .action = $action | .reason = $reason;
		def flaky($name): .test = $name | act("quarantine"; "flake");
		def broken($name): .test = $name | regression | act("issue"; "break");
		def unclear($name): .test = $name | verdict("unclear") | act("review"; "unclear");
		def waiting($reason): .wanted = .action | act("none"; $reason);
		def recovered($action; $reason): verdict("recovered") | act($action; $reason);
		def later: .as_of = "2026-07-10T12:00:00Z";
		def again: .as_of = "2026-07-20T12:00:00Z" | .last_failure = {run: "150", time: "2026-07-20T00:00:00Z"};
		'"$1"
}

on_github() {
	fg-act --repo "$REPO" --api "$API" --ledger ledger "$@"
}

apply() {
	on_github --apply --replay "$@"
}

# acts FILTER OUTCOMES [FLAG...]: applies the records; they stay in `in`, and the messages in `said`.
acts() {
	decided "$1" >in
	apply "${@:3}" in >out 2>said || { cat said >&2 && return 1; }
	same "$(values outcome ' ' <out)" "$2"
}

# quiet [FLAG...]: the same records again change neither GitHub nor the ledger.
quiet() {
	local before
	before=$(cat ledger)
	fake forget >/dev/null
	apply "$@" in >out 2>said
	same "$(fake_writes)" ''
	same "$(cat ledger)" "$before"
}

# The number, state and comments of each ticket: "1:open:0 2:closed:1".
states() {
	fake_state '.issues + .pulls | sort_by(.number) | map("\(.number):\(.state):\(.comments | length)") | join(" ")'
}

body() {
	fake_state ".issues + .pulls | .[] | select(.number == $1) | .body"
}
