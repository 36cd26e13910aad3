#!/usr/bin/env bash
# Runs fg-comment with the action's inputs, and puts the comment in the step summary too.
set -euo pipefail

# shellcheck source=pipelines/action/inputs.sh
. "$(dirname "$0")/inputs.sh"

switch rerun "${INPUT_RERUN-}"
add_flags "${INPUT_FLAGS-}"

status=0
record=$("${PROGRAMS:?}/bin/fg-comment" "${flags[@]}" --run="${INPUT_COMMENT_RUN:?}" --json) || status=$?
jq -j .markdown <<<"$record" >>"${GITHUB_STEP_SUMMARY:?}"
if [ "$status" -eq 75 ]; then
	echo "::warning title=FlakeGuard::GitHub did not answer in time, so the comment may be out of date. Run this job again."
elif [ "$status" -ne 0 ]; then
	fail "The comment could not be made; the lines above say why."
elif [ "$(jq -r .outcome <<<"$record")" = forbidden ]; then
	echo "::warning title=FlakeGuard::The comment is only in the summary. Give the job the permission 'pull-requests: write'."
fi
