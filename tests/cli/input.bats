#!/usr/bin/env bats
# What all programs share in reading tables, records, flags and settings.

load common

setup() {
	common_setup
	printf '%s\t%s\t%s\t%s\t%s\n' run time test status message \
		1 2026-06-21T08:00:00Z 'cart::sum[1, 2]' pass '' \
		2 2026-06-22T20:30:00Z 'cart::sum[1, 2]' fail 'got "é";\nnot 3' \
		3 2026-06-23T08:00:00Z 'cart::sum[1, 2]' pass '' >clean.tsv
}

# reads_as_clean FILE
reads_as_clean() {
	fg-stats "$1" >got
	same "$(cat got)" "$(fg-stats clean.tsv)"
	same "$(jq -c 'select(.kind == "test") | [.test, .executions, .last_failure.time]' got)" \
		'["cart::sum[1, 2]",3,"2026-06-22T20:30:00Z"]'
}

@test "a spreadsheet's export reads as the clean table" {
	printf '%s\r\n' $'\xef\xbb\xbfNightly results;;;;' ';;;;' 'Run;Time;Test;Status;Message' \
		'1;21.06.2026 08:00;cart::sum[1, 2];Passed;' \
		'2;6/22/2026 8:30 PM;cart::sum[1, 2];FAILED;"got ""é"";' 'not 3"' \
		'3;23 Jun 2026 10:00 +02:00; cart::sum[1, 2] ;ok;' ';;;;' >saved.csv
	reads_as_clean saved.csv
}

@test "joined files may differ in columns, separator and line ends" {
	{
		sed 3q clean.tsv
		printf '\xef\xbb\xbfstatus,test,note,time,run\r\npass,"cart::sum[1, 2]",x,1782201600,3'
	} >joined
	reads_as_clean joined
}

@test "compression is seen through, and a cut-off file is refused" {
	for packer in gzip xz zstd; do
		$packer <clean.tsv >packed
		reads_as_clean packed
		head -c "$(($(wc -c <packed) - 30))" packed >part
		refuses "part: cannot read it to the end" fg-stats part
	done
}

# refuses_value COLUMN VALUE PART
refuses_value() {
	printf 'run\ttest\tstatus\t%s\n1\tt\tfail\t%s\n' "$1" "$2" >bad.tsv
	refuses "bad.tsv:2: bad value '$2' in column '$1': $3" fg-stats bad.tsv
}

@test "a value that cannot be read is named with its place and the remedy" {
	refuses_value time 01/02/2026 "day and month could be either way round"
	refuses_value time 2026-02-30 "that month has no such day"
	refuses_value time "2026-06-21 08:00 CST" "the zone's name is unknown"
	refuses_value attempt first "expected 1, 2, 3"
	refuses_value try -1 "expected 1, 2, 3"
	refuses_value fork maybe "expected 1, 0"
	refuses_value source rerun "expected isolated, cached"
	refuses "standard input:2: bad value 'flaky' in column 'status'" \
		fg-stats <<<$'run,test,status\n1,t,flaky'
}

@test "a table or a log in UTF-16 reads as it does in UTF-8" {
	{ printf '\xef\xbb\xbfrun\ttest\tstatus\r\n' && seq 20000 | sed $'s/$/\tcafé € 😀\tfail\r/'; } >table
	{ printf '\xef\xbb\xbf' && repeat 30000 '€😀' && printf '\r\nerror: No space left on café\r\n'; } >log
	fg-stats table >table.want
	fg-cause <log >log.want
	contains "$(cat log.want)" "No space left on café"
	for order in LE BE; do
		iconv -f UTF-8 -t UTF-16$order table | fg-stats | cmp - table.want
		iconv -f UTF-8 -t UTF-16$order table | gzip | fg-stats | cmp - table.want
		iconv -f UTF-8 -t UTF-16$order log | fg-cause | cmp - log.want
	done
	refuses "its UTF-16 is cut off" fg-stats <(iconv -f UTF-8 -t UTF-16LE table && printf x)
}

