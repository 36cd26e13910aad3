#!/usr/bin/env bats
# Code in a worktree gets no secret, and is not blamed for the lack of one.
# shellcheck disable=SC2016 # the checks are shell commands of their own

load common

# The project: lib.sh must print 2. The tag "good" does, HEAD does not, and fix.patch mends that.
setup() {
	common_setup
	export OUT=$PWD GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_SYSTEM=/dev/null
	export PARTITION_KEY=eu DEPLOY_TOKEN=dummy-secret
	git init -q -b main shop
	cd shop || return
	echo 'echo 2' >lib.sh
	echo '[ "$(sh lib.sh)" = 2 ]' >check.sh
	echo 'Releases need DEPLOY_TOKEN.' >README.md
	commit && git tag good
	echo 'echo 1' >lib.sh
	commit
	patch_to 'echo 2'
}

commit() {
	git add -A && git -c user.name=dev -c user.email=dev@example.invalid commit -qm change
}

patch_to() {
	echo "$1" >lib.sh
	git diff >../fix.patch
	git checkout -q .
}

need_the_key() {
	echo '[ "$(sh lib.sh)$PARTITION_KEY" = 2eu ]' >check.sh
	commit
}

# gives STATUS FILTER EXPECTED COMMAND...: of its last record.
gives() {
	local code=0
	"${@:4}" >"$OUT/records" 2>"$OUT/said" || code=$?
	cat "$OUT/said"
	same "$code $(tail -n 1 "$OUT/records" | jq -c "$2")" "$1 $3"
}

verifies() {
	gives "$1" '[.result, .needs[]?]' "$2" fg-verify --patch ../fix.patch "${@:3}"
}

@test "no program gives a worktree a secret, and each names what it withheld" {
	look='env >>"$OUT/seen"; sh check.sh'
	printf 'import time\n\ndef test_wait():\n    time.sleep(5)\n' >test_wait.py
	git add test_wait.py
	# keeps_secrets COMMAND...
	keeps_secrets() {
		: >../seen
		run "$1" --setup 'env >>"$OUT/seen"' --pass-env PARTITION_KEY "${@:2}"
		[[ $output =~ withheld\ as\ secret:[^\;]*DEPLOY_TOKEN ]]
		same "$(grep -E '^(PARTITION_KEY|DEPLOY_TOKEN)=' ../seen | sort -u)" PARTITION_KEY=eu
	}
	keeps_secrets fg-verify --patch ../fix.patch --target "$look"
	keeps_secrets fg-bisect --good good --bad HEAD -- sh -c "$look"
	keeps_secrets fg-hunt --mock --good good --bad HEAD --target "$look"
	keeps_secrets fg-rerun --worktree HEAD --test t -- sh -c "$look"
	keeps_secrets fg-review --rerun-changed -- sh -c "$look" sh {}
}

@test "a true fix whose check needs a withheld variable is undecided, until it is passed or unset" {
	need_the_key
	verifies 2 '["undecided","PARTITION_KEY"]' --target 'sh check.sh'
	contains "$(<../said)" 'PARTITION_KEY. To decide, give --pass-env'
	verifies 0 '["verified"]' --target 'sh check.sh' --pass-env PARTITION_KEY
	unset PARTITION_KEY
	verifies 1 '["refuted"]' --target 'sh check.sh'
}

@test "the need shows in a command, a script outside, the output, a complaint or the patch" {
	echo '[ "$PARTITION_KEY" ]' >../outside.sh
	verifies 2 '["undecided","PARTITION_KEY"]' --target 'sh check.sh' --smoke '[ "$PARTITION_KEY" ]'
	verifies 2 '["undecided","PARTITION_KEY"]' -- sh "$OUT/outside.sh"
	verifies 2 '["undecided","PARTITION_KEY"]' --target 'printf "KeyError: PARTITION_%s" KEY; false'
	gives 2 '.needs == .withheld' true fg-verify --patch ../fix.patch --target 'echo Unable to locate credentials; false'
	patch_to '[ "$PARTITION_KEY" ] && echo 2'
	verifies 2 '["undecided","PARTITION_KEY"]' --target 'sh check.sh'
}

@test "a wrong patch is still refuted if no code names the variable, or the check has passed without it" {
	patch_to 'echo 3'
	verifies 1 '["refuted"]' --target 'sh check.sh'
	echo 'deploy "$DEPLOY_TOKEN"' >release.sh
	commit
	patch_to 'echo 2'
	verifies 1 '["refuted"]' --target 'sh check.sh' --smoke '! sh check.sh'
}

@test "a commit that only begins to need a withheld variable is no culprit" {
	git reset -q --hard good
	need_the_key
	gives 2 '[.result, .commit, .needs[]]' '["undecided",null,"PARTITION_KEY"]' fg-bisect --good good --bad HEAD -- sh check.sh
	gives 2 '.why | test("PARTITION_KEY")' true fg-hunt --good good --bad HEAD -- sh check.sh
	gives 1 .result '"no_culprit"' fg-bisect --good good --bad HEAD --pass-env PARTITION_KEY -- sh check.sh
}

@test "a range in which every commit needs one is not cleared" {
	git reset -q --hard good
	need_the_key
	echo 'echo 1' >lib.sh
	commit
	gives 2 '[.result, .needs[]]' '["undecided","PARTITION_KEY"]' fg-bisect --good HEAD^ --bad HEAD -- sh check.sh
	gives 0 .result '"culprit"' fg-bisect --good HEAD^ --bad HEAD --pass-env PARTITION_KEY -- sh check.sh
}

@test "a hunt whose patch could not be checked for want of one is undecided" {
	gives 2 '[.result, (.why | test("PARTITION_KEY"))]' '["undecided",true]' \
		fg-hunt --mock --good good --bad HEAD --smoke '[ "$PARTITION_KEY" ]' -- sh check.sh
}

@test "a rerun that needs one is not failing and leaves no rows, but a flake keeps all of its own" {
	need_the_key
	rerun=(fg-rerun --worktree HEAD --test t --observations ../rows.tsv)
	gives 2 '.rerun | [.result, .needs[]]' '["error","PARTITION_KEY"]' "${rerun[@]}" -- sh check.sh
	same "$(pick status <../rows.tsv)" ''
	gives 1 .rerun.result '"failing"' fg-rerun --worktree HEAD --test t --file lib.sh -- false
	rm ../rows.tsv
	gives 1 '.rerun | [.result, .needs]' '["flaky",null]' "${rerun[@]}" -- sh -c 'echo >>n; [ $(wc -l <n) = 3 ]'
	same "$(pick try,status <../rows.tsv | xargs)" '1|fail 2|fail 3|pass'
}
