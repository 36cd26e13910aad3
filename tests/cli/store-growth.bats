#!/usr/bin/env bats
# A store over its life: reports that are read once, compaction and pruning.
load common
load store

LAYOUT=(--layout '{run}')

# report FILE TEST [ELEMENT]
report() {
	mkdir -p "$(dirname "$1")"
	echo "<testsuite><testcase name='$2' time='0.${#1}'>${3-}</testcase></testsuite>" >"$1"
}

# A file is remembered only once it is a tick of the file system's clock old.
settle() {
	sleep 0.05
}

# The run, test and status of each row that is converted.
unknown() {
	settle
	fg-junit2tsv --known list "$@" >rows || return
	awk -F'\t' 'NR > 1 { printf "%s%s %s %s", (NR > 2 ? ", " : ""), $3, $12, $14 }' rows
}

# dated RUN:DAY[:ATTEMPT]...: a passing result for each, in June 2020.
dated() {
	printf '%s\n' run,time,attempt,test,status "$@" | sed -E 's/^(.*):([0-9]{2})(:(.))?$/\1,2020-06-\2,\4,t,pass/'
}

offered() {
	awk '$1 == "observations" { print $2, $3 }' "$STORE"/sweeps/latest/added.tsv
}

@test "a known report is read again only if it, its run or the way to read it has changed" {
	report r/1/a.xml t && report r/2/a.xml t && report r/2/b.xml u
	same "$(unknown "${LAYOUT[@]}" r)" '1 t pass, 2 t pass, 2 u pass'
	same "$(unknown "${LAYOUT[@]}" r)" ''
	# The same size and time of writing.
	cp -p r/2/b.xml old && report r/2/b.xml v && touch -r old r/2/b.xml
	run -75 unknown "${LAYOUT[@]}" r
	same "$(unknown "${LAYOUT[@]}" r)" '2 t pass, 2 v pass'
	same "$(unknown "${LAYOUT[@]}" --cell linux r)" '1 t pass, 2 t pass, 2 v pass'
	same "$(unknown "${LAYOUT[@]}" --cell linux r 2>&1)" ''
	printf 'run,path\n7,r/1\n' >jobs.csv
	same "$(unknown --manifest jobs.csv)" '7 t pass'
	echo 8,r/1 >>jobs.csv
	same "$(unknown --manifest jobs.csv)" '8 t pass'
	refuses 'no list of known reports' fg-junit2tsv --known jobs.csv r
}

@test "a forgotten layout counts nothing twice" {
	report r/1/a.xml t && report r/2/a.xml t && settle
	fg-sweep "${LAYOUT[@]}" r
	run -0 fg-sweep r
	contains "$output" 'passed over 2 files'
	contains "$output" '(2 of 2 runs)'
}

@test "guessed runs, bad reports and a failed conversion are never remembered" {
	report r/1/a.xml t
	unknown r
	unknown --run 5 r
	echo '<testsuite>' >r/1/cut.xml
	run -2 unknown "${LAYOUT[@]}" r
	same "$(cat list)" ''
	mkdir r/2 && mv r/1/cut.xml r/2
	unknown --skip-bad "${LAYOUT[@]}" r
	contains "$(unknown --skip-bad "${LAYOUT[@]}" r 2>&1)" 'skipped r/2/cut.xml'
	same "$(grep -c . list)" 1
}

@test "a growing folder sweeps as from scratch, and a store that is repaired reads it all" {
	report r/1/a.xml t '<failure/>' && report r/2/a.xml t
	settle && fg-sweep "${LAYOUT[@]}" r
	report r/3/a.xml t && report r/2/namesake.xml t
	settle && fg-sweep "${LAYOUT[@]}" r
	same "$(offered)" '3 2'
	fg-junit2tsv "${LAYOUT[@]}" r | fg-stats | cmp - "$STORE"/sweeps/latest/stats.jsonl
	rm "$(fg-store files | sed 1q)"
	fg-store repair
	fg-sweep "${LAYOUT[@]}" r
	same "$(offered)" '4 2'
}

