#!/usr/bin/env bats
# fg-lint around its rules: diffs, git, test paths, settings, formats and the hook.

load common

setup() {
	common_setup
	export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
	git init -q -b main project
	cd project || return
	git config user.name Test
	git config user.email test@example.com
	mkdir tests
}

# sleepy NAME: a test of four lines, which sleeps on its third.
sleepy() {
	printf 'def test_%s():\n    job = start()\n    time.sleep(2)\n    assert job.done\n' "$1"
}

# suite FILE: its finding is on line 4.
suite() {
	mkdir -p "$(dirname "$1")"
	{ echo 'import time' && sleepy old; } >"$1"
}

commit() {
	git add -A
	git commit -q -m "${1:-Change}"
}

places() {
	fg-lint --json "$@" >"$BATS_TEST_TMPDIR/found" || return
	jq -rs 'map("\(.file):\(.line)") | join(" ")' "$BATS_TEST_TMPDIR/found"
}

@test "only added lines of test files count, in every spelling of the diff" {
	suite tests/test_a.py
	suite tests/test_gone.py
	seq -f '# %g' 30 >>tests/test_a.py
	commit
	git mv tests/test_a.py 'tests/test_é "b".py'
	sleepy new >>'tests/test_é "b".py'
	git rm -q tests/test_gone.py
	printf 'a\0b' >tests/test_binary.py
	printf '\357\273\277import time\r\ndef test_c():\r\n    time.sleep(1)\r\n    assert done()' >'tests/test c.py'
	suite src/app.py
	commit $'Add tests\n\n--- not a header\n+ nor a hunk'
	expected='tests/test c.py:3 tests/test_é "b".py:38'
	for flag in -U0 --no-prefix --color=always --binary; do
		same "$(git show "$flag" | places)" "$expected"
	done
	same "$(git format-patch -1 --stdout | sed $'s/$/\r/' | places)" "$expected"
	same "$(places --base HEAD~)" "$expected"
}

@test "diff -u is read from the current folder, and text leads there" {
	suite tests/test_a.py
	cd tests
	head -1 test_a.py >old
	run -0 fg-lint < <(diff -u old test_a.py)
	contains "${lines[0]}" "test_a.py:4: "
	lacks "${lines[0]}" tests/
	contains "${lines[1]}" "test: tests.test_a::test_old"
	contains "${lines[2]}" "fix: "
}

@test "the work tree gives context only if it agrees with the diff and is inside the project" {
	printf 'from time import sleep as nap\n\ndef test_a():\n    nap(1)\n    assert done()\n' >tests/test_a.py
	patch() { printf -- '--- /dev/null\n+++ %s\n@@ -3,0 +4 @@\n+    nap(%s)\n' "$1" "$2"; }
	cp tests/test_a.py ../test_out.py
	ln -s ../../test_out.py tests/test_link.py
	same "$({
		patch tests/test_a.py 1
		patch ./tests/../tests/test_a.py 1
		patch ../test_out.py 1
		patch "$PWD/../test_out.py" 1
		patch tests/test_link.py 1
	} | places)" tests/test_a.py:4
	same "$(patch tests/test_a.py 2 | places)" ""
}

@test "hunks alone keep their line numbers, however large" {
	same "$(printf '%s\n' '--- a/test_a.py' '+++ b/test_a.py' '@@ -1 +1 @@' ' import time' '' \
		'@@ -900000000,1 +900000000,2 @@ def test_far():' '+    time.sleep(1)' '     assert done()' |
		places)" test_a.py:900000000
}

@test "of a merge, only the lines that neither parent had count" {
	same "$(printf '%s\n' 'diff --cc test_a.py' '--- a/test_a.py' '+++ b/test_a.py' '@@@ -1,6 -1,4 +1,6 @@@' \
		'  import time' '  def test_a():' ' +    time.sleep(1)' '      assert first()' '-     pass' \
		'++    time.sleep(2)' '      assert second()' | places)" test_a.py:5
}

@test "GIT_DIFF_OPTS cannot hide the rest of a file" {
	printf 'import time\nEXAMPLE = """\n%s\n"""\n' '' >tests/test_a.py
	commit
	printf 'import time\nEXAMPLE = """\n%s\n"""\n' "$(sleepy quoted)" >tests/test_a.py
	suite tests/test_b.py
	git add .
	same "$(GIT_DIFF_OPTS=-u0 places --staged)" tests/test_b.py:4
}

