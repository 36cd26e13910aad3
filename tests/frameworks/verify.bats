#!/usr/bin/env bats
# fg-verify with pytest inside bubblewrap, as its manual has it.
# shellcheck disable=SC2016 # the wrapper's shell expands these

load ../cli/common

@test "under bubblewrap a fix is verified, a skip is refuted, and nothing is written outside" {
	bwrap --unshare-all --ro-bind / / true || skip "bubblewrap does not work here"
	command -v pytest || skip "pytest is not installed"
	export OUT=$PWD BUILT=${FG_BUILD:-$ROOT/build} PYTEST_DISABLE_PLUGIN_AUTOLOAD=1
	git init -q project
	cd project
	echo 'def price(): return 2' >shop.py
	printf 'import shop\ndef test_price(): assert shop.price() == 1\n' >test_shop.py
	git add .
	git -c user.name=Tester -c user.email=tester@example.invalid commit -qm Start
	flags=(--patch ../fix.patch --runner pytest --test test_shop::test_price
		--setup 'touch built; touch "$OUT/escaped"; true' --smoke 'test -e built'
		--wrapper 'bwrap --unshare-all --die-with-parent --ro-bind / / --dev /dev --proc /proc \
			--tmpfs /tmp --tmpfs /run --tmpfs "$HOME" --ro-bind "$BUILT" "$BUILT" \
			${FLAKEGUARD_REPORT:+--bind "${FLAKEGUARD_REPORT%/*}" "${FLAKEGUARD_REPORT%/*}"} \
			--bind "$FLAKEGUARD_WORKTREE" "$FLAKEGUARD_WORKTREE"')
	echo 'def price(): return 1' >shop.py
	git diff >../fix.patch
	run -0 fg-verify "${flags[@]}"
	[ ! -e ../escaped ]
	echo 'def price(): import pytest; pytest.skip()' >shop.py
	git diff >../fix.patch
	run -1 fg-verify "${flags[@]}"
	contains "$output" "was skipped"
}
