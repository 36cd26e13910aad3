# shellcheck shell=bash
# What the tests of the JavaScript runners share. A file sets $runner, which is also the framework's
# program, and $cart, the file of most tests. NODE_MODULES names a folder that holds the framework.
# shellcheck disable=SC2154 # those two, and bats's $output

# start_project: call it in setup_file; the files and the full run follow.
start_project() {
	[ -x "${NODE_MODULES-}/.bin/$runner" ] || skip "no $runner in \$NODE_MODULES"
	start_noting
	mkdir -p "$BATS_FILE_TMPDIR/my project/[sub]"
	cd "$BATS_FILE_TMPDIR/my project" || return
	ln -s "$NODE_MODULES" node_modules
	cp "$PROJECTS/js/cases.cjs" .
}

setup() {
	common_setup
	cp -RP "$BATS_FILE_TMPDIR/my project" .
	cd "my project" || return
}

namesakes_run_alone() {
	alone 'box.*holds$' 0 'cart "box holds"'
	alone '^cart.*same$' 0 'cart "same"'
	alone '^[^c].*same$' 0 'depot "same"'
	alone 'size 1$' 0 'size 1'
}

failures_and_forced_retries_fail() {
	fails_with_message 'breaks$' 'cart "breaks"'
	alone 'warms$' 1 warms,warms
}

absent_tests_could_not_run() {
	alone 'skipped$' 125 ''
	by_id "$cart::gone" 125 ''
	echo 'syntax(' >>"$cart"
	alone 'sums$' 125 ''
}

nothing_is_fetched() {
	! command -v "$runner" || skip "$runner is on PATH"
	rm node_modules
	alone 'sums$' 125 ''
	contains "$output" 'not installed'
}
