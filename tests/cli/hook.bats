#!/usr/bin/env bats
# The pytest hook, under real pytest.

load common

setup_file() {
	PYTHON=$(python_with pytest)
	export PYTHON
	# A copy, compiled once for all the runs.
	cp "${FG_BUILD:-$ROOT/build}/share/flakeguard/hooks/flakeguard_pytest.py" "$BATS_FILE_TMPDIR"
	"$PYTHON" -m compileall -q "$BATS_FILE_TMPDIR"
}

setup() {
	common_setup
	unset "${!FLAKEGUARD_@}" "${!PYTEST_@}" "${!CI_@}" "${!BUILDKITE_@}" CHANGE_TARGET
	export PYTHONPATH=$BATS_FILE_TMPDIR PYTEST_DISABLE_PLUGIN_AUTOLOAD=1
	export PYTHONDONTWRITEBYTECODE=1 GIT_CONFIG_GLOBAL=/dev/null RUNS=$PWD/runs
	mkdir -p project/.flakeguard/quarantine
	cd project || return
	cat >test_net.py <<-'END'
		import os, pytest
		ALONE = "FLAKEGUARD_RERUN" in os.environ
		MODE = os.environ.get("MODE", "").split()

		@pytest.fixture
		def server():
		    yield
		    assert ALONE or "teardown" not in MODE, "port 80 is busy"

		@pytest.mark.parametrize("name", ["a b::[é]"])
		def test_retry(server, name):
		    print("retry", file=open(os.environ["RUNS"], "a"))
		    if ALONE and "skip" in MODE:
		        pytest.skip()
		    if "warn" in MODE:
		        return __import__("warnings").warn("old")
		    if "broken" in MODE or not ALONE:
		        raise TimeoutError("no reply after 30 ms")

		def test_other():
		    print("other", file=open(os.environ["RUNS"], "a"))
		    if "crash" in MODE:
		        os._exit(3)
		    if "interrupt" in MODE:
		        raise KeyboardInterrupt
		    if "exit" in MODE:
		        pytest.exit("enough", 1)
		    assert "other" not in MODE
	END
	list 'issue=#7'
	git init -q -b main
	commit
}

list() {
	printf 'test_net::test_retry[a b::[\\\\xe9]]\t%b\n' "$1" >.flakeguard/quarantine/retry.txt
}

commit() {
	git add -A
	git -c user.name=test -c user.email=test@example.com commit -qm change
}

suite() {
	"$PYTHON" -m pytest -q --assert=plain --tb=line -p flakeguard_pytest "$@"
}

verdict() {
	same "${lines[${#lines[@]} - 1]}" "flakeguard: $1"
}

agrees() {
	"$PYTHON" "$ROOT/tests/cli/hook-agrees.py" "$@"
}

@test "it passes the table of matching cases that fg-screen passes" {
	agrees table "$ROOT/tests/cli/fixtures/excuses.tsv"
}

@test "its signatures are the programs' on seeded messages" {
	agrees random 1 600
}

@test "it clears ids and messages of secrets as the programs do" {
	agrees secrets 1 300
}

@test "a test with a secret in its id is excused by a line with or without the secret" {
	cat >test_net.py <<-'END'
		import os, pytest
		@pytest.mark.parametrize("url", ["db://app:pw-one@db", "db://app:pw-two@db"])
		def test_db(url):
		    if "one" in url and "FLAKEGUARD_RERUN" not in os.environ:
		        raise OSError("no " + url)
	END
	export FLAKEGUARD_BASE=none
	run -1 suite --junitxml=../report.xml
	fg-junit2tsv --run 1 ../report.xml | fg-stats |
		jq -r 'select(.signatures[0]) | "\(.test)\tsignature=\(.signatures[0].signature)"' >.flakeguard/quarantine/retry.txt
	lacks "$(cat .flakeguard/quarantine/retry.txt)" pw-one
	run -0 suite
	lacks "$(grep '^flakeguard:' <<<"$output")" pw-one
	printf 'test_net::test_db[db://app:pw-one@db]\tsignature=1:%s\n' \
		"$(short_hash 'OSError: no db://app:pw-one@db')" >.flakeguard/quarantine/retry.txt
	run -0 suite
	echo 'test_net::test_db[db://app:pw-two@db]' >.flakeguard/quarantine/retry.txt
	run -1 suite
}

@test "its signatures are the programs' on real messages" {
	needs_shared
	agrees messages "$SHARED/data/pulsar-messages/messages.tsv.xz"
}

@test "a quarantined flake is excused after one run alone, and the report keeps its failure" {
	run -0 suite --junitxml=report.xml
	contains "$output" "1 failed, 1 passed"
	contains "$output" "excused: test_net::test_retry[a b"
	verdict "succeeded, with 1 quarantined and tracked"
	same "$(xargs <"$RUNS")" "retry other retry"
	same "$(fg-junit2tsv report.xml | grep -cE $'\t(fail|pass)\t')" 2
	contains "$(fg-junit2tsv report.xml)" "TimeoutError: no reply"
}

@test "every failure of a test must have a listed signature, as the programs compute it" {
	export MODE=teardown
	list signature=1:c9b407e34165e9fe
	commit
	run -1 suite --junitxml=../report.xml
	contains "$output" "failed in a new way"
	list "$(fg-junit2tsv --run 1 ../report.xml | fg-stats |
		jq -r 'select(.kind == "test") | [.signatures[] | "signature=" + .signature] | @tsv')"
	commit
	run -0 suite
	verdict "succeeded, with 1 quarantined"
}

