#!/usr/bin/env bats
# Every rule of fg-gate, each beside the nearest case in which it must not fire.

load common
load gate
load history

# decides FILTER EXPECTED [FLAG...]: EXPECTED is "ACTION REASON [WANTED]" for each record, with commas.
decides() {
	flake "$1" | gate "${@:3}" >decided
	same "$(values 'action|reason|wanted' ', ' <decided)" "$2"
}

@test "each verdict has its usual action" {
	decides 'verdict("flaky", "chronic", "platform_specific")' \
		'quarantine flake, quarantine flake, quarantine flake'
	decides 'verdict("regression", "environment_break", "broken")' 'issue break, issue break, issue break'
	decides 'verdict("recovered", "healthy", "unclear")' 'none passing, none passing, review unclear'
}

@test "it needs no state, and other keys and kinds pass through" {
	echo '{"kind":"summary","x":1,"as_of":5}' >in
	flake '.y = [2]' >>in
	run -0 fg-gate in
	same "${lines[0]}" '{"kind":"summary","x":1,"as_of":5}'
	contains "${lines[1]}" "$(tail -n 1 in | sed 's/}$//')"',"action":"quarantine","reason":"flake","reason_text":"It fails'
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

@test "a platform's failures are an issue unless they are intermittent" {
	decides 'verdict("platform_specific") | .cells = ["windows-1"] |
		.readings.break = 0.5, .by_cell[1].recent.failures = (11, 10)' \
		'issue break, issue break, quarantine flake'
}

@test "ignore and never-quarantine take globs in which brackets are plain" {
	decides '.test = ("a[1]::x", "a1::x")' 'none ignore quarantine, quarantine flake' --ignore 'a[1]*'
	echo 'never-quarantine = ?' >settings
	decides '., regression' 'review never-quarantine quarantine, issue break' --config settings
}

@test "too little evidence goes to review" {
	decides '.runs = (14, 15)' 'review min-runs quarantine, quarantine flake'
	decides 'regression | .confidence = (0.74, 0.75)' 'review min-confidence issue, issue break'
	decides '.counted.failing_runs = 1 | ., .same_code.retries = 1, .same_code.other_branches = 1' \
		'review min-failures quarantine, review min-failures quarantine, quarantine flake'
	decides '.signatures[0].transient = 0' 'review unproved quarantine'
}

@test "nothing that could be a break is quarantined" {
	decides '.streak = ({runs: 4, chance: 0.5}, {runs: 2, chance: 0.009}, {runs: 3, chance: 0.01})' \
		'review failing-streak quarantine, review failing-streak quarantine, quarantine flake'
	decides '.by_cell[].recent.failures = (11, 10)' 'review mostly-failing quarantine, quarantine flake'
	decides '.by_cell[0].recent = {executions: (20, 19), failures: 11} | .by_cell[1].recent.failures = 0' \
		'review mostly-failing quarantine, quarantine flake'
	contains "$(cat decided)" 'it failed 11 of its last 20 times'
	ticket issue open
	decides . 'review open-break quarantine'
}

@test "what may be an outage waits for the next run, outside the review queue" {
	decides 'verdict("unclear") | .counted.pending = (1, 0)' 'none pending, review unclear'
}

@test "stale evidence gives nothing, and a rare suite is given longer" {
	decides '.idle = ({days: 8, runs: 16}, {days: 6, runs: 12})' 'none stale quarantine, quarantine flake'
	decides '.last_run.time = "2026-06-20" | .runs = (100, 15)' 'none stale quarantine, quarantine flake'
	decides 'verdict("unclear") | .last_failure.time = ("2026-06-15", "2026-06-17")' 'none stale, review unclear'
	decides 'regression | .gone = true' 'none stale'
	decides 'clean(45, 44)' 'none quiet quarantine, quarantine flake'
}

@test "the day's places go to breaks, then to the costliest flakes" {
	decides '(.test = "a" | .red_runs.recent = 1), (.test = "b" | .red_runs.recent = 5), regression' \
		'review max-actions quarantine, quarantine flake, issue break' --max-actions 2
}

@test "a group takes one place, and joining its open ticket takes none" {
	decides 'regression | .group = "g-1" | .test = ("a", "b")' 'issue break, issue break' --max-actions 1
	ticket issue open '.group = "g-1"'
	decides 'regression | .test = "a" | .group = ("g-1", "g-2")' \
		'issue break, review max-actions issue' --max-actions 0
}

@test "max-actions counts that day's ledger and tickets, each cause once" {
	entry reported 2026-06-29T23:00:00Z '.test = "yesterday"'
	entry reported 2026-06-30T01:00:00Z '.number = 9 | .group = "g-1" | .test = ("a", "b")'
	ticket quarantine open '.tests = ["c"] | .created = "2026-06-30T02:00:00Z" | ., .type = "tracking"'
	decides . 'quarantine flake'
	entry updated 2026-06-30T03:00:00Z '.test = "d"'
	decides . 'review max-actions quarantine'
}

@test "a report made locally is no issue on GitHub" {
	entry reported 2026-06-29T23:00:00Z
	decides regression 'none already-reported issue'
	: >tickets
	decides regression 'issue break'
}

@test "max-open counts what is still open, and never blocks a break" {
	entry quarantined 2026-06-01 '.test = ("kept", "removed")'
	entry reported 2026-06-01 '.test = ("open", "shut")'
	entry closed 2026-06-02 '.test = "shut"'
	echo kept >list
	decides . 'quarantine flake' --max-open 3
	decides . 'review max-open quarantine' --max-open 2
	decides regression 'issue break' --max-open 0
}

@test "tests that are gone or long forgotten do not fill max-open" {
	entry reported 2026-03-01 '.test = "u"'
	decides . 'quarantine flake' --max-open 1
	decides '., (regression | .test = "u" | .gone = true)' 'quarantine flake, review gone' --max-open 1
	decides '., (verdict("unclear") | .test = "u")' 'review max-open quarantine, review unclear' --max-open 1
}

@test "a person's close stands until it is superseded or another break begins" {
	ticket issue closed '.closed_by_human = true | .group = "g-1"'
	decides 'regression | ., .onset.time = ("2026-06-21", "2026-06-25"), (.test = "u" | .group = "g-1")' \
		'none closed-by-human issue, none closed-by-human issue, issue break, none closed-by-human issue'
	rm tickets
	ticket issue closed '.closed_by_human = true | .superseded = true'
	decides regression 'issue break'
	ticket quarantine closed '.closed_by_human = true'
	decides . 'none closed-by-human quarantine'
}

@test "a refused release waits for another failure" {
	listed
	ticket release closed '.closed_by_human = true | .closed = "2026-06-23"'
	decides 'verdict("recovered") | clean(50) | .last_failure.time = ("2026-06-01", "2026-06-24")' \
		'none closed-by-human release, release clean'
}

@test "a line that a person removed needs a new failure" {
	entry quarantined 2026-06-27
	decides '.last_failure.time = ("2026-06-26", "2026-06-28")' 'none removed-by-human quarantine, quarantine flake'
}

@test "what is in hand is not proposed again" {
	entry reported 2026-06-22
	decides 'regression | ., .onset.time = "2026-06-25"' 'none already-reported issue, issue break'
	entry closed 2026-06-29
	decides 'regression | ., .last_failure.time = "2026-06-30"' 'none no-new-failure issue, issue break'
	ticket quarantine open
	decides . 'none already-proposed quarantine'
	contains "$(cat decided)" '(ticket 7)'
	decides 'verdict("recovered") | clean(50, 10)' 'close withdrawn, none passing'
}

@test "a fetched ticket overrules the ledger's line about it" {
	entry reported 2026-06-22 '.number = 7'
	ticket issue closed '.superseded = true'
	decides regression 'issue break'
}

@test "a release needs enough runs and a streak that luck would not give" {
	listed rate=0.02
	decides 'verdict("recovered") | clean(19, 20, 113, 114)' \
		'none release-runs, none release-chance, none release-chance, release clean' --max-actions 0 --max-open 0
	contains "$(tail -n 1 decided)" '114 runs in a row (228 executions)'
	listed
	decides 'verdict("recovered") | clean(45) | ., (.flake.rate = 0 | .rate = 0)' 'release clean, none release-chance'
}

@test "a listed test says how many clean runs its release needs" {
	listed rate=0.02 since=2026-05-01
	flake 'verdict("recovered") | clean(3, 113, 114)' | gate >decided
	same "$(jq -r '[.action, .quarantine[]] | join(" ")' decided | paste -sd, -)" \
		'none 2026-05-01T00:00:00Z 3 114,none 2026-05-01T00:00:00Z 113 114,release 2026-05-01T00:00:00Z 114 114'
}

@test "a release waits for the verdict, and twice as long after a relapse" {
	listed rate=0.1
	decides 'clean(22) | ., verdict("recovered")' 'none already-quarantined, release clean'
	entry released 2026-05-01
	entry quarantined 2026-05-09
	decides 'verdict("recovered") | clean(43, 44)' 'none release-chance, release clean'
}

@test "only passes in the line's cells, after its last failure there, count for a release" {
	listed rate=0.2
	decides 'verdict("recovered")' 'none release-runs'
	decides 'verdict("recovered") | .by_cell[1].retired = true | .clean.runs = (3, 30)' \
		'none release-runs, release clean'
	listed 'cell=win*' rate=0.1
	decides 'verdict("recovered") | clean(43, 44)' 'none release-chance, release clean'
}

@test "a relapse needs a failure after the release" {
	entry quarantined 2026-05-01
	entry released 2026-06-27
	decides '.last_failure.time = ("2026-06-26", "2026-06-28")' 'none no-new-failure quarantine, quarantine relapse'
}

@test "without times, run ids say what is new" {
	entry released 2026-06-27 '.last_failure.run = "9"'
	decides 'del(.as_of, .last_run.time) | .last_failure = {run: ("9", "10")}' \
		'none no-new-failure quarantine, quarantine relapse'
}

@test "a break's ticket closes after five clean runs, when all its tests have them" {
	ticket issue open '.tests = ["t", "u"]'
	decides 'verdict("recovered") | clean(4)' 'none close-runs'
	decides 'verdict("recovered") | clean(5)' 'close fixed' --max-actions 0
	decides '(verdict("healthy") | clean(5)), (regression | .test = "u")' \
		'none shared-ticket close, none already-reported issue'
}

@test "a quarantined test that is gone is reviewed, never released" {
	listed
	decides 'verdict("healthy") | clean(500) | .gone = true | .successor = "t2" | .idle = {days: 30, runs: 60}' 'review gone'
	contains "$(cat decided)" 'called t2."'
	contains "$(cat decided)" '"quarantined":true'
	listed 'cell=solaris-*'
	decides 'verdict("healthy") | clean(500)' 'review cells-gone'
}

@test "a quarantined test that really breaks is an issue" {
	listed
	decides 'regression, (verdict("unclear") | .confidence = 0.4 | .streak = {runs: (4, 3), chance: 0.5})' \
		'issue quarantined-break, issue quarantined-streak, none already-quarantined'
}

@test "a new kind of failure is an issue until it proves flaky, and then joins the line" {
	listed signature=1:aa
	decides '.signatures += [signature("bb"; 2; 2; "2026-06-25")]' 'issue new-failure'
	decides '.signatures += [signature("bb"; 2; 1; "2026-06-25")]' 'none already-quarantined'
	decides '.signatures += [signature("bb"; 0; 2; "2026-06-01")]' 'issue new-failure'
	decides '.signatures += [signature("bb"; 5; 2; "2026-06-25")] | .signatures[1].retried = 5' 'quarantine new-signature'
	entry reported 2026-06-15 '.reason = "new-failure"'
	decides 'clean(5) | .signatures += [signature("bb"; 2; 2; "2026-06-10")]' 'quarantine new-signature' --max-open 0
	decides 'clean(5)' 'close settled'
	decides regression 'issue quarantined-break'
}

@test "a line follows its flake to new and renamed cells" {
	listed 'cell=windows-*'
	decides '., .by_cell[0].recent.failures = 1' 'none already-quarantined, quarantine new-cells'
	decides '.by_cell[1].retired = true | .by_cell += [cell("win-1"; 0; 6)] | .cell_globs = ["win*"]' \
		'quarantine new-cells'
}

@test "a second pass only demotes, and a veto frees no place" {
	flake '.test = ("a", "b")' | gate --max-actions 1 >first
	gate --max-actions 9 first | cmp - first
	jq -c 'if .test == "a" then .model.hold = true else . end' first | gate --max-actions 1 >second
	same "$(jq -r '.reason + " " + .wanted' second | paste -sd, -)" 'model-hold quarantine,max-actions quarantine'
	gate second | cmp - second
	decides '(.test = "a" | .model.hold = true), .' 'review model-hold quarantine, review max-actions quarantine' --max-actions 1
	decides 'regression | .action = "quarantine"' 'review changed issue'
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
