#!/usr/bin/env bats
# The prove runner, against the output of prove -v.
load ../cli/common
load ../cli/runner
load circle

setup() {
	runner_setup
	needs_program prove
	export RUNNER=prove
	mkdir -p project/t
	cd project || return
}

@test "a test is judged apart from the others of its file" {
	echo "use Test::More; ok 1, 'one'; is 1, 2, 'two # x'; subtest box => sub { ok 1, 'lid'; done_testing };
		ok 1, 'twice' for 1, 2; SKIP: { skip 'no', 1 } done_testing" >t/a.t
	echo "use Test::More tests => 2; ok 0, 'one'; die; ok 1, 'never'" >'t/b c.t'
	gives 0 t/a.t::one
	gives 0 't/a.t::box > lid' --timer
	gives 1 't/a.t::two # x'
	contains "$(column_of detail "$FLAKEGUARD_REPORT")" "got: '1'"
	gives 1 't/b c.t::one'
	for id in t/a.t::twice 't/a.t::test 6' 't/b c.t::never' t/gone.t::one one; do
		gives 125 "$id"
	done
}

@test "a flake is found, quarantined and excused, and its break is not" {
	cat >t/a.t <<-'END'
		use Test::More tests => 2;
		ok !$ENV{BROKEN} && ($ENV{FLAKEGUARD_RERUN} || $ENV{LUCK}), 'shaky';
		ok 1, 'sound';
	END
	echo "use Test::More; ok 1, 'shaky'; done_testing" >t/b.t
	whole_circle t/a.t::shaky prove -v --merge t
	echo '; exit 3' >>t/b.t
	LUCK=0 run -2 fg-test --runner prove -- prove -v --merge t
}
