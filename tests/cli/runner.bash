# shellcheck shell=bash
# For the tests of a runner against its real framework. A file sets $RUNNER to the runner's name.
# Each test of a sample project adds a line to the file $RAN, so that what ran is known from outside.

runner_setup() {
	common_setup
	export RAN=$BATS_TEST_TMPDIR/ran FLAKEGUARD_REPORT=$BATS_TEST_TMPDIR/left.xml
}

needs_program() {
	local program
	for program; do
		command -v "$program" >/dev/null || skip "$program is not installed"
	done
}

# gives STATUS ID [ARGUMENT...]: the runner exits so. Its output is left in $output.
gives() {
	local expected=$1 code=0
	shift
	: >"$RAN"
	output=$("${FG_BUILD:-$ROOT/build}/share/flakeguard/runners/$RUNNER" "$@" 2>&1 </dev/null) || code=$?
	same "$1: $code" "$1: $expected" || {
		printf '%s\n' "$output" >&2
		return 1
	}
}

# lists ID [ARGUMENT...]: prints what the runner lists, on one line. No test may run.
lists() {
	FLAKEGUARD_LIST=$RAN.list gives 0 "$@" && [ ! -s "$RAN" ] && paste -sd '|' "$RAN.list"
}

# gives_after 'ID|ID...' STATUS ID [ARGUMENT...]: as `gives`, after these tests.
gives_after() {
	tr '|' '\n' <<<"$1" >"$RAN.before"
	shift
	echo 'no answer' >"$RAN.answer"
	FLAKEGUARD_BEFORE=$RAN.before FLAKEGUARD_RAN=$RAN.answer gives "$@"
}

# earlier: what the runner then said had run first, on one line.
earlier() {
	paste -sd '|' "$RAN.answer"
}

# each_alone REPORT COUNT [ARGUMENT...]: each of the COUNT tests in a full run's report has the same
# result alone, and leaves one line in $RAN that no other does.
each_alone() {
	local report=$1 count=$2 id result
	shift 2
	: >"$RAN.all"
	while IFS=$'\t' read -r id result; do
		printf -v id %b "$id"
		case $result in
		pass) gives 0 "$id" "$@" ;;
		skip) gives 125 "$id" "$@" ;;
		*) gives 1 "$id" "$@" ;;
		esac
		[ "$result" = skip ] || same "$id: $(grep -c '' "$RAN")" "$id: 1"
		[ "$result" = skip ] || contains "$(column_of test "$FLAKEGUARD_REPORT")" "${id//\\/\\\\}"
		cat "$RAN" >>"$RAN.all"
		count=$((count - 1))
	done < <(paste <(column_of test "$report") <(column_of status "$report"))
	same "$count" 0
	same "$(sort "$RAN.all" | uniq -d)" ''
}
