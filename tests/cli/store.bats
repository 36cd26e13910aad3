#!/usr/bin/env bats
load common

STORE=.flakeguard/store

# table ROW...: observations whose rows are "run cell test status".
table() {
	printf '%s\n' 'run cell test status' "$@" | tr ' ' '\t'
}

# The store's rows in the same form, as another tool would read them.
stored() {
	fg-store files | xargs zstd -dc |
		awk -F'\t' '$3 != "run" { printf "%s%s %s %s %s", n++ ? ", " : "", $3, $9, $12, $14 }'
}

new_rows() {
	fg-store add "$@" | awk '$1 == "observations" { print $3 }'
}

@test "add makes a store that git ignores" {
	git init -q .
	table '1 linux a pass' '1 linux b fail' | fg-store add
	same "$(stored)" '1 linux a pass, 1 linux b fail'
	same "$(cat $STORE/FORMAT)" 1
	same "$(git status --porcelain)" ''
}

@test "the same job twice counts once, in one call or two" {
	table '1 linux a pass' '1 mac a pass' >one.tsv
	same "$(new_rows one.tsv one.tsv)" 2
	same "$(new_rows one.tsv)" 0
	same "$(ls -A $STORE/observations)" 000001-000001.tsv.zst
}

@test "tests that share a name all count, however often their job is given" {
	table '1 linux a pass' '1 linux a pass' >two.tsv
	same "$(cat two.tsv two.tsv | new_rows two.tsv -)" 2
	same "$(new_rows two.tsv)" 0
	same "$(table '1 linux a pass' '1 linux b pass' '1 linux a pass' '1 linux a pass' | new_rows)" 2
	same "$(table '1 linux a pass' '1 linux a pass' '1 linux a pass' | new_rows)" 0
	same "$(stored)" '1 linux a pass, 1 linux a pass, 1 linux a pass, 1 linux b pass'
}

@test "further reports of a job are merged, and a pass never swallows a failure" {
	table '1 linux a pass' '2 linux a pass' | fg-store add
	table '1 linux a pass' '1 linux b pass' '2 linux a fail' '3 linux a pass' | fg-store add
	same "$(stored)" '1 linux a pass, 2 linux a pass, 2 linux a fail, 3 linux a pass, 1 linux b pass'
}

@test "tries, attempts, workflows and sources are told apart, and empty means 1" {
	printf '%s\n' run,test,status,try,attempt,workflow,source 1,a,pass,,,, \
		1,a,pass,2,,, 1,a,pass,,2,, 1,a,pass,,,nightly, 1,a,pass,,,,isolated >rows.csv
	same "$(new_rows rows.csv)" 5
	same "$(printf '%s\n' run,test,status,try,attempt 1,a,pass,1,1 | new_rows)" 0
}

@test "random overlapping additions leave each row as often as the input with most of it" {
	for seed in 1 2 3 4; do
		awk -v seed=$seed 'BEGIN { srand(seed); print "run\tcell\ttest\tstatus"
			for (i = 0; i < 3000; i++) printf "%d\tc\tt%d\tpass\n", seed + rand() * 3, rand() * 1500 }' >$seed.tsv
		fg-store add $seed.tsv
	done
	same "$(stored | sed 's/, /,/g' | tr , '\n' | sort)" \
		"$(awk 'FNR > 1 && ++count[FILENAME, $0] > most[$0] { most[$0]++; print }' ./?.tsv | tr '\t' ' ' | sort)"
}

