#!/usr/bin/env bats
# What each test runner's reports mean.

load common
load junit

fixture() {
	columns "$1" --run 1 "$BATS_TEST_DIRNAME/fixtures/reports/$2.xml"
}

@test "every sample report gives its expected counts" {
	needs_shared
	local file rows pass fail error skip checked=0
	while IFS=$'\t' read -r file rows pass fail error skip _; do
		if [ "$rows" = invalid ]; then
			refuses "$file" fg-junit2tsv "$SHARED/reports/$file"
		else
			same "$file $(columns status --run 1 "$SHARED/reports/$file" |
				awk '{ n[$1]++ } END { print NR, n["pass"] + 0, n["fail"] + 0, n["error"] + 0, n["skip"] + 0 }')" \
				"$file $rows $pass $fail $error $skip"
		fi
		checked=$((checked + 1))
	done < <(tail -n +2 "$SHARED/reports/expected.tsv")
	[ "$checked" -ge 88 ]
}

@test "Surefire's attempts are rows in the order they ran" {
	same "$(fixture try,status,duration,message,detail surefire)" "$(lines \
		'1|error|0.25|socket closed|at shop.Cart.add' '2|fail||wanted 2|' '3|pass|1234.5||' \
		'1|fail|1234.5|first|at shop.Cart.empty' '2|error||second|' '3|fail||third|')"
}

@test "the worst outcome decides, and attributes count" {
	same "$(fixture test,status,message statuses)" "$(lines 'c::all|fail|f' 'c::two|error|e' \
		'c::off|skip|' 'c::unrun|skip|' 'c::left|skip|' 'c::marked|fail|' 'c::loud|pass|')"
}

@test "pytest's empty entries are failed attempts when its total says so" {
	same "$(fixture test,try,status pytest-reruns)" "$(lines 't::test_shaky|1|fail' \
		't::test_dead|1|fail' 't::test_shaky|2|pass' 't::test_dead|2|fail' 't::test_firm|1|pass')"
}

@test "pytest's failure and teardown error are one try" {
	same "$(fixture try,status pytest-teardown)" "$(lines '1|fail' '1|error' '1|pass' '1|pass')"
}

@test "Gradle's and Xcode's repeats are retries only of a method that failed" {
	same "$(fixture try gradle | xargs)" '1 2 1 1 1 1 1 1 1'
	same "$(fixture test,try xcode | xargs)" 'Cart::pays()|1 Cart::pays()|2 Cart::adds(n:)|1 Cart::adds(n:)|1'
}

@test "a data provider's rows are no retry" {
	same "$(fixture try,status,time testng | xargs)" '1|fail|2026-06-01T08:00:00Z 1|pass|2026-06-01T08:00:00Z'
}

@test "gotestsum's repeats are retries, and the year 1 is no time" {
	same "$(fixture try,status,time,message gotestsum)" \
		"$(lines '1|fail||cart_test.go:9: lost an item' '1|pass||' '2|pass||')"
}

@test "Bazel's attempt files are retries of their own target" {
	report logs/a/test.xml x y
	report logs/a/test_attempts/attempt_1.xml x! y
	report logs/a/test_attempts/attempt_2.xml x!
	report logs/b/test.xml x
	same "$(columns test,try,status logs | xargs)" \
		'c::x|1|fail c::y|1|pass c::x|2|fail c::x|3|pass c::y|2|pass c::x|1|pass'
}

@test "the same test in two files of one job is no retry" {
	report a.xml x!
	report b.xml x
	same "$(columns try --run 1 a.xml b.xml | xargs)" '1 1'
}

@test "ids hold what tells tests apart, and no checkout's path" {
	same "$(fixture test identities)" "$(lines 'test::cart > empty > node' \
		'a.spec.js::[firefox] playwright' spec.cart_spec::spelt shop.CartTest::java \
		a/cart.js::cart::same b/cart.js::cart::same x.js::c::absolute x.js::c::absolute \
		'Shop\\CartTest::php' Suite::classless 'a & b\tc' 'e2e/pay.cy.js::works::pay works')"
}

@test "long ids are cut and stay different" {
	report a.xml "$(repeated 3000 x)a" "$(repeated 3000 x)b"
	same "$(columns test a.xml | sort -u | awk '{ print length }' | xargs)" '2000 2000'
}

@test "a failure's gist is found wherever the runner put it" {
	same "$(fixture message messages)" "$(lines "KeyError: 'x'" 'Wanted 2.' 'no such port' Timeout red)"
}

@test "an incomplete run gives its rows and a warning, which --strict makes an error" {
	local said body rows
	while IFS='|' read -r rows said body; do
		echo "<testsuites>$body</testsuites>" >a.xml
		same "$(columns test --run 1 a.xml 2>err | grep -c .)" "$rows"
		contains "$(cat err)" "warning: a.xml: $said"
		refuses "$said" fg-junit2tsv --strict --skip-bad a.xml
	done <<-'END'
		0|this report holds no tests|
		1|an error outside any test (no class)|<testsuite><error message="no class"/><testcase name="a"/></testsuite>
		1|an error outside any test (t.a)|<testsuite name="pytest"><testcase classname="" name="t.a"><error/></testcase></testsuite>
		1|an error outside any test (p::[build failed])|<testcase classname="p" name="[build failed]"><error/></testcase>
		1|a test has no name|<testsuite name="pytest"><testcase name="a"/><testcase time="0"/></testsuite>
		1|its totals count a failure|<testsuite errors="1"><testcase name="a"/></testsuite>
	END
	report a.xml x!
	fg-junit2tsv --strict a.xml
}
