#!/usr/bin/env bats
load common

STORE=.flakeguard/store
LATEST=$STORE/sweeps/latest

# Thirty runs of a steady test and a flaky one, two a day up to 2026-06-15.
write_history() {
	awk 'BEGIN { print "run\ttime\tcommit\ttest\tstatus\tmessage"
		for (run = 1; run <= 30; run++) {
			job = sprintf("%d\t2026-06-%02dT%02d:00:00Z\tc%d", run, (run + 1) / 2, run % 2 ? 6 : 18, run / 5)
			print job "\tsteady\tpass\t"
			print job "\twobbly\t" (run % 5 == 2 ? "fail\ttimed out" : "pass\t")
		} }' >history.tsv
}

# report FILE [ELEMENT]: a JUnit file of one test.
report() {
	mkdir -p "$(dirname "$1")"
	echo "<testsuite><testcase classname='k' name='t'>${2-}</testcase></testsuite>" >"$1"
}

summary() {
	jq -r "select(.kind == \"summary\") | $1" "$LATEST/stats.jsonl"
}

store_contents() {
	(cd $STORE && find . -type f ! -name '.fg-aside-*' -exec cksum {} + | sort -k3 && readlink sweeps/latest)
}

setup() {
	common_setup
	write_history
}

@test "a sweep reports, saves each stage, changes nothing else and is quiet" {
	run -0 --separate-stderr fg-sweep history.tsv
	# shellcheck disable=SC2154
	same "$stderr" ''
	contains "$output" wobbly
	same "$output" "$(cat $LATEST/report.txt)"
	same "$(readlink $LATEST)" 20260615T180000Z
	same "$(jq -r 'select(.test) | [.test, .verdict, .action, .outcome] | join(" ")' $LATEST/act.jsonl)" \
		'wobbly flaky quarantine dry_run'
	contains "$(cat $LATEST/act.log)" 'would quarantine wobbly'
	[ ! -e .flakeguard/quarantine ]
	[ ! -e $STORE/ledger.jsonl ]

	first=$output
	same "$(fg-sweep history.tsv)" "$first"
	same "$(fg-sweep)" "$first"
	same "$(summary .executions)" 60
}

@test "reports and observations are told apart: mixed, compressed or piped" {
	report r/31/linux.xml '<failure message="no"/>'
	report r/32/linux.xml
	gzip history.tsv
	mv history.tsv.gz ./-odd$'\t'name
	fg-sweep --layout '{run}/{cell}.xml' --time 2026-06-16 r -- -odd$'\t'name
	same "$(summary .executions)" 62
	fg-sweep --run 33 --time 2026-06-16 - <r/32/linux.xml
	fg-sweep <(printf 'run,time,test,status\n34,2026-06-16,x,pass\n')
	same "$(summary .executions)" 64
}

@test "a manifest's reports are converted, and its jobs without one are known" {
	report a.xml
	printf 'run,cell,conclusion,path\n1,linux,success,a.xml\n2,linux,failure,\n' >jobs.csv
	fg-sweep --manifest jobs.csv
	same "$(readlink $LATEST)" undated
	same "$(summary .executions)" 1
	contains "$(cat $LATEST/replay)" "--manifest=../../observations/manifests/$(basename "$(fg-store manifests)")"
	$LATEST/replay stats | cmp - $LATEST/stats.jsonl
}

@test "any stage can be rerun from its saved input, after all else has moved on" {
	fg-sweep --apply --local --replay --as-of 2026-06-14 --min-runs 10 --format markdown --all history.tsv
	cp -R $LATEST/ $STORE/sweeps/applied
	fg-sweep --days 40
	cp -R $LATEST/ $STORE/sweeps/dry
	printf 'run,time,test,status\n31,2026-06-13,steady,fail\n' | fg-store add
	rm -r .flakeguard/quarantine $STORE/ledger.jsonl
	mv $STORE 'moved store'
	for saved in 'moved store'/sweeps/{applied,dry}; do
		for stage in stats classify gate; do
			"$saved/replay" $stage | cmp - "$saved/$stage.jsonl"
		done
		"$saved/replay" report | cmp - "$saved/report.txt"
	done
	"$saved/replay" act | cmp - "$saved/act.jsonl"
	contains "$('moved store/sweeps/applied/replay' act)" dry_run
	refuses 'name a stage' "$saved/replay" fetch
}

@test "shuffled rows give the same bytes" {
	fg-sweep history.tsv
	{ head -1 history.tsv && sed 1d history.tsv | sort -r; } | fg-sweep --store other -
	cmp $LATEST/act.jsonl other/sweeps/latest/act.jsonl
}

