#!/usr/bin/env bats
# The cache of old observations changes how much is read, and nothing that is said.

load common

setup() {
	common_setup
	export FLAKEGUARD_NOW=2026-07-01
}

# history SEED: 60 runs, one a day, in files part-NN.tsv, with a little of all that a history can hold.
history() {
	rm -f part-*.tsv
	awk -v seed="$1" '
	function draw(n) { seed = (seed * 16807 + 11) % 2147483647; return int(seed / 7) % n }
	function row(test, status, try, source) {
		print job, test, status, try, source, "f" draw(2), (status == "fail" ? message " " draw(99) : "") >file
	}
	BEGIN {
		OFS = "\t"
		columns = "run\ttime\tbranch\tcommit\tcell\tattempt\tfork"
		print columns, "conclusion" >"jobs.tsv"
		for (i = 0; i < 10; i++)
			print columns, "test", "status", "try", "source", "file", "message" >sprintf("part-%02d.tsv", i)
		sampled = seed % 3 == 0
		for (run = 0; run < 60; run++) {
			time = draw(30) ? 1775000000 + run * 86400 : draw(2) ? "1970-01-02" : "2099-01-01"
			branch = draw(5) ? "main" : "pr/" draw(3)
			outage = outage ? draw(2) : !draw(12)
			for (cell = 0; cell < (run < 25 ? 3 : 2); cell++)
				for (attempt = 1; attempt == 1 || (attempt == 2 && !draw(8)); attempt++) {
					job = run OFS time OFS branch OFS "c" int(run / 2) OFS "os" cell OFS attempt OFS (draw(40) ? "" : 1)
					silent = sampled && !outage && draw(2)
					if (sampled) print job, (silent ? "success" : "failure") >"jobs.tsv"
					file = sprintf("part-%02d.tsv", draw(25) ? run / 6 : draw(10))
					for (test = 0; test < 30 && !silent; test++) {
						if ((test == 28 && run > 20) || (test == 29 && run <= 20) || (test > 24 && !draw(3))) continue
						failed = (outage && attempt == 1 && test < 20) || (test < 3 && !draw(9)) || (test == 21 && run > 30)
						failed = failed || (test == 22 && run > 12 && run < 25 && cell == 2)
						message = outage ? "ConnectionError" : draw(2) ? "KeyError" : "Timeout"
						row("suite::test_" test, failed ? "fail" : draw(15) ? "pass" : "skip", 1, test == 26 && draw(4) ? "cached" : "")
						if (failed && !sampled && !draw(5)) row("suite::test_" test, "pass", 2, draw(2) ? "" : "isolated")
					}
				}
		}
	}'
}

@test "random histories give the same records and warnings with it, whatever the window" {
	local seed flags
	echo suite::test_28 >list
	for seed in $(seq "${FG_SEEDS:-9}"); do
		history "$seed"
		for flags in '--days 10' '--days 25 --quarantine list' '--days 7 --all' '--days 9 --as-of 2026-05-05' '--days 0'; do
			# shellcheck disable=SC2086
			set -- $flags --manifest jobs.tsv part-*.tsv
			fg-stats "$@" >plain 2>plain.said || echo refused >>plain
			fg-stats --cache cache "$@" >cached 2>cached.said || echo refused >>cached
			cmp plain cached || same "seed $seed, $flags" 'no difference'
			same "$(<cached.said)" "$(<plain.said)"
		done
		[ "$(find cache -type f | wc -l)" -ge 7 ]
	done
}

@test "a date that the clock has caught up with counts, and one that it is now behind does not" {
	local now
	history 1
	FLAKEGUARD_NOW=2026-05-01 fg-stats --days 5 --cache cache part-*.tsv >/dev/null
	for now in 2026-07-01 2099-01-02 2026-04-12; do
		export FLAKEGUARD_NOW=$now
		same "$(fg-stats --days 5 --cache cache part-*.tsv 2>&1)" "$(fg-stats --days 5 part-*.tsv 2>&1)"
	done
}

@test "whole entries are kept, damaged ones rebuilt, and those of changed or absent files removed" {
	local entries
	history 2
	fg-stats --days 10 --cache cache part-*.tsv >expected
	cp -R cache whole
	entries=(cache/*)
	ln "${entries[4]}" kept
	: >"${entries[0]}"
	printf x | dd of="${entries[1]}" bs=1 seek=100 conv=notrunc 2>/dev/null
	cp "${entries[3]}" "${entries[2]}"
	fg-stats --days 10 --cache cache part-*.tsv | cmp - expected
	diff -r cache whole
	[ kept -ef "${entries[4]}" ]

	echo mine >cache/notes.stats
	echo 'cut short' >>part-00.tsv
	refuses part-00.tsv fg-stats --days 10 --cache cache part-*.tsv
	fg-stats --days 0 --cache cache <part-09.tsv >/dev/null
	same "$(ls cache)" notes.stats
}

@test "a sweep keeps it in the store, and its readers say the same without it" {
	local part
	history 4
	for part in part-*.tsv; do fg-store add "$part" >/dev/null; done
	fg-sweep --days 10 >/dev/null
	fg-sweep --days 10 >/dev/null
	cd .flakeguard/store
	[ -n "$(ls index/stats)" ]
	fg-cause --store . sweeps/latest/gate.jsonl >../../similar
	grep -q '"similar"' ../../similar
	rm -r index/stats
	fg-cause --store . sweeps/latest/gate.jsonl | cmp - ../../similar
	sweeps/latest/replay stats | cmp - sweeps/latest/stats.jsonl
	[ ! -e index/stats ]
}

sha256() {
	python3 -c 'import hashlib, sys; print(hashlib.sha256(sys.stdin.buffer.read()).hexdigest())'
}

# forge ENTRY [FORMAT]: bytes that are no pack, under the right checksum. They begin with a time in 2026.
forge() {
	local version sum
	version=$(fg-stats --version | awk '{ print $NF }')
	printf '\200\200\200\320\006' | zstd -q >body
	sum=$(printf '%s %s /%s %s' "$version" "${2-$(grep -o 'FG_PACK_FORMAT = [0-9]*' "$ROOT/lib/stats/history/pack.h" | tr -dc 0-9)}" "${1##*/}" "$(sha256 <body)" | sha256)
	{ printf %s "$sum" && cat body; } >"$1"
}

@test "an entry that we did not write is refused, and a screen passes over one that the change edits" {
	local entries
	history 5
	fg-sweep --days 10 part-*.tsv >/dev/null
	entries=(.flakeguard/store/index/stats/*)
	printf 'run\ttest\tstatus\n99\tsuite::test_1\tpass\n' >run.tsv
	# Format 1 held signatures of version 1 alone, and is never opened.
	forge "${entries[0]}" 1
	run fg-screen --changed /dev/null run.tsv
	contains "$output" 'only 1 test ran, where 26 usually do'
	forge "${entries[0]}"
	refuses 'remove the cache' fg-screen --changed /dev/null run.tsv
	echo "${entries[0]}" >changed
	run fg-screen --changed changed run.tsv
	contains "$output" 'only 1 test ran, where 26 usually do'
}
