#!/usr/bin/env bats
# fg-judge: the calls, that no later run is looked at, and the baseline.
# shellcheck disable=SC2030,SC2031

load common

# Sixty runs of main in four cells, with thirty tests. "flaky" fails now and then in one cell.
setup() {
	cd "$BATS_TEST_TMPDIR" || return
	runs=0
	printf 'run\tattempt\ttime\tevent\tbranch\tcommit\tcell\tfork\turl\ttest\ttry\tstatus\tmessage\n' >rows.tsv
	awk -v OFS='\t' 'BEGIN {
		for (run = 1; run <= 60; run++) for (cell = 1; cell <= 4; cell++) for (t = 0; t < 30; t++) {
			fails = !t && run % 7 == 3 && cell == run % 4 + 1
			print run, 1, 1780000000 + run * 21600, "push", "main", "c" run, "os" cell, "", "https://ci.example/" run,
				t ? "t" t : "flaky", 1, fails ? "fail" : "pass", fails ? "TimeoutError: the till gave no answer in time" : ""
		}
	}' >>rows.tsv
	runs=60
}

TIMEOUT='TimeoutError: the till gave no answer in time'

# add BRANCH [TESTS CELLS MESSAGE]...: the next run, in which those tests fail in those cells, both
# given as regular expressions. With ATTEMPT set it is another attempt at the last run.
add() {
	local branch=$1
	shift
	[ -n "${ATTEMPT:-}" ] || runs=$((runs + 1))
	awk -v OFS='\t' -v run="$runs" -v attempt="${ATTEMPT:-1}" -v fork="${FORK:-}" -v branch="$branch" 'BEGIN {
		for (cell = 1; cell <= 4; cell++) for (t = 0; t < 30; t++) {
			test = t ? "t" t : "flaky"
			message = ""
			for (i = 1; i < ARGC; i += 3)
				if (test ~ "^(" ARGV[i] ")$" && cell ~ ARGV[i + 1]) message = ARGV[i + 2]
			print run, attempt, 1780000000 + run * 21600 + attempt, branch ~ /^main|^release/ ? "push" : "pull_request",
				branch, "c" run, "os" cell, fork, "", test, 1, message ? "fail" : "pass", message
		}
	}' "$@" >>rows.tsv
}

# judged FILTER [OPTION...]: the distinct values for the last run's failures.
judged() {
	local filter=$1
	shift
	fg-judge --run "$runs" "$@" rows.tsv | jq -rs "map(select(.kind == \"failure\") | $filter) | unique | join(\" \")"
}

calls() {
	judged '.test + ":" + .call' "$@"
}

@test "a known flake is told from a new failure, with links to its like" {
	add topic flaky 2 "$TIMEOUT" t1 2 'assert 1 == 2'
	same "$(calls)" 'flaky:flake t1:new'
	same "$(judged 'select(.test == "flaky") | .seen[].url')" 'https://ci.example/45 https://ci.example/52 https://ci.example/59'
	same "$(judged 'select(.test == "flaky") | .chance_new < 0.015 and .rate > 0.01 and .rate < 0.1')" true
	same "$(judged 'select(.test == "t1") | .chance_new > 0.3')" true
	same "$(fg-judge --run 61 rows.tsv | tail -n 1 | jq -c '[.kind, .new, .flake, .jobs, .red_jobs, .earlier_runs, .mainline]')" \
		'["summary",1,1,4,1,60,false]'
}

@test "a flaky test that fails in a new way, or in every cell, is new" {
	add topic flaky 2 'KeyError: price'
	same "$(calls)" flaky:new
	contains "$(judged .why)" 'never in this way'
	add other flaky . "$TIMEOUT"
	same "$(calls)" flaky:new
}

@test "what main already has is broken, with its range, until it is mended or fails otherwise" {
	add main t1 . 'assert 1 == 2'
	same "$(calls)" t1:new
	add innocent t1 . 'assert 1 == 2'
	same "$(judged '[.call, .last_good.commit, .first_bad.commit] | join(",")')" broken,c60,c61
	add guilty t1 . 'ImportError: no cart'
	same "$(calls)" t1:new
	add main t1 . 'assert 1 == 2'
	same "$(calls)" t1:broken
	add main
	add late t1 . 'assert 1 == 2'
	same "$(calls)" t1:new
	contains "$(judged .why)" 'is mended'
}

@test "a broken test that main has long stopped running explains nothing" {
	add main t1 . 'assert 1 == 2'
	runs=200
	add main
	sed -i.old '/^201\t.*\tt1\t/d' rows.tsv
	add topic t1 . 'assert 1 == 2'
	same "$(calls)" t1:new
}

@test "a break on a release branch is its own, and explains nothing on a change" {
	add release/1 t1 . 'assert 1 == 2'
	add main
	add release/1 t1 . 'assert 1 == 2'
	same "$(calls --branch 'main,release/*')" t1:broken
	add topic t1 . 'assert 1 == 2'
	same "$(calls --branch 'main,release/*')" t1:new
}

@test "one author's bug stays new however often it is pushed, but unrelated changes show a flake" {
	local i
	for i in $(seq 45); do add "stack-$((i % 2))" t1 1 'assert 1 == 2'; done
	same "$(calls)" t1:new
	for i in $(seq 46); do
		if ((i % 15 == 1)); then add "topic-$i" t2 1 'assert busy'; else add "topic-$i"; fi
	done
	same "$(calls)" t2:flake
}

