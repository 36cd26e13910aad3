# shellcheck shell=bash

# recipe: the commands of flakeguard-scale(7), as the page has them.
recipe() {
	sed -n '/^\.Bd -literal/,/^\.Ed/p' "$ROOT/man/flakeguard-scale.7" | sed -e '/^\./d' -e 's/\\e/\\/g'
}

# follow_recipe FLAG...: on a made-up suite of that shape, it gives the bytes that one process gives.
# Without a file `hosts` it stays on this machine.
follow_recipe() {
	python3 "$ROOT/tests/bench/big_suite.py" --reports reports "$@"
	if [ -f hosts ]; then recipe; else recipe | grep -v sshloginfile; fi >recipe.sh
	bash recipe.sh
	fg-junit2tsv --no-env --layout '{run}/{cell}.xml' reports | cmp - all.tsv
	fg-stats all.tsv | cmp - stats.jsonl
	contains "$(cat stats.jsonl)" '"kind":"test"'
}
