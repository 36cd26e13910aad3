#!/usr/bin/env bash
# usage: run.sh BUILD JOBS [unit/NAME | cli/NAME | frameworks/NAME]...
# Runs test files side by side, prints what failed or was skipped, and counts the tests.
set -euo pipefail
cd "$(dirname "$0")/.."

build=$(cd "$1" && pwd) jobs=$2
shift 2
if [ $# -eq 0 ]; then
	for file in tests/cli/*.bats tests/unit/*.c; do
		file=${file#tests/}
		set -- "$@" "${file%.*}"
	done
fi

results=$build/results
rm -rf "$results"
mkdir -p "$results/unit" "$results/cli" "$results/frameworks"

# A sanitizer's finding must not pass for one of our own exit statuses.
export ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99:print_stacktrace=1 TSAN_OPTIONS=exitcode=99:halt_on_error=1
# A version manager's python3 is a script that takes longer to start than most tests take to run.
PATH=$(python3 -c 'import os, sys; print(os.path.dirname(sys.executable))'):$PATH
export CMOCKA_MESSAGE_OUTPUT=TAP FG_BUILD=$build

run_file() {
	local log=$FG_BUILD/results/$1.tap status=0
	case $1 in
	unit/*) "$FG_BUILD/$1" ;;
	*) bats --tap --print-output-on-failure "tests/$1.bats" ;;
	esac >"$log" 2>&1 </dev/null || status=$?
	if [ "$status" -ne 0 ] && ! grep -q '^not ok' "$log"; then
		echo "not ok - $1 ended with status $status" >>"$log"
	fi
	if [ "$status" -eq 0 ]; then
		echo "ok    $1"
		grep -i '^ok .*# skip' "$log" || true
	else
		echo "FAIL  $1"
		grep -v '^ok ' "$log"
	fi
}
export -f run_file
# shellcheck disable=SC2016
printf '%s\n' "$@" | xargs -P "$jobs" -n 1 bash -c 'run_file "$1"' run_file

cat "$results"/*/*.tap | awk '
	/^not ok/ { failed++ }
	/^ok / { if (tolower($0) ~ /# skip/) skipped++; else passed++ }
	END {
		printf "%d passed, %d failed%s\n", passed, failed, skipped ? ", " skipped " skipped" : ""
		exit failed || !passed
	}'
