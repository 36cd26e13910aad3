#!/usr/bin/env bats
# shellcheck disable=SC2016 # the checks are shell commands of their own

load common

# The project: src/value must say "good". fix.patch sees to that.
setup_file() {
	export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_SYSTEM=/dev/null
	mkdir -p "$BATS_FILE_TMPDIR"/project/{src,tests}
	cd "$BATS_FILE_TMPDIR/project" || return
	git init -q --template=
	printf 'one\nbad\nthree\n' >src/value
	echo '{ read -r _ && read -r word; } <src/value && [ "$word" = good ]' >check.sh
	echo 'assert True' >tests/test_a.py
	commit
}

setup() {
	common_setup
	export OUT=$PWD TMPDIR=$PWD/tmp
	mkdir tmp
	cp -R "$BATS_FILE_TMPDIR/project" .
	cd project || return
	hunk='@@ -1,3 +1,3 @@\n one\n-bad\n+good\n three\n'
	printf '%b' "--- a/src/value\n+++ b/src/value\n$hunk" >../fix.patch
}

commit() {
	git add -A
	git -c user.name=Tester -c user.email=tester@example.invalid commit -qm "${1:-Start}"
}

# Moves the checkout's changes to ../fix.patch.
take_patch() {
	git add -Af
	git diff --cached --binary -M >../fix.patch
	git reset -q --hard
}

# verify STATUS ARGUMENT...: unless RULE_OUT is set, five passes will do.
verify() {
	local code=0
	output=$(fg-verify --patch "$OUT/fix.patch" --rule-out "${RULE_OUT:-0.65}" "${@:2}" 2>"$OUT/said") || code=$?
	stderr=$(<"$OUT/said")
	same "$code" "$1" || { echo "$stderr" && return 1; }
}

field() {
	jq -rc "$1" <<<"$output"
}

# ends "RESULT and each stage's status" PART-OF-WHY
ends() {
	local said
	said=$(field '([.result, .stages[].status] | join(" ")) + ": " + .why')
	contains "$said" "$1: "
	contains "$said" "$2"
}

# applies PATCH: it changes src/value, which is protected here so that nothing need run.
applies() {
	printf '%b' "$1" >"$OUT/fix.patch"
	verify 1 --target false --protect value
	contains "$output" '"files":["src/value"]'
}

@test "a fix is verified in worktrees with a setup each, and the checkout is left alone" {
	echo unsaved >>src/value
	verify 0 --setup 'mkdir built && cp src/value built/' --target 'grep -q good built/*e' \
		--smoke 'find . -name check.sh -exec sh {} \; -print | grep -q .' --invariant true --save-patch ../saved.patch
	ends "verified passed passed passed passed passed passed" "failed 5 of 5 without the patch and passed 5 of 5"
	same "$(field '[.commit, .files, .protected, .test_changes_allowed, [.stages[].runs]]')" \
		"[\"$(git rev-parse HEAD)\",[\"src/value\"],[],false,[0,0,5,5,1,1]]"
	contains "$stderr" "invariant: passed"
	same "$(git status --short)$(ls ../tmp)" " M src/value"
	git checkout -q .
	git apply ../saved.patch
	sh check.sh
}

@test "a flaky target needs more passes, and a rate that is too high does not lower them" {
	flaky='printf x >>runs; read -r calls <runs; [ $((${#calls} % 3)) != 0 ]'
	verify 0 --rate 1 --target ". ./check.sh || { $flaky; }"
	same "$(field '.stages | [.[2].runs, .[2].failures, .[2].runs_after, .[3].runs, .[4].status]')" '[15,5,3,20,"not_run"]'
	verify 1 --rate 10% --target "$flaky" --smoke true
	ends "refuted passed passed passed failed not_run not_run" "failed in run 3 of 44"
}

