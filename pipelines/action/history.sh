#!/usr/bin/env bash
# The setup action's last step. With no history the tests must still run, so that is only a warning.
set -euo pipefail

# shellcheck source=pipelines/action/remote.sh
. "$(dirname "$0")/remote.sh"

why="The cache serves only jobs on the sweep's kind of runner, and none in a container; the input remote serves all."
if [ -n "${INPUT_REMOTE-}" ]; then
	why="No sweep has pushed to the remote yet."
	"${PROGRAMS:?}/bin/fg-store" --store="${STORE:?}" pull --baseline "$INPUT_REMOTE" ||
		why="The remote could not be read."
fi
[ -e "${STORE:?}/baseline" ] || [ -e "$STORE/sweeps" ] ||
	echo "::warning title=FlakeGuard::This job has no history, so only listed flakes are forgiven. $why"
