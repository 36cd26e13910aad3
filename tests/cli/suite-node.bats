#!/usr/bin/env bats
# The evidence that fg-test gathers from node --test. With no reruns, nothing else can decide.

load common

setup() {
	common_setup
	command -v node >/dev/null || skip 'no node'
	mkdir -p test .flakeguard
	echo 'const { test, describe, after } = require("node:test");
		const flakes = () => test("flakes", () => { throw new Error("no answer"); });' >test/net.test.js
}

# screened CODE [OPTION...]: the code ends the file, and the test "flakes" is quarantined.
screened() {
	echo "$1" >>test/net.test.js
	node --test --test-reporter=junit | fg-junit2tsv --run 1 | pick test | grep 'flakes$' >.flakeguard/quarantine
	echo flakes >>.flakeguard/quarantine # its id in TAP
	run fg-test --quarantine-reruns 0 -- node --test "${@:2}"
}

@test "a flake alone is accounted for, though the command names no reporter" {
	screened 'describe("net", flakes); test("adds", () => {});'
	same "$status" 0
	contains "$output" 'no answer'
}

@test "the tests do not see the hook, and the user's reporter still prints" {
	export NODE_OPTIONS=--no-warnings
	screened 'flakes(); test("looks", () => console.log("saw", process.env.NODE_OPTIONS, process.env.FLAKEGUARD_EVIDENCE));' \
		--test-reporter=tap
	same "$status" 0
	contains "$output" 'saw --no-warnings undefined'
}

@test "a group's failed hook does not hide behind the flake" {
	screened 'describe("net", () => { flakes(); after(() => { throw new Error("still open"); }); });'
	contains "$output" 'counts 2 failures'
	[ "$status" != 0 ]
}

@test "an exit status that a file sets does not hide behind the flake" {
	screened 'flakes(); process.on("exit", () => { process.exitCode = 1; });'
	contains "$output" 'set its own exit status'
	[ "$status" != 0 ]
}

@test "a call of process.exit does not hide behind the flake" {
	screened 'flakes(); test("leaves", async () => { await new Promise((go) => setTimeout(go, 50)); process.exit(1); });'
	contains "$output" 'process.exit() was called'
	[ "$status" != 0 ]
}

@test "a file that is killed does not hide behind the flake" {
	screened 'flakes(); process.on("exit", () => process.kill(process.pid, "SIGKILL"));'
	contains "$output" 'was killed'
	[ "$status" != 0 ]
}

@test "a rejection after its test has ended does not hide behind the flake" {
	screened 'flakes(); test("forgets", () => { setTimeout(() => Promise.reject(new Error("lost")), 1); });'
	contains "$output" 'could not tell: Error: Test'
	[ "$status" != 0 ]
}
