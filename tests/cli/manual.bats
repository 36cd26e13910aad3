#!/usr/bin/env bats
# The manual against the programs as they were built.

load common

BUILT=${FG_BUILD:-$ROOT/build}

# From the sources, so that neither a stale program nor a missing one goes unnoticed.
programs() {
	for source in "$ROOT"/bin/fg-*.c "$ROOT"/pipelines/fg-*.sh; do
		[ -e "$source" ] && basename "${source%.*}"
	done
}

# undocumented PAGE: the long flags of the help on standard input that the page lacks.
undocumented() {
	sed -nE '/^example/q; s/^ +(-[a-zA-Z], )?--([a-z0-9-]+).*/\2/p' | while read -r flag; do
		case $flag in
		help | version | config | print-config) pages=("$1" "$ROOT/man/flakeguard.7") ;;
		*) pages=("$1") ;;
		esac
		grep -qsE "^\.(.* )?Fl (-[a-z0-9-]+ , )*-$flag( |\$)" "${pages[@]}" || echo "${1##*/} lacks --$flag"
	done
}

# dangling PAGE...: the pages of ours that these refer to and that do not exist.
dangling() {
	sed -nE 's/^\.(.* )?Xr ((fg-|flakeguard)[a-z0-9-]*) ([0-9]).*/\2.\4/p' "$@" | sort -u |
		while read -r page; do
			[ -f "$ROOT/man/$page" ] || echo "$page"
		done
}

network_symbols() {
	nm -u "$1" | grep -E ' _?(curl_|SSL_|BIO_.*connect|xmlNano|(socket|connect|sendto|getaddrinfo|gethostbyname)(@|$))' || true
}

@test "every program has a page with examples and exit statuses" {
	[ -n "$(programs)" ]
	for program in $(programs); do
		page=$(cat "$ROOT/man/$program.1")
		for part in ".Nm $program" ".Sh EXAMPLES" ".Sh EXIT STATUS"; do
			contains "$page" "$part"
		done
	done
}

@test "every program answers --help with an example, and --version" {
	version=$(sed -n 's/^VERSION = //p' "$ROOT/Makefile")
	for program in $(programs); do
		run -0 "$BUILT/bin/$program" --help
		contains "${lines[0]}" "usage: $program"
		contains "$(sed -n '/^example/,/^$/p' <<<"$output")" "$program"
		run -0 "$BUILT/bin/$program" --version
		same "$output" "$program (FlakeGuard) $version"
	done
}

@test "every flag in a program's help is in its page" {
	same "$(for program in $(programs); do
		"$program" --help | undocumented "$ROOT/man/$program.1"
	done)" ""
}

@test "every setting is in flakeguard-config(5)" {
	[ -s "$BUILT/gen/settings.txt" ]
	same "$(while read -r _ key _; do
		grep -qE "^\.It (.* )?-?$key( |\$)" "$ROOT/man/flakeguard-config.5" || echo "$key"
	done <"$BUILT/gen/settings.txt")" ""
}

@test "every column is in flakeguard-observations(5)" {
	columns=$(grep -oE '\{ "[a-z]+", (true|false)' "$ROOT/lib/records/observation.c" | cut -d'"' -f2)
	contains "$columns" conclusion
	for column in $columns; do
		grep -qx ".It Cm $column" "$ROOT/man/flakeguard-observations.5" || same "" "$column"
	done
}

@test "every page of ours that is referred to exists" {
	same "$(dangling "$ROOT"/man/*.[157])" ""
}

@test "every file that the README links to exists" {
	links=$(grep -oE '(\]\(|src=")[^)":]+[)"]' "$ROOT/README.md" | sed -E 's/^(\]\(|src=")//; s/.$//')
	contains "$links" man/report.png
	cd "$ROOT"
	xargs ls <<<"$links"
}

@test "flakeguard(7) maps every page" {
	cd "$ROOT/man"
	same "$(for page in fg-*.1 flakeguard-*.[57]; do
		grep -qx ".It Xr ${page%.*} ${page##*.}" flakeguard.7 || echo "$page"
	done)" ""
}

@test "fg-stats, fg-classify and fg-gate hold no network code" {
	for program in fg-stats fg-classify fg-gate; do
		contains "$(nm -u "$BUILT/bin/$program")" cJSON_
		same "$(network_symbols "$BUILT/bin/$program")" ""
	done
}

@test "these checks notice a missing flag, a missing page and network code" {
	printf '.It Fl -days-ago\n.Xr fg-absent 1 ,\n.Xr grep 1\n' >page.1
	same "$(printf '  -d, --days N  how long\n' | undocumented page.1)" "page.1 lacks --days"
	same "$(dangling page.1)" fg-absent.1
	printf '#include <sys/socket.h>\nint f(void) { return connect(-1, 0, 0); }\n' >online.c
	"${CC:-cc}" -c online.c
	contains "$(network_symbols online.o)" connect
}
