#!/usr/bin/env bats

load ../cli/common
load noted
load javascript

export runner=playwright cart=cart.test.js

# NODE_MODULES names a node_modules folder that holds @playwright/test.
setup_file() {
	start_project
	echo "module.exports = { retries: 2, projects: [{ name: 'wide (1)' }] };" >playwright.config.js
	local start="const { test } = require('@playwright/test'), cases = require(process.cwd() + '/cases.cjs');"
	echo "$start cases.cart(test.describe, test);
		for (const size of [1, 10]) test('size ' + size, { tag: '@sizes' }, () => cases.size(size));" >cart.test.js
	echo "$start cases.depot(test.describe, test);" >'[sub]/cart.test.js'
	echo "$start test.describe.configure({ retries: 2 }); test('warms', cases.warms);" >retry.test.js
	PLAYWRIGHT_JUNIT_OUTPUT_NAME=full.xml node_modules/.bin/playwright test --retries=0 --reporter=junit || true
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

@test "one project runs, after those that it depends on, and earlier results stay" {
	echo "module.exports = { projects: [{ name: 'login', testMatch: /sub/ },
		{ name: 'a', dependencies: ['login'] }, { name: 'a b' }] };" >playwright.config.js
	mkdir -p test-results
	touch test-results/trace.zip
	by_id 'cart.test.js::[a] sums' 0 'cart "sums",depot "same"'
	[ -e test-results/trace.zip ]
}

@test "a project needs no name" {
	rm playwright.config.js
	by_id 'cart.test.js::box › holds' 0 'cart "box holds"'
}
