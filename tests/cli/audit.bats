#!/usr/bin/env bats
# fg-audit, on scripts whose outcome is fixed. The statistics are in tests/unit/audit.c.
# shellcheck disable=SC2016 # the scripts expand their own variables

load common

setup() {
	common_setup
	mkdir tmp
	export TMPDIR=$PWD/tmp TZ=UTC
}

# script BODY: the test, as ./t
script() {
	printf '#!/bin/sh\n%s\n' "$1" >t
	chmod +x t
}

# audit STATUS AXIS [FLAG...]
audit() {
	local wanted=$1 axis=$2 code=0
	shift 2
	fg-audit --test "it's" --axis "$axis" --runs 4 --as-of 2026-06-01 --audit-load 1 "$@" -- ./t >record 2>said || code=$?
	cat said
	same "$code" "$wanted"
	same "$(ls tmp)" ""
}

axis() {
	jq -r ".audit.axes[0] | $1" record
}

reproduces() {
	run -1 sh -c "$(axis .reproduce)"
	contains "$output" "it's: run 1 failed"
}

needs_libfaketime() {
	[ "$(uname)" = Linux ] || skip "the clock is moved only on Linux"
}

@test "a failing seed is confirmed on fresh runs, with rates, advice and a command" {
	script '[ "$SEED" != 3 ] || { echo unlucky; exit 1; }'
	audit 1 seeds
	same "$(jq -c '.audit | [.causes, .plain.runs]' record)" '[["seeds"],2]'
	same "$(axis '[.result, .condition, .with, .without.failures] | tojson')" \
		'["implicated","with seed 3",{"runs":6,"failures":6,"rate":1,"interval":[0.609666,1]},0]'
	contains "$(cat said)" "advice: Sort what"
	reproduces
	contains "$output" "| unlucky"
	script true
	run -0 sh -c "$(axis .reproduce)"
}

@test "a failure that comes by chance under a later axis widens the search for a seed" {
	script 'if [ "$TZ" != UTC ] && mkdir once 2>/dev/null || [ "$SEED" = 9 ]; then echo unlucky; exit 1; fi'
	audit 1 seeds --axis clocks
	same "$(jq -c '[.audit.causes, .finding.under]' record)" '[["seeds"],["seed=9"]]'
}

@test "Python and Perl take the seed, and the user's own start-up file still runs" {
	mkdir own
	echo 'print("own", end=" ")' >own/sitecustomize.py
	script "python3 -c 'import random, uuid; print(random.random(), random.Random().random(), uuid.uuid4(), hash(\"a\"))' >>seen
		perl -e 'print rand(), keys %{{map {\$_, 1} a..z}}, \"\\n\"' >>seen"
	PYTHONPATH=$PWD/own fg-audit --under seed=7 -n 2 --test x -- ./t
	same "$(sort -u seen | wc -l)" 2
	PYTHONPATH=$PWD/own fg-audit --under seed=8 -n 1 --test x -- ./t
	same "$(sort -u seen | wc -l)" 4
	same "$(grep -c '^own ' seen)" 3
}

@test "seeds are clean only if something took them" {
	script true
	audit 2 seeds
	contains "$(axis '.result + .why')" "not_triedNo Python"
	script 'perl -e 1'
	audit 0 seeds
	contains "$(axis '.result + .why')" "cleanIt passed with each of 4 seeds, set in Perl"
}

@test "a test that fails every other run implicates nothing, and a broken one is not clean" {
	script 'if [ -e odd ]; then rm odd; exit 1; fi; : >odd'
	audit 0 clocks --axis seeds --axis output
	same "$(jq -c .audit.causes record)" '[]'
	script false
	audit 2 seeds --axis output
	same "$(jq -c '[.audit.axes[].result]' record)" '["unclear","not_tried"]'
	contains "$(cat said)" "looks broken"
}

@test "a leap day and a change of clocks are found and reproduced" {
	needs_libfaketime
	script '[ -z "$FAKETIME" ] || [ "$(date +%m%d)" != 0229 ]'
	audit 1 clocks
	same "$(axis .condition)" "on a leap day"
	reproduces
	script '[ -z "$FAKETIME" ] || [ "$(date +%z)" = "$(date -d "1 hour ago" +%z)" ]'
	audit 1 clocks
	same "$(axis .condition)" "after the clocks go forward"
}

@test "what breaks far from today is not blamed on the date that was tried" {
	needs_libfaketime
	script '[ -z "$FAKETIME" ] || [ "$(date +%Y)" -lt 2028 ]'
	audit 2 clocks
	contains "$(axis '.result + .why')" "The control must pass"
}

