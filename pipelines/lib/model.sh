# shellcheck shell=bash disable=SC2154 # the variables are those of stages.sh and store.sh
# The language model's stage, for a pipeline that has just run the gate; see fg-ask(1).
# The pipeline counts fg-ask among its configured programs.

mock= # --mock, if that flag is on

# A model with no provider is a mistake, which fg-ask must get the chance to name.
model_is_wanted() {
	local values saved provider
	[ -z "$mock" ] || return 0
	saved=$(<"$work/config")
	values_of model-provider "$saved"
	provider=${values[0]-}
	values_of model "$saved"
	[[ $provider != [Nn][Oo][Nn][Ee] && -n $provider${values[0]-} ]]
}

# Returns 1 if fg-ask lost the records. Only its warnings are shown, so that cron stays quiet.
ask_model() {
	local status=0 words=(notes ${mock:+"$mock"} --log="$work/ask.log" --earlier "$work/holds.jsonl")
	[ ! -e "$store_holds" ] || cp "$store_holds" "$work/holds.jsonl"
	[ -n "$(setting model-cache "$settings")" ] || words+=(--model-cache "$store_model_cache")
	run_logged ask fg-ask ask.jsonl "${words[@]}" || status=$?
	[ "$status" -eq 0 ] || [ "$status" -eq 75 ] || return 1
	records=$work/ask.jsonl
	fg_store save-holds "$program" "$records"
}

# consult_model GATE-FLAG...: adds the model's notes to $records, and then runs the gate again with
# the flags of its first pass, which turns a hold into a review. No fault of the model ends a sweep.
consult_model() {
	model_is_wanted || return 0
	ask_model || { warn "warning: going on without the model" && return; }
	run_logged regate fg-gate regate.jsonl "$@" || stage_failed fg-gate $?
	records=$work/regate.jsonl
}
