#!/usr/bin/env bash
# From a failing test to its culprit or its cause to a verified patch; see fg-hunt(1).
program=fg-hunt
# shellcheck source=pipelines/preamble.sh
. @PREAMBLE@
# $programs is not put on PATH, where it could change which python or node the tests find.
# shellcheck source=pipelines/lib/model.sh
. "$library/model.sh"

test_command=() record_files=() bisect_flags=() audit_flags=() verify_flags=() ask_flags=()
out='' good='' bad='' test='' signature='' revision='' test_changes=''
under=''   # set if the flag --under is given
flake=''   # the file with the record of a test that has no onset; it is audited, and not bisected
so_far=''  # what is known before any patch, as the start of a sentence
doubted='' # an attempt that passed its checks, but whose changes to tests a person must judge
needs='' # says which withheld variables a failed run may have needed

help() {
	cat <<'END'
usage: fg-hunt [options] [FILE...] [-- COMMAND...]
Find the commit that made a test fail, even now and then, or else audit the flake.
If there is a model, ask for a patch, verify it, and try again with what went wrong.
Without --good and --bad, a regression's range comes from the last sweep.

  --good REV, --bad REV   a commit from before the trouble, and one with it
  --test ID               the test, for a runner, a {} in COMMAND, or the store
  --runner NAME           how to run one test: pytest, go, jest... or a path
  --file PATH             the test's source file, for the runner
  --target COMMAND        a shell command, in place of -- COMMAND
  --signature SIG         in the search, count only this way of failing
  --under NAME=VALUE      run the test under this, not its finding's condition
  --max-runs N            give up the search after so many runs
  --confidence SHARE      the probability that the search's answer needs
  --jobs N                the search's runs at once
  --max-worktrees N       how many commits it keeps built
  --fresh                 forget an earlier search's probes
  --smoke COMMAND         a shell command that must pass with the patch
  --invariant COMMAND     another, for properties that a shallow patch would break
  --rate SHARE            how often the test fails, if you know
  --allow-test-changes    let a culprit's patch edit tests, as a flake's may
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
	file) bisect_flags+=("$word") audit_flags+=("$word") verify_flags+=("$word") ;;
	under) bisect_flags+=("$word") verify_flags+=("$word") under=yes ;;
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
	local valued='out revision good bad test file signature under target mock-answers'
	parse_flags 'mock allow-test-changes fresh' \
		"$valued max-runs confidence jobs max-worktrees smoke invariant rate" "$@"
}

hunt_settings() {
	PATH=$programs:$PATH config=${config:-/dev/null} settings_of fg-bisect fg-audit fg-ask fg-verify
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
	jq -c 'select(.kind != "test")' "$out/hunt.jsonl" >"$work/shown.jsonl" # a test would make it a report
	if "$programs/fg-report" --format html "$work/shown.jsonl" >"$work/page" && mv "$work/page" "$out/timeline.html"; then
		warn "the timeline is $out/timeline.html"
	fi
	exit "$2"
}

# A hunt that never began leaves no folder.
give_up() {
	[ -e "$out/bisect.log" ] || [ -e "$out/hunt.jsonl" ] ||
		{ rm "$out"/{.flakeguard-hunt,.gitignore} && rmdir "$out" 2>/dev/null; } || :
	exit 2
}

