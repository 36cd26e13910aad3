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

report=${RUNNER_TEMP:?}/flakeguard-report.md status=0
echo started=true >>"${GITHUB_OUTPUT:?}"
"${PROGRAMS:?}/bin/fg-sweep" "${flags[@]}" >"$report" || status=$?
[ -z "$digest" ] || [ "$status" -ne 0 ] || ! has_verdicts || lead_with_digest
write_summary
case $status in
0)
	echo finished=true >>"$GITHUB_OUTPUT"
	;;
75)
	echo finished=false >>"$GITHUB_OUTPUT"
	echo "::warning title=FlakeGuard::The sweep stopped early. Its work is saved, and the next run goes on with it."
	;;
*)
	echo "FlakeGuard could not finish, so nothing is proven. This step's log says why." >>"$GITHUB_STEP_SUMMARY"
	fail "The sweep failed; the lines above say why."
	;;
esac
[ ! -s "$report" ] || echo "results=$STORE/sweeps/latest" >>"$GITHUB_OUTPUT"
[ -s "$report" ] && has_verdicts || exit 0
"$STORE/sweeps/latest/replay" report --format=text
page=$(mktemp -d "$RUNNER_TEMP/flakeguard-page.XXXXXX")/index.html
"$STORE/sweeps/latest/replay" report --format=html >"$page"
echo "page=$page" >>"$GITHUB_OUTPUT"
