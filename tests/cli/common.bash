# shellcheck shell=bash
# Loaded by every .bats file. Each test starts in an empty folder with the built programs on PATH.

bats_require_minimum_version 1.5.0

ROOT=$(cd "$BATS_TEST_DIRNAME/../.." && pwd)
SHARED=$ROOT/../shared
PATH=${FG_BUILD:-$ROOT/build}/bin:$PATH

# A file that needs more defines its own setup() and calls this first.
common_setup() {
	# The CI system that runs these tests must not show through.
	unset CI GITHUB_ACTIONS GITLAB_CI JENKINS_URL CIRCLECI BUILDKITE NO_COLOR COLUMNS LINES
	unset JENKINS_HOME TF_BUILD ACT "${!BITBUCKET_@}" "${!SYSTEM_@}"
	unset "${!GITHUB_@}" GH_TOKEN "${!CI_NODE_@}" "${!CIRCLE_NODE_@}" "${!BUILDKITE_PARALLEL_@}"
	unset "${!GITLAB_@}" CI_API_V4_URL "${!CI_JOB_@}"
	export XDG_CONFIG_HOME=$BATS_TEST_TMPDIR.own
	export GIT_CEILING_DIRECTORIES=${BATS_TEST_TMPDIR%/*}
	cd "$BATS_TEST_TMPDIR" || return
}

setup() {
	common_setup
}

# jq 1.6 takes ten times as long to start as later ones. The programs under test keep the system's.
jq() {
	command "${FG_TEST_JQ:-jq}" "$@"
}

needs_shared() {
	[ -d "$SHARED" ] || skip "no ../shared folder"
}

# own_settings LINE...: adds them to the user's own file.
own_settings() {
	mkdir -p "$XDG_CONFIG_HOME/flakeguard"
	printf '%s\n' "$@" >>"$XDG_CONFIG_HOME/flakeguard/config"
}

# same ACTUAL EXPECTED
same() {
	[ "$1" = "$2" ] || {
		printf 'expected: %s\n     got: %s\n' "$2" "$1" >&2
		return 1
	}
}

# contains TEXT PART
contains() {
	[[ $1 == *"$2"* ]] || {
		printf 'expected to find: %s\nin: %s\n' "$2" "$1" >&2
		return 1
	}
}

# lacks TEXT PART
lacks() {
	[[ $1 != *"$2"* ]] || {
		printf 'expected not to find: %s\nin: %s\n' "$2" "$1" >&2
		return 1
	}
}

# refuses PART COMMAND...: the command exits 2 and says PART on standard error.
refuses() {
	local part=$1 code=0 said
	shift
	said=$("$@" 2>&1 >/dev/null) || code=$?
	contains "$said" "$part"
	same "$code" 2
}

# pick NAME,NAME...: those columns of the table on standard input, with "|" between them.
pick() {
	awk -F '\t' -v names="$1" '
		NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; count = split(names, wanted, ","); next }
		{ for (i = 1; i <= count; i++) printf "%s%s", $at[wanted[i]], i < count ? "|" : "\n" }'
}

# column_of NAME REPORT...
column_of() {
	fg-junit2tsv --no-env --run 1 "${@:2}" | pick "$1"
}

# start_server MODULE VARIABLE...: one of tests/fakes, as $!. It fills the variables when it is ready.
start_server() {
	local ready=$BATS_TEST_TMPDIR/.$1-ready
	mkfifo "$ready"
	PYTHONPATH=$ROOT/tests/fakes python3 -S -m "$1" >"$ready" 3>&- &
	read -r "${@:2}" <"$ready"
	rm "$ready"
	export FLAKEGUARD_WAIT_SCALE=0 no_proxy=127.0.0.1
}

# stop_server PID_VARIABLE COMMAND...: if it runs. It fails if the command prints any complaint.
stop_server() {
	local complaints pid=${!1-}
	[ -n "$pid" ] || return 0
	complaints=$("${@:2}")
	kill "$pid"
	wait "$pid" 2>/dev/null || true
	unset "$1"
	same "$complaints" '[]'
}

# python_with MODULE: a Python that can import it. The first on PATH may not see the system's packages.
python_with() {
	local python
	for python in python3 /usr/bin/python3; do
		"$python" -c "import $1" 2>/dev/null && command -v "$python" && return
	done
	echo "no python3 has $1; run make setup" >&2
	return 1
}

# short_hash TEXT: the 16 digits that signatures and ticket markers take from its SHA-256.
short_hash() {
	python3 -S -c 'import hashlib, sys; print(hashlib.sha256(sys.argv[1].encode()).hexdigest()[:16])' "$1"
}
