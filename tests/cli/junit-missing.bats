#!/usr/bin/env bats
# Signs in a JUnit report that it is not the whole story, and things that only look like them.

load common
load junit

FLAKE='<testcase classname="c" name="flake"><failure message="no"/></testcase>'

whole() {
	fg-junit2tsv --strict --run 1 - <<<"$1" >/dev/null
}

# lacking WORDS REPORT: it gives that warning, also in a row, for the end of a plain pipe.
lacking() {
	run -2 fg-junit2tsv --strict --run 1 - <<<"$2"
	contains "$(grep -F '[incomplete report]' <<<"$output")" "$1"
}

@test "an error that shows only in the totals is seen beside a failure" {
	whole "<testsuite failures='1' errors='0'>$FLAKE</testsuite>"
	lacking 'totals count' "<testsuite failures='1' errors='1'>$FLAKE</testsuite>"
	lacking 'totals count' "<testsuites failures='2'><testsuite failures='1'>$FLAKE</testsuite></testsuites>"
	lacking 'totals count' "<testsuites><testsuite>$FLAKE</testsuite><testsuite errors='1'/></testsuites>"
	whole "<testsuite failures='2'><testcase name='a'><failure/><rerunFailure/></testcase></testsuite>"
}

@test "an untitled test is a test, but pytest's entry for an interruption is not" {
	same "$(columns test --strict --run 1 - <<<'<testsuite><testcase classname="" name=""/></testsuite>')" '(unnamed)'
	lacking interrupted "<testsuite>$FLAKE<testcase time='0'/></testsuite>"
	lacking interrupted "<testsuite name='pytest'>$FLAKE<testcase classname='' name=''/></testsuite>"
}

@test "Perl's exit status is an error only if the failed tests do not explain it" {
	perl_report() {
		echo "<testsuite failures='2' errors='${3:-1}'>$FLAKE$FLAKE<system-out>$2</system-out>
			<error message='Dubious, test returned $1 (wstat 512, 0x200)'/></testsuite>"
	}
	whole "$(perl_report 2 1..2)"
	lacking Dubious "$(perl_report 255 1..2)"
	lacking Dubious "$(perl_report 2 'not ok 1')"
	lacking 'totals count' "$(perl_report 2 1..3 2)"
	whole "$(lines 't/a.t .. ' 1..1 'not ok 1' 'Dubious, test returned 1 (wstat 256, 0x100)' Files=1)"
	lacking Dubious "$(lines 't/a.t .. ' 1..1 'not ok 1' 'Dubious, test returned 255 (wstat 65280, 0xff00)' Files=1)"
}

@test "a Go test that ends the process is seen" {
	go_report() {
		echo "<testsuite><property name='go.version'/><testcase name='T'><failure>=== RUN T
$1</failure></testcase></testsuite>"
	}
	whole "$(go_report '    a_test.go:1: panic: expected')"
	lacking panicked "$(go_report 'panic: nil map')"
	lacking panicked "$(go_report 'fatal error: concurrent map writes')"
}

@test "entries that stand for tests that did not run are seen" {
	lacking classMethod "<testsuite>${FLAKE/flake/classMethod}</testsuite>"
	lacking 'before all' "$(cat "$BATS_TEST_DIRNAME/fixtures/json/mocha-hook.xml")"
	lacking load.test.js "$(cat "$BATS_TEST_DIRNAME/fixtures/json/vitest-load.xml")"
	lacking 'pays did not run' "$(cat "$BATS_TEST_DIRNAME/fixtures/json/playwright-serial.xml")"
}

@test "a Go parent that fails only through its subtest is no second failure" {
	screen_parent() {
		echo "<testsuite><testcase classname='p' name='TestCart'><failure message='Failed'>=== RUN TestCart
$2--- FAIL: TestCart (0.00s)</failure></testcase><testcase classname='p' name='$1'><failure/></testcase></testsuite>" |
			fg-junit2tsv --run 1 | fg-screen --quarantine-reruns 0 --quarantine list
	}
	lines p::TestCart/a/b p::TestCarts/a >list
	screen_parent TestCart/a/b ''
	run -1 screen_parent TestCart/a/b $'    cart_test.go:9: wrong total\n'
	run -1 screen_parent TestCarts/a ''
}
