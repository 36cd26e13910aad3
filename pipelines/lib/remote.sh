# shellcheck shell=bash disable=SC2154 # the variables are those of common.sh and store.sh
# --remote, for the pipelines: pull before the work, push after it, and act under the lease.
# The pipeline counts fg-store among its configured programs. See fg-store(1).

under_lease=() # the words that go before fg-act
remote_command=()
must_push=''

# Call it after load_settings. It returns 1 if there is no remote. One with a credential in it is
# only a comment in $settings, so fg-store takes it from where the user gave it.
use_remote() {
	local word
	[[ -n $(setting remote "$settings") || $settings == *$'\n# remote = '* ]] || return 1
	remote_command=("$programs/fg-store" ${config:+"--config=$config"})
	for word in ${setting_flags[@]+"${setting_flags[@]}"}; do
		! among "${word%%=*}" '--remote --remote-timeout --lease-time --lock-wait' || remote_command+=("$word")
	done
}

# pull_history APPLYING WORD...: call it before restart_under_lock. If APPLYING is not empty, it
# first starts this script again under the lease, so that the pull has the last holder's ledger.
pull_history() {
	use_remote || return 0
	if [ -n "$1" ] && [ -z "${FLAKEGUARD_LEASE_CLAIM-}" ]; then
		exec "${remote_command[@]}" lease -- "$BASH" "$self" "${@:2}"
	fi
	local status=0
	"${remote_command[@]}" --store="$store" pull || status=$?
	[ "$status" -le 1 ] || exit "$status" # 1 is a warning of one job's damaged results
}

# prepare_push APPLYING: call it under the lock. The pipeline's EXIT trap then calls push_history,
# so that the ledger gets to the remote however the pipeline ends.
prepare_push() {
	use_remote || return 0
	must_push=yes
	# shellcheck disable=SC2034 # for stages.sh
	[ -z "$1" ] || under_lease=("${remote_command[@]}" lease --)
	# With these, bash lets a stage end before it pushes what the stage wrote.
	trap 'exit 129' HUP
	trap 'exit 130' INT
	trap 'exit 143' TERM
}

push_history() {
	[ -n "$must_push" ] || return 0
	must_push=''
	"${remote_command[@]}" --store="$store" push
}

# pull_baseline FOLDER: makes the folder the store, with only the remote's baseline in it.
pull_baseline() {
	use_remote || return 0
	use_store "store = $1"
	"${remote_command[@]}" --store="$store" pull --baseline || warn "warning: going on without history"
}
