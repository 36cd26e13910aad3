#!/usr/bin/env bats
# fg-cause: inputs, excerpts and failing tests. The rules have their own file.

load common

# Lines on standard input, as GitHub Actions stores them.
stamped() {
	sed 's/^/2026-06-01T08:00:00.1234567Z /'
}

chatter() {
	seq "$1" | sed 's/.*/compiled unit & of the shop/'
}

excerpt() {
	jq -r '.cause.excerpt[] | "\(.line) \(.text)"'
}

@test "the error is found far from the end, in the step that failed, cleaned and with its context" {
	{
		echo '##[group]Run ./prepare'
		echo 'error: no cache was found'
		chatter 50
		echo '##[group]Run make'
		printf '\033[36;1mmake || echo "error: only the script"\033[0m\n'
		printf '10%%\r90%%\r\033[31mcart.c:3:1: error:\033[0m no member named lid\r\n'
		echo '    3 | cart.lid = 1;'
		chatter 5000
		echo '##[error]Process completed with exit code 2.'
		echo 'Post job cleanup.'
		echo 'fatal: not a git repository'
	} | stamped >job.log
	fg-cause job.log >record
	same "$(jq -c '[.kind, .path, .lines, .as_of, .message, .cause.name, .cause.line.line]' record)" \
		'["log","job.log",5059,"2026-06-01T08:00:00Z","cart.c:3:1: error: no member named lid","code_error",55]'
	contains "$(excerpt <record)" $'\n56     3 | cart.lid = 1;'
	contains "$(excerpt <record)" '5057 ##[error]Process completed'
	lacks "$(excerpt <record)" 'only the script'
	same "$(gzip <job.log | fg-cause | jq -c 'del(.path)')" "$(jq -c 'del(.path)' record)"
}

@test "with no telling word, the script's last line is the error, and not the runner's tidying" {
	printf '%s\n' 'Executing "step_script" stage' 'the lid is ajar' 'Uploading artifacts for failed job' \
		'ERROR: No files to upload' 'ERROR: Job failed: exit code 1' >gitlab.log
	printf 'one\rtwo\rthe lid is ajar' >plain.log
	same "$(fg-cause gitlab.log plain.log | jq -c .cause.line)" \
		$'{"line":2,"text":"the lid is ajar"}\n{"line":3,"text":"the lid is ajar"}'
}

@test "a flood of errors keeps to 6,000 bytes and does not hide another kind" {
	{
		seq 3000 | tr 0-9 a-j | sed 's/.*/ERROR the cache lacks &/'
		echo 'write: No space left on device'
		seq 3000 | tr 0-9 k-t | sed "s/.*/ERROR the cache lacks & $(printf 'é%.0s' {1..200})/"
	} | fg-cause >record
	same "$(jq -r .cause.name record)" resource_exhaustion
	size=$(jq -r '.cause.excerpt[].text' record | wc -c)
	((size > 3000 && size <= 6000))
}

@test "secrets stay out of the excerpt and the rows, even part of a key" {
	token=ghp_$(printf 'aB3%.0s' {1..12}) key=$(printf 'Mi7+%.0s' {1..16})
	printf '%s\n' "$key" 'c2hvcnQ=' "FAILED t.py::test_a[$token] - OSError: password=hunter22" >job.log
	said=$(fg-cause job.log && fg-cause --observations job.log)
	contains "$said" 't::test_a[[redacted-afjdhfeo]]'
	for secret in aB3aB3 Mi7+ c2hvcnQ hunter22; do
		lacks "$said" $secret
	done
}

@test "a passing log discounts what both have, but a count of 0 is not a count of 2" {
	printf '%s\n' 'error: the plugin 1.2 is old' 'lid check: 0 faults' >pass.log
	printf '%s\n' 'lid check: 2 faults' 'error: the plugin 1.3 is old' >fail.log
	same "$(fg-cause fail.log | jq .cause.line.line)" 2
	same "$(fg-cause --passing pass.log fail.log | jq .cause.line.line)" 1
	refuses "gone.log: cannot open" fg-cause --passing gone.log fail.log
}

