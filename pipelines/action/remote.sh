# shellcheck shell=bash
# Lets git reach the input remote with the input token, so that the checkout need not keep one.

lend_token_to_git() {
	local count=${GIT_CONFIG_COUNT:-0} basic
	# GitHub refuses a request that has the checkout's header as well.
	! git config --get-urlmatch http.extraheader "${GITHUB_SERVER_URL:?}/" >/dev/null || return 0
	basic=$(printf 'x-access-token:%s' "$GITHUB_TOKEN" | base64 | tr -d '\n')
	echo "::add-mask::$basic"
	export "GIT_CONFIG_KEY_$count=http.$GITHUB_SERVER_URL/.extraheader" \
		"GIT_CONFIG_VALUE_$count=Authorization: Basic $basic" GIT_CONFIG_COUNT=$((count + 1))
}

[[ ${INPUT_REMOTE-} != git:* || -z ${GITHUB_TOKEN-} ]] || lend_token_to_git
