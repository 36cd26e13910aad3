#!/usr/bin/env bats

load ../cli/common
load noted
load javascript

export runner=jest cart=cart.test.js

# NODE_MODULES names a node_modules folder that holds jest and jest-junit.
setup_file() {
	start_project
	echo '{"jest": {"reporters": ["default", ["jest-junit", {"addFileAttribute": "true"}]]}}' >package.json
	echo "require('./cases.cjs').cart(describe, test);
		test.each([1, 10])('size %i', size => require('./cases.cjs').size(size));" >cart.test.js
	echo "require('../cases.cjs').depot(describe, test);" >'[sub]/cart.test.js'
	echo "jest.retryTimes(2); test('warms', require('./cases.cjs').warms);" >retry.test.js
	JEST_JUNIT_OUTPUT_FILE=full.xml node_modules/.bin/jest -i || true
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

@test "without the file in the id, a name in two files could not run" {
	echo '{}' >package.json
	by_id 'box holds::box holds' 0 'cart "box holds"'
	by_id ' same:: same' 125 'cart "same",depot "same"'
}

@test "the project's templates are kept" {
	echo '{"jest": {"reporters": [["jest-junit",
		{"classNameTemplate": "{classname}", "titleTemplate": "{title}", "ancestorSeparator": " › "}]]}}' >package.json
	by_id 'box › lid [1]::shuts' 0 'cart "shuts"'
	echo '{"jest-junit": {"classNameTemplate": "{filepath}", "titleTemplate": "{title}"}}' >package.json
	by_id cart.test.js::shuts 0 'cart "shuts"'
}
