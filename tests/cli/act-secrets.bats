#!/usr/bin/env bats
# Tickets about a test with a secret in its id, also those that release 0.1 wrote.
load common
load gate
load github
load act-github

RAW='t::test_db[db://app:dummy-one@db]'

stored_id() {
	printf 'run\ttest\tstatus\n1\t%s\tfail\n' "$RAW" | fg-stats | jq '.test // empty'
}

# as_released NAME: ticket 1 calls its test so, and the ledger has the raw id.
as_released() {
	as_person maintainer PATCH /issues/1 "$(body 1 |
		jq -Rs --arg name "$1" '{body: sub("\"tests\":\\[\"[^\"]*\""; "\"tests\":[\($name | tojson)")}')"
	contains "$(body 1)" "$1"
	jq -c --arg id "$RAW" '.test = $id' ledger >old
	mv old ledger
}

@test "it gets a pull request that does not hold the secret" {
	decided "flaky($(stored_id))" >in
	apply in >out
	contains "$(fake_state '.pulls[0].body')" 'db://app:[redacted-'
	contains "$(fake_state '.issues + .pulls | .[].body')" $'pytest t.py::test_db\n'
	lacks "$(fake_state . && cat ledger)" dummy
	quiet
}

@test "a marker with the raw id is the test's ticket, and loses the secret when it is next written" {
	acts "broken($(stored_id))" reported
	as_released "$RAW"
	rm ledger
	acts "broken($(stored_id))" unchanged
	acts "recovered(\"close\"; \"fixed\") | .test = $(stored_id) | later" closed
	same "$(states)" 1:closed:1
	lacks "$(body 1 && cat ledger)" dummy
}

@test "a marker with the hash of the raw id is the test's ticket, as the ledger shows" {
	acts "broken($(stored_id))" reported
	as_released "sha256:$(short_hash "$RAW")"
	acts "broken($(stored_id))" unchanged
	same "$(states)" 1:open:0
}
