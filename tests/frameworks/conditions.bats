#!/usr/bin/env bats
# The runners that list, repeat and reorder tests. Each project has a steady test, one that fails its
# second run in a process, and a victim whose polluter comes later in the source.
# shellcheck disable=SC2016 # the projects' own variables

load ../cli/common

setup() {
	common_setup
}

# conditions_hold RUNNER NAME: NAME is the steady test, as the framework prints it.
conditions_hold() {
	local audit=(fg-audit --runner "$1" --runs 1) polluter
	run -0 "${audit[@]}" --test "$2" --under repeat=3
	FLAKEGUARD_LIST=$PWD/list fg-rerun --runner "$1" -n 1 --test "${3:-$2}" >/dev/null || true
	polluter=$(grep -i 'spoils$' list)
	run -1 "${audit[@]}" --test "$(grep -i 'twice$' list)" --under repeat=2
	run -1 "${audit[@]}" --test "$(grep -i 'victim$' list)" --under "after=$polluter"
	run -0 "${audit[@]}" --test "$(grep -i 'steady$' list)" --under "after=$polluter" --under repeat=2
}

# javascript RUNNER FILE HEAD
javascript() {
	[ -x "${NODE_MODULES-}/.bin/$1" ] || skip "no $1 in \$NODE_MODULES"
	ln -s "$NODE_MODULES" node_modules
	mkdir test
	echo '{}' >package.json
	echo "$3 let b = 0, c = 0; describe('g', () => { it('steady', () => {}); it('twice', () => assert.equal(++b, 1));
		it('victim', () => assert.equal(c, 0)); it('spoils', () => { c++; }); });" >"$2"
}

@test "pytest, with unittest classes and fixtures" {
	cat >test_a.py <<-'END'
		import unittest, pytest
		B, C = [], []
		@pytest.fixture
		def fresh(): return []
		def test_steady(fresh): fresh.append(1); assert fresh == [1]
		class TestOwn(unittest.TestCase):
		    def test_own(self): assert not hasattr(self, "used"); self.used = True
		def test_twice(): B.append(1); assert B == [1]
		def test_victim(): assert not C
		def test_spoils(): C.append(1)
	END
	conditions_hold pytest test_a.py::TestOwn::test_own
}

@test "Go" {
	command -v go || skip "no Go"
	printf 'module example/m\ngo 1.19\n' >go.mod
	cat >a_test.go <<-'END'
		package m
		import "testing"
		var b, c int
		func TestSteady(t *testing.T) {}
		func TestTwice(t *testing.T) { if b++; b != 1 { t.Fail() } }
		func TestVictim(t *testing.T) { if c != 0 { t.Fail() } }
		func TestSpoils(t *testing.T) { c++ }
	END
	conditions_hold go TestSteady
}

@test "RSpec" {
	command -v rspec || skip "no RSpec"
	mkdir spec
	cat >spec/a_spec.rb <<-'END'
		$b = $c = 0
		RSpec.describe "g" do
		  let(:fresh) { [] }
		  it("steady") { expect(fresh << 1).to eq([1]) }
		  it("twice") { expect($b += 1).to eq(1) }
		  it("victim") { expect($c).to eq(0) }
		  it("spoils") { $c += 1 }
		end
	END
	conditions_hold rspec ./spec/a_spec.rb:4
}

@test "Jest" {
	javascript jest a.test.js "const assert = require('assert');"
	conditions_hold jest 'g › steady'
}

@test "Vitest" {
	javascript vitest a.test.js "import assert from 'assert'; import { describe, it } from 'vitest';"
	conditions_hold vitest 'a.test.js > g > steady'
}

@test "Mocha" {
	javascript mocha test/a.js "const assert = require('assert');"
	conditions_hold mocha 'g steady' a.js::g::steady
}
