# shellcheck shell=bash
# Tells the reports that a suite has just written from those that were there before.
# It compares each file with itself, never with the clock, and changes no file.

# Other people's files, and copies that a build makes of fixtures or of reports.
NOT_REPORTS=(-name .git -o -name .flakeguard -o -name node_modules -o -name site-packages
	-o -name test-classes -o -path '*/build/resources' -o -name junitreports)

XML_REPORT='<(testsuites?|test-run)([[:space:]>/]|$)|<assembly .*(run-date|test-framework)='
JSON_REPORT='^[{]("(Time|ImportPath)":"[^"]*",)?"Action":"(start|run|output|build-output)",|"reportFormat": *"CTRF"'
JSON_REPORT+='|"(numFailedTestSuites|forbidOnly|currentRetry|errors_outside_of_examples_count)":'

# reports_below FOLDER. A crash can leave a report empty, and then only its name gives it away.
reports_below() {
	local files=(-H "$1" -mindepth 1 \( "${NOT_REPORTS[@]}" \) -prune -o -type f -iname '*.xml')
	[ -z "$(find "${files[@]}" -path $'*\n*' -print 2>/dev/null)" ] ||
		die "an XML file below $1 has a line break in its name; rename it"
	# A folder that we may not read, such as a database's, is no reason to stop.
	LC_ALL=C find "${files[@]}" -exec grep -lE "$XML_REPORT" {} + 2>/dev/null || :
	LC_ALL=C find -H "$1" -mindepth 1 \( "${NOT_REPORTS[@]}" -o -name testdata \) -prune -o -type f ! -path $'*\n*' \
		\( \( -iname '*.trx' -o -iname '*.tap' \) -print -o \( -iname '*.json' -o -iname '*.jsonl' \) \
		-exec grep -lE "$JSON_REPORT" {} + \) 2>/dev/null || :
	# Many CTRF reporters do not name the format, but they do name the file.
	find -H "$1" -mindepth 1 \( "${NOT_REPORTS[@]}" -o -name testdata \) -prune -o -type f ! -path $'*\n*' \
		-ipath '*ctrf*.json' -exec grep -lE '"tool": *[{]' {} + 2>/dev/null || :
	find "${files[@]}" -size -2 \( -ipath '*junit*' -o -ipath '*test*' -o -ipath '*report*' \) \
		-exec grep -L '<[[:alpha:]]' {} + 2>/dev/null || :
}

# reports_at PLACE: the reports at a file, folder or glob, one a line.
reports_at() {
	local IFS='' path paths=("$1")
	# shellcheck disable=SC2206 # a glob, which the empty IFS keeps whole
	[ -e "$1" ] || paths=($1)
	for path in "${paths[@]}"; do
		[[ $path == /* || $path == . || $path == ./* ]] || path=./$path
		if [ -d "$path" ]; then
			reports_below "$path"
		elif [ -f "$path" ]; then
			printf '%s\n' "$path"
		fi
	done
}

# for_each LIST COMMAND...
for_each() {
	tr '\n' '\0' <"$1" | xargs -0 "${@:2}"
}

# stamps PLACE SCRATCH: "SECONDS TIME <tab> CHECKSUM SIZE <tab> PATH" for each report.
stamps() {
	local times=(stat -L -c '%Y %y')
	"${times[@]}" / >/dev/null 2>&1 || times=(stat -L -f '%m %Fm')
	reports_at "$1" >"$2/found"
	[ -s "$2/found" ] || return 0
	for_each "$2/found" "${times[@]}" >"$2/times"
	for_each "$2/found" cksum | cut -d ' ' -f 1,2 | paste "$2/times" - "$2/found"
}

# Where times are whole seconds, the same bytes written again at once would look untouched.
await_next_tick() {
	if awk -v now="$(date +%s)" '/^[^\t]*\.000000000/ && $1 > now - 2 && $1 < now + 2 { recent = 1 }
		END { exit !recent }' "$1"; then
		sleep 2
	fi
}

# fresh_among BEFORE AFTER: the paths whose time and contents are new. A file that was only moved is not.
fresh_among() {
	awk -F '\t' 'FILENAME == ARGV[1] { old[$1 FS $2] } FILENAME != ARGV[1] && !(($1 FS $2) in old)' "$1" "$2" |
		cut -f 3-
}
