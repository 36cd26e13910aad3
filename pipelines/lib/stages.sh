# shellcheck shell=bash
# Runs the stages of a sweep or a triage in turn. Each reads $records, the output of the one before,
# and writes its own to a file in $work. The caller has run "fg-store begin", which makes $work and
# the scratch folder $work/new, and has saved the settings as $work/config.

records=

# run_logged NAME PROGRAM FILE WORD...: runs the program on $records, with its output in $work/FILE.
# "fg-store save-sweep" makes the replay script from the commands that this logs.
run_logged() {
	local words=(--config="${work:?}/config" "${@:4}" ${records:+"$records"}) runner=()
	[ "$2" != fg-act ] || runner=(${under_lease[@]+"${under_lease[@]}"}) # see remote.sh
	printf '%s\0' "$1" "$2" "${words[@]}" '' >>"$work/new/commands" &&
		${runner[@]+"${runner[@]}"} "$2" "${words[@]}" >"$work/$3"
}

# stage NAME WORD...: runs fg-NAME. Its failure ends the pipeline.
stage() {
	run_logged "$1" "fg-$1" "$1.jsonl" "${@:2}" || stage_failed "fg-$1" $?
	records=$work/$1.jsonl
}

# try_stage NAME WORD...: returns the stage's status. If it lost records, the next reads the old ones.
try_stage() {
	local status=0 output=$work/$1.jsonl
	run_logged "$1" "fg-$1" "$1.jsonl" "${@:2}" || status=$?
	if [ "$status" -eq 0 ] || [ "$(wc -l <"$output")" -eq "$(wc -l <"$records")" ]; then
		records=$output
	fi
	return "$status"
}

# stage_failed PROGRAM STATUS
stage_failed() {
	[ "$2" -ne 75 ] || exit 75
	die "stopped, because $1 failed; 'fg-store check' tells whether the store is damaged"
}

# store_step VERB WORD...: runs fg-store. Its failure ends the pipeline.
store_step() {
	fg_store "$@" || stage_failed fg-store $?
}
