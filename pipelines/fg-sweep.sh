#!/usr/bin/env bash
# The whole sweep, from reports or observations to a ranked report; see fg-sweep(1).
program=fg-sweep
# shellcheck source=pipelines/preamble.sh
. @PREAMBLE@
PATH=$programs:$PATH
# shellcheck source=pipelines/lib/stages.sh
. "$library/stages.sh"
# shellcheck source=pipelines/lib/service.sh
. "$library/service.sh"
# shellcheck source=pipelines/lib/remote.sh
. "$library/remote.sh"
# shellcheck source=pipelines/lib/fetch.sh
. "$library/fetch.sh"
# shellcheck source=pipelines/lib/model.sh
. "$library/model.sh"

configured=(fg-store fg-junit2tsv fg-stats fg-classify fg-gate fg-cause fg-ask fg-act fg-report)
paths=() manifests=() inputs=() screened=()
fetch_flags=() convert_flags=() stats_flags=() gate_flags=() act_flags=() report_flags=()
quarantine='' branch='' one_run='' applying='' locally='' label=''
tickets=''         # the copy of those on a service
screened_runs=''   # the file of those that the gate reads, if there are any
as_of=''           # --as-of, if that flag is given
unfinished=''      # why the sweep must be run again
failure=''         # why it must exit 2 once it has reported
report=report.txt  # its name in the saved sweep

help() {
	cat <<'END'
usage: fg-sweep [options] [PATH...]
       fg-sweep [options] --repo OWNER/NAME
Add test reports or observations to the store, then say which tests are flaky,
which are really broken, and what to do. With no PATH it sweeps what is stored.

  --repo OWNER/NAME       with no PATH: fetch the history from a service, and act there
  --store DIR             where the history is kept (.flakeguard/store)
  --remote REMOTE         pull first and push last: a folder, git:URL or rclone:TARGET
  --quarantine PATH       the quarantine list (.flakeguard/quarantine)
  --screened FILE         file the flakes in fg-screen's records; may repeat
  --apply                 act, instead of saying what would be done
  --local                 with --apply: edit the quarantine list and the ledger
  --replay                with --apply: accept old evidence
  --batch                 lift the caps on quarantines; one pull request for all
  --as-of TIME            hide whatever is later
  --branch NAME           the mainline; with --run or --commit, that run's branch
  --format NAME           text, markdown or html
  --limit N               the first N entries, with their evidence
  --all                   every test that has failed, with its evidence
  --mock                  stand a mock in for the language model of fg-ask
  --config FILE           read settings (.flakeguard/config); flags win over them
  --print-config          print the settings in force; each is also a flag
  -h, --help              print this help
  --version               print the version

For a service:
  --service NAME          github, gitlab or jenkins (github)
  --api URL               its API, if not the usual one
  --tracker-repo NAME     act on this repository, wherever the history is from
  --tracker NAME, --tracker-api URL
                          its service and API, if not those above
  --base BRANCH           where pull requests go (flakeguard/staging)
  --allow-default-branch  let that be the default branch
  --fetch-all             fetch every green job's report, not a sample

For reports, as in fg-junit2tsv:
  --layout PATTERN        take the job from each path: '{run}/{cell}.xml'
  --manifest FILE         a table of jobs and their reports; may repeat
  --run ID, --attempt N, --cell NAME, --commit HASH, --time TIME, --event NAME,
  --workflow NAME, --repo NAME, --url URL, --fork, --source KIND
                          the job that wrote the reports
  --no-env                ignore the CI system's environment
  --skip-bad              only warn of an empty or cut-off report
  --strict                fail on a report of no tests, or of an aborted run

example:
  fg-sweep --layout '{run}/{cell}.xml' reports/
  fg-sweep --repo acme/shop --apply

The manual: man fg-sweep
END
}

