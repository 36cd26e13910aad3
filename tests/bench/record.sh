#!/usr/bin/env bash
# usage: record.sh BUILD OUT [reports | histories | worlds | logs | github]...
# Writes what each stage prints for fixed inputs, and each request that the fake GitHub gets. To show
# that a change alters no behaviour, record before and after it, and compare the folders with diff -r.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
shared=$root/../shared
mkdir -p "$2"
build=$(cd "$1" && pwd) out=$(cd "$2" && pwd) work=$(mktemp -d)
shift 2
[ $# -gt 0 ] || set -- reports histories worlds logs github
trap 'rm -rf "$work"' EXIT
unset CI GITHUB_ACTIONS GITLAB_CI JENKINS_URL CIRCLECI BUILDKITE
export PATH=$build/bin:$PATH XDG_CONFIG_HOME=$work LC_ALL=C.UTF-8 FLAKEGUARD_NOW=2027-01-01T00:00:00Z

# keep NAME COMMAND...: its output, its messages and its status.
keep() {
	local name=$into/$1 status=0
	shift
	"$@" >"$name" 2>"$name.err" || status=$?
	echo "status $status" >>"$name.err"
}

# begin NAME: a new folder to work in, and another to record into.
begin() {
	into=$out/$1
	rm -rf "$into"
	mkdir -p "$into" "$work/$1"
	cd "$work/$1"
}

# record_history NAME FILE
record_history() {
	local saved=.flakeguard/store/sweeps/latest format test
	begin "$1"
	cp "$2" "history.${2##*.}"
	keep first fg-sweep --apply --local --replay history.*
	keep second fg-sweep --apply --local --replay --limit 40
	cp "$saved"/*.jsonl* "$into"
	find .flakeguard/quarantine -type f 2>/dev/null | sort | xargs cat >"$into/quarantine" || :
	for format in markdown html; do
		keep "report.$format" "$saved/replay" report --format "$format"
	done
	# The page's own code is no behaviour of a stage.
	grep -a '"tests"' "$into/report.html" | cksum >"$into/report.html.data" || :
	rm "$into/report.html"
	keep digest fg-digest
	jq -r 'select(.kind == "test").test' "$saved/gate.jsonl" | sed -n 1,3p | while IFS= read -r test; do
		fg-explain -- "$test" 2>&1 || echo "status $?"
	done >"$into/explain"
}

record_reports() {
	begin reports
	cp -R "$shared/reports" reports
	keep rows fg-junit2tsv --skip-bad --run 1 reports
}

record_histories() {
	local file name
	for file in "$shared"/data/*/history*.tsv.xz; do
		name=${file#"$shared"/data/}
		record_history "${name//\//-}" "$file"
	done
}

record_worlds() {
	local world
	for world in matrix trunk solo; do
		python3 "$root/tests/bench/simulate.py" "$world" "$work/$world-world" >/dev/null
		record_history "$world" "$work/$world-world/observations.tsv"
	done
	keep backtest fg-backtest
	keep backtest.json fg-backtest --json
}

record_logs() {
	local file
	begin logs
	for file in "$shared"/data/*/logs.tar.xz; do
		cp "$file" logs.tar.xz
		keep "$(basename "$(dirname "$file")")" fg-cause logs.tar.xz
	done
}

# The tests play the stories, and tests/cli/fake.bash keeps their requests.
record_github() {
	begin github
	cd "$root"
	FG_RECORD=$into FG_BUILD=$build \
		bats tests/cli/{contract-story,sweep-github,triage,digest,filing}.bats \
		>"$into/outcomes" || :
}

for part; do "record_$part"; done