@test "Python can sleep and wait under a moved clock" {
	needs_libfaketime
	run -1 fg-audit --under clock=2031-05-06T07:08:09.5Z --timeout 60 --test x -- python3 -c \
		'import threading, time; time.sleep(0.001); threading.Event().wait(0.001); exit(time.strftime("%F"))'
	contains "$output" "| 2031-05-06"
}

@test "clocks are not clean without libfaketime or out of its reach, but zones are still tried" {
	needs_libfaketime
	script true
	audit 2 clocks --libfaketime /absent.so
	contains "$(axis '.result + .why')" "not_tried/absent.so did not move the clock"
	refuses "takes libfaketime" fg-audit --libfaketime /absent.so --under clock=2031-01-01 --test x -- true
	script '[ "$(date +%z)" != +0545 ]'
	audit 1 clocks --libfaketime /absent.so
	reproduces
	script '[ -z "$FAKETIME" ]'
	audit 2 clocks
	contains "$(axis .why)" "does not pass under libfaketime"
	echo 'int main(void) { return 0; }' | "${CC:-cc}" -static -x c -o t -
	audit 2 clocks
	contains "$(axis .why)" "a static or Go program"
}

@test "the network is cut but for loopback, or the axis says why it cannot be" {
	script true
	fg-audit --axis network --test x -n 1 -- ./t >record || true
	if [ "$(axis .result)" = not_tried ]; then
		contains "$(axis .why)" "Audit "
		skip "no network namespaces"
	fi
	script "[ \"\$(readlink /proc/self/ns/net)\" = '$(readlink /proc/self/ns/net)' ]"
	audit 1 network
	reproduces
	fg-audit --under network=loopback -n 1 --test x -- python3 -c 'import socket
with socket.create_server(("127.0.0.1", 0)) as own: socket.create_connection(own.getsockname())'
	# The client needs this server, but only one of its known failures comes from there.
	cat >client <<-'END'
		exec 3<>"/dev/tcp/127.0.0.1/$PORT" || exit
		read -r _ <&3 || { echo "Error: no answer"; exit 1; }
	END
	cat >serve <<-'END'
		import os, socket, subprocess, sys, threading
		own = socket.create_server(("127.0.0.1", 0))
		def answer():
		    while True:
		        with own.accept()[0] as caller: caller.sendall(b"hello\n")
		threading.Thread(target=answer, daemon=True).start()
		subprocess.call(sys.argv[1:], env={**os.environ, "PORT": str(own.getsockname()[1])})
	END
	printf '{"kind":"test","test":"%s","message":"Error: %s"}\n' a "no answer" b "duplicate id" >in
	same "$(python3 serve fg-audit --axis network -n 1 in -- bash client {} | jq -c '[.audit.axes[0].result, .finding.under]')" \
		'["implicated",["network=hangup"]]
["other_failure",null]'
}

@test "a test that stalls fail is found, and load is applied" {
	[ "$(uname)" = Linux ] || skip "it reads /proc"
	# It counts fg-audit's children, and so fails whatever the machine's speed.
	script 'sleep 0.02; set -- $(cat /proc/$PPID/task/$PPID/children); [ $# -eq 1 ]'
	audit 1 contention
	same "$(jq -c .finding.under record)" '["stall=100"]'
	run -1 fg-audit --under load=1 --test x -- ./t
}

@test "a stalled test is stopped, and goes on even if fg-audit is killed" {
	script 'trap ": >continued" CONT; until [ -e continued ]; do :; done; kill -KILL $PPID; sleep 0.1; : >ended'
	run -137 fg-audit --under stall=20 --timeout 5 --test x -- ./t
	for _ in {1..100}; do [ -e ended ] || sleep 0.1; done
	[ -e ended ]
}

@test "only the failure from the history makes a cause, and the others are shown" {
	script 'case $SEED in 1) echo "KeyError: cart"; exit 1 ;; 3) echo "Error: got $$ items, want 2"; exit 1 ;; esac'
	echo '{"kind":"test","test":"a","signatures":[{"message":"KeyError: cart","transient":0},
		{"message":"Error: got 7 items, want 2","transient":4}]}' | jq -c . >in
	run -1 sh -c 'fg-audit -n 4 in -- ./t {} >record'
	contains "$output" "another failure, 1 time, first with seed 1: KeyError: cart"
	same "$(jq -c '[.audit.causes, .finding.under, [.audit.failures[].known]]' record)" '[["seeds"],["seed=3"],[true,false]]'
	same "$(jq -r '.audit.axes[] | select(.axis == "contention") | .why[:23]' record)" 'A cause was found first'
	same "$(jq -r .axis .flakeguard/store/findings.jsonl)" seeds
	script '[ "$SEED" != 1 ] || { echo "KeyError: cart"; exit 1; }'
	run -2 sh -c 'fg-audit -n 4 --axis seeds in -- ./t {} >record'
	same "$(jq -c .audit.causes record)" '[]'
}