@test "a target that never fails, stops failing by itself, cannot run or outlasts the budget proves nothing" {
	verify 2 --target true --baseline-runs 3 --rate 50%
	ends "undecided passed passed failed not_run not_run not_run" "passed 7 of 7"
	verify 2 --target 'printf x >>"$OUT/outage"; read -r calls <"$OUT/outage"; [ ${#calls} -gt 5 ]'
	ends "undecided passed passed failed passed not_run not_run" "stopped failing without the patch too"
	verify 2 --target no-such-program
	ends "undecided passed passed not_run not_run not_run not_run" "exited with 127"
	verify 2 --target false --setup 'echo no compiler; false'
	same "$(field '.stages[2] | .why + .output')" "Without the patch, the setup command exited with 1.no compiler"
	verify 2 --target 'sleep 60' --timeout 1 --rerun-budget 1
	same "$(field '.stages[2] | [.status, .failures]')" '["failed",1]'
	contains "$stderr" "raise --rerun-budget"
}

@test "a patch that breaks the setup, or makes the target skip or not run, is not verified" {
	verify 1 --target false --setup '! . ./check.sh'
	ends "refuted passed passed passed failed not_run not_run" "With the patch, the setup command"
	verify 1 --target '. ./check.sh && exit 125'
	contains "$stderr" "no longer runs"
	verify 1 --target '. ./check.sh && echo "1 skipped in 0.01s"'
	contains "$stderr" "more skipped tests"
	verify 2 --target '. ./check.sh || ! echo "1 failed in 0.01s"'
	contains "$stderr" "may have been cut short"
	cat >../runner <<-'END'
		#!/bin/sh
		sh check.sh && echo '<testsuite><testcase classname="a" name="b"><skipped/></testcase></testsuite>' >"$FLAKEGUARD_REPORT"
	END
	chmod +x ../runner
	verify 1 --runner ../runner --test a::b --wrapper env
	contains "$stderr" "its report shows that it was skipped"
}

@test "the smoke check comes before the invariant, and each can refute" {
	verify 1 --target '. ./check.sh' --smoke '! . ./check.sh || exit 127' --invariant true
	ends "refuted passed passed passed passed failed not_run" "smoke check exited with 127"
	verify 1 --smoke 'echo 2 skipped' --invariant 'echo for x=3; false' -- sh check.sh
	ends "refuted passed passed passed passed passed failed" "invariant check exited with 1"
	same "$(field '.stages[5].output')" "for x=3"
	verify 1 --target '. ./check.sh' --smoke '! . ./check.sh || echo "OK (skipped=4)"'
	contains "$stderr" "smoke check tells of more skipped"
	verify 1 --target '. ./check.sh' --smoke '. ./check.sh && echo 1 passed, 1 skipped || ! echo 1 failed, 1 passed'
	contains "$stderr" "smoke check tells of more skipped"
	verify 1 --target '. ./check.sh' --smoke '. ./check.sh && echo 1 passed, 1 skipped || ! echo 1 failed' --invariant false
	ends "refuted passed passed passed passed passed failed" "invariant check exited with 1"
	verify 2 --target '. ./check.sh' --smoke no-such-program
	ends "undecided passed passed passed passed not_run not_run" "with or without the patch"
}

@test "a smoke check that the patch cuts short is no pass" {
	verify 2 --target '. ./check.sh; code=$?; echo "Ran 1 test in 0s"; exit $code' \
		--smoke '. ./check.sh || echo "Ran 9 tests in 0s"'
	ends "undecided passed passed passed passed failed not_run" "smoke check exits with 0 but prints no summary"
}

