# shellcheck shell=bash
# Runs stages in turn and saves them under the store's sweeps/; see flakeguard-store(5).
# The caller holds the store's lock, and has set $store, $ledger and $quarantine.

# begin_sweep SETTINGS: makes $work, the folder that will become sweeps/TIME.
begin_sweep() {
	local variable
	work=${store:?}/sweeps/.unfinished
	records=
	rm -rf "$work" "$store/sweeps/.replaced"
	trap 'rm -rf "$work"' EXIT
	mkdir -p "$work/new"
	save_settings "$1" "$work/config"
	cat >"$work/replay" <<-'END'
		#!/usr/bin/env bash
		# usage: replay STAGE [FLAG...]
		# Runs one stage of this sweep again on its saved input. It changes nothing.
		CDPATH='' cd -P -- "$(dirname -- "$0")" || exit 2
		stage=${1-}
		# Sets $read to the words, with each segment, and each output that was compressed, where it is now.
		find_segments() {
		  read=()
		  for word; do
		    segment=${word#--manifest=}
		    if [[ $segment == ../../observations/* && ! -e $segment ]]; then
		      word=${word%%../*}../.joined/${segment#../../}
		      if [ ! -e "${word#--manifest=}" ]; then
		        echo "replay: the store was pruned or compacted after this sweep, so its input is gone;" \
		          "stats.jsonl is what it gave, and later stages still replay" >&2
		        exit 2
		      fi
		    fi
		    [[ $word != *.jsonl || -e $word || ! -e $word.gz ]] || word=$word.gz
		    read+=("$word")
		  done
		}
		shift
	END
	# shellcheck disable=SC2154 # from save_settings
	for variable in ${exported[@]+"${exported[@]}"}; do
		printf 'export %s=%q\n' "$variable" "${!variable}"
	done >>"$work/replay"
	# shellcheck disable=SC2016 # for the script
	echo 'case $stage in' >>"$work/replay"
	chmod +x "$work/replay"
}

# Keeps what the stages will read besides the records, as it is before any of them acts.
save_state() {
	[ ! -e "${ledger:?}" ] || cp "$ledger" "$work/ledger.jsonl"
	[ ! -e "$ledger.pending" ] || cp "$ledger.pending" "$work/ledger.jsonl.pending"
	[ ! -e "${quarantine:?}" ] || cp -RL "$quarantine" "$work/quarantine"
	[ -z "${tickets-}" ] || cp "$tickets" "$work/tickets.jsonl"
	chmod -R u+w "$work"
}

# remember NAME WORD...: adds a stage to the replay script, reading the saved copies.
remember() {
	local word name=$1
	printf '%s) find_segments' "$name"
	shift
	for word; do
		case $word in
		--apply=* | --local=* | --cache=*) continue ;;
		--ledger=*) word=--ledger=ledger.jsonl ;;
		--quarantine=*) word=--quarantine=quarantine ;;
		--tickets=*) word=--tickets=tickets.jsonl ;;
		--store=*) word=--store=../.. ;;
		--config=*) word=--config=config ;;
		--manifest=*) word=--manifest=../../${word#--manifest="$store"/} ;;
		"$work"/*) word=${word#"$work"/} ;;
		"$store"/*) word=../../${word#"$store"/} ;;
		esac
		printf ' \\\n\t%q' "$word"
	done
	# shellcheck disable=SC2016 # for the script
	printf '\n\texec fg-%s "${read[@]}" "$@" ;;\n' "$name"
}

# attempt_stage NAME FILE WORD...: runs fg-NAME on the records so far, and saves its output as FILE.
attempt_stage() {
	local name=$1 output=$work/$2
	shift 2
	set -- --config="$work/config" "$@" ${records:+"$records"}
	remember "$name" "$@" >>"$work/replay"
	"fg-$name" "$@" >"$output"
}

# run_stage NAME FILE WORD...: the same, where a failure ends the sweep.
run_stage() {
	attempt_stage "$@" || stage_failed "fg-$1" $?
}

# try_stage NAME WORD...: returns the stage's status. If it lost records, the next reads the old ones.
try_stage() {
	local status=0 output=$work/$1.jsonl
	attempt_stage "$1" "$1.jsonl" "${@:2}" || status=$?
	if [ "$status" -eq 0 ] || [ "$(wc -l <"$output")" -eq "$(wc -l <"$records")" ]; then
		records=$output
	fi
	return "$status"
}

# stage NAME WORD...: a stage whose output is the next one's input.
stage() {
	run_stage "$1" "$1.jsonl" "${@:2}"
	records=$work/$1.jsonl
}

# show_all_but_preview LOG: what fg-act said in a dry run, less what it would have done.
show_all_but_preview() {
	sed -e '/^fg-act: dry run/d' -e '/^fg-act: would /d' -e '/^ /d' -e '/^$/d' "$1" >&2
}

# stage_failed PROGRAM STATUS
stage_failed() {
	[ "$2" -ne 75 ] || exit 75
	die "stopped, because $1 failed; 'fg-store check' tells whether the store is damaged"
}

# Moves $work into place and points sweeps/latest at it. Sets $saved and $as_of.
finish_sweep() {
	local name first dated=$work/stats.jsonl
	[ -e "$dated" ] || { dated=$work/new/dated && tail -n 1 "$work/screened.jsonl" >"$dated"; }
	cat >>"$work/replay" <<-'END'
		esac
		echo "replay: name a stage of this sweep, such as stats or gate" >&2
		exit 2
	END
	# The first such key is the record's own: no value before it can hold a bare quote.
	first=$(sed 1q "$dated") as_of=
	[[ ! $first =~ \"as_of\":\"([^\"]*)\" ]] || as_of=${BASH_REMATCH[1]}
	name=${as_of//[^0-9A-Za-z]/}
	name=${name:-undated}
	saved=$store/sweeps/$name
	rm -r "$work/new"
	[ ! -e "$saved" ] || mv "$saved" "$store/sweeps/.replaced"
	mv "$work" "$saved"
	# A cache that does not keep links may have put a folder here.
	rm -rf "$store/sweeps/latest" "$store/sweeps/.replaced"
	ln -s "$name" "$store/sweeps/latest"
}
