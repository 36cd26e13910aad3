#!/usr/bin/env bats
# TestNG, Robot Framework, NUnit 2, Flank's mark, zones' names, and reports that are not read.

load common
load junit

# method NAME STATUS [ATTRIBUTES [EXCEPTION [ARGUMENT]]]
method() {
	echo "<test-method name='$1' signature='$1()' status='$2' duration-ms='4' ${3:-}>"
	[ -z "${5:-}" ] || echo "<params><param><value>$5</value></param></params>"
	[ -z "${4:-}" ] || echo "<exception class='$4'><message> no </message>
		<full-stacktrace>at shop.Cart.$1(Cart.java:1)</full-stacktrace></exception>"
	echo '</test-method>'
}

testng() {
	echo "<testng-results><suite><test><class name='shop.Cart'>$(cat)</class></test></suite></testng-results>"
}

# junit NAME[:ELEMENT]...
junit() {
	local test
	echo '<testsuite>'
	for test; do
		echo "<testcase classname='shop.Cart' name='${test%:*}'>"
		[[ $test != *:* ]] || echo "<${test#*:}/>"
		echo '</testcase>'
	done
	echo '</testsuite>'
}

# robot GENERATOR MINUTE STATUS [MESSAGE [AFTER-THE-TEST]]
robot() {
	echo "<robot generator='$1 7.0' generated='2026-06-01T08:$2:00.1'><suite name='Shop'><suite name='Cart'>
		<test name='Syncs'><kw><status status='FAIL'>caught</status></kw><status status='$3' elapsed='1.5'>${4:-}</status></test>
		${5:-}</suite></suite><statistics><suite><stat>Shop</stat></suite></statistics></robot>"
}

@test "TestNG's retries are tries, marked or not, and one row's retry hides no other's failure" {
	{
		method setUp PASS "is-config='true'"
		method syncs PASS
		method syncs SKIP "retried='true'" AssertionError
		method rows FAIL '' AssertionError 1
		method rows SKIP "retried='true'" AssertionError 2
		method rows PASS '' '' 2
	} | testng >new.xml
	same "$(columns test,try,status,duration,message --strict --run 1 new.xml)" "$(lines \
		'shop.Cart::syncs|1|fail|0.004|no' 'shop.Cart::syncs|2|pass|0.004|' 'shop.Cart::rows|1|fail|0.004|no' \
		'shop.Cart::rows|1|pass|0.004|' 'shop.Cart::rows|2|fail|0.004|no')"
	{
		method syncs SKIP '' AssertionError
		method syncs PASS
		method rows SKIP '' shop.NoData 1
		method rows SKIP '' org.testng.SkipException 2
		method rows PASS '' '' 2
	} | testng >old.xml
	same "$(columns try,status --run 1 old.xml | xargs)" '1|fail 2|pass 1|skip 1|skip 1|pass'
	method setUp FAIL "is-config='true'" IOException | testng >setup.xml
	refuses 'outside any test (shop.Cart::setUp)' fg-junit2tsv --strict setup.xml
	echo '<testng-results passed="2"><suite url="a.xml"/></testng-results>' >split.xml
	refuses 'count 2 tests' fg-junit2tsv --strict split.xml
}

@test "TestNG's results count once beside its JUnit files and Surefire's, and no failure is lost" {
	mkdir -p in/junitreports in/Suite
	{
		method syncs SKIP "retried='true'" AssertionError
		method syncs PASS
		method rows PASS '' '' 1
	} | testng >in/testng-results.xml
	junit syncs:failure syncs rows >in/junitreports/TEST-shop.Cart.xml
	junit syncs:skipped syncs rows >in/Suite/Test.xml
	junit syncs:skipped syncs 'rows[1](1)' other:failure >in/TEST-TestSuite.xml
	expected=$(lines 'shop.Cart::rows[1](1)|1|pass' 'shop.Cart::other|1|fail' 'shop.Cart::syncs|1|fail' 'shop.Cart::syncs|2|pass')
	same "$(columns test,try,status --run 1 in)" "$expected"
	same "$(columns test,try,status --no-env in)" "$expected"
	junit syncs:failure >in/TEST-later.xml
	same "$(columns test,try,status --run 1 in | grep -c 'syncs|1|fail')" 2
	mkdir -p runs/1 runs/2
	junit syncs rows >runs/1/TEST-a.xml
	cp in/testng-results.xml in/Suite/Test.xml runs/2
	same "$(columns run,status --layout '{run}' runs | xargs)" '1|pass 1|pass 2|fail 2|pass 2|pass'
}

@test "Robot's merged reruns are tries, and count once beside the outputs that were merged" {
	mkdir in
	robot Robot 00 FAIL 'a &lt; b' >in/first.xml
	robot Robot 01 PASS >in/rerun.xml
	robot Rebot 02 PASS '<![CDATA[*HTML* <span>Test has been re-executed and results merged.</span><hr><span>New status:</span>
		<span>PASS</span><br><hr><span>Old status:</span> <span>FAIL</span><br><span>Old message:</span> a &lt; b<br>]]>' >in/output.xml
	echo '<testsuite><testcase classname="Shop.Cart" name="Syncs"/></testsuite>' >in/xunit.xml
	same "$(columns test,try,status,duration,message --strict --run 1 in)" \
		"$(lines 'Shop.Cart::Syncs|1|fail||a < b' 'Shop.Cart::Syncs|2|pass|1.5|')"
	robot Robot 03 FAIL later >in/third.xml
	contains "$(columns status,message --run 1 in)" 'fail|later'
}

