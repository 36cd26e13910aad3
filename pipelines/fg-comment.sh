#!/usr/bin/env bash
# From one CI run to one comment on its pull request; see fg-comment(1).
program=fg-comment
# shellcheck source=pipelines/preamble.sh
. @PREAMBLE@
PATH=$programs:$PATH
# shellcheck source=pipelines/lib/service.sh
. "$library/service.sh"
# shellcheck source=pipelines/lib/remote.sh
. "$library/remote.sh"

run='' json='' act_flags=()

help() {
	cat <<'END'
usage: fg-comment [options] --repo OWNER/NAME --run ID
Say which failures of a pull request are new, known flakes or already broken,
in one comment that is edited in place. By default it only prints the comment.

  --repo OWNER/NAME       the repository
  --run ID                any workflow run of the pull request's commit
  --apply                 write the comment
  --rerun                 if nothing is new, re-run the failed jobs, once
  --json                  print a record, with the comment and what became of it
  --store DIR             the history, which is only read (.flakeguard/store)
  --remote REMOTE         judge by its baseline instead: a folder, git:URL or rclone:TARGET
  --service NAME          github, gitlab or jenkins (github)
  --api URL               its API, if not the usual one
  --tracker-repo NAME     where tickets and code are, if not at --repo
  --branch NAME           the mainline
  --only-workflow GLOB    only these workflows; may repeat
  --only-job GLOB         the jobs that run tests; may repeat
  --reproduce COMMAND     how to run a test; {} is its id
  --config FILE           read settings (.flakeguard/config); flags win over them
  --print-config          print the settings in force; each is also a flag
  -h, --help              print this help
  --version               print the version

example:
  fg-comment --repo acme/shop --run 18273645501
  fg-comment --repo acme/shop --run 18273645501 --apply --rerun

The manual: man fg-comment
END
}

take_flag() {
	case $flag in
	repo) repo=$value ;;
	tracker-repo) tracker_repo=$value ;;
	run) run=$value ;;
	json) take_switch json ;;
	apply | rerun) act_flags+=("$word") ;;
	*) take_common_flag ;;
	esac
}

take_operand() {
	usage_error "unexpected '$1'; name the run with --run"
}

# judge MANIFEST: prints the calls for the run after which the file is named.
judge() {
	local name=${1##*/} history=()
	if is_store "$store" || [ -d "$store_baseline" ]; then history=(--store="$store"); fi
	# fg-fetch has already warned of any report that cannot be read.
	quietly fg-junit2tsv --config="$work/config" --no-env --skip-bad --manifest="$1" </dev/null >"$work/rows.tsv"
	# A job whose log cannot be read is shown as not judged.
	quietly fg-cause --config="$work/config" --manifest="$1" </dev/null >"$work/logs.jsonl" || :
	fg-judge --config="$work/config" --run="${name%.tsv}" ${history[@]+"${history[@]}"} \
		--manifest="$1" --logs="$work/logs.jsonl" "$work/rows.tsv"
}

parse_flags 'apply rerun json' 'repo tracker-repo run' "$@"
[ -n "$print_config" ] || { [ -n "$repo" ] && [ -n "$run" ]; } ||
	usage_error "name the run with --repo OWNER/NAME and --run ID"
use_services
find_config
load_settings fg-store fg-fetch fg-junit2tsv fg-cause fg-judge fg-act
answer_print_config "$settings"
has_tracker || usage_error "Jenkins has no pull requests; say where they are with --tracker and --tracker-repo"
make_work
save_settings "$settings" "$work/config"
pull_baseline "$work/store"

fg-fetch --config="$work/config" --store="$store" "${service_flags[@]}" --run="$run" --into="$work/runs" >"$work/records" || exit
for manifest in "$work"/runs/*.tsv; do
	[ ! -e "$manifest" ] || judge "$manifest" >>"$work/records"
done
status=0
fg-act --config="$work/config" "${service_flags[@]}" --comment ${act_flags[@]+"${act_flags[@]}"} \
	"$work/records" >"$work/change" || status=$?
if [ -n "$json" ]; then cat "$work/change"; else jq -j .markdown "$work/change"; fi || ignore_broken_pipe
exit "$status"
