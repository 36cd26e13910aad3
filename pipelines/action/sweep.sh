#!/usr/bin/env bash
# Runs fg-sweep with the action's inputs, and writes the step summary and the outputs.
set -euo pipefail

SUMMARY_LIMIT=1000000 # bytes; GitHub drops a summary of more than 1 MiB

# shellcheck source=pipelines/action/inputs.sh
. "$(dirname "$0")/inputs.sh"

# The week ends today, so that the digest also tells when results have stopped coming.
lead_with_digest() {
	local words settings
	# The sweep has just checked these. A copy outside the workspace is not taken for a checkout's.
	settings=$(mktemp)
	cp "$STORE/sweeps/latest/config" "$settings"
	words=(--repo="$INPUT_REPO" --config="$settings" --as-of="$(date -u +%Y-%m-%dT%H:%M:%SZ)")
	! is_true apply "${INPUT_APPLY-}" || words+=(--apply)
	"$PROGRAMS/bin/fg-digest" "${words[@]}" >"$report.new" || status=$?
	rm "$settings"
	{ echo && cat "$report"; } >>"$report.new"
	mv "$report.new" "$report"
}

write_summary() {
	LC_ALL=C awk -v limit=$SUMMARY_LIMIT '
		(size += length($0) + 1) > limit { print "\nThe report is cut here."; exit }
		{ print }' "$report" >>"${GITHUB_STEP_SUMMARY:?}"
}

flags+=(--format=markdown)
! is_true rerun "${INPUT_RERUN-}" || fail "The input rerun needs comment-run."
switch allow-default-branch "${INPUT_ALLOW_DEFAULT_BRANCH-}"
switch batch "${INPUT_BATCH-}"
[ -z "${INPUT_BASE-}" ] || flags+=(--base="$INPUT_BASE")
add_flags "${INPUT_FLAGS-}"
digest=''
! is_true digest "${INPUT_DIGEST-}" || digest=yes

# A store of screened runs alone has none.
has_verdicts() {
	[ -e "$STORE/sweeps/latest/stats.jsonl" ] || [ -e "$STORE/sweeps/latest/stats.jsonl.gz" ]
}

# warn TEXT: on the run's page, and below the report.
warn() {
	echo "::warning title=FlakeGuard::$1"
	printf '\n%s\n' "$1" >>"$GITHUB_STEP_SUMMARY"
}

warn_of_store() {
	if [ -z "${INPUT_REMOTE-}$restored" ]; then
		warn "This sweep started afresh: the cache held no history. It drops one after 7 idle days or when it is full, and the input remote does not."
	elif grep -q '^fg-store: .* starts afresh' "$messages"; then
		warn "This sweep started afresh: the remote held no history."
	fi
	case ${INPUT_REMOTE:+remote}:${GITHUB_EVENT_NAME-} in
	:workflow_run | :issue_comment | :pull_request_target)
		warn "On $GITHUB_EVENT_NAME GitHub may refuse to save the cache, and this sweep's work is then lost. Sweep on a schedule, or give the input remote."
		;;
	esac
}

write_outputs() {
	local page
	echo "results=$STORE/sweeps/latest" >>"$GITHUB_OUTPUT"
	"$STORE/sweeps/latest/replay" report --format=text
	page=$(mktemp -d "$RUNNER_TEMP/flakeguard-page.XXXXXX")/index.html
	"$STORE/sweeps/latest/replay" report --format=html >"$page"
	echo "page=$page" >>"$GITHUB_OUTPUT"
	case ${INPUT_PAGE_ARTIFACT:+wanted}:${GITHUB_SERVER_URL-} in
	wanted:https://github.com | wanted:https://*.ghe.com) echo upload=true >>"$GITHUB_OUTPUT" ;;
	wanted:*) warn "Enterprise Server cannot run this version of upload-artifact. Upload the output page in a step of your own." ;;
	esac
}

report=${RUNNER_TEMP:?}/flakeguard-report.md messages=$RUNNER_TEMP/flakeguard-messages status=0 restored=''
[ ! -e "$STORE/FORMAT" ] || restored=yes
echo started=true >>"${GITHUB_OUTPUT:?}"
"${PROGRAMS:?}/bin/fg-sweep" "${flags[@]}" 2>&1 >"$report" | tee "$messages" >&2 || status=$?
[ -z "$digest" ] || [ "$status" -ne 0 ] || ! has_verdicts || lead_with_digest
write_summary
[ ! -s "$report" ] || write_outputs
warn_of_store
if [ "$status" -eq 0 ]; then
	echo finished=true >>"$GITHUB_OUTPUT"
	exit
fi
echo finished=false >>"$GITHUB_OUTPUT"
if [ "$status" -eq 75 ]; then
	warn "The sweep stopped early, and the next run goes on with it."
elif [ ! -s "$report" ]; then
	printf '\n%s\n' "FlakeGuard could not finish, so nothing is proven. This step's log says why." >>"$GITHUB_STEP_SUMMARY"
	fail "The sweep failed; the lines above say why."
elif grep -q '^fg-sweep: .* holds no results yet' "$messages"; then
	warn "There are no test reports yet, so nothing is proven."
else
	printf '\n%s\n' "Some of the sweep's work failed. This step's log says why." >>"$GITHUB_STEP_SUMMARY"
	fail "The report is made, but some of the sweep's work failed; the lines above say why."
fi
