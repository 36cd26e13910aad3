#!/usr/bin/env bats
load common
load store

@test "add makes a store that git ignores" {
	git init -q .
	table '1 linux a pass' '1 linux b fail' | fg-store add
	same "$(stored)" '1 linux a pass, 1 linux b fail'
	same "$(cat "$STORE"/FORMAT)" 2
	same "$(git status --porcelain)" ''
}

@test "the same job twice counts once, in one call or two" {
	table '1 linux a pass' '1 mac a pass' >one.tsv
	same "$(new_rows one.tsv one.tsv)" 2
	same "$(new_rows one.tsv)" 0
	same "$(ls -A "$STORE"/observations)" "$(sha256sum <"$(fg-store files)" | cut -c 1-64).tsv.zst"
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
	same "$(find "$STORE" -name '.fg-aside-*')" ''
}

@test "a write that fails leaves the store as it was" {
	table '1 linux a pass' | fg-store add
	awk 'BEGIN { srand(1); print "run\ttest\tstatus"; for (i = 0; i < 9000; i++) print "2\t" rand() "\tpass" }' >big.tsv
	refuses 'cannot write' bash -c 'trap "" XFSZ; ulimit -f 4; fg-store add big.tsv'
	same "$(find "$STORE" -name '.fg-aside-*')" ''
	same "$(stored)" '1 linux a pass'
}

@test "a new run under an old id is kept under an id of its own, with its jobs" {
	printf 'run,commit,time,test,status\n1,abc123,2026-06-01,a,pass\n' >first.csv
	fg-store add first.csv
	same "$(sed s/abc123/abc/ first.csv | fg-store add 2>&1 >/dev/null)" ''
	sed s/abc123/def/ first.csv >second.csv
	printf 'run,commit,conclusion\n1,def,success\n' >jobs.csv
	contains "$(fg-store add second.csv --manifest jobs.csv 2>&1)" "under an id such as '1~reuse2'"
	same "$(new_rows second.csv first.csv)" 0
	same "$(sed 's/abc123,2026-06-01/,2026-06-09/' first.csv | new_rows)" 1
	same "$(runs_in observations) / $(runs_in observations/manifests)" '1 1~reuse2 1~reuse3 / 1~reuse2'
	sed s/pass/fail/ second.csv | fg-store add
	# shellcheck disable=SC2046
	contains "$(fg-stats --run-url 'https://ci.example/{run}/' $(fg-store files))" '"https://ci.example/1/"'
}

@test "the cells, late retries and slow jobs of one run keep its id" {
	printf '%s\n' run,attempt,cell,commit,time,test,status 1,1,linux,aaa,2026-06-01T08:00,a,pass \
		1,1,mac,bbb,2026-06-01T08:05,a,pass 1,2,linux,ccc,2026-06-09,a,pass \
		1,1,linux,,2026-06-01T20:00,b,pass 1,1,linux,aaa,1970-01-01,c,pass | fg-store add
	same "$(runs_in observations)" '1 1 1 1 1'
}

@test "a namesake that makes a segment like an earlier one still counts" {
	table '1 linux a pass' | fg-store add
	table '1 linux a pass' '1 linux a pass' | fg-store add
	same "$(zstd -dc "$STORE"/observations/*.zst | grep -c linux)" 2
}

@test "secrets are cleared as rows come in, and the rows match the next time" {
	token=ghp_$(printf 'DUMMY%.0s' 1 2 3 4 5 6 7)0
	printf 'run,test,status,message,detail,report\n1,t[%s],fail,got %s,db://u:pw12345@h,%s\n' "$token" "$token" "$token" >rows.csv
	same "$(new_rows rows.csv) $(new_rows rows.csv)" '1 0'
	same "$(zstd -dc "$STORE"/observations/*.zst | grep -o 'DUMMY\|pw12345\|redacted' | paste -sd' ' -)" 'redacted redacted redacted'
}

