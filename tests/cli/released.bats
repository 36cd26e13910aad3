#!/usr/bin/env bats
# What the first release wrote and accepted, in tests/fixtures/v1. Those files never change.
# The store is in an archive because it ignores itself in git. It was fetched from the fake GitHub
# with the runs of runs.json, added to, compacted, swept with --apply --local, and triaged.
# shellcheck disable=SC2016,SC2154 # run sets $stderr

load common
load github

V1=$ROOT/tests/fixtures/v1
STORE=.flakeguard/store

setup() {
	common_setup
	mkdir .flakeguard
	tar -xmzf "$V1/store.tar.gz" -C .flakeguard
	cp -R "$V1/config" "$V1/quarantine" .flakeguard
}

teardown() {
	fake_stop
}

decisions() {
	jq -c 'select(.action) | [.test, .executions, .failures, .verdict, .quarantined, .action, .reason]' "$@"
}

contents() {
	find .flakeguard -type f -exec cksum {} + | LC_ALL=C sort
}

# refuses_untouched PART COMMAND...
refuses_untouched() {
	local before
	before=$(contents)
	refuses "$@"
	same "$(contents)" "$before"
}

# recorded FILE PROGRAM: its lines there, without its name.
recorded() {
	sed -n "s/^$2 //p" "$V1/$1"
}

post_tickets() {
	jq -c '{title, body}' "$V1/issues.jsonl" | while read -r issue; do
		curl -sSf -o /dev/null -H "Authorization: Bearer $GITHUB_TOKEN" --data-binary "$issue" "$API/repos/$REPO/issues"
	done
}

@test "a store's fetched runs keep the links that were stored with them" {
	fg-stats --store $STORE >records
	same "$(jq -rs '[.. | objects | select(.run | strings | startswith("1019")) |
		.run as $run | .url | startswith("https://github.example/acme/shop/actions/runs/\($run)/")] | unique[]' records)" true
}

