#!/usr/bin/env bats

load common

# summary [JQ]: a summary record, changed by the filter.
summary() {
	jq -nc '{kind: "summary", repo: "acme/shop", branch: "main", tests: 400, cells: 10,
		executions: 80000, jobs: {total: 200, passed: 180}, runs: {total: 20, passed: 7},
		first_run: {time: "2026-05-01T08:00:00Z"}, last_run: {time: "2026-05-20T08:00:00Z"}}
		| '"${1:-.}"
}

RECORD='def record(name; verdict; red): {kind: "test", test: name, verdict: verdict,
	executions: 200, failures: red, strip: "..x..F", why: "It failed now and then.",
	signatures: [{message: "Timeout"}],
	red_runs: {total: red, recent: 1, latest: [{run: "7", url: "https://ci.example/runs/7"}]}};'

# record NAME VERDICT RED_RUNS [JQ]
record() {
	jq -nc --arg name "$1" --arg verdict "$2" \
		"$RECORD record(\$name; \$verdict; $3) | ${4:-.}"
}

crowd() {
	summary '.left_out = [{reason: "fork", count: 9, unit: "rows", why: "untrusted"}]'
	jq -nc "$RECORD"'range(60) | record("a.long.module." * 8 + "t\(.)";
		if . < 2 then "broken" else "flaky" end; 100 - .)'
}

order() {
	grep -oE 't_[a-z]+' | uniq | paste -sd' ' -
}

@test "the headline comes first and sets one job beside a whole run" {
	run -0 fg-report <(summary && record a regression 1 && record b flaky 2 && record c chronic 3)
	same "${lines[0]}" "One job passes 90% of the time, a whole run 35% (7 of 20 runs)."
	same "${lines[1]}" "1 break, 2 flakes among 400 tests."
	contains "${lines[2]}" "acme/shop, branch main, 2026-05-01 to 2026-05-20"
	contains "$output" "https://ci.example/runs/7"
	contains "$output" "..x..F"
	contains "$output" "x some cells failed"
}

@test "the legend says how many runs a short strip shows" {
	record a flaky 2 '.strip = "x." * 20' >records
	contains "$(fg-report records)" 'Last 12 runs, newest last:  . pass'
	contains "$(fg-report --all records)" 'Latest runs, newest last:  . pass'
}

@test "breaks come before flakes, the costliest first, in any order of input" {
	{
		record t_cheap flaky 2
		record t_vague unclear 90
		record t_dear chronic 50
		record t_well recovered 99
		record t_small regression 1
		record t_free recovered 3 '.action = "release"'
		record t_mac platform_specific 9 '.cells = ["mac"] | .by_cell = [
			{cell: "mac", executions: 10, failures: 9}, {cell: "win", executions: 190}]'
		record t_win platform_specific 8
		record t_fine healthy 0
	} >in
	same "$(LINES=99 fg-report in | order)" "t_mac t_small t_dear t_win t_cheap t_free t_vague"
	same "$(fg-report --all in | order)" "t_mac t_small t_dear t_win t_cheap t_free t_vague t_well"
	same "$(fg-report --limit 2 in | order)" "t_mac t_small"
	same "$(sort in | fg-report --format markdown)" "$(fg-report --format markdown in)"
}

@test "a break shows its newest message, and a flake its commonest" {
	ways='.signatures = [{message: "Often", last: "2026-05-02T00:00:00Z"}, {message: "Lately", last: "2026-05-20T00:00:00Z"}]'
	same "$({ record a regression 1 "$ways" && record b flaky 1 "$ways"; } | fg-report | grep -o '> .*')" $'> Lately\n> Often'
}

@test "a group is one entry, and --all names its members" {
	jq -nc "$RECORD"'range(30) | record("t\(.)"; "regression"; 3) | .group = "g-1"' >in
	run -0 fg-report in
	contains "$output" "1 break (30 tests)"
	contains "$output" "t0 and 29 more"
	lacks "$output" " 2. "
	contains "$(fg-report --limit 1 in)" "24 more, which --all names"
	same "$(fg-report --all in | grep -c 'With ')" 29
	same "$(fg-report --all --format markdown in | grep -c '^- With ')" 29
}

