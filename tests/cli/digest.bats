#!/usr/bin/env bats
# The weekly digest, and its issue.
# shellcheck disable=SC2016 # backticks are Markdown here

load common
load history
load github

teardown() {
	fake_stop
	stop_server WEBHOOK_PID echo []
}

# Run 100 is on 20 February, and the week holds runs 87 to 100.
stored() {
	fg-store add history >/dev/null
}

# listed HEADING: the names under it.
listed() {
	sed -n "/^### $1 /,/^###/s/^- \`\([^\`]*\)\`.*/\1/p" <<<"$output" | paste -sd' ' -
}

@test "each kind of news is told once, and what is no news is not" {
	add 'broke @team <b>' 94.6F
	add mended 74.11F15.
	add 'back' 5.F9.F7.F11.F60.F3.
	add old_flake 5.F9.F7.F11.F6.F8.F9.F9.F9.F9.F8.
	add vanished 40.12F48-
	add once 60.F39.
	add freed 5.F9.F84.
	stored
	mkdir .flakeguard/quarantine
	printf 'old_flake\tsince=2026-01-10\nonce\tsince=2026-02-10\nundated\n' >.flakeguard/quarantine/list
	printf '{"v":1,"time":"2026-02-%sT00:00:00Z","test":"%s","action":"release","outcome":"%s"%s}\n' \
		10 back released '' 15 freed merged ',"type":"release"' 16 old_flake proposed ',"type":"release"' \
		25 once released '' >.flakeguard/store/ledger.jsonl
	run -0 fg-digest
	contains "$output" '## Flaky tests, 2026-02-13 to 2026-02-20'
	contains "$output" 'This week 7 of 14 runs passed (50%).'
	contains "$output" 'The week before, 3 of 14 runs passed (21%).'
	contains "$output" 'It ends with 1 break (up from 0), 2 flakes, 1 dormant and 3 in quarantine.'
	same "$(listed New)" 'broke @team <b>'
	same "$(listed Relapsed)" back
	same "$(listed Fixed)" mended
	same "$(listed Released)" freed
	same "$(listed 'Too long in quarantine')" old_flake
	contains "$output" '`old_flake`: 41 days; chronic'
}

@test "a first week, a silent week and a long list say what they are" {
	add steady 14.
	stored
	run -0 fg-digest
	contains "$output" $'There is no earlier history to compare with.\n'
	contains "$output" 'Nothing is new'
	seq -f $'test%g\tsince=2025-01-01' 11 >list
	run -0 fg-digest --as-of 2026-01-20 --quarantine list
	contains "$output" '**No results came this week**; the last are from 2026-01-08.'
	lacks "$output" '0 breaks'
	contains "$output" $'failed in 0 of 0 runs\n- and 3 more'
	refuses '--apply needs --repo' fg-digest --apply
	touch .flakeguard/store/incomplete
	refuses 'only part of the history' fg-digest
	fg-stats history | fg-classify >now
	refuses 'must hold the earlier records' fg-compare now now
	rows steady 3. without=time | fg-store add --store undated >/dev/null
	refuses 'no times' fg-digest --store undated
}

@test "Slack and Teams get the same news, with links and what needs a person, by the manual's curl line" {
	add '<!channel> List<int>' 94.6F
	add old_break 60.40F message=other
	add flake 5.F9.F7.F11.F6.F8.F9.F9.F9.F9.F8.
	sed '1s/$/\turl/; 1!s/$/\thttps:\/\/ci.example\/run/' history | fg-store add >/dev/null
	printf '{"kind":"ticket","state":"open","type":"%s","number":%d,"tests":["%s"],"url":"https://host.example/%s"}\n' \
		issue 1 old_break 1 quarantine 2 flake 2 >.flakeguard/store/tickets.jsonl
	run -0 fg-digest
	same "$(listed 'Still needs a person')" 'old_break flake'
	contains "$output" '([issue](https://host.example/1)). Fix or revert'
	contains "$output" '([proposed quarantine](https://host.example/2)). Merge its quarantine'
	for format in teams slack; do
		fg-digest --format $format >payload
		same "$(jq -r '.text // .summary' payload)" \
			"Flaky tests: 0% of this week's runs passed. 1 new, 2 still waiting for a person."
		same "$(jq -c '[.. | .url? | values] | unique' payload)" \
			'["https://ci.example/run","https://host.example/1","https://host.example/2"]'
		contains "$(cat payload)" '"< !channel> List<int>"'
	done
	refuses 'expected markdown, slack or teams' fg-compare --format irc now
	refuses '--json holds Markdown' fg-compare --format slack --json now

	start_server webhook WEBHOOK_URL
	export WEBHOOK_PID=$!
	WEBHOOK_URL=$WEBHOOK_URL bash -ex <(sed -n '/^fg-digest --format slack/,/^END/p' "$ROOT/man/fg-digest.1") >echoed 2>log
	same "$(jq -c . echoed)" "$(jq -c '{path: "/hook?a=%2F&sig=secret", type: "application/json", body: .}' payload)"
	lacks "$(cat log)" secret
}

@test "one issue is edited in place, found without the ledger, and left alone once closed" {
	fake_start
	post() {
		printf '{"kind":"digest","as_of":"2026-02-%sT00:00:00Z","markdown":"%s"}\n' "$1" "$2" |
			fg-act --repo "$REPO" --api "$API" --ledger .flakeguard/store/ledger.jsonl --apply "${3---replay}" >/dev/null
	}
	rows broke 94.6F | sed '1s/$/\turl/; 1!s/$/\thttps:\/\/me:hunter2@ci.example/' >history
	stored
	fg-digest --repo "$REPO" --api "$API" --apply --replay >printed
	contains "$(fake_state '.issues[0].body')" "$(cat printed)"
	lacks "$(cat printed)" hunter2
	rm .flakeguard/store/ledger.jsonl
	post 27 'Next week'
	fake forget >/dev/null
	post 27 'Next week'
	contains "$(post 13 'An older week' 2>&1)" 'tells of a later week'
	refuses 'older than max-age' post 28 'Stale' --max-age=0
	refuses "no 'markdown'" post 28 ''
	person_closes 1
	post 28 'Unwanted'
	same "$(fake_writes)" ''
	same "$(fake_state '.issues | map(.body | test("Next week") and (test("broke") | not))')" '[true]'
}
