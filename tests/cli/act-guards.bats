#!/usr/bin/env bats
# What keeps fg-act from doing harm on GitHub.
# shellcheck disable=SC2016 # backticks are Markdown here

load common
load gate
load github
load act-github

@test "the default branch, old evidence and a missing token are refused before any write" {
	fake_set '{"default_branch": "trunk"}'
	refuses 'trunk is the default branch' apply --base trunk /dev/null
	decided 'flaky("t")' >in
	refuses 'trunk is the default branch' apply --base trunk in
	refuses "a branch's plain name" apply --base refs/heads/trunk in
	refuses 'older than max-age' on_github --apply in
	refuses 'not both' apply --local in
	GITHUB_TOKEN='' refuses 'needs a token' apply in
	GITHUB_TOKEN=wrong refuses 'wrong or has expired' apply in
	cat in in | refuses 'two records name' apply
	decided 'unclear("t")' | refuses 'older than max-age' on_github --apply
	same "$(fake_writes)" ''
	decided 'unclear("t") | .as_of = (now | floor | todate)' | on_github --apply
	same "$(fake_state '.issues[].title')" 'FlakeGuard review queue'
}

@test "a dry run writes nothing, and shows the very text that is then posted" {
	decided 'broken("a"), flaky("b")' >in
	on_github --replay in >out 2>shown
	same "$(values outcome ' ' <out)" 'dry_run dry_run'
	same "$(fake_writes)" ''
	[ ! -e ledger ]
	apply in
	text=$(sed -n 's/^  | //p' shown)
	contains "$text" "$(body 1)"
	contains "${text//#NEW/#2}" "$(body 3)"
	contains "$text" $'\n+b\tsignature=1:aa\t'
}

@test "a dry run with no token or no network says what it could not check" {
	echo b >list
	decided 'broken("a"), (.test = "b" | recovered("release"; "clean"))' >in
	GITHUB_TOKEN='' on_github --quarantine list in >out 2>shown
	same "$(fake_count)" 0
	contains "$(cat shown)" 'could not check the default branch, the tickets that exist'
	contains "$(cat shown)" $'\n  | -b'
	fake fault '{"kind": "drop", "times": -1}'
	on_github --quarantine list in >out 2>shown
	contains "$(cat shown)" 'could not check'
	same "$(values outcome ' ' <out)" 'dry_run dry_run'
}

@test "a ticket is known by marker and author, with no title, label or ledger" {
	fake_set '{"drops_labels": true}'
	as_person outsider POST /issues '{"title": "x", "body": "<!-- flakeguard:1 {\"type\":\"issue\",\"tests\":[\"a\"]} -->"}'
	acts 'broken("a"), flaky("b")' 'reported proposed'
	contains "$(cat said)" 'dropped the label'
	person_renames 2 Mine
	rm ledger
	acts 'broken("a"), flaky("b")' 'unchanged unchanged'
	same "$(values outcome ' ' <ledger)" 'reported tracked proposed'
	quiet
	as_person maintainer PATCH /issues/2 '{"body": "<!-- flakeguard:2 {} -->"}'
	refuses 'a newer FlakeGuard' apply in
}

@test "a listing that looks wrong stops it, but a deleted issue does not" {
	acts 'broken("a", "b")' 'reported reported'
	fake fault '{"kind": "empty", "match": "/issues[?]"}'
	fake forget
	decided 'broken("a", "c")' >in
	refuses 'listing of our tickets is empty' apply in
	same "$(fake_writes)" ''
	fake remove-issue '{"number": 1}'
	acts 'broken("a", "c")' 'unchanged reported'
	contains "$(cat said)" '#1 was deleted'
	quiet
}

@test "a lost pull request is noted with its type, and only once even if an old line has none" {
	acts 'flaky("a")' proposed
	as_person maintainer PATCH /issues/2 '{"body": "Reworded"}'
	acts 'flaky("a") | waiting("already-proposed")' none
	same "$(tail -n 1 ledger | values 'outcome|type' ' ')" 'lost quarantine'
	jq -c 'if .outcome == "lost" then del(.type) else . end' ledger >old
	mv old ledger
	quiet
}

@test "under a repository's former name, a lagging listing is noticed and a pull request is found" {
	acts 'broken("a"), flaky("b")' 'reported proposed'
	fake_set '{"name": "globex/store"}'
	as_person maintainer PATCH /issues/3 '{"body": "Reworded"}'
	rm ledger
	acts 'broken("a"), flaky("b")' 'unchanged unchanged'
	fake_set '{"login": "my-app[bot]"}'
	acts 'broken("c")' reported --author 'my-app[bot]'
	refuses 'is incomplete' apply in
}

@test "an app's token must be named as an author, or it stops after one ticket" {
	acts 'unclear("q")' queued
	fake_set '{"login": "my-app[bot]"}'
	decided 'broken("a", "b")' >in
	refuses "author = my-app[bot]" apply in
	refuses 'is incomplete' apply in
	acts 'broken("a", "b")' 'unchanged reported' --author 'my-app[bot]'
}

