# shellcheck shell=bash
# Runs the examples of the README and the manual. Load it after common, github and model.
# A page's examples run in order, as in one shell, in a copy of a small project; examples.tsv lists the exceptions.

# shellcheck source=tests/cli/examples-project.bash
. "$ROOT/tests/cli/examples-project.bash"

EXCEPTIONS=$ROOT/tests/cli/examples.tsv

examples_setup() {
	common_setup
	fake_start
	model_start
	unset "${!GIT_@}" "${!XDG_@}"
	export GITHUB_API_URL=$API MODEL_URL SHARE=${FG_BUILD:-$ROOT/build}/share
	# Whatever still asks for another host gets no further than the fake, which complains.
	export https_proxy=$MODEL_URL http_proxy=$MODEL_URL NO_PROXY=127.0.0.1
	export TMPDIR=$BATS_TEST_TMPDIR GIT_CEILING_DIRECTORIES=$BATS_TEST_TMPDIR GIT_CONFIG_NOSYSTEM=1
	export GIT_{AUTHOR,COMMITTER}_NAME=Shop GIT_{AUTHOR,COMMITTER}_EMAIL=shop@example.com
	export GITHUB_STEP_SUMMARY=summary.md GITHUB_BASE_REF=main
	export TZ=UTC PYTHONDONTWRITEBYTECODE=1 PYTEST_DISABLE_PLUGIN_AUTOLOAD=1
	(trap - DEBUG && make_project)
}

examples_teardown() {
	fake_stop
	model_stop
}