take_flag() {
	case $flag in
	quarantine)
		[ -n "$value" ] || usage_error "--quarantine needs a path"
		quarantine=${value/#-/./-}
		;;
	repo) label=$word ;;
	tracker-repo)
		[ -n "$value" ] || usage_error "--tracker-repo needs OWNER/NAME"
		tracker_repo=$value
		;;
	mock) take_switch mock --mock ;;
	fetch-all) fetch_flags+=("--all=$value") ;;
	batch) gate_flags+=("$word") act_flags+=("$word") ;;
	branch) branch=$word ;;
	manifest)
		[ -f "$value" ] || die "$value: no such file; a manifest cannot be a pipe or a folder"
		manifests+=("$word")
		;;
	screened)
		[ -f "$value" ] || die "$value: no such file; screened records cannot be a pipe or a folder"
		screened+=("${value/#-/./-}")
		;;
	as-of) stats_flags+=("$word") as_of=$word ;;
	all) stats_flags+=("$word") report_flags+=("$word") ;;
	limit) report_flags+=("$word") ;;
	format)
		report_flags+=("$word") report=report.txt
		[[ $value != [Hh][Tt][Mm][Ll] ]] || report=report.html
		;;
	replay) act_flags+=("$word") ;;
	apply) act_flags+=("$word") && take_switch applying ;;
	local) act_flags+=("$word") && take_switch locally ;;
	run | commit) convert_flags+=("$word") one_run=yes ;;
	attempt | cell | time | event | workflow | url | fork | source | no-env | strict)
		convert_flags+=("$word")
		;;
	*) take_common_flag ;;
	esac
}

take_operand() {
	paths+=("$1")
}