@test "a refusal costs only its own ticket, and a rate limit exits 75" {
	fake_set '{"may_open_pulls": false}'
	decided 'flaky("a"), unclear("b")' >in
	run -2 apply in
	contains "$output" /compare/flakeguard/staging...flakeguard/quarantine-
	same "$(grep '^{' <<<"$output" | values outcome ' ')" 'failed queued'
	branch=$(fake_state '.branches | keys[] | select(test("quarantine"))')
	as_person maintainer POST /pulls "{\"title\": \"By hand\", \"head\": \"$branch\", \"base\": \"flakeguard/staging\"}"
	quiet
	fake fault '{"kind": "rate-limit", "match": "^POST", "seconds": 3000}'
	decided 'broken("c")' >in
	run -75 apply in
	contains "$output" '"outcome":"pending"'
	fake_set '{"has_issues": false}'
	refuses 'disabled' apply in
}

@test "an edited marker cannot make it move somebody's branch" {
	acts 'flaky("a", "b")' 'proposed proposed' --batch
	fake commit '{"files": {".flakeguard/quarantine/x": "a\n"}}'
	as_person maintainer PATCH /issues/2 "$(body 2 | jq -Rs '{body: sub("\"branch\":\"[^\"]*"; "\"branch\":\"main")}')"
	fake forget
	decided 'broken("a") | later' | refuses 'which is not ours' apply
	lacks "$(fake_writes)" git/refs
}

@test "text from tests stays text, loses its secrets, and fits" {
	export DEPLOY_TOKEN=correct-horse
	acts '("ghp_" + "a1B2" * 9) as $key
		| "@ann #1 --> <b> ::error::x ##[error]y\n```\n<!-- /flakeguard -->\n::error::z password=hunter22 correct-horse \($key)" as $evil
		| (broken($evil) | .why = $evil | .signatures[0].detail = $evil + "é" * 90000 + $evil), flaky("k[\($key)]")' \
		'reported queued'
	quiet
	posted=$(fake_state '.issues[] | .title, .body')
	for secret in ghp_ hunter22 correct-horse; do lacks "$posted" "$secret"; done
	contains "$posted" 'Its id holds a credential'
	same "$(fake_state '.issues[0].title | test("[@#]")')" false
	prose=$(body 1 | cmark-gfm | tr '\n' ' ' | sed 's/<code[^>]*>[^<]*<\/code>//g')
	contains "$prose" Reproduce
	for markup in @ann '#1' '&lt;b' error; do lacks "$prose" "$markup"; done
	GITHUB_TOKEN='' on_github in >/dev/null 2>shown
	run -1 grep -E '^ *::|##\[' shown
}

@test "a group of any size is one issue, within GitHub's limits" {
	decided 'broken("suite.\("long" * 20)::case\(range(1100))") | .group = "g" | del(.by_cell)' >in
	apply in >out
	same "$(states)" 1:open:0
	contains "$(body 1)" ' more.'
	quiet
}

@test "killed, or left without a reply, at any request, it finishes without a duplicate" {
	decided '(broken("old"), flaky("well"), (flaky("kept", "broke") | .group = "g"))' >first
	decided '(broken("old") | waiting("already-reported") | .verdict = "broken"), flaky("new"), unclear("odd"),
		(.test = "well" | recovered("release"; "clean")), broken("broke"),
		(flaky("kept") | waiting("already-proposed")) | later' >second
	PYTHONPATH=$ROOT/tests/fakes python3 -S "$ROOT/tests/cli/act-interrupted.py" first second
}

@test "only fg-act holds code that writes to GitHub, and none merges" {
	built=${FG_BUILD:-$ROOT/build}
	same "$(cd "$built/bin" && grep -lE 'PATCH|git/refs|git/trees|/labels|issues/comments/' fg-*)" fg-act
	same "$(cd "$built/bin" && grep -lE 'fg_github_writers' fg-*)" fg-act
	# The one thing that it deletes is a second comment of its own.
	same "$(grep -hE 'PUT|DELETE|/merge' "$ROOT"/lib/services/github/*.c | grep -o '"[^"]*"' | xargs)" 'DELETE issues/comments/%s'
}

@test "where pull requests are forbidden, only the first gets a branch" {
	fake_set '{"may_open_pulls": false}'
	decided 'flaky("a", "b", "c"), broken("d")' >in
	run -2 apply in
	contains "$output" '2 more pull requests will follow'
	same "$(grep '^{' <<<"$output" | values outcome ' ')" 'failed failed failed reported'
	decided 'flaky("0", "c", "a")' >in
	run -2 apply in
	same "$(fake_state '.branches | length')" 3
}

@test "the scratch branch catches up before a pull request, and another base is never moved" {
	has() { fake_state ".branches[\"$1\"].files | keys | map(select(test(\"^[a-z]$\"))) | add"; }
	fake commit '{"branch": "flakeguard/staging", "files": {}}'
	fake commit '{"branch": "next", "files": {}}'
	fake commit '{"files": {"x": "1"}}'
	acts 'flaky("a")' proposed
	same "$(has flakeguard/staging) $(has "$(fake_state '.pulls[0].head')")" 'x x'
	quiet
	fake commit '{"branch": "flakeguard/staging", "files": {"x": "2"}}'
	fake commit '{"files": {"x": "3"}}'
	acts 'flaky("b")' proposed
	contains "$(cat said)" 'cannot merge main into flakeguard/staging: HTTP 409'
	acts 'flaky("c")' proposed --base next
	same "$(has next)" null
	as_person maintainer DELETE /git/refs/heads/flakeguard/staging
	acts 'flaky("d")' proposed
	tip=$(fake commit '{"files": {"y": "1"}}' | jq -r .)
	acts 'flaky("e")' proposed
	same "$(fake_state '.branches["flakeguard/staging"].commit')" "$tip"
}
