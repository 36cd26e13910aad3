#!/usr/bin/env bats
# Users' own rules. tests/unit/rules.c checks the built-in ones.

load common

# judged LINE FLAG...: the cause and rule for a log of that line.
judged() {
	printf '%s\n' "$1" >job.log
	shift
	fg-cause "$@" job.log | jq -r '"\(.cause.name) \(.cause.rule)"'
}

# bad_rules PART LINE...
bad_rules() {
	local part=$1
	shift
	printf '%s\n' "$@" >rules.ini
	refuses "rules.ini:$part" fg-cause --rules rules.ini job.log
}

@test "the manual's rules add a cause, silence a line and turn off a built-in rule" {
	sed -n '/^\[licence-server\]/,/^disabled/p' "$ROOT/man/flakeguard-causes.5" >rules.ini
	same "$(judged "ERROR: no licence seat is free" --rules rules.ini)" "infrastructure_blip licence-server"
	same "$(judged "ERROR: could not send metrics: i/o timeout" --rules rules.ini)" "unknown null"
	same "$(judged "ERROR: signal: killed" --rules rules.ini)" "unknown null"
	same "$(judged "ERROR: signal: killed")" "resource_exhaustion killed"
}

@test "a file from another editor reads the same, and the last file wins" {
	printf '[seat]\ncause = timeout\nmatch = seat\n' >first.ini
	printf '\xef\xbb\xbf; ours\r\n\r\n[ seat ]\r\n  Cause: Network-Timeout\r\n  Confidence = 85%%\r\n  MATCH = %s|seat ; #4' \
		"$(printf 'x%.0s' {1..300})" >second.ini
	same "$(judged "ERROR: seat ; #4" --rules first.ini --rules second.ini)" "network_timeout seat"
	same "$(judged "ERROR: seat" --rules first.ini --rules second.ini)" "unknown null"
}

@test "a faulty rules file is refused with its line" {
	echo "ERROR: seat" >job.log
	bad_rules "1: 'cause' belongs to no rule" "cause = timeout"
	bad_rules "1: a rule's name takes" "[]"
	bad_rules "2: expected 'key = value'" "[a]" "timeout"
	bad_rules "2: unknown key 'regex'" "[a]" "regex = x"
	bad_rules "2: unknown cause 'slow': expected race_condition," "[a]" "cause = slow"
	bad_rules "2: 'match' has no value" "[a]" "match ="
	bad_rules "2: bad pattern: missing closing parenthesis" "[a]" "match = (x"
	bad_rules "2: bad value '0.2' for 'confidence'" "[a]" "confidence = 0.2"
	bad_rules "2: bad value 'broken' for 'verdict'" "[a]" "verdict = broken"
	bad_rules "2: 'then' continues an example" "[a]" "then = x"
	bad_rules "2: line 1 has a rule 'a' too" "[a]" "[a]"
	bad_rules "1: rule 'a' needs a 'match" "[a]" "cause = timeout"
	bad_rules "1: rule 'a' has 'lines-before'" "[a]" "cause = timeout" "match = x" "lines-before = 1"
	bad_rules "1: there is no rule 'kiled' to disable" "[kiled]" "disabled = yes"
	bad_rules "4: rule 'a' does not take its example" "[a]" "cause = timeout" "match = x" "example = y"
	bad_rules "4: rule 'a' takes its counterexample" "[a]" "cause = timeout" "match = x" "counterexample = x"
	bad_rules "4: rule 'a' loses its example to rule 'disk-full'" "[a]" "cause = timeout" "match = x" \
		"example = x" "then = No space left on device"
}

@test "a pattern that backtracks without end gives up, and the other rules still decide" {
	printf '[slow]\ncause = timeout\nmatch = (a+)+[bc]\n' >rules.ini
	run -0 judged "ERROR: $(printf 'a%.0s' {1..60}): No space left on device" --rules rules.ini
	contains "$output" "rules.ini:3: the pattern gave up"
	contains "$output" "resource_exhaustion disk-full"
}

@test "a repeated group matches along a whole line" {
	printf '[long]\ncause = timeout\nmatch = ^ERROR: (((((((\\w))))))|(-))+ stalled\n' >rules.ini
	same "$(judged "ERROR: $(printf 'a-%.0s' {1..240}) stalled" --rules rules.ini 2>&1)" "timeout long"
}
