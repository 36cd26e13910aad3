#!/usr/bin/env bats

load ../cli/common
load noted
load javascript

export runner=vitest cart=cart.test.mjs

# NODE_MODULES names a node_modules folder that holds vitest.
setup_file() {
	start_project
	echo 'export default { test: { globals: true, retry: 2 } };' >vitest.config.mjs
	echo "import cases from './cases.cjs'; cases.cart(describe, test);
		test.each([1, 10])('size %i', size => cases.size(size));" >cart.test.mjs
	echo "import cases from '../cases.cjs'; cases.depot(describe, test);" >'[sub]/cart.test.mjs'
	echo "import cases from './cases.cjs'; test('warms', { retry: 2 }, cases.warms);" >retry.test.mjs
	node_modules/.bin/vitest run --reporter=junit --outputFile=full.xml || true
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
