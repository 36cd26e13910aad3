#!/usr/bin/env bats
# The counts and evidence of fg-stats.

load common
load history

@test "counts pool the cells in which the test ran" {
	add t .FFf.s cell=a
	add t ..F..s cell=b
	add t 6s cell=c
	add never 6. cell=a
	stats
	record test '.test, .executions, .failures, .runs, .failing_runs, .strip' 't 11 4 5 3 .xFf.s'
	record t '.by_cell[] | .cell, .executions, .failures, .clean' 'a 6 3 1 b 5 1 2'
	record t '.by_commit[] | .commit, .failures' 'c2 1 c3 2 c4 1'
	record t '.red_runs | .total, .alone, .latest[].run' '2 2 3 2'
	record summary '.tests, .failing_tests, (.jobs, .runs | .passed, .total), .missing' '2 1 15 18 4 6 []'
}

@test "a link comes from the url column or from run-url, and is never guessed" {
	printf '%s\n' repo,run,url,test,status gitlab-org/gitlab,1523456789,,a,fail \
		gitlab-org/gitlab,1523456790,https://ci.example/own,b,fail >history
	links() {
		fg-stats "$@" history | jq -sr '[.[] | select(.kind == "test") | .last_failure.url // "none"] | join(" ")'
	}
	same "$(links)" 'none https://ci.example/own'
	same "$(fg-stats history | grep -c github.com)" 0
	same "$(links --run-url 'https://gitlab.example/{repo}/-/pipelines/{run}')" \
		'https://gitlab.example/gitlab-org/gitlab/-/pipelines/1523456789 https://ci.example/own'
}

@test "a cell in which a test ran only before the window is retired, as if it were pruned" {
	{
		echo run,time,cell,test,status
		printf '%s\n' {1,11,21,31}',2026-01-01,old,t,pass' {2..30}',2026-01-01,new,t,pass'
		for day in {10..29}; do echo "1$day,2026-06-$day,new,t,fail"; done
	} >table
	same "$(fg-stats table | fg-classify | jq -c 'select(.test) | .cells')" null
}

@test "failures are sorted into signatures, commonest first" {
	add t .F. 'message=refused'
	add t F. from=4 'message=port 4001 is taken'
	add t F. from=6 'message=port 52 is taken'
	stats
	record t '.signatures[] | .failures, .message' '2 port 52 is taken 1 refused'
}

@test "the summary says what was left out" {
	add t 10.Fs branch=main
	add t 2F branch=topic
	add t 3F branch=main fork=1
	add t 4F branch=main source=cached
	add t 5F branch=main source=isolated
	stats
	record summary '.executions, .failures, (.left_out[] | .reason, .count)' \
		'11 1 other_branches 2 forks 3 skipped 1 cached 4 isolated 5'
}

@test "--as-of gives the records of that day, and --days sets the window" {
	add t 10.F9.
	stats
	grep '"kind":"test"' records >earlier
	add t 20F from=21
	stats --as-of 2026-01-11T00:00:00Z
	grep '"kind":"test"' records | cmp - earlier
	stats --days 5
	record t '.executions, .failures, .as_of' '10 10 2026-01-21T00:00:00Z'
	stats --days 0 --as-of 2026-12-01
	record t .executions 40
}

@test "the mainline is --branch, else main or master, else the busiest" {
	add t 3F branch=release
	add t 5F branch=develop
	stats
	record summary '.branch, .executions' 'develop 5'
	add t 2F branch=refs/heads/master
	add t F from=9
	stats
	record summary '.branch, .executions' 'master 3'
	for name in release refs/heads/release; do
		stats --branch $name
		record summary '.branch, .executions' 'release 4'
	done
}

@test "without times, runs are in the order of their ids, and the summary says what is missing" {
	add t 8.3F without=time,commit,cell,message
	stats
	record t '.strip, .as_of' '........FFF null'
	record summary '.missing[].column' 'commit time cell message'
	record summary '.missing[].unlocks | select(contains("_"))' ''
}

@test "a renamed cell is retired" {
	add t 10.F9. cell=old
	add t 20. cell=new from=21
	stats
	record t '.by_cell[] | .cell, .retired' 'new null old true'
}

@test "a quarantined test always has a record, and is gone once deleted, skipped or renamed" {
	add m::test_upload 10.F9.
	add m::test_upload_file 20. from=21
	add paused 10.F26.
	add skipped 10.F9.20s
	printf '%s\n' m::test_upload never paused skipped >list
	stats --quarantine list
	record test '.test, .gone, .successor, .idle.runs' \
		'm::test_upload true m::test_upload_file 20 never true null null paused null null 3 skipped true null 20'
}

@test "a test is not gone while it is cached, or while no reports arrive" {
	echo t >list
	add t .F.
	green 30. from=4
	stats --quarantine list --manifest manifest
	record t '.gone, .idle' 'null null'
	add other 30. from=4
	stats --quarantine list
	record t .gone true
	add t 30. from=4 source=cached
	stats --quarantine list
	record t '.gone, .clean.runs' 'null 1'
}

@test "a green job with no report passed its cell's usual tests" {
	add t 3-F cell=a
	add elsewhere 3-F cell=b
	green 3.-6. cell=a
	stats --manifest manifest
	record test '.test, .executions, .inferred' 'elsewhere 1 null t 10 9'
	stats --manifest manifest --infer-passes=no
	record t .executions 1
}

@test "no pass is inferred for a quarantined test, or from a job that is not green" {
	add t F
	add excused F
	green -3.
	rows - 2. from=5 conclusion=failure >>manifest
	rows - 2. from=7 conclusion=cancelled >>manifest
	echo excused >list
	stats --manifest manifest --quarantine list
	record test '.test, .executions' 'excused 1 t 4'
}