@test "a new id rule replaces the old ids, in the jobs that are given again" {
	printf '%s\n' run,test,status 1,t@1,fail 1,u,pass 2,t@1,pass | fg-store add
	printf '%s\n' run,test,status,reported_as 1,t,fail,t@1 1,u,pass, 3,b,pass,a 3,c,pass,b >new.csv
	fg-store add new.csv
	fg-store add new.csv
	same "$(zstd -dc "$STORE"/observations/*.zst | cut -f3,12 | sort -u | tr '\t\n' ': ')" '1:t 1:u 2:t@1 3:b 3:c run:test '
}

@test "a sweep joins small segments, and replays until the store is compacted by hand" {
	for run in 1 2 3 4; do dated "$run:0$run" | fg-store add; done
	fg-sweep
	same "$(segment_count)" 1
	same "$(runs_in observations)" '1 2 3 4'
	"$STORE"/sweeps/latest/replay stats | cmp - "$STORE"/sweeps/latest/stats.jsonl
	cp -R "$STORE" copy && rm -r copy/sweeps/2* && fg-store tidy --store copy
	same "$(find copy/sweeps -type f)" ''
	fg-store compact
	refuses 'pruned or compacted after this sweep' "$STORE"/sweeps/latest/replay stats
}

@test "upkeep joins small segments around a large one, which it leaves alone" {
	for run in 1 2 3 4; do dated "$run:01" | fg-store add; done
	awk 'BEGIN { for (i = 0; i < 1000; i++) file = file "0123456789"
		print "run\ttest\tstatus\tfile"; for (i = 0; i < 1300; i++) print "5\tt" i "\tpass\t" file }' | fg-store add
	dated 6:01 | fg-store add
	last=$(fg-store files | tail -n 2)
	fg-store upkeep
	same "$(fg-store files | sed 1d)" "$last"
}

@test "prune lists and removes whole runs, which stay out until the mark is removed" {
	dated 1:01 2:02 2:20:2 3:21 >rows.csv
	printf '4,,,t,pass\n5,,,t,pass\n' >>rows.csv
	printf 'run,time,conclusion\n1,,success\n3,,success\n5,2020-06-03,failure\n' >jobs.csv
	fg-store add rows.csv --manifest jobs.csv
	echo kept >"$STORE"/ledger.jsonl
	fg-store prune --keep-days 10 --dry-run >would 2>said
	same "$(cut -f2- would | tr '\t\n' ', ')" \
		'run,time,observations,manifests 1,2020-06-01T00:00:00Z,1,1 5,2020-06-03T00:00:00Z,1,1 '
	contains "$(cat said)" 'would remove 2 of 5 runs, with 2 results, from before 2020-06-11'
	same "$(runs_in observations)" '1 2 2 3 4 5'
	[ ! -e "$STORE"/pruned ]
	# A reader keeps it from clearing up, as a kill would.
	fg-store read -- fg-store prune --before 2020-06-11 | cmp - would
	contains "$(fg-store add rows.csv --manifest jobs.csv 2>&1)" 'left out 2 results'
	same "$(runs_in observations) / $(runs_in observations/manifests)" '2 2 3 4 / 3'
	same "$(cat "$STORE"/ledger.jsonl)" kept
	touch "$STORE"/index/reports && rm "$STORE"/pruned
	fg-store add rows.csv
	same "$(runs_in observations)" '1 2 2 3 4 5'
	[ ! -e "$STORE"/index/reports ]
}

@test "a sweep prunes by the setting when enough has aged, and a wrong clock ages nothing" {
	dated 1:01 2:05 3:20 | fg-sweep --days 16 --keep-days 16 -
	same "$(runs_in observations)" '2 3'
	dated 4:21 | sed s/06-21/06-21T12:00/ | fg-store add
	fg-store upkeep --keep-days 16 --as-of 2020-06-21T12:00
	same "$(runs_in observations)" '2 3 4'
	dated 5:01 | sed s/2020/2999/ | fg-store add
	fg-store prune --keep-days 36500
	same "$(runs_in observations)" '2 3 4 5'
	refuses 'in the future' fg-store prune --before 2999-01-01
	refuses 'prune needs' fg-store prune
	refuses 'only prune takes' fg-store compact --dry-run
	echo junk >"$STORE"/pruned
	refuses 'correct or remove the file' fg-store tidy
}
