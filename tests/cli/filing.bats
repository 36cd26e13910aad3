#!/usr/bin/env bats
# The records of fg-screen, through fg-gate, fg-act, fg-fetch and fg-sweep.
# shellcheck disable=SC2016,SC2154 # run sets $stderr

load common
load gate
load github
load act-github

# screened HOUR FLAKES [JQ]: a green run's records. Tests a and b pass first time unless they flake.
screened() {
	jq -nc --argjson hour "$1" --arg flakes "$2" '
		($flakes | split(" ")) as $flakes | (1782864000 + 3600 * $hour | todate) as $as_of
		| {suite: "unit", run: "\($hour)", branch: "topic"} as $run
		| {kind: "summary", $as_of, screen: ($run + {verdict: "green", passed: (["a", "b"] - $flakes)})},
		  {kind: "test", test: $flakes[], $as_of,
		   screen: ($run + {result: "flake", red: false, flags: [], signature: "s1", message: "Timeout @all"})}
		| '"${3:-.}"
}

reasons() {
	fg-gate "$@" | jq -sr 'map(select(.action) | "\(.action):\(.reason)") | join(" ")'
}

# files HOUR FLAKES [JQ]: one more run, swept into the fake GitHub.
files() {
	screened "$@" >run.jsonl
	fg-sweep --repo "$REPO" --api "$API" --apply --replay --screened run.jsonl >out 2>said ||
		{ cat said >&2 && return 1; }
}

@test "only a flake that is nobody's change is filed, and never as a quarantine" {
	same "$(screened 1 a | reasons --batch)" issue:screened
	same "$(screened 1 a '.screen.flags = ["changed_file"]' | reasons)" none:authors-change
	same "$(screened 1 a '.screen.flags = ["first_seen"]' | reasons)" none:authors-change
	same "$(screened 1 a '.screen += {red: true, flags: ["no_changes"]}' | reasons)" none:authors-change
	same "$(screened 1 a '.screen += {red: true, flags: ["no_changes"], branch: "main"}' | reasons)" issue:screened
	same "$(screened 1 a '.screen.fork = true' | reasons)" none:fork
	same "$(screened 1 a '.screen.result = "failing"' | reasons)" none:not-a-flake
	same "$(screened 1 a | reasons --ignore a)" none:ignore
	same "$( (screened 1 a && screened 200 '') | reasons)" none:stale
	same "$( (screened 1 a && screened 2 a) | fg-gate | reasons)" 'none:earlier-run issue:screened'
}

@test "a red run's flake is filed on the mainline, whatever that is called" {
	local red='.screen += {red: true, flags: ["no_changes"], branch: "develop"}'
	screened 1 a "$red" >run.jsonl
	echo '{"kind":"summary","branch":"develop"}' >history.jsonl
	same "$(reasons run.jsonl)" none:authors-change
	same "$(reasons --branch develop run.jsonl)" issue:screened
	same "$(reasons history.jsonl run.jsonl)" issue:screened
	same "$(reasons --branch main history.jsonl run.jsonl)" none:authors-change
	same "$(screened 1 a "${red/develop/main}" | reasons --branch develop)" none:authors-change
	mkdir -p .flakeguard
	echo 'branch = develop' >.flakeguard/config
	files 1 a "$red"
	contains "$(cat out)" 'Screened flakes: 1 '
}

@test "screened flakes share the caps with the history, and come after it" {
	same "$(screened 1 'a b c' | reasons --max-open 1)" 'issue:screened review:max-open review:max-open'
	(screened 1 'a b' && flake '.test = "a", .test = "z"') >in
	same "$(reasons --max-actions 2 in)" 'none:history-first review:max-actions quarantine:flake quarantine:flake'
}