@test "no pass is inferred where a retry or a screen can turn a job green" {
	add t F
	add retried f
	green -5.
	stats --manifest manifest
	record t .executions 1
	rows t F >history
	green .
	stats --manifest manifest
	record t .executions 1
}

@test "no pass is inferred from a job whose results were cached" {
	add t F
	add t 5. from=2 source=cached
	green -5.
	stats --manifest manifest
	record t .executions 1
}

@test "a manifest that spells the branch otherwise, or not at all, means the same jobs" {
	add t F5. branch=main
	add t 2. branch=topic from=7
	for branch in refs/heads/main ''; do
		rm -f manifest
		green -5. branch=$branch
		stats --manifest manifest
		record t '.executions, .runs' '6 6'
	done
	green 2. from=7
	stats --manifest manifest
	record t .executions 6
	rows t F5. >history
	rows - -5. branch=main conclusion=success >manifest
	stats --manifest manifest
	record t .executions 6
}

@test "shuffled rows and manifests give the same bytes" {
	for cell in linux-1 linux-2 windows-1; do
		add 'outage%' 20.F20.F13. tests=12 cell=$cell branch=main "message=lost $cell"
		add 'family[%]' "$FLAKE" tests=3 cell=$cell branch=main
		add break 45.10F cell=$cell branch=main "message=in $cell"
		add namesake 10.d10.a10.d cell=$cell branch=main
		add break 3.aF cell=$cell branch=one from=30
		add break a.a cell=$cell branch=two from=31 message=other
		add namesake F.. cell=$cell branch=main source=isolated from=20
		green 5. cell=$cell branch=main from=56
	done
	stats --all --manifest manifest
	record summary .inferred_jobs 15
	for seed in 1 2 3; do
		shuffled $seed manifest >mixed
		shuffled $seed history | fg-stats --all --manifest mixed | cmp - records
	done
}

@test "input with nothing to count is refused, with the cause" {
	: >empty
	refuses 'no observations' fg-stats empty
	rows t - >header
	refuses 'no observations' fg-stats header
	add t .F branch=main
	refuses --branch fg-stats --branch trunk history
	refuses 'later than --as-of' fg-stats --as-of 2025-01-01 history
	refuses --days fg-stats --as-of 2027-01-01 history
	rows t .F fork=1 >forks
	refuses forks fg-stats forks
}

@test "three years of dask give the published counts" {
	needs_shared
	# Weighing 52 cells against each other takes long under a sanitizer, and changes no count.
	xz -dc "$SHARED"/data/dask-distributed/history-202[234].tsv.xz | cut -f 3,10,12 >history
	stats --days 0 --incident-size 0
	record summary '.executions - .failures, .failures, .left_out[].count, .tests, (.runs | .total, .total - .passed)' \
		'954227 24558 45317 852 2837 2586'
	same "$(jq -sc '.[1:] | map([.failures, .executions]) | sort | reverse | .[:5]' records)" \
		'[[418,2451],[333,16150],[310,1730],[283,4621],[247,1765]]'
}

@test "intervals and Fisher's test agree with SciPy on dask" {
	needs_shared
	xz -dc "$SHARED"/data/dask-distributed/history-2024.tsv.xz | grep -E '^repo|\.test_(client|scheduler)\.' >history
	stats --days 0
	"$(python_with scipy)" - <<-'PYTHON'
		import json
		from math import isclose
		from scipy.stats import binomtest, fisher_exact

		tests = [record for record in map(json.loads, open("records")) if record["kind"] == "test"]
		assert sum("concentration" in test for test in tests) > 10
		for test in tests:
		    wilson = binomtest(test["failures"], test["executions"]).proportion_ci(method="wilson")
		    pairs = list(zip(test["interval"], wilson))
		    if found := test.get("concentration"):
		        sides = found["inside"], found["outside"]
		        table = [[side["failures"], side["executions"] - side["failures"]] for side in sides]
		        pairs.append((found["p"], fisher_exact(table, "greater")[1]))
		    assert all(isclose(ours, theirs, rel_tol=1e-4) for ours, theirs in pairs), (test["test"], pairs)
	PYTHON
}

@test "readings sum to 1 for a thousand cells and for ten thousand runs" {
	awk 'function row(run, cell, test, failed) { print run "\t" cell "\t" test "\t" (failed ? "fail" : "pass") }
		BEGIN {
			print "run\tcell\ttest\tstatus"
			for (i = 0; i < 10000; i++) {
				row(i, "", "long", i % 37 == 0)
				row(9990 + i % 10, "os" int(i / 1000) "-part" int(i / 10) % 100, "wide", i % 37 == 0 || i % 10 > 7)
			}
		}' >history
	stats
	record test '[.readings[]] | length == 4 and min >= 0 and (add - 1 | fabs) < 0.001' 'true true'
	lacks "$(cat records)" null
}

@test "--allow-empty prints nothing for an empty window, and still refuses bad input" {
	printf 'run,time,test,status\n1,2026-06-02,t,fail\n' >history
	echo t >list
	refuses 'later than --as-of' fg-stats --as-of 2026-06-01 history
	run -0 fg-stats --allow-empty --as-of 2026-06-01 --quarantine list history
	same "$output" ''
	same "$(fg-stats --allow-empty history)" "$(fg-stats history)"
	refuses absent fg-stats --allow-empty absent
	refuses 'does not go with' fg-stats --allow-empty --pass 1 history
}
