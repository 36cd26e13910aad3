#!/usr/bin/env bash
# From a failing test to its culprit to a verified patch; see fg-hunt(1).
program=fg-hunt
# shellcheck source=pipelines/preamble.sh
. @PREAMBLE@
# $programs is not put on PATH, where it could change which python or node the tests find.
# shellcheck source=pipelines/lib/model.sh
. "$library/model.sh"

test_command=() record_files=() bisect_flags=() verify_flags=() ask_flags=()
out='' good='' bad='' test='' signature='' revision='' test_changes=''
needs='' # says which withheld variables a failed run may have needed

help() {
	cat <<'END'
usage: fg-hunt [options] [FILE...] [-- COMMAND...]
Find the commit that made a test fail, even now and then. If there is a model,
ask for a patch, verify it, and try again with what went wrong. It works in
disposable worktrees. Without --good and --bad, the last sweep supplies the range.

  --good REV, --bad REV   a commit from before the trouble, and one with it
  --test ID               the test, for a runner, a {} in COMMAND, or the store
  --runner NAME           how to run one test: pytest, go, jest... or a path
  --file PATH             the test's source file, for the runner
  --target COMMAND        a shell command, in place of -- COMMAND
  --signature SIG         in the search, count only this way of failing
  --max-runs N            give up the search after so many runs
  --confidence SHARE      the probability that the search's answer needs
  --jobs N                the search's runs at once
  --max-worktrees N       how many commits it keeps built
  --fresh                 forget an earlier search's probes
  --smoke COMMAND         a shell command that must pass with the patch
  --invariant COMMAND     another, for properties that a shallow patch would break
  --rate SHARE            how often the test fails, if you know
  --allow-test-changes    let the patch edit tests
  --wrapper COMMAND       run the checks of a patch through this, such as a container
  --revision REV          the commit to mend (HEAD, if it has the culprit)
  --patch-attempts N      how many patches to ask for at most (3)
  --stronger-model ID     the model for the next attempt; may repeat
  --mock                  no model: propose to undo the culprit, labelled mock
  --mock-answers FILE     no model: replay these answers, labelled mock
  --setup COMMAND         a shell command that prepares a worktree
  --link PATH             lend a worktree this untracked path; may repeat
  --pass-env NAME         give a worktree this variable although it looks secret
  --store DIR             the history (.flakeguard/store)
  --out DIR               the folder to leave, or resume (one in .flakeguard/hunts)
  --config FILE           read settings (.flakeguard/config); flags win over them
  --print-config          print the settings in force; each is also a flag
  -h, --help              print this help
  --version               print the version

example:
  fg-hunt --good v1.4 --bad main --smoke 'make check' -- ./test-login.sh

The manual: man fg-hunt
END
}

take_flag() {
	case $flag in
	out | revision) printf -v "$flag" %s "$value" ;;
	good | bad | test | signature) printf -v "$flag" %s "$value" && bisect_flags+=("$word") ;;
	file) bisect_flags+=("$word") verify_flags+=("$word") ;;
	target) take_remainder sh -c "$value" ;;
	mock) take_switch mock --mock ;;
	mock-answers)
		[ -f "$value" ] || die "--mock-answers: '$value' is not a file"
		mock=$word
		;;
	allow-test-changes) take_switch test_changes "--$flag" ;;
	fresh | max-runs | confidence | jobs | max-worktrees) bisect_flags+=("$word") ;;
	smoke | invariant | rate)
		[[ $value == *[![:space:]]* ]] || usage_error "--$flag cannot be empty"
		verify_flags+=("$word")
		;;
	*) take_common_flag ;;
	esac
}

take_operand() {
	record_files+=("$1")
}