@test "a ticket opens, closes on a pass, reopens, and then waits for the rule for release" {
	files 1 a
	contains "$(cat out)" 'Screened flakes: 1 tracked.'
	same "$(fg-sweep --format html | sed -n '1p; $p' | paste -sd' ')" '<!doctype html> </html>'
	same "$(fake_state '.issues[0].title')" '[replay] Flaky: a'
	contains "$(body 1)" 'in 1 run that'
	files 2 a
	same "$(states)" 1:open:0
	files 3 a '.screen.signature = "s2"'
	same "$(states)" 1:open:1
	{
		screened 4 '' '.screen.suite = "other"'
		screened 5 '' '.screen.verdict = "red"'
		screened 6 '' '.screen.passed = ["b"]'
		screened 7 '' '.screen.fork = true'
	} >others
	fake forget >/dev/null
	fg-sweep --repo "$REPO" --api "$API" --apply --replay --screened others --screened run.jsonl
	same "$(fake_writes)" ''
	files 8 ''
	same "$(states)" 1:closed:2
	rm -r .flakeguard
	files 9 a
	same "$(states)" 1:open:3
	files 10 ''
	same "$(states)" 1:open:3
	printf 'release-runs = 2\nassumed-rate = 0.95\n' >.flakeguard/config
	files 11 ''
	same "$(states)" 1:closed:4
}

@test "what a person closed stays closed, and what they reopened stays open" {
	files 1 'a b'
	person_closes 1
	files 2 ''
	as_person maintainer PATCH /issues/2 '{"state": "open"}' >/dev/null
	files 3 a
	same "$(states)" '1:closed:0 2:open:1'
}

@test "a quarantine adopts the screen's ticket, and another ticket gets one comment" {
	files 1 a
	acts 'flaky("a"), broken("b") | later' 'proposed reported'
	local before
	before=$(body 2 | sed 1d)
	files 300 b
	files 301 b
	same "$(fake_state '.issues | map("\(.state):\(.comments | length)") | join(" ")')" 'open:0 open:1'
	same "$(body 2 | sed 1d)" "$before"
}

@test "with --local the ledger holds the same life, and a dry run uses nothing up" {
	screened 1 a >run
	contains "$(fg-sweep --screened run)" '1 to file'
	contains "$(fg-sweep --apply --local --replay)" '1 tracked'
	for step in 2: 3:a 4:; do
		screened "${step%:*}" "${step#*:}" >run
		fg-sweep --apply --local --replay --screened run
	done
	same "$(values outcome ' ' <.flakeguard/store/ledger.jsonl)" 'tracked closed reopened'
	[ ! -e .flakeguard/quarantine ]
	flake . >run
	run -2 fg-sweep --screened run
	contains "$output" 'no summary from fg-screen'
}

# uploads RECORDS JQ: a pull request's green run that leaves them.
uploads() {
	fake_build "$(jq -n --arg records "$1" '{runs: 1, event: "pull_request", branch: "topic",
		other_artifacts: {"flakeguard-screen-1": {"screen.jsonl": $records}}} | '"${2:-.}")"
}

@test "uploaded records are filed once, on GitHub's word, and never a fork's" {
	fake_build '{"runs": 2}'
	uploads "$(screened 1 forked '.screen.fork = false')" '.fork = true'
	uploads "$(screened 1 smuggled && decided 'flaky("smuggled")')"
	uploads "$(screened 1 a '.verdict = "flaky" | .action = "quarantine" | .screen.url = "https://evil.example/"')"
	run -0 fg-sweep --repo "$REPO" --api "$API" --apply --forks
	contains "$output" 'something other than the records of fg-screen'
	same "$(fake_state '.issues + .pulls | map(.title) | join(",")')" 'Flaky: a'
	contains "$(body 1)" "/actions/runs/$(fake_state '.runs[-1].id')"
	run -1 grep -r -e evil -e forked -e smuggled .flakeguard/store/screened
	fake forget >/dev/null
	fg-sweep --repo "$REPO" --api "$API" --apply
	same "$(fake_writes)$(fake_requests '.[].line | select(test("/zip"))')" ''
	uploads "$(screened 1 '')" '.ago_hours = 0.5'
	fg-sweep --repo "$REPO" --api "$API" --apply
	same "$(states)" 1:closed:1
}

@test "a screened flake that a ticket knows by an older signature is no news" {
	files 1 a
	files 2 a '.screen += {signature: "2:a", aliases: ["e8bc163c"]}'
	same "$(states)" 1:open:0
}

@test "the issue of a screened flake is rewritten once when a finding arrives" {
	files 1 a
	echo '{"test": "a", "time": "2026-06-01T00:00:00Z", "axis": "seeds", "under": ["seed=3"]}' >.flakeguard/store/findings.jsonl
	files 1 a
	contains "$(body 1)" 'seed=3'
	fake forget >/dev/null
	files 1 a
	same "$(fake_writes)" ''
}
