#!/usr/bin/env bats
# Ways to make fg-screen call a broken run green. Each must fail.

load common
load screen

@test "no results: an empty file, a header, skips, a cache, or runs alone" {
	: >../run.tsv
	decides "unknown no_results" --status 0
	for rest in "skip||1||" "pass||1||cached" "pass||1||isolated"; do
		printf '%s\n' "$COLUMN_NAMES" "1|main|c|linux|t|$rest" | tr '|' '\t' >../run.tsv
		decides "unknown no_results" --status 0
	done
}

@test "results that are cut off, stale or known to be incomplete" {
	results
	decides "unknown incomplete" --incomplete "a report was cut off"
	printf '100\ttopic\tnew\tlinux\tt\tpass' >>../run.tsv
	decides "unknown cut_short"
	MORE=$(RUN=99 row "$FLAKY" pass) results
	decides "unknown several_runs"
}

@test "far fewer tests than usual, also by skipping them or renaming the cell" {
	{ echo "$COLUMN_NAMES" && row "$FLAKY" pass && others | sed s/pass/skip/; } >../run.tsv
	screens "unknown few_tests"
	sed -i.bak s/linux/renamed/ ../run.tsv
	screens "unknown few_tests"
	screens "green" --min-test-share 0
}

@test "a suite that stops at the quarantined failure" {
	{ echo "$COLUMN_NAMES" && others && row "$LISTED" fail; } >../run.tsv
	screens "unknown cut_short excused" --status 1
	{ echo "$COLUMN_NAMES" && others && row "$FLAKY" pass && row "$LISTED" fail; } >../run.tsv
	screens "green excused" --status 1
}

@test "an exit status that the failures do not explain" {
	results
	decides "unknown unexplained_status" --status 1
	results "$LISTED" fail
	for status in 2 139 -11; do
		decides "unknown unexplained_status excused" --status "$status"
	done
	MORE=$(row "$LISTED" pass '' 2) results "$LISTED" fail
	decides "unknown unexplained_status excused" --status 1
}

@test "a failure behind exit status 0" {
	results "$FLAKY" fail
	decides "red failing" --status 0
}

@test "a collection or build error, even if quarantined" {
	for id in tests.test_cart 'example.com/shop::[build failed]' 'shop.CartTest::initializationError'; do
		echo "$id" >"$LIST"
		results "$id" error ImportError 1 'tests/test_cart.py:1: in <module>'
		screens "red load_error failing load_error" --status 2
	done
	same "$(calls)" 0
}

@test "a quarantined test fails in another way, in another cell, or in both its way and another" {
	results "$LISTED" fail 'KeyError: total'
	screens "red flake other_signature first_seen"
	MORE=$(row "$LISTED" error 'KeyError: total') results "$LISTED" fail
	decides "red failing other_signature"
	printf '%s\tcell=windows\n' "$LISTED" >"$LIST"
	MORE=$(CELL=windows row "$LISTED" fail) results "$LISTED" fail
	decides "red failing other_cell excused"
}

@test "a quarantined test breaks with its usual message" {
	results "$LISTED" fail
	answers 1 1 1 0
	screens "red failing never_passed"
	same "$(calls)" 3
	answers 125
	screens "red failing not_run"
}

@test "a test fails in the suite every time and passes alone" {
	past fail pass fail fail fail
	for test in "$LISTED" "$FLAKY"; do
		results "$test" fail
		screens "red failing failing_streak"
	done
	past fail pass fail fail
	screens "green flake"
}

@test "the streak is on this branch, or runs alone interrupt it" {
	for run in 50 51 52; do
		RUN=$run row "$LISTED" fail
		RUN=$run row "$LISTED" pass '' 1 '' isolated
	done >>../history.tsv
	results "$LISTED" fail
	screens "red failing failing_streak"
}

@test "the change edits a quarantined test that nobody runs again" {
	echo "$LISTED" >"$LIST"
	echo tests/test_net.py >../changed
	results "$LISTED" fail 'KeyError: total'
	decides "red failing edited_test" --changed ../changed
}

@test "a re-run that fails, cannot run, crashes or hangs gets no second chance" {
	results "$FLAKY" fail
	answers 1 0
	screens "red failing"
	same "$(calls)" 1
	answers 125 0
	screens "red failing not_run"
	screens "red failing not_run" -- ./missing {}
	screens "red failing" -- sh -c 'kill -KILL $$' sh {}
	screens "red failing" --timeout 1 -- sh -c 'exec sleep 60' sh {}
	screens "red failing too_many" --max-reruns 0
}

