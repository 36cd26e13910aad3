#!/usr/bin/env bash
# usage: tests/bench/fit.sh [--leave-one-out] BUILD DATA
#
# Fits the priors to the real histories under DATA, and rewrites lib/stats/priors/fitted.inc.
# With --leave-one-out it changes nothing. For each project it fits to the others alone, and scores
# programs built with that fit on the project's own histories. See flakeguard-benchmarks(7).
set -euo pipefail
leave_one_out=
if [ "${1:-}" = --leave-one-out ]; then
	leave_one_out=1
	shift
fi
[ $# = 2 ] || { sed -n '2s/^# //p' "$0" >&2; exit 2; }
mkdir -p "$1"
build=$(cd "$1" && pwd) data=$(cd "$2" && pwd)
cd "$(dirname "$0")/../.."
projects=(dask-distributed apache-ozone postgresql-operator gap-packages)
pairs=()
for project in "${projects[@]}"; do
	for history in "$data/$project"/history*.tsv.xz; do
		pairs+=("$project" "$history")
	done
done
make -s BUILD="$build" all "$build/bench/fit"

if [ -z "$leave_one_out" ]; then
	"$build/bench/fit" "${pairs[@]}" >"$build/fitted.inc"
	cp "$build/fitted.inc" lib/stats/priors/fitted.inc
	exit
fi
for project in "${projects[@]}"; do
	fold=$build/without-$project
	mkdir -p "$fold/stats/priors"
	"$build/bench/fit" --without "$project" "${pairs[@]}" >"$fold/stats/priors/fitted.inc"
	make -s BUILD="$build" FOLD="$fold" fold
	for history in "$data/$project"/history*.tsv.xz; do
		printf '%s\t' "${history#"$data"/}"
		PATH=$fold:$build/bin:$PATH tests/bench/replay.py "$history"
	done
done
