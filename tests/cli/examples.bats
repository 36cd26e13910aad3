#!/usr/bin/env bats
# The examples of the README and the manual, taken from the pages and run.

load common
load github
load model
load examples

setup() {
	examples_setup
}

teardown() {
	examples_teardown
}

@test "the examples work" {
	same "$(check_pages quick "$ROOT/README.md" "$ROOT"/man/*.[157])" ''
}

@test "a wrong example is noticed, a new one cannot hide, and one that reaches outside is not run" {
	printf '%s\n' '.Dl fg-stats absent.tsv | cat' '.Dl fg-stats runs.tsv' '.Dl jq .absent decisions.jsonl' \
		'.Dl touch ~/made' '.Dl echo --model-provider openai' '.Ql fg-stats --unheard-of' \
		'.Bd -unfilled' 'false' 'true' '.Ed' >../new.1
	printf '%s\n' '```sh' 'make setup absent' 'fg-gate --absent | fg-absent' '```' '```' 'make setup' '```' \
		'    exit 3' >../new.md
	printf 'new.md\tread\t%s\n' 'make setup' 'long gone' >../exceptions
	EXCEPTIONS=$PWD/../exceptions run -0 check_pages quick "$PWD/../new.1" "$PWD/../new.md"
	for part in 'ended with '{1,2,3} 'found nothing' "at ' ~'" "at '--model-provider'" 'no make absent' 'no fg-absent' \
		'no fg-gate --absent' 'no fg-stats --unheard-of' "'make setup' fits 2" "'long gone' fits 0"; do
		contains "$output" "$part"
	done
	lacks "$output" runs.tsv
	[ ! -e ../pages/new.1/made ]
}