@test "a command that runs no particular test, or runs it for another cell" {
	results "$FLAKY" fail
	refuses "needs {}" fg-screen --allow-unchecked ../run.tsv -- true
	MORE=$(CELL=windows row "$FLAKY" fail) results
	refuses "another cell" fg-screen --allow-unchecked ../run.tsv -- true {}
}

@test "a pass that is no retry: earlier, alone, cached, skipped or in another cell" {
	for more in "$(row "$FLAKY" pass '' 1)" "$(row "$FLAKY" pass '' 3 '' isolated)" \
		"$(row "$FLAKY" pass '' 3 '' cached)" "$(row "$FLAKY" skip '' 3)" "$(CELL=mac row "$FLAKY" pass '' 3)"; do
		MORE=$more results "$FLAKY" fail "$TIMEOUT" 2
		decides "red failing" --allow-unchecked
	done
}

@test "the framework's retry hides a new flake" {
	MORE=$(row "$FLAKY" pass '' 2) results "$FLAKY" fail 'KeyError: total'
	screens "red flake first_seen" --status 0
}

@test "a twin with the same id passes, or is the one in quarantine" {
	MORE=$(row "$FLAKY" pass) results "$FLAKY" fail
	screens "red failing twin"
	echo "$FLAKY" >"$LIST"
	screens "red failing twin"
}

@test "the history of the flake is the change's own" {
	results "$FLAKY" fail
	for job in "100 topic new" "50 topic older" "50 main new"; do
		past pass pass
		read -r run branch commit <<<"$job"
		RUN=$run BRANCH=$branch COMMIT=$commit row "$FLAKY" fail >>../history.tsv
		RUN=$run BRANCH=$branch COMMIT=$commit row "$FLAKY" pass '' 2 >>../history.tsv
		screens "red flake first_seen"
	done
}

@test "the history of the flake is an old break, another's bug, or written by the change" {
	results "$FLAKY" fail
	past pass fail fail fail fail pass
	RUN=50 BRANCH=theirs COMMIT=other row "$FLAKY" fail >>../history.tsv
	screens "red flake first_seen"
	past fail pass
	mv ../history.tsv .
	echo history.tsv >../changed
	decides "red flake no_history" --history history.tsv --changed ../changed --runner ../alone
}

@test "the change quarantines its own failure, however the paths are spelt" {
	echo "$FLAKY" >.flakeguard/quarantine/café.txt
	results "$FLAKY" fail
	for path in .flakeguard/quarantine/café.txt '".flakeguard/quarantine/caf\303\251.txt"' \
		'.\.flakeguard\quarantine\café.txt' project/.flakeguard/quarantine/café.txt .flakeguard/; do
		printf '\xef\xbb\xbf%s\r\n\r\nshop/other.py\r\n' "$path" >../changed
		decides "red failing own_quarantine" --changed ../changed --quarantine "$PWD/shop/../.flakeguard/quarantine/"
	done
	printf 'shop/other.py\0.flakeguard/quarantine/café.txt\0' >../changed
	decides "red failing own_quarantine" --changed ../changed
}

@test "the list of changes is something else, or the base is unknown" {
	results "$LISTED" fail
	for line in $'M\tshop/cart.py' ' M shop/cart.py' '?? shop/' ' shop/cart.py | 2 +-' 'diff --git a/x b/x'; do
		echo "$line" >../changed
		refuses "more than a path" fg-screen --changed ../changed ../run.tsv
	done
	commit
	refuses "cannot find where" fg-screen --base origin/main ../run.tsv
}

@test "the change's own line is untracked, ignored, committed, or a link to an old file" {
	echo "$FLAKY" >notes.txt
	commit
	git checkout -qb topic
	echo new >shop/new.py
	results "$FLAKY" fail
	cp notes.txt .flakeguard/quarantine/new.txt
	decides "red failing own_quarantine" --base main
	echo new.txt >.git/info/exclude
	decides "red failing own_quarantine" --base main
	mv .flakeguard/quarantine/{new,mine}.txt
	commit
	decides "red failing own_quarantine" --base main
	ln -sf ../../notes.txt .flakeguard/quarantine/mine.txt
	decides "red failing own_quarantine" --base main
}

@test "the change loosens a line, or removes it" {
	commit
	echo edited >shop/other.py
	echo "$LISTED" >"$LIST"
	results "$LISTED" fail 'KeyError: total'
	decides "red failing own_quarantine" --base main
	rm "$LIST"
	results "$LISTED" fail
	decides "red failing" --base main
}

