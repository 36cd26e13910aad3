#!/usr/bin/env bats
# Joining two stores, forgetting a run, and finding and getting past damage.
load common
load store

# entry DAY TEST: a line for a ledger.
entry() {
	echo "{\"v\":1,\"time\":\"2026-06-$1T00:00:00Z\",\"test\":\"$2\"}"
}

# Two stores that share run 1 and a ledger's first line.
two_stores() {
	table '1 linux a pass' | fg-store add
	entry 01 shared >"$STORE"/ledger.jsonl
	cp -R "$STORE" other
	table '2 linux a fail' | fg-store add
	entry 03 ours >>"$STORE"/ledger.jsonl
	fg-store tidy
	printf 'run,conclusion\n3,success\n' >jobs.csv
	table '3 linux a pass' '2 linux a fail' | fg-store add --store other --manifest jobs.csv -
	entry 02 theirs >>other/ledger.jsonl
	fg-store compact --store other
	fg-store tidy --store other
}

is_joined() {
	fg-store files >/dev/null
	same "$(runs_in observations) / $(runs_in observations/manifests)" '1 2 3 / 3'
	same "$(jq -r .test "$STORE"/ledger.jsonl | paste -sd' ' -)" 'shared theirs ours'
	fg-store check
}

@test "merge takes in results, jobs and ledger, once" {
	two_stores
	same "$(fg-store merge other | tr '\t\n' ' ,')" 'table rows new,observations 3 1,manifests 1 1,'
	fg-store merge other "$STORE"
	is_joined
}

@test "a store that is copied over another joins it" {
	two_stores
	cp -R other/. "$STORE"
	is_joined
	cp -R other/. "$STORE"
	is_joined
}

@test "a sweep that is given a store merges it" {
	two_stores
	: >other/ledger.jsonl && : >"$STORE"/ledger.jsonl
	fg-sweep other
	same "$(runs_in observations) / $(runs_in observations/manifests)" '1 2 3 / 3'
}

@test "what fg-act wrote outlives a copy, and a person's edit of the ledger stays" {
	awk 'BEGIN { print "run\ttime\ttest\tstatus"
		for (i = 10; i < 60; i++) print i "\t2026-06-01T00:" i "\tt\t" (i % 5 == 1 ? "fail" : "pass") }' >rows.tsv
	fg-store add rows.tsv
	fg-stats rows.tsv | fg-classify | fg-gate | fg-act --apply --local --replay
	cp "$STORE"/ledger.jsonl ours && [ -s ours ]
	table '1 linux a pass' | fg-store add --store other
	: >other/ledger.jsonl
	cp -R other/. "$STORE" && fg-store tidy
	cmp ours "$STORE"/ledger.jsonl
	entry 01 edited >"$STORE"/ledger.jsonl && fg-store tidy
	same "$(jq -r .test "$STORE"/ledger.jsonl)" edited
}

@test "a copy of a pruned store takes no old run from the one that it covers" {
	printf '%s\n' run,time,test,status 1,2020-06-01,t,pass 2,2020-06-20,t,pass | fg-store add
	cp -R "$STORE" other
	fg-store prune --store other --before 2020-06-10
	cp -R other/. "$STORE" && fg-store tidy
	same "$(runs_in observations)" '1 2'
}