# Beside reports, --repo is only their label.
choose_source() {
	if [ -n "$label" ] && [ $((${#paths[@]} + ${#manifests[@]})) -eq 0 ]; then
		repo=${label#*=}
		[ -n "$repo" ] || usage_error "--repo needs OWNER/NAME"
	elif [ ${#fetch_flags[@]} -gt 0 ]; then
		usage_error "--fetch-all needs --repo OWNER/NAME and no reports"
	elif [ -n "$label" ]; then
		convert_flags+=("$label")
	fi
	use_services
}

parse() {
	local job='run commit attempt cell time event workflow repo url source'
	parse_flags 'all apply local replay fork no-env strict batch fetch-all mock' \
		"$job tracker-repo quarantine branch manifest as-of format limit screened" "$@"
	choose_source
	# A pull request's branch, given with its run, must never be taken for the mainline.
	if [ -n "$branch" ] && [ -n "$one_run" ]; then
		convert_flags+=("$branch")
	elif [ -n "$branch" ]; then
		setting_flags+=("$branch")
	fi
}

# The report comes last, and a mistake in its flags must not wait until the sweep has acted.
check_report_flags() {
	[ ${#report_flags[@]} -eq 0 ] || fg-report "${report_flags[@]}" <<<'{"kind":"summary"}' >/dev/null
}

# Taking the lock makes the store, which a mistake must not leave behind.
check_input() {
	local path
	if [ $((${#paths[@]} + ${#manifests[@]} + ${#screened[@]})) -eq 0 ] && [ -z "$repo" ] && ! use_remote; then
		require_store
	fi
	for path in ${paths[@]+"${paths[@]}"}; do
		[ "$path" = - ] || [ -e "$path" ] || die "$path: no such file or folder"
	done
}

# Sorts the paths into $stores, $tables and $reports. A pipe is read only once, so it is copied.
sort_paths() {
	local path kind named=()
	for path in "${paths[@]}"; do
		if [ "$path" = - ] || [ "$path" = /dev/stdin ]; then
			cat >>"$work/new/standard-input"
			path=$work/new/standard-input
		elif [ -p "$path" ]; then
			cat <"$path" >"$work/new/pipe-${#named[@]}"
			path=$work/new/pipe-${#named[@]}
		elif is_store "$path"; then
			stores+=("${path/#-/./-}")
			continue
		fi
		named+=("${path/#-/./-}")
	done
	[ ${#named[@]} -gt 0 ] || return 0
	fg-store identify "${named[@]}" >"$work/new/kinds"
	while IFS=$'\t' read -r kind path; do
		printf -v path %b "$path"
		case $kind:$path in
		observations:*) tables+=("$path") ;;
		"reports:$work/new/standard-input") reports+=(-) ;;
		reports:*) reports+=("$path") ;;
		esac
	done <"$work/new/kinds"
}

# Status 75 asks for another pass, with fewer reports known, because one of their runs has changed.
convert() {
	local output=$work/new/converted-${#tables[@]}.tsv status=75
	while [ "$status" -eq 75 ]; do
		status=0
		fg-junit2tsv --config="$work/config" ${convert_flags[@]+"${convert_flags[@]}"} \
			--known="$known" "$@" <"$work/new/standard-input" >"$output" || status=$?
	done
	[ "$status" -eq 0 ] || stage_failed fg-junit2tsv "$status"
	tables+=("$output")
}

# Nothing is stored until every report is converted and every row is checked.
add_input() {
	local stores=() tables=() reports=() manifest known='' former=''
	: >"$work/new/standard-input"
	[ ${#paths[@]} -eq 0 ] || sort_paths
	if [ ${#convert_flags[@]} -gt 0 ] && [ $((${#reports[@]} + ${#manifests[@]})) -eq 0 ]; then
		usage_error "${convert_flags[0]%%=*} describes reports, and none was given"
	fi
	[ $((${#reports[@]} + ${#manifests[@]})) -eq 0 ] || {
		known=$work/new/known
		store_step known >"$known"
	}
	for manifest in ${manifests[@]+"${manifests[@]}"}; do
		convert "$manifest"
	done
	if [ ${#reports[@]} -gt 0 ]; then
		former=--former-runs=$work/new/former-runs
		convert "$former" "${reports[@]}"
	fi
	[ ${#stores[@]} -eq 0 ] || store_step merge "${stores[@]}" >"$work/added.tsv"
	[ ${#tables[@]} -eq 0 ] ||
		store_step add ${known:+"--known=$known"} ${former:+"$former"} ${manifests[@]+"${manifests[@]}"} "${tables[@]}" >"$work/added.tsv"
}

# The gate checks each file first: it would refuse every later sweep over one bad record.
add_screened() {
	local path
	for path in ${screened[@]+"${screened[@]}"}; do
		fg-gate "$path" >/dev/null || stage_failed fg-gate $?
	done
	if [ ${#screened[@]} -gt 0 ] || [ -e "$store_screened" ]; then
		store_step add-screened ${screened[@]+"${screened[@]}"}
	fi
}

# Sets $inputs, $screened_runs and $only_findings. A store may hold either of those and no history.
gather_inputs() {
	only_findings=
	list_inputs "$work/new/inputs"
	[ ${#inputs[@]} -gt 0 ] || as_of=
	store_step copy-state --quarantine="$quarantine" ${tickets:+"--tickets=$tickets"} ${as_of:+"$as_of"}
	[ ! -e "$work/screened.jsonl" ] || screened_runs=$work/screened.jsonl
	if [ ${#inputs[@]} -gt 0 ] || [ -n "$screened_runs" ]; then
		rm -f "$problems" # why the fetch found nothing matters only if there is nothing else
	elif [[ -z $unfinished$repo && -s $work/findings.jsonl && ${report_flags[*]-} != *--format* ]]; then
		only_findings=yes
	elif [ -z "$unfinished" ]; then
		failure="the store at $store holds no results yet; nothing is proven"
	fi
}

# A dry run's preview goes to act.log: it would bury the report, and make cron send mail.
act() {
	local status=0
	[ -n "$applying" ] || act_flags+=(--log="$work/act.log")
	try_stage act "$@" "${act_flags[@]}" --problems="$problems" || status=$?
	case $status in
	0) ;;
	75) unfinished='Some actions are not done yet; sweep again to finish them.' ;;
	*)
		failure='fg-act failed, so not every action was carried out'
		report_flags+=('--notice=Not every action was carried out.')
		;;
	esac
}

run_stages() {
	local state=(--ledger="$store_ledger" --quarantine="$quarantine") findings=''
	[ ! -e "$work/findings.jsonl" ] || findings=--findings=$work/findings.jsonl
	[ ${#inputs[@]} -gt 0 ] || [ -n "$screened_runs" ] || return 0
	if [ ${#inputs[@]} -gt 0 ]; then
		stage stats --cache="$store_stats_cache" --baseline="$store_new_baseline" "${state[@]}" \
			${stats_flags[@]+"${stats_flags[@]}"} "${inputs[@]}"
		stage classify
	fi
	gate_flags+=("${state[@]}" ${tickets:+"--tickets=$tickets"})
	stage gate "${gate_flags[@]}" ${screened_runs:+"$screened_runs"}
	# The search for similar failures reads the window again, and only tickets show them.
	try_stage cause ${findings:+"$findings"} ${service_flags[0]+"--store=$store"} ||
		warn "warning: going on without causes"
	! has_tracker || blame_breaks
	[ -n "$unfinished" ] || consult_model "${gate_flags[@]}"
	! acts_on_service || state=(--ledger="$store_ledger" "${service_flags[@]}")
	[ -n "$unfinished" ] || act "${state[@]}"
}

# Also sets $screened_line, which ends the report if any screened flake called for an action.
write_report() {
	screened_line=
	[ -z "$screened_runs" ] || screened_line=$(fg-report --view=screened "$records")
	if [ ${#inputs[@]} -eq 0 ]; then
		records=$work/summary.jsonl
		echo '{"kind":"summary"}' >"$records"
		[ -z "$screened_runs" ] ||
			report_flags+=('--notice=The store holds screened runs but no test results, so there are no verdicts.')
	fi
	[ -z "$only_findings" ] || records=$work/findings.jsonl report_flags+=(--view=findings)
	[ -z "$unfinished" ] || report_flags+=("--notice=$unfinished")
	[ ! -s "$problems" ] || report_flags+=("$problems")
	run_logged report fg-report "$report" ${report_flags[@]+"${report_flags[@]}"} || stage_failed fg-report $?
	[ -z "$screened_line" ] || [ "$report" = report.html ] || printf '\n%s\n' "$screened_line" >>"$work/$report"
}

# Pruning removes the baseline, which may hold the pruned runs.
renew_baseline() {
	local inputs=() scratch=$saved/.inputs
	list_inputs "$scratch"
	rm "$scratch"
	[ ${#inputs[@]} -gt 0 ] || return 0
	fg-stats --config="$saved/config" --allow-empty --cache="$store_stats_cache" \
		--baseline="$store_new_baseline" "${inputs[@]}" >/dev/null && fg_store save-baseline
}

# Sets $saved to the sweep's folder.
save_sweep() {
	local answer name time pruning=--keep-days=0 # an undated history has nothing to prune
	local had_baseline=
	fg_store save-baseline || warn "warning: going on without a new baseline"
	[ ! -d "$store_baseline" ] || had_baseline=yes
	answer=$(store_step save-sweep ${exported[@]+"${exported[@]}"})
	trap 'push_history || :' EXIT
	read -r name time <<<"$answer"
	saved=$store_sweeps/$name
	[ -z "$time" ] || pruning=--as-of=$time
	fg_store upkeep --config="$saved/config" "$pruning" || warn "warning: going on without tidying the store"
	[ -z "$had_baseline" ] || [ -d "$store_baseline" ] || renew_baseline ||
		warn "warning: going on without a baseline"
}

show_report() {
	if [ "$report" = report.html ]; then
		[ -z "$unfinished" ] || warn "$unfinished"
		[ -z "$screened_line" ] || warn "$screened_line"
	elif [ -t 1 ]; then
		"$saved/replay" report # again, for the terminal's width and colours
		[ -z "$screened_line" ] || printf '\n%s\n' "$screened_line"
		return
	fi
	cat "$saved/$report" || ignore_broken_pipe
}

parse "$@"
find_config
[ -z "$print_config$repo$tracker_repo" ] || configured+=("${SERVICE_PROGRAMS[@]}")
load_settings "${configured[@]}"
answer_print_config "$settings"
if ! holds_lock; then
	check_service_flags
	check_report_flags
	check_input
	lock_flags=(--keep-days="$(setting keep-days "$settings")" --window="$(setting days "$settings")")
	pull_history "$applying" "$@"
	restart_under_lock "$@"
fi

work=$store_unfinished_sweep
prepare_push "$applying"
trap 'rm -rf "$work" "$store_new_baseline"; push_history || :' EXIT
problems=$work/problems.jsonl
store_step begin sweep
save_settings "$settings" "$work/config"
if [ -n "$repo" ]; then fetch_history; else add_input; fi
[ -n "$repo" ] || [ -z "$tracker_repo" ] || fetch_tickets
use_fetched_state
add_screened
check_for_gaps
quarantine=${quarantine:-.flakeguard/quarantine}
gather_inputs
run_stages
write_report
save_sweep
push_status=0
push_history || push_status=$?
show_report
[ "$push_status" -eq 0 ] || exit "$push_status"
[ -z "$failure" ] || die "$failure"
[ -z "$unfinished" ] || exit 75
