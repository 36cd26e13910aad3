#!/usr/bin/env bats
# fg-act on local files, and the quarantine list as people keep it.

load common
load gate

TAB=$'\t'

act() {
	fg-act --apply --local --replay --ledger ledger --quarantine list "$@" 2>said | values outcome ' '
}

# sweep FILTER: prints the outcomes.
sweep() {
	flake "$1" | gate | act
}

@test "a dry run says so first, shows the line and writes nothing" {
	flake '.cell_globs = ["windows-*"]' | fg-gate >in
	run -0 --separate-stderr fg-act in
	contains "$output" '"outcome":"dry_run"'
	# shellcheck disable=SC2154
	contains "${stderr_lines[0]}" 'fg-act: dry run'
	same "${stderr_lines[3]}" "  + t${TAB}cell=windows-*${TAB}signature=1:aa${TAB}since=2026-06-30T12:00:00Z${TAB}rate=0.050000"
	[ ! -e .flakeguard ]
}

@test "the default paths get one safely named file per test, and a ledger" {
	flake '.test = ("../A b[1]", "../a b[1]", "日本")' | fg-gate | fg-act --apply --local --replay
	same "$(cd .flakeguard/quarantine && printf '%s\n' * | sed 's/[0-9a-f]\{12\}/HASH/' | sort | paste -sd' ' -)" \
		'HASH.txt a-b-1-HASH.txt a-b-1-HASH.txt'
	same "$(head -n 1 .flakeguard/store/ledger.jsonl)" \
		'{"v":1,"time":"2026-06-30T12:00:00Z","test":"../A b[1]","action":"quarantine","outcome":"quarantined","verdict":"flaky","reason":"flake","last_failure":{"run":"97","time":"2026-06-28T00:00:00Z"}}'
	printf 'run\ttest\tstatus\n1\tt\tpass\n' | fg-store add
}

@test "quarantine, update, release and relapse, with nothing done twice" {
	same "$(sweep '.cell_globs = ["windows-*"] | .signatures += [signature("ff"; 0; 1; "2026-06-28")]')" quarantined
	lacks "$(cat list/*)" 1:ff
	lacks "$(cat said)" 'nothing to change'
	same "$(sweep .)" none
	contains "$(cat said)" 'nothing to change'
	same "$(sweep '.as_of = "2026-07-01" | .cell_globs = ["l*"] | .signatures += [signature("bb"; 2; 0; "2026-06-01")]')" updated
	same "$(cat list/*)" "t${TAB}cell=l*${TAB}cell=windows-*${TAB}signature=1:aa${TAB}signature=1:bb${TAB}since=2026-06-30T12:00:00Z${TAB}rate=0.050000"
	same "$(sweep '.as_of = "2026-07-02" | .last_run.time = .as_of | verdict("recovered") | clean(50)
		| .by_cell[].clean_listed = 50')" released
	same "$(ls list)" ''
	same "$(sweep '.as_of = "2026-07-02"')" none
	same "$(sweep '.as_of = "2026-07-03" | .last_failure.time = .as_of')" quarantined
	same "$(jq -r .reason ledger | paste -sd' ' -)" 'flake new-cells clean relapse'
}

@test "a flake that spreads beyond its cells is excused in all" {
	listed 'cell=windows-*' issue=12 '# ours'
	same "$(sweep '.by_cell[0].recent.failures = 2')" updated
	same "$(cat list)" "t${TAB}rate=0.050000${TAB}issue=12${TAB}# ours"
}

@test "a report acts as an open ticket until it is closed" {
	same "$(sweep regression)" reported
	same "$(sweep regression)" none
	same "$(sweep .)" none
	same "$(sweep 'verdict("recovered") | clean(5)')" closed
	same "$(sweep .)" quarantined
}

@test "the same decisions applied again change nothing" {
	flake '.action = "quarantine", (.test = "u" | .action = "issue"), (.test = "v" | .action = "release"), (.test = "w" | .action = "close")' >in
	same "$(act in)" 'quarantined reported unchanged unchanged'
	cp ledger before
	same "$(act in)" 'unchanged unchanged unchanged unchanged'
	cmp ledger before
}