@test "random additions, compactions, copies and merges leave every row once" {
	RANDOM=7
	for step in $(seq 45); do
		at=s$((RANDOM % 3)) from=s$((RANDOM % 3)) run=$((RANDOM % 12))
		table "$run c t$((RANDOM % 3)) pass" "$run c twin pass" "$run c twin pass" >"$step.tsv"
		fg-store add --store $at "$step.tsv"
		[ -d $from ] && [ $from != $at ] || continue
		case $((RANDOM % 4)) in
		0) fg-store compact --store $at ;;
		1) fg-store merge --store $at $from ;;
		*) cp -R $from/. $at ;;
		esac
	done
	mkdir -p "$STORE"
	for from in s?; do cp -R "$from/." "$STORE"; done
	fg-store add --store direct ./*.tsv
	same "$(stored | sed 's/, /,/g' | tr , '\n' | sort)" "$(stored --store direct | sed 's/, /,/g' | tr , '\n' | sort)"
}

@test "a forgotten run is gone from every file, and neither its input nor a copy brings it back" {
	printf '%s\n' run,commit,test,status,message 1,aaa,t,pass, 2,bbb,t,fail,private >rows.csv
	printf 'run,conclusion\n2,failure\n' >jobs.csv
	fg-store add rows.csv --manifest jobs.csv
	cp -R "$STORE" backup && fg-sweep
	same "$(fg-store forget --run 2 | tr '\t\n' ' ,')" 'table removed,observations 1,manifests 1,'
	same "$(find "$STORE" -name '*.zst' -exec zstd -dc {} + | grep -c private)" 0
	contains "$(fg-store add rows.csv --manifest jobs.csv 2>&1)" 'told to forget'
	cp -R "$STORE" forgot
	fg-store merge backup && cp -R backup/. "$STORE"
	same "$(stored) $(fg-store manifests)" '1  t pass '
	fg-store merge --store backup forgot
	same "$(stored --store backup)" '1  t pass'
	same "$(printf '%s\n' run,commit,test,status 2,ccc,t,pass | new_rows)" 1
}

@test "forget asks which workflow is meant, and refuses a run that is not there" {
	printf '%s\n' workflow,run,test,status ci,1,t,pass nightly,1,t,fail ci,11,t,pass | fg-store add
	refuses 'choose one with --workflow' fg-store forget --run 1
	refuses "holds no run '7'" fg-store forget --run 7
	fg-store forget --run 1 --workflow ci
	same "$(stored)" '1  t fail, 11  t pass'
}

@test "an empty, cut, changed or missing segment is named, stops a sweep, and can be given up" {
	printf 'run,cell,conclusion\n1,linux,success\n2,linux,failure\n' >jobs.csv
	table '1 linux a pass' | fg-store add --manifest jobs.csv -
	table '2 linux a fail' | fg-store add
	fg-store check && cp -R "$STORE" whole
	segment=$(fg-store files | sed 1d)
	for damage in 'is empty' 'is cut short' 'is damaged' 'is missing'; do
		rm -r "$STORE" && cp -R whole "$STORE"
		case $damage in
		*empty) : >"$segment" ;;
		*short) head -c 50 "whole/${segment#"$STORE"/}" >"$segment" ;;
		*damaged) printf x | dd of="$segment" bs=1 seek=60 conv=notrunc ;;
		*missing) rm "$segment" ;;
		esac
		run -1 fg-store check
		contains "$output" "$segment $damage; restore it"
		refuses "$segment $damage" fg-sweep
		[ "$damage" = 'is missing' ] || refuses "$segment is damaged" fg-stats "$segment"
		contains "$(fg-store repair)" "$segment $damage"
		fg-store check
		same "$(stored) / $(runs_in observations/manifests)" '1 linux a pass / 1'
	done
	cp "whole/${segment#"$STORE"/}" "$segment"
	same "$(stored)" '1 linux a pass, 2 linux a fail'
}

@test "a damaged or lost catalog, or a damaged tombstone, is named and mended" {
	table '1 linux a pass' '2 linux a pass' | fg-store add
	fg-store forget --run 2
	for file in "$STORE"/catalog/* "$STORE"/forgotten/*; do
		echo >>"$file"
		run -1 fg-store check
		contains "$output" "$file is damaged"
		refuses "$file is damaged" fg-store add /dev/null
		fg-store repair && fg-store check
	done
	rm -r "$STORE"/catalog
	run -1 fg-store check
	contains "$output" 'has no catalog'
	same "$(stored)" '1 linux a pass'
}