@test "a spreadsheet's export is stored as the clean table is" {
	printf 'run\ttime\ttest\tstatus\tmessage\n7\t2026-06-01T08:00:00Z\ta\tfail\tx;\\ny\n' | fg-store add --store clean
	printf '\xef\xbb\xbfResults\r\nStatus;Test;Run;Time;Message\r\n\r\nFAILED;a;7;2026-06-01 10:00:00+02:00;"x;\r\ny"\r\n' |
		gzip | fg-store add --store saved
	cmp clean/observations/*.zst saved/observations/*.zst
}

@test "escapes and bad bytes in a name survive, and match the next time" {
	printf 'run\ttest\tstatus\n1\ta\\tb\\\\c\xff\tpass\n' >odd.tsv
	same "$(new_rows odd.tsv)" 1
	same "$(new_rows odd.tsv)" 0
	same "$(stored)" $'1  a\\tb\\\\c\xef\xbf\xbd pass'
}

@test "one bad row keeps every file out" {
	table '1 linux a pass' | fg-store add
	table '2 linux a pass' >good.tsv
	table '3 linux a pass' '3 linux b maybe' >bad.tsv
	printf 'run\ttime\n2\tsoon\n' >jobs.tsv
	refuses "bad.tsv:3: bad value 'maybe'" fg-store add good.tsv bad.tsv
	refuses "jobs.tsv:2: bad value 'soon'" fg-store add good.tsv --manifest jobs.tsv
	same "$(stored)" '1 linux a pass'
	fg-store tidy
	same "$(find $STORE -name '.fg-aside-*')" ''
}

@test "a write that fails leaves the store as it was" {
	table '1 linux a pass' | fg-store add
	awk 'BEGIN { srand(1); print "run\ttest\tstatus"; for (i = 0; i < 9000; i++) print "2\t" rand() "\tpass" }' >big.tsv
	refuses 'cannot write' bash -c 'trap "" XFSZ; ulimit -f 4; fg-store add big.tsv'
	same "$(stored)" '1 linux a pass'
}

@test "a new run under an old id is pointed out" {
	printf 'run,commit,time,test,status\n1,abc123,2026-06-01,a,pass\n' >first.csv
	fg-store add first.csv
	same "$(sed s/abc123/abc/ first.csv | fg-store add 2>&1 >/dev/null)" ''
	contains "$(sed s/abc123/def/ first.csv | fg-store add 2>&1)" "run '1' is already stored with another commit"
	contains "$(sed s/06-01/06-02/ first.csv | fg-store add 2>&1)" 'another time'
}

@test "manifests are kept apart, each row once" {
	printf 'run,cell,conclusion\n1,linux,success\n1,mac,failure\n' >jobs.csv
	contains "$(fg-store add --manifest jobs.csv)" $'manifests\t2\t2'
	contains "$(fg-store add --manifest jobs.csv)" $'manifests\t2\t0'
	same "$(fg-store manifests)" $STORE/observations/manifests/000001-000001.tsv.zst
	same "$(fg-store files)" ''
}

@test "adding a run reads no segment of other runs" {
	table '1 linux a pass' | fg-store add
	segment=$(fg-store files)
	tr '\0-\377' x <"$segment" >spoilt && mv spoilt "$segment"
	same "$(table '2 linux a pass' | new_rows)" 1
	table '1 linux a pass' | refuses "$segment" fg-store add
}

@test "a lost or outdated index is rebuilt" {
	table '1 linux a pass' | fg-store add
	rm -r $STORE/index
	same "$(table '1 linux a pass' | new_rows)" 0
	table '5 linux a pass' | zstd >"$(fg-store files)"
	same "$(table '5 linux a pass' '1 linux a pass' | new_rows)" 1
}

@test "compact keeps every row once, even if it is stopped before it clears up" {
	table '1 linux a pass' | fg-store add
	table '2 linux a fail' | fg-store add
	cp -R $STORE/observations before
	fg-store compact
	same "$(ls $STORE/observations)" 000001-000003.tsv.zst
	cp before/* $STORE/observations
	table '2 linux a fail' '3 linux a pass' | fg-store add
	same "$(stored)" '1 linux a pass, 2 linux a fail, 3 linux a pass'
	same "$(ls $STORE/observations)" $'000001-000003.tsv.zst\n000004-000004.tsv.zst'
}

@test "compact leaves its segments to a reader that holds no lock on the store" {
	table '1 linux a pass' | fg-store add
	table '2 linux a fail' | fg-store add
	python3 - <<-PY
		import fcntl, os, subprocess
		fcntl.flock(os.open("$STORE/observations", os.O_RDONLY), fcntl.LOCK_SH)
		subprocess.run(["fg-store", "compact"], check=True)
	PY
	[ -f $STORE/observations/000001-000001.tsv.zst ]
	same "$(stored)" '1 linux a pass, 2 linux a fail'
	fg-store tidy
	same "$(ls $STORE/observations)" 000001-000003.tsv.zst
}

@test "a newer format, a stray table and somebody else's folder are refused" {
	table '1 linux a pass' >one.tsv
	refuses 'is not a store' fg-store add --store . one.tsv
	[ ! -e .gitignore ]
	refuses 'no store at' fg-store files
	fg-store add one.tsv
	cp one.tsv $STORE/observations
	refuses 'one.tsv was not written by fg-store' fg-store files
	echo 2 >$STORE/FORMAT
	refuses 'has format 2' fg-store add one.tsv
	echo junk >$STORE/FORMAT
	refuses 'expected the number' fg-store files
}

@test "the lock lets its command in, keeps others out, and dies with its holder" {
	table '1 linux a pass' >one.tsv
	fg-store lock -- fg-store add --lock-wait 0 one.tsv
	run -75 fg-store lock -- env -u FLAKEGUARD_LOCK_FD fg-store add --lock-wait 0 one.tsv
	contains "$output" 'another program is using the store'
	# shellcheck disable=SC2016
	run -137 fg-store lock -- sh -c 'kill -9 $$'
	fg-store lock --lock-wait 0 -- true
}

@test "additions at the same time lose nothing and repeat nothing" {
	pids=()
	for n in 1 2 3 4; do
		table '0 linux a pass' "$n linux a pass" | fg-store add &
		pids+=($!)
	done
	for pid in "${pids[@]}"; do wait "$pid"; done
	same "$(stored | tr -cd 0-9 | fold -w1 | sort | tr -d '\n')" 01234
}

@test "identify tells observations from reports" {
	mkdir tables mixed
	table '1 linux a pass' | tee tables/a.tsv mixed/b.csv | xz >history
	printf '<testsuite>\nrun,test,status\n</testsuite>' | tee mixed/r.xml >report
	echo run,path >mixed/manifest.csv
	fg-store add --store mixed/store history
	same "$(fg-store identify history report tables mixed | tr '\t\n' ': ')" \
		'kind:path observations:history observations:tables/a.tsv observations:mixed/b.csv reports:report reports:mixed '
	refuses 'absent: no such file' fg-store identify absent
}

@test "a table in a folder is read under any title, or else named" {
	mkdir tables
	printf '[CI] June\nrun,test,status\n' >tables/titled.csv
	echo run,test,status | iconv -f UTF-8 -t UTF-16 >tables/wide.csv
	echo run,test,result >tables/near.csv
	echo run,path >tables/other.csv
	run -0 fg-store identify tables
	contains "$output" $'observations\ttables/titled.csv'
	contains "$output" 'wide.csv is passed over, as it is UTF-16'
	contains "$output" 'near.csv is passed over, as its header lacks one of'
	[[ $output != *other.csv* ]]
}

@test "misuse is explained" {
	refuses 'no verb' fg-store
	refuses "unknown verb 'drop'" fg-store drop
	refuses "files does not take 'x'" fg-store files x
	refuses 'needs a command' fg-store lock
	refuses 'only lock takes' fg-store add -- x
	refuses 'only add takes' fg-store tidy --manifest x
	refuses 'needs the name' fg-store files --store ''
	refuses 'cannot run ./absent' fg-store lock -- ./absent
}
