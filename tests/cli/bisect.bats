#!/usr/bin/env bats
# shellcheck disable=SC2016 # the scripts expand their own variables

load common
load checkout
load bisect

setup() {
	bisect_setup
}

@test "it finds a flaky culprit with an untracked script, builds a commit once, and changes nothing" {
	grow trunk 6 0 && grow trunk 4 50 && plant
	echo 100 >rate
	before=$(snapshot)
	bisect 0 --good c1 --bad trunk --setup '[ ! -e built ] && git rev-parse HEAD | tee built >>"$OUTSIDE/builds"' -- ./try.sh
	same "$(last '[.kind, .result, .commit, .subject, .commits, .before.failures, .confidence > 0.95] | join(" ")')" \
		"bisect culprit $(git rev-parse c7) Step 7 9 0 true"
	same "$(last .runs)" "$(<"$OUTSIDE/count")"
	same "$(probes 'map(.number) == [range(1; length + 1)], (map(.stage) | unique), last.spread')" $'true\n["confirm","search"]\n[6,6]'
	same "$(probes 'map(select(.position == 6)) | last | [.state, .runs >= 3]')" '["flaky",true]'
	same "$(sort "$OUTSIDE/builds")" "$(probes 'map(.commit) | unique[]')"
	contains "$SAID" "the culprit is $(git rev-parse --short=10 c7) Step 7"
	contains "$(last .output)" 'lost order'
	lacks "$RECORDS$SAID" hunter22
	lacks "$SAID" $'\033'
	same "$(snapshot)" "$before"
	same "$(find .git -name 'flakeguard*')" ""
	nothing_is_left
}

@test "in parallel it finds a culprit on a merged branch, and no two runs share a worktree" {
	grow trunk 3 0 && grow side 1 0 c1 && grow side 2 100 && grow trunk 1 0 && grow trunk 1 100 c7 c6 && plant
	printf '#!/bin/sh\nmkdir busy || touch "$OUTSIDE/shared"\nsleep 0.05; rmdir busy; grep -qx 0 rate\n' >../alone.sh
	bisect 0 --good c3 --bad c8 -j 3 --setup true -- sh ../alone.sh
	same "$(last '[.subject, .commits]')" '["Step 5",5]'
	bisect 0 --good c7 --bad c6 -j 3 --max-worktrees 1 -- sh -c '[ "$(ls "$TMPDIR" | grep -c worktree)" -le 3 ] ||
		touch "$OUTSIDE/shared"; sh "$0"' ../alone.sh
	same "$(last .subject)" 'Step 5'
	contains "$SAID" "starts where they parted, at $(git rev-parse --short=10 c1)"
	[ ! -e "$OUTSIDE/shared" ]
}

@test "a merge of two good commits can be the culprit, a hang is a failure, and a terminal shows progress" {
	grow trunk 2 0 && grow side 1 0 c1 && grow trunk 1 100 c2 c3 && plant
	shown=$(python3 -c 'import pty, sys; pty.spawn(sys.argv[1:])' fg-bisect --good c2 --bad c4 -- ./try.sh </dev/null)
	contains "$shown" $'\033[Krun 2: '
	contains "$shown" "the culprit is $(git rev-parse --short=10 c4)"
	bisect 2 --good c2 --bad c4 --max-runs 1 --timeout 1 -- sleep 30
	same "$(probes '.[] | [.outcome, .how]')" '["fail","timed out after 1 s"]'
}

@test "it steps round commits that cannot be tested, and does not guess among them" {
	grow trunk 2 0 && grow trunk 2 '0 broken' && grow trunk 1 0 && grow trunk 1 100
	grow trunk 1 '100 broken' && plant
	bisect 0 --good c1 --bad c6 --setup '! grep broken rate' -- ./try.sh
	same "$(last '[.subject, (.skipped | length > 0)]')" '["Step 6",true]'
	contains "$SAID" '(the setup command exited with 1)'
	bisect 2 --good c2 --bad c5 -- sh -c 'grep -q broken rate && exit 125; git describe --tags | grep -qx c2'
	same "$(last '[.result, .commit, ([.candidates[].subject] | sort)]')" '["undecided",null,["Step 3","Step 4","Step 5"]]'
	contains "$SAID" 'more runs would not help'
}