@test "it fills one screen of any size and counts what is not shown" {
	crowd >in
	for size in 80x24 60x16 132x50; do
		COLUMNS=${size%x*} LINES=${size#*x} fg-report in >out
		same "$(($(wc -l <out)))" "$((${size#*x} - 1))"
		same "$(awk -v most="${size%x*}" 'length > most' out)" ""
		contains "$(cat out)" "Not shown: $((60 - $(grep -cE '^ ?[0-9]+\. ' out))) flakes."
	done
	same "$(fg-report in)" "$(COLUMNS=80 LINES=24 fg-report in)"
	same "$(fg-report --all in | grep -c '\. a.long.module')" 60
	contains "$(fg-report --format markdown in)" "Not shown: 50 flakes."
}

advice() {
	contains "$(record t "$1" 3 "$2" | fg-report --all)" "$3"
}

@test "the advice follows the verdict, the gate and what was done" {
	advice regression '.onset = {commit: "bbbbbbbbbbbb", last_good: "aaaaaaaaaaaa"}' \
		"aaaaaaaa..bbbbbbbb"
	advice environment_break '.onset.time = "2026-05-03T00:00:00Z"' "2026-05-03"
	advice broken . "a rerun will not help"
	advice platform_specific '.action = "quarantine" | .cell_globs = ["win-*"]' \
		"Quarantine it in win-*"
	advice flaky '.action = "quarantine" | .outcome = "dry_run"' "Quarantine it, then"
	advice flaky '.action = "quarantine" | .outcome = "quarantined"' "It is in quarantine"
	advice flaky '.action = "issue"' "could hide a real break"
	advice flaky '. + {action: "review", wanted: "quarantine", reason_text: "Only 9 runs."}' \
		"Only 9 runs."
	advice flaky '. + {action: "review", wanted: "quarantine", reason: "max-actions"}' "its turn"
	advice flaky '. + {action: "none", wanted: "quarantine", reason: "quiet"}' "Watch it"
	advice flaky '.action = "issue" | .quarantined = true' "Fix it"
	advice broken '.action = "none" | .reason = "stale"' "0 breaks, 0 flakes, 1 dormant"
	advice healthy '.action = "release"' "Release it"
	advice recovered '.action = "release" | .outcome = "released"' "this sweep released it"
	advice verdict_of_a_later_release . "Unclear"
}

@test "it says what was left out and which column would unlock more" {
	{
		summary '.left_out = [{reason: "fork", count: 9, unit: "rows", why: "untrusted runs"}]
			| .missing = [{column: "commit", unlocks: "regressions"}, {column: "cell"}]'
		echo '{"kind":"incident","start":"2026-05-02","tests":80,"jobs":2,"message":"No DNS"}'
	} >in
	for format in text markdown; do
		run -0 fg-report --format $format in
		contains "$output" "1 healed incident"
		contains "$output" "9 rows (fork)"
		contains "$output" "s commit and cell, this could"
		run -0 fg-report --format $format --all in
		contains "$output" "2026-05-02: 80 tests failed together in 2 jobs, with No DNS"
		contains "$output" "untrusted runs"
		contains "$output" "regressions"
	done
}

@test "a rate says so if it leaves out cells that the verdict counts" {
	record t platform_specific 9 '.cells = ["mac-2"] | .cell_globs = ["mac-*"] | .by_cell = [
		{cell: "mac-2", executions: 50, failures: 9}, {cell: "mac-1", executions: 20, retired: true}]' >in
	contains "$(COLUMNS=120 fg-report in)" '9 of 50 (18%) in mac-*, less retired cells'
	run -1 grep retired <(sed s/mac-1/linux/ in | COLUMNS=120 fg-report)
}

@test "an all-green history says what flake it could have missed" {
	summary '.runs.passed = 20' >in
	contains "$(fg-report in)" 'In 20 runs, a flake that fails under 14% of runs can go unseen.'
	for change in . '.runs.passed = 20 | .failing_tests = 1'; do
		run -1 grep unseen <(summary "$change" | fg-report --all)
	done
}

@test "missing evidence is never a clean bill" {
	refuses "nothing to report on" fg-report /dev/null
	refuses "nothing to report on" fg-report <(echo '{"kind":"log"}')
	refuses "it should come from fg-classify" fg-report <(record t flaky 1 'del(.verdict)')
	refuses "cut off" fg-report <(summary && record t flaky 1 | head -c 30)
	refuses "a second summary" fg-report <(summary && summary)
	refuses "expected text, markdown or html" fg-report --format pdf /dev/null
	contains "$(summary '.failing_tests = 3' | fg-report)" "the input lacks 3 failing tests"
	contains "$(summary '.executions = 0' | fg-report)" "nothing is known"
	contains "$(summary | fg-report)" "0 breaks, 0 flakes among 400 tests."
}

