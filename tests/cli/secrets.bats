#!/usr/bin/env bats
# Secrets in ids and messages, from observations to the list, the ledger and a run that is screened.
load common

ID='t::test_db[db://app:dummy-one@db]'
MESSAGE="OSError: ['dump', '--password', 'dummy-two'] failed"
HEADER=$'run\ttime\tbranch\tcommit\ttest\tstatus\tmessage\tdetail'

# past [ID [MESSAGE]]: 60 runs of main, in which the test fails three times.
past() {
	local run result
	echo "$HEADER"
	for run in {1..60}; do
		result=$'pass\t\t'
		[ $((run % 21)) != 14 ] || result=$'fail\t'${2-$MESSAGE}$'\tenv: {"DB_PASS": "dummy-three"}'
		printf '%s\t2026-06-%02dT%02d:00:00Z\tmain\tc%s\t%s\t%s\n' \
			"$run" $((1 + run / 4)) $((run % 4)) "$run" "${1-$ID}" "$result"
	done
}

quarantine() {
	fg-stats past.tsv | fg-classify | fg-gate --quarantine list --ledger ledger >gated
	fg-act --local --apply --replay --quarantine list --ledger ledger gated >acted 2>said
}

# screen [FLAG...]: a run in which the test fails. Run alone, it notes its id and passes.
screen() {
	printf '%s\n99\t\ttopic\tnew\t%s\tfail\t%s\t%s\n' "$HEADER" "$ID" "$MESSAGE" 'env: {"DB_PASS": "dummy-four"}' >now.tsv
	# shellcheck disable=SC2016 # for that shell
	fg-screen --json --status 1 --quarantine list "$@" now.tsv -- sh -c 'echo "$1" >ran' sh {}
}

@test "records hold no secret, and tests that differ only in theirs stay apart" {
	past >one.tsv
	past "${ID/one/other}" "${MESSAGE/two/else}" >other.tsv
	fg-stats one.tsv other.tsv >records
	lacks "$(cat records)" dummy
	same "$(jq -sc 'map(select(.test)) | [map(.runs), (map(.signatures[0].signature) | unique | length)]' records)" '[[60,60],1]'
}

@test "a secret that straddles the end of an example does not show in part" {
	past t "$(printf '%0480d' 0) db://app:dummy-password@db" | fg-stats >records
	lacks "$(cat records)" dummy
	contains "$(cat records)" 'db://app:[red'
}

@test "rows with and without the secret are one test's history" {
	past >raw.tsv
	past "$(fg-stats raw.tsv | jq -r '.test // empty')" | tail -n 30 | cat <(head -n 31 raw.tsv) - >mixed.tsv
	same "$(fg-stats mixed.tsv)" "$(fg-stats raw.tsv)"
}

@test "it is quarantined without its secret, and then excused and run again with it" {
	past >past.tsv
	quarantine
	contains "$(cat list/*)" 't::test_db[db://app:[redacted-'
	lacks "$(ls list && cat list/* ledger acted said)" dummy
	run -0 screen
	contains "$output" '"excused"'
	lacks "$output" dummy
	same "$(cat ran)" "$ID"
}

@test "an old line, with the raw id and the raw text's signature, excuses that failure alone" {
	printf '%s\tsignature=1:%s\n' "$ID" "$(short_hash "$MESSAGE")" >list
	run -0 screen
	MESSAGE=KeyError run -1 screen
	ID=${ID/one/other} run -1 screen
}

@test "an old line and an old ledger entry are the test's own" {
	past >past.tsv
	quarantine
	jq -c --arg id "$ID" '.test = $id' ledger >old && mv old ledger
	rm -r list
	quarantine
	same "$(jq -r 'select(.test).reason' gated)" removed-by-human
	printf '%s\tsince=2026-06-15\n' "$ID" >list
	quarantine
	same "$(jq 'select(.test).quarantined' gated)" true
}

@test "an old line is brought up to date, and its failure is not reported as a new one" {
	past | sed '/^50/s/pass\t\t/fail\t'"$MESSAGE"'\t/; s/2026-06-0[1-9]/2026-06-10/' >past.tsv
	printf '%s\tsignature=1:%s\tsince=2026-06-15\n' "$ID" "$(short_hash "$MESSAGE")" >list
	quarantine
	same "$(jq -r 'select(.test).outcome' acted)" updated
	lacks "$(cat list)" dummy
	printf '%s\tsignature=1:0\tsince=2026-06-01\n' "$ID" >list
	rm ledger
	quarantine
	same "$(jq -r 'select(.test).reason' gated)" new-failure
}

@test "fg-explain finds the test by its whole id" {
	past >past.tsv
	fg-sweep past.tsv >/dev/null 2>&1
	run -0 fg-explain "$ID"
	lacks "$output" dummy
	contains "$output" 'It failed 3 of 60'
}

@test "a failure that was stored without a variable's value is known to the job that has it" {
	MESSAGE='OSError: refused shapeless'
	past "$ID" 'OSError: refused [redacted]' >past.tsv
	: >changed
	DB_PASSWORD=shapeless run -0 screen --history past.tsv --changed changed
	run -1 screen --history past.tsv --changed changed
	contains "$output" first_seen
}

@test "an id with the value of one of our variables goes to review, not onto the list" {
	past 't[shapeless]' >past.tsv
	API_KEY=shapeless quarantine
	same "$(jq -r 'select(.test).reason' gated)" secret-in-id
	[ ! -e list ]
}

@test "a command is not given an id without its secret, since it might pass by matching nothing" {
	past | fg-stats >records
	run -2 fg-rerun --test "$ID" records -- true {}
	contains "$output" 'a secret is left out of its id'
	run -0 fg-rerun --test "$ID" -- true {}
}

@test "wherever a report's long message or detail is cut, no part of a secret is left" {
	awk 'BEGIN {
		print "<testsuite>"
		for (shift = 0; shift < 45; shift++) {
			text = sprintf("%" shift + 1 "s", "x")
			gsub(/ /, "x", text)
			for (i = 0; i < 2000; i++) text = text (i % 9 ? " " : "\n") "db://app:QQQQQQQQ@db --token QQQQQQQQ"
			printf "<testcase name=\"t%d\"><failure message=\"%s\">%s %" shift + 1 "s</failure></testcase>\n", shift, text, text, "x"
		}
		print "</testsuite>"
	}' >report.xml
	fg-junit2tsv --run 1 report.xml >rows
	contains "$(cat rows)" '[...]'
	same "$(sed -E 's/app:Q+@|token Q+//g' rows | grep -c Q)" 0
}