@test "--apply --local quarantines once, and says so" {
	run -0 --separate-stderr fg-sweep --apply --local --replay --quarantine list/ history.tsv
	contains "$stderr" fg-act
	contains "$(cat list/*)" wobbly
	[ ! -e $LATEST/quarantine ]
	cp $STORE/ledger.jsonl ledger
	fg-sweep --apply --local --replay --quarantine list/
	cmp ledger $STORE/ledger.jsonl
	cmp ledger $LATEST/ledger.jsonl
	diff -r list $LATEST/quarantine
}

@test "a mistake in the report's flags stops the sweep before it stores or acts" {
	refuses "'htm' for --format" fg-sweep --apply --local --replay --format htm history.tsv
	refuses limit fg-sweep --apply --local --replay --limit few history.tsv
	[ ! -e .flakeguard ]
}

@test "settings come from the project's file, and flags win" {
	mkdir .flakeguard
	printf 'days = 5\nmin-runs = 99\nstore = "my store"\n' >.flakeguard/config
	fg-sweep --days=7 history.tsv
	LATEST='my store/sweeps/latest'
	same "$(head -1 "$LATEST/stats.jsonl" | jq .days)" 7
	contains "$(cat "$LATEST/config")" 'min-runs = 99'
	lacks "$(cat "$LATEST/gate.jsonl")" '"action":"quarantine"'
	echo 'days = 3' >other
	contains "$(fg-sweep --config other --print-config)" 'days = 3'
	echo 'days = soon' >other
	refuses "other:1: bad value 'soon'" fg-sweep --config other history.tsv
	refuses "bad value 'x' for --min-runs" fg-sweep --min-runs x
}

@test "--branch names the mainline, or the branch of the run that is being added" {
	report a.xml
	fg-sweep --run 1 --branch main a.xml
	fg-sweep --run 2 --branch feature a.xml
	same "$(summary .branch)" main
	fg-sweep --branch feature
	same "$(summary .branch)" feature
}

@test "bad input or a failed stage exits 2 and leaves the store whole" {
	fg-sweep history.tsv
	before=$(store_contents)
	report good.xml
	echo '<testsuite><testcase name="a"/>' >cut.xml
	echo run,test,result >bad.csv
	refuses cut.xml fg-sweep --run 31 good.xml cut.xml
	refuses "no column 'status'" fg-sweep --run 31 good.xml bad.csv
	same "$(store_contents)" "$before"
	refuses 'fg-act failed' fg-sweep --apply --as-of 2026-06-10
	fg-sweep --run 31 --time 2026-06-16 --skip-bad good.xml cut.xml
	same "$(summary .executions)" 61
}

@test "nothing to sweep is never a success" {
	refuses 'no store at' fg-sweep
	refuses 'absent: no such file' fg-sweep absent
	[ ! -e .flakeguard ]
	head -1 history.tsv >empty.tsv
	refuses 'holds no results' fg-sweep empty.tsv
}

@test "old sweeps are bounded, and the latest and renamed ones stay" {
	fg-store add history.tsv
	mkdir -p $STORE/sweeps/{2026070{1,2,3}T000000Z,mine,.unfinished/new}
	fg-sweep --keep-sweeps 2
	same "$(cd $STORE/sweeps && echo .[a-z]* *)" '.[a-z]* 20260615T180000Z 20260703T000000Z latest mine'
}

@test "a sweep keeps out of a busy store" {
	run -75 fg-store lock -- env -u FLAKEGUARD_LOCK_FD fg-sweep --lock-wait 0 history.tsv
	same "$(fg-store files)" ''
}

@test "it finds its programs through a link, with none on PATH" {
	ln -s "$(command -v fg-sweep)" sweep
	contains "$(PATH=${PATH#*:} ./sweep history.tsv)" wobbly
}

@test "help, version and misuse" {
	contains "$(fg-sweep -h)" example:
	same "$(fg-sweep --version)" "$(fg-store --version | sed s/store/sweep/)"
	refuses "unknown option '--dayz'" fg-sweep --dayz 3
	refuses "unknown option '-x'" fg-sweep -x
	refuses '--days needs a value' fg-sweep --days
	refuses 'cannot be a pipe' fg-sweep --manifest <(echo run)
	refuses 'needs a path' fg-sweep --quarantine ''
	refuses '--cell describes reports' fg-sweep --cell linux history.tsv
}
