#!/usr/bin/env bats
# The pytest runner, and through it what all runners share. More is in tests/frameworks.
load common
load runner

setup() {
	runner_setup
	export RUNNER=pytest PYTEST_DISABLE_PLUGIN_AUTOLOAD=1
	FLAKEGUARD_RUNNER_COMMAND="$(python_with pytest) -m pytest"
	export FLAKEGUARD_RUNNER_COMMAND
	mkdir -p tests/v1.2
	cat >conftest.py <<-'END'
		import os, pytest
		@pytest.fixture(autouse=True)
		def note(request):
		    print(request.node.nodeid, file=open(os.environ["RAN"], "a"))
	END
}

@test "each id of a full run's report runs that test alone" {
	cat >tests/test_a.py <<-'END'
		import pytest
		def test_add(): pass
		def test_add_more(): assert False, "too few"
		@pytest.mark.parametrize("x", ["-k a::b [\"c'] \\ $(d).*"])
		def test_with(x): pass
	END
	printf 'class TestK:\n    def test_add(self): assert False\n' >'tests/v1.2/test b.py'
	printf '[pytest]\npython_files = test*.py\n' >pytest.ini
	run -1 "$(python_with pytest)" -m pytest --junitxml=full.xml
	each_alone full.xml 4
}

@test "a skip, no match, several matches and a collection error could not run" {
	printf 'import pytest\ndef test_a(): pytest.skip()\ndef test_b(): pass\ndef test_c(): pass\n' >tests/test_a.py
	echo 'import missing' >tests/test_b.py
	gives 125 tests.test_a::test_a
	contains "$output" 'was skipped'
	gives 125 tests.test_a::test_gone
	gives 125 tests.test_a::test_b tests/test_a.py
	contains "$output" 'not one'
	gives 125 tests.test_b::test_a
	gives 125 tests.test_gone::test_a
	contains "$output" 'no file here fits'
}

@test "pytest's own name for a test is taken, and answered with its id; a bare name is not" {
	printf '%s\n' 'import pytest' 'class TestK:' ' @pytest.mark.parametrize("x", ["a/b"])' ' def test_b(self, x): pass' \
		>tests/test_a.py
	FLAKEGUARD_ID=$PWD/id gives 0 './tests/test_a.py::TestK::test_b[a/b]'
	same "$(cat id)" 'tests.test_a.TestK::test_b[a/b]'
	gives 125 test_b
	contains "$output" 'not a whole id'
}

@test "all the cases of a test are one test only when that is asked" {
	cat >tests/test_a.py <<-'END'
		import pytest
		@pytest.mark.parametrize("x", [1, 2, pytest.param(3, marks=pytest.mark.skip)])
		class TestK:
		    def test_all(self, x): pass
		    def test_all_but_one(self, x): assert x == 2
	END
	gives 125 tests.test_a.TestK::test_all
	export FLAKEGUARD_ALL_CASES=1
	gives 0 tests.test_a.TestK::test_all
	same "$(grep -c '' "$RAN")" 2
	gives 1 tests.test_a.TestK::test_all_but_one
}

@test "a crash fails, and an early or unexplained exit is no pass" {
	cat >tests/test_a.py <<-'END'
		import atexit, os
		def test_crash(): os.kill(os.getpid(), 9)
		def test_exit(): os._exit(0)
		def test_late(): atexit.register(os._exit, 3)
	END
	echo stale >"$FLAKEGUARD_REPORT"
	gives 1 tests.test_a::test_crash
	[ ! -s "$FLAKEGUARD_REPORT" ]
	gives 125 tests.test_a::test_exit
	gives 125 tests.test_a::test_late
	contains "$output" 'exited with 3'
}

@test "a missing id or framework is named" {
	touch tests/test_a.py
	gives 125 ''
	contains "$output" usage
	FLAKEGUARD_RUNNER_COMMAND=no-such-pytest gives 125 tests.test_a::test_a
	contains "$output" 'no-such-pytest is not installed'
}

@test "it lists the project's tests, and runs chosen ones first in the same process" {
	printf '[pytest]\naddopts = -x -m "not harmful"\nmarkers = harmful\n' >pytest.ini
	cat >tests/test_a.py <<-'END'
		import os, pytest
		def test_victim(): assert "DIRTY" not in os.environ
		@pytest.mark.harmful
		def test_exit(): os._exit(1)
		class TestK:
		    @pytest.mark.parametrize("x", ["a::b/c.py"])
		    def test_broken(self, x): assert False
	END
	printf 'import os\nos.environ["DIRTY"] = "1"\ndef test_b(): pass\n' >tests/v1.2/test_b.py
	local victim=tests.test_a::test_victim broken='tests.test_a.TestK::test_broken[a::b/c.py]' dirty=tests.v1.2.test_b::test_b
	same "$(lists $victim)" "$victim|$broken|$dirty"
	gives_after "$broken|tests.gone::test" 0 $victim
	same "$(earlier)" "$broken"
	gives_after "$dirty|$broken" 1 $victim
	same "$(earlier)" "$dirty|$broken"
	same "$(grep -o 'test_[a-z]*' "$RAN" | paste -sd ' ' -)" 'test_b test_b test_a test_broken test_a test_victim'
	gives_after tests.test_a::test_exit 125 $victim
	same "$(earlier)" 'no answer'
}

@test "an id without its secret runs the test that has the secret, and is judged by that one" {
	cat >tests/test_a.py <<-'END'
		import pytest
		def test_first(): pass
		@pytest.mark.parametrize("url", ["db://app:good-pw@db", "db://app:bad-pw@db", "db://other:pw@db"])
		def test_db(url): assert "bad" not in url
	END
	run -1 "$(python_with pytest)" -m pytest --junitxml=full.xml
	{ read -r first && read -r good && read -r bad && read -r other; } < <(column_of test --stored-ids full.xml)
	lacks "$good$bad" -pw
	gives 0 "$good"
	gives 1 "$bad"
	gives 125 'tests.test_a::test_db[db://app:[redacted-aaaa]@db]'
	gives_after "$first" 0 "$other"
	same "$(earlier)" "$first"
}

@test "a repeated test shares its class's set-up, and not its own instance" {
	cat >tests/test_a.py <<-'END'
		class TestCart:
		    @classmethod
		    def setup_class(cls): cls.items = []
		    def test_shared(self):
		        self.items.append(1)
		        assert self.items == [1]
		    def test_own(self):
		        assert not hasattr(self, "seen")
		        self.seen = True
	END
	run -1 fg-audit -n 1 --runner pytest --under repeat=2 --test tests.test_a.TestCart::test_shared
	contains "$output" 'assert [1, 1] == [1]'
	run -0 fg-audit -n 1 --runner pytest --under repeat=2 --test tests.test_a.TestCart::test_own
}
