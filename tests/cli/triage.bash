# shellcheck shell=bash disable=SC2016,SC2034
# Shared by the tests of fg-triage. Load it after common and github.

STORE=.flakeguard/store
NETWORK='ConnectionResetError: [Errno 104] Connection reset by peer'

setup() {
	common_setup
	fake_start
	mkdir .flakeguard
	own_settings "api = $API"
}

teardown() {
	fake_stop
}

# runs JQ: adds runs that leave no report. `reset` is a test that fails on the network.
runs() {
	fake_build "$(jq -n --arg network "$NETWORK" 'def reset($where): {"tests.test_mail::test_send": ($where + {message: $network})};
		{runs: 1, passing: 0, mishaps: [{artifact: "missing"}]} + '"$1")"
}

triage() {
	fg-triage --repo "$REPO" "$@"
}

states() {
	fake_state '.issues | map("\(.number):\(.state):\(.comments | length)") | join(" ")'
}
