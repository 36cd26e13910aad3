#!/usr/bin/env bats
# fg-test with real pytest: evidence from inside the run, and reruns that are like it.
# shellcheck disable=SC2016 # scripts in single quotes

load common

setup() {
	common_setup
	python=$(python_with pytest)
	export PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 PYTHONDONTWRITEBYTECODE=1 OUT=$PWD
	mkdir -p project/.flakeguard/quarantine project/tests
	cd project || return
	echo tests.test_a::test_flake >.flakeguard/quarantine/list
	echo '[pytest]' >pytest.ini
	echo 'ready = []' >shop.py
	# It fails once. Only "python -m pytest" lets it import shop.
	cat >tests/test_a.py <<-'END'
		import os, pytest, shop
		def test_flake():
		    if not os.path.exists(os.environ["OUT"] + "/flaked"):
		        open(os.environ["OUT"] + "/flaked", "w")
		        raise TimeoutError("no answer")
		    shop.ready.append(1)
		def test_counts_runs():
		    print(file=open(os.environ["OUT"] + "/runs", "a"))
	END
}

# gives STATUS RUNS [PYTEST ARGUMENT...]: RUNS is how often the test after the flake runs.
gives() {
	rm -f "$OUT/flaked"
	: >"$OUT/runs"
	run "-$1" fg-test ${flags[@]+"${flags[@]}"} -- "$python" -m pytest -q "${@:3}"
	same "runs: $(grep -c '' "$OUT/runs")" "runs: $2"
}

needs_plugin() {
	"$python" -c "import $1" 2>/dev/null || skip "$1 is not installed"
}

@test "a flake alone needs no runner, report or second run of the suite" {
	printf 'import pytest\n@pytest.mark.skip\ndef test_off(): pass\ndef test_lacks(): pytest.importorskip("none_such")\n' >tests/test_b.py
	gives 0 1
	contains "$output" '1 quarantined'
	[ -z "$(find . -name '*.xml')" ]
	gives 0 1 tests --junitxml junit.xml
	contains "$(column_of status junit.xml)" fail
}

@test "tests see the environment as it was" {
	cat >tests/test_b.py <<-'END'
		import os
		def test_environment():
		    assert os.environ["PYTHONPATH"] == "lib" and "PYTEST_PLUGINS" not in os.environ
	END
	run -0 fg-test -- env PYTHONPATH=lib "$python" -m pytest
	contains "$output" '1 quarantined'
	lacks "$output" 'suite again'
}

@test "the rerun has the command's variables and options, even a value that is a path" {
	echo 'def pytest_addoption(parser): parser.addoption("--data")' >tests/conftest.py
	cat >tests/test_a.py <<-'END'
		import os
		def test_flake(request):
		    print(request.config.option.data, os.environ["MODE"], file=open(os.environ["OUT"] + "/seen", "a"))
		    assert False
	END
	run -1 fg-test --quarantine-reruns 1 -- env 'MODE=a b' "$python" -m pytest --data tests tests/test_a.py
	same "$(cat "$OUT/seen")" $'tests a b\ntests a b'
}

@test "a stop at the first failure, in the settings, hides nothing and costs nothing" {
	echo 'addopts = --maxfail=1' >>pytest.ini
	gives 0 1
	contains "$output" 'left 1 test unrun'
	echo 'def test_broken(): assert False' >tests/test_b.py
	gives 2 1
	contains "$output" 'tests.test_b::test_broken failed'
	flags=(--quarantine-reruns 0)
	gives 2 0
}

@test "a late hook cannot fail the run unseen" {
	for fault in 'def pytest_sessionfinish(session): session.exitstatus = 1' \
		'def pytest_sessionfinish(): raise OSError("leak")' \
		'def pytest_unconfigure(): raise SystemExit(1)' \
		'def pytest_configure(config): config.add_cleanup(lambda: 1 / 0)'; do
		echo "$fault" >tests/conftest.py
		flags=(--quarantine-reruns 0)
		gives 2 1
	done
}

@test "a hook that checks only runs that passed is given one" {
	printf 'def pytest_sessionfinish(session, exitstatus):\n    if exitstatus == 0: session.exitstatus = %s\n' 1 >tests/conftest.py
	gives 2 2
	printf 'def pytest_sessionfinish(session, exitstatus): print("done")\n' >tests/conftest.py
	gives 0 1
}

@test "a test that is skipped behind the flake must run" {
	printf 'def test_later():\n    if not shop.ready: pytest.skip("not ready")\n    assert False\n' >>tests/test_a.py
	gives 2 2
	sed -i.old 's/not ready/needs test_flake/' tests/test_a.py
	flags=(--quarantine-reruns 0)
	gives 2 1
	contains "$output" 'test_later was skipped because a test failed'
}

@test "a coverage floor counts, unless only the flake's failure broke it" {
	needs_plugin pytest_cov
	local cover=(-p pytest_cov.plugin --cov shop --cov-fail-under 100 --cov-report xml)
	gives 0 1 "${cover[@]}"
	printf 'def total():\n    return 3\n' >>shop.py
	gives 2 2 "${cover[@]}"
	gives 2 2 "${cover[@]}" --no-cov-on-fail
	sed -i.old 's/shop.ready.append(1)/shop.total()/' tests/test_a.py
	gives 0 2 "${cover[@]}"
}

@test "under xdist a flake needs no second run, and a lost file is seen" {
	needs_plugin xdist
	gives 0 1 -p xdist.plugin -n 2
	echo 'import none_such' >tests/test_b.py
	run -1 fg-test -- "$python" -m pytest -p xdist.plugin -n 2
	contains "$output" 'could not collect tests/test_b.py'
}

@test "a script called pytest is not taken for it" {
	printf '#!/bin/sh\n"%s" -m pytest "$@" && false\n' "$python" >pytest
	chmod +x pytest
	run -2 fg-test -- ./pytest --junitxml=junit.xml
	contains "$output" 'though no test failed'
}

@test "a wrapper's own environment decides, though a runner is named" {
	printf '#!/bin/sh\nPYTHONPATH=. "%s" -m pytest --junitxml=junit.xml\n' "$python" >run-tests
	chmod +x run-tests
	FLAKEGUARD_RUNNER_COMMAND="$python -I -m pytest" run -0 fg-test --json --runner pytest -- ./run-tests
	contains "$output" 'passed when the suite was run again'
}
