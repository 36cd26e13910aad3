#!/usr/bin/env bash
# usage: tests/bench/fit.sh [--leave-one-out] BUILD DATA
#
# Fits the model's priors and then fg-judge's weights to the real histories under DATA, and
# rewrites the two files fitted.inc.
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

# fit_without PROJECT: leaves both files, and programs built with them, in the folder $fold.
fit_without() {
	local others=() i
	for ((i = 0; i < ${#pairs[@]}; i += 2)); do
		[ "${pairs[i]}" = "$1" ] || others+=("${pairs[i + 1]}")
	done
	fold=$build/without-$1
	mkdir -p "$fold/stats/priors" "$fold/judge"
	"$build/bench/fit" --without "$1" "${pairs[@]}" >"$fold/stats/priors/fitted.inc"
	make -s BUILD="$build" FOLD="$fold" fold
	PATH=$fold:$PATH tests/bench/fit_calls.py "${others[@]}" >"$fold/weights"
	mv "$fold/weights" "$fold/judge/fitted.inc"
	make -s BUILD="$build" FOLD="$fold" fold
}

if [ -z "$leave_one_out" ]; then
	fit_without none
	cp "$fold/stats/priors/fitted.inc" lib/stats/priors/
	cp "$fold/judge/fitted.inc" lib/judge/
	exit
fi
for project in "${projects[@]}"; do
	fit_without "$project"
	echo "$project"
	for history in "$data/$project"/history*.tsv.xz; do
		PATH=$fold:$build/bin:$PATH tests/bench/replay.py "$history"
	done
	PATH=$fold:$PATH tests/bench/failures.py "$data/$project"/history*.tsv.xz
	PATH=$fold:$PATH tests/bench/fit_calls.py --calibration "$data/$project"/history*.tsv.xz
done