# shellcheck disable=SC2016
hostile() {
	local text='"::error::a\n::stop-commands::b \u001b[2J\u001b]0;c\u0007 ##[error]d \u202e @all |"
		+ " <img src=x> [e](https://evil.example) ``` #1 " + "::warning::f " * 12'
	summary "($text) as \$t | .repo = \$t | .missing = [{column: \$t, unlocks: \$t}]"
	record t flaky 2 "($text) as \$t | . + {test: \$t, why: \$t, strip: \$t, cell_globs: [\$t],
		url: \"javascript:alert(1)\", signatures: [{message: \$t}]}
		| .red_runs.latest = [{run: \$t, cell: \$t, url: \"javascript:alert(1)\"}]"
}

@test "untrusted text is inert in a terminal and a CI log" {
	hostile >in
	for flags in --format=text --all "--format=markdown --all"; do
		# shellcheck disable=SC2086
		run -0 fg-report $flags in
		contains "$output" "warning"
		for part in $'\033' $'\a' '##[' $'\xe2\x80\xae' javascript:; do
			lacks "$output" "$part"
		done
		same "$(grep -E '^ *::' <<<"$output")" ""
	done
}

@test "rendered as GitHub would, untrusted text adds no markup" {
	hostile | fg-report --format markdown --all |
		cmark-gfm --unsafe -e table -e autolink -e strikethrough >html
	same "$(grep -c '<td' html)" 7
	contains "$(cat html)" "<td>flaky</td>"
	outside=$(tr -d '\n' <html | sed 's/<code[^>]*>[^<]*<\/code>//g')
	for part in '<img' '<a ' @all '#1' evil.example; do
		lacks "$outside" "$part"
	done
	contains "$(record t flaky 1 | fg-report --format markdown | cmark-gfm -e table)" \
		'<a href="https://ci.example/runs/7">run 7</a>'
}

# on_terminal ROWS COLUMNS COMMAND...
on_terminal() {
	python3 -c '
import fcntl, os, pty, struct, subprocess, sys, termios
ours, theirs = pty.openpty()
fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", *map(int, sys.argv[1:3]), 0, 0))
child = subprocess.Popen(sys.argv[3:], stdout=theirs)
os.close(theirs)
try:
    while data := os.read(ours, 4096):
        sys.stdout.buffer.write(data.replace(b"\r", b""))
except OSError:
    pass
sys.exit(child.wait())' "$@"
}

@test "a terminal gives its size and gets colour, which adds nothing to the words" {
	crowd >in
	export TERM=xterm
	plain=$(COLUMNS=100 LINES=30 fg-report in)
	lacks "$plain" $'\033'
	run -0 on_terminal 30 100 fg-report in
	contains "$output" $'\033[1;31mBreaks'
	same "$(on_terminal 30 100 fg-report in | sed $'s/\033\\[[0-9;]*m//g')" "$plain"
	same "$(NO_COLOR=1 on_terminal 30 100 fg-report in)" "$plain"
	same "$(TERM=dumb on_terminal 30 100 fg-report in)" "$plain"
}

@test "values of the wrong type do no harm" {
	{
		summary '. + {jobs: 3, runs: {total: 1e300, passed: -1}, left_out: [1, {}], missing: "x"}'
		record t flaky 1 '. + {red_runs: {latest: [1, null]}, cells: 3, by_cell: [[]], strip: 1}'
		record u regression 1 '. + {verdict: 1, signatures: {a: 1}, group: []}'
	} >in
	for flags in --format=text --all --format=markdown; do
		run -0 fg-report $flags in
		contains "$output" "1 flake, 1 unclear"
	done
}

@test "it reports on what the stages really print" {
	awk 'BEGIN {
		print "run,cell,commit,test,status,url"
		for (run = 1; run <= 60; run++) for (cell = 1; cell <= 2; cell++) {
			job = run "," cell ",c" int(run / 5) ","
			url = ",https://ci.example/" run
			print job "t_flake," (run % 4 == cell ? "fail" : "pass") url
			print job "t_break," (run >= 50 ? "fail" : "pass") url
			print job "t_sound,pass" url
		}
	}' | fg-stats | fg-classify | fg-gate >in
	run -0 fg-report in
	contains "$output" "1 break, 1 flake among 3 tests."
	same "$(order <<<"$output")" "t_break t_flake"
	contains "$output" "11 red regression"
	contains "$output" "Fix or revert what changed in c9..c10"
	contains "$output" "https://ci.example/60"
	contains "$output" "Given each result's time"
}

@test "a secret in a message is cleared" {
	record t flaky 3 '.signatures[0].message = "denied: password=hunter2222"' >in
	for format in text markdown; do
		run -0 fg-report --all --format "$format" in
		contains "$output" redacted
		lacks "$output" hunter2222
	done
}
