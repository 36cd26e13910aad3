#!/usr/bin/env bash
# Runs a suite, converts the reports that it wrote, and screens them; see fg-test(1).
program=fg-test
# shellcheck source=pipelines/preamble.sh
. @PREAMBLE@
# $programs is not put on PATH, where it could change which python or node the suite finds.
# shellcheck source=pipelines/lib/reports.sh
. "$library/reports.sh"

suite_command=() places=() rerun_words=() convert_flags=() screen_flags=()
quarantine=.flakeguard/quarantine
kept_rows='' records='' branch='' run_given='' one_run=''
incomplete=''  # why the results are not the whole story
printed=''     # 'needed' or 'likely', if the suite's standard output is a report
suite_output=1 # the descriptor that the suite prints to

help() {
	cat <<'END'
usage: fg-test [options] -- SUITE COMMAND...
Run a test suite, and say green or red from the reports that it wrote:
quarantined flakes are excused, and nothing else is.

  --reports PATH          a file, folder or glob where it writes them; may repeat (.)
                          - is its standard output, as for go test -json and TAP
  --formats LIST          read only these formats, such as junit,go
  --quarantine PATH       the quarantine list (.flakeguard/quarantine)
  --runner NAME           how to re-run one failed test: pytest, go, jest... or a path
  --rerun-arg WORD        a word for the runner, or of a command with {}; may repeat
  --id-rule RULE          rewrite ids that change: 'PATTERN => REPLACEMENT'
  --base REF              the change is everything since this commit
                          (a pull request's target, else the default branch)
  --changed FILE          the change is the paths listed here
  --cell NAME             the matrix cell, such as linux-3.12
  --run ID, --attempt N, --commit HASH
                          the job, where the CI system does not say
  --branch NAME           the mainline; with --run or --commit, that run's branch
  --json                  print records; the suite then prints to standard error
  --records FILE          write the records there, and still print text
  --observations FILE     write this run's results there
  --config FILE           read settings (.flakeguard/config); flags win over them
  --print-config          print the settings in force; each is also a flag
  -h, --help              print this help
  --version               print the version

Every other flag of fg-screen is passed on to it.

example:
  fg-test --runner pytest -- pytest --junitxml=junit.xml

The manual: man fg-test
END
}

take_flag() {
	case $flag in
	reports)
		[ -n "$value" ] || usage_error "--reports needs a path"
		if [ "$value" = - ]; then printed=needed; else places+=("$value"); fi
		;;
	rerun-arg) rerun_words+=("$value") ;;
	observations) kept_rows=$value ;;
	status) usage_error "--status is always the suite's own" ;;
	base | changed)
		[ -n "$value" ] || usage_error "--$flag needs a value"
		screen_flags+=("$word")
		;;
	json)
		screen_flags+=("$word")
		if is_on; then suite_output=2; else suite_output=1; fi
		;;
	quarantine) quarantine=${value/#-/./-} ;;
	records) screen_flags+=("$word") records=$value ;;
	branch) branch=$word ;;
	run) convert_flags+=("$word") run_given=$value one_run=yes ;;
	commit) convert_flags+=("$word") one_run=yes ;;
	id-rule) convert_flags+=("$word") screen_flags+=("$word") ;;
	attempt | cell | formats) convert_flags+=("$word") ;;
	help | version | print-config | config) take_common_flag ;;
	*) screen_flags+=("$word") ;;
	esac
}

take_operand() {
	usage_error "put -- before the suite's command, '$1'"
}

take_remainder() {
	suite_command=("$@")
}

# flags_in HELP AFTER: the long flags in a program's help that the pattern AFTER follows.
flags_in() {
	sed -nE "s/^  (-., )?--([a-z0-9-]+)$2.*/\\2/p" <<<"$1" | tr '\n' ' '
}

# Only then is its output copied, since a pipe costs a suite its colours.
prints_its_report() {
	local word found=1
	for word in ${suite_command[@]+"${suite_command[@]}"}; do
		case $word in
		*[Jj][Uu]nit* | *.xml | gotestsum) return 1 ;;
		bats | */bats | prove | */prove | -json | --json | --tap | tap | -*=tap) found=0 ;;
		esac
	done
	return "$found"
}

