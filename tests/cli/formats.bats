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
	tar -czf in.tgz in
	same "$(fg-junit2tsv --run 1 in.tgz | sed 's/@in$//' | sort)" "$(sort rows.tsv)"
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

# tap PATH TEST...: as `report` in junit.bash.
tap() {
	local path=$1 name
	shift
	mkdir -p "$(dirname "$path")"
	{
		echo "1..$#"
		for name; do [[ $name == *! ]] && echo "not ok - ${name%!}" || echo "ok - $name"; done
	} >"$path"
}

@test "the same results in two formats count once, and another suite's always count" {
	report in/1/b.xml x 'y!'
	tap in/1/a.tap x 'y!'
	{ event fail y; event fail; } >in/1/c.json
	tap in/1/d.tap 'other y!'
	report in/2/b.xml x y
	tap in/2/c.tap x 'y!'
	tap in/3/a.tap x y
	rows=$(columns run,test,status --layout '{run}' in 2>said)
	same "$rows" "$(lines '1|c::x|pass' '1|c::y|fail' '1|p::y|fail' '1|other y|fail' \
		'2|c::x|pass' '2|c::y|pass' '2|x|pass' '2|y|fail' '3|x|pass' '3|y|pass')"
	contains "$(<said)" 'left out 1 report whose results the same job has in another format (in/1/a.tap)'
	contains "$(<said)" 'kept 1 report whose results the same job partly has in another format (in/2/c.tap)'

	lines $'run\tpath' $'1\tin/1/a.tap' $'2\tin/3' $'1\tin/1/b.xml' >jobs.tsv
	same "$(columns run,test --manifest jobs.tsv -j 3)" "$(lines '2|x' '2|y' '1|c::x' '1|c::y')"
	same "$(columns test --layout '{run}/b.xml' in 2>said)" "$(lines c::x c::y c::x c::y)"
	contains "$(<said)" 'warning: left out in/1/a.tap'
	refuses 'every report was left out' fg-junit2tsv --layout '{run}.xml' in/3
}

@test "formats chooses outright" {
	samples
	: >in/empty.tap
	echo '<TestRun>' >in/cut
	echo 'formats = Go, nunit' >config
	same "$(columns test --config config --run 1 in 2>said)" "$(lines 'S.C(2)::B' p::T)"
	contains "$(<said)" 'left out 6 reports'
	refuses 'every report was left out' fg-junit2tsv --formats junit in
	refuses "bad value 'xml' for --formats" fg-test --formats xml -- touch ran
	[ ! -e ran ]
}

@test "a plain pipe is not green when a report shows that tests are missing" {
	report b.xml x
	lines 1..2 'ok 1 - z' >short.tap
	echo '{"ImportPath":"q","Action":"build-fail"}' >go.json
	for case in 'short.tap:2 tests were planned' 'b.xml go.json:q did not build' 'go.json b.xml:q did not build'; do
		run bash -c "fg-junit2tsv --run 1 ${case%:*} 2>/dev/null | fg-screen --changed /dev/null"
		[ "$status" != 0 ]
		contains "$output" "a report is incomplete: ${case#*:}"
	done
}

@test "fg-test excuses a quarantined test that two formats report, and no other suite's failure" {
	report made/a.xml x 'y!'
	tap made/a.tap x 'y!'
	{ event run y; event fail y; event fail; } >made/go.json
	echo c::y >list
	mkdir one two
	fg-test --quarantine-reruns 0 --quarantine list --changed /dev/null --reports one -- sh -c 'cp made/a.* one; exit 1'
	run fg-test --quarantine list --changed /dev/null --reports two -- sh -c 'cp made/* two; exit 1'
	[ "$status" = 1 ]
	contains "$output" p::y
	samples
	run fg-test --changed /dev/null --reports one -- cp in/f.json one/ctrf-report.json
	contains "$output" s::n
}
