#!/usr/bin/env bats
# fg-gate as a command. Its rules are tested by the tables in tests/unit/gate.c.

load common
load gate
load history

# decides FILTER EXPECTED [FLAG...]: EXPECTED is "ACTION REASON [WANTED]" for each record, with commas.
decides() {
	flake "$1" | gate "${@:3}" >decided
	same "$(values 'action|reason|wanted' ', ' <decided)" "$2"
}

@test "it needs no state, and other keys and kinds pass through" {
	echo '{"kind":"summary","x":1,"as_of":5}' >in
	flake '.y = [2]' >>in
	run -0 fg-gate in
	same "${lines[0]}" '{"kind":"summary","x":1,"as_of":5}'
	contains "${lines[1]}" "$(tail -n 1 in | sed 's/}$//')"',"action":"quarantine","reason":"flake","reason_text":"It fails'
}

@test "flags, the settings file, the list, the ledger and the tickets all reach the rules" {
	decides '.test = ("a[1]::x", "a1::x")' 'none ignore quarantine, quarantine flake' --ignore 'a[1]*'
	echo 'never-quarantine = ?' >settings
	decides '., regression' 'review never-quarantine quarantine, issue break' --config settings
	entry reported 2026-06-29T23:00:00Z
	decides regression 'none already-reported issue'
	ticket quarantine open
	decides . 'none already-proposed quarantine'
	listed rate=0.1
	decides 'verdict("recovered") | clean(22)' 'release clean' --max-actions 0
}

@test "a second pass prints the same bytes, even with more room" {
	flake '.test = ("a", "b")' | gate --max-actions 1 >first
	same "$(values 'action|reason' ', ' <first)" 'quarantine flake, review max-actions'
	gate --max-actions 9 first | cmp - first
}

@test "a failing streak cannot be lost on the way from fg-stats" {
	add t "$FLAKE$FLAKE${FLAKE}4F"
	classify
	grep '"kind":"test"' records | jq -c '.verdict = "chronic" | .confidence = 0.9' >in
	same "$(gate in | values 'action|reason' '')" 'review failing-streak'
	jq -c '.failing_streak = .streak | del(.streak)' in >renamed
	refuses "renamed:1: this record has no 'streak'" gate renamed
	jq -c '.streak.runs = "4"' in >quoted
	refuses "quoted:1: bad 'streak.runs': expected a whole number" gate quoted
}

@test "a bad screen record gets a warning and no ticket" {
	echo '{"kind":"test","test":"t","screen":{"result":"flake","red":false,"flags":[],"fork":"true"}}' >in
	gate in >decided 2>said
	same "$(values 'action|reason' '' <decided)" 'none not-a-flake'
	contains "$(cat said)" "in:1: bad 'screen.fork': expected true or false"
}

@test "bad input is refused with its place" {
	flake 'del(.verdict)' >in
	refuses "in:1: this record has no 'verdict'; it should come from fg-classify" gate in
	flake 'del(.test)' >in
	refuses "has no 'test'" gate in
	flake '.as_of = "soon"' >in
	refuses "bad 'as_of'" gate in
	flake '.action = "delete"' >in
	refuses "unknown action 'delete'" gate in
	flake >in
	ticket issue pending
	refuses 'tickets:1: not a ticket' gate in
	entry reported 2026-06-01 '.v = 2'
	refuses 'ledger:1: a newer FlakeGuard' gate in
	printf '{"v":1,\n' >ledger
	refuses 'ledger:1: not a ledger line' gate in
}