@test "the failure's words choose the first axis, and one failure has one cause" {
	script '[ "$SEED" != 2 ] && [ "$TZ" != Asia/Kathmandu ] || { echo "Error: not the date 2026-01-02"; exit 1; }'
	echo '{"kind":"test","test":"a","message":"Error: not the date 2025-03-04"}' >in
	fg-audit -n 4 --axis seeds --axis clocks --libfaketime /absent.so in -- ./t {} >record || true
	same "$(jq -c .audit.causes record)" '["clocks"]'
	contains "$(axis .why)" "not taken for a second cause"
}

@test "a test that always fails here is traced to the zone" {
	script '[ "$TZ" = Pacific/Pago_Pago ]'
	audit 1 clocks --libfaketime /absent.so
	same "$(axis '[.condition, .control] | join(", ")')" "in this machine's zone, in the zone Pacific/Pago_Pago"
}

@test "map order is only suspected" {
	script 'if [ -e odd ]; then rm odd; echo "got [b a], want [a b]"; exit 1; fi; : >odd'
	audit 2 seeds
	same "$(jq -c '[.audit.causes, .audit.suspected.axis, .finding.axis // ""]' record)" '[[],"seeds",""]'
	contains "$(cat said)" "not proven: seeds, since its failure shows the same items in another order"
}

@test "a pass is no pass under a condition that was not applied" {
	local condition
	for condition in repeat=2 after=b; do
		run -2 fg-audit --under "$condition" --test a -- true {}
		contains "$output" "passed, but not under the condition"
	done
	script '[ "$1" != gone ] || exit 125; echo b >"${FLAKEGUARD_RAN:-/dev/null}"; echo "$1" >>ran'
	run -0 fg-audit -n 1 --under after=b --test a -- ./t {}
	run -2 fg-audit --under after=b --under after=c --test a -- ./t {}
	contains "$output" "'c' did not run before it"
	run -2 fg-audit --under after=gone --under processes=separate --test a -- ./t {}
	rm ran
	run -0 fg-audit -n 1 --under after=b --under processes=separate --test a -- ./t {}
	same "$(xargs <ran)" "b a"
}

@test "copies run at the same time" {
	script 'echo >>arrived; until [ "$(wc -l <arrived)" -ge 3 ]; do :; done'
	fg-audit --under copies=2 -n 1 --timeout 20 --test x -- ./t
	same "$(wc -l <arrived | tr -d ' ')" 3
}

@test "the load ends with fg-audit, even if that is killed" {
	script 'kill -KILL $PPID'
	# `run` reads from a pipe, which stays open for as long as any busy process lives.
	run -137 fg-audit --under load=1 --test x -- ./t
}

@test "an interrupt leaves no folder behind" {
	script 'kill -TERM $PPID; exec sleep 60'
	run -143 fg-audit --under seed=1 --test x -- ./t
	same "$(ls tmp)" ""
}

@test "output is measured, cleared of secrets, and never a cause" {
	script 'yes 123456789 | head -n 20000; printf "password=hunter2hunter2"'
	audit 0 output
	same "$(axis '[.result, .lines, .bytes, .verdict_last, .noisy, .last_line] | tojson')" \
		'["clean",20001,200023,false,true,"password=[redacted]"]'
	script 'echo "1 passed"; echo'
	audit 0 output
	same "$(axis '[.verdict_last, .noisy] | tojson')" '[true,false]'
}

@test "a test that cannot run, or outlasts the budget, is not tried" {
	script 'exit 125'
	audit 2 network
	contains "$(axis '.result + .why')" "not_triedThe test could not be run"
	script 'exec sleep 60'
	audit 2 seeds --audit-budget 1
	same "$(jq -c '.audit | [.plain, .axes[0].result]' record)" '[null,"not_tried"]'
}

@test "records pass through, and mistakes are refused" {
	printf '%s\n' '{"kind":"summary"}' '{"kind":"test","test":"a","rate":0.5}' >in
	same "$(fg-audit --axis Output -n 1 in -- echo {} | jq -c '[.kind, .rate, .audit.axes[0].last_line]')" \
		'["summary",null,null]
["test",0.5,"a"]'
	refuses "no axis is called 'moon'" fg-audit --axis moon --test a -- true
	refuses "a zone that tzdata has" fg-audit --under zone=Mars/Olympus --test a -- true
	refuses "not both" fg-audit --under seed=1 --axis seeds --test a -- true
	refuses "cannot tell 2 tests apart" fg-audit --test a --test b -- true
	refuses "say how to run" fg-audit --test a
	refuses "--runs must be" fg-audit -n 0 --test a -- true
}