@test "a fix must hold under the finding's condition, beyond its seed, and for enough passes" {
	local fails='[ "${SEED:-0}" != 8 ] && { . ./check.sh || [ -z "$SEED" ] || ! echo "Error: no $FAULT"; }'
	export FAULT=stock
	verify 2 --baseline-runs 2 --target "$fails"
	verify 0 --under seed=20 --target "$fails"
	same "$(field '[.under, .stages[3].runs]')" '[["seed=20"],10]'
	verify 1 --under seed=6 --target "$fails"
	contains "$stderr" "with --under 'seed=8'"
	jq -nc '{kind: "test", test: "t", finding: {test: "t", by: "fg-audit", time: "2026-01-01T00:00:00Z",
		under: ["seed=20"], message: "Error: no stock"}}' >../record
	echo "$fails" >../target
	git apply ../fix.patch
	run -0 fg-rerun --fixed --rule-out 0.65 ../record -- sh ../target
	FAULT='route to the database server' run -2 fg-rerun --fixed ../record -- sh ../target
	contains "$output" "not as its finding says"
	RULE_OUT=0.1 verify 1 --target '. ./check.sh && printf x >>runs && [ "$(cat runs)" != xxxxxxxx ]'
	contains "$stderr" "failed in run 8 of 44"
}

@test "a runner's suite is compared test by test, and a polluter that is gone is no pass" {
	cat >../runner <<-'END'
		#!/bin/sh
		[ -z "$FLAKEGUARD_LIST" ] || exec ls tests >"$FLAKEGUARD_LIST"
		[ -z "$FLAKEGUARD_RAN" ] || ls tests >"$FLAKEGUARD_RAN"
		. "./tests/$1"
	END
	chmod +x ../runner
	git rm -q tests/test_a.py
	mkdir -p tests
	echo '. ./check.sh' >tests/target
	echo false >tests/broken
	echo '[ ! -e src/fault ]' >tests/other
	commit
	verify 0 --runner ../runner --test target
	contains "$stderr" "breaks none of the suite's 3 tests; some fail"
	git apply ../fix.patch
	git mv tests/broken tests/renamed
	take_patch
	verify 2 --runner ../runner --test target --under after=broken --allow-test-changes
	contains "$stderr" "'broken' did not run before it"
	printf 'one\ngood\nthree\n' | tee src/fault >src/value
	take_patch
	verify 1 --runner ../runner --test target
	contains "$stderr" "other failed in all 5 runs with the patch"
	verify 2 --target '. ./check.sh' --smoke 'echo FAILED old; false'
	verify 1 --target '. ./check.sh' --smoke 'echo FAILED old; . ./check.sh && echo FAILED new; false'
}

@test "a test that is rewritten to agree with a break is run in its old text" {
	cat >../runner <<-'END'
		#!/bin/sh
		[ -z "$FLAKEGUARD_LIST" ] || exec printf 'test_a\ntest_b\n' >"$FLAKEGUARD_LIST"
		[ "$1" = test_b ] || . ./check.sh || exit 1
		[ "$1" = test_a ] || grep -q "== $(cat src/price)" tests/test_a.py
	END
	chmod +x ../runner
	printf 'def test_a():\n    assert good()\ndef test_b():\n    assert price() == %s\n' 2 >tests/test_a.py
	echo 2 >src/price
	commit
	git apply ../fix.patch
	printf 'def test_a():\n    assert good()\ndef test_b():\n    assert price() == %s\n' 3 >tests/test_a.py
	echo 3 >src/price
	take_patch
	verify 2 --runner ../runner --test test_a --allow-test-changes
	contains "$stderr" "rewrites the test test_b, whose old text"
}

@test "a target that passes only in its suite does not refute a patch" {
	cat >../runner <<-'END'
		#!/bin/sh
		[ -n "$FLAKEGUARD_SUITE_REPORTS" ] || exit 1
		mkdir "$FLAKEGUARD_SUITE_REPORTS"
		echo '<testsuite><testcase classname="a" name="b"/></testsuite>' >"$FLAKEGUARD_SUITE_REPORTS/a.xml"
	END
	chmod +x ../runner
	verify 2 --runner ../runner --test a::b
	contains "$stderr" "passes in the suite, but never alone"
}

