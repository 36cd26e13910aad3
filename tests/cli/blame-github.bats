#!/usr/bin/env bats
# fg-blame with no clone, against the fake GitHub.

load common
load github

setup() {
	common_setup
	fake_start
	good=$(commit '{files: {"tests/test_cart.py": "from shop.tax import rate\n"}}')
}

teardown() {
	fake_stop
}

commit() {
	fake commit "$(jq -n "$1")" | tr -d '"'
}

# broken COMMIT [JQ]
broken() {
	jq -nc --arg good "$good" --arg bad "$1" '{kind: "test", test: "tests.test_cart::test_sum",
		file: "tests/test_cart.py", verdict: "regression", onset: {commit: $bad, last_good: $good}} | '"${2:-.}"
}

blame() {
	fg-blame --repo "$REPO" --api "$API"
}

@test "GitHub supplies commits, pull requests and imports, once for a whole group" {
	commit '{files: {"shop/mail.py": "x"}, subject: "Mail"}'
	culprit=$(commit '{files: {"shop/tax.py": "x"}, subject: "Raise the tax\n\nAt length.", pull: true}')
	bad=$(commit '{files: {"README.md": "x"}, subject: "Docs"}')
	broken "$bad" | blame >out
	same "$(jq -c '.blame | [.source, .truncated, [.commits[].subject], .files[0].why]' out)" \
		'["api",false,["Raise the tax","Mail","Docs"],"imported by the test"]'
	same "$(jq -r '.blame.commits[0] | "\(.commit) \(.pull_request.number)"' out)" "$culprit 1"
	contains "$(jq -r '.blame.commits[0].pull_request.url' out)" /acme/shop/pull/1
	same "$(fake_count)" 8
	fake forget
	for _ in 1 2 3 4 5; do broken "$bad"; done | blame >/dev/null
	same "$(fake_count)" 8
	same "$(fake_writes)" ''
}

@test "at GitHub's limit of 300 files the list is marked as cut" {
	bad=$(commit '{files: ([range(310) | {key: "f\(.).c", value: "x"}] | from_entries)}')
	same "$(broken "$bad" | blame | jq .blame.truncated)" true
}

@test "a clone that has the commits spares the requests" {
	export GIT_CONFIG_GLOBAL=/dev/null GIT_{AUTHOR,COMMITTER}_{NAME=Tester,EMAIL=tester@example.com}
	git init -q . && git commit -q --allow-empty -m Start
	good=$(git rev-parse HEAD)
	git commit -q --allow-empty -m 'Break (#3)'
	same "$(broken "$(git rev-parse HEAD)" | blame | jq -r .blame.source)" git
	same "$(fake_count)" 0
}

@test "an environment break asks nothing, and a report's path cannot steer a request" {
	bad=$(commit '{}')
	broken "$bad" '.verdict = "environment_break"' | blame >/dev/null
	same "$(fake_count)" 0
	broken "$bad" '.file = "../issues"' | blame >/dev/null
	lacks "$(fake_requests 'map(.line)')" issues
}

@test "when GitHub cannot compare, the record says why" {
	run -2 --separate-stderr blame < <(broken 0123456789abcdef)
	contains "$(jq -r .blame.error <<<"$output")" 404
}

@test "a test's file that is not text, or is too large to download, is still the test's own" {
	for text in '"a\u0000b"' '("x" * 1100000)'; do
		bad=$(commit "{files: {\"tests/test_cart.py\": $text}}")
		same "$(broken "$bad" 'del(.file)' | blame | jq -r '.blame.files[0].why')" "the test's own file"
	done
}
