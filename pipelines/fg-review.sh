#!/usr/bin/env bash
# Reviews a change for flaky tests: lint, a model, reruns and history; see fg-review(1).
program=fg-review
# shellcheck source=pipelines/preamble.sh
. @PREAMBLE@
# $programs is not put on PATH, where it could change which python or node the tests find.
# shellcheck source=pipelines/lib/model.sh
. "$library/model.sh"

rerun_words=() output_flags=()
staged='' base='' runs='' rerun_changed=''
compared=()   # the change, as arguments for git diff
change=()     # the same for fg-lint
checkout=()   # and for fg-rerun
incomplete='' # set when a whole stage failed

help() {
	cat <<'END'
usage: fg-review [options] [-- COMMAND...]
Review a change for flaky tests. It lints the diff, and can ask a model, run the
tests in a disposable worktree, and rank by what has really flaked.

  --staged                review what is staged (the default outside a pull request)
  --base REF              review the commits since HEAD left REF
  --no-flaky              leave out fg-lint's rules
  --sandbox-rerun[=N]     run each flagged test alone, N times (5)
  --rerun-changed         do so for every new or edited test too
  --rerun-budget SECONDS  time for all runs together (1800)
  --runner NAME           how to run one test: pytest, go, jest... or a path
  --setup COMMAND         a shell command that prepares the worktree
  --link PATH             lend the worktree this untracked path; may repeat
  --pass-env NAME         give it this variable although it looks secret
  --store DIR             the history (.flakeguard/store)
  --mock                  use a placeholder, labelled mock, for the model
  --format NAME           text, json, sarif or github
  --json                  the same as --format json
  --fail-on SEVERITY      exit 1 on a finding this severe: info, low, medium, high, critical
  --config FILE           read settings (.flakeguard/config); flags win over them
  --print-config          print the settings in force; each is also a flag
  -h, --help              print this help
  --version               print the version

example:
  fg-review --base origin/main --sandbox-rerun --runner pytest --fail-on high

The manual: man fg-review
END
}

take_flag() {
	case $flag in
	staged) take_switch staged ;;
	rerun-changed) take_switch rerun_changed ;;
	mock) take_switch mock --mock ;;
	base)
		[[ $value == [!-]* ]] || usage_error "--base needs a branch or a commit"
		base=$value
		;;
	sandbox-rerun)
		runs=${value/#yes/5}
		[[ $runs =~ ^[1-9][0-9]{0,5}$ ]] || bad_value 'a number of runs'
		;;
	json | format) output_flags+=("$word") ;;
	*) take_common_flag ;;
	esac
}

take_operand() {
	[[ $1 != [0-9]* ]] || usage_error "unexpected '$1'; a number of runs is written --sandbox-rerun=$1"
	usage_error "unexpected '$1'; name the change with --staged or --base REF"
}

take_remainder() {
	rerun_words=("$@")
}

