#!/usr/bin/env bats
# fg-blame on real git repositories.

load common

setup() {
	common_setup
	export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1 GIT_CEILING_DIRECTORIES=$BATS_TEST_TMPDIR
	export GIT_{AUTHOR,COMMITTER}_{NAME=Tester,EMAIL=tester@example.com,DATE=2026-06-01T08:00:00Z}
	git init -q -b main shop
	cd shop || return
	mkdir tests
	printf 'import os\nfrom shop.tax import rate\nfrom shop import stock\n' >tests/test_cart.py
	change Start src/shop/{cart,tax,stock,price,mail}.py
	good=$(git rev-parse HEAD)
}

# change SUBJECT PATH...
change() {
	for path in "${@:2}"; do
		mkdir -p "$(dirname "$path")"
		echo "$1" >>"$path"
	done
	git add -A
	git commit -q -m "$1"
}

# broken [JQ]: the record of a test that passed at $good and fails at HEAD.
broken() {
	jq -nc --arg good "$good" --arg bad "$(git rev-parse HEAD)" '{
		kind: "test", test: "tests.test_cart.TestTotal::test_sum", verdict: "regression",
		onset: {commit: $bad, last_good: $good, time: "2026-06-02T00:00:00Z",
			url: "https://git.example/acme/shop/actions/runs/7/job/8"},
		signatures: [{message: "assert 3 == 4", last: "2026-06-03T00:00:00Z",
			detail: "File \"/ci/shop/src/shop/price.py\", line 3"}]} | '"${1:-.}"
}

subjects() {
	jq -r '[.blame.commits[].subject] | join(",")'
}

@test "files are ranked by traceback, imports and name, and commits by their files" {
	change Docs README.md
	change Mail src/shop/mail.py
	change 'Round prices (#12)' src/shop/price.py
	change Rest src/shop/{cart,tax,stock}.py poetry.lock tests/conftest.py other/conftest.py
	broken | fg-blame >../out
	same "$(jq -r '.blame.files[] | "\(.path): \(.why)"' ../out)" "src/shop/price.py: in the traceback
src/shop/stock.py: imported by the test
src/shop/tax.py: imported by the test
src/shop/cart.py: named like the test
tests/conftest.py: sets the test up
poetry.lock: sets dependencies or the build
other/conftest.py: changed, with no known link to the test
src/shop/mail.py: changed, with no known link to the test
README.md: documentation"
	same "$(subjects <../out)" "Round prices (#12),Rest,Mail,Docs"
	same "$(jq -c '.blame | [.source, .truncated, (.commits[0] | .author, .time, .pull_request)]' ../out)" \
		'["git",false,"Tester","2026-06-01T08:00:00Z",{"number":12,"url":"https://git.example/acme/shop/pull/12"}]'
	same "$(jq -c 'del(.blame)' ../out)" "$(broken)"
}

@test "tracebacks and imports of other languages and systems are understood" {
	mkdir -p web java/com/acme
	echo "import { vat } from '../lib/vat.js';" >web/cart.test.ts
	echo 'import com.acme.Money;' >java/com/acme/CartTest.java
	change Tests && good=$(git rev-parse HEAD)
	change All a.c lib/vat.ts main/com/acme/{Money,Till}.java src/shop/price.py
	first() { broken ".test = \"$1\" | .signatures[0].detail = \"$2\"" | fg-blame | jq -r '.blame.files[0].path'; }
	same "$(first web/cart.test.ts::sums '')" lib/vat.ts
	same "$(first com.acme.CartTest::sums '')" main/com/acme/Money.java
	same "$(first com.acme.CartTest::sums 'at com.acme.Till.add(Till.java:9)')" main/com/acme/Till.java
	same "$(first x::y 'D:\\a\\shop\\src\\shop\\price.py:3: in f')" src/shop/price.py
	same "$(first x::y '/venv/site-packages/shop/price.py:3')" src/shop/price.py
	same "$(first x::y '/venv/site-packages/money/price.py:3')" a.c
}

@test "an old flake's traceback and a reverted change accuse nobody" {
	change Try src/shop/cart.py
	git revert --no-edit HEAD >/dev/null
	change Price src/shop/price.py
	change Tax src/shop/tax.py
	run -0 fg-blame <(broken '.signatures[0].last = "2026-05-01T00:00:00Z"')
	same "$(subjects <<<"$output")" 'Tax,Price,Try,Revert "Try"'
	lacks "$output" src/shop/cart.py
}

@test "a merge stands for its branch" {
	git checkout -q -b topic
	change Inner src/shop/price.py
	git checkout -q main
	change 'See #5 for why' src/shop/mail.py
	git merge -q --no-ff -m 'Merge pull request #34 from acme/topic' topic
	same "$(broken | fg-blame | jq -c '[.blame.commits[].pull_request.number]')" '[34,null]'
}

