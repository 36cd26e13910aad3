#!/usr/bin/env bats
# The examples of the README and the manual, with those that are too slow for CI. PAGE=man/NAME picks one page.

load ../cli/common
load ../cli/github
load ../cli/model
load ../cli/examples

setup() {
	examples_setup
}

teardown() {
	examples_teardown
}

@test "the examples work, the slow ones too" {
	local pages=("$ROOT/README.md" "$ROOT"/man/*.[157])
	[ -z "${PAGE-}" ] || pages=("$ROOT/$PAGE")
	same "$(check_pages all "${pages[@]}")" ''
}
