#!/usr/bin/env bats
# fg-audit's isolation axis, on suites of shell functions. The shrinking is in tests/unit/isolation.c.
load common

setup() {
	common_setup
	mkdir project tmp
	export TMPDIR=$PWD/tmp OUTSIDE=$PWD/outside
	cd project || return
	cat >unaware <<-'END'
		#!/bin/sh
		. ./suite
		"$1"
	END
	cat >aware <<-'END'
		#!/bin/sh
		. ./suite
		[ -z "$FLAKEGUARD_LIST" ] || exec sed -n 's/() .*//p' suite >"$FLAKEGUARD_LIST"
		if [ -n "$FLAKEGUARD_BEFORE" ]; then
			while read -r other; do "$other"; done <"$FLAKEGUARD_BEFORE"
			cat "$FLAKEGUARD_BEFORE" >"${FLAKEGUARD_RAN:-/dev/null}"
		fi
		[ -z "$FLAKEGUARD_REPEAT" ] || { "$1" || exit; echo 2 >"$FLAKEGUARD_REPEATED"; }
		"$1"
	END
	chmod +x aware unaware
}

# audit ARGUMENT...: audits the test `victim` of the suite on standard input.
audit() {
	cat >suite
	fg-audit --test victim --axis isolation --runs 4 "$@" >../record </dev/null || [ -s ../record ]
}

found() {
	jq -rc ".audit.axes[] | select(.axis == \"isolation\") | $1" ../record
}

@test "two polluters are found behind a test that tidies up, and the command reproduces it" {
	audit --runner ./aware <<-'END'
		victim() { [ "$a$b" != 11 ]; }
		one() { a=1; }
		broken() { false; }
		two() { b=1; }
		idle() { :; }
		tidy() { a=''; }
	END
	same "$(found '[.result, (.polluters | sort), .without.failures, .ordered]')" '["implicated",["one","two"],0,true]'
	run -1 sh -c "$(found .reproduce)"
	./aware victim
}

@test "a test that needs another is told from one that always fails" {
	audit --runner ./aware <<-'END'
		idle() { :; }
		prepare() { ready=1; }
		victim() { [ -n "$ready" ]; }
	END
	same "$(found '[.result, .needs, .condition]')" '["implicated",["prepare"],"alone"]'
	run -1 sh -c "$(found .reproduce)"
	audit --runner ./aware <<<$'idle() { :; }\nvictim() { false; }'
	same "$(found .result)" unclear
}

@test "a command finds pollution through files, which never reaches the checkout" {
	mkdir data node_modules
	echo good >data/config
	touch data/gone node_modules/needed
	ln -s "$PWD/data" linked
	git init -q
	printf '\357\273\277idle\r\n\r\nspoil\r\n' >../others
	audit --others ../others -- "$PWD/unaware" {} <<-'END'
		idle() { git tag -d none; git config spoilt.by idle; touch idle.log; }
		spoil() { echo evil >linked/config; rm data/gone; mkdir -p new/deep; touch "$TMPDIR/lock"; }
		victim() { touch own.log; [ -e node_modules/needed ] && grep -q good data/config; }
	END
	same "$(found '[.result, .polluters, .ordered, .left_behind]')" '["implicated",["spoil"],false,["own.log"]]'
	# shellcheck disable=SC2016
	same "$(found '.left_by_others | sort')" '["$TMPDIR/lock","data/config","data/gone","new"]'
	same "$(cat data/config) $(echo data/* node_modules/* new* idle*)" 'good data/config data/gone node_modules/needed new* idle*'
	run -1 git config spoilt.by
	same "$(ls ../tmp)" ''
	run -1 sh -c "$(found .reproduce)"
}

@test "a test that trips over its own file is its own polluter" {
	audit --runner ./unaware <<<'victim() { mkdir output; }'
	same "$(found '[.result, .polluters, .left_behind]')" '["implicated",["victim"],["output"]]'
}

@test "a test that fails its second run in a process is found, but not one that fails by chance" {
	# shellcheck disable=SC2016
	audit --runner ./aware <<<'victim() { [ -z "$used" ] && used=1; }'
	same "$(jq -c '[.audit.causes, .finding.under]' ../record)" '[["isolation"],["repeat=2"]]'
	run -1 sh -c "$(found .reproduce)"
	# shellcheck disable=SC2016
	audit --runner ./aware <<<'victim() { if [ -e "$OUTSIDE" ]; then rm "$OUTSIDE"; false; else : >"$OUTSIDE"; fi; }'
	same "$(jq -c .audit.causes ../record)" '[]'
}

@test "only a runner that has answered can clear a test" {
	local suite=$'idle() { :; }\nvictim() { :; }'
	audit --runner ./aware <<<"$suite"
	same "$(found '[.result, .others]')" '["clean",1]'
	audit --runner ./unaware <<<"$suite"
	contains "$(found '.result + .why')" 'not_triedThe other tests could not be listed'
	echo '<testsuite><testcase name="idle"/><testcase name="off"><skipped/></testcase></testsuite>' >../all.xml
	audit --runner ./unaware --others ../all.xml <<<"$suite"
	same "$(found '[.result, .others]')" '["unclear",1]'
	contains "$(found .why)" 'a process of its own'
}

@test "a test that ends the suite, or leaves something outside the project, neither clears nor blames" {
	audit --runner ./aware <<<$'crash() { exit 1; }\nvictim() { :; }'
	same "$(found '[.result, .others]')" '["unclear",0]'
	contains "$(found .why)" 'could not be made: it exited with 1'
	audit --runner ./aware <<-'END'
		leak() { touch "$OUTSIDE"; }
		victim() { [ ! -e "$OUTSIDE" ]; }
	END
	same "$(found .result)" unclear
	contains "$(found .why)" 'outside the project'
}

@test "a project too large to copy is not tried until its bulk is lent" {
	dd if=/dev/null of=bulk bs=1048576 seek=1100 2>/dev/null
	audit --runner ./aware <<<$'idle() { :; }\nvictim() { [ -s bulk ]; }'
	contains "$(found '.result + .why')" 'not_triedThe project cannot be copied'
	audit --runner ./aware --link bulk <<<$'idle() { :; }\nvictim() { [ -s bulk ]; }'
	same "$(found .result)" clean
}

@test "a file of other tests that is empty or a table is refused" {
	: >empty
	printf 'test\tstatus\n' >table
	refuses 'empty names no test' fg-audit --test victim --others empty --runner ./aware
	refuses "table:1: expected one test's id" fg-audit --test victim --others table --runner ./aware
}

@test "an order that the budget cuts off is not said to have timed out" {
	audit --runner ./aware --audit-budget 2 <<<$'slow() { sleep 60; }\nvictim() { :; }'
	run -1 grep 'timed out' ../record
}
