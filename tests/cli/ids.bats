#!/usr/bin/env bats
# Ids that change from run to run: the rules that mend them, and how they are noticed.
# shellcheck disable=SC2016 # $1 in a rule is no variable

load common
load junit

@test "rules apply in order, to every match, and leave the run its name" {
	STAMP=2026-01-01T00:00:00 report a.xml 'at[0xab 0xcd]' 'port[é:4711]!' plain
	printf '%s\n' 'id-rule = 0x\w+ => ADDR' 'ID_RULE: (?<host>\[.:)\d+=>${host}$$' >config
	same "$(columns test,status,reported_as --config config --id-rule ' ADDR\] =>' a.xml)" \
		"$(lines 'c::at[ADDR|pass|c::at[0xab 0xcd]' 'c::port[é:$]|fail|c::port[é:4711]' 'c::plain|pass|')"
	same "$(pick run <rows.tsv)" "$(columns run a.xml)"
	lacks "$(cat rows.tsv)" reported_as
}

@test "a bad rule is refused, and one that goes astray is passed over" {
	refuses 'expected PATTERN => REPLACEMENT' fg-junit2tsv --id-rule 's/a/b/'
	refuses 'missing closing parenthesis, at byte 2' fg-junit2tsv --id-rule '(a => b'
	refuses 'unknown substring in the replacement' fg-junit2tsv --id-rule '(a) => $2'
	report a.xml "$(repeated 40 a)b" gone long
	same "$(columns test a.xml --id-rule '(a+)+$ => x' --id-rule '.*gone =>' \
		--id-rule "long => $(repeated 2000 x)" 2>said)" "$(lines "c::$(repeated 40 a)b" c::gone c::long)"
	for part in 'match limit exceeded' 'it leaves no id' 'over 2000 bytes'; do
		contains "$(cat said)" "$part"
	done
}

@test "merged tests never look like a retry that passed" {
	cat >a.xml <<-'END'
		<testsuite><testcase classname="c" name="t1"><failure message="no"/></testcase>
		<testcase classname="c" name="t2"><flakyFailure message="no"/></testcase></testsuite>
	END
	same "$(columns test,try,status --run 1 --id-rule '\d => N' a.xml)" \
		"$(lines 'c::tN|2|fail' 'c::tN|1|fail' 'c::tN|2|pass')"
	# In two reports their tries cannot be lined up.
	sed '2s/.*/<\/testsuite>/' a.xml >b.xml
	sed '1s/.*/<testsuite>/' a.xml >c.xml
	printf 'c::tN\tsignature=%s\n' "$(fg-screen --json rows.tsv | jq -r '.screen.signature // empty')" >list
	fg-junit2tsv --run 1 --id-rule '\d => N' b.xml c.xml >rows.tsv
	run -1 fg-screen --quarantine list --json rows.tsv
	contains "$output" '"flags":["twin"]'
}

@test "fg-test excuses a renamed test, but not by the change's own rule or a blind command" {
	export GIT_CEILING_DIRECTORIES=$PWD/..
	mkdir .flakeguard
	printf '%s\n' 'id-rule = \d+ => N' 'layout = {run}/{cell}.xml' >.flakeguard/config
	echo 'c::t[N]' >.flakeguard/quarantine
	report made 't[57]!' sound
	printf '#!/bin/sh\necho "$1, $FLAKEGUARD_ID_RULES" >asked\n' >runner
	chmod +x runner
	run -0 fg-test --runner ./runner -- cp made junit.xml
	lacks "$output" warning
	same "$(cat asked)" 'c::t[57], \d+ => N'

	fg-junit2tsv --run 1 --id-rule '\d+ => N' junit.xml >rows.tsv
	run -1 fg-screen rows.tsv -- true {}
	contains "$output" 'Its id changes'

	git init -q
	git add .flakeguard/quarantine
	git -c user.name=lab -c user.email=lab@example.invalid commit -qm base
	run -1 fg-screen --config .flakeguard/config --base HEAD --json rows.tsv
	contains "$output" '"flags":["own_settings"]'
}

@test "fg-test notices a bad rule or a misspelt runner before the suite runs" {
	refuses 'bad id-rule' fg-test --id-rule '( => x' -- touch ran
	refuses "no runner is called 'pytset': expected " fg-test --runner pytset -- touch ran
	[ ! -e ran ]
}

# runs FIRST LAST: a report for each run, with ids that vary and ordinary ones that look like them.
runs() {
	local run
	for run in $(seq "$1" "$2"); do
		report "reports/$run.xml" "a[&lt;A at 0x7f${run}a0b1c2>]" "b[&lt;B at 0x7e${run}a0b1c2>]" \
			"id[1234567$run-aaaa-4bbb-8ccc-0123456789ab]" "at[2026-01-0$run 10:00:0$run.5]" \
			"read[/tmp/pytest-$run/x0/"{in,out}".txt]" "get[&quot;x&quot; # "{200,404}"-127.0.0.1:4100$run]" \
			'size['{100,200,300}']' 'at[12:00:00]' "size[40$run]" "case[$run]"
	done
}

@test "unstable ids are pointed out with rules that, pasted, mend them and nothing else" {
	runs 1 5
	fg-junit2tsv --layout '{run}.xml' reports | fg-stats | fg-classify >records
	same "$(jq -r '.unstable_ids[]? | "\(.varies) \(.tests) \(.ids)"' records | sort)" \
		"$(lines 'address 2 10' 'number 1 5' 'number 1 5' 'path 2 10' 'time 1 5' 'uuid 1 5')"
	contains "$(fg-report records)" '8 tests have a new id in every run'
	fg-report --all records | grep 'id-rule =' >config
	same "$(fg-report --format markdown records | grep '^id-rule')" "$(sed 's/^ *//' config)"

	runs 6 7
	rm reports/[1-5].xml
	columns test --config config --layout '{run}.xml' reports | sort | uniq -c >counts
	same "$(awk '$1 != 2 { print $2 }' counts | paste -sd ' ' -)" 'c::case[6] c::case[7] c::size[406] c::size[407]'
	contains "$(cat counts)" 'c::at[12:00:00]'
}

@test "no alarm over three runs, over ids that have settled, or over lists of failures" {
	awk -v OFS='\t' 'BEGIN {
		print "run", "cell", "test", "status"
		for (run = 1; run <= 6; run++) {
			print run, "a", "sound", "pass"
			print run, "a", run < 6 ? "settled[" run "000]" : "settled[N]", "pass"
			if (run > 3) print run, "a", "young[" run "000]", "pass"
			print run, "b", "logged[" run "100]", "fail"
		}
	}' >rows.tsv
	same "$(fg-stats rows.tsv | jq -c 'select(.kind == "summary") | .unstable_ids')" null
}

@test "the pytest runner finds a case whose id has changed" {
	printf '%s\n' 'import os, pytest' '@pytest.mark.parametrize("n", [f"{k}{os.getpid()}" for k in "ab"])' \
		'def test_n(n): assert n < "b"' >test_a.py
	export FLAKEGUARD_RUNNER_COMMAND FLAKEGUARD_ID_RULES='\d+\] => N]' PYTEST_DISABLE_PLUGIN_AUTOLOAD=1
	FLAKEGUARD_RUNNER_COMMAND="$(python_with pytest) -m pytest"
	run -0 "${FG_BUILD:-$ROOT/build}/share/flakeguard/runners/pytest" 'test_a::test_n[a0]'
	contains "$output" '1 failed, 1 passed'
}
