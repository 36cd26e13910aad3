#!/usr/bin/env bats
# The bats runner, against the TAP and the JUnit XML of bats.
load ../cli/common
load ../cli/runner
load circle

setup() {
	runner_setup
	export RUNNER=bats
	mkdir -p tools project/test
	# A bats that knows nothing of the one that runs these tests.
	# shellcheck disable=SC2016 # for that script
	printf '#!/bin/bash\nunset "${!BATS_@}"\nexec %q "$@"\n' "$BATS_ROOT/bin/bats" >tools/bats
	chmod +x tools/bats
	PATH=$PWD/tools:${PATH//$BATS_LIBEXEC:/}
	cd project || return
}

# sample FILE: standard input is its tests, with "test" for "@test".
# shellcheck disable=SC2016 # for the sample
sample() {
	{
		echo 'note() { echo "$BATS_TEST_FILENAME $BATS_TEST_NAME" >>"$RAN"; }'
		sed 's/^test /@test /'
	} >"test/$1"
}

@test "each id of a full run's TAP or JUnit XML runs that test alone" {
	sample a.bats <<-'END'
		test "adds" { note; }
		test "adds more" { note; false; }
		test "a.c" { note; }
		test "abc" { note; false; }
		test "-v (a|b) [0] \"so\" \$x \`id\` a\\b x::y é" { note; }
		test "later" { skip; }
	END
	run -1 bats test
	echo "$output" >full.tap
	each_alone full.tap 6
	sample b.bats <<<'test "adds" { note; false; }'
	run -1 bats --report-formatter junit test
	each_alone report.xml 7
	gives 125 adds
	gives 1 adds test/b.bats
}

@test "a forced retry fails; no match or a broken setup could not run" {
	sample a.bats <<-'END'
		BATS_TEST_RETRIES=2
		test "warms" { note; [ "$(grep -c '' "$RAN")" -gt 1 ]; }
		test "sound" { note; }
	END
	gives 1 warms
	gives 0 sound
	gives 125 soun
	echo 'setup_file() { false; }' >>test/a.bats
	gives 125 sound
}

@test "a flake is found, quarantined and excused, and its break is not" {
	sample a.bats <<-'END'
		test "sound" { true; }
		test "shaky" { [ -z "${BROKEN-}" ] && [ "${FLAKEGUARD_RERUN:-${LUCK:-1}}" != 0 ]; }
	END
	whole_circle shaky bats test
}

@test "an id without its secret runs the test that has the secret, and is judged by that one" {
	sample a.bats <<-'END'
		test "opens db://app:good@db" { note; }
		test "opens db://app:bad@db" { note; false; }
	END
	run -1 bats --formatter tap test
	echo "$output" >full.tap
	{ read -r good && read -r bad; } < <(column_of test --stored-ids full.tap)
	gives 0 "$good"
	gives 1 "$bad"
}
