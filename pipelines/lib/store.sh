# shellcheck shell=bash disable=SC2034 # the paths are for the pipelines
# The store as the pipelines see it: the paths that they give to their stages, and its lock.
# No other script spells a path within the store. These are copied from lib/store/layout.h.

# use_store SETTINGS: sets $store from what settings_of printed, and the paths within it.
use_store() {
	local values
	values_of store "$1"
	store=${values[0]/#-/./-}
	store_ledger=$store/ledger.jsonl
	store_tickets=$store/tickets.jsonl
	store_quarantine=$store/quarantine
	store_screened=$store/screened
	store_incomplete=$store/incomplete
	store_holds=$store/model/holds-${program:?}.jsonl
	store_model_cache=$store/model/cache
	store_stats_cache=$store/index/stats
	store_baseline=$store/baseline
	store_new_baseline=$store/.baseline-new
	store_sweeps=$store/sweeps
	store_unfinished_sweep=$store/sweeps/.unfinished
	store_triage=$store/triage
}

is_store() {
	[ -f "$1/FORMAT" ]
}

# fg_store VERB WORD...: runs fg-store on this store.
fg_store() {
	"${programs:?}/fg-store" --store="$store" "$@"
}

# Taking the lock would make a store, so a pipeline that only reads calls this first.
require_store() {
	is_store "$store" || fg_store files # which fails, and says how to start one
}

holds_lock() {
	[ "${FLAKEGUARD_LOCKED_PID-}" = $$ ]
}

# load_settings PROGRAM...: sets $settings and calls use_store. Each program is asked only once:
# restart_under_lock hands the answer on through descriptor 19.
load_settings() {
	if holds_lock; then
		IFS= read -rd '' settings <&19 || :
		exec 19<&-
		settings=${settings%$'\n'}
	else
		settings=$(settings_of "$@") || exit 2
	fi
	use_store "$settings"
}

lock_flags=() # further flags for the fg-store of restart_under_lock

# restart_under_lock WORD...: starts this script again under the store's lock, with the same process id.
restart_under_lock() {
	local values
	values_of lock-wait "$settings"
	FLAKEGUARD_LOCKED_PID=$$ exec "$programs/fg-store" --store="$store" ${lock_flags[@]+"${lock_flags[@]}"} \
		--lock-wait="${values[0]}" lock -- "$BASH" "${self:?}" "$@" 19<<<"$settings"
}

# list_inputs FILE: sets $inputs to the store's history, as arguments of fg-stats. FILE is scratch.
list_inputs() {
	local word
	inputs=()
	fg_store inputs >"$1"
	while IFS= read -r word; do inputs+=("$word"); done <"$1"
}

# The same, where an empty store is an error.
require_inputs() {
	list_inputs "$1"
	[ ${#inputs[@]} -gt 0 ] || die "the store holds no results; add some with fg-sweep"
}
