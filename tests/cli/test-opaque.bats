#!/usr/bin/env bats
# fg-test with a command that it cannot see into: reruns of the whole suite, children and signals.
# shellcheck disable=SC2016 # scripts in single quotes

load common

setup() {
	common_setup
	mkdir -p project/.flakeguard/quarantine tmp
	export PLAN=$PWD/plan RUNS=$PWD/runs TMPDIR=$PWD/tmp
	# Run N follows line N of $PLAN, or its last: a status, then tests. One that ends in ! fails.
	cat >project/suite <<-'END'
		#!/bin/sh
		echo >>"$RUNS"
		set -- $(head -n "$(grep -c '' "$RUNS")" "$PLAN" | tail -n 1)
		status=$1
		shift
		for test; do
			case $test in
			*!) echo "<testcase classname='a' name='${test%!}'><failure message='no'/></testcase>" ;;
			*) echo "<testcase classname='a' name='$test'/>" ;;
			esac
		done | { echo '<testsuite>' && cat && echo '</testsuite>'; } >junit.xml
		exit "$status"
	END
	chmod +x project/suite
	cd project || return
	printf 'a::%s\n' flake other >.flakeguard/quarantine/list
}

plan() {
	printf '%s\n' "$@" >"$PLAN"
	: >"$RUNS"
}

runs() {
	grep -c '' "$RUNS"
}

# await COMMAND...: until it succeeds.
await() {
	for _ in $(seq 600); do
		! "$@" || return 0
		sleep 0.05
	done
	return 1
}

is_gone() {
	[[ $(ps -o stat= -p "$1") != [^Z]* ]]
}

@test "a flake is excused once the command exits with 0, whatever its status was" {
	plan '2 flake! b' '2 flake! b' '0 flake b'
	run -0 fg-test --records ../records --observations ../rows -- ./suite
	same "$(runs)" 3
	same "$(jq -c 'select(.test).screen | [.result, .reruns]' ../records)" '["excused",{"runs":2,"passes":1}]'
	same "$(pick test,status <../rows)" $'a::flake|fail\na::b|pass'
	same "$(ls "$TMPDIR")" ''
}

@test "the first run's report is put back, with its failure" {
	plan '1 flake! b' '0 flake b'
	run -0 fg-test -- ./suite
	same "$(column_of status junit.xml)" $'fail\npass'
}

@test "a run that passes, or is red anyway, is not repeated" {
	plan '0 flake b'
	run -0 fg-test -- ./suite
	same "$(runs)" 1
	plan '1 flake! b!' '0 flake b'
	run -1 fg-test -- ./suite
	same "$(runs)" 1
}

@test "a step behind the flake that fails is found at once" {
	plan '1 flake! b' '1 flake b' '0 flake b'
	run -2 fg-test -- ./suite
	contains "$output" 'exited with 1, though no test failed'
	same "$(runs)" 2
}

@test "a test behind the flake that fails is not run until it passes" {
	plan '1 flake!' '1 flake b!' '0 flake b'
	run -2 fg-test -- ./suite
	contains "$output" 'a::b failed when the suite was run again'
}

@test "another quarantined flake only costs another run" {
	plan '1 flake! other' '1 flake other!' '0 flake other'
	run -0 fg-test -- ./suite
	plan '1 flake! other' '1 flake other!'
	run -2 fg-test -- ./suite
	contains "$output" 'never passed in 3 more runs'
}

@test "a quarantined test that never passes is red, after a bounded number of runs" {
	plan '1 flake! b'
	run -1 fg-test --records ../records -- ./suite
	same "$(runs)" 4
	same "$(jq -c 'select(.test).screen.flags' ../records)" '["never_passed"]'
	plan '0 flake! b'
	run -1 fg-test --quarantine-reruns 1 -- ./suite
	same "$(runs)" 2
}

@test "status 0 proves nothing if the test did not run, or no report was written" {
	plan '1 flake! b' '0 b'
	run -2 fg-test -- ./suite
	contains "$output" 'a::flake did not run'
	plan '1 flake! b'
	run -2 fg-test -- sh -c '[ -s "$RUNS" ] || ./suite'
	contains "$output" 'when the suite was run again, the suite wrote no report'
}

@test "a suite that mends the work tree between its runs is not believed" {
	export GIT_CONFIG_GLOBAL=/dev/null
	echo 1 >code.c
	git init -q -b main
	git add -A
	git -c user.name=lab -c user.email=lab@example.invalid commit -qm base
	plan '1 flake! b' '0 flake b'
	run -2 fg-test -- sh -c './suite && echo 2 >code.c'
	contains "$output" 'the work tree changed'
}

@test "a rate far above the line's is noticed, if the change touches the test" {
	printf 'a::flake\trate=0.05\n' >.flakeguard/quarantine/list
	echo 'def flake(): pass' >a.py
	echo a.py >../changed
	plan '1 flake! b' '1 flake! b' '1 flake! b' '0 flake b' '1 flake! b'
	run -1 fg-test --changed ../changed -- ./suite
	contains "$output" 'failed in 3 of 4 more runs'
	plan '1 flake! b' '1 flake! b' '0 flake b'
	run -0 fg-test --changed ../changed -- ./suite
	plan '1 flake! b' '1 flake! b' '1 flake! b' '0 flake b' '1 flake! b'
	run -0 fg-test --changed /dev/null -- ./suite
	same "$(runs)" 4
}