@test "a store, its ledger, the list and the settings give the decisions that they gave" {
	same "$($STORE/sweeps/latest/replay gate | decisions)" "$(cat "$V1/decisions.jsonl")"
	same "$($STORE/sweeps/latest/replay stats | jq -c 'select(.kind == "test") | [.test, .executions, .failures]')" \
		"$(jq -c 'select(.[1]) | .[:3]' "$V1/decisions.jsonl")"
	cp $STORE/ledger.jsonl ledger
	cp -R $STORE/observations copy
	fg-sweep --apply --local --replay copy/*.zst >report
	same "$(decisions $STORE/sweeps/latest/gate.jsonl)" "$(cat "$V1/decisions.jsonl")"
	same "$(grep ^observations $STORE/sweeps/latest/added.tsv | cut -f 2,3)" $'95\t0'
	contains "$(cat report)" 'Left out: 1 result (forks), 1 result (skipped), 1 result (isolated)'
	cmp ledger $STORE/ledger.jsonl
	diff -r "$V1/quarantine" .flakeguard/quarantine
	same "$(fg-gate --config "$V1/config" --print-config | grep -E '^(ignore|never|min-[rc])')" \
		'ignore = "tests.slow::* # not a comment"
ignore = tests.manual::*
never-quarantine = tests.security::*
min-runs = 12
min-confidence = 0.7'
}

# rows TABLE-VERB: every row, in the columns of format 1.
rows() {
	fg-store "$1" | xargs zstd -dc | cut -f 1-19 | grep -v ^repo | sort
}

@test "a reader leaves format 1 as it is, and a writer migrates every row and job" {
	before=$(contents)
	rows files >results && rows manifests >listed
	fg-store check
	same "$(contents)" "$before"
	fg-store tidy
	same "$(cat $STORE/FORMAT) $(find $STORE/observations -name '0000*')" '2 '
	rows files | cmp - results
	rows manifests | cmp - listed
	fg-store check
}

@test "a migration that is killed at any step is finished by the next writer" {
	rows files >results
	cp -R $STORE old && fg-store read -- fg-store tidy && cp -R $STORE new
	for done in FORMAT 'FORMAT observations' 'FORMAT observations catalog'; do
		rm -r $STORE && cp -R old $STORE
		for part in $done; do cp -R "new/$part" $STORE; done
		rows files | cmp - results
		fg-store tidy
		zstd -dc $STORE/observations/*.zst | cut -f 1-19 | grep -v ^repo | sort | cmp - results
	done
}

@test "a store of format 1 joins a newer one, by merge or by a copy" {
	rows files >results
	mv $STORE old
	for how in 'fg-store merge old' "cp -R old/. $STORE"; do
		rm -rf $STORE
		printf 'run,test,status\nours,t,pass\n' | fg-store add
		echo '{"v":1,"time":"2030-01-01T00:00:00Z"}' >$STORE/ledger.jsonl && fg-store tidy
		$how
		rows files | grep -v ours | cmp - results
		same "$(rows files | grep -c ours)" 1
		same "$(sed '$d' $STORE/ledger.jsonl) $(grep -c 2030 $STORE/ledger.jsonl)" "$(cat old/ledger.jsonl) 1"
	done
}

@test "an empty or lost segment of format 1 is named" {
	: >$STORE/observations/000005-000005.tsv.zst
	refuses '000005-000005.tsv.zst is empty' fg-sweep
	run -1 fg-store check
	mv $STORE/observations/000005-000005.tsv.zst $STORE/observations/000009-000009.tsv.zst
	printf 'run\ttest\tstatus\n9\tt\tpass\n' | zstd >$STORE/observations/000009-000009.tsv.zst
	contains "$(fg-store tidy 2>&1)" 'the segments numbered 5 to 8'
}

@test "a fetch goes on from its state, reads every kind of marker, and refuses a newer one" {
	fake_start
	fake_build "$(cat "$V1/runs.json")"
	post_tickets
	person_closes 3
	run -0 fg-fetch --repo "$REPO" --api "$API" --all --config "$V1/config"
	same "${#lines[@]}" 1
	same "$(fake_requests 'map(select(.line | test("/(jobs|artifacts)"))) | length')" 0
	# GitHub, and not the marker, says who closed a ticket.
	local marked='del(.url, .created, .closed, .closed_by_human, .closed_as_of)'
	same "$(jq -cS "$marked" $STORE/tickets.jsonl)" "$(jq -cS "$marked" "$V1/tickets.jsonl")"

	# The ledger knows each of them, so nothing is opened or noted again.
	cp "$V1/ledger.jsonl" ledger
	jq -c 'select(.number == 2) | {kind: "test", test, as_of: .time, verdict: "regression", action, reason, onset, last_failure}' \
		ledger >records
	run -0 --separate-stderr fg-act --repo "$REPO" --api "$API" --ledger ledger --apply --replay records
	same "$(jq -r .outcome <<<"$output") $(fake_state '.issues | length')" 'unchanged 8'
	same "$(jq -c 'select(.number != 3)' ledger)" "$(jq -c 'select(.number != 3)' "$V1/ledger.jsonl")"

	as_person maintainer PATCH /issues/2 '{"body": "<!-- flakeguard:2 {} -->"}' >/dev/null
	fake forget >/dev/null
	refuses_untouched 'a newer FlakeGuard wrote one of the tickets' fg-act --repo "$REPO" --api "$API" --apply --replay records
	same "$(fake_writes)" ''
}

@test "a newer store, ledger, list or settings file is refused and left as it is" {
	act() {
		fg-act --apply --local --replay $STORE/sweeps/latest/gate.jsonl
	}
	printf 'new\tuntil=2030-01-01\n' >.flakeguard/quarantine/new
	refuses_untouched "new:1: unknown field 'until'" act
	rm .flakeguard/quarantine/new
	printf '{"v":2,"shape":"new"}\n{"v":2,"torn' >>$STORE/ledger.jsonl
	refuses_untouched 'ledger.jsonl:5: a newer FlakeGuard' act
	echo 3 >$STORE/FORMAT
	refuses_untouched 'has format 3' fg-sweep $STORE/observations/000005-000005.tsv.zst
	refuses_untouched 'has format 3' fg-store compact
	refuses_untouched 'has format 3' fg-fetch --repo acme/shop --api http://127.0.0.1:1
	echo 'of-tomorrow = 1' >>.flakeguard/config
	refuses_untouched "unknown setting 'of-tomorrow'" fg-sweep
}

@test "each program takes the flags and settings that it took" {
	touch x
	echo 'no-flaky = yes' | fg-gate --config - /dev/null # fg-review's own, which all must pass over
	programs=$(cut -d ' ' -f 1 "$V1/flags.txt" | uniq)
	mkdir flakeguard
	for program in $programs; do
		recorded settings.txt "$program" >flakeguard/config
		# shellcheck disable=SC2046
		set -- $(recorded flags.txt "$program")
		if [ -e "$ROOT/pipelines/$program.sh" ]; then
			"$program" "$@" --version
		else
			"$program" "$@" --print-config
			XDG_CONFIG_HOME=$PWD "$program" --print-config >taken
			same "$(grep -vxFf taken flakeguard/config)" ''
		fi
	done
}
