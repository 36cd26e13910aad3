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
compared=()   # git diff's words for the change
checkout=()   # fg-rerun's
start=''      # the commit before the change, if there is one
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
	folder=$(git rev-parse --show-prefix 2>/dev/null) || :
}

find_change() {
	local found='{}'
	[ -n "$base$staged" ] || found=$("$programs/fg-screen" --config=/dev/null --print-base)
	if [ -n "$base" ]; then
		commit_of "$base" >/dev/null || die "'$base' names no commit; fetch it, or give another --base"
		start=$(git merge-base HEAD "$base") ||
			die "git cannot find where HEAD left $base; fetch that history (on GitHub, fetch-depth: 0)"
	elif [ "$(jq .pull_request <<<"$found")" = true ]; then
		start=$(jq -r '.base // empty' <<<"$found")
		[ -n "$start" ] ||
			die "git cannot find where this pull request left its target; fetch that history (on GitHub, fetch-depth: 0), or give --base"
	else
		start=$(commit_of HEAD) || :
		compared=(--cached) checkout=(--staged)
		return
	fi
	compared=("$start" HEAD) checkout=(--worktree=HEAD)
}

# The user's settings for git must not change the format.
diff_of_change() {
	git -C "$root" -c diff.suppressBlankEmpty=false diff --no-color --no-ext-diff --no-textconv \
		--submodule=short --src-prefix=a/ --dst-prefix=b/ "$@" "${compared[@]}" --
}

# A change must not set the terms of its own review: it could switch off the rule that it breaks.
# Files are compared as well as names, since the change may have made a link.
distrust_edited_config() {
	local path file=${config:-.flakeguard/config}
	while IFS= read -r -d '' path; do
		[ "$path" = "$folder$file" ] || [ "$root/$path" -ef "$file" ] ||
			[[ $file == */* && $root/$path -ef ${file%/*} ]] || continue
		warn "warning: the change edits $file, so the settings from before it are used"
		config=$work/before.flakeguard # by this name, the copy is still a checkout's file
		if [[ $(git -C "$root" --literal-pathspecs ls-tree "$start" -- "$path" 2>/dev/null) == 100* ]]; then
			git cat-file blob "$start:$path"
		fi >"$config"
		return
	done <"$work/changed"
}

# rules PROGRAM JQ-WORD...: runs jq with review.jq and the findings so far.
rules() {
	jq -nc -L "$library" --slurpfile lint "$work/lint" --slurpfile model "$work/model" \
		--arg disabled "$(sed -n 's/^disable-rule = //p' "$work/config")" "${@:2}" "include \"review\"; $1"
}

ask_for_findings() {
	local status=0 words=(review ${mock:+"$mock"})
	[ -n "$(setting model-cache "$in_force")" ] || [ ! -e "$store/FORMAT" ] ||
		words+=(--model-cache="$store/model/cache")
	stage ask "${words[@]}" "$work/diff" >"$work/model" || status=$?
	[ "$status" -eq 0 ] || [ "$status" -eq 75 ] || incomplete=yes
}

# The log ends only when the worktree is gone, so waiting for its reader is waiting for that.
rerun_tests() {
	local shown=/dev/null
	# shellcheck disable=SC2016 # jq's variables
	rules 'to_rerun(merged($lint; $model; $disabled); $tests; $folder)' \
		--slurpfile tests "$work/tests" --arg folder "$folder" >"$work/wanted"
	if [ ! -s "$work/wanted" ]; then
		[ -n "$rerun_changed" ] || [ ! -s "$work/changed" ] ||
			warn "no test was flagged, so none was run; --rerun-changed runs every new or edited test"
		return 0
	fi
	[ ! -t 2 ] || shown=/dev/tty
	mkfifo "$work/said"
	(trap '' HUP INT TERM && exec tee "$shown") <"$work/said" >"$work/rerun.log" &
	# The source names a function, and not its cases.
	FLAKEGUARD_ALL_CASES=1 "$programs/fg-rerun" --config="$work/config" --runs="$runs" "${checkout[@]}" "$work/wanted" \
		-- ${rerun_words[@]+"${rerun_words[@]}"} >"$work/reruns" 2>"$work/said" &
	await_child
	if [ "$(wc -l <"$work/reruns")" -ne "$(wc -l <"$work/wanted")" ]; then
		incomplete=yes
		[ -t 2 ] || cat "$work/rerun.log" >&2
	elif [ ! -t 2 ]; then
		grep -E '^fg-rerun: (warning: |withheld )' "$work/rerun.log" >&2 || :
	fi
}

read_history() {
	"$programs/fg-store" files --store="$store" >"$work/files" || return
	[ -s "$work/files" ] || return 0
	stage stats --store="${store/#-/./-}" | stage classify >"$work/history"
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
touch "$work"/{lint,model,tests,wanted,reruns,history}

find_change
diff_of_change --no-renames --name-only -z >"$work/changed"
[ -s "$work/changed" ] || warn "warning: ${base:+there is no commit since }${base:-nothing is staged}, so nothing was reviewed$([ -n "$base" ] || echo '; stage the change, or give --base REF')"
distrust_edited_config
in_force=$(settings) || exit 2
save_settings "$in_force" "$work/config"
store=$(setting store "$in_force")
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
if [ -e "$store/FORMAT" ] && [[ -s $work/lint || -s $work/model || -s $work/wanted ]]; then
	read_history || { warn "warning: going on without the history" && incomplete=yes; }
fi

# shellcheck disable=SC2016 # jq's variables
rules 'review(merged($lint; $model; $disabled); if $runs == "" then null else $reruns + $wanted end; inputs)' \
	--arg runs "$runs" --slurpfile reruns "$work/reruns" --slurpfile wanted "$work/wanted" \
	<"$work/history" >"$work/findings"
[ ! -s "$work/reruns" ] || warn "$(jq -nr -L "$library" 'include "review"; tally(inputs)' "$work/reruns")"
print_findings "$work/findings" || exit
[ -z "$incomplete" ] || die "the review is incomplete; see above"