@test "a quarantined test that never passes alone, with the options that broke it, is red" {
	MODE=warn run -1 suite -W error::UserWarning
	contains "$output" "failed all 3 runs alone"
	MODE=skip run -1 suite
	contains "$output" "could not run alone"
}

@test "a failure outside the list or its cells is red" {
	list 'cell=windows-*'
	commit
	MODE=other GITHUB_JOB=linux run -1 suite
	contains "$output" "red: test_net::test_other: it is not quarantined"
	contains "$output" "only in other cells; this is 'linux'"
	verdict "failed, with 2 to fix"
	MODE=other GITHUB_JOB=linux FLAKEGUARD_CELL=windows-11 run -1 suite
	verdict "failed, with 1 to fix"
}

@test "a line that the change loosens excuses nothing, unless it changes nothing else" {
	list cell=windows
	commit
	git checkout -qb work
	list ''
	commit
	run -0 suite --junitxml=report.xml
	echo 'retries = 0' >settings.py
	run -1 suite
	contains "$output" "this change adds or loosens its quarantine line"
}

@test "without the base or with a bad list it stays red and says why" {
	GITHUB_BASE_REF=release run -1 suite
	contains "$output" "no common commit with release"
	list cel=linux
	run -1 suite
	contains "$output" "retry.txt:1: bad field 'cel=linux'"
}

@test "a flood of quarantined failures is red without a re-run" {
	printf 'import pytest\n@pytest.mark.parametrize("n", range(50))\ndef test_n(n):\n    assert 0\n' >test_many.py
	printf 'test_many::test_n[%d]\n' {0..49} >.flakeguard/quarantine/many.txt
	run -1 suite
	contains "$output" "over 50 quarantined tests failed"
}

@test "nothing is excused in a run that was cut short or did not collect" {
	run -1 suite -x
	verdict "failed, and nothing is excused: the run was cut short"
	MODE=interrupt run -2 suite
	contains "$output" "cut short"
	MODE='exit' run -1 suite
	contains "$output" "cut short"
	echo 'import absent' >test_absent.py
	run -1 suite --continue-on-collection-errors
	contains "$output" "there was a collection error"
}

@test "another plugin's failure stands, however it is raised" {
	cat >conftest.py <<-'END'
		import os, pytest
		MODE = "" if "FLAKEGUARD_RERUN" in os.environ else os.environ["MODE"]

		@pytest.hookimpl(hookwrapper=True)
		def pytest_runtestloop(session):
		    yield
		    session.testsfailed += MODE == "floor"

		def pytest_sessionfinish(session, exitstatus):
		    if MODE == "late" and exitstatus == 0:
		        session.exitstatus = 1
	END
	for mode in floor late; do
		MODE=$mode run -1 suite
		contains "$output" "something other than a test failed the run"
	done
}

@test "it stands aside for fg-test and for a re-run" {
	MODE=broken FLAKEGUARD_RERUN=1 run -1 suite
	contains "$output" "1 failed"
	lacks "$output" "flakeguard:"
	FLAKEGUARD_SCREENED=1 run -1 suite
	contains "$output" "1 failed"
	lacks "$output" "flakeguard:"
}

@test "under xdist a flake is excused, but not beside a crashed worker" {
	"$PYTHON" -c 'import xdist' || skip "pytest-xdist is not installed"
	run -0 suite -p xdist.plugin -n 2
	verdict "succeeded, with 1 quarantined and tracked"
	MODE=crash run -1 suite -p xdist.plugin -n 1
	verdict "failed, and nothing is excused: an xdist worker crashed"
}

@test "a flake that the change pollutes, makes far likelier or may never excuse is red" {
	cat >test_net.py <<-'END'
		import os
		def test_luck():
		    with open(os.environ["RUNS"], "a") as runs:
		        turn = runs.tell()
		        runs.write("x")
		    assert "LOCKED" not in os.environ and str(turn) not in os.environ["MODE"].split()
	END
	printf 'test_net::test_luck\trate=5%%\n' >.flakeguard/quarantine/retry.txt
	commit
	printf 'import os\ndef test_lock():\n    os.environ["LOCKED"] = "1"\n' >test_a.py
	MODE='' run -1 suite
	contains "$output" "failed all 3 runs after the tests that the change touches"
	rm test_a.py "$RUNS"
	touch net.py
	MODE='0 1 2' run -1 suite
	contains "$output" "quarantined at 5%, but failed 2 of 3 reruns"
	rm "$RUNS"
	MODE=0 run -0 suite
	rm "$RUNS"
	echo 'never-quarantine = *luck' >.flakeguard/config
	MODE=0 run -1 suite
	contains "$output" "never-quarantine names it"
}

@test "the old settings are read through a link" {
	echo 'never-quarantine = test_net::*' >strict
	ln -s ../strict .flakeguard/config
	commit
	: >strict
	run -1 suite
	contains "$output" "never-quarantine names it"
}

@test "a line that names a package holds only in that package's folder" {
	printf '%s\n' 'test_net::test_retry[a b::[\\xe9]][in other]' >.flakeguard/quarantine/retry.txt
	FLAKEGUARD_BASE=none run -1 suite
	printf '%s\n' 'test_net::test_retry[a b::[\\xe9]][in project]' >.flakeguard/quarantine/retry.txt
	FLAKEGUARD_BASE=none run -0 suite
	echo 'never-quarantine = test_net::*9]]' >.flakeguard/config
	FLAKEGUARD_BASE=none run -1 suite
}
