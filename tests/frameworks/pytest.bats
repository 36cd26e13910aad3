#!/usr/bin/env bats
# The pytest runner with pytest's plugins and rarer layouts; the rest is in tests/cli.
load ../cli/common
load ../cli/runner

setup() {
	runner_setup
	needs_program pytest
	export RUNNER=pytest
	mkdir tests
	cat >tests/test_a.py <<-'END'
		import os
		def note():
		    print(file=open(os.environ["RAN"], "a"))
		    return os.path.getsize(os.environ["RAN"])
		def test_second(): assert note() > 1
		def test_good(): note()
	END
}

needs_option() {
	[[ $(pytest --help) == *"$1"* ]] || skip "pytest has no $1"
}

# ran_once STATUS ID [ARGUMENT...]
ran_once() {
	gives "$@"
	same "$(grep -c '' "$RAN")" 1
}

@test "pytest-rerunfailures makes no pass, by option or by marker" {
	needs_option --reruns
	# The two plugins cannot share a marker.
	export PYTEST_ADDOPTS="-p no:flaky"
	printf '[pytest]\naddopts = --reruns 3\n' >pytest.ini
	ran_once 1 tests.test_a::test_second
	ran_once 0 tests.test_a::test_good
	echo 'import pytest; pytestmark = pytest.mark.flaky(reruns=3)' >>tests/test_a.py
	gives 1 tests.test_a::test_second
	gives 1 tests.test_a::test_second -qq
	printf '\n@pytest.mark.parametrize("x", [1, 2])\ndef test_cases(x): pass\n' >>tests/test_a.py
	gives 125 tests.test_a::test_cases
	FLAKEGUARD_ALL_CASES=1 gives 0 tests.test_a::test_cases
	echo '[pytest]' >pytest.ini
	ran_once 1 tests.test_a::test_second
	gives 1 tests.test_a::test_second --strict-markers
	ran_once 0 tests.test_a::test_good --strict-markers
}

@test "the flaky plugin makes no pass" {
	needs_option --force-flaky
	echo 'import flaky; test_second = flaky.flaky(test_second)' >>tests/test_a.py
	ran_once 1 tests.test_a::test_second
	gives 1 tests.test_a::test_second --force-flaky
	gives 1 tests.test_a::test_second --force-flaky --no-flaky-report
	ran_once 0 tests.test_a::test_good --force-flaky
}

@test "xdist, a marker filter and a coverage threshold do not interfere" {
	needs_option --numprocesses
	needs_option --cov-fail-under
	printf '[pytest]\naddopts = -n auto -m slow --lf --cov=tests --cov-fail-under=100\n' >pytest.ini
	echo $'def unused():\n    pass' >>tests/test_a.py
	ran_once 0 tests.test_a::test_good
	ran_once 1 tests.test_a::test_second -n 2
}

@test "inherited tests, doctests and errors in fixtures run alone, in both kinds of report" {
	printf '[pytest]\naddopts = --doctest-modules\n' >pytest.ini
	mkdir tests/test_b
	printf 'from test_a import note\nclass Base:\n    def test_base(self): note()\n' >tests/base.py
	echo 'def test_c(): pass' >tests/test_b/TestK.py
	cat >tests/test_b.py <<-'END'
		"""
		>>> 1
		1
		"""
		import base, pytest
		class TestK(base.Base): pass
		@pytest.fixture
		def late():
		    yield
		    raise OSError
		def test_late(late): assert False
		def test_only_late(late): pass
	END
	for family in xunit2 legacy; do
		run -1 pytest tests/test_b.py -o junit_family=$family --junitxml=full.xml
		ran_once 0 "$(column_of test full.xml | grep test_base)"
	done
	gives 0 tests.test_b::test_b
	gives 1 tests.test_b::test_late
	gives 1 tests.test_b::test_only_late
}

@test "the rootdir may be above or below, but only one may fit" {
	mkdir one
	mv tests one
	touch one/pytest.ini
	ran_once 0 tests.test_a::test_good
	(cd one/tests && ran_once 0 tests.test_a::test_good)
	cp -R one two
	gives 125 tests.test_a::test_good
	ran_once 0 tests.test_a::test_good --rootdir two
}

@test "a failed subtest fails its test" {
	[[ $(pytest --fixtures) == *subtests* ]] || skip "pytest has no subtests"
	cat >tests/test_b.py <<-'END'
		import pytest, unittest
		@pytest.mark.parametrize("limit", [1, 9])
		def test_each(subtests, limit):
		    for i in range(3):
		        with subtests.test(i=i): assert i < limit
		class Case(unittest.TestCase):
		    def test_each(self):
		        for i in range(3):
		            with self.subTest(i=i): assert i != 1
	END
	gives 1 'tests.test_b::test_each[1]'
	gives 0 'tests.test_b::test_each[9]'
	gives 1 tests.test_b.Case::test_each
}

@test "a quarantined case whose id changes is run again by the id rules" {
	export GIT_CEILING_DIRECTORIES=$PWD/..
	cat >tests/test_a.py <<-'END'
		import os, pytest, uuid
		@pytest.mark.parametrize("kind, key", [(kind, str(uuid.uuid4())) for kind in ("shaky", "sound")])
		def test_key(kind, key):
		    assert kind == "sound" or os.getenv("FLAKEGUARD_RERUN") and not os.getenv("BROKEN")
	END
	mkdir .flakeguard
	echo 'id-rule = [0-9a-f]{8}-[0-9a-f-]{27} => UUID' >.flakeguard/config
	echo 'tests.test_a::test_key[shaky-UUID]' >.flakeguard/quarantine
	run -0 fg-test --runner pytest -- pytest --junitxml=junit.xml
	BROKEN=1 run -1 fg-test --runner pytest -- pytest --junitxml=junit.xml
	contains "$output" 'looks broken'
}