@test "removing a line answers the failures seen while it was listed" {
	local later='.as_of = "2026-07-02" | .last_failure.time = "2026-07-01"'
	same "$(sweep .)" quarantined
	same "$(sweep "$later")" none
	rm list/*
	same "$(sweep "$later")" none
	same "$(sweep '.as_of = "2026-07-03" | .last_failure.time = .as_of')" quarantined
}

@test "a person's file loses only the released lines" {
	mkdir list
	printf '\xef\xbb\xbf# ours\r\nt\tcell=a\r\n\r\n u \t Rate = 2%%\r\nv\r\nt\tcell=b' >list/ours
	cp list/ours list/ours~
	same "$(flake '.action = "release" | .test = ("v", "t")' | act)" 'released released'
	printf '\xef\xbb\xbf# ours\r\n\r\n u \t Rate = 2%%\r\n' | cmp - list/ours
	same "$(flake '.test = ("t", "u")' | gate | jq -r .quarantined | paste -sd' ' -)" 'null true'
}

@test "a list that is one file is added to, and kept when empty" {
	printf u >list
	same "$(sweep .)" quarantined
	same "$(cut -f1 list | paste -sd' ' -)" 'u t'
	same "$(flake '.action = "release" | .test = ("u", "t")' | act)" 'released released'
	same "$(wc -c <list | tr -d ' ')" 0
}

@test "a line that would be misread is refused with its place" {
	flake >in
	listed cel=windows
	refuses "list:1: unknown field 'cel'" gate in
	listed rate=often
	refuses "bad value 'often' for 'rate'" gate in
	listed signature=Timeout
	refuses "for 'signature'" gate in
	listed cell=
	refuses "for 'cell'" gate in
	echo 't    cell=windows-*' >list
	refuses 'put a tab before each field' gate in
	echo '<<<<<<< HEAD' >list
	refuses 'merge conflict' gate in
}

@test "a torn last line of the ledger is passed over and mended" {
	entry reported 2026-06-01 '.test = "u"'
	printf '{"v":1,"test":"t","outcome":"rep' >>ledger
	same "$(sweep regression)" reported
	same "$(jq -r .test ledger | paste -sd' ' -)" 'u t'
	printf '{"v":1,"test":"v","outcome":"reported"}' >>ledger
	same "$(sweep 'regression | .test = "w"')" reported
	same "$(jq -r .test ledger | paste -sd' ' -)" 'u t v w'
}

@test "old evidence is refused unless it is a replay" {
	flake '.as_of = "2001-01-01" | .action = "quarantine"' >in
	refuses 'older than max-age (7 days)' fg-act --apply --local in
	[ ! -e .flakeguard ]
	run -0 fg-act --apply --local --max-age 1000000 in
	contains "$output" '"outcome":"quarantined"'
}

@test "nothing is written if any of the input is bad" {
	flake '.action = "quarantine"' >in
	refuses 'add --local' fg-act --apply in
	refuses 'need a path' fg-act --quarantine '' in
	refuses "two records name the test 't'" fg-act --apply --local --replay --quarantine list in in
	flake >>in
	refuses "in:2: this record has no 'action'" fg-act --apply --local --replay --quarantine list in
	[ ! -e list ]
}

@test "a compressed list is read but never edited" {
	echo t | gzip >list
	flake '.action = "release"' >in
	refuses 'not plain text' fg-act --apply --local --replay --ledger ledger --quarantine list in
	[ ! -s ledger ]
}

@test "a test's name cannot command a terminal or a CI runner" {
	same "$(sweep '.test = "a\n::error::x \u001b[2J"')" quarantined
	run -1 grep -e '^ *::' -e $'\e' said
}

@test "programs that run at once report a break once" {
	flake 'regression | .action = "issue"' >in
	local pids=() i
	for i in 1 2 3 4; do
		act in >"out$i" &
		pids+=($!)
	done
	wait "${pids[@]}"
	same "$(sort out? | paste -sd' ' -)" 'reported unchanged unchanged unchanged'
}

@test "stopped between the list and the ledger, it forgets nothing and keeps to the cap" {
	flake '.test = ("a", "b", "c")' >records
	gate --max-actions 2 records >in
	act in
	mv list whole-list && mv ledger whole-ledger
	# The ledger is too long for the limit, and the other files are not.
	printf '%4096s\n' '' >ledger
	mkdir list
	run -2 bash -c "trap '' XFSZ; ulimit -f 4; exec fg-act --apply --local --replay --ledger ledger --quarantine list in"
	contains "$output" 'cannot write ledger'
	mv list/b-* list/.fg-aside-killed
	same "$(gate --max-actions 2 records | act)" 'none quarantined none'
	diff -r whole-list list
	same "$(grep '{' ledger)" "$(cat whole-ledger)"
	[ ! -e ledger.pending ]
}

@test "a file of the list that cannot be written leaves no part of itself" {
	mkdir list
	printf 't\tsignature=1:bb\n# %4096s\n' . >list/ours
	cp -R list before
	flake '.action = "quarantine"' >in
	run -2 bash -c "trap '' XFSZ; ulimit -f 4; exec fg-act --apply --local --replay --ledger ledger --quarantine list in"
	contains "$output" 'cannot write list/ours'
	diff -r before list
	same "$(act in) $(values outcome ' ' <ledger)" 'updated updated'
}

@test "--log takes a dry run's preview, and leaves errors in sight" {
	flake '.action = "quarantine"' >in
	run -0 fg-act --log log in
	lacks "$output" 'fg-act:'
	contains "$(cat log)" 'would quarantine'
	refuses absent fg-act --log log absent
	contains "$(cat log)" absent
	[ ! -w /dev/full ] || refuses 'cannot write /dev/full' fg-act --log /dev/full in
}

@test "a quarantine needs its evidence, and a ticket needs keys of the right type" {
	flake '.action = "quarantine" | del(.signatures)' | refuses "this record has no 'signatures'" fg-act
	ticket issue closed '.closed_by_human = "true"'
	flake | refuses "bad 'closed_by_human'" gate
}

@test "a person may write a decision by hand, with a reason in their own words" {
	echo '{"kind":"test","test":"t","action":"issue","reason":"seen on staging"}' |
		fg-act --apply --local --ledger ledger >/dev/null
	echo '{"kind":"test","test":"t","action":"close","reason":"fixed by hand"}' |
		fg-act --apply --local --ledger ledger >/dev/null
	same "$(jq -r '"\(.outcome): \(.reason)"' ledger)" $'reported: seen on staging\nclosed: fixed by hand'
	same "$(flake '.action = "none" | .reason = "vetoed"' | gate | jq -r '"\(.action) \(.reason)"')" 'none vetoed'
}

@test "the gate needs a record's date, but a decision without one is still carried out" {
	flake 'del(.as_of)' | refuses "this record has no 'as_of'" gate
	flake | gate | jq -c 'del(.as_of)' | fg-act --apply --local --ledger ledger --quarantine list >out
	same "$(jq -r .outcome out)" quarantined
}
