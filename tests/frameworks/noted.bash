# shellcheck shell=bash
# For the projects under projects/, whose tests note in $RAN that they ran. A file sets $runner.
# shellcheck disable=SC2154 # $runner, and bats's $status and $output

export PROJECTS=$ROOT/tests/frameworks/projects

# ids_in PATH...: the ids in the reports of a full run, into $IDS.
ids_in() {
	column_of test "$@" | sort -u >"$IDS"
}

# start_noting: call it in setup_file, before the full run.
start_noting() {
	export RAN=$BATS_FILE_TMPDIR/ran IDS=$BATS_FILE_TMPDIR/ids
	echo full run >"$RAN"
}

# alone PATTERN STATUS NOTES [ARGUMENT...]: the one id of the full run that the extended regular
# expression matches gives this status, and just these tests ran.
alone() {
	local id expected=$2 notes=$3
	same "$(grep -cE -e "$1" "$IDS") $1" "1 $1"
	id=$(printf '%b' "$(grep -E -e "$1" "$IDS")")
	shift 3
	by_id "$id" "$expected" "$notes" "$@"
}

# by_id ID STATUS NOTES [ARGUMENT...]
by_id() {
	: >"$RAN"
	run "${FG_BUILD:-$ROOT/build}/share/flakeguard/runners/$runner" "$1" "${@:4}" 3>&-
	same "$status $(sort "$RAN" | paste -sd, -)" "$2 $3" || {
		printf 'for %s:\n%s\n' "$1" "$output" >&2
		return 1
	}
}

# The names in projects/js/cases.cjs that every JavaScript framework can tell apart.
awkward_titles_run_alone() {
	alone ' ?sums$' 0 'cart "sums"'
	alone '-leading dash$' 0 'cart "-leading dash"'
	alone 'a\.c$' 0 'cart "a.c"'
	alone 'café' 0 'cart "café 日本"'
	alone 'x::y > z$' 0 'cart "x::y > z"'
	# shellcheck disable=SC2016 # no shell may expand it
	alone "it's" 0 'cart "it'\''s \"so\" (a|b) [0] {1} ^$ *+? \\d / <&> `id` $(id)"'
	alone 'two.*lines$' 0 'cart "two\nlines"'
	alone 'shuts$' 0 'cart "shuts"'
}

# fails_with_message PATTERN NOTES [ARGUMENT...]
fails_with_message() {
	FLAKEGUARD_REPORT=$BATS_TEST_TMPDIR/left.xml alone "$1" 1 "${@:2}"
	contains "$(fg-junit2tsv --run 1 "$BATS_TEST_TMPDIR/left.xml")" 'out of stock'
}
