# shellcheck shell=bash
# Records and state for the tests of fg-gate and fg-act. Each maker takes a jq filter to change it.

# flake [FILTER]: a flake that nothing stops from being quarantined, as of noon on 30 June 2026.
flake() {
	jq -nc 'def cell($name; $failures; $clean): {
			cell: $name, executions: 100, failures: $failures, rate: ($failures / 100), streak: 0, clean: $clean,
			failed: ($failures > 0), recent: {executions: 20, failures: ([$failures, 1] | min)}};
		def signature($id; $transient; $recent; $first): {
			signature: "1:\($id)", failures: 5, transient: $transient, recent_runs: $recent, first: $first};
		def verdict($name): .verdict = $name;
		def clean($runs): .by_cell[].clean = $runs | .clean.runs = $runs;
		def regression: verdict("regression") | .onset = {commit: "abc", time: "2026-06-20T00:00:00Z"};
		{kind: "test", test: "t", as_of: "2026-06-30T12:00:00Z", runs: 100, failures: 5, failing_runs: 5,
			rate: 0.025, flake: {rate: 0.05}, verdict: "flaky", confidence: 0.9,
			counted: {executions: 200, failures: 5, runs: 100, failing_runs: 5},
			same_code: {retries: 0, other_branches: 0, isolated: 0},
			readings: {break: 0, rise: 0, flaky: 0.9, quiet: 0.1},
			last_failure: {run: "97", time: "2026-06-28T00:00:00Z"},
			last_run: {run: "100", time: "2026-06-30T00:00:00Z"}, clean: {runs: 3},
			by_cell: [cell("linux"; 0; 100), cell("windows-1"; 5; 3)],
			signatures: [signature("aa"; 5; 1; "2026-05-01T00:00:00Z")]} | '"${1:-.}"
}

# entry OUTCOME TIME [FILTER]: adds a line to the ledger.
entry() {
	jq -nc --arg outcome "$1" --arg time "$2" '{v: 1, test: "t", $outcome, $time} | '"${3:-.}" >>ledger
}

# ticket TYPE STATE [FILTER]: adds a ticket.
ticket() {
	jq -nc --arg type "$1" --arg state "$2" \
		'{kind: "ticket", number: 7, $type, $state, tests: ["t"], created: "2026-06-22T00:00:00Z"} | '"${3:-.}" >>tickets
}

# listed [FIELD...]: puts the test on the list.
listed() {
	local IFS=$'\t'
	printf 't\t%s\n' "$*" >list
}

gate() {
	fg-gate --ledger ledger --tickets tickets --quarantine list "$@"
}

# values KEYS SEPARATOR: the one-word values of each record's keys. jq 1.6 is too slow to start.
values() {
	awk -F'"' -v keys="^($1)$" -v separator="$2" '{
		gap = NR > 1 ? separator : ""
		for (i = 2; i < NF; i += 2)
			if ($i ~ keys && $(i + 1) == ":") {
				printf "%s%s", gap, $(i + 2)
				gap = " "
			}
	}'
}
