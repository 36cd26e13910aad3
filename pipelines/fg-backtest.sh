#!/usr/bin/env bash
# The sweep replayed over past dates and judged by what came after; see fg-backtest(1).
program=fg-backtest
# shellcheck source=pipelines/preamble.sh
. @PREAMBLE@
PATH=$programs:$PATH
# shellcheck source=pipelines/lib/remote.sh
. "$library/remote.sh"

configured=(fg-store fg-stats fg-classify fg-gate fg-act)
paths=() manifests=() configs=() inputs=() span=()
format='' json='' store_given=''

help() {
	cat <<'END'
usage: fg-backtest [options] [FILE...]
Say how many red jobs would have been explained and how many breaks missed, and
what quarantine would have saved and hidden. It reads observations, or with no
FILE the store.

  --store DIR             the history to replay (.flakeguard/store)
  --remote REMOTE         pull it first: a folder, git:URL or rclone:TARGET
  --manifest FILE         a table of jobs, beside the observations; may repeat
  --from TIME             the first sweep (the midnight after the first run)
  --to TIME               the end of the replay (the last run)
  --every DAYS            the days between sweeps (as few as give 60 sweeps at most)
  --format NAME           text, json, or html for a page with charts
  --json                  the same as --format json
  --config FILE           read settings (.flakeguard/config); give two to compare them
  --print-config          print the settings in force; each is also a flag
  -h, --help              print this help
  --version               print the version

example:
  fg-backtest --config today.ini --config bolder.ini history.tsv

The manual: man fg-backtest
END
}

take_flag() {
	case $flag in
	json) take_switch json ;;
	format)
		format=$(lower_case "$value")
		among "$format" 'text json html' || bad_value 'text, json or html'
		;;
	config) configs+=("$value") ;;
	manifest) manifests+=("$word") ;;
	from | to | every) span+=("$word") ;;
	store) setting_flags+=("$word") store_given=yes ;;
	*) take_common_flag ;;
	esac
}

take_operand() {
	if [[ $1 == -?* ]]; then paths+=("./$1"); else paths+=("$1"); fi
}

parse() {
	parse_flags json 'format manifest from to every' "$@"
	[ -z "$json" ] || [ -z "$format" ] || usage_error "give --json or --format, not both"
	[ ${#configs[@]} -le 2 ] || usage_error "give one or two settings files"
	[ -z "$store_given" ] || [ $((${#paths[@]} + ${#manifests[@]})) -eq 0 ] ||
		usage_error "give --store or files, not both"
	[ ${#configs[@]} -gt 0 ] || { find_config && configs=("$config"); }
}

# Files go through a store of our own: a job given twice counts once, as in a sweep, and a pipe
# can be read again.
gather_inputs() {
	if [ ${#paths[@]} -gt 0 ]; then
		store=$work/store
		fg_store add ${manifests[@]+"${manifests[@]}"} "${paths[@]}" >/dev/null
	else
		[ ${#manifests[@]} -eq 0 ] || usage_error "--manifest needs observations beside it"
		use_store "$(<"$work/0/config")"
	fi
	require_inputs "$work/inputs"
}

# restart_as_reader WORD...: starts this script again, while no writer may delete a file of the store.
restart_as_reader() {
	config=${configs[0]}
	load_settings fg-store
	pull_history ''
	FLAKEGUARD_READING_PID=$$ exec fg-store --store="$store" read -- "$BASH" "$self" "$@"
}

# replay NUMBER: prints the records of a replay under that settings file.
replay() {
	mkdir "$work/$1/sweeps"
	save_settings "$(<"$work/$1/config")" /dev/null # only for the variables that it exports
	fg-hindsight --config="$work/$1/config" --replay --sweeps="$work/$1/sweeps" \
		--label="${configs[$1]:-defaults}" ${span[@]+"${span[@]}"} "${inputs[@]}"
}

# Two replays run at once, and only the first warns about the input. Both have ended before this does.
replay_all() {
	local other='' status=0
	if [ ${#configs[@]} -eq 2 ]; then
		replay 1 >"$work/1/records" 2>"$work/1/messages" &
		other=$!
	fi
	(replay 0) || status=$?
	[ -z "$other" ] || wait "$other" || [ "$status" -ne 0 ] || { cat "$work/1/messages" >&2 && status=2; }
	[ "$status" -eq 0 ] || exit 2
	[ -z "$other" ] || cat "$work/1/records"
}

parse "$@"
if [ -n "$print_config" ]; then
	for config in "${configs[@]}"; do settings_of "${configured[@]}"; done
	exit
fi
if [ $((${#paths[@]} + ${#manifests[@]})) -eq 0 ] && [ "${FLAKEGUARD_READING_PID-}" != $$ ]; then
	restart_as_reader "$@"
fi
make_work
trap 'wait; rm -rf "$work"' EXIT
for i in "${!configs[@]}"; do
	config=${configs[i]}
	mkdir "$work/$i"
	settings_of "${configured[@]}" >"$work/$i/config"
done
gather_inputs
replay_all >"$work/records"
if [ -n "$json" ] || [ "$format" = json ]; then
	cat "$work/records"
elif [ "$format" = html ]; then
	fg-report --format html "$work/records"
else
	fg-report --view=backtest "$work/records"
fi || ignore_broken_pipe