@test "an uncertain onset widens the range, and later commits count for less" {
	change Early src/shop/tax.py
	early=$(git rev-parse --short HEAD)
	change Late src/shop/price.py
	same "$(broken ".onset |= (.latest = .commit | .commit = \"$early\")" | fg-blame | subjects)" Early,Late
}

@test "odd names, empty commits, a subfolder and git's settings change nothing" {
	git commit -q --allow-empty --allow-empty-message -m ''
	change 'Café' $'src/a "b"\nü.py' src/shop/price.py
	git config diff.relative true && git config color.ui always && git config log.showSignature true
	run -0 fg-blame --clone tests <(broken)
	same "$(jq -c '.blame | [.commits[].subject, .files[].path]' <<<"$output")" \
		'["Café","","src/shop/price.py","src/a \"b\"\nü.py"]'
}

@test "a list that is cut says so, and keeps the likeliest" {
	change One src/shop/mail.py
	change Two src/shop/price.py
	same "$(broken | fg-blame --suspect-commits 1 --suspect-files 1 |
		jq -c '.blame | [.truncated, .commits[].subject, .files[].path]')" '[true,"Two","src/shop/price.py"]'
}

@test "an environment break, or an onset with no usable range, has no suspect and says why" {
	change Price src/shop/price.py
	note() { broken "$1" | fg-blame | jq -r '.blame | select(.commits + .files == []) | .note'; }
	contains "$(note '.verdict = "environment_break"')" "the same code had passed"
	contains "$(note 'del(.onset.last_good)')" "none is known at which it passed"
	contains "$(note 'del(.onset.commit)')" "do not say which commits"
	contains "$(note '.onset.last_good = .onset.commit')" "on the same one"
	contains "$(note '.onset.last_good = "--output=x"')" "not git hashes"
}

@test "rewritten history is noted" {
	change Dropped src/shop/price.py
	good=$(git rev-parse HEAD)
	git reset -q --hard HEAD^
	change Other src/shop/mail.py
	run -0 fg-blame <(broken)
	contains "$(jq -r .blame.note <<<"$output")" "no ancestor"
	same "$(jq -r '.blame.files[0].path' <<<"$output")" src/shop/price.py
}

@test "a shallow clone or none is an error with a remedy, and no record is lost" {
	change Price src/shop/price.py
	git clone -q --depth 1 "file://$PWD" ../shallow
	{ echo '{"kind":"summary"}' && broken && broken; } >../in
	run -2 --separate-stderr fg-blame --clone ../shallow ../in
	same "${#lines[@]}" 3
	contains "$(jq -r .blame.error <<<"${lines[2]}")" "git fetch --unshallow"
	# shellcheck disable=SC2154 # set by run
	same "${#stderr_lines[@]}" 1
	mkdir ../plain
	refuses "no clone at '../plain'" fg-blame --clone ../plain ../in
}

@test "--action picks records, and input from too early a stage is refused" {
	change Price src/shop/price.py
	same "$({ broken '.action = "issue"' && broken '.action = "none"'; } | fg-blame --action issue |
		jq -sc 'map(has("blame"))')" '[true,false]'
	refuses fg-gate fg-blame --action issue <(broken)
	refuses fg-classify fg-blame <(broken 'del(.verdict)')
}

@test "the report shows the ticket and the first suspect, as text" {
	change Mail src/shop/mail.py
	change 'Round @all <b> (#12)' src/shop/price.py
	broken '.url = "https://git.example/acme/shop/issues/3"' | fg-blame >../out
	run -0 fg-report ../out
	contains "$output" "Suspect: $(git rev-parse --short=8 HEAD) (1 of 2) \"Round @all"
	contains "$output" "Ticket: https://git.example/acme/shop/issues/3"
	contains "$(fg-report --all ../out)" "https://git.example/acme/shop/pull/12"
	run -0 fg-report --format markdown ../out
	contains "$output" "[Ticket](https://git.example/acme/shop/issues/3)"
	contains "$output" "(https://git.example/acme/shop/pull/12)"
	lacks "$output" " @all "
	contains "$output" "see src/shop/price.py"
	lacks "$(broken '.signatures = []' | fg-blame | fg-report --all)" "; see "
}

@test "a merge has its files, whatever git is set to show of merges" {
	git checkout -q -b topic
	change Round src/shop/price.py
	git checkout -q main
	git merge -q --no-ff -m Merge topic
	change Docs README.md
	git config log.diffMerges off
	same "$(broken | fg-blame | subjects)" Merge,Docs
}