@test "a command that can run nowhere ends the search at once" {
	grow trunk 50 0 && plant
	bisect 2 --good c1 --bad trunk -- ./tyr.sh
	contains "$SAID" 'Nothing could run, even at the ends of the range (could not start: No such file'
	same "$(probes length)" 2
	echo try.sh >.gitignore
	bisect 2 --good c1 --bad c2 --setup ./try.sh -- true
	contains "$SAID" '  | '
	contains "$SAID" 'the setup command exited with 127'
}

@test "with no change there is no culprit, and it says what it could have missed" {
	grow trunk 3 0 && plant
	bisect 1 --good c1 --bad c3 --confidence 0.7 -- true
	same "$(last '[.result, .commit, .possible_rise > 0, .possible_rise < 1]')" '["no_culprit",null,true,true]'
	contains "$SAID" 'It never failed'
	contains "$SAID" 'could have been missed'
	bisect 1 --good c1 --bad c3 --confidence 0.7 -- sh -c 'echo no such flag; exit 4'
	contains "$SAID" 'check the command'
	contains "$SAID" '| no such flag'
	lacks "$SAID" submodule
}

@test "no culprit in a range that moves a submodule says that it was not checked out" {
	for mark in 1 2; do
		grow trunk 1 0
		printf 'commit refs/heads/trunk\ncommitter A <a@example.com> 1700000009 +0000\ndata 0\nM 160000 %040d lib\n' \
			$mark >>"$OUTSIDE/history"
	done
	plant
	bisect 1 --good c2 --bad trunk --confidence 0.7 -- true
	contains "$SAID" 'moves a submodule'
}

@test "a failure without the signature is neither a pass nor a failure" {
	grow trunk 1 0 && grow trunk 2 '0 noisy' && grow trunk 1 '100 noisy' && plant
	bisect 0 --good c1 --bad c4 --signature 'lost order' -- ./try.sh
	same "$(last '[.subject, .before.failures, .after.runs == .after.failures, .other_failures > 2]')" '["Step 4",0,true,true]'
	same "$(probes 'map(select(.other_failure) | [.outcome, .message]) | unique')" '[["skip","no route to host"]]'
	signature=$(probes 'map(select(.other_failure))[0].signature')
	bisect 2 --good c1 --bad c2 --signature "$signature" --max-runs 2 -- sh -c 'echo no route to host; echo bye; exit 1'
	same "$(probes 'map(.outcome)')" '["fail","fail"]'
	bisect 2 --good c1 --bad c2 --signature "$signature" -- false
	contains "$SAID" 'No run passed or failed with the signature'
	same "$(last '[.runs, .other_failures]')" '[0,10]'
}

@test "it resumes after an interrupt, a kill and a spent budget, and forgets a finished search" {
	grow trunk 2 0 && grow trunk 2 100 && plant
	search=(--good c1 --bad c4 -- ./try.sh)
	STOP_AT=2 STOP_WITH=TERM bisect 143 "${search[@]}"
	contains "$SAID" 'interrupted; the same command goes on'
	nothing_is_left
	STOP_AT=4 STOP_WITH=KILL bisect 137 "${search[@]}"
	contains "$SAID" 'resuming with 1 earlier run '
	printf '{"kind":"probe","numb' >>"$(echo .git/flakeguard-bisect-*)"
	bisect 2 --max-runs 4 "${search[@]}"
	same "$(last '[.result, .commit, .runs, (.candidates | length > 1)]')" '["undecided",null,4,true]'
	contains "$SAID" 'a larger --max-runs goes on'
	bisect 0 "${search[@]}"
	same "$(probes 'map(select(.resumed).number)')" '[1,2,3,4]'
	same "$(last '[.subject, .runs + 2]')" "[\"Step 3\",$(<"$OUTSIDE/count")]"
	bisect 2 --max-runs 1 "${search[@]}"
	lacks "$SAID" resuming
}