take_remainder() {
	[ ${#test_command[@]} -eq 0 ] || usage_error "give one command, with --target or after --"
	test_command=(-- "$@")
}

parse() {
	local valued='out revision good bad test file signature target mock-answers'
	parse_flags 'mock allow-test-changes fresh' \
		"$valued max-runs confidence jobs max-worktrees smoke invariant rate" "$@"
	[ -z "$test_changes" ] || verify_flags+=("$test_changes") ask_flags+=("$test_changes")
}

hunt_settings() {
	PATH=$programs:$PATH config=${config:-/dev/null} settings_of fg-bisect fg-ask fg-verify
}

# The same search gets the same folder, and so resumes.
default_folder() {
	local sum
	sum=$(printf '%s\n' "$(commit_of "$good")" "$(commit_of "$bad")" "$test" "$signature" \
		${test_command[@]+"${test_command[@]}"} | cksum)
	printf '.flakeguard/hunts/%08x\n' "${sum%% *}"
}

open_folder() {
	out=${out:-$(default_folder)}
	[[ $out != -* ]] || out=./$out
	mkdir -p "$out"
	[ -e "$out/.flakeguard-hunt" ] || [ -z "$(ls -A "$out")" ] ||
		die "$out holds other files; give --out a new folder, or that of an earlier hunt"
	: >"$out/.flakeguard-hunt"
	echo '*' >"$out/.gitignore"
}

# An old fix.patch must not pass for this hunt's, and a model's work must not be lost.
archive_last_hunt() {
	local file old=()
	for file in "$out"/{hunt.jsonl,timeline.html,config,question.json,culprit.diff,fix.patch,attempt-*}; do
		[ ! -e "$file" ] || old+=("$file")
	done
	[ ${#old[@]} -gt 0 ] || return 0
	rm -rf "$out/previous"
	mkdir "$out/previous"
	mv "${old[@]}" "$out/previous"
}

# stage FILE COMMAND...: prints its records as they come, keeps them in FILE, and sets $status.
stage() {
	(trap '' HUP INT TERM && exec tee "$1") <"$work/records" &
	"${@:2}" >"$work/records" &
	await_child
	[ "$status" -le 128 ] || exit "$status"
}

# query FILE KIND FILTER: applies the jq filter to the record of that kind, if there is one.
query() {
	jq -nr --arg kind "$2" "inputs | select(.kind == \$kind) | $3 // \"\"" "$1"
}

# explain_missing_secrets FILE KIND: sets $needs if that run may have failed for want of a withheld
# environment variable, and otherwise returns 1.
explain_missing_secrets() {
	local names
	names=$(query "$1" "$2" '(.needs // [] | join(", "))')
	[ -n "$names" ] && needs="it may only need what was withheld as secret: $names; see --pass-env"
}

# finish RESULT STATUS WHY
finish() {
	local why=$3 patch='' question=/dev/null
	[ "$1" != fixed ] || patch=$out/fix.patch
	[ -z "$mock" ] || why="$why (mock: no model was asked)"
	[ ! -e "$out/question.json" ] || question=$out/question.json
	jq -nc --arg result "$1" --arg why "$why" --arg patch "$patch" --arg mock "$mock" --arg revision "$revision" \
		--arg folder "$out" --slurpfile question "$question" -f "$library/hunt.jq" "$out/hunt.jsonl" >"$work/last"
	tee -a "$out/hunt.jsonl" <"$work/last"
	warn "${1/_/ }: $why"
	warn "the records are in $out"
	if "$programs/fg-report" --format html "$out/hunt.jsonl" >"$work/page" && mv "$work/page" "$out/timeline.html"; then
		warn "the timeline is $out/timeline.html"
	fi
	exit "$2"
}

find_culprit() {
	local found result
	stage "$work/bisect.jsonl" "$programs/fg-bisect" --config="$work/config" --log="$out/bisect.log" \
		${bisect_flags[@]+"${bisect_flags[@]}"} ${record_files[@]+"${record_files[@]}"} \
		${test_command[@]+"${test_command[@]}"}
	found=$(query "$work/bisect.jsonl" bisect '"\(.result) \(.bad) \(.commit)"')
	if [ -z "$found" ]; then
		# A search that never began leaves no folder.
		[ -e "$out/bisect.log" ] || [ -e "$out/hunt.jsonl" ] ||
			{ rm "$out"/{.flakeguard-hunt,.gitignore} && rmdir "$out" 2>/dev/null; }
		exit 2
	fi
	read -r result bad culprit <<<"$found"
	archive_last_hunt
	cp "$work/config" "$work/bisect.jsonl" "$out"
	cp "$work/bisect.jsonl" "$out/hunt.jsonl"
	case $result in
	culprit) ;;
	no_culprit) finish no_culprit 1 "no commit in the range made the test fail more often" ;;
	*)
		! explain_missing_secrets "$out/bisect.jsonl" bisect || finish undecided 2 "the search named no culprit; $needs"
		finish undecided 2 "the search named no culprit; with a higher --max-runs it goes on from here"
		;;
	esac
}

describe_culprit() {
	if [ -z "$revision" ]; then
		git merge-base --is-ancestor "$culprit" HEAD 2>/dev/null && revision=HEAD || revision=$bad
		revision=$(commit_of "$revision")
	fi
	ask_flags+=(--config="$out/config" --revision="$revision")
	git diff-tree -p -M "$culprit^1" "$culprit" >"$out/culprit.diff"
	"$programs/fg-ask" patch --show "${ask_flags[@]}" "$out/bisect.jsonl" >"$out/question.json"
}

verify() {
	stage "$1.verify.jsonl" "$programs/fg-verify" --config="$out/config" --patch="$1.patch" \
		--revision="$revision" ${test:+"--test=$test"} ${verify_flags[@]+"${verify_flags[@]}"} \
		${test_command[@]+"${test_command[@]}"}
	cat "$1.verify.jsonl" >>"$out/hunt.jsonl"
}

# attempt NUMBER: returns only if another should follow. fg-ask says when they are spent.
attempt() {
	local name=$out/attempt-$1${mock:+.mock} culprit_is="the culprit is ${culprit:0:12}"
	stage "$work/patch.jsonl" "$programs/fg-ask" patch "${ask_flags[@]}" ${mock:+"$mock"} \
		--save-patch="$name.patch" "$out/hunt.jsonl"
	[ ! -s "$work/patch.jsonl" ] || tee "$name.ask.jsonl" <"$work/patch.jsonl" >>"$out/hunt.jsonl"
	case $status in
	0) [ -e "$name.patch" ] || return 0 ;;
	1)
		[ -z "$needs" ] || finish undecided 2 "$culprit_is, but a check failed, and $needs"
		finish not_fixed 1 "$culprit_is, but no patch was verified"
		;;
	75) finish undecided 75 "$culprit_is, but the model could not be asked; run it again" ;;
	*) finish undecided 2 "$culprit_is, but fg-ask failed" ;;
	esac
	verify "$name"
	case $status in
	0)
		cp "$name.patch" "$out/fix.patch"
		[[ ${verify_flags[*]-} == *--invariant=* ]] || warn "warning: with no --invariant, a shallow patch can pass"
		finish fixed 0 "$culprit_is, and the patch of attempt $1 is verified; read $out/fix.patch before you apply it"
		;;
	1) ;;
	*)
		explain_missing_secrets "$name.verify.jsonl" verify ||
			finish undecided 2 "$culprit_is, but the patch of attempt $1 could not be checked"
		;;
	esac
}

