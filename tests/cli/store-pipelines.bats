#!/usr/bin/env bats
# The verbs of fg-store that the pipelines call, and the reports of fg-report --view.
# shellcheck disable=SC2016 # the variables are jq's, or the replay script's

load common
load store

STORE=.flakeguard/store
UNFINISHED=$STORE/sweeps/.unfinished

# screened DAY FLAKE [JQ]: a green run on that day of 2026, in which the tests a, b and c pass but for FLAKE.
screened() {
	jq -nc --argjson day "$1" --arg flake "$2" '(1767225600 + 86400 * $day | todate) as $as_of
		| {kind: "summary", $as_of, screen: {run: "\($day)", verdict: "green", passed: (["a", "b", "c"] - [$flake]), notes: []}},
		  {kind: "test", test: $flake | select(. != ""), $as_of, extra: 1, screen: {run: "\($day)", result: "flake"}}
		| '"${3:-.}"
}

kept_screened() {
	jq -r '"\(.screen.run):\(.test // (.screen.passed | join(",")))"' $STORE/screened/all.jsonl | paste -sd' ' -
}

# with_full_disk COMMAND...: no file may grow beyond 1 kB.
with_full_disk() {
	bash -c 'trap "" XFSZ; ulimit -f 1; exec "$@"' - "$@"
}

# log_stage NAME WORD...
log_stage() {
	printf '%s\0' "$1" "fg-$1" "${@:2}" '' >>$UNFINISHED/new/commands
}

begin_sweep() {
	table '1 x t pass' | fg-store add >/dev/null
	fg-store begin sweep
	echo '{"kind":"summary","as_of":"2026-06-01T08:00:00Z"}' >$UNFINISHED/stats.jsonl
	log_stage classify $UNFINISHED/stats.jsonl
}

@test "the pipelines spell the store's paths as the programs do" {
	names=$(sed -n 's/.*=$store\/\([^$]*\).*/\1/p' "$ROOT/pipelines/lib/store.sh")
	contains "$names" index/stats
	layout=$(sed -n 's/^#define \(FG_STORE_[A-Z_]*\) .*/\1/p' "$ROOT/lib/store/layout.h" |
		"${CC:-cc}" -E -P -include "$ROOT/lib/store/layout.h" - | sed 's/" "//g; s/%s[^"]*//')
	for name in $names; do contains "$layout" "\"$name\""; done
}

@test "screened runs stay for 90 days before the latest flake, and so does each test's latest flake" {
	{ screened 0 a && screened 1 a && screened 9 '' && screened 10 '' && screened 100 b; } >runs
	fg-store add-screened runs runs
	same "$(kept_screened)" '1:a 10:a,b 100:a 100:b'
	lacks "$(cat $STORE/screened/all.jsonl)" extra
	lacks "$(cat $STORE/screened/all.jsonl)" notes
}

@test "a fork's screened run is dropped, a ticket keeps its test's passes, and downloads are taken in" {
	screened 1 '' '.screen.fork = (true, "yes")' >runs
	fg-store add-screened runs
	mkdir $STORE/screened/new
	screened 2 '' >$STORE/screened/new/7.jsonl
	echo '{"kind":"ticket","tests":["c"],"screen":{"opened":true}}' >$STORE/tickets.jsonl
	fg-store add-screened
	same "$(kept_screened)" 2:c
	[ ! -e $STORE/screened/new ]
}

@test "a screened run with no time takes its file's, and --as-of hides later runs from a sweep" {
	screened 1 a 'del(.as_of)' >undated
	TZ=UTC touch -t 202603010800 undated
	screened 70 b >later
	fg-store add-screened undated later
	fg-store begin sweep
	fg-store copy-state --as-of 2026-03-02
	same "$(jq -r .as_of $UNFINISHED/screened.jsonl | uniq)" 2026-03-01T08:00:00Z
}

@test "a full disk or a bad file leaves the screened runs and the downloads as they were" {
	screened 1 a >runs
	fg-store add-screened runs
	mkdir $STORE/screened/new
	screened 2 b '.screen.url = "x" * 2000' >$STORE/screened/new/7.jsonl
	cp -R $STORE/screened before
	refuses 'cannot write' with_full_disk fg-store add-screened
	echo '{"kind":' >cut.jsonl
	refuses cut.jsonl:1 fg-store add-screened cut.jsonl
	screened 3 a 'select(.test)' >headless
	refuses 'no summary from fg-screen' fg-store add-screened headless
	diff -r before $STORE/screened
}

