#!/usr/bin/env bats
# fg-screen: what it forgives, and what it says. false-green.bats has what it must not forgive.

load common
load screen

@test "a clean run is one word" {
	results "$FLAKY" pass
	run -0 fg-screen --status 0 <../run.tsv
	same "$output" succeeded
}

@test "every case in the table of excuses" {
	cases=0
	while IFS='|' read -r name text test cell message excused; do
		printf %b "$text" >../list
		CELL=$cell results "$test" fail "$message"
		code=0
		fg-screen --quarantine ../list --status 1 ../run.tsv >/dev/null || code=$?
		same "$name: $code" "$name: $([ "$excused" = yes ] && echo 0 || echo 1)"
		cases=$((cases + 1))
	done < <(sed 1d "$BATS_TEST_DIRNAME/fixtures/excuses.tsv" | tr '\t' '|')
	[ "$cases" -gt 20 ]
}

@test "each excused test is named, and only one with a ticket is tracked" {
	results "$LISTED" fail
	run -0 fg-screen --status 1 ../run.tsv
	same "$output" "quarantined $LISTED (#41)"$'\nsucceeded, with 1 quarantined and tracked'
	echo "$FLAKY" >>"$LIST"
	MORE=$(row "$FLAKY" fail) results "$LISTED" fail
	run -0 fg-screen ../run.tsv
	same "${lines[0]}|${lines[2]}" "quarantined $FLAKY|succeeded, with 2 quarantined (1 tracked)"
	results "$FLAKY" fail
	run -0 fg-screen ../run.tsv
	same "${lines[1]}" "succeeded, with 1 quarantined"
}

@test "a red run says what failed and why, and its records list what is left to fix" {
	MORE=$(row "$LISTED" fail) results "$FLAKY" fail 'KeyError: total'
	run -1 fg-screen --suite unit --as-of 2026-06-01 --records ../out/records ../run.tsv
	same "${lines[2]}|${lines[3]}|${lines[4]}" "Yours to fix:|FAILED $FLAKY|  | KeyError: total"
	same "${lines[6]}" "failed, with 1 to fix, 1 quarantined and tracked"
	same "$(jq -c 'select(.kind == "summary") | [.as_of, (.screen | .suite, .cell, .tests, .to_fix, (.passed | length))]' ../out/records)" \
		'["2026-06-01T00:00:00Z","unit","linux",8,["'"$FLAKY"'"],6]'
}

@test "an old flake gets exactly one re-run, and is no pass" {
	results "$FLAKY" fail
	screens "green flake" --status 1
	same "$(cat ../calls)" "$FLAKY"
	same "$(jq -sc '[.[0].screen.line, (.[0].screen.passed | length), .[1].screen.reruns]' ../records)" \
		'["succeeded, with 1 flake",6,{"runs":1,"passes":1}]'
}

@test "a pass on the framework's retry is a flake, and needs no re-run" {
	MORE=$(row "$FLAKY" pass '' 2) results "$FLAKY" fail
	screens "green flake" --status 0
	MORE=$(row "$LISTED" pass '' 2) results "$LISTED" fail ''
	screens "green excused" --status 0
	same "$(calls)" 0
}

@test "a quarantined failure is re-run until it passes" {
	results "$LISTED" fail
	answers 1 0 1
	screens "green excused"
	same "$(calls)" 2
}

@test "first_seen fires alone" {
	results "$FLAKY" fail 'KeyError: total'
	screens "red flake first_seen" --allow-unchecked
	past pass pass
	results "$FLAKY" fail
	screens "red flake first_seen"
}

@test "failures in the merge queue are an old flake only once they come back on unrelated changes" {
	# shellcheck disable=SC2034 # row() reads them
	queue() {
		local RUN BRANCH COMMIT
		echo "$COLUMN_NAMES"
		for RUN in {1..40}; do
			BRANCH=gh-readonly-queue/main/pr-$RUN-a COMMIT=old$RUN
			row "$FLAKY" "$([[ " $* " == *" $RUN "* ]] && echo fail || echo pass)"
			others
		done
	}
	results "$FLAKY" fail
	queue 10 11 >../history.tsv
	screens "red flake first_seen"
	queue 5 15 25 35 >../history.tsv
	screens "green flake"
}

