# shellcheck shell=bash disable=SC2016,SC2034,SC2154 # the variables are fg-sweep's, or jq's
# The part of fg-sweep that files the records of fg-screen; see fg-sweep(1).

# add_screened FILE NAME: checks the records and puts them beside those that fg-fetch has copied.
add_screened() {
	local copy=$work/new/screened-$2.jsonl
	fg-gate "$1" >"$copy" || stage_failed fg-gate $?
	[ "$(jq -n 'any(inputs; .kind == "summary" and .screen)' "$copy")" = true ] ||
		die "$1 holds no summary from fg-screen; give the file that its --records wrote"
	# Filing goes by time, so a run that has none takes its file's.
	jq -c --arg time "$(date -u -r "$1" +%Y-%m-%dT%H:%M:%SZ)" '.as_of //= $time' "$copy" >"$copy.dated"
	new_screened+=("$copy.dated")
}

# Keeps the records of all runs in one file. The gate reads it whole, so a flake that a cap, a dry
# run or an error held back comes up again, and one that is filed is known from its ticket.
gather_screened() {
	local new_screened=() path all=$store/screened/all.jsonl
	for path in ${screened[@]+"${screened[@]}"}; do
		add_screened "$path" ${#new_screened[@]}
	done
	for path in "$all" "$store"/screened/new/*.jsonl; do
		[ ! -e "$path" ] || new_screened+=("$path")
	done
	[ ${#new_screened[@]} -gt 0 ] || return 0
	printf '%s\0' "${new_screened[@]}" | xargs -0 cat |
		fg-gate --set-aside="$work/new/wrong-dates" >"$work/new/screened" || stage_failed fg-gate $?
	[ ! -e "$store/tickets.jsonl" ] || cat "$store/tickets.jsonl" >>"$work/new/screened"
	jq -n 'reduce (inputs | select(.screen)) as $record ({};
		if $record.kind == "ticket" then .[$record.tests[0] // ""] |= (. // "")
		elif $record.screen.result == "flake" then .[$record.test] |= ([., $record.as_of] | max)
		else . end)' "$work/new/screened" >"$work/new/flaky"
	jq -ncS --slurpfile flaky "$work/new/flaky" -f "$library/screened.jq" \
		"$work/new/screened" | LC_ALL=C sort -u >"$work/screened.jsonl"
	mkdir -p "$store/screened"
	# Those with wrong dates are kept, since it may be this machine's clock that is wrong.
	LC_ALL=C sort -u "$work/screened.jsonl" "$work/new/wrong-dates" >"$store/screened/.all"
	mv "$store/screened/.all" "$all"
	rm -rf "$store/screened/new"
	[ ! -s "$work/screened.jsonl" ] || screens=$work/screened.jsonl
}

hide_later_screens() {
	[ -n "$screens" ] && [[ " ${stats_flags[*]-}" == *" --as-of="* ]] || return 0
	jq -c --arg end "$(jq -rn 'input.as_of' "$work/stats.jsonl")" 'select(.as_of <= $end)' \
		"$screens" >"$work/new/screened"
	mv "$work/new/screened" "$screens"
}

# One line for the end of the report, unless nothing was due.
tell_of_screens() {
	[ -z "$screens" ] || jq -rn '[inputs | select(.screened and .action != "none")
		| if .action == "review" then "waiting for a place"
		  elif (.outcome // "dry_run") != "dry_run" then .outcome
		  elif .action == "close" then "to close" else "to file" end]
		| group_by(.) | map("\(length) \(.[0])") | join(", ")
		| select(. != "") | "\nScreened flakes: \(.)."' "$records"
}
