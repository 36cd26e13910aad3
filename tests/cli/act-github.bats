#!/usr/bin/env bats
# The life of each kind of ticket that fg-act keeps on GitHub. What to do when is the business of
# the planner, whose cases are in tests/unit/plan.c.
# shellcheck disable=SC2016 # backticks are Markdown here

load common
load gate
load github
load act-github

@test "a group's break gets one issue that says what, where, who and how" {
	fake commit '{"files": {".github/CODEOWNERS": "* @acme/all\r\n/tests/ @acme/core ann@example.com # ours\r\n"}}'
	acts '(broken("a b"), broken("c")) | .group = "g" | .file = "tests/test_a.py" | .cells = ["windows-1"]
		| .red_runs.latest = [{run: "97", url: "https://ci.example/job/5"}]
		| .blame = {files: [{path: "shop/cart.py"}], commits: [{commit: "abc", subject: "Fix #1"}]}' \
		'reported reported' --reproduce "run '{}'"
	same "$(fake_state '[(.issues[] | .title, .labels), .pulls, (.branches | keys)]')" \
		'["[replay] Regression: a b and 1 more since abc",["flakeguard"],[],["main"]]'
	text=$(body 1)
	for part in '**First failing commit:** abc' 'file is `shop/cart.py`' '`windows-1`' '`Fix #1`' \
		'(https://ci.example/job/5)' $'\nrun \'a b\'\n' $'Code owners: `@acme/core`\n'; do
		contains "$text" "$part"
	done
	contains "$(cat out)" /issues/1
	quiet
	acts 'broken("d") | .file = "x.py"' reported --ping-owners
	contains "$(body 2)" 'Code owners: @acme/all'
}

@test "an issue follows the evidence, comments only on news, and keeps what people wrote" {
	acts 'broken("a") | .blame.files = [{path: "shop/cart.py"}]' reported
	as_person maintainer PATCH /issues/1 "$(body 1 | jq -Rs '{title: "Mine", body: ("Above\n" + . + "Below" | gsub("\n"; "\r\n"))}')"
	acts 'broken("a") | waiting("already-reported") | again | .why = "Still."' refreshed
	same "$(states)" 1:open:0
	text=$(body 1)
	for part in Above Still. shop/cart.py Below; do contains "$text" "$part"; done
	acts '(broken("a") | waiting("already-reported")), broken("b") | again | .group = "g"' 'commented reported'
	contains "$(fake_state '.issues[0] | .title, .comments[].body')" '1 more test fails for the same reason: b'
	quiet
	acts 'broken("a", "b") | again | recovered("close"; "fixed")' 'closed closed'
	same "$(states)" 1:closed:2
	as_person maintainer PATCH /issues/1 '{"state": "open"}'
	apply in
	same "$(states)" 1:open:2
}

@test "a flake is proposed, merged and released, and a failure takes the release back" {
	acts 'flaky("t")' proposed
	same "$(fake_state '.pulls[0] | .base, .labels[], (.files[] | .patch)')" $'flakeguard/staging\nflakeguard\n@@ -0,0 +1 @@
+t\tsignature=1:aa\tsince=2026-06-30T12:00:00Z\trate=0.050000\tissue=https://github.example/acme/shop/issues/1'
	contains "$(body 2)" 'does not reach CI'
	contains "$(body 2)" 'Tracked in #1.'
	quiet
	person_merges 2
	acts 'flaky("t")' unchanged
	acts 'later | recovered("release"; "clean")' proposed
	same "$(fake_state '.pulls[1].files | map([.status, .additions, .deletions])')" '[["removed",0,1]]'
	same "$(states)" '1:closed:1 2:closed:0 3:open:0'
	quiet
	acts 'again | act("none"; "already-quarantined")' withdrawn
	same "$(states)" '1:open:2 2:closed:0 3:closed:1'
	quiet
	acts 'again | recovered("release"; "clean")' proposed
	same "$(values 'outcome' ' ' <ledger)" 'tracked proposed merged proposed closed withdrawn reopened proposed closed'
	same "$(fake_state '.branches.main.files | keys | map(select(startswith(".flakeguard")))')" '[]'
}

@test "a list that people keep in one file changes by single lines" {
	fake commit '{"files": {".flakeguard/quarantine": "# Ours\r\nold\r\nt\tcell=linux\t# slow disk\r\n"}}'
	acts '(.test = "old" | recovered("release"; "clean")), flaky("t", "new")' 'proposed proposed proposed' \
		--base main --allow-default-branch
	same "$(fake_state '[(.pulls[] | .base, (.files[] | .additions, .deletions)), (.issues | length), (.branches | length)]')" \
		'["main",0,1,"main",1,1,"main",1,0,1,4]'
	same "$(fake_state '.branches[.pulls[0].head].files[".flakeguard/quarantine"] | tojson')" \
		'"# Ours\r\nt\tcell=linux\t# slow disk\r\n"'
	lacks "$(body 3)" 'does not reach CI'
}

@test "the review queue lists what waits, and says so when nothing does" {
	acts 'unclear("a", "b")' 'queued queued'
	contains "$(body 1)" '| `b` | unclear |'
	acts '{kind: "summary", as_of: "2026-07-11T00:00:00Z"}' ''
	contains "$(body 1)" 'Nothing is waiting.'
}

@test "a person's close stands, even with a personal token, unless it is superseded" {
	fake_set '{"login": "maintainer"}'
	acts 'broken("a"), flaky("b")' 'reported proposed'
	person_closes 1
	person_closes 3
	acts 'broken("a"), flaky("b") | again' 'closed_by_human closed_by_human'
	same "$(grep closed_by_human ledger | values test ' ')" 'a b'
	quiet
	person_labels 3 flakeguard-superseded
	acts '(broken("a") | .onset.time = "2026-07-19T00:00:00Z"), flaky("b") | again' 'reported proposed'
	same "$(states)" '1:closed:0 2:open:0 3:closed:0 4:open:0 5:open:0'
}

@test "the gate counts the tickets by the evidence's day, and owes a tracked flake its pull request" {
	fake fault '{"match": "^POST .*/pulls$", "kind": "forbidden", "nth": 2}'
	flake '.test = "<\(range(4))>"' >flakes
	sweep() {
		fg-fetch --repo "$REPO" --api "$API" --store store >/dev/null 2>&1
		fg-gate --tickets store/tickets.jsonl --max-actions 2 flakes | apply 2>said | values outcome ' '
	}
	same "$(sweep)" 'proposed failed queued queued'
	same "$(sweep)" 'none proposed unchanged unchanged'
	same "$(sweep)" 'none none unchanged unchanged'
	contains "$(cat store/tickets.jsonl)" '"tests":["sha256:'
}

@test "an open issue is rewritten once when a finding arrives" {
	found='| waiting("already-reported") | .finding = {test: "a", time: .as_of, axis: "seeds @all", under: ["seed=3"], runner: "go"}'
	acts 'broken("a")' reported
	acts "broken(\"a\") $found" refreshed
	contains "$(body 1)" $'**Finding:** seeds `@all`'
	contains "$(body 1)" $'\nfg-audit --runner go --test a --under \'seed=3\'\n'
	decided "broken(\"a\") $found | .finding.runs = 9" >in
	quiet
	same "$(states)" 1:open:0
}
