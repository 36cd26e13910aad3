#!/usr/bin/env bats
# Runs the examples of flakeguard-store(5) as they are printed.
load ../cli/common
load conda

# Two segments, with values that a reader could take for quotes, numbers or line ends.
setup() {
	common_setup
	command -v duckdb >/dev/null || PATH=$(conda_tools duckdb duckdb-cli):$PATH
	command -v mlr >/dev/null || PATH=$(conda_tools miller miller):$PATH
	printf 'run\tcommit\ttest\tstatus\tmessage\n' | tee one.tsv >two.tsv
	printf '%s\t1234e56\t%s\t%s\t%s\n' 1 test_login fail '"open quote\ttab\nline' 1 '"a", b' pass '' \
		2 test_login fail "C:\\\\" 2 '"a", b' skip '' >>one.tsv
	printf '%s\t0012\t%s\t%s\t%s\n' 3 test_login pass '' 3 '"a", b' error x 3 c pass '' >>two.tsv
	fg-store add one.tsv
	fg-store add two.tsv
}

# example WORD: runs the page's display that holds the word.
example() {
	awk -v word="$1" '/^\.Bd/ { text = ""; next } /^\.Ed/ && index(text, word) { printf "%s", text }
		{ text = text $0 "\n" }' "$ROOT/man/flakeguard-store.5" | sed 's/\\e/\\/g' | bash -eo pipefail
}

@test "DuckDB counts each test's results and failures" {
	same "$(example duckdb)" $'test,results,failures\ntest_login,3,2\n"""a"", b",3,1\nc,1,0'
}

@test "Miller counts the statuses" {
	same "$(example mlr)" $'status\tcount\nerror\t1\nfail\t2\npass\t3\nskip\t1'
}

@test "grep finds a test's rows" {
	same "$(example grep | cut -f3,14 | tr '\t\n' ': ')" '1:fail 2:fail 3:pass '
}
