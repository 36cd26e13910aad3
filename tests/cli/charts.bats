#!/usr/bin/env bats
# The keys of fg-stats that the page draws.

load common
load history

@test "the grids share their axes, and mark each kind of result" {
	add t .Ffs-a cell=b
	add t 6. cell=a
	add u 6. cell=b
	stats
	record summary '.grid | [.runs[].run], .cells, .jobs' \
		'["1","2","3","4","5","6"] ["a","b"] ["..",".F","..","..","..",".F"]'
	record t '.grid | .cells, .rows, .more_cells' '[1,0] [".Fxs x","......"] null'
}

@test "weeks start on Monday, and a test's add up to its counts" {
	add t 6.F.F13.F cell=a
	add u 8.F14. cell=b
	stats
	record summary '.trend[] | .time[:10], (.runs, .jobs | "\(.passed)/\(.total)"), .failing_tests' \
		'2025-12-29 6/7 13/14 1 2026-01-05 13/14 26/28 2 2026-01-12 1/2 3/4 1'
	record test .by_week '1/7 1/14 1/2 0/7 1/14 0/2'
}

@test "the example is a red run of the usual size that names its tests" {
	add 't%' F.FF. tests=5 cell=a
	add t1 F.F.. cell=b
	add t1 F..F. cell=c
	rows - F from=6 cell=a conclusion=failure >manifest
	stats --manifest manifest
	record summary '.example_run | .run, (.cells[] | .cell, .red, .tests, .more_tests)' \
		'4 a true ["t1","t2","t3"] 2 b false null null c true ["t1"] null'
}

@test "green runs without any set of tests, from red_jobs, are those that the rows give" {
	awk 'function chance(share) { return (seed = seed * 16807 % 2147483647) % 1000 < share * 1000 }
		BEGIN {
			seed = 7; OFS = "\t"
			print "run", "attempt", "cell", "test", "try", "status"
			for (run = 1; run <= 120; run++)
				for (cell = 0; cell < 3; cell++)
					for (attempt = 1; attempt == 1 || chance(0.1); attempt++)
						for (test = 0; test < 4; test++)
							for (try = 1; try == 1 || (failed && chance(0.4)); try++) {
								failed = chance(0.05 + 0.07 * test)
								print run, attempt, cell, test, try, failed ? "fail" : "pass"
							}
		}' >history
	printf 'run\tcell\tconclusion\n' >manifest
	printf '%s\tbuild\tfailure\n' 10 20 30 >>manifest
	stats --manifest manifest
	counted=$(awk 'NR > 1 { last[$1 " " $2 " " $3 " " $4] = $6 }
		END {
			for (set = 0; set < 16; set++) {
				split("", red); red[10]; red[20]; red[30]; green = 120
				for (key in last)
					if (split(key, part, " ") && last[key] == "fail" && int(set / 2 ^ part[4]) % 2 == 0)
						red[part[1]]
				for (run in red) green--
				print green
			}
		}' history)
	same "$(jq -s '.[0].red_jobs as $red | range(16) as $set
		| [.[] | select(.kind == "test" and ($set / pow(2; .test | tonumber) | floor) % 2 == 1)
			| .red_jobs / " " | .[] / "-" | map(tonumber) | range(.[0]; .[-1] + 1)] as $theirs
		| [$red.by_run[] / " " | select(all(. / ":" | map(tonumber) | . as [$job, $tests]
			| $tests > 0 and $tests == ($theirs | map(select(. == $job)) | length)))]
		| $red.runs.passed + length' records)" "$counted"
	same "${counted##*$'\n'}" 117
}

@test "the keys stay small for thousands of cells, runs and failures" {
	awk 'BEGIN {
		print "run\tcell\ttest\tstatus"
		for (run = 1; run <= 2400; run++) {
			print run "\tlong\talternate\t" (run % 2 ? "fail" : "pass")
			for (cell = 0; run > 2397 && cell < 2100; cell++)
				print run "\tc" cell "\talways\tfail"
		}
	}' >history
	stats
	record summary '.grid | .runs, .cells, .jobs[0] | length' '90 2000 2000'
	record always '(.grid | (.rows | length), .more_cells), (.red_jobs | length < 50)' '24 1976 true'
	record alternate '.red_jobs / " " | length' 1000
}

@test "neither a model nor the ledger is given them" {
	add t "$FLAKE" cell=a
	fg-sweep --store store --apply --local --replay history >/dev/null 2>&1
	cat store/sweeps/2*/gate.jsonl >records
	record t '.action, .grid.rows[0][:16], .by_week[:8], .red_jobs[:7]' 'quarantine .....F.........F 1/7 1/14 5 15 23'
	{ fg-ask --show --all notes records && cat store/ledger.jsonl; } >told
	contains "$(cat told)" '"messages"'
	run -1 grep -E 'grid|by_week|red_jobs|1/7 1/14|5 15 23' told
}