@test "no flag lets a patch edit expected output or gut the test, and unused code is not refuted" {
	echo 'total = 2' >shop.py
	printf 'import shop\ndef test_total():\n    assert shop.total == 3\n' >tests/test_a.py
	echo 'def judge(test): test()' >tests/kit.py
	echo 3 >wanted
	echo 'echo 2 | cmp - wanted' >compare
	commit
	python=$(python3 -c 'import sys; print(sys.executable)')
	echo 'judge = id' >>tests/kit.py
	take_patch
	verify 1 --allow-test-changes --test test_a::test_total -- "$python" -SBc \
		'import sys; sys.path += ["tests"]; import kit, test_a; kit.judge(test_a.test_total)'
	contains "$stderr" "passes even when it is made to fail at tests/test_a.py:3"
	echo 2 >wanted
	take_patch
	verify 1 --allow-test-changes --target 'sh compare'
	contains "$stderr" "edits expected output, in wanted"
	echo 'total = 3' >shop.py
	take_patch
	verify 2 --target false
	contains "$stderr" "does not load the patched files"
}

@test "a check's script is protected behind make, or a doubled slash" {
	echo true | tee check.sh run-tests.py src/judge >/dev/null
	take_patch
	verify 1 --target 'make check' --smoke 'sh src//judge'
	same "$(field .protected)" '["check.sh","run-tests.py","src/judge"]'
}

@test "a hunk without context goes where it says, and an untracked script may have a space" {
	printf '%b' '--- a/src/value\n+++ b/src/value\n@@ -1,0 +2 @@\n+good\n' >../fix.patch
	cp check.sh 'my own.sh'
	mkdir node_modules
	verify 0 --target '[ -d node_modules ] && . "./my own.sh"'
}

@test "scope goes by what git changed" {
	mkdir qa docs
	echo 1 | tee qa/real docs/notes src/latest.py build.sh gone_test.go >/dev/null
	echo conftest.py >.gitignore
	ln -s qa spec
	printf 'fn f() {}\n#[cfg(test)]\nmod t { a }\n' | tee src/a.rs >src/b.rs
	commit
	git mv tests/test_a.py src/moved.py
	git rm -q gone_test.go
	chmod +x check.sh
	mkdir .FlakeGuard Tests2 src/testing
	echo 2 | tee conftest.py .FlakeGuard/config 'Tests2/TEST_é"x.py' qa/real docs/notes src/latest.py build.sh src/testing/kit >/dev/null
	ln -s /etc src/link
	printf 'fn g() {}\n#[cfg(test)]\nmod t { a }\n' >src/a.rs
	printf 'fn f() {}\n#[cfg(test)]\nmod t {}\n' >src/b.rs
	take_patch
	printf 'protect = docs\nprotect = !src/testing\n' >../config
	verify 1 --config ../config --target 'touch "$OUT/ran"; ./check.sh' --setup 'sh build.sh src/latest.py'
	ends "refuted failed passed not_run not_run not_run not_run" "needs --allow-test-changes"
	same "$(field '.files - .protected')" '["src/a.rs","src/latest.py","src/moved.py","src/testing/kit"]'
	same "$(field '.protected | join(" ")')" \
		'.FlakeGuard/config Tests2/TEST_é"x.py build.sh check.sh conftest.py docs/notes gone_test.go qa/real src/b.rs src/link tests/test_a.py'
	[ ! -e ../ran ]
}

@test "a flag allows changes to tests; untracked scripts and a shared install are no obstacle" {
	echo 'ready=yes' >tests/prepare
	take_patch
	echo '. "$OUT/installed" && [ "$ready" ]' >untracked.sh
	verify 0 --setup 'cat tests/pre* >"$OUT/installed"; true' --target '. ./untracked.sh' --allow-test-changes
	same "$(field '.stages[2].runs_after')" 11
	same "$(field '[.test_changes_allowed, .protected]')" '[true,["tests/prepare"]]'
	contains "$stderr" "was allowed to change tests"
	rm untracked.sh
	echo true >new.sh
	take_patch
	verify 2 --target 'bash -c ". ./new.sh"' --allow-test-changes
	contains "$stderr" "commit the test first"
}

