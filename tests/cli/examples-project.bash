# shellcheck shell=bash
# The project in which the manual's examples run: it has the tests and the files that they name.

SHOP_TESTS='test_shop::test_login test_shop::test_upload test_shop::test_checkout test_shop::test_order_is_accepted
	test_shop::test_receipt_is_dated_today tests.test_cart::test_total tests.test_io::test_read'

# write_history [GOOD BAD]: forty daily runs, in which five tests flake and one fails in the last run.
# Given two commits, two of the tests instead pass on the first and fail on the second.
write_history() {
	mkdir -p reports/{1..40}
	awk -v names="${SHOP_TESTS//[[:space:]]/ }" -v good="${1-}" -v bad="${2-}" 'BEGIN {
		OFS = "\t"
		print "run", "time", "commit", "branch", "cell", "test", "status", "message"
		count = split(names, tests)
		for (run = 1; run <= 40; run++) {
			time = sprintf("2026-%02d-%02dT12:00:00Z", run > 31 ? 6 : 5, (run - 1) % 31 + 1)
			commit = good ? (run > 34 ? bad : good) : "c" run
			report = "reports/" run "/linux.xml"
			print "<testsuite>" >report
			for (i = 1; i <= count; i++) {
				failed = good ? (commit == bad && tests[i] ~ /order|total/) : i == 5 ? run == 40 : i != 6 && (run + i) % 8 == 2
				message = !failed ? "" : good ? "AssertionError: the shop is shut" : "TimeoutError"
				print run, time, commit, "main", "linux", tests[i], failed ? "fail" : "pass", message
				split(tests[i], part, "::")
				printf "<testcase classname=\"%s\" name=\"%s\">%s</testcase>\n", part[1], part[2],
					(failed ? "<failure message=\"" message "\"/>" : "") >report
			}
			print "</testsuite>" >report
			close(report)
		}
	}' >history.tsv
}

write_suite() {
	local check='():\n    assert open("state").read() == "open\\n", "the shop is shut"\n'
	mkdir -p tests/{smoke,laws} build/test-results
	echo open >state
	{
		echo 'import time'
		printf "def test_%s$check" login upload checkout order_is_accepted
		printf 'def test_receipt_is_dated_today():\n    assert time.timezone == 0\n'
	} >test_shop.py
	printf "def test_%s$check" total >tests/test_cart.py
	printf 'def test_read():\n    pass\n' | tee tests/test_io.py tests/smoke/test_smoke.py >tests/laws/test_laws.py
	printf '#!/bin/sh\ngrep -q open state || { echo deadlock; exit 1; }\n' | tee run-one.sh tests/adds.sh >repro.sh
	printf "#!/bin/sh\ncase \$FLAKEGUARD_SEED in *7) exit 1 ;; esac\n" >run-test
	printf '[pytest]\njunit_family = xunit1\n' >pytest.ini
	printf '#!/bin/sh\nmkdir -p out && cp reports/1/linux.xml out\n' >run-all
	chmod +x run-test run-all ./*.sh tests/adds.sh
	echo 'all:' >Makefile
	echo 'add_test(adds true)' >build/CTestTestfile.cmake
}

write_logs() {
	echo 'all is well' >green.log
	echo 'ERROR: no licence seat is free' >build.log
	echo 'FAILED test_shop.py::test_upload - ConnectionResetError: [Errno 104] Connection reset by peer' >red.log
	zip -q logs.zip red.log
	printf 'run\tcell\tconclusion\tlog\n1\tlinux\tfailure\tred.log\n2\tlinux\tsuccess\n' >jobs.tsv
}

make_project() {
	mkdir project && cd project || return
	write_suite
	# The history has fixed dates, and --apply looks at the real one.
	mkdir .flakeguard && echo 'max-age = 36500' >.flakeguard/config
	git init -q -b main --template= && git add . && git commit -qm 'Open the shop' && git tag v1.4
	git update-ref refs/remotes/origin/main HEAD
	mkdir .git/{info,hooks}
	printf '%s\n' '/*' '!/*.py' '!/tests' '!/.flakeguard' >.git/info/exclude

	write_logs
	write_history
	tee runs.tsv may.tsv <history.tsv >june.tsv
	xz -0k history.tsv
	tee junit.xml <reports/6/linux.xml >build/test-results/a.xml
	fg-sweep history.tsv >/dev/null
	jq -c 'del(.as_of)' .flakeguard/store/sweeps/latest/gate.jsonl >decisions.jsonl
	fake_build '{"runs": 20, "passing": 1, "cells": ["linux"],
		"tests": {"tests.test_mail::test_login": {"since": 1, "every": 4, "message": "TimeoutError"},
			"tests.test_mail::test_send": {"since": -5, "message": "Error: the ravens have left"}},
		"changes": {"-5": {"files": {"shop/mail.py": "x"}}}}'
}

shut_shop() {
	echo shut >state && git commit -qam 'Shut the shop'
}

sweep_regression() {
	shut_shop && rm -r .flakeguard/store && write_history "$(git rev-parse v1.4)" "$(git rev-parse HEAD)" &&
		fg-sweep history.tsv >/dev/null
}

use_model() {
	own_settings 'model-provider = openai' 'model = fake' "model-url = $MODEL_URL"
}

# enter_project PAGE: a copy of the project, in the state that the page's examples suppose.
enter_project() {
	cp -RPp "$BATS_TEST_TMPDIR/project" "$HOME/shop" && cd "$HOME/shop" && touch "$HOME/session" || exit
	case $1 in
	fg-ask.1) use_model ;;
	fg-hindsight.1 | fg-gate.1) mkdir .flakeguard/quarantine && echo test_shop::test_login >.flakeguard/quarantine/all ;;
	fg-bisect.1) sweep_regression ;;
	fg-hunt.1)
		sweep_regression && use_model &&
			model_script '{"answer": {"edits": [{"path": "state", "find": "shut", "replace": "open"}]}}' >/dev/null
		;;
	fg-verify.1) shut_shop && echo open >state ;;
	flakeguard-agents.7) shut_shop && echo 'export id=test_shop::test_login; agent() { echo open >state; }' >"$HOME/session" ;;
	flakeguard-ledger.5) fg-sweep --apply --local --batch >/dev/null 2>&1 ;;
	README.md | flakeguard-start.7 | flakeguard-github.7 | fg-fetch.1 | fg-triage.1) rm -r .flakeguard/store ;;
	esac || exit
}

# prepare_example PAGE TEXT: what a reader would have done by the time of this example.
prepare_example() {
	case "$1 $2" in
	'fg-blame.1 fg-blame --repo'*) rm -r .flakeguard/store && fg-sweep --repo acme/shop 2>&1 ;;
	'flakeguard-start.7 for run'*) rm -r reports ;;
	*' fg-sweep --layout'*) rm -rf .flakeguard/store reports && write_history ;;
	*'fg-sweep --repo'*) [ -d .flakeguard/store/github ] || rm -rf .flakeguard/store ;;
	'fg-screen.1 fg-screen --json'*) echo shut >state && sed 's/pass/fail/' run.tsv >failed.tsv && mv failed.tsv run.tsv ;;
	'fg-review.1 fg-review --base'*)
		printf 'import pytest\ndef test_new():\n    pytest.skip()\n' >>test_shop.py
		git checkout -qb work && git commit -qam 'Test more'
		;;
	'flakeguard-agents.7 base='*) fg-explain --brief test_login >brief.md ;;
	esac
}