@test "the store reads what it wrote, however well that packs, and refuses a row that it could not" {
	awk 'BEGIN { for (i = 0; i < 40000; i++) trace = trace "in resolve; "
		print "run\ttest\tstatus\tdetail"; for (i = 0; i < 90; i++) print "1\tt" i "\tfail\t" trace }' | fg-store add
	table '2 linux a pass' | fg-store add
	fg-store compact
	fg-stats "$(fg-store files)" >/dev/null
	cp "$(fg-store files)" other.tsv.zst
	refuses '500 times its size' fg-stats other.tsv.zst
	{ printf 'run\ttest\tstatus\tfile\n3\ta\tpass\t' && head -c 23000000 /dev/zero | tr '\0' '\377'; } >long.tsv
	refuses 'long.tsv:2: this row would take over 64 MB' fg-store add long.tsv
}

@test "manifests are kept apart, each row once" {
	printf 'run,cell,conclusion\n1,linux,success\n1,mac,failure\n' >jobs.csv
	contains "$(fg-store add --manifest jobs.csv)" $'manifests\t2\t2'
	contains "$(fg-store add --manifest jobs.csv)" $'manifests\t2\t0'
	same "$(fg-store manifests)" "$(echo "$STORE"/observations/manifests/*.tsv.zst)"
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
	rm -r "$STORE"/index
	same "$(table '1 linux a pass' | new_rows)" 0
	echo junk | zstd >"$(echo "$STORE"/index/observations/*)"
	same "$(table '5 linux a pass' '1 linux a pass' | new_rows)" 1
}

@test "compact keeps every row once, even if it is stopped before it clears up" {
	table '1 linux a pass' | fg-store add
	table '2 linux a fail' | fg-store add
	cp -R "$STORE" before
	fg-store compact
	same "$(segment_count)" 1
	cp -R before/observations before/catalog "$STORE"
	table '2 linux a fail' '3 linux a pass' | fg-store add
	same "$(stored)" '1 linux a pass, 2 linux a fail, 3 linux a pass'
	same "$(segment_count)" 2
}

@test "no writer removes a file while a reader is at work" {
	table '1 linux a pass' | fg-store add
	table '2 linux a fail' | fg-store add
	# shellcheck disable=SC2016
	fg-store read -- sh -c 'files=$(fg-store files) && fg-store compact && fg-store forget --run 1 && fg-stats $files'
	same "$(segment_count) $(stored)" '4 2 linux a fail'
	fg-store tidy
	same "$(segment_count) $(stored)" '1 2 linux a fail'
}

@test "fg-stats reads a store's results and jobs by itself" {
	printf 'run,cell,conclusion\n1,linux,failure\n2,linux,success\n' >jobs.csv
	table '1 linux a fail' | fg-store add --manifest jobs.csv -
	fg-stats --store "$STORE" | cmp - <(fg-stats --manifest "$(fg-store manifests)" "$(fg-store files)")
	refuses 'no store at absent' fg-stats --store absent
}

@test "additions with no sweep between them do not pile up" {
	for run in $(seq 40); do table "$run linux a pass" | fg-store add; done
	[ "$(segment_count)" -lt 16 ]
	same "$(runs_in observations | wc -w | tr -d ' ')" 40
}

@test "a newer format, a stray table and somebody else's folder are refused" {
	table '1 linux a pass' >one.tsv
	refuses 'is not a store' fg-store add --store . one.tsv
	[ ! -e .gitignore ]
	refuses 'no store at' fg-store files
	fg-store add one.tsv
	cp one.tsv "$STORE"/observations
	refuses 'one.tsv was not written by fg-store' fg-store files
	echo 3 >"$STORE"/FORMAT
	refuses 'has format 3' fg-store add one.tsv
	echo junk >"$STORE"/FORMAT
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
	contains "$output" $'observations\ttables/wide.csv'
	contains "$output" 'near.csv is passed over, as its header lacks one of'
	[[ $output != *other.csv* ]]
}

@test "misuse is explained" {
	refuses 'no verb' fg-store
	refuses "unknown verb 'drop'" fg-store drop
	refuses "files does not take 'x'" fg-store files x
	refuses 'needs a command' fg-store lock
	refuses 'only read, lock and lease take' fg-store add -- x
	refuses 'only forget takes' fg-store add --run 1
	refuses 'forget needs --run' fg-store forget
	refuses 'merge needs the folder' fg-store merge
	refuses '. is not a store' fg-store merge .
	refuses 'only add takes' fg-store tidy --manifest x
	refuses 'needs the name' fg-store files --store ''
	refuses 'cannot run ./absent' fg-store lock -- ./absent
}