@test "a run's archive gives each failed job once, and another archive each text file" {
	mkdir -p run/test run/lint other
	printf 'Error: read ECONNRESET\n##[error]Process completed with exit code 1.\n' |
		tee run/test/3_Run.txt other/a.log >run/0_test.txt
	echo fine | tee run/lint/1_Run.txt other/b.log >run/1_lint.txt
	printf 'error\0' >other/core
	(cd run && python3 -m zipfile -c ../run.zip test lint 0_test.txt 1_lint.txt)
	tar -czf other.tgz other/a.log other/b.log other/core
	same "$(fg-cause run.zip other.tgz | jq -r .path)" \
		$'run.zip/0_test.txt\nother.tgz/other/a.log\nother.tgz/other/b.log'
}

@test "a manifest gives job columns, re-runs and passing logs, however it was saved" {
	mkdir ci
	echo 'error: the plugin is old' >ci/green.log
	printf 'the lid is ajar\nerror: the plugin is old\n' >ci/red.log
	printf '%s\r\n' 'Our jobs' 'Run;Attempt;Cell;Time;Conclusion;Log' '7;1;mac;2026-06-01;failure;red.log' \
		'7;1;mac;2026-06-01;failure;red.log' '7;2;mac;2026-06-02;Success;green.log' \
		'7;1;linux;2026-06-01;failure;red.log' '6;1;linux;2026-05-01;failure;pruned.log' >ci/jobs.csv
	run -0 --separate-stderr fg-cause ci/jobs.csv
	same "$(jq -c '[.run, .cell, .passed_on_rerun, .as_of[:10], .cause.line.line]' <<<"$output")" \
		$'["7","mac",true,"2026-06-02",1]\n["7","linux",false,"2026-06-02",2]'
	# shellcheck disable=SC2154 # run sets it
	contains "$stderr" "1 missing log, such as ci/pruned.log"
	same "$(fg-cause --as-of 2026-06-01 --manifest ci/jobs.csv | jq .passed_on_rerun)" $'false\nfalse'
}

@test "a fork column of 0 marks no job as a fork's, and a fork's log is no passing log" {
	echo 'error: the plugin is old' >green.log
	printf 'the lid is ajar\nerror: the plugin is old\n' >red.log
	for fork in 0 1; do
		printf '%s\n' run,fork,conclusion,log "1,$fork,success,green.log" "2,$fork,failure,red.log" >jobs.csv
		fg-cause --manifest jobs.csv | jq -c '[.fork, .cause.line.line]' >>found
	done
	same "$(cat found)" $'[null,1]\n[true,2]'
}

@test "each framework's failing tests are named" {
	cd "$ROOT/tests/cli/fixtures/logs"
	fg-cause --observations -- *.log | cut -f3,12,14,16,17 | diff - tests.tsv
	same "$(fg-cause jest.log | jq -c .cause.tests)" '["top::top","Cart lid shuts::Cart lid shuts"]'
}

@test "logs and a manifest's green jobs give verdicts, which then get causes" {
	echo 'FAILED t.py::test_flake - ConnectionResetError: [Errno 104] Connection reset by peer' >flake.log
	echo 'FAILED t.py::test_break - assert 1 == 2' >break.log
	{
		printf 'run\ttime\tcommit\tconclusion\tpath\tlog\n'
		for run in {1..56}; do
			case $run in
			3 | 11 | 16 | 27 | 34 | 45) end=$'failure\t\tflake.log' ;;
			50) end=$'failure\treport.xml\tbreak.log' ;;
			5[1-6]) end=$'failure\t\tbreak.log' ;;
			*) end=$'success\t\t' ;;
			esac
			printf '%d\t2026-06-%02dT%02d:00:00Z\tc%d\t%s\n' "$run" $(((run + 1) / 2)) $(((run + 1) % 2)) "$run" "$end"
		done
	} >jobs.tsv
	fg-cause --observations --manifest jobs.tsv | fg-stats --manifest jobs.tsv | fg-classify | fg-cause >records
	same "$(jq -r 'select(.test) | "\(.test) \(.failures)/\(.executions) \(.verdict) \(.cause.name)"' records)" \
		$'t::test_break 6/49 regression code_error\nt::test_flake 6/49 flaky network_timeout'
	same "$(jq -r .kind records | head -1)" summary
	refuses "these are records" fg-cause --observations records
}

