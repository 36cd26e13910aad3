#!/usr/bin/env bash
# From failed jobs' logs to causes to issues; see fg-triage(1).
program=fg-triage
# shellcheck source=pipelines/preamble.sh
. @PREAMBLE@
PATH=$programs:$PATH
# shellcheck source=pipelines/lib/service.sh
. "$library/service.sh"
# shellcheck source=pipelines/lib/remote.sh
. "$library/remote.sh"
# shellcheck source=pipelines/lib/stages.sh
. "$library/stages.sh"
# shellcheck source=pipelines/lib/model.sh
. "$library/model.sh"

format=text applying='' act_flags=()
unfinished='' # why the triage must be run again

help() {
	cat <<'END'
usage: fg-triage [options] --repo OWNER/NAME
Read the logs of a repository's failed jobs, say why each failed, and keep
one issue for each way of failing that comes and goes. It needs no test reports.

  --repo OWNER/NAME       the repository
  --apply                 act, instead of saying what would be done
  --replay                with --apply: accept old evidence
  --format NAME           text, or json for the records
  --json                  the same as --format json
  --store DIR             where logs and records are kept (.flakeguard/store)
  --remote REMOTE         pull first and push last: a folder, git:URL or rclone:TARGET
  --service NAME          github, gitlab or jenkins (github)
  --api URL               its API, if not the usual one
  --tracker-repo NAME     where tickets and code are, if not at --repo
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
	tracker-repo) tracker_repo=$value ;;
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

# run NAME FILE WORD...: runs fg-NAME, with its output in FILE. Work left for another try is no failure.
run() {
	local status=0
	run_logged "$1" "fg-$1" "${@:2}" || status=$?
	[ "$status" -eq 0 ] || [ "$status" -eq 75 ] || stage_failed "fg-$1" "$status"
	[ "$status" -eq 0 ] || unfinished=fg-$1
}

# The records are kept before the search for similar ones, so that it finds this triage's too.
find_causes() {
	run cause new/logs.jsonl --summary --manifest="$work/manifest.tsv"
	records=$work/new/logs.jsonl
	store_step add-logs "$records"
	stage cause --store="$store"
}

# A dry run's preview goes to act.log, as the sweep's does.
act() {
	[ -n "$applying" ] || act_flags+=(--log="$work/act.log")
	run act act.jsonl "${service_flags[@]}" --ledger="$store_ledger" "${act_flags[@]}"
	records=$work/act.jsonl
}

show() {
	if [ "$format" = json ]; then
		cat "$records"
	else
		fg-report --view=triage --preview="$work/act.log" "$records"
	fi || ignore_broken_pipe
}

parse_flags 'apply replay mock json' 'repo tracker-repo format' "$@"
[ -n "$repo$print_config" ] || usage_error "name the repository with --repo OWNER/NAME"
use_services
find_config
load_settings fg-store fg-fetch fg-cause fg-gate fg-ask fg-act
answer_print_config "$settings"
[ -z "$applying" ] || has_tracker ||
	usage_error "--apply opens issues, and Jenkins has none; say where with --tracker and --tracker-repo"
if ! holds_lock; then
	pull_history "$applying" "$@"
	restart_under_lock "$@"
fi

work=$store_triage
prepare_push "$applying"
trap 'rm -rf "$work/new"; push_history || :' EXIT
store_step begin triage
save_settings "$settings" "$work/config"
run fetch manifest.tsv "${service_flags[@]}" --logs
find_causes
state=(--ledger="$store_ledger" --tickets="$store_tickets" --quarantine="$store_quarantine")
stage gate "${state[@]}"
# Act only on all the logs: a missing one may show that a failure is constant, or has come back.
if [ -z "$unfinished" ]; then
	consult_model "${state[@]}"
	! has_tracker || act
fi
show
push_history
case $unfinished in
'') exit ;;
fg-act) warn "some actions are not done yet; run it again to finish them" ;;
*) warn "only some of the logs are fetched, so nothing was acted on; run it again" ;;
esac
exit 75
