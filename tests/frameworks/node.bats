#!/usr/bin/env bats

load ../cli/common
load noted

export runner=node

setup_file() {
	start_noting
	cd "$BATS_FILE_TMPDIR" || return
	cp "$PROJECTS/js/cases.cjs" .
	cat >cart.test.js <<-'END'
		const { describe, test } = require('node:test');
		require('./cases.cjs').cart(describe, Object.assign((...all) => test(...all), { skip: test.skip }));
		test('parent', async t => require('./cases.cjs').depot(describe, (...all) => t.test(...all)));
	END
	node --test --test-reporter=junit >full.xml || true
	ids_in full.xml
}

setup() {
	common_setup
	cp "$BATS_FILE_TMPDIR"/*js .
}

sees_groups() {
	[[ $(node --help) == *--test-skip-pattern* ]]
}

@test "awkward titles run alone" {
	awkward_titles_run_alone
}

@test "a failure is 1 and leaves its message" {
	fails_with_message 'breaks$' 'cart "breaks"'
}

@test "a skipped or missing test, or a file that does not load, could not run" {
	alone 'skipped$' 125 ''
	by_id test::cart.test.js 125 ''
	echo 'syntax(' >>cart.test.js
	alone 'sums$' 125 ''
}

@test "a name that is in two groups is told apart, or refused" {
	if sees_groups; then
		alone 'box.*holds$' 0 'cart "box holds"'
		alone 'test::same$' 0 'cart "same"'
		alone 'parent.*same$' 0 'depot "same"'
	else
		alone 'box.*holds$' 125 'cart "bag holds",cart "box holds"'
	fi
}

@test "a name that is in two files is told apart, or refused" {
	echo "const t = require('node:test'); require('./cases.cjs').depot(0, (...all) => t(...all))" >depot.test.js
	if grep -q '^cart.test.js::' "$IDS"; then
		by_id depot.test.js::test::same 0 'depot "same"'
	else
		by_id test::same 125 'cart "same",depot "same"'
		by_id test::same 0 'depot "same"' depot.test.js
	fi
}

@test "it lists the earlier tests, and runs chosen ones first" {
	local node=${FG_BUILD:-$ROOT/build}/share/flakeguard/runners/node ids
	cat >order.test.js <<-'END'
		const { describe, test } = require('node:test');
		let dirty;
		test('bro\\ken', () => { throw 1; });
		describe('G', () => {
			test('dirties', () => { dirty = true; });
			test('victim', () => { if (dirty) throw 1; });
		});
		test('late', () => {});
	END
	node --test --test-reporter=junit order.test.js >order.xml || true
	ids=$(fg-junit2tsv --no-env --run 1 order.xml | tr '\t' '\n' | grep -E '::.*(ken|dirties|victim)$' | sed 's/\\\\/\\/')
	FLAKEGUARD_LIST=list "$node" "${ids##*$'\n'}" order.test.js
	same "$(cat list)" "$ids"
	grep ken list >before
	FLAKEGUARD_BEFORE=before FLAKEGUARD_RAN=answer run -0 "$node" "${ids##*$'\n'}" order.test.js
	cmp before answer
	grep dirties list >before
	FLAKEGUARD_BEFORE=before run -1 "$node" "${ids##*$'\n'}" order.test.js
}
