#!/usr/bin/env bash
# usage: demo.sh DIR
# Makes the lab's repository in DIR, and hunts its flaky regression with the mock for a model.
set -euo pipefail

[ $# -eq 1 ] || { echo "usage: demo.sh DIR" >&2 && exit 2; }
lab=$(CDPATH='' cd "$(dirname "$0")" && pwd)
mkdir -p "$1"
cd "$1"
if [ -n "$(ls -A)" ] && [ ! -e .flakeguard-demo ]; then
	echo "demo: $1 holds other files; name a new or empty folder" >&2
	exit 2
fi
rm -rf bills found
touch .flakeguard-demo
"$lab/repository.sh" bills
export LAB_DICE=$PWD/dice
echo "${LAB_SEED:-2026}" >"$LAB_DICE"
cp "$lab/answers.jsonl" .
cd bills

cat >&2 <<'END'
One of 30 commits made a test fail half the time.
  Real:    the repository, the search, every run of a test and every verdict.
  Staged:  no model is asked. The mock replays two answers, of which the first is shallow.
           The test's random bills are seeded.

$ fg-hunt --good v1 --bad main --out ../found --mock-answers ../answers.jsonl \
    --smoke 'sh tests/smoke.sh' --invariant 'sh tests/properties.sh' -- sh tests/shares-add-up.sh
END
fg-hunt --good v1 --bad main --out ../found --mock-answers ../answers.jsonl \
	--smoke 'sh tests/smoke.sh' --invariant 'sh tests/properties.sh' -- sh tests/shares-add-up.sh >/dev/null
printf '\n$ cat %q\n' "${PWD%/*}/found/fix.patch" >&2
cat ../found/fix.patch
printf '\nTo see the hunt run by run, open %s\n' "${PWD%/*}/found/timeline.html" >&2
