#!/usr/bin/env bats
# fg-backtest on a history whose story is known, and fg-hindsight's arithmetic on a given list.

load common

# Four runs a day in two cells, from 1 to 30 June. "flake" fails every eighth run on Windows or
# Linux, and from the 25th always; "break" fails from the 10th to the 13th.
story() {
	awk 'BEGIN {
		OFS = "\t"
		print "run", "time", "commit", "cell", "test", "status", "message"
		for (run = 0; run < 120; run++)
			for (c = 0; c < 2; c++) {
				day = int(run / 4) + 1
				job = run OFS sprintf("2026-06-%02dT%02d:00:00Z", day, 1 + run % 4 * 6) OFS "c" day OFS (c ? "windows" : "linux")
				print job, "flake", (run % 16 == 2 + 8 * c || day >= 25 ? "fail" OFS "Timeout" : "pass" OFS)
				print job, "break", (day >= 10 && day <= 13 ? "fail" OFS "KeyError" : "pass" OFS)
			}
	}' >history.tsv
}

@test "it replays the life cycle, compares settings, and leaves the project alone" {
	story
	mkdir -p .flakeguard/quarantine tmp
	echo break >.flakeguard/quarantine/ours
	echo 'never-quarantine = *' >timid.ini
	TMPDIR=tmp fg-backtest --json --from 2026-06-09 --every 4 --config /dev/null --config timid.ini history.tsv >records
	same "$(jq -r 'select(.settings == "/dev/null") | .actions[]? | .test + " " + .outcome' records | paste -sd, -)" \
		'flake quarantined,break reported,break closed,flake reported'
	same "$(jq -c 'select(.scope == "total") | [.sweeps, .runs, .red_runs_saved, .breaks_masked, .masked_tests]' records)" \
		$'[6,88,30,48,["flake"]]\n[6,88,0,0,[]]'
	same "$(find .flakeguard tmp -type f)" .flakeguard/quarantine/ours
	same "$(ls tmp)" ''
}

@test "its sweeps decide as the four stages do, whatever the order of the rows" {
	local seed date state=(--quarantine list --ledger ledger.jsonl) settings=(--days 12)
	for seed in 1 2; do
		mkdir "$seed" && cd "$seed"
		# Flakes, breaks and retries in two files and three cells, with a run that spans each midnight.
		awk -v seed="$seed" 'BEGIN {
			srand(seed)
			OFS = "\t"
			print "run", "time", "commit", "cell", "test", "try", "status", "message" >"header"
			print "run", "time", "commit", "cell", "conclusion" >"jobs.tsv"
			for (run = 0; run < 140; run++)
				for (c = 2; c >= 0; c--) {
					hour = run * 6 + 5 + c
					job = run OFS sprintf("2026-06-%02dT%02d:00:00Z", hour / 24 % 30 + 1, hour % 24) OFS "c" run OFS "os" c
					if (hour >= 720) continue
					if (rand() < 0.05) { print job, "success" >"jobs.tsv"; continue }
					for (t = 0; t < 8; t++) {
						failed = t < 4 ? rand() < 0.12 && (t || run < 40) : run > t * 12 && run < t * 12 + 22
						print job, "t" t, 1, failed ? "fail" : "pass", failed ? "Timeout in step " substr("ab", 1 + (t == 1 && run > 70), 1) t : ""
						if (failed && t == 2 && seed == 2) print job, "t" t, 2, "pass", ""
					}
				}
		}' >rows
		{ cat header && sed -n '1,1500p' rows; } >a.tsv
		{ cat header && sed '1,1500d' rows | sort -k5; } >b.tsv
		fg-hindsight --replay --sweeps quick "${settings[@]}" --every 6 --manifest jobs.tsv b.tsv a.tsv >records
		: >list
		for date in $(fg-hindsight --every 6 --manifest jobs.tsv a.tsv b.tsv); do
			mkdir -p "slow/$date"
			fg-stats "${state[@]}" "${settings[@]}" --as-of "$date" --manifest jobs.tsv a.tsv b.tsv | fg-classify |
				fg-gate "${state[@]}" | fg-act "${state[@]}" --apply --local --replay >"slow/$date/act.jsonl" 2>/dev/null
			cp list "slow/$date/quarantine"
			cmp list "quick/$date/quarantine"
		done
		cmp ledger.jsonl quick/.ledger.jsonl
		fg-hindsight --sweeps slow --manifest jobs.tsv a.tsv b.tsv | cmp - records
		same "$(tail -n 1 records | jq '.quarantines > 0 and .issues > 0')" true
		cd ..
	done
}

@test "it reads the store, and prints a table or a page" {
	story
	fg-store add history.tsv
	run -0 fg-backtest --from 2026-06-15 --to 2026-06-24 --every 5
	same "${lines[0]}" 'Of 5 red jobs, 5 would have been explained; no break began.'
	same "${lines[1]}" '2 sweeps from 2026-06-15 to 2026-06-24, as if every proposal had been merged at once'
	contains "$(tr -s ' ' <<<"$output")" 'Red runs saved 5 (100%)'
	contains "$(fg-backtest --format html --from 2026-06-29 | grep 'id="data"')" '"scope":"total"'
	[ ! -e .flakeguard/store/ledger.jsonl ]
}

