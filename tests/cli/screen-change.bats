#!/usr/bin/env bats
# fg-screen: what a change may do beside a flake, without making any test fail alone.

load common
load screen

# A runner that keeps to the order, and fails after tests.test_cart::test_total.
orderly_runner() {
	cat >../alone <<-'END'
		#!/bin/sh
		echo "$1" >>../calls
		[ -n "$FLAKEGUARD_BEFORE" ] || exit 0
		tee ../before <"$FLAKEGUARD_BEFORE" >"$FLAKEGUARD_RAN"
		! grep -q test_total ../before
	END
}

missing() {
	jq -r '.screen.missing[]? | "\(.how) \(.test)"' ../records
}

@test "without a base nothing is excused, and a run that needs no excuse is green" {
	commit
	results "$LISTED" fail
	GITHUB_BASE_REF=absent decides "unknown no_base excused"
	results "$LISTED" pass
	GITHUB_BASE_REF=absent decides green
	decides green --base absent
}

@test "a test that fails after the change's tests is red, though it passes alone" {
	orderly_runner
	MORE=$(row "$LISTED" fail) results "$FLAKY" pass
	screens "green excused"
	[ ! -e ../before ]
	for path in tests/test_cart.py shop/prices.py; do
		echo "$path" >../changed
		screens "red failing polluted"
		same "$(cat ../before)" "$FLAKY"
	done
	MORE=$(row "$FLAKY" pass) results "$LISTED" fail
	screens "green excused"
}

@test "a runner that cannot keep an order is said so" {
	MORE=$(row "$LISTED" fail) results "$FLAKY" pass
	echo tests/test_cart.py >../changed
	screens "green excused order_unchecked"
}

@test "a rate far above the line's is red, where the change touches what the test exercises" {
	printf '%s\trate=5%%\n' "$LISTED" >"$LIST"
	results "$LISTED" fail
	answers 1 1 0
	screens "green excused"
	echo shop/net.py >../changed
	for luck in '1 1 0' '0 0 1 1 1'; do
		# shellcheck disable=SC2086 # a word for each rerun
		answers $luck
		screens "red failing rate_rose"
	done
	answers 0
	screens "green excused"
	same "$(calls)" 5
	answers 1 0
	screens "green excused"
	MORE=$(row "$LISTED" pass '' 2) results "$LISTED" fail
	answers 1 1
	screens "red failing rate_rose" --status 0
}

@test "a change cannot raise its line's rate" {
	printf '%s\trate=5%%\n' "$LISTED" >"$LIST"
	commit
	printf '%s\trate=90%%\n' "$LISTED" >"$LIST"
	touch shop/net.py
	results "$LISTED" fail
	answers 1 1 0
	screens_in_git "red failing rate_rose"
}

@test "skipped and removed tests are named, and a setting makes that red" {
	results "$FLAKY" skip
	screens green
	same "$(missing)" "skipped $FLAKY"$'\n'"removed $LISTED"
	run -1 fg-screen --history ../history.tsv --changed ../changed --fail-on-missing ../run.tsv
	contains "$output" "MISSING, skipped $FLAKY"
	contains "$output" "failed, with 2 to fix"
	decides "unknown no_history" --fail-on-missing
	past pass skip pass
	screens green --fail-on-missing
}

@test "a test that the base never had is not the change's loss" {
	echo 'def test_total(): pass' >tests/test_cart.py
	commit
	: >tests/test_cart.py
	results
	screens_in_git green
	same "$(missing)" "removed $FLAKY"
	screens_in_git red --min-test-share 0 --fail-on-missing
}

@test "a test that is skipped behind a forgiven failure rules out green" {
	local next=tests.test_net::test_next
	FLAKY=$next past pass fail pass pass
	MORE=$(row "$next" skip) results "$LISTED" fail
	screens "unknown cut_short excused"
	MORE=$(row "$LISTED" fail) results "$next" skip
	screens "green excused"
}

