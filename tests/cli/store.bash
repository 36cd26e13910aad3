# shellcheck shell=bash
# For the tests of the store.

STORE=.flakeguard/store

# table ROW...: observations whose rows are "run cell test status".
table() {
	printf '%s\n' 'run cell test status' "$@" | tr ' ' '\t'
}

# stored [FLAG...]: the store's rows in the same form, as another tool would read them.
stored() {
	fg-store files "$@" | xargs zstd -dc |
		awk -F'\t' '$3 != "run" { printf "%s%s %s %s %s", n++ ? ", " : "", $3, $9, $12, $14 }'
}

new_rows() {
	fg-store add "$@" | awk '$1 == "observations" { print $3 }'
}

# runs_in FOLDER: the run of each row in the files there.
runs_in() {
	zstd -dc "$STORE/$1"/*.zst | cut -f3 | grep -vx run | LC_ALL=C sort | paste -sd' ' -
}

segment_count() {
	set -- "$STORE"/observations/*.zst
	echo $#
}
