#!/bin/sh
# usage: formula.sh ARCHIVE [URL]
# Prints the Homebrew formula for the archive, which Homebrew will fetch from URL or else from its path.
set -eu

path=$(CDPATH='' cd "$(dirname "$1")" && pwd)/${1##*/}
sum=$(shasum -a 256 <"$1")
jq -Rr --arg path "$path" --arg url "${2-}" --arg sum "${sum%% *}" '
	(if $url == "" then "file://" + ($path | split("/") | map(@uri) | join("/")) else $url end) as $address
	| sub("@URL@"; $address) | sub("@SHA256@"; $sum)' "$(dirname "$0")/flakeguard.rb"
