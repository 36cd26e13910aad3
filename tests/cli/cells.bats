#!/usr/bin/env bats
# What paths say when no layout does: the cells of a matrix, and packages that share a test id.

load common

# report PATH RUN [FAILS]: two tests, of which test_a fails if FAILS is not empty.
report() {
	mkdir -p "${1%/*}"
	printf '<testsuite timestamp="2026-06-%02dT10:00:00"><testcase classname="t" name="test_a">%s</testcase><testcase classname="t" name="test_b"/></testsuite>' \
		"$2" "${3:+<failure message=\"Timeout\"/>}" >"$1"
}

# matrix PATTERN CELL...: five runs, in which the last cell always fails.
matrix() {
	local run cell path
	rm -rf r
	for run in 8 9 10 11 12; do
		for cell in "${@:2}"; do
			path=${1//RUN/$run}
			report "r/${path//CELL/$cell}" "$run" "$([ "$cell" != "${!#}" ] || echo fails)"
		done
	done
}

# The number of runs, then the rows and failures of each cell.
shape() {
	fg-junit2tsv "$@" 2>err | pick run,cell,status | awk -F '|' '!runs[$1]++ { count++ } !rows[$2]++ { cells[++n] = $2 }
		{ failed[$2] += $3 == "fail" }
		END { printf "%d", count; for (i = 1; i <= n; i++) printf " %s:%d:%d", cells[i], rows[cells[i]], failed[cells[i]] }'
}

stored() {
	zstd -dc .flakeguard/store/observations/*.tsv.zst
}

# packages: 28 runs. In billing, test_a is flaky; in shop, which runs less often, it is broken.
packages() {
	local run
	for run in {1..28}; do
		report "r/$run/linux/billing/junit.xml" "$run" "$( ((run % 4 != 1)) || echo fails)"
		((run % 3)) || report "r/$run/linux/shop/junit.xml" "$run" fails
	done
	fg-junit2tsv --layout '{run}/{cell}' r >h.tsv
}

@test "cells are found in any ordinary arrangement" {
	for pattern in RUN/CELL.xml RUN/CELL/junit.xml CELL/RUN.xml CELL/RUN/build/test-results/junit.xml \
		junit-CELL-RUN.xml run-RUN/test-results-CELL-99100RUN/junit.xml topicRUN/CELL.xml; do
		matrix "$pattern" mysql pg sqlite
		same "$pattern: $(shape r)" "$pattern: 5 mysql:10:0 pg:10:0 sqlite:10:5"
	done
	contains "$(cat err)" '15 reports counted as 5 runs of 3 cells'
	matrix RUN/CELL/junit.xml 18 20
	same "$(shape r)" '5 18:10:0 20:10:5'
	matrix CELL/RUN.xml linux/3.9 linux/3.12 windows-2022/3.12
	same "$(shape r)" '5 linux-3.9:10:0 linux-3.12:10:0 windows-2022-3.12:10:5'
	matrix RUN/CELL/junit.xml linux windows
	same "$(shape r/9)" '1 linux:2:0 windows:2:1'
	for run in r/*; do tar -czf "$run.tgz" -C "$run" . && rm -r "$run"; done
	same "$(shape r)" '5 linux:10:0 windows:10:5'
}

@test "runs, copies and the parts of one job are no cells" {
	matrix RUN/junit.xml any
	same "$(shape r)" '5 :10:5'
	cp -R r copy
	same "$(shape r copy)" '5 :10:5'
	for run in r/*; do sed 's/"t"/"u"/g' "$run/junit.xml" >"$run/e2e.xml"; done
	same "$(shape r)" '5 :20:10'
	rm -r r
	report r/monday/junit.xml 1 && report r/tuesday/junit.xml 2
	same "$(shape r)" '2 :4:0'
}

@test "a store counts each report once as the guess at its cell improves" {
	for cells in linux 'linux windows' 'linux/3.9 linux/3.12 windows/3.12'; do
		# shellcheck disable=SC2086
		matrix RUN/CELL/junit.xml $cells broken/3.12
		[ "$cells" != linux ] || rm -r r/*/broken
		fg-junit2tsv r >h.tsv
		fg-store add h.tsv
		same "$(stored | pick cell,status | grep -v ^cell | sort | uniq -c)" "$(pick cell,status <h.tsv | sort | uniq -c)"
	done
}

@test "packages that share an id are tests of their own, but a package that moved is one" {
	packages
	fg-store add h.tsv
	stored >all.tsv
	same "$(fg-stats all.tsv | jq -c 'select(.test) | [.test, .failures]' | sort | xargs)" \
		'[t::test_a[in billing],7] [t::test_a[in shop],9]'
	for _ in written read; do
		same "$(fg-stats --days 20 --cache cache all.tsv)" "$(fg-stats --days 20 all.tsv)"
	done
	rm -r r/{1..14}/linux/shop r/{15..28}/linux/billing 2>/dev/null || true
	same "$(fg-junit2tsv --layout '{run}/{cell}' r | fg-stats | jq -r 'select(.test) | .test')" t::test_a
}

@test "a suite's name tells packages apart, but workers that pass a test between them are none" {
	for run in 1 2 3 4 5 6; do
		report "r/$run/junit.xml" "$run" fails
		sed "s/<testsuite/& name=\"api$((run % 2))\"/" "r/$run/junit.xml" >suite.xml && mv suite.xml "r/$run/junit.xml"
		report "w/$run/rspec$((run % 2)).xml" "$run" fails
		sed 's/"t"/"u"/g; s/<failure[^>]*>//' "w/$run/rspec$((run % 2)).xml" >"w/$run/rspec$((1 - run % 2)).xml"
	done
	same "$(fg-junit2tsv r | fg-stats | jq -r '.test | values' | xargs)" 't::test_a[in api0] t::test_a[in api1]'
	same "$(fg-junit2tsv --layout '{run}' w | fg-stats | jq -r '.test | values')" t::test_a
}

@test "one package's quarantine does not excuse the other's failure" {
	packages
	echo README >changed
	printf 't::test_a[in billing]\nt::test_a\n' >list
	verdict() {
		report "$1" 29 fails
		fg-test --reports "$1" --history h.tsv --changed changed --quarantine list --quarantine-reruns 0 \
			--min-test-share 0 --json -- sh -c "touch $1; exit 1" 2>/dev/null | jq -rs '.[0].screen.verdict'
	}
	same "$(verdict packages/billing/junit.xml)" green
	same "$(verdict packages/shop/junit.xml)" red
	same "$(verdict ./junit.xml)" red
}

@test "one run's numbered folder holds cells, whatever they are called" {
	report r/17/sqlite.xml 8
	report r/17/mysql.xml 8 fails
	same "$(shape r/17)" '1 mysql:2:1 sqlite:2:0'
	report r/17/mysql.xml 9 fails
	same "$(shape r/17)" '2 :4:1'
}