@test "a named log serves only its own search, and no other file is overwritten" {
	grow trunk 3 0 && plant
	search=(--good c1 --bad c3 --max-runs 1 --log ../log)
	bisect 2 "${search[@]}" -- ./try.sh
	refuses 'of another range' fg-bisect "${search[@]}" --bad c2 -- ./try.sh
	refuses 'of another command' fg-bisect "${search[@]}" -- ./try.sh -v
	echo nonsense >>../log
	refuses 'log:3: not a probe of this search' fg-bisect "${search[@]}" -- ./try.sh
	echo true >>try.sh
	refuses 'of another command, script' fg-bisect "${search[@]}" -- ./try.sh
	bisect 2 "${search[@]}" --fresh -- sh -c 'cd "$FLAKEGUARD_CHECKOUT"; fg-bisect "$@" -- true' sh "${search[@]}"
	contains "$(last .output)" 'another search is using it'
	refuses 'rate is not a log of fg-bisect' fg-bisect "${search[@]}" --log rate --fresh -- true
	same "$(<rate)" 0
	echo '{"kind":"bisect_log","v":2}' >../log
	refuses 'a newer FlakeGuard' fg-bisect "${search[@]}" -- true
}

@test "a sweep's regression gives the range, the rates and the signature" {
	grow trunk 2 0 && grow trunk 2 '0 noisy' && grow trunk 2 100 && plant
	good=$(git rev-parse c2) bad=$(git rev-parse c6)
	{
		printf 'run\ttime\tcommit\ttest\tstatus\tmessage\n'
		for day in {10..27}; do
			printf '%s\t2026-06-%s\t%s\tshop::order\tpass\t\n' "$day" "$day" "$good"
		done
		for day in {1..6}; do
			printf '10%s\t2026-07-0%s\t%s\tshop::order\tfail\tlost order 5, password=hunter22\n' "$day" "$day" "$bad"
		done
	} >../runs.tsv
	fg-sweep ../runs.tsv >/dev/null
	bisect 0 --test order --signature known -- sh -c '[ "$1" = shop::order ] && ./try.sh' sh {}
	same "$(last '[.subject, .test, .good, .bad, .before.failures] | join(" ")')" "Step 5 shop::order $good $bad 0"
	contains "$SAID" 'failed 0 of 18 times before it regressed, and 6 of 6 since'
	refuses "no trouble with 'cart'" fg-bisect --test cart -- true

	record=$(jq -c 'select(.kind == "test")' .flakeguard/store/sweeps/latest/gate.jsonl)
	altered() { jq -c "$1" <<<"$record" | fg-bisect - --max-runs 1 "${@:2}" -- true; }
	refuses "searching 2 commits, ${good:0:10}" altered ".onset.latest = \"$(git rev-parse c4)\""
	refuses 'choose one with --test' altered '., .test = "other"'
	refuses 'holds no regression' altered '.verdict = "flaky"'
	refuses "is 'flaky', not 'regression'" altered '.verdict = "flaky"' --test shop::order
	refuses 'in onset.last_good; give --good' altered '.onset.last_good = "--all"'
	refuses 'impossible counts' altered '.change.after.failures = 7'
	refuses "no failure's message" altered 'del(.signatures)' --signature known
}

