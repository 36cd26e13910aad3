# shellcheck shell=bash
# What sweep.sh and comment.sh share: it turns the action's inputs into the array $flags.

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
		--apply* | --repo* | --store*) fail "Give apply, repo and store-name as inputs, not in flags." ;;
		--*=*) flags+=("$name${value:+ $value}") ;;
		--?*) flags+=("$name${value:+=$value}") ;;
		*) fail "Each line of the input flags must start with --." ;;
		esac
	done <<<"$1"
}

flags=(--repo="${INPUT_REPO:?}" --store="${STORE:?}" --api="${GITHUB_API_URL:?}")
switch apply "${INPUT_APPLY-}"
if [[ ${flags[*]} == *' --apply' && ${GITHUB_EVENT_NAME-} == pull_request* ]]; then
	fail "A pull request's settings must not decide what is written. Apply from a schedule, a push or workflow_run."
fi