@test "an old flake that is not quarantined needs no runner, and a new failure no second run" {
	printf 'run\ttime\tbranch\tcommit\ttest\tstatus\tmessage\n' >../history
	for day in $(seq 10 25); do
		printf '%s\t2026-01-%sT00:00:00Z\tmain\t%040d\ta::old\t' "$day" "$day" "$day"
		if ((day % 6)); then printf 'pass\t\n'; else printf 'fail\tno\n'; fi
	done >>../history
	local flags=(--history ../history --as-of 2026-01-26 --changed /dev/null)
	plan '1 old! b' '0 old b'
	run -0 fg-test "${flags[@]}" -- ./suite
	plan '1 old! b'
	run -1 fg-test "${flags[@]}" -- ./suite
	plan '1 old b!' '0 old b'
	run -1 fg-test "${flags[@]}" -- ./suite
	same "$(runs)" 1
}

@test "only the flag turns the reruns off, and says what that leaves unproved" {
	plan '1 flake! b' '1 flake b'
	run -0 fg-test --quarantine-reruns 0 -- ./suite
	contains "$output" 'warning: nothing shows'
	same "$(runs)" 1
	plan '2 flake! b'
	run -2 fg-test --quarantine-reruns=0 -- ./suite
	echo 'quarantine-reruns = 0' >.flakeguard/config
	plan '1 flake! b' '1 flake b'
	run -2 fg-test -- ./suite
	same "$(runs)" 2
	plan '1 flake! b' '0 flake b'
	run -2 fg-test --max-reruns 0 -- ./suite
	same "$(runs)" 1
}

@test "with no rerun, any framework's sign of a second fault counts" {
	plan '1 flake! b'
	run -2 fg-test --quarantine-reruns 0 -- sh -c 'printf "\033[31mFAIL\033[0m\tshop [build failed]\r\n" >&2; ./suite'
	contains "$output" 'a Go package could not be built'
}

@test "a crash, or a status outside failure-status, is not run away" {
	plan '1 flake! b' '0 flake b'
	run -2 fg-test -- sh -c './suite || kill -9 $$'
	contains "$output" 'killed by signal 9'
	plan '3 flake! b' '0 flake b'
	run -2 fg-test --failure-status 2 -- ./suite
	same "$(runs)" 1
}

@test "a rerun argument may repeat" {
	plan '1 flake! b' '0 flake b'
	printf '#!/bin/sh\necho "$@" >../words\n' >one
	chmod +x one
	run -0 fg-test --runner ./one --rerun-arg -p --rerun-arg x --rerun-arg -p --rerun-arg y -- ./suite
	same "$(cat ../words)" 'a::flake -p x -p y'
}

@test "it ends with the suite, and leaves alone a child that holds its output" {
	mkfifo ../hold
	timeout 60 fg-test --reports - -- sh -c 'cat ../hold & echo $! >../child; printf "1..1\nok 1 a\n"' >../out 2>&1 3>&-
	kill "$(cat ../child)"
	contains "$(cat ../out)" succeeded
}

@test "all of a long report on standard output is read" {
	fg-test --reports - --records ../records -- sh -c 'echo 1..30000; seq 30000 | sed "s/.*/ok & test &/"' >../out
	same "$(jq .screen.tests ../records)" 30000
	same "$(grep -c '^ok' ../out)" 30000
}

@test "SIGTERM reaches the suite, which may tidy up, and no verdict is given" {
	mkfifo ../hold
	fg-test --records ../records -- sh -c 'trap "kill \$!; echo tidied >../note; exit 0" TERM
		cat ../hold & echo $! >../child; wait' >../out 2>&1 3>&- &
	local pid=$! code=0
	await test -s ../child
	kill "$pid"
	wait "$pid" || code=$?
	same "$code $(cat ../note)" '143 tidied'
	await is_gone "$(cat ../child)"
	[ ! -s ../records ]
	same "$(ls "$TMPDIR")" ''
}

@test "a suite whose console is read still has a terminal" {
	plan '0 flake b'
	NO_COLOR=1 python3 -c 'import pty, sys; pty.spawn(sys.argv[1:])' fg-test --quarantine-reruns 0 -- \
		sh -c '[ -t 1 ] && [ -t 2 ] && echo on a terminal; ./suite' >../out </dev/null
	contains "$(cat ../out)" $'on a terminal\r\nsucceeded'
}

@test "a test that the passing rerun lacks is named with its cell" {
	printf 'run\tbranch\tcell\ttest\tstatus\n' >../history.tsv
	printf '1\tmain\tlinux\ta::%s\tpass\n' flake b c d e gone >>../history.tsv
	echo shop.py >../changed
	plan '1 flake! b c d e' '0 flake b c d e'
	fg-test --cell linux --history ../history.tsv --changed ../changed --records ../records -- ./suite
	same "$(jq -r '.screen.missing[]? | "\(.test) \(.cell) \(.how)"' ../records)" 'a::gone linux removed'
}
