#!/usr/bin/env bash
# usage: repository.sh DIR
# Makes a repository of 30 commits, the first tagged v1: a program that splits a bill, with three checks.
#   tests/shares-add-up.sh   picks a bill at random; since the 19th commit it fails half the time
#   tests/smoke.sh           splits one even bill
#   tests/properties.sh      holds 200 seeded bills to two laws
# If $LAB_DICE names a file with a number in it, the random bills follow from that number.
set -euo pipefail

[ $# -eq 1 ] || { echo "usage: repository.sh DIR" >&2 && exit 2; }
lab=$(CDPATH='' cd "$(dirname "$0")" && pwd)
git init -q "$1"
cd "$1"
git symbolic-ref HEAD refs/heads/main
number=0

# commit SUBJECT: starts a commit, in git fast-import's language.
commit() {
	number=$((number + 1))
	printf 'commit refs/heads/main\ncommitter Lab <lab@example.com> %d +0000\ndata <<END\n%s\nEND\n' \
		$((1767225600 + number * 86400)) "$1"
}

# put PATH TEXT
put() {
	printf 'M 100644 inline %s\ndata <<END\n%s\nEND\n' "$1" "$2"
}

# add_currencies CODE...: a commit for each.
add_currencies() {
	local code
	for code; do
		currencies=$currencies$'\n'$code
		commit "Accept $code"
		put currencies.txt "$currencies"
	done
}

history() {
	local check currencies=EUR
	commit "Split a bill"
	put split.sh "$(<"$lab/split-fair.sh")"
	put currencies.txt "$currencies"
	for check in shares-add-up smoke properties; do
		put "tests/$check.sh" "$(<"$lab/checks/$check.sh")"
	done
	printf 'reset refs/tags/v1\nfrom refs/heads/main\n'
	add_currencies USD GBP CHF CAD AUD NZD SEK NOK DKK PLN CZK RON BGN MXN BRL ARS PEN
	commit "Work out the share once"
	put split.sh "$(<"$lab/split-lossy.sh")"
	add_currencies ZAR INR SGD HKD MYR THB PHP ILS TRY EGP KES
}

history | git fast-import --quiet
git reset -q --hard
