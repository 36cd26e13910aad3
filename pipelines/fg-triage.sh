#!/usr/bin/env bash
# From failed jobs' logs to causes to issues; see fg-triage(1).
program=fg-triage
# shellcheck source=pipelines/preamble.sh
. @PREAMBLE@
PATH=$programs:$PATH
# shellcheck source=pipelines/lib/stages.sh
. "$library/stages.sh"
# shellcheck source=pipelines/lib/model.sh
. "$library/model.sh"

repo='' format=text applying='' act_flags=()
unfinished='' # why the triage must be run again

help() {
	cat <<'END'
usage: fg-triage [options] --repo OWNER/NAME
Read the logs of a repository's failed jobs, say why each failed, and keep
one issue for each way of failing that comes and goes. It needs no test reports.

  --repo OWNER/NAME       the repository on GitHub
  --apply                 act, instead of saying what would be done
  --replay                with --apply: accept old evidence
  --format NAME           text, or json for the records
  --json                  the same as --format json
  --store DIR             where logs and records are kept (.flakeguard/store)
  --api URL               the API ($GITHUB_API_URL, else github.com)
  --branch NAME           the mainline
  --only-workflow GLOB    only these workflows; may repeat
  --only-job GLOB         only these jobs; may repeat
  --rules FILE            more rules for fg-cause; may repeat
  --max-actions N         new tickets a day, with the sweep's (3)
  --silent-days N         close an issue after so long without its failure (30)
  --mock                  stand a mock in for the language model of fg-ask
  --config FILE           read settings (.flakeguard/config); flags win over them
  --print-config          print the settings in force; each is also a flag
  -h, --help              print this help
  --version               print the version

example:
  fg-triage --repo acme/shop
  fg-triage --repo acme/shop --only-workflow tests.yml --apply

The manual: man fg-triage
END
}

take_flag() {
	case $flag in
	repo) repo=$value ;;
	mock) take_switch mock --mock ;;
	json) ! is_on || format=json ;;
	format)
		format=$(lower_case "$value")
		among "$format" 'text json' || bad_value 'text or json'
		;;
	apply) act_flags+=("$word") && take_switch applying ;;
	replay) act_flags+=("$word") ;;
	*) take_common_flag ;;
	esac
}

take_operand() {
	usage_error "unexpected '$1'; name the repository with --repo, or give logs to fg-cause"
}

# run PROGRAM FILE WORD...: saves its output as FILE. Work left for another try is no failure.
run() {
	local status=0
	"$1" --config="$work/config" "${@:3}" >"$work/$2" || status=$?
	[ "$status" -eq 0 ] || [ "$status" -eq 75 ] || stage_failed "$1" "$status"
	[ "$status" -eq 0 ] || unfinished=$1
}

# The records are kept before the search for similar ones, so that it finds this triage's too.
find_causes() {
	local kept=$store/logs.jsonl
	jq -nRc --arg branch "$(setting branch "$settings")" -f "$library/triage-summary.jq" \
		"$work/manifest.tsv" >"$work/new/summary.jsonl"
	: >"$work/new/logs.jsonl"
	! grep -q '"logs":[1-9]' "$work/new/summary.jsonl" || run fg-cause new/logs.jsonl --manifest="$work/manifest.tsv"
	touch "$kept"
	jq -nc -f "$library/triage-keep.jq" "$kept" "$work/new/logs.jsonl" >"$work/new/kept"
	mv "$work/new/kept" "$kept"
	jq -nc 'input as $summary | $summary, (inputs | select(.kind == "log") | .as_of = $summary.as_of)' \
		"$work/new/summary.jsonl" "$work/new/logs.jsonl" >"$work/new/dated"
	run fg-cause cause.jsonl --store="$store" "$work/new/dated"
}

# act FILE: a dry run's preview goes to act.log, as the sweep's does.
act() {
	local words=(--repo="$repo" --ledger="$store/ledger.jsonl" ${act_flags[@]+"${act_flags[@]}"})
	local status=0 log=$work/act.log
	records=$work/act.jsonl
	if [ -n "$applying" ]; then
		run fg-act act.jsonl "${words[@]}" "$1"
		return
	fi
	fg-act --config="$work/config" "${words[@]}" "$1" >"$records" 2>"$log" || status=$?
	show_all_but_preview "$log"
	[ "$status" -eq 0 ] || stage_failed fg-act "$status"
}

show() {
	if [ "$format" = json ]; then
		cat "$records"
	else
		jq -nr -L "$library" --arg log "$store/triage/act.log" -f "$library/triage-report.jq" "$records"
	fi || [ $? -eq 141 ] # a reader such as head has seen enough
}

parse_flags 'apply replay mock json' 'repo format' "$@"
[ -n "$repo$print_config" ] || usage_error "name the repository with --repo OWNER/NAME"
find_config
[ -n "$print_config" ] || holds_lock || restart_under_lock "$@"
settings=$(settings_of fg-store fg-fetch fg-cause fg-gate fg-ask fg-act)
answer_print_config "$settings"
store=$(setting store "$settings")
store=${store/#-/./-}
work=$store/triage
records=$work/gate.jsonl
rm -rf "$work"
mkdir -p "$work/new"
trap 'rm -rf "$work/new" "$work/replay"' EXIT
save_settings "$settings" "$work/config"

run fg-fetch manifest.tsv --repo="$repo" --logs
find_causes
state=(--ledger="$store/ledger.jsonl" --tickets="$store/tickets.jsonl" --quarantine="$store/quarantine")
run fg-gate gate.jsonl "${state[@]}" "$work/cause.jsonl"
# The missing logs may be those that show a flake to be a break, or a silence to be false.
if [ -z "$unfinished" ]; then
	consult_model "${state[@]}"
	act "$records"
fi
show
case $unfinished in
'') exit ;;
fg-act) warn "some actions are not done yet; run it again to finish them" ;;
*) warn "only some of the logs are fetched, so nothing was acted on; run it again" ;;
esac
exit 75
