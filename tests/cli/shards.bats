#!/usr/bin/env bats
# Shards are one cell: in the statistics, in the quarantine list and in the screen.

load common

HEAD=$'run\ttime\tbranch\tcommit\tcell\ttest\tstatus\tmessage'

# sharded FORMAT [MOVES]: 60 runs of 24 tests on two systems, in 4 shards and then in 6. The format
# has OS, NUMBER, LETTER and COUNT. t3 is flaky on windows.
sharded() {
	awk -v head="$HEAD" -v format="$1" -v moves="${2-1}" 'BEGIN { OFS = "\t"; print head
		for (r = 1; r <= 60; r++) for (o = 0; o < 2; o++) for (t = 0; t < 24; t++) {
			count = r > 40 && moves ? 6 : 4; n = (t + moves * int(r / 7)) % count + 1; cell = format
			sub("OS", o ? "windows" : "linux", cell); sub("NUMBER", n, cell); sub("COUNT", count, cell)
			sub("LETTER", substr("abcdef", n, 1), cell); f = o && t == 3 && r % 3 == 0
			print r, 1780000000 + r * 20000, "main", "c" r, cell, "t" t, f ? "fail" : "pass", f ? "Timeout" : "" } }' >h.tsv
}

cells() {
	fg-stats "$@" | jq -rs 'map(select(.test == "t3") | .by_cell[] | "\(.cell) \(.executions)") | join(", ")'
}

# job CELL STATUS_OF_T3 TEST...: the rows of a pull request's job.
job() {
	local test
	echo "$HEAD"
	for test in "${@:3}"; do
		printf '99\t1781300000\ttopic\tnew\t%s\t%s\t%s\tTimeout\n' "$1" "$test" "$([ "$test" = t3 ] && echo "$2" || echo pass)"
	done
}

# screened CELL STATUS_OF_T3 TEST...: the verdict, the problems and the missing tests.
screened() {
	echo README >changed
	job "$@" | fg-screen --json --history "${HISTORY-h.tsv}" --changed changed --quarantine list |
		jq -rs '[.[].screen | .verdict, .problems[]?.reason, .missing[]?.test | values] | join(" ")'
}

@test "a test has one series, however its shards are spelt" {
	while IFS='|' read -r format cell; do
		sharded "$format"
		same "$format: $(cells h.tsv)" "$format: ${cell/OS/linux} 60, ${cell/OS/windows} 60"
	done <<-'END'
		unit OS NUMBER/COUNT|unit OS
		test (OS, NUMBER, COUNT)|test (OS)
		test (COUNT, NUMBER, OS)|test (OS)
		OS-shard-NUMBER-COUNT|OS
		OS-3.12-NUMBER|OS-3.12
		OS-group-LETTER|OS-group
	END
	# Only the shards that had t3 left a report.
	sharded OS-NUMBER-COUNT
	awk -F '\t' -v OFS='\t' '!seen[$1 $5]++ { print $1, $2, $3, $4, $5, (NR > 1 ? "failure" : "conclusion") }' h.tsv >jobs.tsv
	same "$(awk 'NR == 1 || $6 == "t3"' h.tsv | cells --manifest jobs.tsv)" 'linux 60, windows 60'
	sharded 'OS-NUMBER' 0
	same "$(cells h.tsv)" 'linux 60, windows 60'
}

@test "jobs with the same tests are no shards, and one shard's pass is not another's retry" {
	sharded OS
	sed 's/linux/pg 1\/2/; s/windows/pg 2\/2/' h.tsv >same.tsv
	same "$(cells same.tsv)" 'pg 1/2 60, pg 2/2 60'
	sharded 'OS NUMBER/4' 0
	awk -F '\t' -v OFS='\t' '{ print } $6 == "t0" { $6 = "setup"; print; sub(1, 2, $5); $7 = "fail"; print }' h.tsv >setup.tsv
	same "$(fg-stats setup.tsv | jq -c 'select(.test == "setup") | [.by_cell[].streak]')" '[60,60]'
}