@test "a file that is no table says what it is" {
	iconv -f UTF-8 -t UTF-16LE clean.tsv >wide.tsv
	refuses "wide.tsv: this is UTF-16" fg-stats wide.tsv
	printf 'run\ttest\tstatus\n1\ta\0b\tpass\n' >nul.tsv
	refuses "nul.tsv:2: a NUL byte" fg-stats nul.tsv
	refuses "a line of over 64 MB" fg-stats <(head -c 70000000 /dev/zero | tr '\0' a)
	refuses "this is a folder" fg-stats .
	refuses "cannot open absent.tsv" fg-stats absent.tsv
	refuses "needs a header line that names run, test, status" fg-stats <(sed 1d clean.tsv)
}

@test "a message that quotes the input stays one inert line" {
	run -2 fg-stats <<<$'run\ttest\tstatus\n1\tt\ta\\n::error::\033[2J##[error]b'
	same "${#lines[@]}" 1
	contains "$output" "'a ::error::## [error]b'"
}

@test "every stage refuses records that are cut off or are not one to a line" {
	fg-stats clean.tsv | fg-classify | fg-gate >records
	head -c "$(($(wc -c <records) - 9))" records >part
	jq . records >pretty
	for stage in fg-classify fg-gate fg-act fg-report; do
		refuses "part:2: not a record: the last line is cut off" $stage part
		refuses "pretty:1: not a record: expected one JSON object a line" $stage pretty
	done
}

@test "one settings file serves every program, and flags win over it" {
	printf '\xef\xbb\xbf[history]\r\nDays = 30 ; a month\r\n  min_confidence: 90%%\r\n' >config
	contains "$(fg-stats --config config --print-config)" "days = 30"
	contains "$(fg-stats --days=7 --config config --print-config)" "days = 7"
	contains "$(fg-gate --config config --print-config)" "min-confidence = 0.9"
	same "$(fg-stats --config config clean.tsv | jq 'select(.kind == "summary").days')" 30
	echo "min-rums = 3" >>config
	refuses "config:4: unknown setting 'min-rums'" fg-stats --config config clean.tsv
}

@test "each program reads back the settings that it prints" {
	for source in "$ROOT"/bin/fg-*.c; do
		program=$(basename "$source" .c)
		"$program" --print-config >printed
		run -0 "$program" --config printed --print-config
		same "$output" "$(cat printed)"
	done
}

@test "misuse points to the help, and a failed write is a failure" {
	refuses "unknown option '--day'; see fg-stats --help" fg-stats --day 3 clean.tsv
	refuses "--days needs a value" fg-stats clean.tsv --days
	refuses "bad value 'soon' for --as-of" fg-stats --as-of soon clean.tsv
	[ -w /dev/full ] || skip "no /dev/full"
	refuses "cannot write to standard output" sh -c 'fg-stats clean.tsv >/dev/full'
}

@test "Excel's quotes between tabs and pasted spaces are dropped, and lost digits or letters are named" {
	sed -e 's/"/""/g' -e 's/got.*/"&"/' -e 's/cart.*\]/"&"/' -e $'s/pass/&\xc2\xa0/' -e $'s/$/\r/' clean.tsv >saved
	reads_as_clean saved
	refuses_value commit 1e+56 "a spreadsheet has rounded it"
	printf 'run,test,status,commit\n1,caf\xe9,fail,1e23456\n2,1.2E+10,fail,\n' >saved
	run -0 fg-stats saved
	contains "$output" "saved:2: this is not UTF-8"
}

@test "a script's CSV quotes between tabs, and its Latin letters, are named" {
	printf 'run\ttest\tstatus\n1\t"t[""a""]"\tfail\n1\tcaf\xe9\tpass\n' >saved
	run -0 fg-stats saved
	contains "$output" 'saved:2: a value is quoted as in CSV'
	contains "$output" 'saved:3: this is not UTF-8'
	printf 'run\ttest\tstatus\n1\t"a" is ""\tfail\n1\t"a, b"\tpass\n' >typed
	same "$(fg-stats typed 2>&1 >/dev/null)" ''
}

