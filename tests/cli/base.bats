#!/usr/bin/env bats
# Where the change starts: the programs and the pytest hook give one answer.

load common

setup() {
	common_setup
	unset CI TF_BUILD "${!CI_@}" "${!CHANGE_@}" "${!BUILD_@}" "${!BUILDKITE_@}" "${!CIRCLE_@}" "${!FLAKEGUARD_@}"
	export GIT_CEILING_DIRECTORIES=$PWD GIT_CONFIG_GLOBAL=/dev/null PYTHONDONTWRITEBYTECODE=1
	export GIT_{AUTHOR,COMMITTER}_NAME=lab GIT_{AUTHOR,COMMITTER}_EMAIL=lab@example.invalid
	TOP=$PWD
	git init -q -b main origin
	cd origin || return
	FIRST=$(commit first)
	git branch release
	FORK=$(commit second)
	git checkout -qb work
	WORK=$(commit work)
	git checkout -q main
	TIP=$(commit third)
}

commit() {
	git commit -q --allow-empty -m "$1" && git rev-parse HEAD
}

clone() {
	git clone -q "$@" "file://$TOP/origin" "$TOP/clone"
	cd "$TOP/clone" || return
}

# finds COMMIT|unknown|none [VARIABLE=VALUE...]: each asks in a copy of its own, since it may fetch.
finds() {
	local ask
	for ask in programs hook; do
		cp -R . "$TOP/copy"
		same "$ask ${*:2}: $(cd "$TOP/copy" && "ask_$ask" "${@:2}")" "$ask ${*:2}: $1"
		rm -rf "$TOP/copy"
	done
}

ask_programs() {
	env "$@" fg-screen --print-base | jq -r '.base // (if .problem then "unknown" else "none" end)'
}

ask_hook() {
	env "$@" PYTHONPATH="$ROOT/pipelines/hooks" python3 -c '
import pathlib, pytest_base
try:
    print(pytest_base.BaseSearch(pathlib.Path.cwd()).find() or "none")
except pytest_base.CannotTell:
    print("unknown")'
}

@test "a pull request starts where it left its target" {
	clone --branch work
	finds "$FIRST" GITHUB_BASE_REF=release
	finds "$FIRST" CI_MERGE_REQUEST_DIFF_BASE_SHA="$FIRST"
	finds "$FIRST" CHANGE_ID=1 CHANGE_TARGET=release
	finds "$FIRST" BUILDKITE_PULL_REQUEST=1 BUILDKITE_PULL_REQUEST_BASE_BRANCH=release
	finds "$FIRST" BUILDKITE_PULL_REQUEST=false BUILDKITE_MERGE_QUEUE_BASE_COMMIT="$FIRST"
	finds "$FIRST" CI_EXTERNAL_PULL_REQUEST_TARGET_BRANCH_NAME=release
	finds "$FIRST" SYSTEM_PULLREQUEST_TARGETBRANCH=refs/heads/release
	finds "$FIRST" BITBUCKET_PR_DESTINATION_BRANCH=release
	finds "$FIRST" TRAVIS_PULL_REQUEST=1 TRAVIS_BRANCH=release
	finds "$FIRST" CI_MERGE_REQUEST_TARGET_BRANCH_NAME=release
	finds unknown GITHUB_BASE_REF=absent
}

@test "a merge queue's base and GitLab's target commit win over the target branch" {
	clone --branch work
	echo "{\"merge_group\": {\"base_sha\": \"$FIRST\"}}" >"$TOP/event"
	finds "$FIRST" GITHUB_EVENT_PATH="$TOP/event" GITHUB_BASE_REF=main
	finds "$FIRST" CI_MERGE_REQUEST_TARGET_BRANCH_SHA="$FIRST" CI_MERGE_REQUEST_DIFF_BASE_SHA="$FORK" \
		CI_MERGE_REQUEST_TARGET_BRANCH_NAME=main
	finds unknown CI_MERGE_REQUEST_TARGET_BRANCH_SHA=1234567
}

@test "the programs and the hook read the same variables, and agree on each that names a commit" {
	variables() {
		grep -ohE '"[A-Z][A-Z_]+"' "$@" | tr -d '"' | grep -vxE 'HEAD|GIT_.*|FLAKEGUARD_.*' | sort -u
	}
	same "$(variables "$ROOT/pipelines/hooks/pytest_base.py")" "$(variables "$ROOT/lib/ci_env/context.c")"
	clone --branch work
	for variable in $(variables "$ROOT/lib/ci_env/context.c" | grep -E 'BRANCH|REF|SHA'); do
		value=release
		[[ $variable != *_SHA ]] || value=$FIRST
		same "$variable: $(ask_hook "$variable=$value")" "$variable: $(ask_programs "$variable=$value")"
	done
}

@test "anything else starts where it left the default branch" {
	clone --branch work
	finds "$FORK"
	finds "$FORK" BUILDKITE_PULL_REQUEST=false GITHUB_REF=refs/heads/work
	finds "$FIRST" CI_DEFAULT_BRANCH=release
	finds "$(git rev-parse HEAD)" BRANCH_NAME=work BRANCH_IS_PRIMARY=true
	echo '{"repository":{"default_branch":"release"}}' >"$TOP/event"
	finds "$FIRST" GITHUB_EVENT_PATH="$TOP/event"
	finds "$FIRST" FLAKEGUARD_BASE=origin/release
	finds none FLAKEGUARD_BASE=none
	git checkout -q main
	commit unpushed
	finds "$TIP"
}

@test "the remote's HEAD counts, unless it is only what somebody had checked out" {
	git checkout -q work
	clone
	finds "$FORK"
	git clone -q --bare . "$TOP/bare"
	git remote set-url origin "$TOP/bare"
	git remote set-head origin release
	finds "$FIRST"
}

@test "a fork's stale mainline does not make the project's commits part of the change" {
	clone --branch work
	git update-ref refs/remotes/origin/main "$FIRST"
	git update-ref refs/remotes/upstream/main "$TIP"
	finds "$FORK"
}

@test "only a CI job fetches what a shallow checkout lacks" {
	clone --depth 1 --branch work
	finds unknown
	finds "$FORK" CI=true
	finds "$FIRST" GITHUB_BASE_REF=release
	git remote set-url origin "$TOP/absent"
	finds unknown CI=true
	finds "$WORK" TF_BUILD=True BUILD_SOURCEBRANCH=refs/heads/main
}

@test "a CI system's own merge starts at its first parent" {
	git checkout -qb merged
	git merge -q --no-ff -m merge work
	clone --depth 1
	finds "$TIP" GITHUB_REF=refs/pull/1/merge GITHUB_SHA="$(git rev-parse HEAD)"
	finds "$TIP" BUILD_SOURCEBRANCH=refs/pull/1/merge BUILD_SOURCEVERSION="$(git rev-parse HEAD)"
}

@test "without a mainline the base is unknown, and without a checkout there is none" {
	git branch -m main odd
	finds unknown
	git branch -qD work release
	finds "$TIP"
	rm .git/HEAD
	finds unknown
	rm -rf .git
	finds none
	finds unknown GITHUB_BASE_REF=main
}

@test "the checkout's settings cannot name the mainline" {
	git checkout -q work
	mkdir .flakeguard
	echo 'branch = work' >.flakeguard/config
	same "$(fg-screen --config .flakeguard/config --print-base | jq -r .base)" "$FORK"
	same "$(fg-screen --branch release --print-base | jq -r .base)" "$FIRST"
}
