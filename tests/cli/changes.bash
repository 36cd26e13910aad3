# shellcheck shell=bash disable=SC2034 # the tests use them
# A mainline and pull requests on a fake service, for the tests of fg-comment.

DRAIN='"tests.test_queue::test_drain"' TOTAL='"tests.test_cart::test_total"' TAX='"tests.test_tax::test_rounding"'
TIMEOUT='"message": "TimeoutError: queue not drained"'
FLAKE="$DRAIN: {$TIMEOUT, \"cells\": \"windows*\", \"attempts\": [1]}"
BREAK="$TOTAL: {\"message\": \"KeyError: the price list has no currency for this region\"}"
GUILT="$TAX: {\"message\": \"ValueError: cannot round 0.125 to cents\"}"

# ci TESTS [FIELDS]: one more run, an hour after the last, in which those tests fail. Sets $id.
ci() {
	local passing="$DRAIN: [], $TOTAL: [], $TAX: []" recipe
	hour=$((${hour:-30} - 1))
	recipe="{\"runs\": 1, \"ago_hours\": $hour, \"cells\": [\"ubuntu\", \"windows\"], \"passing\": 1,
		\"tests\": {$passing${1:+, $1}}${2:+, $2}}"
	id=$(fake build "$recipe" | jq -r '.[0].id')
	# In a contract test, the runs may be on another service than the pull requests.
	[ -z "${source_pid-}" ] || id=$(at_source fake build "$recipe" | jq -r '.[0].id')
}

# push BRANCH TESTS [FIELDS]: the same for a pull request from that branch, which is opened if need be.
push() {
	ci "$2" "\"event\": \"pull_request\", \"pull\": true, \"branch\": \"$1\"${3:+, $3}"
}

# A history in which test_drain fails now and then.
history() {
	ci "$DRAIN: {$TIMEOUT, \"cells\": \"windows*\", \"runs\": [2, 6, 11, 15, 20]}" '"runs": 24, "ago_hours": 31'
}

# body_of PULL: its comment, having checked that there is only one.
body_of() {
	fake_state ".pulls[] | select(.number == $1) | .comments | if length == 1 then .[0].body else \"\(length) comments\" end"
}

headline_of() {
	body_of "$1" | sed -n 's/^### //p; / comments$/p'
}