@test "nothing is written through a linked path, or outside the worktree" {
	mkdir deps
	printf '%b' '--- /dev/null\n+++ b/deps/new\n@@ -0,0 +1 @@\n+x\n' >>../fix.patch
	verify 1 --target '. ./check.sh' --link deps --allow-test-changes
	contains "$stderr" "writes deps/new"
	same "$(ls deps)" ""
	printf '%b' '--- /dev/null\n+++ b/../../new\n@@ -0,0 +1 @@\n+x\n' >../fix.patch
	verify 1 --target false
	same "$(ls ../tmp)" ""
}

@test "patches are read as people save them" {
	applies "--- src/value.orig\t2026-01-01 10:00:00\n+++ src/value\t2026-01-02 10:00:00\n$hunk"
	applies "\xef\xbb\xbf--- old/src/value\r\n+++ new/src/value\r\n${hunk//\\n/\\r\\n}"
	applies "--- ./src/value\n+++ ./src/value\n${hunk%\\n}"
	applies "Try:\n\n\`\`\`diff\n--- a/src/value\n+++ b/src/value\n${hunk//,3/,7}\`\`\`\n\n- It is good now.\n"
	contains "$stderr" "after mending its line counts"
	(cd src && applies "--- value\n+++ value\n$hunk")
	printf 'one\r\nbad\r\nthree\r\n' >src/value
	commit
	applies "--- a/src/value\n+++ b/src/value\n$hunk"
	contains "$stderr" "after mending its line ends"
	printf 'one\r\ngood\r\nthree\r\n' >src/value
	commit Mend
	run -1 fg-verify --patch - --revision HEAD~ --target false --protect value < <(git format-patch -1 --stdout)
	contains "$output" '"files":["src/value"]'
}

@test "a patch that is empty or does not apply is refuted, and misuse is refused" {
	printf '%b' "--- a/src/value\n+++ b/src/value\n${hunk/bad/other}" >../fix.patch
	verify 1 --target false
	ends "refuted not_run failed not_run not_run not_run not_run" "patch failed: src/value"
	printf '%b' "--- a/src/value\n+++ b/src/value\n${hunk/good/bad}" >../fix.patch
	verify 1 --target false
	contains "$stderr" "changes nothing"
	: >../fix.patch
	verify 1 --target false
	contains "$stderr" "it is empty"
	printf '2c2\n< bad\n---\n> good\n' >../fix.patch
	verify 1 --target false
	contains "$stderr" "no unified diff"
	printf '\xff\xfed\0' >../wide.patch
	refuses UTF-16 fg-verify --patch ../wide.patch --target false
	refuses "cannot open" fg-verify --patch absent --target false
	refuses "names no commit" fg-verify --patch ../fix.patch --target false --revision absent
	refuses "cannot be empty" fg-verify --patch ../fix.patch --target false --smoke ''
	refuses "give --patch" fg-verify ../fix.patch
	refuses "in quotes" fg-verify --patch ../fix.patch --target sh check.sh
	refuses "say what the patch fixes" fg-verify --patch ../fix.patch --runner pytest
	refuses "takes arguments" fg-verify --patch ../fix.patch --target false --wrapper 'env;'
}

@test "the wrapper runs the setup and every check, and secrets reach none of them" {
	export GITHUB_TOKEN=value-one OPENAI_API_KEY=value-two DB_PASSWORD=value-three
	ODD=ghp_$(printf %036d 0)
	export ODD
	look='[ "$INSIDE" ] && env >>"$OUT/seen"'
	verify 0 --wrapper $'env INSIDE=1\n' --pass-env DB_PASSWORD --setup "$look" --smoke "$look" --invariant "$look" \
		--target "$look && echo \$DB_PASSWORD && sh check.sh"
	same "$(grep -E '^(GITHUB_TOKEN|OPENAI_API_KEY|ODD|DB_PASSWORD)=' ../seen | sort -u)" DB_PASSWORD=value-three
	same "$(field '[.wrapped, .stages[2].output, (["GITHUB_TOKEN", "ODD"] - .withheld)]')" '[true,"[redacted]",[]]'
	verify 2 --target '. ./check.sh' --wrapper false
	contains "$stderr" "The wrapper must run its arguments"
}
