#!/usr/bin/env bats
# fg-hunt over the lab's whole history, and from a real sweep.

load ../cli/common

@test "the demo ends in a verified patch" {
	run -0 "$ROOT/tests/lab/hunt/demo.sh" demo
	contains "$output" "invariant: failed"
	contains "$output" "the patch of attempt 2 is verified"
}

@test "it starts from the store" {
	"$ROOT/tests/lab/hunt/repository.sh" bills
	cd bills
	good=$(git rev-parse v1) bad=$(git rev-parse main)
	{
		printf 'run\ttime\tcommit\ttest\tstatus\n'
		for day in $(seq 10 30); do printf '%s\t2026-01-%sT00:00:00Z\t%s\tproperties\tpass\n' "$day" "$day" "$good"; done
		for day in $(seq 1 6); do printf '%s\t2026-02-0%sT00:00:00Z\t%s\tproperties\tfail\n' "4$day" "$day" "$bad"; done
	} >../runs.tsv
	fg-sweep ../runs.tsv >/dev/null
	run -0 --separate-stderr fg-hunt --test properties --mock -- sh 'tests/{}.sh'
	same "$(jq -r 'select(.kind == "hunt") | .result + " " + .commit' <<<"$output")" "fixed $(git rev-parse main~11)"
}
