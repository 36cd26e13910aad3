#!/usr/bin/env bats
# Statistics on several threads, and in parts.

load common
load history
load scale

# passes FLAG...: the three passes over the files `history` and `other`, into `notes`.
passes() {
	local pass part
	: >notes
	for pass in 1 2 3; do
		for part in history other; do
			fg-stats --pass $pass --notes notes "$@" $part
		done >new
		cat new >>notes
	done
}

@test "parts give the bytes of one process, where each verdict depends on the other part" {
	add 'mass%' 6.F23. tests=6 cell=a
	rows 'other-mass%' 6.FF22. tests=6 cell=a >other
	add broke 26.4F cell=a
	rows broke-too 26.4F cell=a >>other
	add lone 10.F19. cell=b
	add $'bad\xff\\tname' 12.F17. cell=b
	rows with-it 12.F17. cell=a >>other
	add test_old_name 8. cell=a
	rows test_old_name_2 22. from=9 cell=a >>other
	for run in 27 28 29 30; do
		rows "at[0xabcdef$run]" . from=$run cell=a >>"$([ $run -lt 29 ] && echo history || echo other)"
	done
	rows forked 2F fork=1 >>other
	green . from=31 cell=b
	printf '%s\n' test_old_name nowhere >list
	passes --manifest manifest --quarantine list
	fg-stats --join --notes notes --manifest manifest --quarantine list >records
	fg-stats --jobs 1 --manifest manifest --quarantine list history other | cmp - records
	record incident '.tests, .failures' '12 18'
	record broke .together.tests 2
	record lone '.red_runs.alone, .inferred' '1 1'
	record with-it '.red_runs | .total, .alone' '1 0'
	record test_old_name .successor test_old_name_2
	record nowhere .gone true
	record summary '.unstable_ids[].ids' 4
}

@test "notes that do not belong together are refused" {
	add a .F.
	rows b ..F >other
	passes
	refuses 'other settings' fg-stats --join --notes notes --days 5
	green . from=9
	refuses 'other settings, manifests' fg-stats --join --notes notes --manifest manifest
	sed '$d' notes >short
	refuses 'cut off' fg-stats --join --notes short
	awk '/^fg-stats-notes/ { parts++ } parts < 6' notes >short
	refuses 'pass 3 did not read the same parts' fg-stats --join --notes short
	fg-stats --pass 1 history >first
	refuses 'no notes of pass 2' fg-stats --pass 3 --notes first history
	refuses 'history:1: these notes' fg-stats --join --notes history
	refuses 'with --notes' fg-stats --pass 2 history
	rows a F from=4 >>other
	for part in history other; do fg-stats --pass 1 $part; done >first
	for part in history other; do fg-stats --pass 2 --notes first $part; done >second
	cat first second >notes
	refuses "the test 'a' is in two parts" fg-stats --pass 3 --notes notes history
}

@test "threads change no byte, and a late error keeps its line" {
	add 'test_with_a_long_enough_name_%' 20.F9. tests=300 'cell=linux-3.12'
	fg-stats --jobs 1 --incident-size 0 history >records
	gzip <history | fg-stats --jobs 3 --incident-size 0 | cmp - records
	rows last . status=maybe >>history
	refuses "history:9003: bad value 'maybe'" fg-stats --jobs 3 history
}

@test "the manual's recipe gives the bytes of one process" {
	HOME=$PWD follow_recipe --tests 8 --cells 4 --runs 3 --all-fail
}