@test "a line names the platform and holds in any shard, as does an old one that names a shard" {
	sharded 'test (OS, NUMBER, COUNT)'
	fg-stats h.tsv | fg-classify | fg-gate >decisions
	same "$(jq -c 'select(.test == "t3") | .cell_globs' decisions)" '["*(windows)","*(windows,*"]'
	printf 't3\tcell=*(windows,*\n' >list
	same "$(screened 'test (windows, 7, 8)' fail t3 t4 t5)" green
	same "$(screened 'test (linux, 7, 8)' fail t3 t4 t5)" red
	printf 't3\tcell=test (windows, 4, 4)\n' >list
	same "$(screened 'test (windows, 2, 6)' fail t3 t4 t5 t6)" green
	same "$(screened 'test (linux, 4, 4)' fail t3 t4 t5 t6)" red
	printf 't3\tcell=unit 2/4\n' >list
	echo "$HEAD" >none.tsv
	same "$(HISTORY=none.tsv screened 'unit 5/6' fail t3 t4)" green
	same "$(HISTORY=none.tsv screened 'e2e 2/4' fail t3 t4)" red
}

@test "a shard is held to its share" {
	: >list
	sharded 'OS NUMBER/COUNT' 0
	same "$(screened 'linux 1/4' pass t1 t2 t3 t4 t5 t6)" green
	same "$(screened 'linux 1/12' pass t0 t12)" green
	same "$(screened 'linux 1/4' pass t0 t4)" 'unknown few_tests'
	sharded OS
	same "$(screened 'linux 2/8' pass t1 t2 t3)" green
	same "$(CI_NODE_INDEX=1 CI_NODE_TOTAL=8 screened linux pass t1 t2 t3)" green
	same "$(screened linux pass t1 t2 t3)" 'unknown few_tests'
}

@test "a shard of an uneven split may be smaller than any before it, but not by much" {
	: >list
	sharded 'OS NUMBER/COUNT'
	awk -F '\t' -v OFS='\t' 'NR > 1 { $5 = "linux " ((substr($6, 2) + $1) % 24 < 8 ? 1 : 2) "/2" } !seen[$1 $6]++' h.tsv >uneven.tsv
	same "$(HISTORY=uneven.tsv screened 'linux 1/2' pass t1 t2 t3 t4)" green
	same "$(HISTORY=uneven.tsv screened 'linux 1/2' pass t1 t2)" 'unknown few_tests'
}

@test "a green shard passes only what it may have run, and a lost shard's tests are not gone" {
	for moves in 0 1; do
		sharded 'OS NUMBER/COUNT' "$moves"
		# No report follows run 45. Linux is green; on Windows, the fourth shard is cancelled.
		awk -F '\t' -v OFS='\t' 'NR == 1 { print $1, $2, $3, $4, $5, "conclusion" }
			NR > 1 && $1 > 45 && !seen[$1 $5]++ { print $1, $2, $3, $4, $5, $5 ~ /windows 4/ ? "cancelled" : "success" }' h.tsv >jobs.tsv
		awk 'NR == 1 || $1 <= 45' h.tsv >reported.tsv
		same "$(cells --manifest jobs.tsv reported.tsv)" 'linux 60, windows 45'
	done
	sharded 'OS NUMBER/4' 0
	awk -F '\t' '!($1 > 30 && $5 ~ /4\/4/ && NR > 1)' h.tsv >lost.tsv
	same "$(fg-stats lost.tsv | jq 'select(.test == "t3") | .gone // false')" false
	awk -F '\t' '!($1 > 30 && $6 == "t3")' h.tsv >deleted.tsv
	same "$(fg-stats deleted.tsv | jq 'select(.test == "t3") | .gone')" true
}

@test "variables name the shard where the job's name does not" {
	echo '<testsuite><testcase name="a"/></testsuite>' >r.xml
	export CI_NODE_INDEX=2 CI_NODE_TOTAL=4
	same "$(GITHUB_ACTIONS=true GITHUB_JOB=unit fg-junit2tsv --run 1 r.xml | pick cell)" 'unit 2/4'
	same "$(BUILDKITE=true BUILDKITE_LABEL='Test 2' fg-junit2tsv --run 1 r.xml | pick cell)" 'Test 2'
	same "$(GITLAB_CI=true CI_JOB_NAME='unit: [mac]' fg-junit2tsv --run 1 r.xml | pick cell)" 'unit: [mac]'
}
