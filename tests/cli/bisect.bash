# shellcheck shell=bash
# Histories with a known culprit, for fg-bisect. The file `rate` says how often a commit fails.

bisect_setup() {
	checkout_setup
	MARK=0
	# Its luck comes from a count of its runs, so a search always goes the same way.
	cat >try.sh <<-'END'
		#!/bin/sh
		read -r rate word <rate
		count=0
		[ ! -s "$OUTSIDE/count" ] || read -r count <"$OUTSIDE/count"
		echo $((count += 1)) >"$OUTSIDE/count"
		[ "$count" != "${STOP_AT-}" ] || { kill "-$STOP_WITH" $PPID; sleep 1; }
		[ "$word" != broken ] || exit 125
		luck=$(((count * count * 7919 + count * 104729) % 1009 % 100))
		[ "$word" != noisy ] || [ $((count % 2)) = 0 ] || { echo "no route to host"; exit 1; }
		[ "$luck" -ge "$rate" ] || { echo "lost order $count, password=hunter22"; exit 1; }
	END
	chmod +x try.sh
}

# grow BRANCH COUNT RATE [PARENT_TAG...]: adds commits, tagged c1, c2... in the order of making.
grow() {
	local branch=$1 count=$2 rate=$3
	shift 3
	while [ $((count--)) -gt 0 ]; do
		MARK=$((MARK + 1))
		printf 'commit refs/heads/%s\nmark :%d\ncommitter A <a@example.com> %d +0000\ndata <<.\nStep %d\n.\n' \
			"$branch" $MARK $((1700000000 + MARK)) $MARK
		[ $# -lt 1 ] || echo "from :${1#c}"
		[ $# -lt 2 ] || echo "merge :${2#c}"
		set --
		printf 'M 644 inline rate\ndata <<.\n%s\n.\nreset refs/tags/c%d\nfrom :%d\n' "$rate" $MARK $MARK
	done >>"$OUTSIDE/history"
}

plant() {
	git fast-import --quiet <"$OUTSIDE/history"
	git checkout -q trunk
}

# bisect STATUS ARGUMENT...: leaves the records in $RECORDS and the sentences in $SAID.
bisect() {
	local code=0
	RECORDS=$(fg-bisect "${@:2}" 2>"$OUTSIDE/said") || code=$?
	SAID=$(<"$OUTSIDE/said")
	echo "$SAID"
	same "$code" "$1"
}

# last FILTER, probes FILTER: of the last record, and of the list of probes.
last() {
	jq -rc "$1" <<<"${RECORDS##*$'\n'}"
}

probes() {
	jq -src "map(select(.kind == \"probe\")) | $1" <<<"$RECORDS"
}
