#!/usr/bin/env bats
# fg-judge on red jobs that left only a log.

load common

LOST='ERROR: Job failed (system failure): Cannot connect to the Docker daemon'
ODD='Error: the licence server refused to hand out a seat to this build'
OTHER='Error: the translation catalogue for Welsh has no plural forms at all'
COMPILE="src/till.c:12:5: error: 'total' undeclared (first use in this function)"
GENERIC='##[error]Process completed with exit code 1.'

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	runs=0
	printf 'run\tattempt\ttime\tevent\tbranch\tcommit\tcell\tfork\turl\tconclusion\tlog\n' >jobs.tsv
}

# job BRANCH RESULT: the next run. RESULT is "pass", "nolog" or the log's error. With SAME set it is
# in the last run, and CELL, ATTEMPT, FORK and DELAY in seconds may be set too.
job() {
	local conclusion=failure log='' event=pull_request
	[ -n "${SAME-}" ] || runs=$((runs + 1))
	[[ $1 != main && $1 != release* ]] || event=push
	case $2 in
	pass) conclusion=success ;;
	nolog) ;;
	*) log=$runs-${CELL-}-${ATTEMPT-}.log && printf 'Building\n%s\n' "$2" >"$log" ;;
	esac
	printf '%s\t' "$runs" "${ATTEMPT:-1}" $((1780000000 + runs * 43200 + ${DELAY:-0})) "$event" "$1" "c$runs" \
		"${CELL:-build}" "${FORK-}" "https://ci.example/$runs" "$conclusion" >>jobs.tsv
	printf '%s\n' "$log" >>jobs.tsv
}

# calls [FLAG]...: "RUN:CALL" for each failure. It leaves the records in `out`.
calls() {
	fg-cause --manifest jobs.tsv >logs.jsonl
	fg-judge --manifest jobs.tsv --logs logs.jsonl --every-run "$@" >out
	jq -r 'select(.kind == "failure") | "\(.run):\(.call)"' out | paste -sd' ' -
}

@test "a log is an outage, a flake, broken or new, and no later run is looked at" {
	job main pass
	job main "$ODD"
	job main pass
	job a "$ODD"
	job b "$LOST"
	job c nolog
	job main "$COMPILE"
	job main "$COMPILE"
	job d "$COMPILE"
	job e "$OTHER"
	job e "$OTHER"
	job main pass
	job f "$COMPILE"
	same "$(calls)" '2:new 4:flake 5:outage 6:new 7:new 8:broken 9:broken 10:new 11:new 13:new'
	same "$(jq -c 'select(.run == "9") | [.test, .cause, .first_bad.run, .last_good.run, .url, .red_jobs, .broken]' out)" \
		$'["","code_error","7","3","https://ci.example/9",null,null]\n[null,null,null,null,"https://ci.example/9",1,1]'
	local run
	for run in 2 7 9; do
		head -n $((run + 1)) jobs.tsv >cut.tsv
		fg-cause --manifest cut.tsv | fg-judge --manifest cut.tsv --logs - --run "$run" |
			cmp - <(grep "^{\"kind\":\"[a-z]*\",\"run\":\"$run\"" out)
	done
}

@test "weak evidence explains nothing" {
	job main "$GENERIC"
	job a "$GENERIC"
	job main pass
	job b "$GENERIC"
	job main "$COMPILE" # mended by the next commit
	job main pass
	job c "$COMPILE"
	CELL=docs job main "$OTHER" # another job's
	job d "$OTHER"
	job release/1 "$ODD" # another mainline's
	job e "$ODD"
	same "$(calls --branch 'main,release/*')" '1:new 2:new 4:new 5:new 7:new 8:new 9:new 10:new 11:new'
}

@test "the run's own attempts and jobs count, and an earlier run's only once they were known" {
	job main "$ODD"
	SAME=1 ATTEMPT=2 DELAY=50000 job main pass
	job a "$ODD"
	job b "$ODD"
	job c "$ODD"
	SAME=1 ATTEMPT=2 job c "$ODD"
	job d "$ODD"
	SAME=1 CELL=two job d "$ODD"
	SAME=1 CELL=three job d "$ODD"
	same "$(calls)" '1:flake 2:broken 3:flake 4:new 4:new 5:new 5:new 5:new'
	same "$(jq -c 'select(.kind == "summary") | .new' out | paste -sd' ' -)" '0 0 0 1 3'
}

@test "logs alone show a break for a day, and not behind another test's failure" {
	job main "$OTHER"
	job a "$OTHER"
	job b "$OTHER"
	job c "$OTHER"
	fg-cause --manifest jobs.tsv | jq -c 'if .run == "3" then .cause.tests = ["mine"] else . end' >logs.jsonl
	same "$(fg-judge --logs logs.jsonl --every-run | jq -r '.call // empty' | paste -sd' ' -)" 'new broken new new'
	fg-cause 1--.log >bare.jsonl
	refuses 'bare.jsonl:1: this log names no run' fg-judge --logs bare.jsonl --run 1
	jq -c '.cause.confidence = "high"' logs.jsonl >bad.jsonl
	refuses 'it should come from fg-cause' fg-judge --logs bad.jsonl --run 1
}

@test "the store's logs serve with a baseline as without, and a fork's are no history" {
	job main pass
	job main "$ODD"
	job main pass
	FORK=1 job main "$OTHER"
	printf 'run,time,event,branch,cell,test,status\n3,1780129600,push,main,build,t,pass\n' >rows.csv
	fg-store --store s add --manifest jobs.tsv rows.csv
	fg-cause --manifest jobs.tsv >logs.jsonl
	fg-store --store s add-logs logs.jsonl
	sed -i.old '2,$d' jobs.tsv
	FORK=1 job a "$ODD"
	SAME=1 FORK=1 CELL=docs job a "$OTHER"
	fg-cause --manifest jobs.tsv >logs.jsonl
	fg-judge --store s --manifest jobs.tsv --logs logs.jsonl --run 5 | grep '"failure"' >whole
	same "$(jq -r .call whole | paste -sd' ' -)" 'flake new'
	fg-stats --store s --baseline s/baseline >/dev/null
	fg-judge --store s --manifest jobs.tsv --logs logs.jsonl --run 5 | grep '"failure"' | cmp - whole
}