parse() {
	local theirs switches valued
	theirs=$("$programs/fg-screen" --help)
	switches=$(flags_in "$theirs" '  ')
	valued="$(flags_in "$theirs" ' [A-Z]')reports rerun-arg observations run attempt commit cell formats"
	parse_flags "$switches" "$valued" "$@"
	if [ ${#places[@]} -eq 0 ] && [ -z "$printed" ]; then
		places=(.)
		! prints_its_report || printed=likely
	fi
	screen_flags+=("--quarantine=$quarantine")
	# As in fg-sweep: a pull request's branch must never be taken for the mainline.
	if [ -n "$branch" ] && [ -n "$one_run" ]; then
		convert_flags+=("$branch")
	elif [ -n "$branch" ]; then
		screen_flags+=("$branch")
	fi
}

check_runner() {
	local runner known
	runner=$(setting runner "$in_force")
	[[ -n $runner && ${rerun_words[*]-} != *'{}'* ]] || return 0
	if [[ $runner == */* ]]; then
		# The suite's command may be what builds it.
		[ -x "$runner" ] || warn "warning: the runner $runner is missing, or not executable"
		return
	fi
	known=$(cd "$library/../runners" && echo *)
	among "$(lower_case "$runner")" "$known" ||
		die "no runner is called '$runner': expected ${known// /, }, or a path such as ./$runner"
}

check_conversion() {
	[[ $in_force != *'id-rule = '* && ${convert_flags[*]-} != *--formats=* ]] ||
		"$programs/fg-junit2tsv" --manifest=/dev/null "${convert_flags[@]}" >/dev/null
}

# Outside a CI system, fg-junit2tsv would take reports that repeat a test for several runs.
name_the_run() {
	[ -n "$run_given${GITHUB_ACTIONS-}${GITLAB_CI-}${CIRCLECI-}${BUILDKITE-}${JENKINS_URL-}" ] ||
		convert_flags+=("--run=local-$(date -u +%Y%m%dT%H%M%SZ)-$$")
}

note_old_reports() {
	local place
	for place in ${places[@]+"${places[@]}"}; do
		stamps "$place" "$work"
	done >"$work/before"
	await_next_tick "$work/before"
}

# Trouble before the screen starts must not leave the last run's verdict to be read.
clear_old_records() {
	if [ -f "$records" ] && grep -q '^{"kind":"summary".*"screen":' <"$records"; then
		: >"$records"
	fi
}

# Differs if the quarantine list or the settings do.
terms() {
	find -L "$quarantine" "${config:-.flakeguard/config}" -type f -exec cksum {} + 2>/dev/null |
		LC_ALL=C sort || :
}

# The tests after a quarantined failure would never run, and with no history nobody would know.
stops_at_a_failure() {
	local line=" ${suite_command[*]} "
	case $line in
	*' --exitfirst '* | *' --maxfail'[' ='][1-9]* | *' --max-failures'[' ='][1-9]*) ;;
	*' --bail '* | *' --bail='[1-9]* | *'-failfast '* | *' --fail-fast'* | *' --stop-on-failure '*) ;;
	*) [[ $line =~ py\.?test(\ .*)?\ -[qsvl]*x[qsvl]*\  ]] ;;
	esac
}

run_suite() {
	if [[ ${suite_command[0]} != */* ]] && ! type -P -- "${suite_command[0]}" >/dev/null; then
		warn "the suite's command, '${suite_command[0]}', is not on PATH"
		return 127
	fi
	# The pytest hook stands aside, so that the status is the suite's own.
	(FLAKEGUARD_SCREENED=1 exec -- "${suite_command[@]}")
}

run_suite_and_copy() {
	local statuses=(0 0)
	run_suite | tee "$work/standard-output" || statuses=("${PIPESTATUS[@]}")
	[ "${statuses[1]}" -eq 0 ] || incomplete="the suite's output could not be copied"
	return "${statuses[0]}"
}

printed_a_report() {
	grep -aqE '^((not )?ok [0-9]|1\.\.[0-9]|\{.*"Action":)' "$work/standard-output"
}

list_fresh_reports() {
	local place
	if [ "$printed" = needed ] || { [ -n "$printed" ] && printed_a_report; }; then
		echo "$work/standard-output"
		[ "$printed" = needed ] || return 0
	fi
	for place in ${places[@]+"${places[@]}"}; do
		stamps "$place" "$work" >"$work/after"
		fresh_among "$work/before" "$work/after" >"$work/here"
		if [ -s "$work/here" ]; then
			cat "$work/here"
		elif [ "$printed" = likely ]; then
			incomplete="the suite printed no results and wrote no report: it did not build, or it lacks a flag such as prove -v"
		elif [ -s "$work/after" ]; then
			incomplete="the suite wrote no report; tell it to, since $(sed 1q "$work/found") is from an earlier run"
		else
			incomplete="the suite wrote no report at '$place'; tell it to, or give --reports (- for TAP or go test -json)"
		fi
	done
}

convert() {
	LC_ALL=C sort -u -o "$work/fresh" "$work/fresh"
	[ ! -s "$work/fresh" ] ||
		for_each "$work/fresh" "$programs/fg-junit2tsv" --strict ${convert_flags[@]+"${convert_flags[@]}"} ||
		incomplete="a report is empty, cut off, or of an aborted run; see above"
}

# The screen knows that its own input is no part of the change.
keep_rows() {
	cat "$rows" >"$kept_rows"
	[ ! -f "$kept_rows" ] || [[ $kept_rows == /dev/* ]] || rows=${kept_rows/#-/./-}
}

parse "$@"
find_config
[ -z "$config" ] || screen_flags+=("--config=$config")
# Of the settings for old reports, only the id rules hold for this run's.
[ -z "$config" ] || convert_flags+=("--config=$config" --layout= --skip-bad=no)
# A mistake in a flag must not wait until the suite has run.
in_force=$("$programs/fg-screen" --print-config "${screen_flags[@]}")
answer_print_config "$in_force"
[ ${#suite_command[@]} -gt 0 ] || usage_error "give the suite's command after --"
check_runner
check_conversion

make_work
trap 'exit 130' INT
clear_old_records
name_the_run
note_old_reports
terms_before=$(terms)

suite_status=0
"run_suite${printed:+_and_copy}" >&"$suite_output" || suite_status=$?

[ "$(terms)" = "$terms_before" ] ||
	incomplete="the quarantine list or the settings were edited while the suite ran"
[ "$suite_status" -eq 0 ] || ! stops_at_a_failure ||
	incomplete="the suite was told to stop early at a failure; run it without that flag"
rows=$work/observations.tsv
list_fresh_reports >"$work/fresh"
convert >"$rows"
[ -z "$kept_rows" ] || keep_rows
"$programs/fg-screen" "${screen_flags[@]}" ${incomplete:+"--incomplete=$incomplete"} \
	--status="$suite_status" "$rows" -- ${rerun_words[@]+"${rerun_words[@]}"} || exit
