#!/usr/bin/env bats
# The quick rows of tests/frameworks/matrix; `make frameworks ONLY=matrix` runs them all.
load common

matrix() {
	PYTHONPATH=$ROOT/tests/frameworks python3 -B -m matrix "$@"
}

@test "on real frameworks, a flake changes nothing but itself" {
	run matrix --quick
	[ "$status" -ne 77 ] || skip "no framework is installed"
	same "$status" 0
}

@test "the matrix notices an fg-test that is always green" {
	command -v prove || skip "prove is not installed"
	mkdir bin
	# shellcheck disable=SC2016 # for the script
	printf '#!/bin/sh\n%q "$@" || [ "$1" = --store ]\n' "$(command -v fg-test)" >bin/fg-test
	chmod +x bin/fg-test
	PATH=$PWD/bin:$PATH run -1 matrix --change 'another test' prove
	contains "$output" '2 false green'
}
