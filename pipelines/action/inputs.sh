# shellcheck shell=bash
# What sweep.sh and comment.sh share: it turns the action's inputs into the array $flags.

# shellcheck source=pipelines/action/remote.sh
. "$(dirname "$0")/remote.sh"

fail() {
	echo "::error title=FlakeGuard::$1"
	exit 2
}

# is_true NAME VALUE
is_true() {
	case $(tr '[:upper:]' '[:lower:]' <<<"$2") in
	true | yes) ;;
	false | no | '') return 1 ;;
	*) fail "The input $1 must be true or false." ;;
	esac
}

# switch NAME VALUE: adds the flag if the input is true.
switch() {
	! is_true "$1" "$2" || flags+=("--$1")
}

# Each line is one flag, with its value after "=" or a space. No shell reads it.
add_flags() {
	local name value
	while IFS=$' \t\r' read -r name value; do
		case $name in
		'' | '#'*) ;;
		--apply* | --repo* | --remote | --remote=* | --store*) fail "Give apply, repo, remote and store-name as inputs, not in flags." ;;
		--*=*) flags+=("$name${value:+ $value}") ;;
		--?*) flags+=("$name${value:+=$value}") ;;
		*) fail "Each line of the input flags must start with --." ;;
		esac
	done <<<"$1"
}

# Anyone can read a public repository's summaries, and a fork's pull request can read its cache.
refuse_to_publish() {
	local private
	[ "$INPUT_REPO" != "${GITHUB_REPOSITORY-$INPUT_REPO}" ] || return 0
	private=$(jq .repository.private "${GITHUB_EVENT_PATH:?}")
	[ "$private" != null ] || private=$(is_private "$GITHUB_REPOSITORY")
	[ "$private" = true ] || [ "$(is_private "$INPUT_REPO")" = false ] ||
		fail "This repository may be public and the input repo private, so its logs could leak. Run the action in a private repository, and check the input token."
}

# Prints true, false or, if GitHub does not say, nothing. The token is kept off the command line.
is_private() {
	printf 'Authorization: Bearer %s\n' "${GITHUB_TOKEN-}" |
		curl -fsSL --retry 2 --max-time 60 -H @- "${GITHUB_API_URL:?}/repos/$1" | jq .private || :
}

flags=(--repo="${INPUT_REPO:?}" --store="${STORE:?}" --api="${GITHUB_API_URL:?}")
[ -z "${INPUT_REMOTE-}" ] || flags+=(--remote="$INPUT_REMOTE")
switch apply "${INPUT_APPLY-}"
if [[ ${flags[*]} == *' --apply' && ${GITHUB_EVENT_NAME-} == pull_request* ]]; then
	fail "A pull request's settings must not decide what is written. Apply from a schedule, a push or workflow_run."
fi
refuse_to_publish
