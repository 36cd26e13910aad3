#!/usr/bin/env bats
# The formats other than JUnit XML.

load common
load junit

event() {
	printf '{"Action":"%s","Package":"p","Test":"%s","Output":"%s"}\n' "$1" "${2:-}" "${3:-}"
}

samples() {
	mkdir in
	echo '<TestRun><Results><UnitTestResult testId="1" outcome="Failed"><UnitTestResult testId="1" testName="S.C.A(1)"
		duration="00:01:01.5" outcome="Failed"><ErrorInfo><Message>no</Message></ErrorInfo></UnitTestResult></UnitTestResult>
		</Results><UnitTest id="1"><TestMethod className="S.C, S, Version=1"/></UnitTest></TestRun>' >in/a.trx
	echo '<test-run><test-case name="B" fullname="S.C(2).B" result="Failed" label="Error"/></test-run>' >in/b.xml
	echo '<assemblies><test name="S.C.D" type="S.C" result="NotRun"/></assemblies>' >in/c.xml
	{ echo 'go: downloading x'; event run T; event pass T; event output '' 'ok  \tp\t(cached)\n'; event pass; } >in/d.log
	printf '%s\r\n' 'TAP version 14' '    not ok 1 - a \# b' '      ---' "      error: 'bad'" '      ...' 'not ok 1 - g' 1..1 |
		iconv -t UTF-16 >in/e.txt
	printf '%s\n' '{"results":{"tool":{},"tests":[{"name":"n\ud83d","suite":["s"],"status":"passed","retries":1}]}}' >in/f.json
}

@test "each format is found among other files" {
	samples
	lines starting 'ok 1' finished >in/server.log
	echo '{"name":"x","results":{}}' >in/package.json
	same "$(columns test,try,status,duration,message,source --strict --run 1 in)" "$(lines \
		'S.C::A(1)|1|fail|61.5|no|' 'S.C(2)::B|1|error|||' 'S.C::D|1|skip|||' 'p::T|1|pass|||cached' \
		'g > a # b|1|fail||bad|' 's::n�|1|fail|||' 's::n�|2|pass|||')"
}

@test "a report that is cut off gives no rows" {
	samples
	mkdir cut
	for file in in/*; do head -c "$(($(wc -c <"$file") - 8))" "$file" >"cut/${file#in/}"; done
	run fg-junit2tsv --run 1 cut
	[ "$status" = 2 ]
	same "$(grep -c 'cut off' <<<"$output") $(grep -c $'\t' <<<"$output")" '6 1'
}

@test "signs of missing tests are warnings, and limits are refusals" {
	mkdir in
	echo '<TestRun><ResultSummary outcome="Aborted"/></TestRun>' >in/a
	echo '<TestRun><RunInfo outcome="Error"><Text>host crashed</Text></RunInfo></TestRun>' >in/b
	echo '<test-run><test-suite name="Fixture" result="Failed" site="TearDown"/></test-run>' >in/c
	echo '<assemblies><assembly total="3"/></assemblies>' >in/d
	event run T >in/e
	event fail >in/f
	{ event pass; echo 'FAIL q [build failed]'; } >in/g
	lines 1..2 'ok 1' >in/h
	lines 1..2 'Bail out! db' >in/i
	echo '{"results":{"tool":{},"tests":[{"retries":1e9}]}}' >in/j
	echo "{\"results\":{\"tool\":{},\"tests\":[[$(repeated 500001 0,)0]]}}" >in/k
	lines 'TAP version 14' "$(repeated 500 ' ')ok" >in/l
	run fg-junit2tsv --strict --run 1 in
	[ "$status" = 2 ]
	for sign in "as 'Aborted'" 'host crashed' '(Fixture)' 'count 3 tests' 'p never ended' 'started and never ended' '(p)' 'q [build failed]' \
		'2 tests were planned' 'Bail out! db' '1000 retries' '500000 values' '100 deep'; do
		contains "$output" "$sign"
	done
}
