# shellcheck shell=bash
# Completion of FlakeGuard's programs, for bash 3.2 and later. It needs no other package.

# Prints a line for each flag of a program: the flag, the kind of its value, and the choices.
_flakeguard_flags() {
	case $1 in
	# @FLAGS@
	esac
}

# _flakeguard_offer KIND CHOICES WORD. Files are left to readline, which quotes their names.
_flakeguard_offer() {
	local candidates='' candidate listed=''
	case $1 in
	file) return ;;
	folder) compopt -o dirnames 2>/dev/null ;;
	choice) candidates=${2// /$'\n'} ;;
	list) candidates=${2// /$'\n'} listed=${3%"${3##*,}"} ;;
	revision) candidates=$(echo HEAD && git for-each-ref --format='%(refname:short)' 2>/dev/null) ;;
	command) candidates=$(compgen -c -- "$3" | sort -u) ;;
	esac
	# Not compgen -W, which would expand a branch's name as if it were code.
	while IFS= read -r candidate; do
		[[ $candidate && $listed$candidate == "$3"* ]] || continue
		printf -v candidate %q "$candidate"
		COMPREPLY+=("$listed$candidate")
	done <<<"$candidates"
	# A command or a runner may also be a path.
	[[ $3 == */* && ($1 == command || $1 == choice) ]] || compopt +o default 2>/dev/null
}

# _flakeguard_find TABLE FLAG: sets $kind and $choices, or fails if the table lacks the flag.
_flakeguard_find() {
	local flag
	while read -r flag kind choices; do
		[ "$flag" != "$2" ] || return 0
	done <<<"$1"
	kind=text
	return 1
}

_flakeguard() {
	local table kind choices flag word at wanting='' role=verb names=''
	table=$(_flakeguard_flags "${1##*/}")
	COMPREPLY=()
	for ((at = 1; at < COMP_CWORD; at++)); do
		word=${COMP_WORDS[at]}
		if [ "$role" = -- ] || [ "$role" = argument ]; then
			role=argument
		elif [ -n "$wanting" ]; then
			[ "$word" = = ] || wanting=''
		elif [ "$word" = -- ]; then
			role=argument
			! _flakeguard_find "$table" -- || role=--
		elif [[ $word == -?* ]]; then
			! _flakeguard_find "$table" "$word" || [ "$kind" = switch ] || wanting=$word
		else
			role=operand
		fi
	done
	# Bash 3.2 does not split --flag=value into words.
	word=${COMP_WORDS[COMP_CWORD]}
	[[ $word != --*=* ]] || wanting=${word%%=*}

	if [ "$role" = argument ]; then
		kind='file'
	elif [ -n "$wanting" ]; then
		_flakeguard_find "$table" "$wanting"
	elif [[ $2 == -* ]] || ! { _flakeguard_find "$table" "$role" || _flakeguard_find "$table" operand; }; then
		while read -r flag _; do
			[[ $flag != --?* ]] || names="$names $flag"
		done <<<"$table"
		kind=choice choices=$names
	fi
	_flakeguard_offer "$kind" "$choices" "$2"
	return 0
}

complete -o default -F _flakeguard @PROGRAMS@