@test "the latest record of each of the newest 2,000 logs is kept" {
	logs() {
		jq -nc "range($1) | {kind: \"log\", time: (. * 60 | todate), run: \"\(.)\", path: \"p\", cause: {name: \"$2\", similar: []}}"
	}
	logs 1999 old | fg-store add-logs
	{ logs '1998; 2002' new && echo '{"kind":"summary"}'; } | fg-store add-logs
	same "$(jq -sc '[length, .[0].run, map(select(.cause.name == "new").run), (.[-1] | keys, .cause)]' $STORE/logs.jsonl)" \
		'[2000,"2",["1998","1999","2000","2001"],["cause","kind","run","time"],{"name":"new"}]'
}

@test "only a record with a hold is saved as one" {
	table '1 x t pass' | fg-store add
	printf '%s\n' '{"test":"a","model":{"held_since":"2026-06-01"}}' '{"test":"b","junk":{"held_since":1}}' >asked
	fg-store save-holds fg-sweep asked
	same "$(jq -r .test $STORE/model/holds-fg-sweep.jsonl)" a
	refuses "a pipeline's name" fg-store save-holds ../x asked
}

@test "a replay has no flag that acts, calls no model, and takes any word as it is" {
	begin_sweep
	log_stage act --apply=yes --local=yes --log=x --ledger=/elsewhere "it's \$(a) b" $STORE/tickets.jsonl
	log_stage ask notes
	same "$(FLAKEGUARD_BASE="o'dd" fg-store save-sweep FLAKEGUARD_BASE)" $'20260601T080000Z\t2026-06-01T08:00:00Z'
	mkdir bin
	printf '#!/bin/sh\nprintf "%%s|" "$FLAKEGUARD_BASE" "$@"\n' | tee bin/fg-act >bin/fg-ask
	chmod +x bin/*
	same "$(PATH=$PWD/bin:$PATH $STORE/sweeps/latest/replay act -x)" \
		"o'dd|--ledger=ledger.jsonl|it's \$(a) b|../../tickets.jsonl|-x|"
	same "$(PATH=$PWD/bin:$PATH $STORE/sweeps/latest/replay ask)" "o'dd|notes|--max-calls=0|"
}

@test "a sweep that cannot be saved leaves the latest one, and a folder named latest is replaced" {
	begin_sweep
	fg-store save-sweep
	cp -R $STORE/sweeps/latest/ before
	begin_sweep
	log_stage gate "$(printf '%2000s' x)"
	refuses 'cannot write' with_full_disk fg-store save-sweep
	refuses 'no environment variable' fg-store save-sweep FLAKEGUARD_NONESUCH
	printf 'act\0' >>$UNFINISHED/new/commands
	refuses 'cut short' fg-store save-sweep
	diff -r before $STORE/sweeps/latest/
	rm $STORE/sweeps/latest
	mv before $STORE/sweeps/latest
	begin_sweep
	fg-store save-sweep
	same "$(readlink $STORE/sweeps/latest)" 20260601T080000Z
}

@test "the latest sweep comes back after a kill between the renames that replace it" {
	begin_sweep
	fg-store save-sweep
	mv $STORE/sweeps/20260601T080000Z $STORE/sweeps/.replaced
	fg-store begin sweep
	[ -x $STORE/sweeps/latest/replay ]
	[ ! -e $STORE/sweeps/.replaced ]
}

@test "fg-explain passes over a stage that was cut off in the middle of a line" {
	table '1 x t fail' '2 x t pass' '3 x t fail' | fg-sweep - >/dev/null
	fg-explain t >whole
	rm $STORE/sweeps/latest/act.jsonl
	printf '{"kind":"te' >$STORE/sweeps/latest/cause.jsonl
	run -0 fg-explain t
	same "${lines[0]}" "$(head -n 1 whole)"
	printf '{"kind":"te' >>$STORE/sweeps/latest/gate.jsonl
	refuses 'not a record' fg-explain t
}

@test "a disk too full to compress old sweeps does not keep them from being removed" {
	begin_sweep
	fg-store save-sweep
	old=$STORE/sweeps/20260101T000000Z
	cp -R $STORE/sweeps/latest/ $old
	head -c 21000000 /dev/zero >$old/stats.jsonl
	run -0 with_full_disk fg-store tidy
	contains "$output" 'warning: cannot compress'
	[ ! -e $old ]
	[ -x $STORE/sweeps/latest/replay ]
}

@test "what a kill left of the screened runs, the holds or a snapshot goes with the next write" {
	screened 1 a >runs
	fg-store add-screened runs
	mkdir -p $STORE/model $STORE/snapshots/screened
	touch $STORE/{screened,model,snapshots/screened}/.fg-aside-killed
	fg-store add-screened
	fg-store save-holds fg-sweep /dev/null
	fg-store tidy
	same "$(find $STORE -name '.fg-aside-*')" ''
}

@test "these verbs wait for the lock, and refuse misuse" {
	table '1 x t pass' | fg-store add
	for words in 'begin sweep' copy-state save-sweep add-screened 'add-logs /dev/null' 'mark incomplete' known \
		'save-holds x /dev/null'; do
		# shellcheck disable=SC2086
		run -75 fg-store lock -- env -u FLAKEGUARD_LOCK_FD fg-store --lock-wait 0 $words
	done
	refuses 'no sweep has begun' fg-store save-sweep
	refuses 'no sweep has begun' fg-store copy-state
	refuses "expected 'sweep' or 'triage'" fg-store begin
	refuses "expected 'complete' or 'incomplete'" fg-store mark whole
	refuses 'only copy-state takes' fg-store tidy --tickets x
	refuses 'only add takes' fg-store tidy --known x
}

@test "a triage's summary lists the mainline's passes under the job's own name" {
	printf '%s\n' 'workflow run attempt time event branch cell conclusion log' \
		'w 1 1 2026-06-01T08:05:00Z push trunk unit\\win success ' 'w 1 1 2026-06-01T08:00:00Z push trunk lint failure ' \
		'w 0 2 2026-06-02T08:00:00Z push topic lint success ' | tr ' ' '\t' >jobs.tsv
	run -0 fg-cause --summary --manifest jobs.tsv
	same "$(jq -c '.as_of, .triage' <<<"$output" | paste -sd' ' -)" '"2026-06-02T08:00:00Z" {"branch":"trunk","runs":2,"failed_jobs":1,"logs":0,"jobs":[{"workflow":"w","cell":"lint","passes":[],"unread":"2026-06-01T08:00:00Z"},{"workflow":"w","cell":"unit\\win","passes":["2026-06-01T08:00:00Z"]}]}'
	same "$(fg-cause --summary --manifest jobs.tsv --branch topic | jq -c '.triage.jobs[].passes')" '["2026-06-02T08:00:00Z"]'
	refuses 'needs --manifest' fg-cause --summary jobs.tsv
}

@test "a triage's report puts actions first, is cut at 20 entries, and tells of the model" {
	jq -nc '{kind: "summary", triage: {runs: 1, failed_jobs: 22, logs: 22},
			model: {provider: "p", calls: 1, held: 1, dropped: {invalid: 2, refused: 1}}},
		(range(22) | {kind: "log", signature: "s\(.)", time: "2026-06-01T08:00:00Z", cell: "c", message: ("é" * 300),
			cause: {name: "n\(.)"}, action: (if . == 7 then "issue" else "none" end), reason: "log-flake", reason_text: "Why."})' >records
	run -0 fg-report --view triage records
	same "${lines[1]}" '1. n7, 1 job, last on 2026-06-01 in c'
	same "${lines[2]}" "    > $(printf 'é%.0s' {1..200})"
	same "${lines[3]}" '    Would open an issue. Why.'
	contains "$output" 'And 2 more'
	contains "$output" $'It holds 1 issue for review.\nWent on without the model\'s answers: 2 invalid, 1 refused.'
}

@test "a view refuses other records, and other formats" {
	echo '{"kind":"summary"}' >records
	refuses 'not the records of a triage' fg-report --view triage records
	refuses 'not the records of a backtest' fg-report --view backtest records
	refuses 'only the text format' fg-report --view triage --format html records
	refuses "bad value 'x' for --view" fg-report --view x records
}