@test "changed_file fires alone, for each kind of link" {
	results "$FLAKY" fail "$TIMEOUT" 1 'File "/ci/project/shop/tax.py", line 3'
	for link in "tests/test_cart.py (the test's own file" "shop/tax.py (in the traceback" \
		"shop/prices.py (imported by" "shop/cart.py (named like" "tests/conftest.py (sets the test up"; do
		echo "${link%% *}" >../changed
		screens "red flake changed_file" --allow-unchecked
		contains "$(cat ../records)" "$link"
	done
	printf '%s\n' poetry.lock tests/test_net.py README.md >../changed
	screens "green flake"
}

@test "changed_file knows a Go test's package" {
	FLAKY=example.com/shop/store::TestTotal past fail pass
	results example.com/shop/store::TestTotal fail
	echo store/rows.go >../changed
	screens "red flake changed_file"
	echo web/page.go >../changed
	screens "green flake"
}

@test "no_history and no_changes each fire alone, and the user can opt out" {
	results "$FLAKY" fail
	decides "red flake no_history" --changed ../changed -- ../alone {}
	decides "red flake no_changes" --history ../history.tsv -- ../alone {}
	decides "green flake no_history no_changes" --allow-unchecked -- ../alone {}
}

@test "history comes from the store, and from another branch's retry" {
	past pass pass
	for try in "fail 1" "pass 2"; do
		RUN=50 BRANCH=theirs COMMIT=other row "$FLAKY" "${try% *}" "$TIMEOUT" "${try#* }"
	done >>../history.tsv
	fg-store add ../history.tsv
	results "$FLAKY" fail
	decides "green flake" --changed ../changed --runner ../alone
}

@test "a change that only quarantines is honoured, whatever the suite leaves behind" {
	commit
	echo "$FLAKY" >.flakeguard/quarantine/new.txt
	mkdir tests/__pycache__
	touch tests/__pycache__/test_cart.pyc
	echo '<testsuites/>' >report.xml
	results "$FLAKY" fail
	screens_in_git "green excused" --records screen.jsonl
	echo .flakeguard/quarantine/new.txt >../changed
	screens "green excused"
}

@test "with --base, a line that was there before outlives an edit to its file" {
	commit
	echo "$FLAKY" >>"$LIST"
	echo edited >shop/other.py
	results "$LISTED" fail
	screens_in_git "green excused"
}

@test "a framework's own status for failures is accepted where it is known" {
	results "$LISTED" fail
	decides "green excused" --status 3 --failure-status 3
	decides "green excused" --status 8 --runner ctest --quarantine-reruns 0
}

@test "a failure with its teardown's error is one test" {
	echo "$FLAKY" >"$LIST"
	MORE=$(row "$FLAKY" error) results "$FLAKY" fail
	screens "green excused"
}

@test "in GitHub Actions, names and messages stay text and secrets stay out" {
	results 'a,b::c%0A @someone <b>' fail '::stop-commands::x\n::error::y password=hunter2hunter2'
	GITHUB_ACTIONS=true GITHUB_STEP_SUMMARY=../summary run -1 fg-screen --records ../records ../run.tsv
	contains "${lines[0]}" '::error title=FAILED a%2Cb%3A%3Ac%250A @someone <b>::It failed'
	same "$(grep -c '^ *::' <<<"$output")" 1
	same "${lines[4]}" "failed, with 1 to fix"
	contains "$(cat ../summary)" "- **FAILED** \`a,b::c%0A @someone <b>\`"
	lacks "$output$(cat ../summary ../records)" hunter2
	GITHUB_ACTIONS=true run -1 --separate-stderr fg-screen --json ../run.tsv
	same "$(jq -s length <<<"$output")" 2
}

@test "misuse is refused" {
	results "$FLAKY" fail
	refuses "not both" fg-screen ../run.tsv --base main --changed ../changed
	refuses "expected an exit status" fg-screen ../run.tsv --status ''
	refuses "would overwrite" fg-screen ../run.tsv --records ../run.tsv
	refuses "both be standard input" fg-screen --changed - <../run.tsv
	refuses "needs a git work tree" fg-screen ../run.tsv --base main
}
