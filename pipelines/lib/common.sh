# shellcheck shell=bash
# What every pipeline shares: messages, flags, settings and a temporary folder.
# preamble.sh loads it, and sets $known_settings and $guarded_settings.
: "${program:?}" "${known_settings:?}"

config='' print_config='' setting_flags=()
child='' # the process that await_child waits for

# A message may quote a change's file names or commits, which a CI runner must not obey.
warn() {
	local text="${*//[[:cntrl:]]/ }"
	text=${text//'##['/## [} text=${text//'##vso['/##vso [}
	printf '%s: %s\n' "$program" "$text" >&2
}

die() {
	warn "$@"
	exit 2
}

usage_error() {
	die "$*; see $program --help"
}

# among WORD LIST: whether the word is in the list, which has spaces between its words.
among() {
	[[ $1 != *' '* && " $2 " == *" $1 "* ]]
}

# parse_flags SWITCHES VALUED WORD...: given the names of the pipeline's own flags without and with
# a value. The pipeline defines help, take_flag and take_operand. For take_flag, this sets $flag,
# $value ("yes" for a bare switch) and $word, which is both in one.
parse_flags() {
	local switches="help version print-config $1" valued="config $2" setting flag value word
	shift 2
	for setting in $known_settings; do
		case $setting in
		FLAG:*) switches="$switches ${setting#*:}" ;;
		*) valued="$valued ${setting#*:}" ;;
		esac
	done
	while [ $# -gt 0 ]; do
		case $1 in
		--)
			take_remainder "${@:2}"
			return
			;;
		-h) help && exit ;;
		--?*)
			flag=${1%%=*} value=yes
			flag=${flag#--}
			among "$flag" "$switches $valued" || usage_error "unknown option '$1'"
			if [[ $1 == *=* ]]; then
				value=${1#*=}
			elif among "$flag" "$valued"; then
				[ $# -ge 2 ] || usage_error "$1 needs a value"
				value=$2
				shift
			fi
			word=--$flag=$value
			take_flag
			;;
		-?*) usage_error "unknown option '$1'" ;;
		*) take_operand "$1" ;;
		esac
		shift
	done
}

# Takes the words after "--". A pipeline that runs a command defines its own.
take_remainder() {
	local operand
	for operand; do take_operand "$operand"; done
}

# Takes the flag just read, if every pipeline has it, or else as a setting.
take_common_flag() {
	case $flag in
	help) help && exit ;;
	version) echo "$program (FlakeGuard) ${version:?}" && exit ;;
	print-config) take_switch print_config ;;
	config) config=$value ;;
	*) setting_flags+=("$word") ;;
	esac
}

# bad_value EXPECTED: refuses the flag just read.
bad_value() {
	usage_error "bad value '$value' for --$flag: expected $1"
}

# Whether the switch just read is on.
is_on() {
	case $value in
	[Yy][Ee][Ss] | [Tt][Rr][Uu][Ee] | [Oo][Nn] | 1) ;;
	[Nn][Oo] | [Ff][Aa][Ll][Ss][Ee] | [Oo][Ff][Ff] | 0) return 1 ;;
	*) bad_value 'yes or no' ;;
	esac
}

# take_switch VARIABLE [TEXT]: sets it to the text ("yes") if the switch just read is on, else to nothing.
take_switch() {
	if is_on; then printf -v "$1" %s "${2-yes}"; else printf -v "$1" %s ''; fi
}

lower_case() {
	tr '[:upper:]' '[:lower:]' <<<"$1"
}

# Uses the project's settings file unless --config named another.
find_config() {
	[ -n "$config" ] || [ ! -e .flakeguard/config ] || config=.flakeguard/config
}

# settings_of PROGRAM...: the settings in force, as one file that each of them accepts.
# Each program checks its own, so a bad value is reported with its flag, or its file and line.
settings_of() {
	local each words=(--print-config ${setting_flags[@]+"${setting_flags[@]}"})
	[ -z "$config" ] || words+=(--config "$config")
	for each; do
		echo "[$each]"
		"$each" "${words[@]}" || return
	done
}

# values_of NAME SETTINGS: sets $values to each of its values in what settings_of printed.
values_of() {
	local line
	values=()
	while IFS= read -r line; do
		[[ $line == "$1 = "* ]] || continue
		line=${line#* = }
		[[ $line != \"*\" && $line != \'*\' ]] || line=${line:1:${#line}-2}
		values+=("$line")
	done <<<"$2"
}

# setting NAME SETTINGS: prints its first value in what settings_of printed.
setting() {
	local values
	values_of "$@"
	[ ${#values[@]} -eq 0 ] || printf '%s\n' "${values[0]}"
}

# save_settings SETTINGS FILE: writes what settings_of printed, for the stages to read. They may take
# FILE for a checkout's, so the settings that it could not give them are exported too. Their
# variables are listed in $exported.
save_settings() {
	local line pair name values lines=''
	printf '%s\n' "$1" >"$2"
	exported=()
	while IFS= read -r line; do
		[[ " ${guarded_settings:?}" != *" ${line%% = *}:"* ]] || lines+=$line$'\n'
	done <<<"$1"
	for pair in $guarded_settings; do
		name=${pair%:*}
		values_of "$name" "$lines"
		[ ${#values[@]} -gt 0 ] || continue
		among "LIST:$name" "$known_settings" || values=("${values[0]}")
		printf -v line '%s\n' "${values[@]}"
		export "${pair#*:}=${line%$'\n'}"
		exported+=("${pair#*:}")
	done
}

# answer_print_config SETTINGS: ends the pipeline with them, if that flag was given.
answer_print_config() {
	[ -z "$print_config" ] || { printf '%s\n' "$1" && exit; }
}

# Makes $work, a folder that is removed at exit.
make_work() {
	work=$(mktemp -d "${TMPDIR:-/tmp}/$program.XXXXXX")
	trap 'rm -rf "$work"' EXIT
}

# Bash puts off a signal until a foreground command has ended. So a pipeline calls this after
# make_work, starts a long command in the background, and then calls await_child.
pass_on_signals() {
	trap '[ -z "$child" ] || kill "$child" 2>/dev/null || :; wait; rm -rf "$work"' EXIT
	trap 'exit 129' HUP
	trap 'exit 130' INT
	trap 'exit 143' TERM
}

# Sets $status to that of the last background command, and waits for the others too.
await_child() {
	child=$! status=0
	# shellcheck disable=SC2034 # for the caller
	wait "$child" || status=$?
	child=
	wait
}

# quietly COMMAND...: shows its messages only if it fails, and returns its status.
quietly() {
	local status=0 messages
	{ messages=$("$@" 2>&1 >&3 3>&-) || status=$?; } 3>&1
	[ "$status" -eq 0 ] || printf '%s\n' "$messages" >&2
	return "$status"
}

# Follows "||" after a command that prints a report: a reader such as head may stop reading.
ignore_broken_pipe() {
	[ $? -eq 141 ]
}

# commit_of REVISION: prints its full hash, or fails silently.
commit_of() {
	git rev-parse --quiet --verify "$1^{commit}" 2>/dev/null
}