# extract PAGE FOLDER: each display or code block as a numbered file, and the commands in running text as "inline".
extract() {
	awk -v folder="$2" -v markdown="$([[ $1 == *.md ]] && echo 1)" '
		function begin() { close(file); file = sprintf("%s/%02d", folder, ++count) }
		function plain(line) {
			if (markdown) return line
			gsub(/\\&/, "", line); gsub(/\\\(aq/, "\047", line); gsub(/\\\(dq/, "\"", line)
			gsub(/\\e/, "\\", line)
			return line
		}
		function inline(text) { if (text ~ /^(fg-|make )/) print plain(text) >(folder "/inline") }
		inside && (markdown ? /^ *```/ : /^\.Ed/) { inside = 0; next }
		inside { print plain($0) >file; next }
		markdown ? /^ *```/ : /^\.Bd/ { inside = 1; begin(); next }
		markdown ? /^(    |\t)/ : /^\.D[l1] / { begin(); print plain(substr($0, markdown ? 1 : 5)) >file }
		markdown { for (i = split($0, spans, "`") - 1; i > 0; i -= 2) inline(spans[i]) }
		!markdown && /^\.Ql / { inline(substr($0, 5)) }' "$1"
}

# unknown_words FILE: the programs of ours, their long flags and the targets of make that do not exist.
unknown_words() {
	local program word known
	awk '{ sub(/(^|[ \t])#.*/, ""); text = text $0 " ; " }
	END {
		gsub(/\\ ;|\047[^\047]*\047|"/, "", text)
		count = split(text, words)
		for (i = 1; i <= count; i++) {
			word = words[i]
			if (word ~ /(^|[(\/])fg-[a-z0-9]+$/) { program = word; sub(/.*[(\/]/, "", program); print program, "--help" }
			else if (word == "make" && (i == 1 || words[i - 1] == ";")) program = word
			else if (word ~ /^(--|[|;&]+)$/) program = ""
			else if (program == "make") { if (word ~ /^[a-z]+$/) print program, word }
			else if (program && word ~ /^--/) { sub(/=.*/, "", word); print program, word }
		}
	}' "$1" | while read -r program word; do
		known=$BATS_FILE_TMPDIR/$program
		[ -f "$known" ] || known_words "$program" >"$known" 2>/dev/null
		[[ $(<"$known") =~ [[:space:]]${word}[^a-z-] ]] || echo "no $program $word"
	done
}

known_words() {
	if [ "$1" = make ]; then
		grep '^\.PHONY:' "$ROOT/Makefile"
	else
		"$1" --help
		# A pipeline takes every setting as a flag.
		[ ! -f "$ROOT/pipelines/$1.sh" ] || awk '{ print " --" $2 }' "$SHARE/../gen/settings.txt"
	fi
	echo .
}

# What it takes to leave the test's folder or machine.
OUTSIDE='https?://|(^|[[:space:]=>"])(~|/[a-z])|(^|[[:space:]/])((sudo|apt|apt-get|brew|pip|npm|docker|curl|ssh) |make [a-z])'

# run_example TEXT STATUS: prints what is wrong.
run_example() {
	local text=$1 code=0 out=$HOME/${example##*/}.out
	text=${text//\/srv\//\$HOME/}
	text=${text//\/usr\/local\/share/\$SHARE}
	text=${text//http:\/\/localhost:8080\/v1/\$MODEL_URL}
	if [[ ${text//\/dev\/null/} =~ $OUTSIDE || ($text != *MODEL_URL* && $text =~ --model-provider) ]]; then
		echo "it may reach outside the test, at '${BASH_REMATCH[0]}'"
		return
	fi
	# A reader that stops early must not fail the pipe, and nobody is there to log in or turn pages.
	bash -e -o pipefail -c '. ~/session; cd "$PWD"
		trap "unset example; { export -p; declare -f; } >~/session" EXIT
		head() { command head "$@"; cat >/dev/null; }
		gh() { [ "$*" = "auth token" ] && echo "$GITHUB_TOKEN"; }
		less() { cat "$@"; }
		jq() { command "${FG_TEST_JQ:-jq}" "$@"; }
		set -a
		'"$text" </dev/null >"$out" 2>"$out.err" 3>&- || code=$?
	if [ "$code" != "$2" ]; then
		echo "it ended with $code, not $2: $(tail -qn 3 "$out" "$out.err")"
	elif [[ $text =~ (^|[[:space:]])jq\  && $text != *\ \>* && ($(<"$out") == '' || $(<"$out") =~ (^|[[:space:]:])null) ]]; then
		# That is all that jq does about a key that does not exist.
		echo "its query found nothing, or null"
	fi
}

# treatment PAGE TEXT: sets $how and $note from the exception that fits.
treatment() {
	local page part
	while IFS=$'\t' read -r page how part note; do
		[[ $page == "$1" && $2 == *"$part"* ]] && return
	done <"$EXCEPTIONS"
	how=run
}

# loose_exceptions PAGE FOLDER: each must fit just one example, or it would cover new ones unseen.
loose_exceptions() {
	local page part example fits
	while IFS=$'\t' read -r page _ part _; do
		[ "$page" = "$1" ] || continue
		fits=0
		for example in "$2"/[0-9]*; do
			[[ $(<"$example") != *"$part"* ]] || fits=$((fits + 1))
		done
		[ $fits = 1 ] || echo "$1: the exception '$part' fits $fits examples"
	done <"$EXCEPTIONS"
}

# check_page PAGE SPEED: prints what is wrong. At the speed "quick", slow examples are only read.
check_page() {
	local name=${1##*/} text how note wrong status
	export HOME=$BATS_TEST_TMPDIR/pages/$name example
	mkdir -p "$HOME/examples"
	extract "$1" "$HOME/examples"
	shopt -s nullglob
	loose_exceptions "$name" "$HOME/examples"
	for example in "$HOME"/examples/*; do
		text=$(<"$example") status=0
		treatment "$name" "$text"
		[[ $example != */inline && ($2 != quick || $how != slow*) ]] || how='read'
		[[ $how != *-no ]] || status=1
		case $how in
		text) wrong= ;;
		read) wrong=$(unknown_words "$example") ;;
		*)
			[ -d "$HOME/shop" ] || enter_project "$name"
			prepare_example "$name" "$text" >/dev/null
			[ "$how" != input ] || text=$note
			wrong=$(run_example "$text" "$status")
			;;
		esac
		[ -z "$wrong" ] || printf '%s: %s\n    %s\n' "$name" "$(head -n 1 "$example")" "$wrong"
	done
}

# check_pages SPEED PAGE...
check_pages() {
	local page
	for page in "${@:2}"; do
		# Bats' tracing of each command would take most of the time.
		(trap - DEBUG && check_page "$page" "$1") || echo "${page##*/}: its project could not be prepared"
	done
}
