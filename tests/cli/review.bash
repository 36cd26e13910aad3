# shellcheck shell=bash disable=SC2154 # run sets $output
# A small project for the tests of fg-review. After common, checkout and model are loaded.

setup() {
	checkout_setup
	mkdir tests
	printf 'import time\n\n\ndef test_old():\n    assert total() == 250\n' >tests/test_shop.py
	# A test's name says how it behaves.
	cat >run <<-'END'
		#!/bin/sh
		echo "${1##*_}" >>"$OUTSIDE/ran"
		grep -q "def ${1##*::}" tests/test_shop.py || exit 125
		[ "$FLAKEGUARD_ALL_CASES" = 1 ] || exit 125
		case $1 in
		*_flips) mkdir "$1" ;;
		*_breaks) echo '::error::no stock' && exit 1 ;;
		*_skips) exit 125 ;;
		*_hangs) touch "$OUTSIDE/began" && sleep 60 ;;
		esac
	END
	chmod +x run
	commit
}

teardown() {
	model_stop
}

# timed NAME...: stages five lines for each test, of which the fourth reads the clock. The first is line 9.
timed() {
	printf '\n\ndef test_%s():\n    assert time.time() - began < 2\n    assert total() == 250\n' "$@" >>tests/test_shop.py
	git add tests
}

plain() {
	printf '\n\ndef test_%s():\n    assert total() == 250\n' "$@" >>tests/test_shop.py
	git add tests
}

# found FILTER: its values for each finding in $output, joined by colons.
found() {
	jq -sr "map(.name = (.test // \"\" | sub(\".*_\"; \"\")) | [$1] | join(\":\")) | join(\" \")" <<<"$output"
}

finding() {
	printf '{"line": %s, "rule": "race", "severity": "%s", "message": "%s", "suggestion": "Wait for it."}' "$@"
}
