# shellcheck shell=bash
# What the action's scripts need to reach the input remote.

# Gives git the token for this server, so that the checkout need not keep one. The empty value
# drops the header of a checkout that did, since GitHub refuses two.
lend_token_to_git() {
	local count=${GIT_CONFIG_COUNT:-0} value basic
	basic=$(printf 'x-access-token:%s' "$GITHUB_TOKEN" | base64 | tr -d '\n')
	echo "::add-mask::$basic"
	for value in '' "Authorization: Basic $basic"; do
		export "GIT_CONFIG_KEY_$count=http.${GITHUB_SERVER_URL:?}/.extraheader" "GIT_CONFIG_VALUE_$count=$value"
		count=$((count + 1))
	done
	export GIT_CONFIG_COUNT=$count
}

# pull_baseline FOLDER
pull_baseline() {
	"${PROGRAMS:?}/bin/fg-store" --store="$1" pull --baseline "$INPUT_REMOTE" >&2
}

[[ ${INPUT_REMOTE-} != git:* || -z ${GITHUB_TOKEN-} ]] || lend_token_to_git