@test "a range that cannot be searched, and bad flags, are explained" {
	grow trunk 4 0 && grow side 1 0 c1 && grow trunk 1 0 c4 c5 && grow apart 1 0 && plant
	refuses 'swap --good and --bad' fg-bisect --good c3 --bad c1 -- true
	refuses 'are both' fg-bisect --good c6 --bad HEAD -- true
	refuses 'no history in common' fg-bisect --good c7 --bad c3 -- true
	refuses "the bad commit 'nope' is not in this repository" fg-bisect --good c1 --bad nope -- true
	refuses 'give --good and --bad, or --test' fg-bisect --good c1 -- true
	refuses 'there is no store' fg-bisect --test t -- true
	refuses 'name commits with --good' fg-bisect c1 c2
	refuses 'put -- before the command' fg-bisect --good c1 --bad c2 make check
	refuses 'needs --test' fg-bisect --good c1 --bad c2 --runner pytest
	refuses "'1:ab' for --signature" fg-bisect --signature 1:ab
	refuses '--jobs must' fg-bisect -j 0
	refuses '--max-runs must' fg-bisect --max-runs 0
	refuses '--confidence must' fg-bisect --confidence 1
	git config uploadpack.allowFilter true
	git clone -q --no-checkout --filter=blob:none "file://$PWD" ../partial
	(cd ../partial && refuses 'git fetch --refetch' fg-bisect --good c1 --bad c2 -- true)
	git clone -q --depth 2 "file://$PWD" ../clone
	cd ../clone
	refuses "git fetch --unshallow" fg-bisect --good HEAD~3 --bad HEAD -- true
	refuses "is cut off, and this clone is shallow" fg-bisect --good HEAD~1 --bad HEAD -- true
}

@test "a range beyond the limit is refused" {
	awk 'BEGIN { while (n++ < 20002) print "commit refs/heads/trunk\ncommitter A <a@example.com> " n " +0000\ndata 0" }' >"$OUTSIDE/history"
	plant
	refuses 'more than 20000 commits' fg-bisect --good trunk~20001 --bad trunk -- true
}

@test "by default only the bad end's failures count, under the condition of the test's finding" {
	cat >seeded.sh <<-'END'
		read -r rate word <rate
		[ "$word" != unbuilt ] || { echo "cart.c:3: error: expected ';'"; exit 1; }
		[ "$rate" = 0 ] || [ "${TZ-}" != Asia/Tokyo ] || { echo "assertion failed: wrong day"; exit 1; }
	END
	grow trunk 2 0 && grow trunk 5 '0 unbuilt' && grow trunk 2 0 && grow trunk 2 100 && plant
	mkdir "$OUTSIDE/store"
	finding='{"test": "day", "time": "2026-06-01T00:00:00Z", "under": ["zone=Asia/Tokyo"]}'
	echo "$finding" >"$OUTSIDE/store/findings.jsonl"
	bisect 0 --good c1 --bad c11 --test day --store "$OUTSIDE/store" -- sh seeded.sh {}
	same "$(jq -c 'select(.kind == "bisect") | [.subject, .under]' <<<"$RECORDS")" '["Step 10",["zone=Asia/Tokyo"]]'
	contains "$SAID" 'unlike those at the bad end'
	bisect 0 --good c1 --bad c7 --signature any --under zone=UTC -- sh seeded.sh
	contains "$SAID" 'Step 3'
	echo "${finding/zone/shell}" >"$OUTSIDE/store/findings.jsonl"
	refuses 'bad condition' fg-bisect --good c1 --bad c11 --test day --store "$OUTSIDE/store" -- sh seeded.sh {}
}

@test "a bad end that fails in two ways has both counted" {
	cat >twice.sh <<-'END'
		read -r rate word <rate
		[ "$word" != last ] || [ -e "$OUTSIDE/once" ] || { : >"$OUTSIDE/once"; echo "error: no route to host"; exit 1; }
		[ "$rate" = 0 ] || { echo "assertion failed: wrong total"; exit 1; }
	END
	grow trunk 3 0 && grow trunk 5 100 && grow trunk 1 '100 last' && plant
	bisect 0 --good c1 --bad c9 -- sh twice.sh
	contains "$SAID" 'Step 4'
}
