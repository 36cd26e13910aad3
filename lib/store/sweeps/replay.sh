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