@test "--staged reads the index, and the hook the index of commit -a" {
	suite tests/test_a.py
	git add .
	echo 'import time' >tests/test_a.py
	same "$(cd tests && places --staged)" tests/test_a.py:4
	commit
	cp "${FG_BUILD:-$ROOT/build}/share/flakeguard/hooks/pre-commit" .git/hooks/
	printf 'def test_new():\n    began = time.time()\n    assert time.time() - began < 1\n' >>tests/test_a.py
	run -1 git commit -am Clock
	contains "$output" "tests/test_a.py:4: "
	mkdir .flakeguard
	echo 'fail-on = critical' >.flakeguard/config
	git commit -qam Clock
}

@test "--base starts where the branch left, and --tests lists what was edited" {
	{ echo 'import time' && sleepy same && sleepy shorter && echo '    assert job.ok'; } >tests/test_a.py
	commit
	git checkout -q -b topic
	{ echo 'import time' && sleepy same && sleepy shorter; } >tests/test_a.py
	suite tests/test_b.py
	commit
	git checkout -q main
	git rm -q tests/test_a.py
	commit
	git checkout -q topic
	same "$(places --base main)" tests/test_b.py:4
	same "$(places --base main --tests)" "tests/test_a.py:6 tests/test_b.py:2"
}

@test "folders, test paths, rules and --fail-on" {
	for file in tests/a.py tests/made/b.py checks/c.py node_modules/x/test_d.py; do
		suite "$file"
	done
	ln -s .. tests/loop
	same "$(places . checks/c.py)" "tests/a.py:4 tests/made/b.py:4 checks/c.py:4"
	same "$(places . --test-path 'checks/, tests/**/*.py' --test-path '!made')" "checks/c.py:4 tests/a.py:4"
	run -0 fg-lint tests --fail-on low
	run -1 fg-lint tests --fail-on INFO
	run -0 fg-lint checks
	contains "$output" "found no test files"
	mkdir .flakeguard
	printf 'disable-rule = clock, Sleep\nfail-on = info\n' >.flakeguard/config
	cd tests
	run -0 fg-lint .
	same "$output" ""
}

@test "untrusted text stays text in each format" {
	jq -nc '{kind: "summary"}, {kind: "finding", rule: "a,b", severity: "high", file: "::x y,é.py", line: 3,
		message: "100%\n::error::\u001b[31m[a](b) {0} ##[group]", test: "t\r::stop"}' >findings
	run -1 fg-lint --findings findings --fail-on high
	same "$output" $'./::x y,é.py:3: high: 100% ::error::[a](b) {0} ## [group] [a,b]\n    test: t ::stop'
	run -0 fg-lint --findings findings --fail-on critical --format github
	same "$output" '::error file=%3A%3Ax y%2Cé.py,line=3,title=FlakeGuard a%2Cb (high)::100%25 ::error::[a](b) {0} ## [group]%0ATest: t ::stop'
	run -0 fg-lint --findings findings --format sarif
	same "$(jq -r '.runs[0].results[] | .locations[0].physicalLocation.artifactLocation.uri, .message.text' <<<"$output")" \
		'%3A%3Ax%20y%2C%C3%A9.py
100% ::error::\[a\](b) {{0}} ## \[group\]
Test: t ::stop'
}

@test "what cannot be checked is never a pass" {
	header=$'--- a/test_a.py\n+++ b/test_a.py\n'
	refuses "found no unified diff" fg-lint <<<' tests/test_a.py | 2 +-'
	refuses "input:4: the diff ends in the middle" fg-lint <<<"$header"$'@@ -0,0 +1,2 @@\n+a'
	refuses "input:5: the hunk above has more lines" fg-lint <<<"$header"$'@@ -0,0 +1 @@\n+a\n+b'
	refuses "starts with none of" fg-lint <<<"$header"$'@@ -1 +1 @@\n[-a-]{+b+}'
	refuses "does not have the lines" fg-lint <<<"$header"$'@@ -0,0 +1 @@\n-a'
	refuses "no hunk header" fg-lint <<<"$header@@ -1 +99999999999999999999 @@"
	refuses "fetch-depth" fg-lint --base absent
	refuses "no such file" fg-lint absent.py
	refuses "no rule is called 'slep'" fg-lint --disable-rule slep tests
	refuses "bad value 'severe'" fg-lint --fail-on severe tests
	refuses "only one of" fg-lint --staged tests
	refuses "a finding needs" fg-lint --findings <<<'{"kind":"finding"}'
	run -0 fg-lint --fail-on info </dev/null
}
