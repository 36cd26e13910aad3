# shellcheck shell=bash
# For the tests of installing, here and in tests/conformance.

BUILT=${FG_BUILD:-$ROOT/build}
# Those of the make that runs the tests.
unset MAKEFLAGS MAKELEVEL MFLAGS PREFIX DESTDIR BUILD

# make_built GOAL...: with the programs under test, as they are.
make_built() {
	make -s -C "$ROOT" -o all BUILD="$BUILT" "$@"
}

# Twenty runs in reports/, in five of which a test fails.
write_reports() {
	local run failure
	mkdir -p reports
	for ((run = 1; run <= 20; run++)); do
		failure=
		[ $((run % 4)) -ne 2 ] || failure='<failure message="timed out"/>'
		printf '<testsuite timestamp="2026-01-%dT12:00:00"><testcase classname="shop" name="login">%s</testcase></testsuite>\n' \
			$((run + 10)) "$failure" >"reports/$run.xml"
	done
}

# sweeps_with BIN: the programs in that folder, and no others of ours, find the flake.
sweeps_with() {
	local report
	write_reports
	report=$(PATH=$1:/usr/bin:/bin fg-sweep --layout '{run}.xml' reports)
	contains "$report" '1 flake'
	contains "$report" 'shop::login'
}