@test "Robot's old schema, its failed suite teardown, and tests that it never started" {
	echo '<robot generated="20260601 08:00:00.000"><suite name="S"><test name="T"><status status="PASS"
		starttime="20260601 08:00:00.900" endtime="20260601 08:00:02.150"/></test></suite></robot>' >old.xml
	same "$(columns time,test,status,duration --strict --run 1 old.xml)" '2026-06-01T08:00:00Z|S::T|pass|1.25'
	robot Robot 00 PASS '' '<kw type="TEARDOWN"><status status="FAIL">no</status></kw>' >teardown.xml
	same "$(columns status,message --run 1 teardown.xml)" 'fail|Parent suite teardown failed:\nno'
	robot Robot 00 FAIL 'Failure occurred and exit-on-failure mode is in use.' >stopped.xml
	same "$(columns status --run 1 stopped.xml)" skip
	refuses 'Syncs did not run' fg-junit2tsv --strict stopped.xml
}

@test "NUnit 2 has the ids of NUnit 3, and a fixture that failed alone is a warning" {
	echo '<test-results date="2026-06-01" time="08:00:00"><test-suite result="Failure"><results>
		<test-case name="S.C(1.5).A(&quot;a.)&quot;)" result="Failure" time="0,5"><failure><message>no</message></failure></test-case>
		<test-case name="S.C.B" result="NotRunnable"/><test-case name="S.C.D" executed="False"/>
		<test-case name="S.C.adds 1.5" executed="True" success="True"/></results></test-suite></test-results>' >a.xml
	same "$(columns test,status,duration,message --strict --run 1 a.xml)" "$(lines \
		'S.C(1.5)::A("a.)")|fail|0.5|no' 'S.C::B|error||' 'S.C::D|skip||' 'S.C::adds 1.5|pass||')"
	same "$(pick time <rows.tsv | uniq)" 2026-06-01T08:00:00Z
	echo '<test-results><test-suite name="Down" result="Failure"><test-case name="A" result="Success"/></test-suite></test-results>' >b.xml
	refuses 'outside any test (Down)' fg-junit2tsv --strict b.xml
}

@test "a failure marked flaky passed on a rerun, unless its suite counts it as failed" {
	for totals in 'failures="1" flakes="1"' 'failures="1"' 'failures="2"'; do
		echo "<testsuite $totals><testcase name='a' flaky='true'><failure/><failure/></testcase>
			<testcase name='b' flaky='false'><failure/></testcase></testsuite>" >a.xml
		columns test,try,status --strict --run 1 a.xml | xargs
	done >got
	same "$(cat got)" "$(lines 'a|1|fail a|2|pass b|1|fail' 'a|1|fail a|2|pass b|1|fail' 'a|1|fail b|1|fail')"
}

@test "a zone's name is read, and an ambiguous one is never silent" {
	for stamp in '2026-06-01T10:00:00 CEST' 'Mon Jun 01 01:00:00 PDT 2026' '2026-06-01 13:30:00 +0530 IST' \
		'2026-06-01T10:00:00+02:00[Europe/Paris]'; do
		STAMP=$stamp report a.xml t
		same "$(columns time --run 1 a.xml 2>&1)" 2026-06-01T08:00:00Z
	done
	STAMP='2026-06-01T08:00:00 CST' report a.xml t
	contains "$(columns time --strict --run 1 a.xml 2>&1)" "took for UTC the time '2026-06-01T08:00:00 CST'"
	same "$(columns time --run 1 --time 2026-06-02 a.xml 2>&1)" 2026-06-02T00:00:00Z
	refuses 'several zones' fg-junit2tsv --time '2026-06-01 08:00 IST' a.xml
	STAMP=yesterday report a.xml t
	contains "$(columns time --run 1 a.xml 2>&1)" "ignored the time 'yesterday'"
}

@test "a file that looks like a report and is not read is named, and lets nothing be excused" {
	report in/junit.xml t
	echo '<project><test result="failed"/></project>' >in/pom.xml
	echo '<coverage><class name="test"/></coverage>' >in/coverage.xml
	echo '<suite><test name="a"><classes/></test></suite>' >in/testng.xml
	echo '<robot name="arm"><link/></robot>' >in/arm.xml
	echo '{"scripts":{"test":"jest"},"status":"ok"}' >in/package.json
	same "$(fg-junit2tsv --strict --run 1 in 2>&1 >/dev/null)" ''
	mkdir other
	echo '<Catch2TestRun/>' >other/catch.xml
	echo '<Site><Testing><Test Status="failed"/></Testing></Site>' >other/Test.xml
	echo '{"tests":[{"nodeid":"a","outcome":"failed"}]}' >other/report.json
	echo '{"meta":{"protocolVersion":"24","implementation":{}}}' >other/cucumber.ndjson
	refuses 'found no test report' fg-junit2tsv other
	refuses 'catch.xml: not read' fg-junit2tsv other/catch.xml
	cp other/* in
	fg-junit2tsv --run 1 in >rows.tsv 2>said
	same "$(grep -c 'warning: in/.*: not read' said)" 4
	contains "$(pick detail <rows.tsv)" '[incomplete report] not read'
	refuses 'report.json: not read' fg-junit2tsv --strict in
	fg-junit2tsv --strict --formats junit in >/dev/null
	touch other/12345678-1234-1234-1234-123456789abc-result.json
	refuses 'result.json: the file is empty' fg-junit2tsv other
	mkdir project
	cd project
	run fg-test -- sh -c 'cp ../in/junit.xml ../in/catch.xml .'
	same "$status" 0
	contains "$output" 'catch.xml: not read'
	run fg-test -- sh -c 'cp ../in/junit.xml ../in/catch.xml .; exit 1'
	contains "$output" 'a report is empty, cut off, unread'
	run fg-test -- sh -c 'cp ../in/catch.xml .'
	same "$status" 2
	fg-test --formats junit -- sh -c 'cp ../in/junit.xml ../in/catch.xml .'
}
