# shellcheck shell=bash
# For contract-*.bats, which hold every service to the same tests. A new service adds a line to each of those.
#
#	@test "GitLab: ..." { on gitlab; the_test; }
#	@test "Jenkins with GitHub: ..." { on jenkins github; the_test; }
#
# The functions of fake.bash then drive the service that has the tickets, and `at_source COMMAND` the one with the runs.

setup() {
	common_setup
	export FLAKEGUARD_NOW=2026-03-10T12:00:00+00:00
	tokens=()
}

teardown() {
	off
}

# For a case whose every part another test in CI covers, since CI is short of time.
thorough_only() {
	[ -n "${FG_TEST_THOROUGH-}" ] || skip 'make conformance runs it, as does FG_TEST_THOROUGH=1'
}

start_service() {
	local token
	# shellcheck source=/dev/null
	. "$ROOT/tests/cli/$1.bash"
	fake_start
	token=$(tr '[:lower:]' '[:upper:]' <<<"$1")_TOKEN
	tokens+=("${!token}")
}

# on SERVICE [TRACKER]: starts their fakes. $tracker is empty where there is only the local list.
on() {
	start_service "$1"
	source_origin=$FAKE_ORIGIN source_storage=$FAKE_STORAGE source_pid='' tracker=${2:-${1#jenkins}}
	where=(--service "$1" --api "$API" --repo "$REPO")
	[ $# -eq 2 ] || return 0
	source_pid=$FAKE_PID
	start_service "$2"
	where+=(--tracker "$2" --tracker-api "$API" --tracker-repo "$REPO")
}

off() {
	local status=0
	[ -n "${FAKE_PID-}" ] || return 0
	stop_server source_pid at_source fake complaints || status=1
	fake_stop && return $status
}

at_source() {
	FAKE_ORIGIN=$source_origin FAKE_STORAGE=$source_storage "$@"
}

at_both() {
	[ -z "$source_pid" ] || at_source "$@"
	"$@"
}

# ci_runs JSON: a tracker is given the runs too, for their commits, whose hashes come out the same.
ci_runs() {
	at_both fake_build "$1"
}

sweep() {
	at_both fake forget
	[ -n "$tracker" ] || [[ " $* " != *' --apply '* ]] || set -- "$@" --local
	fg-sweep "${where[@]}" "$@"
}

# What the last sweep decided, as TEST=ACTION.
decided() {
	jq -sr 'map(select(.action and .action != "none") | "\(.test)=\(.action)") | sort | join(" ")' \
		.flakeguard/store/sweeps/latest/gate.jsonl
}

# The lines of the quarantine list in this folder, and the ledger.
local_list() {
	cat .flakeguard/quarantine/* .flakeguard/store/ledger.jsonl 2>/dev/null || :
}

sweep_writes_nothing() {
	local before
	before=$(local_list)
	sweep --apply
	same "$(at_both fake_writes)" ''
	[ -n "$tracker" ] || same "$(local_list)" "$before"
}
