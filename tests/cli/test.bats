#!/usr/bin/env bats
# fg-test: which reports count, what the change is, and ways to a false green that must fail.
# shellcheck disable=SC2016 # scripts in single quotes

load common

setup() {
	common_setup
	unset "${!CI_@}" "${!CHANGE_@}" "${!BUILDKITE_@}" "${!CIRCLE_@}"
	export GIT_CEILING_DIRECTORIES=$PWD GIT_CONFIG_GLOBAL=/dev/null
	export GIT_{AUTHOR,COMMITTER}_NAME=lab GIT_{AUTHOR,COMMITTER}_EMAIL=lab@example.invalid
	mkdir -p tools project/.flakeguard/quarantine
	export FLAKED=$PWD/flaked
	printf '#!/bin/sh\nrm -f "$FLAKED"\nexec "%s" "$@"\n' "$(command -v fg-test)" >tools/fg-test
	PATH=$PWD/tools:$PATH
	# suite REPORT [TEST...]: the named tests fail, and one other passes. They pass if fg-test runs it again.
	cat >tools/suite <<-'END'
		#!/bin/sh
		report=$1
		shift
		echo running
		failure="<failure message='no'/>"
		[ ! -e "$FLAKED" ] || failure=
		[ $# -eq 0 ] || [ -z "${FLAKEGUARD_SCREENED-}" ] || : >"$FLAKED"
		{
			echo '<testsuite><testcase classname="a" name="sound"/>'
			for test; do echo "<testcase classname='a' name='$test'>$failure</testcase>"; done
			echo '</testsuite>'
		} >"$report"
		[ $# -eq 0 ] || [ -z "$failure" ]
	END
	chmod +x tools/*
	cd project || return
	echo a::flake >.flakeguard/quarantine/list
}

commit() {
	git add -A
	git commit -qm "$1"
}

# A branch "work" that breaks a test and quarantines it.
self_quarantine() {
	git init -q -b main
	commit base
	git update-ref refs/remotes/origin/main HEAD
	git checkout -q -b work
	echo bug >code.c
	echo a::mine >>.flakeguard/quarantine/list
}

@test "green, excused and red" {
	run -0 fg-test -- suite junit.xml
	same "${lines[0]}" running
	run -0 fg-test -- suite junit.xml flake
	contains "$output" 'succeeded, with 1 quarantined'
	run -1 fg-test -- suite junit.xml flake mine
}

@test "the help lists the formats that the converter knows" {
	known=$(fg-junit2tsv --formats nonesuch /dev/null 2>&1 | sed 's/.*expected //; s/, /,/g; s/ or /,/')
	same "$(fg-test --help | sed -n 's/.*--formats .* of //p')" "$known"
}

@test "a file with a format's own extension is a report, in any letter case, except in testdata" {
	mkdir testdata
	for name in crashed.TRX crashed.tap; do
		run -2 fg-test -- sh -c 'suite junit.xml; : >"$1"' sh "$name"
		contains "$output" "$name"
		run -0 fg-test -- sh -c 'suite junit.xml; : >"testdata/$1"' sh "$name"
	done
}

@test "a stale report is no result, whatever its date, and is left alone" {
	suite junit.xml
	for date in 200001010000 203701010000; do
		touch -t "$date" junit.xml
		run -2 fg-test -- true
		contains "$output" 'junit.xml is from an earlier run'
	done
	run -2 fg-test -- sh -c 'echo "FAIL shop [build failed]"; exit 2' -json
	contains "$output" 'could not tell: the suite printed no results'
	run -2 fg-test -- mv junit.xml moved.xml
	run -2 fg-test --reports moved.xml -- chmod 600 moved.xml
	contains "$(cat moved.xml)" sound
}

@test "a stale failure does not count against a fresh pass" {
	suite old.xml mine || :
	touch -t 203701010000 old.xml
	run -0 fg-test -- suite junit.xml
	[ -s old.xml ]
}

@test "a fresh report counts even if its date and size are the old ones" {
	suite junit.xml flake || :
	touch -t 200001010000 junit.xml
	run -1 fg-test -- sh -c 'suite junit.xml other; touch -t 200001010000 junit.xml; exit 1'
}

@test "where dates are whole seconds, the same bytes written again at once count" {
	coarse='suite junit.xml && touch -t "$(date +%Y%m%d%H%M.%S)" junit.xml'
	sh -c "$coarse"
	run -0 fg-test -- sh -c "$coarse"
}

@test "reports are found by content, in folders and by globs; other XML is not" {
	mkdir -p 'out put/deep' node_modules target/test-classes
	run -0 fg-test --observations rows -- sh -c 'suite "out put/deep/-x.XML" flake; echo "<coverage/>" >test-coverage.xml
		suite node_modules/junit.xml mine; suite target/test-classes/junit.xml mine'
	same "$(grep -c a:: rows)" 2
	run -0 fg-test --reports 'out put/*.out' -- sh -c 'suite junit.xml mine; suite "out put/1.out"'
	run -0 fg-test --reports ../elsewhere --reports -r -- sh -c 'mkdir ../elsewhere; suite ../elsewhere/a.xml; suite -r'
	touch $'a\nb.xml'
	refuses 'line break' fg-test -- suite junit.xml
}

@test "half a run is never green" {
	for rest in ': >second-junit.xml' 'echo "<testsuite><testcase" >b.xml' 'echo "<testsuite/>" >c.xml'; do
		run -2 fg-test --records ../records -- sh -c "suite junit.xml flake; $rest; exit 1"
		same "$(jq -r '.screen.verdict // empty' ../records)" unknown
	done
	run -2 fg-test --reports junit.xml --reports second/ -- suite junit.xml
	contains "$output" "no report at 'second/'"
}

@test "a status that the failures do not explain is never green" {
	run -2 fg-test -- sh -c 'suite junit.xml; exit 1'
	run -2 fg-test -- sh -c 'suite junit.xml flake; kill -9 $$'
	run -2 fg-test -- no-such-suite
	run -2 fg-test -- exit 0
	run -1 fg-test -- sh -c 'suite junit.xml mine; exit 0'
}

@test "a branch cannot quarantine its own failure" {
	self_quarantine
	run -1 fg-test -- suite junit.xml mine
	commit work
	run -1 fg-test -- suite junit.xml mine
	run -0 fg-test --base HEAD -- suite junit.xml mine
	run -1 fg-test --base main -- suite junit.xml mine
	git diff --name-only main >../changed
	run -1 fg-test --changed ../changed -- suite junit.xml mine
}

@test "a change of the list alone is honoured, whatever the suite leaves lying about" {
	self_quarantine
	rm code.c
	run -0 fg-test --observations rows --records records -- sh -c 'echo 1 >suite.log; suite junit.xml mine'
}

@test "a suite cannot quarantine its own failure" {
	git init -q
	commit base
	run -2 fg-test -- sh -c 'echo a::mine >>.flakeguard/quarantine/list; suite junit.xml mine'
	contains "$output" 'edited while the suite ran'
}

@test "in a pull request the change starts at its base" {
	self_quarantine
	commit work
	GITHUB_BASE_REF=main run -1 fg-test -- suite junit.xml mine
	CI_MERGE_REQUEST_DIFF_BASE_SHA=$(git rev-parse main) run -1 fg-test -- suite junit.xml mine
	CHANGE_ID=1 CHANGE_TARGET=main run -1 fg-test -- suite junit.xml mine
	BUILDKITE_PULL_REQUEST=1 BUILDKITE_PULL_REQUEST_BASE_BRANCH=main run -1 fg-test -- suite junit.xml mine
	echo "{\"merge_group\":{\"base_sha\":\"$(git rev-parse main)\"}}" >../event
	GITHUB_EVENT_NAME=merge_group GITHUB_EVENT_PATH=../event run -1 fg-test -- suite junit.xml mine
	CIRCLE_PULL_REQUEST=1 run -1 fg-test -- suite junit.xml mine
}

@test "GitHub's shallow merge is deepened, and if it cannot be, nothing is judged" {
	self_quarantine
	commit work
	git checkout -q -b merge main
	git merge -q --no-ff -m merge work
	git clone -q --depth 1 "file://$PWD" ../shallow
	cd ../shallow
	export GITHUB_BASE_REF=main GITHUB_REF=refs/pull/1/merge GITHUB_SHA
	GITHUB_SHA=$(git rev-parse HEAD)
	mv ../project ../away
	run -2 fg-test -- suite junit.xml mine
	contains "$output" 'fetch-depth: 0'
	run -0 fg-test -- suite junit.xml
	mv ../away ../project
	run -1 fg-test -- suite junit.xml mine
	run -0 fg-test -- suite junit.xml flake
}

@test "the cell, the re-run and --json reach the screen" {
	printf 'a::flake\tcell=win*\n' >.flakeguard/quarantine/list
	run -1 fg-test --cell linux -- suite junit.xml flake
	run -0 --separate-stderr fg-test --cell windows --json --rerun-arg touch --rerun-arg './ran {}' -- suite junit.xml flake
	same "$(jq -r 'select(.kind == "summary").screen.verdict' <<<"$output")" green
	[ -e 'ran a::flake' ]
}

@test "the suite keeps its arguments, input and PATH" {
	run -0 fg-test -- sh -c 'printf "[%s]" "$@" "$(cat)" "$PATH"; suite junit.xml' sh 'a b' '*' -- --help <<<in
	contains "$output" "[a b][*][--][--help][in][$PATH]"
}

@test "misuse is refused before the suite runs" {
	refuses "after --" fg-test
	run -2 fg-test -- pytset
	contains "$output" "'pytset', is not on PATH"
	refuses "put -- before" fg-test touch ran
	refuses "unknown option" fg-test --reprots x -- touch ran
	refuses "--timeout" fg-test --timeout soon -- touch ran
	refuses "suite's own" fg-test --status 0 -- touch ran
	refuses "needs a value" fg-test --base= -- touch ran
	refuses "needs a path" fg-test --reports= -- touch ran
	[ ! -e ran ]
}

@test "a suite that is told to stop at a failure is not excused" {
	printf '#!/bin/sh\nexec suite report.xml flake\n' >../tools/pytest
	chmod +x ../tools/pytest
	run -0 fg-test --quarantine-reruns 0 -- pytest -q -k x
	for flag in -xq --maxfail=1; do
		run -2 fg-test --quarantine-reruns 0 -- pytest -q "$flag"
		contains "$output" 'told to stop early'
	done
}

@test "a report on standard output counts when it is asked for, or the command is known to print one" {
	printf '#!/bin/sh\nprintf "%%s\\n" "$@"\nexit 1\n' >../tools/prove
	chmod +x ../tools/prove
	echo t/a.t::flake >.flakeguard/quarantine/list
	local passing=('t/b.t ... ' 1..1 'ok 1 - flake') failing=('t/a.t .. ' 1..1 'not ok 1 - flake' 'Dubious, test returned 1' 'Files=2, Tests=2')
	run -0 fg-test --quarantine-reruns 0 -- prove "${passing[@]}" ok "${failing[@]}"
	contains "$output" 'not ok 1 - flake'
	contains "$output" '1 quarantined'
	run -2 fg-test --reports - -- sh -c 'prove "$@"' sh "${passing[@]}" 'Dubious, test returned 3' "${failing[@]}"
	contains "$output" 'aborted run'
	run -2 fg-test -- prove "${failing[@]:0:4}"
	contains "$output" "prove's closing totals are missing"
	run -2 fg-test -- prove 't/a.t .. ok'
	contains "$output" 'a flag such as prove -v'
}