@test "bad input is named, and costs the other logs nothing" {
	echo '{"level":"error","kind":"Pod"}' >json.log
	chatter 50000 | gzip >whole.gz
	head -c 30000 whole.gz >cut.gz
	printf '\xff\xfea\0b' >wide.log
	run -2 --separate-stderr fg-cause cut.gz wide.log . gone.log json.log
	same "$(jq -r .path <<<"$output")" json.log
	for part in "cut.gz: cannot read it to the end" "wide.log: its UTF-16 is cut off" "a folder" "gone.log: cannot open"; do
		contains "$stderr" "$part"
	done
	printf '{"kind":"summary"}\n{"kind":' >cut.jsonl
	refuses "cut.jsonl:2: not a record" fg-cause cut.jsonl
	run -0 fg-cause </dev/null
	same "$output" ""
}

@test "a runner's stock last lines never replace the program's own error" {
	local n=0 ending own
	while read -r ending; do
		for own in 'ValueError: 3 is not 4' 'the totals differ'; do
			n=$((n + 1))
			printf '%s\n' summing "$own" >"$n.log"
			tr ';' '\n' <<<"$ending" >>"$n.log"
		done
	done <<-'END'
		##[error]Error: failed to run script step: command terminated with non-zero exit code: error executing command [sh], exit code 1;##[error]Process completed with exit code 1.;##[error]Executing the custom container implementation failed. Please contact your self hosted runner administrator.
		##[error]Docker run failed with exit code 1
		##[error]Error: Npm failed with return code: 1;##[section]Finishing: Npm
		##[error]Script failed with exit code: 1
		##[error]Bash failed with error: The process '/bin/bash' failed with exit code 1
		##[error]Final attempt failed. Child_process exited with error code 1
		##[error]Bash exited with code '1'.;##[error]Bash wrote one or more lines to the standard error stream.
		Cleaning up project directory and file based variables;ERROR: Job failed: command terminated with exit code 1
		[Pipeline] };Stage "Deploy" skipped due to earlier failure(s);[Pipeline] End of Pipeline;ERROR: script returned exit code 1;Finished: FAILURE
		Build step 'Execute shell' marked build as failure;Finished: FAILURE
		^^^ +++;🚨 Error: The command exited with status 1;^^^ +++;user command error: exit status 1
		Exited with code exit status 1;CircleCI received exit code 1
		The command "./check" exited with 1.;Done. Your build exited with 1.
		command terminated with exit code 1
		The command '/bin/sh -c ./check' returned a non-zero code: 1
		------;Dockerfile:3;--------------------;   3 | >>> RUN ./check;--------------------;ERROR: failed to solve: process "/bin/sh -c ./check" did not complete successfully: exit code: 1;##[error]Process completed with exit code 1.
	END
	same "$(fg-cause ./*.log | jq -r '"\(.path) \(.message)"' | grep -v 'is not 4$\|totals differ$')" ''
	printf '%s\n' summing '##[error]The runner has received a shutdown signal.' '##[error]The operation was canceled.' >lost
	contains "$(fg-cause lost | jq -r .message)" 'shutdown signal'
	echo '##[error]Docker run failed with exit code 1' >alone
	contains "$(fg-cause alone | jq -r .message)" 'Docker run failed'
}
