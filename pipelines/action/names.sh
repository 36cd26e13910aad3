#!/usr/bin/env bash
# Says where the programs and the store go, and under which keys the cache keeps them.
set -euo pipefail
cd "$(dirname "$0")/../.."

# What "git hash-object" gives, and so the key of every saved store. A container may have no git yet.
digest() {
	local text sum=(shasum -a 1) LC_ALL=C
	! command -v sha1sum >/dev/null || sum=(sha1sum)
	text=$(cat && echo .) && text=${text%.}
	printf 'blob %d\0%s' "${#text}" "$text" | "${sum[@]}" | cut -c1-16
}

# A branch or tag of this action may move, so the key comes from the sources themselves.
sources=$(find Makefile bin lib pipelines -type f -exec cksum {} + | LC_ALL=C sort | digest)
# ImageOS names a hosted runner's release, whose libraries the programs are linked with.
system=$(uname -sm | tr ' ' -)-${ImageOS:-$(uname -r | digest)}
# Hashed, so that no name is the start of another, and none can add a line to the outputs.
store=flakeguard-store-$(printf '%s\n' "${INPUT_REPO:?}" "${INPUT_STORE_NAME-}" | digest)-

# A cache entry cannot be changed, so each run saves a new one and restores the newest.
cat >>"${GITHUB_OUTPUT:?}" <<END
programs=${RUNNER_TEMP:?}/flakeguard-programs
programs-key=flakeguard-programs-$system-$sources
store=$RUNNER_TEMP/${store%-}
store-prefix=$store
store-key=$store${GITHUB_RUN_ID:?}-${GITHUB_RUN_ATTEMPT:?}
END