@test "the change hides code behind a link in the list's folder" {
	echo '# a comment' >shop/other.py
	ln -s ../../shop/other.py .flakeguard/quarantine/link.txt
	commit
	echo '# edited' >shop/other.py
	echo "$FLAKY" >>"$LIST"
	results "$FLAKY" fail
	decides "red failing own_quarantine" --base main
}

@test "the change loosens the settings" {
	own_settings 'runner = ../alone'
	: >.flakeguard/config
	commit
	printf '%s\n' 'allow-unchecked = yes' 'quarantine-reruns = 0' \
		'failure-status = 139' 'min-test-share = 0' >.flakeguard/config
	results "$FLAKY" fail
	decides "green flake no_history" --base main --config .flakeguard/config
	echo 'runner = pytest' >>.flakeguard/config
	echo edited >shop/other.py
	results "$FLAKY" fail
	decides "red flake no_history" --base main --config .flakeguard/config
	results "$LISTED" fail
	answers 1 1 1
	decides "red unexplained_status failing never_passed" --base main --config .flakeguard/config --status 139
	echo .flakeguard/config >>../changed
	decides "red excused own_settings" --changed ../changed --config .flakeguard/config
	{ echo "$COLUMN_NAMES" && row "$FLAKY" pass; } >../run.tsv
	screens "unknown few_tests" --config .flakeguard/config
}

@test "the change deletes the settings that ask for reruns" {
	own_settings 'runner = ../alone' 'quarantine-reruns = 0'
	echo 'quarantine-reruns = 3' >.flakeguard/config
	commit
	rm .flakeguard/config
	echo edited >shop/other.py
	results "$LISTED" fail
	answers 1 1 1
	decides "red failing never_passed" --base main
}

@test "the change swaps the settings, or their folder, for a link to an old file" {
	echo "never-quarantine = $LISTED" >.flakeguard/config
	mkdir lax
	cp -R .flakeguard/quarantine lax
	touch lax/config
	commit
	echo edited >shop/other.py
	results "$LISTED" fail
	ln -sf ../lax/config .flakeguard/config
	decides "red failing never_quarantine" --base main --config .flakeguard/config
	rm -r .flakeguard
	ln -s lax .flakeguard
	decides "red failing never_quarantine" --base main --config .flakeguard/config
}

@test "the change retargets the link to the settings, or deletes its target" {
	echo "never-quarantine = $LISTED" >strict
	ln -s ../strict .flakeguard/config
	commit
	echo edited >shop/other.py
	results "$LISTED" fail
	ln -sf ../shop/tax.py .flakeguard/config
	decides "red failing never_quarantine" --base main --config .flakeguard/config
	git checkout -q .flakeguard/config
	rm strict
	decides "red failing never_quarantine" --base main
}

@test "the change swaps the list for a link to an old folder, and edits that" {
	mkdir notes
	echo "$FLAKY" >notes/slow.txt
	commit
	rm -r .flakeguard/quarantine
	ln -s ../notes .flakeguard/quarantine
	echo '# edited' >>notes/slow.txt
	results "$FLAKY" fail
	decides "red failing own_quarantine" --base main
}

@test "the change edits the script that does the re-run" {
	cp ../alone one.sh
	echo one.sh >../changed
	results "$FLAKY" fail
	screens "red failing changed_runner" --runner ./one.sh
	screens "red failing changed_runner" -- sh one.sh {}
	screens "red failing changed_runner" -- env A=b bash -eo pipefail one.sh {}
	screens "red failing changed_runner" -- python3 one.sh {}
	# shellcheck disable=SC2016
	screens "red failing changed_runner" -- sh -c './one.sh "$1"' sh {}
	screens "green flake" -- sh ../alone {} one.sh
}

@test "the work changes before the re-run, or during it" {
	commit
	results "$FLAKY" fail
	screens_in_git "green flake" -- sh -c 'echo scratch >output.txt' sh {}
	screens_in_git "red failing work_changed" -- sh -c 'echo mended >shop/tax.py' sh {}
	touch -t 202001010000 ../run.tsv
	screens_in_git "red failing work_changed"
	same "$(calls)" 0
}

@test "a broken list or bad input leaves no earlier green in the records" {
	results
	fg-screen --records ../records ../run.tsv
	printf '%s\tcel=windows\n' "$FLAKY" >"$LIST"
	refuses "unknown field" fg-screen --records ../records ../run.tsv
	[ ! -s ../records ]
}