@test "an id kept as a formula is read, and slips in a manifest are named" {
	sed -e 's/^[0-9]/="&"/' -e $'s/$/\r/' clean.tsv >saved
	reads_as_clean saved
	printf '%s\n' run,conclusion,brnach,times 2.0,cancelled 4,sucess 5,sucess >jobs.csv
	fg-stats --manifest jobs.csv clean.tsv >/dev/null 2>said
	same "$(wc -l <said | xargs)" 3
	contains "$(cat said)" "jobs.csv:1: the column 'brnach' is ignored; is it meant to be 'branch'?"
	contains "$(cat said)" "jobs.csv:3: the conclusion 'sucess'"
	contains "$(cat said)" "'2' and '2.0' count as two runs"
}

@test "typed settings and quarantine lines read as meant, or name the slip" {
	printf '%s\n' 'ignore = “a b” # slow' $'min-runs\xc2\xa0=\xc2\xa0‘7’' 'ignore = ["c", "d"]' \
		'ignore = e // slow' 'ignore = "7 // 2"' >config
	run -0 fg-gate --config config --print-config
	contains "$output" 'ignore = "a b"'
	contains "$output" 'min-runs = 7'
	contains "$output" 'config:3: this is read as one value'
	contains "$output" "config:4: the value includes its '//'"
	lacks "$output" config:5
	echo '// min-runs = 3' >config
	refuses 'config:1: start a comment with #' fg-gate --config config --print-config
	printf '%s\n' '“a”' '- b' 'c # flaky' 'd,' $'e\tcell=linux\xc2\xa0' '"- f"' 'g[1 # 2]' >list
	run -0 fg-gate --quarantine list /dev/null
	same "$(grep -o 'list:[0-9]' <<<"$output" | tr '\n' ' ')" "list:1 list:2 list:3 list:4 list:5 "
	printf 'a\0\tcell=linux\n' >list
	refuses "list:1: a NUL byte" fg-gate --quarantine list /dev/null
}

# repeat COUNT TEXT
repeat() {
	yes "$2" | head -n "$1" | tr -d '\n'
}

@test "a table may be compressed twice, but what passes between the layers is counted" {
	printf 'run\ttest\tstatus\n1\tt\tfail\n' >table
	fg-stats table >want
	gzip <table | zstd | fg-stats | cmp - want
	echo 'No space left on device' | gzip | zstd | fg-cause | grep -q resource_exhaustion
	gzip <table | gzip | gzip | gzip | gzip >deep
	refuses "deep: it is compressed over 4 times" fg-stats deep
	# A frame of 16 MB that is to be skipped gives no text at all.
	{ printf '\x50\x2a\x4d\x18\0\0\0\1' && head -c $((1 << 24)) /dev/zero; } | zstd >bomb
	for program in fg-stats fg-cause; do
		refuses "unpacks to over 500 times its size" $program bomb
	done
}

@test "input past a limit is refused, but a table of one repeated failure is no bomb" {
	repeat 10000 "$(repeat 1000 a)" | zstd >bomb
	for program in fg-stats fg-classify fg-lint fg-cause; do
		refuses "unpacks to over 500 times its size" $program <bomb
	done
	head -c 10000000 /dev/zero >zeros
	tar cf - zeros | zstd >bomb
	refuses "unpacks to over 500 times its size" fg-cause bomb
	{
		printf 'run\ttest\tstatus\tunread\n'
		seq 1000 | sed "s/\$/"$'\tt\tpass\t'"$(repeat 12000 a)/"
	} | zstd >alike
	[ "$(wc -c <alike)" -lt 20000 ]
	fg-stats alike >got
	repeat 100000 , | cat <(printf run) - >wide
	refuses "wide:1: over 100000 fields" fg-stats wide
	repeat 300000 $'\t' | cat <(printf 'run\ttest\tstatus\n1') - >wide
	refuses "wide:2: over 100000 fields" fg-stats wide
	echo "{\"a\":[$(repeat 1000000 1,)1]}" >wide
	refuses "wide:1: a record has over 1000000 values" fg-classify wide
	repeat 1001 '{"a":' >deep
	refuses "deep:1: a record is nested over 1000 deep" fg-classify deep
	seq 10001 | sed 's/^/#/' >config
	refuses "over 10000 lines of settings" fg-gate --config config
}
