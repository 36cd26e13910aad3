# shellcheck shell=bash disable=SC2154 # the variables are those of stages.sh
# The model's stage, for a pipeline that has just run the gate; see fg-ask(1).
# The pipeline counts fg-ask among its configured programs.

mock= # --mock, if that flag is on

# A model with no provider is a mistake, which fg-ask must get the chance to name.
model_is_wanted() {
	local said provider
	said=$(<"$work/config")
	[ -z "$mock" ] || return 0
	[[ $said == *$'\nmodel = '* || $said == *$'\nmodel-provider = '* ]] || return 1
	provider=$(setting model-provider "$said")
	[[ $provider != [Nn][Oo][Nn][Ee] && -n $provider$(setting model "$said") ]]
}

# Returns 1 if fg-ask lost the records. Only its warnings are shown, so that cron stays quiet.
ask_model() {
	local log=$work/ask.log holds=$store/model/holds-$program.jsonl status=0 words=(notes)
	[ ! -e "$holds" ] || cp "$holds" "$work/holds.jsonl"
	[ -z "$mock" ] || words+=("$mock")
	[ -n "$(setting model-cache "$(<"$work/config")")" ] || words+=(--model-cache "$store/model/cache")
	words+=(--config="$work/config" --earlier "$work/holds.jsonl" "$records")
	remember ask "${words[@]}" "${mock:---max-calls=0}" >>"$work/replay"
	fg-ask "${words[@]}" >"$work/ask.jsonl" 2>"$log" || status=$?
	if [ "$status" -ne 0 ] && [ "$status" -ne 75 ]; then
		cat "$log" >&2
		return 1
	fi
	grep '^fg-ask: warning: ' "$log" >&2 || true
	records=$work/ask.jsonl
	mkdir -p "$store/model"
	grep -F '"held_since":' "$records" >"$work/new/holds" || true
	mv "$work/new/holds" "$holds"
}

# consult_model GATE-FLAG...: adds the model's notes to $records, and then runs the gate again with
# the flags of its first pass, which turns a hold into a review. No fault of the model ends a sweep.
consult_model() {
	model_is_wanted || return 0
	ask_model || { warn "warning: going on without the model" && return; }
	set -- --config="$work/config" "$@" "$records"
	remember gate "$@" | sed '1s/^gate/regate/' >>"$work/replay"
	fg-gate "$@" >"$work/regate.jsonl" || stage_failed fg-gate $?
	records=$work/regate.jsonl
}
