# shellcheck shell=bash
# The pages that tests/page/timeline.checks.js reads, from real hunts, searches and backtests.
# Those in the folder `more` are spared the audit, which is slow.

# hunted [FLAG]...: the records of a hunt among the lab's last commits, whatever its result.
hunted() {
	(cd bills && fg-hunt --good main~15 --bad main~8 --out ../found "$@" 2>/dev/null) || :
}

hunt_pages() {
	local lab=$ROOT/tests/lab/hunt target=(-- sh tests/shares-add-up.sh)
	local -x LAB_DICE=$PWD/dice
	"$lab/repository.sh" bills
	echo 2026 >dice
	hunted --max-runs 4 "${target[@]}" >/dev/null
	cp found/timeline.html more/spent.html
	fg-report --format html found/bisect.log >more/unfinished.html
	hunted --mock-answers "$lab/answers.jsonl" --invariant 'sh tests/properties.sh' "${target[@]}" >hunt.jsonl
	cp found/timeline.html hunt.html
	hunted "${target[@]}" >/dev/null
	cp found/timeline.html more/no-model.html
	rm -r found
	hunted --good main~9 -- false >/dev/null
	cp found/timeline.html more/no-culprit.html
	rm -r found
	hunted --good main~12 --bad main~10 --setup "[ \$(git rev-parse HEAD) != $(git -C bills rev-parse main~11) ]" \
		-- grep -q left split.sh >/dev/null
	cp found/timeline.html more/untestable.html
}

backtest_pages() {
	rows wobbly "${FLAKE}5.F6F" cell=linux >replayed
	echo 'never-quarantine = *' >timid.ini
	fg-backtest --json --from 2026-01-24 --every 5 --config /dev/null --config timid.ini replayed >backtest.jsonl
	fg-report --format html backtest.jsonl >more/backtest.html
}

timeline_pages() {
	mkdir more
	hunt_pages
	backtest_pages
	jq -c --arg bad '</script><img src=x onerror=alert(1)>' 'walk(if type != "object" then . else
		reduce ("subject", "how", "message", "output", "diff", "why", "explanation", "patch", "settings") as $key
			(.; if has($key) then .[$key] = $bad + "w" * 80 else . end)
		| if .masked_tests then (.masked_tests, .missed_tests) = [$bad] else . end end)' backtest.jsonl hunt.jsonl |
		fg-report --format html >hostile-timeline.html
}
