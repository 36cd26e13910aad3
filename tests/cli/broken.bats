#!/usr/bin/env bats
# Failures that are the base's too: how the job sorts them, and what allow-broken excuses.
# shellcheck disable=SC2030,SC2031,SC2034 # each test has its own variables, which row() reads

load common
load screen

BROKEN=tests.test_cart::test_total
ERROR='KeyError: total'

# mainline STATUS...: a run of main for each, at commits whose last is the base.
mainline() {
	local RUN=0 BRANCH=main COMMIT status
	{
		echo "$COLUMN_NAMES"
		for status; do
			RUN=$((RUN + 1)) COMMIT=${RUN}abcdef0
			[ "$RUN" != $# ] || COMMIT=${BASE-$(git rev-parse main)}
			row "$BROKEN" "$status" "${MESSAGE-$ERROR}"
			row tests.test_cart::test_later "$([ "$status" = pass ] && echo pass || echo "${LATER-pass}")"
			others
		done
	} >../history.tsv
}

# Main is broken, and a branch edits the README.
pull_request() {
	echo 'allow-broken = yes' >.flakeguard/config
	commit
	git checkout -qb topic
	echo more >README.md
	commit
	mainline pass pass fail fail
	MORE=$(row tests.test_cart::test_later pass) results "$BROKEN" fail "$ERROR"
}

judged() {
	decides "$1" --history ../history.tsv --base main --config .flakeguard/config "${@:2}"
}

summary() {
	jq -c "select(.kind == \"summary\").screen | $1" ../records
}

stays_red_because() {
	judged 'red failing' "${@:2}" && contains "$(jq -r '.screen.why // empty' ../records)" "$1"
}

@test "a break of the base is named with its range, is not to fix, and is green only if allowed" {
	pull_request
	judged 'green broken'
	same "$(summary .line)" '"succeeded, with 1 already broken on main"'
	judged 'red failing' --allow-broken=no
	same "$(summary '[.to_fix, .also_red]')" "[[],[\"$BROKEN\"]]"
	GITHUB_ACTIONS=true run -1 fg-screen --history ../history.tsv --base main ../run.tsv --allow-broken=no
	contains "$output" $'Already broken on main:\n'"BROKEN $BROKEN (broke in 2abcdef..3abcdef)"
	contains "$output" '::error title=FlakeGuard::failed'
	same "${lines[-1]}" 'failed, though probably not because of this change: 1 already broken on main'

	MORE=$(row tests.test_cart::test_later fail 'ValueError: new') results "$BROKEN" fail "$ERROR"
	judged 'red failing broken'
	same "$(summary '[.to_fix, .line]')" '[["tests.test_cart::test_later"],"failed, with 1 to fix, 1 already broken on main"]'
}

@test "only the base's own run in that cell, failing in the same way, shows it" {
	pull_request
	MESSAGE='OSError: disk' mainline pass fail
	stays_red_because 'failed in another way at the base'
	same "$(summary .to_fix)" "[\"$BROKEN\"]"
	mainline fail fail pass
	stays_red_because 'passed at the base'
	CELL=windows mainline pass fail
	judged 'red failing'
	BASE=9abcdef0 mainline pass fail fail
	judged 'red failing'
	# A flake may have failed at the base by chance.
	mainline fail pass pass fail
	judged 'red failing'
	mainline fail pass fail fail fail
	judged 'green broken failing_streak'
	MESSAGE='' mainline pass fail
	results "$BROKEN" fail ''
	judged 'red failing'
}

@test "allow-broken holds neither on the mainline nor in a merge queue" {
	pull_request
	CI=true GITHUB_BASE_REF=main judged 'green broken'
	CI=true stays_red_because 'only to a pull request'
	GITLAB_CI=true CI_MERGE_REQUEST_TARGET_BRANCH_NAME=main CI_MERGE_REQUEST_EVENT_TYPE=merge_train \
		stays_red_because 'merge queue'
	BRANCH=gh-readonly-queue/main/pr-7-abc results "$BROKEN" fail "$ERROR"
	stays_red_because 'merge queue'
	BRANCH=main results "$BROKEN" fail "$ERROR"
	stays_red_because 'only to a pull request'
	BRANCH='' results "$BROKEN" fail "$ERROR"
	git checkout -q main
	echo more >README.md
	stays_red_because 'only to a pull request'
}

@test "a change cannot switch allow-broken on for itself" {
	pull_request
	git checkout -q main
	: >.flakeguard/config
	commit
	mainline pass fail
	git checkout -qb settings
	echo 'allow-broken = yes' >.flakeguard/config
	judged 'red failing'
	echo more >README.md
	judged 'red failing'
	git checkout -q .flakeguard
	echo 'run: fg-test --allow-broken -- pytest' >ci.yml
	commit
	stays_red_because 'edits a line that sets it' --allow-broken
}

@test "a broken test is not excused where it could hide the change's own fault" {
	pull_request
	judged 'red failing never_quarantine' --never-quarantine '*total'
	judged 'unknown unexplained_status broken' --status 139
	echo '# more' >>shop/prices.py
	stays_red_because 'touches shop/prices.py'
	same "$(summary .to_fix)" '[]'
	echo '# more' >>tests/test_cart.py
	stays_red_because 'edits its file'
	same "$(summary .to_fix)" "[\"$BROKEN\"]"
	git checkout -q .

	LATER=skip mainline pass fail fail
	MORE=$(row tests.test_cart::test_later skip) results "$BROKEN" fail "$ERROR"
	stays_red_because 'kept other tests from running'
	{ echo "$COLUMN_NAMES" && others && row "$BROKEN" fail "$ERROR"; } >../run.tsv
	stays_red_because 'kept other tests from running'
	{ echo "$COLUMN_NAMES" && row "$BROKEN" fail "$ERROR"; } >../run.tsv
	echo '# more' >>shop/other.py
	decides 'red few_tests failing' --history ../history.tsv --base main --allow-broken
	contains "$(cat ../records)" 'no test passed'

	BROKEN=adds
	mainline pass fail
	results adds fail "$ERROR"
	echo more >tests/cart.bats
	stays_red_because 'file is unknown'
}

@test "a change that makes a broken test fail with other numbers is not excused" {
	pull_request
	MESSAGE='assert 20 == 10, at 0x7f10' mainline pass fail
	results "$BROKEN" fail 'assert 77 == 10, at 0x7f10'
	judged 'green broken'
	echo '# more' >>shop/other.py
	stays_red_because 'other numbers'
	same "$(summary .to_fix)" '[]'
	cat >../fails <<-'END'
		#!/bin/sh
		echo '<testsuite><testcase classname="tests.test_cart" name="test_total"><failure message="assert 77 == 10, at 0x7f30"/></testcase></testsuite>' >"$FLAKEGUARD_REPORT"
		exit 1
	END
	chmod +x ../fails
	touch ../run.tsv
	run -1 fg-screen --history ../history.tsv --base main ../run.tsv -- ../fails {}
	same "${lines[-1]}" 'failed, with 1 to fix'
	fg-sweep --store ../store ../history.tsv >/dev/null
	mkdir ../small
	cp -R ../store/baseline ../small
	run -1 fg-screen --store ../small --base main --allow-broken ../run.tsv
	contains "$output" 'other numbers'
	results "$BROKEN" fail 'assert 20 == 10, at 0x7f20'
	run -0 fg-screen --store ../small --base main --allow-broken ../run.tsv
	judged 'green broken'
	echo '# more' >>shop/prices.py
	results "$BROKEN" fail 'assert 77 == 10, at 0x7f10'
	stays_red_because 'other numbers'
	same "$(summary .to_fix)" "[\"$BROKEN\"]"
}

@test "a run at the base is no proof if the change may undo a fix that is not yet stored" {
	local broken
	pull_request
	broken=$(git rev-parse main)
	git checkout -q main
	echo '# mended' >>shop/other.py
	commit
	git checkout -qb undo
	BASE=$broken mainline pass fail
	# As with an editable install, the test fails wherever it is run.
	printf '#!/bin/sh\necho "%s"\nexit 1\n' "$ERROR" >../fails
	chmod +x ../fails
	echo '# more' >shop/unrelated.py
	touch ../run.tsv
	run fg-screen --history ../history.tsv --base main --allow-broken ../run.tsv -- "$PWD/../fails" {}
	contains "$output" 'running the failed tests at the base'
	git checkout -q "$broken" shop/other.py
	touch ../run.tsv
	run -1 fg-screen --history ../history.tsv --base main --allow-broken ../run.tsv -- "$PWD/../fails" {}
	lacks "$output" 'at the base'
	contains "$output" 'the base may be mended'
	same "${lines[-1]}" 'failed, with 1 to fix'
}

@test "a marked report holds no secret of the report that it copies" {
	commit
	echo '<testsuite><testcase name="a"><failure message="&lt;b&amp; hunter2hunter2"><![CDATA[<i> hunter2hunter2]]></failure><system-out>&amp;lt; hunter2hunter2</system-out></testcase></testsuite>' >../report
	DEPLOY_TOKEN=hunter2hunter2 run -1 fg-test --marked-report ../marked.xml -- sh -c 'cp ../report a.xml; exit 1'
	lacks "$(cat ../marked.xml)" hunter2
	contains "$(cat ../marked.xml)" 'message="&lt;b&amp; [redacted]"'
	contains "$(cat ../marked.xml)" '<system-out>&amp;lt; [redacted]<'
}

@test "history's call sorts a failure, with its doubt, and never makes it green" {
	pull_request
	BASE=9abcdef0 mainline pass pass fail fail fail
	judged 'red failing failing_streak'
	same "$(summary '[.to_fix, .also_red]')" "[[],[\"$BROKEN\"]]"
	run -1 fg-screen --history ../history.tsv --base main <../run.tsv
	contains "$output" $'Probably already broken on main:\n'"BROKEN $BROKEN (broke in 2abcdef..3abcdef, "
	contains "$output" '% chance that it is new)'
	echo '# more' >>tests/test_cart.py
	judged 'red failing failing_streak'
	same "$(summary .to_fix)" "[\"$BROKEN\"]"
	git checkout -q .

	# shellcheck disable=SC2046 # a word for each run
	BASE=9abcdef0 mainline $(printf 'pass pass pass pass fail %.0s' {1..8}) pass pass
	judged 'red failing'
	same "$(summary '[.to_fix, .line]')" '[[],"failed, though probably not because of this change: 1 known flake not excused"]'
	answers 1
	touch ../run.tsv
	judged 'red failing' --runner ../alone --allow-broken=no
	same "$(summary .to_fix)" "[\"$BROKEN\"]"

	# shellcheck disable=SC2046
	BASE=9abcdef0 mainline $(printf 'pass fail %.0s' {1..15}) pass fail fail fail
	sed -i.old -E '/^3[34][^0-9]/s/KeyError: total/OSError: disk/' ../history.tsv
	judged 'red failing failing_streak'
	contains "$(summary .line)" 'this change: 1 already broken on main'
}

@test "an outage is told apart, from a store or from its baseline alone" {
	local store
	commit
	git checkout -qb topic
	echo more >README.md
	# shellcheck disable=SC2046 # a word for each run
	mainline $(printf 'pass %.0s' {1..30}) fail
	awk -F '\t' -v OFS='\t' '{ print $0, NR == 1 ? "time" : sprintf("2026-05-%02dT10:00:00Z", $1) }' \
		../history.tsv >../dated.tsv
	fg-sweep --store ../store ../dated.tsv >/dev/null
	mkdir ../small
	cp -R ../store/baseline ../small
	{
		echo "$COLUMN_NAMES"
		row "$BROKEN" fail "$ERROR"
		row tests.test_cart::test_later pass
		for name in a b c d e f; do row "tests.test_rest::test_$name" error 'OSError: [Errno 28] No space left on device'; done
	} | awk '{ print $0 "\t" (NR == 1 ? "time" : "2026-06-01T10:00:00Z") }' >../run.tsv
	for store in store small; do
		run -1 fg-screen --store "../$store" --base main ../run.tsv
		contains "$output" $'Probably an outage:\nOUTAGE tests.test_rest::test_a ('
		same "${lines[-1]}" 'failed, though probably not because of this change: 1 already broken on main, 6 from an outage'
	done
}

@test "a known flake is shown with its rate, ticket and owner" {
	printf '* @all\n/tests/test_net.py @shop/net\n' >CODEOWNERS
	commit
	results "$LISTED" fail
	run -0 fg-screen --history ../history.tsv --base main ../run.tsv
	contains "$output" "quarantined $LISTED (#41, fails 25% of the time, @shop/net)"
	results "$FLAKY" fail
	mkdir ../store
	printf '%s\n' 'a damaged line' '{"v":1,"test":"'"$FLAKY"'","outcome":"tracked","type":"tracking","number":7}' \
		>../store/ledger.jsonl
	run -0 fg-screen --history ../history.tsv --store ../store --base main --runner ../alone ../run.tsv
	contains "$output" "flake $FLAKY (#7, fails 25% of the time, @all)"
	echo '{"v":1,"outcome":"closed_by_human","type":"tracking","number":7}' >>../store/ledger.jsonl
	run -0 fg-screen --history ../history.tsv --store ../store --base main --runner ../alone ../run.tsv
	lacks "$output" '#7'
}

@test "pytest: with no history the test is run at the base, and the marked report agrees" {
	local python suite
	python=$(python_with pytest)
	suite=("$python" -m pytest -q --junitxml=junit.xml)
	export PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 PYTHONDONTWRITEBYTECODE=1
	echo '[pytest]' >pytest.ini
	echo old >NOTES.md
	cat >tests/test_cart.py <<-'END'
		import pathlib
		def test_total(): {}["total"]
		def test_notes(): assert (pathlib.Path(__file__).parent.parent / "NOTES.md").read_text() == "old\n"
	END
	pull_request
	run -0 fg-test --marked-report ../marked.xml -- "${suite[@]}"
	same "${lines[-1]}" 'succeeded, with 1 already broken on the base branch'
	contains "$(cat ../marked.xml)" '<skipped message="Excused by FlakeGuard: already broken'
	contains "$(cat ../marked.xml)" 'errors="0" failures="0" skipped="1" tests="2"'
	lacks "$(cat ../marked.xml)" '<failure'
	same "$(column_of status ../marked.xml)" "$(column_of status junit.xml)"
	same "$(column_of message ../marked.xml)" "$(column_of message junit.xml)"
	same "$(column_of status --run 1 ../marked.xml junit.xml)" "$(column_of status junit.xml)"

	run -1 fg-test --runner pytest -- sh -c "${suite[*]} && ./lint"
	contains "$output" "nothing shows that the failed tests are the suite's only fault"
	echo new >NOTES.md
	run -1 fg-test --allow-broken=no -- "${suite[@]}"
	contains "$output" 'It passed when run at the base'
	same "${lines[-1]}" 'failed, with 1 to fix, 1 already broken on the base branch'

	# The job's packages may hold a change to code, so a failure in the worktree shows nothing.
	git checkout -q NOTES.md
	echo '# more' >>shop/other.py
	run -1 fg-test -- "${suite[@]}"
	lacks "$output" 'at the base'
}

@test "pytest: beside a broken test, a flake that needs the suite run again is still proved" {
	local python
	python=$(python_with pytest)
	export PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 PYTHONDONTWRITEBYTECODE=1 OUT=$BATS_TEST_TMPDIR
	echo "$LISTED" >"$LIST"
	echo 'def test_total(): {}["total"]' >tests/test_cart.py
	# It passes only after the first test has, and so never alone.
	cat >tests/test_net.py <<-'END'
		import os, pytest
		ready = []
		def test_first(): ready.append(1)
		def test_retry():
		    if not ready: pytest.skip("needs the first")
		    if not os.path.exists(os.environ["OUT"] + "/flaked"):
		        open(os.environ["OUT"] + "/flaked", "w")
		        raise TimeoutError("no answer")
	END
	pull_request
	run -0 fg-test -- "$python" -m pytest -q
	contains "$output" 'running the suite again'
	same "${lines[-1]}" 'succeeded, with 1 already broken on the base branch, 1 quarantined'

	# Any other failure in that second run is no proof.
	rm ../flaked
	git checkout -q main
	printf 'def test_last():\n    assert not os.path.exists(os.environ["OUT"] + "/ran")\n    open(os.environ["OUT"] + "/ran", "w")\n' >>tests/test_net.py
	commit
	git checkout -qb other
	echo more >README.md
	run -2 fg-test -- "$python" -m pytest -q
	contains "$output" 'test_last failed when the suite was run again'
}

@test "a marked report is made of any format, and lists a problem of the run" {
	printf 'waits\n' >"$LIST"
	commit
	printf '1..3\nok 1 adds\nnot ok 2 waits\nnot ok 3 <breaks> \033\n' >../printed
	run -1 fg-test --quarantine-reruns 0 --reports - --marked-report ../marked.xml -- sh -c 'cat ../printed; exit 1'
	contains "$(cat ../marked.xml)" '<testsuites tests="3" failures="1" errors="0" skipped="1">'
	same "$(column_of status ../marked.xml | xargs)" 'pass fail fail'
	run -2 fg-test --marked-report ../marked.xml -- false
	contains "$(cat ../marked.xml)" '<error message="could not tell'
	run -2 fg-test --marked-report ../marked.xml --history ../none-such -- sh -c 'cat ../printed >a.tap; exit 1'
	[ ! -e ../marked.xml ]
	run -2 fg-test --marked-report .. -- true
	contains "$output" 'needs the path of a file'
}
