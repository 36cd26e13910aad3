# shellcheck shell=bash
# For the tests of fg-fetch, after `load common` and `load github`.

setup() {
	common_setup
	fake_start
}

teardown() {
	fake_stop
}

# fetch STATUS [FLAG...]: leaves the manifest in jobs.tsv, the messages in $said, and only its own requests in the log.
fetch() {
	local code=0
	fake forget >/dev/null
	fg-fetch --repo "$REPO" --api "$API" --store store "${@:2}" >jobs.tsv 2>said || code=$?
	said=$(<said)
	same "$code: $said" "$1: $said"
}

keep() {
	fg-junit2tsv --no-env --manifest jobs.tsv >rows.tsv
	fg-store add --store store --manifest jobs.tsv rows.tsv >/dev/null
}

# tally COLUMN...: how many rows of the manifest have each set of values; a file counts as "+", and nothing as "-".
tally() {
	awk -F '\t' -v names="$*" '
		NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; count = split(names, name, " "); next }
		{
			key = ""
			for (i = 1; i <= count; i++) {
				value = $(at[name[i]])
				key = key (i > 1 ? "/" : "") (value == "" ? "-" : value ~ /^\// ? "+" : value)
			}
			rows[key]++
		}
		END { for (key in rows) print key "=" rows[key] }' jobs.tsv | LC_ALL=C sort | paste -sd ' ' -
}

# asked PATTERN: how many of the last fetch's requests match.
asked() {
	# shellcheck disable=SC2016
	fake_requests --arg pattern "$1" 'map(select(.line | test($pattern))) | length'
}
