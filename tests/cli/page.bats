#!/usr/bin/env bats
# The report as a page. What needs a browser is in tests/page.

load common
load history
load timelines

# page NAME [FLAG]...: from records on standard input to NAME.html.
page() {
	fg-report --format html "${@:2}" >"$1.html"
}

# embedded NAME FILTER: what the jq filter gives for that page's data.
embedded() {
	sed -n 's,^\s*<script type="application/json" id="data">\(.*\)</script>$,\1,p' "$1.html" | jq -c "$2"
}

judge() {
	fg-stats "$@" history | fg-classify | fg-gate "$@" | fg-cause
}

# 60 runs in four cells: a break, two flakes, a test that has healed, and an incident.
shop() {
	for cell in linux-1 linux-2; do add shop::broken 54.6F cell=$cell; done
	for cell in mac-1 mac-2; do add shop::broken 60. cell=$cell; done
	add shop::often 4.F6.F5.F7.F4.F6.F5.F6.F9. cell=mac-1 message='Connection refused'
	add shop::seldom 11.F9.F13.F8.F15. cell=mac-2
	add shop::healed .F.F56. cell=linux-1
	add crowd::t% 2.F57. tests=30 cell=linux-2 message='the mirror is down'
	printf 'shop::seldom\tsince=2026-01-10\n' >list
	judge --quarantine list | jq -c 'walk(if type == "object" and .run then .url = "https://ci.example/\(.run)" else . end)
		| if .test == "shop::broken" then .url = "https://ci.example/issues/7" else . end'
}

hostile() {
	local bad=$'</script><img src=x onerror=alert(1)><!--&#%%\xe2\x80\xae'
	rm history
	add "$bad$(printf 'w%.0s' {1..300})" "$FLAKE" cell="a-$bad" message="<b>bold</b>$bad" commit="$bad" branch="$bad"
	add other 55. cell="$bad" commit="$bad" branch="$bad"
	judge | jq -c 'walk(if type == "object" then .url = "javascript:alert(1)" else . end)'
}

# crowd COUNT: so many flakes with long tracebacks, of which the first three are a group.
crowd() {
	jq -nc --argjson count "$1" 'range($count) | {kind: "test", test: "t\(.)", verdict: "flaky",
		group: (if . < 3 then "g" else null end), red_runs: {total: ($count - .)},
		signatures: [{message: "m", detail: ("<frame> " * 350)}]}'
}

@test "in a browser, each page is accessible, fits a phone, asks for nothing and keeps text as text" {
	[ -n "${FG_TEST_BROWSER-}$(command -v chromium-headless-shell chromium google-chrome)" ] ||
		skip "no Chromium on PATH; FG_TEST_BROWSER can name one"
	shop | page shop
	hostile | page hostile --notice "<b>Half</b> is missing."
	rows wobbly "$FLAKE" without='time commit cell branch message' >history
	judge | page bare
	rows wobbly "$FLAKE" | sed 's/2026-..-..T/2026-01-05T/' >history
	judge | page day
	rows steady 20. >history
	judge | page green
	echo '{"kind": "summary"}' | page empty
	crowd 22 | page crowd
	crowd 1 | jq -c '.cause.similar = [{run: "1", ticket: {number: 7, state: "open"}},
		{run: "2", ticket: {id: "QA-8", state: "closed"}}]' | page similar
	tar -xzOf "$ROOT/tests/fixtures/v1/store.tar.gz" store/sweeps/20261220T110000Z/act.jsonl | page released
	timeline_pages
	node "$ROOT/tests/page/run.js" .
}

@test "a run counts as mended only when every failure in it is" {
	add both 5.F9.F7.F11.F6.F8.F3. cell=a
	add twin 5.F9.F7.F20.F10. cell=a
	add far 5.F29.F19. cell=b
	judge | jq -c 'if .kind == "test" then .verdict = "flaky" | del(.group) else . end' | page out
	same "$(embedded out '[.tests[].test], .without.passed' | paste -sd' ')" \
		'["both","twin","far"] [{"jobs":101,"runs":48},{"jobs":104,"runs":50},{"jobs":108,"runs":53},{"jobs":110,"runs":55}]'
}

@test "a huge report stays small and says what it leaves out, unless all is asked for" {
	crowd 900 >records
	page out <records
	[ "$(wc -c <out.html)" -lt 3000000 ]
	same "$(embedded out '[.headline.not_shown, (.tests[0, 499] | has("evidence"))]')" '["Not shown: 398 flakes.",true,false]'
	page out --all <records
	same "$(embedded out '[.tests[].evidence | values] | length')" 900
	page out --limit 2 <records
	same "$(embedded out '.entries | length')" 2
}

@test "secrets do not reach the page" {
	add leaky "$FLAKE" message="token ghp_$(printf 'a1B2%.0s' {1..9}) was refused"
	judge | page out
	contains "$(embedded out '.tests[0].card.message')" 'was refused'
	run -1 grep -c ghp_a1B2 out.html
}

@test "a sweep prints the page alone, and keeps it" {
	add wobbly "$FLAKE"
	fg-sweep --format HTML history >out.html
	same "$(sed -n '1p; $p' out.html | paste -sd' ')" '<!doctype html> </html>'
	same "$(embedded out '.tests[0].test')" '"wobbly"'
	cmp out.html .flakeguard/store/sweeps/latest/report.html
}

# agrees CHECK: runs that check of tests/page/numbers.js on standard input.
agrees() {
	node "$ROOT/tests/page/numbers.js" "$1"
}

@test "the page writes each percentage as the text does" {
	jq -nc '([0, 1, 99, 100, 700, 1000, 1250, 3750, 9949, 9950, 10000, 62500, 99499, 99500, 125000, 375000,
			500000, 989999, 990000, 990001, 996000, 999500, 999999, 1000000][] | [., 1000000]), (range(33) | [., 32])
		| {kind: "test", test: tojson, verdict: "flaky", failures: .[0], executions: .[1]}' | page shares --all
	same "$(embedded shares '[.tests[].card]' | agrees percent)" '57 agree'
}

@test "the page finds the same Wilson interval as fg-stats" {
	for pattern in . F .F 3. 3F 7.F 7F. 10.10F 29F 40. 40F 99.F 99F.; do add "t$pattern" "$pattern"; done
	same "$(fg-stats --all history | jq -s 'map(select(.kind == "test"))' | agrees wilson)" '13 agree'
}
