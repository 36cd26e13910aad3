#!/usr/bin/env bats

load ../cli/common
load noted
load javascript

export runner=mocha cart=cart.test.js

setup_file() {
	start_project
	echo '{"spec": "**/*.test.js", "ignore": "node_modules/**", "retries": 2}' >.mocharc.json
	echo "require('./cases.cjs').cart(describe, it);
		for (const size of [1, 10]) it('size ' + size, () => require('./cases.cjs').size(size));" >cart.test.js
	echo "require('../cases.cjs').depot(describe, it);" >'[sub]/depot.test.js'
	echo "it('warms', function () { this.retries(2); require('./cases.cjs').warms(); });" >retry.test.js
	node_modules/.bin/mocha --reporter xunit --reporter-option output=full.xml || true
	ids_in full.xml
}

@test "awkward titles, namesakes and parameters run alone" {
	awkward_titles_run_alone
	namesakes_run_alone
}

@test "a failure, or a pass on a forced retry, is 1; what is absent could not run" {
	failures_and_forced_retries_fail
	absent_tests_could_not_run
	nothing_is_fetched
}

@test "ids from TAP run alone, and two quarantined failures are excused though Mocha exits with 2" {
	by_id 'box lid [1] shuts' 0 'cart "shuts"'
	by_id same 125 'cart "same",depot "same"'
	echo '{}' >.mocharc.json
	mkdir -p test .flakeguard
	echo "for (const n of [1, 2]) it('#' + n + ' x', () => { if (!process.env.FLAKEGUARD_RERUN) throw Error('no'); });" >test/a.js
	printf '%s x\n' 1 2 >.flakeguard/quarantine
	run -0 fg-test --runner mocha -- node_modules/.bin/mocha --reporter tap
	contains "$output" '2 quarantined'
}
