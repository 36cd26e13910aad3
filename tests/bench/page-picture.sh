#!/usr/bin/env bash
# usage: page-picture.sh HISTORY
# Makes man/report.png from dask's 2024 history. It needs pngquant, and looks best with the font Inter.
set -euo pipefail
here=$(dirname "$0") scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

fg-sweep --store "$scratch/store" --as-of 2024-04-20T23:59:59Z --format html \
	--run-url 'https://github.com/{repo}/actions/runs/{run}' "$1" >"$scratch/page.html"
node "$here/page.js" "$scratch/page.html" "$scratch/page.png"
pngquant --nofs --strip --speed 1 128 - <"$scratch/page.png" >"$here/../../man/report.png"