# Sets $flake, and completes $test, unless there is a range or a regression to search.
look_for_flake() {
	local known=$work/known.jsonl file
	[ -z "$good$bad" ] || return 0
	for file in ${record_files[@]+"${record_files[@]}"}; do
		cat -- "$file" || exit 2
	done >"$known"
	if [ ${#record_files[@]} -gt 0 ]; then
		record_files=("$known") # a pipe cannot be read again
	else
		"$programs/fg-explain" --config=/dev/null --store="$(setting store "$settings")" --mock --json \
			-- "$test" >"$known" 2>/dev/null || :
	fi
	jq -nc --arg test "$test" --argjson stored "$((${#record_files[@]} == 0))" \
		-f "$library/hunt-flake.jq" "$known" >"$work/flake.jsonl" || exit 2
	[ -s "$work/flake.jsonl" ] || return 0
	flake=$work/flake.jsonl
	test=$(query "$flake" test .test)
	# The runner that a finding names is data from the store, and is not run.
	[ ${#test_command[@]} -gt 0 ] || [ -n "$(setting runner "$settings")" ] ||
		usage_error "say how to run '$test': --runner NAME, or -- COMMAND"
}

find_cause() {
	local word axis
	if [ -n "$(query "$flake" test .finding.test)" ]; then
		warn "taking the finding of $(query "$flake" test .finding.time); fg-audit would renew it"
		cat "$flake"
	else
		stage "$work/audit.jsonl" "$programs/fg-audit" --config="$work/config" \
			${audit_flags[@]+"${audit_flags[@]}"} "$flake" ${test_command[@]+"${test_command[@]}"}
		flake=$work/audit.jsonl
		[ -s "$flake" ] || give_up
	fi
	archive_last_hunt
	cp "$work/config" "$out"
	cp "$flake" "$out/hunt.jsonl"
	[ -n "$(query "$flake" test .finding.test)" ] ||
		finish undecided 2 "the audit could not make the test fail, so no patch could be checked"
	while [ -z "$under" ] && IFS= read -r -d '' word; do
		verify_flags+=("--under=$word")
	done < <(jq -j '.finding.under[]? + "\u0000"' "$flake")
	axis=$(query "$flake" test .finding.axis)
	so_far="the cause is ${axis:-not known}"
}

# Most flakes are mended in their tests. Even then, fg-verify accepts no patch that weakens one.
describe_flake() {
	revision=${revision:-$(commit_of HEAD)}
	verify_flags+=(--allow-test-changes)
	ask_flags+=(--config="$out/config" --revision="$revision" --allow-test-changes)
	"$programs/fg-ask" patch --show "${ask_flags[@]}" "$out/hunt.jsonl" >"$out/question.json"
}

find_culprit() {
	local found result
	stage "$work/bisect.jsonl" "$programs/fg-bisect" --config="$work/config" --log="$out/bisect.log" \
		${bisect_flags[@]+"${bisect_flags[@]}"} ${record_files[@]+"${record_files[@]}"} \
		${test_command[@]+"${test_command[@]}"}
	found=$(query "$work/bisect.jsonl" bisect '"\(.result) \(.bad) \(.commit)"')
	[ -n "$found" ] || give_up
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
	so_far="the culprit is ${culprit:0:12}"
	[ -z "$test_changes" ] || verify_flags+=("$test_changes") ask_flags+=("$test_changes")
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
	local name=$out/attempt-$1${mock:+.mock}
	stage "$work/patch.jsonl" "$programs/fg-ask" patch "${ask_flags[@]}" ${mock:+"$mock"} \
		--save-patch="$name.patch" "$out/hunt.jsonl"
	[ ! -s "$work/patch.jsonl" ] || tee "$name.ask.jsonl" <"$work/patch.jsonl" >>"$out/hunt.jsonl"
	case $status in
	0) [ -e "$name.patch" ] || return 0 ;;
	1)
		[ -z "$needs" ] || finish undecided 2 "$so_far, but a check failed, and $needs"
		[ -z "$doubted" ] ||
			finish undecided 2 "$so_far, but no patch was verified; $doubted passes, and may weaken a test"
		finish not_fixed 1 "$so_far, but no patch was verified"
		;;
	75) finish undecided 75 "$so_far, but the model could not be asked; run it again" ;;
	*) finish undecided 2 "$so_far, but fg-ask failed" ;;
	esac
	verify "$name"
	case $status in
	0)
		cp "$name.patch" "$out/fix.patch"
		[[ -n $flake || ${verify_flags[*]-} == *--invariant=* ]] ||
			warn "warning: with no --invariant, a shallow patch can pass"
		finish fixed 0 "$so_far, and the patch of attempt $1 is verified; read $out/fix.patch before you apply it"
		;;
	1) ;;
	*)
		if [ -n "$(query "$name.verify.jsonl" verify '(.protected != [] and all(.stages[]; .status != "failed")
			and any(.stages[]; .name == "target" and .status == "passed"))')" ]; then
			doubted=$name.patch
		elif ! explain_missing_secrets "$name.verify.jsonl" verify; then
			finish undecided 2 "$so_far, but the patch of attempt $1 could not be checked"
		fi
		;;
	esac
}

parse "$@"
find_config
settings=$(hunt_settings) || exit 2
answer_print_config "$settings"

git rev-parse --show-toplevel >/dev/null 2>&1 || die "run it inside a git checkout"
[ -n "$good$bad$test${record_files[0]-}" ] || usage_error "give --good and --bad, or --test for a flake or a regression"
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
look_for_flake
open_folder

if [ -n "$flake" ]; then
	find_cause
	describe_flake
	model_is_wanted || finish cause 0 \
		"$so_far; no model is configured, so no patch was sought; fg-explain --brief has the rest"
else
	find_culprit
	describe_culprit
	model_is_wanted || finish culprit 0 \
		"${culprit:0:12}, whose diff is $out/culprit.diff; no model is configured, so no patch was sought"
	[ -n "$test" ] || test=$(query "$out/bisect.jsonl" bisect .test)
fi
for ((number = 1; ; number++)); do
	attempt "$number"
done
