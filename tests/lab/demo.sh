#!/usr/bin/env bash
# usage: demo.sh DIR
# Runs the lab's flaky suite many times, leaves its reports in DIR, and sweeps them.
set -euo pipefail

[ $# -eq 1 ] || { echo "usage: demo.sh DIR" >&2 && exit 2; }
lab=$(CDPATH='' cd "$(dirname "$0")" && pwd)
runs=${LAB_RUNS:-36}

# Homebrew's pytest has a Python of its own, named on its first line.
find_python() {
	local python own=
	! command -v pytest >/dev/null || own=$(sed -n '1s/^#! *//p' "$(command -v pytest)")
	for python in python3 /usr/bin/python3 "$own"; do
		"$python" -c 'import pytest' 2>/dev/null && echo "$python" && return
	done
	echo "demo: no python3 has pytest; run make setup" >&2
	return 2
}

python=$(find_python)
mkdir -p "$1"
cd "$1"
if [ -n "$(ls -A)" ] && [ ! -e .flakeguard-demo ]; then
	echo "demo: $1 holds other files; name a new or empty folder" >&2
	exit 2
fi
rm -rf reports manifest.tsv report.html .flakeguard
touch .flakeguard-demo

cat >&2 <<END
Running tests/lab/shop under pytest: $runs runs in each of 3 cells.
  Real:    every run and report, a race between threads, and a timeout on a loopback socket.
  Staged:  the cells (all run on this machine), the commits and the dates. A full disk, a file
           locked on Windows and an unexplained failure come by dice. The last commit has a bug.
END
"$python" -B "$lab/run_jobs.py" "$runs"

printf '\n$ fg-sweep --manifest manifest.tsv\n' >&2
fg-sweep --manifest manifest.tsv
fg-report --format html .flakeguard/store/sweeps/latest/act.jsonl >report.html

cat >&2 <<END

Nothing was changed: that was a dry run. To go on from here:
  PATH=$(printf %q "$(dirname "$(command -v fg-sweep)")"):\$PATH; cd $(printf %q "$PWD")
  fg-sweep --all              # the evidence for each verdict
  fg-sweep --apply --local    # quarantine the flakes, in .flakeguard/quarantine/

The report as a page, for your browser: $PWD/report.html
END
