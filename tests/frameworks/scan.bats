#!/usr/bin/env bats
# fg-scan with real frameworks, both by their own commands and under a script that hides them.
load ../cli/common

# flaky ARGUMENT...: the tests that a scan names, each with the sentence on when it fails.
flaky() {
	fg-scan --json "$@" | jq -r 'select(.verdict == "flaky") | "\(.test): \(.finding.detail)"' | sort
}

# hidden COMMAND: the same for a short scan of a script that runs it.
hidden() {
	printf '#!/bin/sh\n%s\n' "$1" >suite
	chmod +x suite
	flaky -n "${2:-2}" -- ./suite
}

needs() {
	command -v "$1" >/dev/null || skip "no $1"
}

@test "pytest: each flake gets its condition, and no steady test is named" {
	needs pytest
	cp "$BATS_TEST_DIRNAME"/projects/scan-pytest/*.py .
	same "$(flaky -n 5 --scan-budget 0 -- pytest --doctest-modules)" "\
test_flaky::test_brittle: It fails unless it runs after test_flaky::test_steady_setter.
test_flaky::test_second_victim: It fails after test_flaky::test_steady_polluter.
test_flaky::test_twice: It fails when run twice in one process.
test_flaky::test_victim: It fails after test_flaky::test_steady_polluter.
test_flaky::test_zone: It fails in the time zone Pacific/Kiritimati.
test_knock_on::test_west: It fails in the time zone Pacific/Pago_Pago."
}

# javascript PROGRAM ARGUMENTS
javascript() {
	[ -x "${NODE_MODULES-}/.bin/$1" ] || skip "no $1 in \$NODE_MODULES"
	ln -s "$NODE_MODULES" node_modules
	echo '{}' >package.json
	echo "let dirty; describe('cart', () => {
		it('victim', () => { if (dirty) throw new Error('dirty'); }); it('polluter', () => { dirty = 1; }); });
		let runs = 0; it('twice', () => { if (runs++) throw new Error('again'); });" >a.test.js
	same "$(hidden "node_modules/.bin/$*" "${runs-3}" | sed -E 's/^.*(victim|twice): /\1: /; s/after .*polluter/after polluter/' | sort)" \
		"twice: It fails when run twice in one process.
victim: It fails after polluter."
}

@test "Jest" {
	javascript jest
}

@test "Mocha" {
	javascript mocha a.test.js
}

@test "Vitest" {
	runs=5 javascript vitest run --globals
}

@test "RSpec" {
	needs rspec
	mkdir spec
	# shellcheck disable=SC2016 # Ruby's global
	echo 'describe("cart") { it("victim") { expect($dirty).to be_nil }; it("polluter") { $dirty = 1 }
		it("twice") { expect($runs = $runs.to_i + 1).to eq 1 } }' >spec/a_spec.rb
	same "$(hidden rspec 3)" "spec.a_spec::cart twice: It fails when run twice in one process.
spec.a_spec::cart victim: It fails after spec.a_spec::cart polluter."
}

@test "Go: a panic names its own test only" {
	needs go
	printf 'module shop\ngo 1.17\n' >go.mod
	cat >a_test.go <<-'END'
		package shop
		import "testing"
		var runs int
		func TestBystander(t *testing.T) { t.Parallel() }
		func TestTwice(t *testing.T) { if runs++; runs > 1 { panic("again") } }
	END
	same "$(hidden 'go test ./...' 3)" "shop::TestTwice: It fails when run twice in one process."
}

@test "cargo test" {
	needs cargo
	mkdir src
	printf '[package]\nname = "shop"\nversion = "0.1.0"\n' >Cargo.toml
	echo '#[test] fn steady() {} #[test] fn zone() { assert!(std::env::var("TZ") != Ok("Pacific/Kiritimati".into())); }' >src/lib.rs
	same "$(flaky -n 2 -- cargo test --offline)" "zone: It fails in the time zone Pacific/Kiritimati."
}
