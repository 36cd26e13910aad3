#!/usr/bin/env bash
# The store's last week, set against the week before; see fg-digest(1).
program=fg-digest
# shellcheck source=pipelines/preamble.sh
. @PREAMBLE@
PATH=$programs:$PATH
# shellcheck source=pipelines/lib/remote.sh
. "$library/remote.sh"

inputs=() act_flags=() as_of_flags=() weeks=()
format=markdown quarantine='' repo=''

help() {
	cat <<'END'
usage: fg-digest [options]
Print a short report of the store's last week: what is new, relapsed, fixed or
released, and what needs a person. It can keep that in one issue.

  --store DIR             the history (.flakeguard/store)
  --remote REMOTE         pull it first: a folder, git:URL or rclone:TARGET
  --quarantine PATH       the quarantine list (.flakeguard/quarantine, or as fetched)
  --format NAME           markdown, or a payload for curl: slack or teams (markdown)
  --as-of TIME            the end of the week (the newest result)
  --overdue-days N        so many days in quarantine are too long (30)
  --repo OWNER/NAME       show what would go into the digest's issue there
  --apply                 with --repo: open or edit that issue
  --replay                with --apply: accept old evidence
  --config FILE           read settings (.flakeguard/config); flags win over them
  --print-config          print the settings in force; each is also a flag
  -h, --help              print this help
  --version               print the version

example:
  fg-digest >>"$GITHUB_STEP_SUMMARY"

The manual: man fg-digest
END
}

take_flag() {
	case $flag in
	quarantine) quarantine=${value/#-/./-} ;;
	repo) repo=$value ;;
	format) format=$value ;;
	as-of) as_of_flags=("--as-of=$value") ;;
	apply | replay) act_flags+=("--$flag=$value") ;;
	*) take_common_flag ;;
	esac
}

take_operand() {
	usage_error "unexpected '$1'; add results with fg-sweep"
}

parse() {
	parse_flags 'apply replay' 'quarantine repo as-of format' "$@"
	[ -n "$repo" ] || [ ${#act_flags[@]} -eq 0 ] || usage_error "${act_flags[0]%%=*} needs --repo"
}

# A sweep of a service keeps the base branch's list in the store.
default_quarantine() {
	if [ -e "$store_quarantine" ] && { [ -n "$repo" ] || [ ! -e .flakeguard/quarantine ]; }; then
		echo "$store_quarantine"
	else
		echo .flakeguard/quarantine
	fi
}

stats() {
	fg-stats --config="$work/config" --quarantine="$quarantine" "$@" "${inputs[@]}"
}

# The same for another period, which may have no results. The first call has shown any warnings.
stats_if_any() {
	quietly stats --allow-empty "$@"
}

# Runs the stages that follow fg-stats in a sweep, so that both count the same breaks and flakes.
judge() {
	fg-classify --config="$work/config" "$work/evidence" | fg-gate --config="$work/config" \
		--ledger="$store_ledger" --tickets="$store_tickets" --quarantine="$quarantine"
}

judge_weeks() {
	local to from branch
	weeks=("$work/now")
	stats ${as_of_flags[@]+"${as_of_flags[@]}"} >"$work/evidence"
	judge >"$work/now"
	read -r to from < <(jq -nr 'first(inputs).as_of // empty | "\(.) \(fromdate - 7 * 86400 | todate)"' "$work/now") ||
		die "the results have no times, so there are no weeks; give the column 'time'"
	# In a short window another branch may be the busiest.
	branch=--branch=$(jq -nr 'first(inputs).branch // ""' "$work/now")
	stats_if_any "$branch" --as-of="$from" >"$work/evidence"
	if [ -s "$work/evidence" ]; then
		judge >"$work/before"
		weeks=("$work/before" "$work/now")
	fi
	stats_if_any "$branch" --days=7 --as-of="$from" >"$work/tallies"
	stats_if_any "$branch" --days=7 --as-of="$to" >>"$work/tallies"
}

compare() {
	fg-compare --config="$work/config" --ledger="$store_ledger" --tickets="$store_tickets" \
		--quarantine="$quarantine" --tallies="$work/tallies" "$@" "${weeks[@]}"
}

parse "$@"
find_config
load_settings fg-store fg-stats fg-classify fg-gate fg-compare fg-act
answer_print_config "$settings"
holds_lock || pull_history ''
require_store
# Under the store's lock, no sweep can compact what is being read.
holds_lock || restart_under_lock "$@"
[ ! -e "$store_incomplete" ] || die "only part of the history is fetched; sweep again with --repo first"
make_work
save_settings "$settings" "$work/config"
quarantine=${quarantine:-$(default_quarantine)}
require_inputs "$work/inputs"
judge_weeks
compare --format="$format"
[ -n "$repo" ] || exit 0
compare --json >"$work/digest"
fg-act --config="$work/config" --repo="$repo" --ledger="$store_ledger" \
	--quarantine="$quarantine" ${act_flags[@]+"${act_flags[@]}"} "$work/digest" >/dev/null || exit
