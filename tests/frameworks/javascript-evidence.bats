#!/usr/bin/env bats
# What the hooks show of a run of Jest, Vitest, Mocha or Playwright. With no reruns, nothing else
# can decide. NODE_MODULES names a folder that holds the frameworks.

load ../cli/common

# project FRAMEWORK ID [FIRST-LINE]: a suite whose one failure is quarantined, and that writes no report.
project() {
	[ -x "${NODE_MODULES-}/.bin/$1" ] || skip "no $1 in \$NODE_MODULES"
	ln -s "$NODE_MODULES" node_modules
	PATH=$PWD/node_modules/.bin:$PATH
	mkdir -p test .flakeguard
	echo '{}' >package.json
	echo "$2" >.flakeguard/quarantine
	echo "${3-}"'it("flakes", () => { if (!process.env.FLAKEGUARD_RERUN) throw new Error("no answer"); });
		it("adds", () => {});' >test/net.test.js
}

green() {
	run -0 fg-test --quarantine-reruns 0 -- "$@"
}

# red WORDS COMMAND...
red() {
	run ! fg-test --quarantine-reruns 0 -- "${@:2}"
	contains "$output" "$1"
}

@test "Jest" {
	project jest flakes::flakes
	green jest --forceExit
	green jest --json
	echo 'module.exports = () => { process.exitCode = 1; };' >end.js
	red 'set the exit status' jest --globalTeardown=./end.js
	echo 'module.exports = class { getLastError() { return new Error("too slow"); } };' >slow.js
	red 'a reporter failed' jest --reporters=./slow.js
}

@test "Vitest" {
	project vitest test/net.test.js::flakes 'import { it, afterAll } from "vitest";'
	green vitest run
	echo 'export default { test: { bail: 1 } };' >bail.mjs
	red 'stopped at a failure' vitest run -c bail.mjs
	echo 'afterAll(() => { throw new Error("still open"); });' >>test/net.test.js
	red 'outside its tests' vitest run --reporter=dot
}

@test "Mocha" {
	project mocha net.test.js::flakes
	green mocha --exit
	green mocha --parallel --reporter json --reporter-option output=run.json
	echo 'bail: true' >.mocharc.yml
	red 'kept 1 test from running' mocha
}

@test "an id of mocha-junit-reporter is rerun" {
	project mocha 'net.test.js::flakes::net flakes' 'describe("net", () => {'
	echo '});' >>test/net.test.js
	runner=$(dirname "$(command -v fg-test)")/../share/flakeguard/runners/mocha
	run -0 "$runner" 'net.test.js::flakes::net flakes'
	sed -i.old 's/!process.env.FLAKEGUARD_RERUN/true/' test/net.test.js
	run -1 "$runner" 'net.test.js::flakes::net flakes'
}

@test "Playwright" {
	project playwright net.test.js::flakes 'const it = require("@playwright/test").test;'
	echo 'module.exports = { testDir: "test" };' >playwright.config.js
	green playwright test
	echo 'module.exports = class { onEnd() { return { status: "failed" }; } };' >slow.js
	red 'a reporter failed' playwright test --reporter=./slow.js
}

@test "a test is rerun after the others, which may fail, and they are named" {
	for each in 'jest|flakes::flakes|fills::fills|' 'mocha|net.test.js::flakes|net.test.js::fills|' \
		'vitest|test/net.test.js::flakes|test/net.test.js::fills|import { it } from "vitest";' \
		'playwright|test/net.test.js::flakes|test/net.test.js::fills|const it = require("@playwright/test").test;'; do
		IFS='|' read -r name victim polluter head <<<"$each"
		mkdir "$BATS_TEST_TMPDIR/$name" && cd "$BATS_TEST_TMPDIR/$name"
		project "$name" "$victim"
		echo "$head"'let full; it("breaks", () => { throw new Error("no"); }); it("fills", () => { full = true; });
			it("flakes", () => { if (full) throw new Error("full"); });' >test/net.test.js
		runner=$(dirname "$(command -v fg-test)")/../share/flakeguard/runners/$name
		echo "$polluter" >before
		FLAKEGUARD_BEFORE=before FLAKEGUARD_RAN=ran run -1 "$runner" "$victim"
		same "$(sort -u ran)" "$polluter"
		echo "${polluter//fills/breaks}" >before
		FLAKEGUARD_BEFORE=before FLAKEGUARD_RAN=ran run -0 "$runner" "$victim"
	done
}

@test "a rerun under Jest keeps every value of an option" {
	project jest flakes::flakes
	touch a.js
	echo 'delete process.env.FLAKEGUARD_RERUN;' >b.js
	run -0 fg-test -- jest --setupFiles ./a.js
	run -1 fg-test -- jest --setupFiles ./a.js ./b.js
}