@test "never-quarantine forgives neither an old flake nor a listed one, even if the change lifts it" {
	echo 'never-quarantine = tests.test_cart::*' >.flakeguard/config
	commit
	: >.flakeguard/config
	echo edited >shop/other.py
	results "$FLAKY" fail
	screens_in_git "red failing never_quarantine" --config .flakeguard/config
	results "$LISTED" fail
	screens "red failing never_quarantine" --never-quarantine '*retry'
}

@test "a repeated entry is a retry only if it passed last and the suite exited with 0" {
	echo "$FLAKY" >"$LIST"
	MORE=$(row "$FLAKY" pass) results "$FLAKY" fail
	screens "green excused" --status 0
	screens "red failing twin" --status 1
	MORE=$(row "$FLAKY" fail) results "$FLAKY" pass
	screens "red failing twin" --status 0
}

@test "one line does not cover two tests of one id" {
	MORE=$(row "$LISTED" fail) results "$LISTED" fail
	screens "red failing twin"
	printf 'run\ttest\tstatus\ttry\tfile\tmessage\n1\t%s\tfail\t1\ta.js\t%s\n1\t%s\tpass\t2\tb.js\t\n' "$LISTED" "$TIMEOUT" "$LISTED" >../run.tsv
	decides "red failing twin"
}

@test "a store that was named and is missing is said so" {
	results "$FLAKY" pass
	run -0 fg-screen --store ../stroe ../run.tsv
	contains "$output" "there is no store at ../stroe"
	run -0 fg-screen ../run.tsv
	same "$output" succeeded
}

@test "a report that was cut off shows down a plain pipe" {
	echo '<testsuite><testcase classname="a" name="ok"/></testsuite>' >a.xml
	echo '<testsuite><testcase classname="b" name="bad"><failure/></testcase><testc' >b.xml
	run -2 sh -c 'fg-junit2tsv --run 1 b.xml a.xml | fg-screen'
	contains "$output" "could not tell: a report is incomplete"
	run -0 sh -c 'fg-junit2tsv --run 1 a.xml | fg-screen'
}

@test "under fg-test, a later file that pollutes by being imported is red, and a harmless one costs no second run" {
	local python
	python=$(python_with pytest)
	export PYTHONDONTWRITEBYTECODE=1 PYTEST_DISABLE_PLUGIN_AUTOLOAD=1
	: >tests/test_cart.py
	echo "$LISTED" >"$LIST"
	printf '%s\n' 'import os' 'def test_retry():' '    assert "LOCKED" not in os.environ' \
		'    assert "FLAKEGUARD_RERUN" in os.environ or "UNLUCKY" not in os.environ' >tests/test_net.py
	commit
	echo 'def test_last(): pass' >tests/test_z.py
	UNLUCKY=1 run -0 fg-test -- "$python" -m pytest -q --junitxml=junit.xml
	lacks "$output" "suite again"
	echo 'import os; os.environ["LOCKED"] = "1"' >>tests/test_z.py
	run -1 fg-test -- "$python" -m pytest -q --junitxml=junit.xml
	contains "$output" "such as tests.test_z::test_last"
}

@test "an untracked report is no part of the change, but a framework's settings are" {
	commit
	echo "$FLAKY" >>"$LIST"
	results "$FLAKY" fail
	echo '<testsuites><testsuite/></testsuites>' >junit.xml
	screens_in_git "green excused"
	echo '<phpunit><testsuites/></phpunit>' >phpunit.xml
	decides "red failing own_quarantine" --base main
}

@test "in a shallow checkout, a change with no failure cannot loosen the settings that judge it" {
	echo 'fail-on-missing = yes' >.flakeguard/config
	commit
	git checkout -q -b topic
	: >.flakeguard/config
	echo edit >shop/other.py
	commit
	git clone -q --depth 1 "file://$PWD" ../shallow
	cd ../shallow
	MORE=$(row "$LISTED" pass) results "$FLAKY" skip
	# With no history nothing can be missed, so the job is spared the fetch.
	GITHUB_BASE_REF=main decides green --config .flakeguard/config
	run -1 git rev-parse --quiet --verify origin/main
	GITHUB_BASE_REF=main decides red --config .flakeguard/config --history ../history.tsv
	same "$(missing)" "skipped $FLAKY"
}
