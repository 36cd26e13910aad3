# shellcheck shell=bash disable=SC2034,SC2154 # the variables are fg-sweep's
# The part of fg-sweep that is for `--repo OWNER/NAME` with no reports; see fg-sweep(1).

GITHUB_PROGRAMS=(fg-fetch fg-blame)

# use_github OWNER/NAME: called once the flags are read.
use_github() {
	repo=$1
	[ -n "$repo" ] || usage_error "--repo needs OWNER/NAME"
	configured+=("${GITHUB_PROGRAMS[@]}")
	if [ ${#convert_flags[@]} -gt 0 ]; then
		usage_error "${convert_flags[0]%%=*} describes reports, and none was given"
	fi
	if [ -n "$quarantine" ] && acts_on_github; then
		usage_error "with --repo the quarantine list is read from GitHub; --quarantine needs --local"
	fi
}

acts_on_github() {
	[ -n "$repo" ] && [ -z "$locally" ]
}

# Copies what is new on GitHub into the store, whose lock is held.
fetch_history() {
	local manifest=$work/new/manifest.tsv results=$work/new/fetched.tsv status=0
	fg-fetch --config="$work/config" --repo="$repo" ${fetch_flags[@]+"${fetch_flags[@]}"} \
		>"$manifest" || status=$?
	[ "$status" -eq 0 ] || [ "$status" -eq 75 ] || stage_failed fg-fetch "$status"
	# Marked before anything is added, so that a sweep killed from here on leaves the mark.
	store_step mark incomplete
	if [ -s "$manifest" ]; then
		# Nobody can mend a bad report on GitHub, so refusing it would stop every later sweep.
		fg-junit2tsv --config="$work/config" --no-env --skip-bad --manifest="$manifest" \
			</dev/null >"$results" || stage_failed fg-junit2tsv $?
		store_step add --manifest="$manifest" "$results" >"$work/added.tsv"
	fi
	[ "$status" -ne 0 ] || store_step mark complete
	[ ! -e "$store_tickets" ] || tickets=$store_tickets
	! acts_on_github || quarantine=$store_quarantine
}

# The missing runs may be those that show a flake to be a break, or a recovery to be false. So no
# sweep of such a store acts, whether or not it was the one that fetched.
check_for_gaps() {
	[ ! -e "$store_incomplete" ] ||
		unfinished='Only part of the history is fetched, so verdicts may change and nothing was acted on. Sweep again with --repo.'
}

# Adds the suspect commits of each break. A ticket is filed without them if this fails. It is skipped
# if the fetch stopped early, since GitHub's rate limit is then likely to be spent.
blame_breaks() {
	[ -z "$unfinished" ] || return 0
	try_stage blame --action=issue --repo="$repo" || warn "warning: going on without some suspects"
}