parse() {
	parse_flags 'staged sandbox-rerun rerun-changed mock json' 'base format' "$@"
	[ -z "$staged" ] || [ -z "$base" ] || usage_error "give --staged or --base, not both"
	[ -z "$rerun_changed" ] || runs=${runs:-5}
	[ ${#rerun_words[@]} -eq 0 ] || [ -n "$runs" ] || usage_error "a command needs --sandbox-rerun"
}

settings() {
	PATH=$programs:$PATH config=${config:-/dev/null} settings_of fg-lint fg-rerun fg-ask fg-store fg-stats fg-classify
}

# stage NAME WORD...
stage() {
	"$programs/fg-$1" --config="$work/config" "${@:2}"
}

# The settings, the store and their paths belong to the folder that has .flakeguard.
enter_project() {
	began=$PWD
	root=$(git rev-parse --show-toplevel 2>/dev/null) || root=
	if [ -n "$root" ] && [ -z "$config" ] && [ ! -e .flakeguard ] && [ -e "$root/.flakeguard" ]; then
		cd "$root"
	fi
	find_config
}

find_change() {
	local commit='' found='{}' start
	[ -z "$base" ] || commit=$(commit_of "$base") || die "'$base' names no commit; fetch it, or give another --base"
	[ -n "$staged" ] || found=$("$programs/fg-screen" --config=/dev/null --print-base ${commit:+"--base=$commit"})
	if [ -z "$base" ] && [ "$(jq .pull_request <<<"$found")" != true ]; then
		compared=(--cached) change=(--staged) checkout=(--staged)
		return
	fi
	start=$(jq -r '.base // empty' <<<"$found")
	[ -n "$start" ] || [ -z "$base" ] ||
		die "git cannot find where HEAD left $base; fetch that history (on GitHub, fetch-depth: 0)"
	[ -n "$start" ] ||
		die "git cannot find where this pull request left its target; fetch that history (on GitHub, fetch-depth: 0), or give --base"
	compared=("$start" HEAD) change=(--base="$start") checkout=(--worktree=HEAD)
}

# The user's settings for git must not change the format.
diff_of_change() {
	git -C "$root" -c diff.suppressBlankEmpty=false diff --no-color --no-ext-diff --no-textconv \
		--submodule=short --src-prefix=a/ --dst-prefix=b/ "$@" "${compared[@]}" --
}

# With this suffix, the copy of the old settings is trusted no more than a file in the checkout.
distrust_edited_config() {
	local status=0 file=${config:-.flakeguard/config} old=$work/before.flakeguard
	"$programs/fg-lint" --config=/dev/null --review=config "${change[@]}" -- "$file" >"$old" || status=$?
	[ "$status" -ne 1 ] || return 0
	[ "$status" -eq 0 ] || exit 2
	warn "warning: the change edits $file, so the settings from before it are used"
	config=$old
}

ask_for_findings() {
	local status=0 words=(review ${mock:+"$mock"})
	[ -n "$(setting model-cache "$in_force")" ] || ! is_store "$store" ||
		words+=(--model-cache="$store_model_cache")
	stage ask "${words[@]}" "$work/diff" >"$work/model" || status=$?
	[ "$status" -eq 0 ] || [ "$status" -eq 75 ] || incomplete=yes
}

rerun_tests() {
	local quiet=--quiet
	stage lint --review=plan --reruns="$work/tests" "$work/lint" "$work/model" >"$work/plan"
	if [ ! -s "$work/plan" ]; then
		[ -n "$rerun_changed" ] || [ ! -s "$work/changed" ] ||
			warn "no test was flagged, so none was run; --rerun-changed runs every new or edited test"
		return 0
	fi
	[ ! -t 2 ] || quiet=
	# The process that removes the worktree holds this pipe open, so waiting for its reader waits for that too.
	mkfifo "$work/messages"
	(trap '' HUP INT TERM && exec cat) <"$work/messages" >&2 &
	# The plan names test functions, so each of their parameterized cases must run.
	FLAKEGUARD_ALL_CASES=1 "$programs/fg-rerun" --config="$work/config" --runs="$runs" $quiet "${checkout[@]}" \
		"$work/plan" -- ${rerun_words[@]+"${rerun_words[@]}"} >"$work/reruns" 2>"$work/messages" &
	await_child
	[ "$(wc -l <"$work/reruns")" -eq "$(wc -l <"$work/plan")" ] || incomplete=yes
}

read_history() {
	"$programs/fg-store" files --store="$store" >"$work/files" || return
	[ -s "$work/files" ] || return 0
	stage stats --store="$store" | stage classify >"$work/history"
}

# Where the user is, so that an editor can follow the paths.
print_findings() {
	(cd "$began" && stage lint --findings ${output_flags[@]+"${output_flags[@]}"}) <"$1"
}

parse "$@"
enter_project
if [ -n "$print_config" ]; then
	settings || exit 2
	exit
fi

[ -n "$root" ] || die "run it inside a git checkout"
make_work
pass_on_signals
touch "$work"/{lint,model,tests,plan,reruns,history}

find_change
diff_of_change --no-renames --name-only -z >"$work/changed"
[ -s "$work/changed" ] || warn "warning: ${base:+there is no commit since }${base:-nothing is staged}, so nothing was reviewed$([ -n "$base" ] || echo '; stage the change, or give --base REF')"
distrust_edited_config
in_force=$(settings) || exit 2
save_settings "$in_force" "$work/config"
use_store "$in_force"
# A mistake in a flag must not wait until the tests have run.
[ -z "$runs" ] || print_findings "$work/lint" >/dev/null
[ -z "$runs" ] || [ -n "$(setting runner "$in_force")${rerun_words[0]-}" ] ||
	usage_error "say how to run a test: --runner NAME, or -- COMMAND with {} for its id"

# With so much context, the diff holds each file whole, whatever the work tree has made of it since.
diff_of_change --find-renames --diff-filter=d --unified=100000000 >"$work/diff"
if [ "$(setting no-flaky "$in_force")" != yes ]; then
	stage lint --json --fail-on=never <"$work/diff" >"$work/lint"
fi
if model_is_wanted; then
	ask_for_findings
fi
[ -z "$rerun_changed" ] || stage lint --tests <"$work/diff" >"$work/tests"
[ -z "$runs" ] || rerun_tests
if is_store "$store" && [[ -s $work/lint || -s $work/model || -s $work/plan ]]; then
	read_history || { warn "warning: going on without the history" && incomplete=yes; }
fi

stage lint --review=rank ${runs:+--reruns="$work/reruns" --reruns="$work/plan"} --history="$work/history" \
	"$work/lint" "$work/model" >"$work/findings"
[ ! -s "$work/reruns" ] || warn "$(stage lint --review=count "$work/reruns")"
print_findings "$work/findings" || exit
[ -z "$incomplete" ] || die "the review is incomplete; see above"
