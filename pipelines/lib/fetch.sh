# shellcheck shell=bash disable=SC2034,SC2154 # the variables are fg-sweep's
# The part of fg-sweep that is for a service: --repo with no reports, or --tracker-repo.

SERVICE_PROGRAMS=(fg-fetch fg-blame)

acts_on_service() {
	[ -z "$locally" ] && has_tracker
}

check_service_flags() {
	if [ -n "$repo" ] && [ ${#convert_flags[@]} -gt 0 ]; then
		usage_error "${convert_flags[0]%%=*} describes reports, and none was given"
	elif [ -n "$quarantine" ] && acts_on_service; then
		usage_error "with --repo the quarantine list is read from the repository; --quarantine needs --local"
	elif [ -n "$repo" ] && [ -n "$applying" ] && [ -z "$locally" ] && ! has_tracker; then
		usage_error "--apply needs a place to act: add --local, or --tracker and --tracker-repo"
	fi
}

# Copies what is new on the service into the store, whose lock is held.
fetch_history() {
	local manifest=$work/new/manifest.tsv results=$work/new/fetched.tsv status=0
	fg-fetch --config="$work/config" "${service_flags[@]}" ${fetch_flags[@]+"${fetch_flags[@]}"} \
		--problems="$problems" >"$manifest" || status=$?
	[ "$status" -eq 0 ] || [ "$status" -eq 75 ] || stage_failed fg-fetch "$status"
	# Marked before anything is added, so that a sweep killed from here on leaves the mark.
	store_step mark incomplete
	if [ -s "$manifest" ]; then
		# Nobody can mend a bad report on the service, so refusing it would stop every later sweep.
		fg-junit2tsv --config="$work/config" --no-env --skip-bad --manifest="$manifest" \
			</dev/null >"$results" || stage_failed fg-junit2tsv $?
		store_step add --manifest="$manifest" "$results" >"$work/added.tsv"
	fi
	[ "$status" -ne 0 ] || store_step mark complete
}

# For a history that comes from elsewhere, only the tickets and the quarantine list are fetched.
fetch_tickets() {
	local status=0
	fg-fetch --config="$work/config" "${service_flags[@]}" || status=$?
	[ "$status" -eq 0 ] || [ "$status" -eq 75 ] || stage_failed fg-fetch "$status"
	[ "$status" -eq 0 ] || unfinished='The tickets could not be read, so nothing was acted on. Sweep again.'
}

use_fetched_state() {
	has_tracker || return 0
	[ ! -e "$store_tickets" ] || tickets=$store_tickets
	! acts_on_service || quarantine=$store_quarantine
}

# The missing runs may be those that show a flake to be a break, or a recovery to be false. So no
# sweep of such a store acts, whether or not it was the one that fetched.
check_for_gaps() {
	[ ! -e "$store_incomplete" ] ||
		unfinished='Only part of the history is fetched, so verdicts may change and nothing was acted on. Sweep again with --repo.'
}

# Adds the suspect commits of each break. A ticket is filed without them if this fails. It is skipped
# if the fetch stopped early, since the service's rate limit is then likely to be spent.
blame_breaks() {
	[ -z "$unfinished" ] || return 0
	try_stage blame --action=issue "${service_flags[@]}" || warn "warning: going on without some suspects"
}