@test "a pass in a later attempt makes a flake, for that run and for other changes" {
	add topic t1 1 'assert busy'
	ATTEMPT=2 add topic
	same "$(judged '[.call, .passed_later, .attempt] | tojson')" '["flake",true,1]'
	add topic t1 1 'assert busy'
	same "$(calls)" t1:new
	add other t1 1 'assert busy'
	same "$(judged .why)" 'On another change it failed like this, and then passed on the same code.'
}

@test "a full disk in one job is an outage, and a mass failure of the code or of every cell is new" {
	add a 't.*' 3 'OSError: [Errno 28] No space left on device'
	same "$(judged '.call + "," + .cause')" outage,resource_exhaustion
	add b 't.*' 3 'ImportError: no cart'
	same "$(judged .call)" new
	add c 't.*' . 'OSError: [Errno 28] No space left on device'
	same "$(judged .call)" new
}

@test "an error that came and went in other tests explains nothing if it is generic" {
	sed "s/$TIMEOUT/assert False/" rows.tsv >generic.tsv
	add main t1 1 "$TIMEOUT"
	local distinctive
	distinctive=$(judged .chance_new)
	same "$(judged '.seen[].test')" flaky
	mv generic.tsv rows.tsv
	add main t1 1 'assert False'
	same "$(judged "[.call, .seen, .chance_new > 1.5 * $distinctive] | tojson")" '["new",[],true]'
}

@test "an error that is common in other tests explains a failure, unless the test is new" {
	local i
	for i in $(seq 20); do
		add main "t$((i % 9 + 1))" 1 "$TIMEOUT" "t1$((i % 7))" 2 "$TIMEOUT"
	done
	add topic t29 1 "$TIMEOUT"
	same "$(calls)" t29:flake
	sed -i.old "/^$runs\t/s/\tt29\t/\tt30\t/" rows.tsv
	same "$(calls)" t30:new
}

@test "a fork's run is judged, and teaches nothing" {
	FORK=true add main t1 . 'assert 1 == 2'
	same "$(calls)" t1:new
	add topic t1 . 'assert 1 == 2'
	same "$(calls)" t1:new
}

# random_runs SEED COUNT: pushes and changes with flakes, breaks that come and go, and second attempts.
random_runs() {
	local i broken=none
	RANDOM=$1
	for ((i = 0; i < $2; i++)); do
		((RANDOM % 5)) || broken=t$((RANDOM % 4))
		local branch=main
		((RANDOM % 3)) || branch=topic-$((RANDOM % 4))
		add "$branch" "$broken" '[12]' 'assert 1 == 2' "t$((RANDOM % 8))" $((RANDOM % 6)) "error $((RANDOM % 2))x"
		((RANDOM % 4)) || ATTEMPT=2 add "$branch" "$broken" '[12]' 'assert 1 == 2'
	done
}

@test "no later run and no order of the rows changes a call" {
	random_runs 1 30
	fg-judge --every-run rows.tsv >all
	same "$(jq -rs 'map(.call // empty) | unique | join(" ")' all)" 'broken flake new'
	{ head -n 1 rows.tsv && tail -n +2 rows.tsv | sort -t $'\t' -k 10,10r -k 7,7r; } | fg-judge --every-run | cmp - all
	for run in 66 73 81 90; do
		same "$(awk -F '\t' -v run=$run 'NR == 1 || $1 <= run' rows.tsv | fg-judge --run $run | jq -c 'del(.message)')" \
			"$(jq -c "select(.run == \"$run\") | del(.message)" all)"
	done
}

@test "a green job with no report ends a streak, but not one of another workflow" {
	add main t1 1 'assert busy'
	runs=62
	add topic t1 1 'assert busy'
	same "$(calls)" t1:broken
	printf 'workflow\trun\ttime\tbranch\tcell\tconclusion\n\t62\t%s\tmain\tos1\tsuccess\n' $((1780000000 + 62 * 21600)) >jobs.tsv
	contains "$(judged .why --manifest jobs.tsv)" 'soon passed again'
	sed 's/^\t62/lint&/' jobs.tsv >lint.tsv
	same "$(calls --manifest lint.tsv)" t1:broken
}

@test "a later run gets the same calls from the baseline, even alone, and a damaged one is passed over" {
	local run
	random_runs 2 20
	fg-sweep --store store rows.tsv >/dev/null
	cp rows.tsv old.tsv
	head -n 1 old.tsv >rows.tsv
	random_runs 3 8
	mkdir alone
	cp -R store/baseline alone
	for run in 81 84 88; do
		fg-judge --run $run old.tsv rows.tsv | jq -c 'del(.message)' >expected
		fg-judge --run $run --store alone rows.tsv | jq -c 'del(.message)' | cmp - expected
	done
	fg-store add --store store rows.tsv
	fg-judge --run 88 --store store | jq -c 'del(.message)' | cmp - expected
	fg-judge --run 70 --store store | cmp - <(fg-judge --run 70 old.tsv rows.tsv)
	echo damaged >>store/baseline/judge
	fg-judge --run 88 --store store | jq -c 'del(.message)' | cmp - expected
}

@test "it needs a run that is there" {
	refuses 'give either --run ID or --every-run' fg-judge rows.tsv
	refuses "the input has no run '99'" fg-judge --run 99 rows.tsv
	head -n 1 rows.tsv >empty.tsv
	refuses 'no run to judge' fg-judge --every-run empty.tsv
}