parse "$@"
find_config
settings=$(hunt_settings) || exit 2
answer_print_config "$settings"

git rev-parse --show-toplevel >/dev/null 2>&1 || die "run it inside a git checkout"
[ -n "$good$bad$test${record_files[0]-}" ] || usage_error "give --good and --bad, or --test for a regression in the store"
# A mistake in a flag must not wait until the search is over.
[ ${#verify_flags[@]} -eq 0 ] || "$programs/fg-verify" --print-config "${verify_flags[@]}" >/dev/null
# A patch must not edit the settings. fg-verify protects the file that it is given, but that is our copy.
tracked=$(git ls-files --full-name -- "${config:-.flakeguard/config}" 2>/dev/null) || :
[ -z "$tracked" ] || verify_flags+=("--protect=$tracked")
if [ -n "$revision" ]; then
	revision=$(commit_of "$revision") || die "--revision names no commit"
fi
make_work
pass_on_signals
save_settings "$settings" "$work/config"
mkfifo "$work/records"
open_folder

find_culprit
describe_culprit
model_is_wanted || finish culprit 0 \
	"${culprit:0:12}, whose diff is $out/culprit.diff; no model is configured, so no patch was sought"
[ -n "$test" ] || test=$(query "$out/bisect.jsonl" bisect .test)
for ((number = 1; ; number++)); do
	attempt "$number"
done
