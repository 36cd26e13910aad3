#!/usr/bin/env bash
# usage: run.sh FOLDER SECONDS HARNESS...
# Gives each harness in FOLDER so many seconds of processor time, starting it again after a finding.
# FOLDER/NAME.d keeps its corpus, its log and its findings, each of which `FOLDER/NAME FILE` repeats.
# Prints a line for each harness, and exits 1 if any found something.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
folder=$(cd "$1" && pwd) seconds=$2
shift 2
most_starts=50
export ASAN_OPTIONS=quarantine_size_mb=32:malloc_context_size=8 UBSAN_OPTIONS=print_stacktrace=1

# The samples that the other tests use make good seeds too.
add_samples() {
	case $1 in
	logs | reports) find "$here/../cli/fixtures/$1" -type f -exec cp {} "$2" \; ;;
	diffs) awk -v to="$2" '/^== / { close(file); file = to "/" NR; $0 = $2 } file { print >file }' "$here"/../unit/lint/*.txt ;;
	esac
}

own_flags() {
	case $1 in
	times) echo -max_len=64 ;;
	quarantine) echo -max_len=512 ;;
	records) echo -max_len=8192 ;;
	diffs) echo -max_len=4096 -detect_leaks=0 ;; # its linter lives on, which sets off a search each time
	*) echo -max_len=4096 ;;
	esac
}

# session NAME SECONDS: prints the whole seconds that it used.
session() {
	local work=$folder/$1.d TIMEFORMAT='%U %S' flags
	read -ra flags <<<"$(own_flags "$1")"
	{
		time (
			ulimit -S -t "$2"
			cd "$work"
			"$folder/$1" -dict="$here/words/$1.dict" "${flags[@]}" -len_control=0 \
				-timeout=300 -report_slow_units=300 -close_fd_mask=3 -print_final_stats=1 \
				-artifact_prefix=findings/ corpus "$here/seeds/$1" >>log 2>&1 || true
		)
	} 2>&1 | awk '{ print int($1 + $2) }'
}

status=0
for name in "$@"; do
	work=$folder/$name.d used=0
	mkdir -p "$work/corpus" "$work/findings"
	add_samples "$name" "$work/corpus"
	: >"$work/log"
	for ((starts = 0; used + 1 < seconds && starts < most_starts; starts++)); do
		used=$((used + $(session "$name" $((seconds - used + 1)))))
	done
	found=$(find "$work/findings" -type f | wc -l)
	awk -v name="$name" -v used="$used" -v found="$found" '
		/^stat::number_of_executed_units/ { executions += $2 }
		/ cov: / { sub(/.* cov: /, ""); if ($1 > edges) edges = $1 }
		END {
			printf "%s\t%d s\t%d executions\t%d edges\t%d findings\n", name, used, executions, edges, found
			exit found || !executions
		}' "$work/log" || status=1
done
exit "$status"
