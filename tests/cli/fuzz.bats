#!/usr/bin/env bats
# A finding of `make fuzz` is kept among its harness's seeds, which are replayed here.

load common

@test "every harness passes its seeds and its past findings" {
	[ "$(uname)" = Linux ] || skip "the harnesses need Linux"
	harnesses=${FG_BUILD:-$ROOT/build}/harness
	[ -d "$harnesses" ] || skip "run make harnesses"
	for source in "$ROOT"/tests/fuzz/*.c; do
		name=$(basename "$source" .c)
		"$harnesses/$name" "$ROOT/tests/fuzz/seeds/$name"/* >/dev/null
	done
}
