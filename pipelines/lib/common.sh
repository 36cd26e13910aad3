# shellcheck shell=bash
# What every pipeline shares: messages, flags and settings.
# A pipeline sets $program, and $known_settings to the build's list of "TYPE:name" words.
: "${program:?}" "${known_settings:?}"

config=
setting_flags=()

warn() {
	printf '%s: %s\n' "$program" "${*//[[:cntrl:]]/ }" >&2
}

die() {
	warn "$@"
	exit 2
}

usage_error() {
	die "$*; see $program --help"
}

# among WORD LIST
among() {
	[[ $1 != *' '* && " $2 " == *" $1 "* ]]
}

# read_flag SWITCHES VALUED WORD [NEXT]: reads one flag, given the names of those without and with
# a value. Sets $flag, $value ("yes" for a bare switch) and $used, the number of words taken.
read_flag() {
	local switches=$1 valued=$2 setting
	shift 2
	flag=${1%%=*} value=yes used=1
	flag=${flag#--}
	for setting in $known_settings; do
		case $setting in
		FLAG:*) switches="$switches ${setting#*:}" ;;
		*) valued="$valued ${setting#*:}" ;;
		esac
	done
	among "$flag" "$switches $valued" || usage_error "unknown option '$1'"
	# shellcheck disable=SC2034 # for the caller
	if [[ $1 == *=* ]]; then
		value=${1#*=}
	elif among "$flag" "$valued"; then
		[ $# -ge 2 ] || usage_error "$1 needs a value"
		value=$2 used=2
	fi
}

# Whether the switch just read is on.
is_on() {
	case $value in
	[Yy][Ee][Ss] | [Tt][Rr][Uu][Ee] | [Oo][Nn] | 1) ;;
	[Nn][Oo] | [Ff][Aa][Ll][Ss][Ee] | [Oo][Ff][Ff] | 0) return 1 ;;
	*) usage_error "bad value '$value' for --$flag: expected yes or no" ;;
	esac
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

# setting NAME SETTINGS: its value in what settings_of printed.
setting() {
	local line
	while IFS= read -r line; do
		[[ $line == "$1 = "* ]] || continue
		line=${line#* = }
		[[ $line != \"*\" ]] || line=${line:1:${#line}-2}
		printf '%s\n' "$line"
		break
	done <<<"$2"
}

# Takes the flag just read, if every pipeline has it, or else as a setting. The pipeline defines help.
take_common_flag() {
	# shellcheck disable=SC2034 # for the caller
	case $flag in
	help) help && exit ;;
	version) echo "$program (FlakeGuard) ${version:?}" && exit ;;
	print-config) print_config=yes ;;
	config) config=$value ;;
	*) setting_flags+=("--$flag=$value") ;;
	esac
}

# list_stored STORE FOLDER: adds the store's tables to $inputs, as fg-stats takes them.
list_stored() {
	local path
	fg-store files --store="$1" >"$2/files"
	[ -s "$2/files" ] || die "the store holds no results; add some with fg-sweep"
	fg-store manifests --store="$1" >"$2/manifests"
	while IFS= read -r path; do inputs+=("--manifest=$path"); done <"$2/manifests"
	while IFS= read -r path; do inputs+=("$path"); done <"$2/files"
}
