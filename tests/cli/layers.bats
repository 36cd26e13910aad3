#!/usr/bin/env bats
# The structure of lib/: which folder may include which, and that nothing depends on itself.

load common

BUILT=${FG_BUILD:-$ROOT/build}

# Each function below looks at the lib/ in the working folder, and prints what is wrong.

# included_folders: "FOLDER OTHER FILE" for each include of another folder's header.
included_folders() {
	find lib -name '*.[ch]' -exec awk -F '"' '
		function folder(path) { sub(/\/[^\/]*$/, "", path); return path }
		/^#include ".*\/.*\.h"/ && folder($2) != folder(substr(FILENAME, 5)) {
			print folder(substr(FILENAME, 5)), folder($2), FILENAME
		}' {} +
}

# allowed_edges TABLE: "FOLDER OTHER" for each pair in it.
allowed_edges() {
	awk '/^#/ { next } /^[^\t]/ { folder = $1; sub(/:$/, "", folder); $1 = ""; $0 = $0 }
		{ for (i = 1; i <= NF; i++) print folder, $i }' "$1"
}

# wrong_includes TABLE
wrong_includes() {
	included_folders | awk '
		NR == FNR { allowed[$0] = 1; next }
		{ used[$1 " " $2] = 1 }
		!(($1 " " $2) in allowed) { print $3 " may not include " $2 }
		END { for (edge in allowed) if (!(edge in used)) print "no longer needed: " edge }' <(allowed_edges "$1") -
}

# circles: of the pairs on standard input.
circles() {
	{ tsort >/dev/null || true; } 2>&1
}

# calls OBJECT...: "CALLER CALLEE" for each object that uses a name which another defines.
calls() {
	nm -APg "$@" | awk '
		$3 == "U" { uses[$1 " " $2] = 1; next }
		{ defined_in[$2] = $1 }
		END { for (use in uses) { split(use, part, " "); if (part[2] in defined_in) print part[1], defined_in[part[2]] } }'
}

# compile_headers: all in one file, where a name with two meanings is an error.
compile_headers() {
	# shellcheck disable=SC2046 # a list of flags
	(cd lib && find . -name '*.h' | LC_ALL=C sort | sed 's/.*/#include "&"/') |
		cc -std=c11 -D_XOPEN_SOURCE=700 -D_DEFAULT_SOURCE -Werror -fsyntax-only -Ilib \
			$(pkg-config --cflags libxml-2.0 libcjson libarchive libcurl libpcre2-8) -x c - 2>&1
}

@test "a folder includes exactly those that layers.txt lists, and they form no circle" {
	cd "$ROOT"
	same "$(wrong_includes tests/cli/layers.txt)" ""
	same "$(allowed_edges tests/cli/layers.txt | circles)" ""
}

@test "no files call each other in a circle" {
	local objects
	objects=$(cd "$ROOT" && find lib -name '*.c' | sed 's/c$/o/')
	cd "$BUILT/obj"
	# shellcheck disable=SC2086 # a list of files
	calls $objects >"$BATS_TEST_TMPDIR/calls"
	[ -s "$BATS_TEST_TMPDIR/calls" ]
	same "$(circles <"$BATS_TEST_TMPDIR/calls")" ""
}

@test "all headers compile together" {
	cd "$ROOT"
	compile_headers
}

@test "only five programs can use the network" {
	local program online=
	for program in "$ROOT"/bin/*.c; do
		program=$(basename "$program" .c)
		if nm -u "$BUILT/bin/$program" | grep -qE 'curl_(easy|multi)_perform'; then
			online+=" $program"
		fi
	done
	same "$online" ' fg-act fg-ask fg-blame fg-explain fg-fetch'
}

@test "the checks notice a wrong include, a stale line, a circle and a name with two meanings" {
	mkdir -p lib/low lib/high/deep
	printf '#include "high/deep/b.h"\nstruct twice { int a; };\n' >lib/low/a.h
	printf '#pragma once\nstruct twice { long b; };\n' >lib/high/deep/b.h
	printf 'high/deep: low\n' >table
	same "$(wrong_includes table)" 'lib/low/a.h may not include high/deep
no longer needed: high/deep low'
	run ! compile_headers
	contains "$output" redefinition

	printf 'low:\n\thigh/deep\n' >>table
	contains "$(allowed_edges table | circles)" high/deep

	echo 'void b(void); void a(void) { b(); }' >a.c
	echo 'void a(void); void b(void) { a(); }' >b.c
	cc -c a.c b.c
	contains "$(calls a.o b.o | circles)" b.o
}