@test "the calls are marked by what came after them" {
	story
	# The flake fails in its usual way when it breaks on the 25th, though in both cells.
	awk -F'\t' '!($4 == "windows" && $1 >= 96)' history.tsv >one-cell.tsv
	printf '%s\n' run,time,cell,conclusion 70,2026-06-18T13:00:00Z,lint,failure >jobs.csv
	mkdir -p sweeps/2026-06-08
	: >sweeps/2026-06-08/act.jsonl
	fg-hindsight --sweeps sweeps --manifest jobs.csv one-cell.tsv >records
	same "$(tail -n 1 records | jq -c '[.red_jobs, .jobs_explainable, .jobs_explained, .breaks, .breaks_missed, .missed_tests]')" \
		'[63,59,59,2,1,["flake"]]'
	run -0 fg-report --view backtest records
	contains "${lines[0]}" 'of 2 breaks, 1 would have been missed.'
	contains "$output" $'Breaks missed with :\n  - flake'
}

@test "a name in its table or its messages is no command to a CI runner" {
	story
	echo 'max-open = 9' >'###[error]a.ini'
	run -0 fg-backtest --from 2026-06-29 --config './###[error]a.ini' history.tsv
	contains "$output" '### [error]a.ini'
	lacks "$output" '##['
	refuses '### [error]b ##vso [c' fg-backtest '--###[error]b ##vso[c'
}

@test "a run is saved only if each failure is excused in its cell and by its signature" {
	printf '%s\n' run,time,branch,cell,test,try,status,message \
		1,2026-06-01,main,win,t,1,fail,Timeout \
		2,2026-06-03,main,win,t,1,fail,Timeout \
		3,2026-06-04,main,win,t,1,fail,KeyError \
		4,2026-06-05,main,mac,t,1,fail,Timeout \
		5,2026-06-06,main,win,t,1,fail,Timeout 5,2026-06-06,main,win,u,1,fail,Timeout \
		6,2026-06-07,main,win,t,1,fail,Timeout 6,2026-06-07,main,win,t,2,pass, \
		7,2026-06-08,topic,win,t,1,fail,Timeout \
		8,2026-06-09,main,win,t,1,fail,Timeout >history.csv
	mkdir -p sweeps/2026-06-02
	: >sweeps/2026-06-02/act.jsonl
	fg-stats history.csv | jq -r 'select(.test == "u") | "t\tcell=w*\tsignature=\(.signatures[0].signature)"' \
		>sweeps/2026-06-02/quarantine
	same "$(fg-hindsight --sweeps sweeps history.csv | tail -n 1 |
		jq -c '[.runs, .red_runs, .red_runs_saved, .failures, .failures_excused, .breaks_masked, .false_greens]')" \
		'[6,5,2,6,3,2,1]'
}

@test "a group counts as one ticket or one review, and a relapse is counted" {
	story
	mkdir -p sweeps/2026-06-02
	jq -nc '{kind: "test", test: ("a", "b"), action: "issue", outcome: "reported", group: "g-1"},
		{kind: "test", test: "c", action: "quarantine", outcome: "quarantined", reason: "relapse"},
		{kind: "test", test: ("e", "f"), action: "review", group: ("g-2", "g-3")},
		{kind: "test", test: ("g", "h"), action: "review"},
		{kind: "test", test: "d", action: "release", outcome: "released"}' >sweeps/2026-06-02/act.jsonl
	same "$(fg-hindsight --sweeps sweeps history.tsv | tail -n 1 |
		jq -c '[.tickets_opened, .issues, .quarantines, .relapses, .releases, .reviews]')" '[2,1,1,1,1,4]'
}

@test "dates with no new run are left out" {
	printf '%s\n' run,time,test,status 1,2026-06-01T09:00,t,pass 2,2026-06-05T09:00,t,pass 3,2026-06-09,t,pass >history.csv
	same "$(fg-hindsight history.csv | paste -sd' ' -)" '2026-06-02T00:00:00Z 2026-06-06T00:00:00Z'
}

@test "what cannot be replayed is refused with the reason" {
	story
	refuses 'the runs go from 2026-06-01' fg-backtest --from 2027-01-01 history.tsv
	refuses 'one or two settings files' fg-backtest --config a --config b --config c history.tsv
	refuses 'expected text, json or html' fg-backtest --format pdf history.tsv
	refuses '--json or --format' fg-backtest --json --format html history.tsv
	refuses 'not both' fg-backtest --store s history.tsv
	refuses 'expected yes or no' fg-backtest --json=maybe history.tsv
	refuses 'give --store or files' fg-backtest --json=no --format html --store s history.tsv
	refuses "bad value 'often'" fg-backtest --max-open often history.tsv
	cut -f1,3- history.tsv >untimed.tsv
	refuses "no 'time' column" fg-backtest untimed.tsv
	mkdir -p sweeps
	refuses 'holds no sweeps' fg-hindsight --sweeps sweeps history.tsv
	refuses 'name it with --sweeps' fg-hindsight --replay history.tsv
	refuses 'files that it can read again' fg-hindsight --replay --sweeps sweeps <history.tsv
	mkdir sweeps/notes
	refuses 'is not empty' fg-hindsight --replay --sweeps sweeps history.tsv
	refuses "expected a sweep's folder" fg-hindsight --sweeps sweeps history.tsv
}

@test "it finishes on the store as it was, though a writer joins the segments meanwhile" {
	local part
	story
	for part in 2,160 161,320 321,481; do sed -n "1p;${part}p" history.tsv | fg-store add; done
	fg-backtest --every 10 >expected
	# The writer comes when the segments have been listed, and before any is read.
	mkdir bin
	cat >bin/mkdir <<-END
		#!/bin/sh
		case \$* in *sweeps) [ -e joined ] || fg-store compact >joined ;; esac
		exec $(command -v mkdir) "\$@"
	END
	chmod +x bin/mkdir
	PATH=$PWD/bin:$PATH fg-backtest --every 10 | cmp - expected
	[ -e joined ]
	same "$(fg-store files | wc -l | tr -d ' ')" 1
}
