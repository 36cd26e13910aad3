#!/usr/bin/env bats
# A report counts once, however it comes again; and a new run is not taken for an old one.
load common
load store

# report FILE TEST [TIME [ELEMENT]]
report() {
	mkdir -p "$(dirname "$1")"
	echo "<testsuite ${3:+timestamp=\"2026-06-$3T08:00:00\"}><testcase name='$2'>${4-}</testcase></testsuite>" >"$1"
}

add() {
	fg-junit2tsv "$@" | fg-store add 2>said >/dev/null
}

results() {
	zstd -dc "$STORE"/observations/*.zst | grep -cv ^repo
}

# written MINUTE FILE...
written() {
	touch -t "2026060108$1" "${@:2}"
}

# Six runs, of which five have the same results. With an argument they have times.
six_runs() {
	for run in 1 2 3 4 5 6; do
		report "r/$run/linux.xml" t "${1:+0$run}" "$([ $run != 3 ] || echo '<failure/>')"
		written "0$run" "r/$run/linux.xml"
	done
}

@test "reports that are moved, copied, zipped or restored count once" {
	for dated in '' yes; do
		rm -rf "$STORE" r ./*.tar moved copy
		six_runs $dated && add r
		tar -cf r.tar r && cp -R r copy && mv r moved
		for input in moved copy r.tar; do
			add $input
			same "$input $(results)" "$input 6"
		done
		[ -n "$dated" ] || contains "$(cat said)" 'taken for a copy'
		cp -R copy r && add r
		same "$(results)" 6
	done
}

@test "an archive beside what it unpacked to counts once" {
	for dated in '' yes; do
		rm -rf "$STORE" r
		six_runs $dated && tar -cf r.tar r
		add r r.tar
		same "$(results)" 6
	done
}

@test "a layout replaces guessed runs, a better layout replaces it, and a guess replaces neither" {
	for dated in '' yes; do
		rm -rf "$STORE" r
		six_runs $dated && add r
		add --layout '{cell}/{run}.xml' r
		add --layout '{run}/{cell}.xml' r
		contains "$(cat said)" '6 reports were stored under another run or cell'
		add r && add --layout '{run}' r
		same "$(stored)" '1 linux t pass, 2 linux t pass, 3 linux t fail, 4 linux t pass, 5 linux t pass, 6 linux t pass'
	done
}

@test "a late shard joins the run that was guessed without it" {
	report r/b.xml t 01 && add r
	report r/a.xml u 01 && add r
	same "$(results) $(runs_in observations | tr ' ' '\n' | uniq | grep -c .)" '2 1'
}

@test "an undated report that is written again in place is a new run, in its turn" {
	for run in 1 2 3 4; do
		report out.xml t '' "$([ $run -lt 3 ] || echo '<failure/>')" && written "0$run" out.xml
		add out.xml && add out.xml
	done
	same "$(zstd -dc "$STORE"/observations/*.zst | grep -v ^repo | LC_ALL=C sort | cut -f 14 | paste -sd' ' -)" 'pass pass fail fail'
}

@test "runs and cells that a person names all count, though their reports are alike" {
	report out.xml t 01
	add --run 1 --cell linux out.xml && add --run 1 --cell mac out.xml && add --run 2 --cell linux out.xml
	report r/3/a.xml t && add --layout '{run}' r
	report r/4/a.xml t && add --layout '{run}' r/4/../../r
	same "$(runs_in observations)" '1 1 2 3 4'
}

@test "a CI job that is handed an earlier job's report does not count it again" {
	export GITHUB_ACTIONS=true
	report r/dated.xml t 01 && report r/undated.xml u && written 01 r/undated.xml
	GITHUB_RUN_ID=1 add r
	GITHUB_RUN_ID=2 add r
	contains "$(cat said)" "1 report is already stored under another run or cell, as in run '1'"
	contains "$(cat said)" 'and after that as cached'
	written 02 r/undated.xml
	GITHUB_RUN_ID=3 add r
	same "$(stored)" '1  t pass, 1  u pass, 2  t pass, 3  t pass, 3  u pass'
	same "$(zstd -dc .flakeguard/store/observations/*.tsv.zst | grep -c $'\tcached\t')" 2
}

@test "an id rule that is added or undone leaves each result once" {
	report r/1/a.xml t@1 01
	add --layout '{run}' --id-rule '@1 => ' r
	add --layout '{run}' r
	same "$(stored)" '1  t@1 pass'
}

@test "rows that name no report are known by their results" {
	for dated in '' yes; do
		rm -rf "$STORE" r moved
		six_runs $dated
		fg-junit2tsv r | cut -f 1-19 | fg-store add
		mv r moved && add moved
		same "$(results)" 6
		rm -r "$STORE" && fg-junit2tsv moved | cut -f 1-19 | fg-store add
		add --layout '{run}/{cell}.xml' moved
		same "$(runs_in observations)" '1 2 3 4 5 6'
	done
}

@test "a forgotten report stays out under any other run" {
	report r/1/a.xml t 01 && add r
	fg-store forget --run "$(runs_in observations)"
	add --layout '{run}' r
	same "$(fg-store files)" ''
}

@test "two stores that read one report in different ways keep the better account" {
	six_runs yes && add r
	fg-junit2tsv --layout '{run}/{cell}.xml' r | fg-store add --store other
	cp -R "$STORE" guessed
	fg-store merge other && fg-store merge --store other guessed
	same "$(runs_in observations)" '1 2 3 4 5 6'
	same "$(stored --store other)" "$(stored)"
}

@test "a retried GitLab job is another attempt, whether or not GitLab counts its retries" {
	# job NUMBER RESULT [VARIABLE=VALUE]
	job() {
		echo "<testsuite><testcase name='a'>$2</testcase><testcase name='b'/></testsuite>" >"$1.xml"
		env GITLAB_CI=true CI_PIPELINE_ID=5 CI_JOB_NAME=unit CI_COMMIT_REF_NAME=main CI_COMMIT_SHA=abc \
			CI_JOB_URL="https://gitlab.example/o/r/-/jobs/$1" CI_JOB_STARTED_AT="2026-06-01T10:0$1:00Z" \
			"${@:3}" fg-junit2tsv "$1.xml" >"$1.tsv"
	}
	counts() {
		fg-stats --all --store "$1" | jq -rs 'map(select(.test) | "\(.failures)/\(.executions)/\(.same_code.retries)") | join(" ")'
	}
	job 1 '<failure message="x"/>'
	job 2 ''
	for file in 1 2 1 2; do fg-store add --store old "$file.tsv"; done
	same "$(counts old)" '1/2/1 0/2/0'
	fg-store add --store at-once 1.tsv 2.tsv 1.tsv
	fg-store merge --store at-once old
	same "$(counts at-once)" '1/2/1 0/2/0'
	# As when each try pushes to a remote from its own machine.
	for file in 1 2; do fg-store add --store "machine-$file" "$file.tsv"; done
	fg-store merge --store shared machine-1 machine-2 machine-1 old
	same "$(counts shared)" '1/2/1 0/2/0'
	job 1 '<failure message="x"/>' CI_JOB_RETRY_COUNT=0
	job 2 '' CI_JOB_RETRY_COUNT=1
	for file in 2 1 2; do fg-store add --store new "$file.tsv"; done
	same "$(counts new)" '1/2/1 0/2/0'
	same "$(awk -F '\t' 'NR == 2 { print $4 }' 2.tsv)" 2
}

@test "a matrix with no times that is written again in place is one new run" {
	for minute in 1 2 3; do
		report r/linux/junit.xml t && written "1$minute" r/linux/junit.xml
		report r/windows/junit.xml t '' '<failure/>' && written "2$minute" r/windows/junit.xml
		add r && add r
	done
	same "$(results) $(runs_in observations | tr ' ' '\n' | uniq | grep -c .)" '6 3'
}

edit() {
	sed "$2" "$1" >edited && mv edited "$1"
}

# as_before FILE...: stores them as the first release did, with no cell and no report id.
as_before() {
	fg-junit2tsv "$@" | cut -f1-19 | fg-store add >/dev/null
}

@test "guessed runs are replaced when their files come to give cells, times, retries or a flaky mark" {
	report r/1/linux/junit.xml t 01
	report r/1/windows/junit.xml t 01 '<failure/>'
	edit r/1/windows/junit.xml s/T08:00/T08:05/
	as_before r/1/linux && as_before r/1/windows
	fg-sweep r >/dev/null 2>&1
	same "$(results)" 2

	rm -r r "$STORE"
	report r/1.xml t && add r
	report r/1.xml t 01 && edit r/1.xml 's/:00"/:00 CEST"/'
	fg-sweep r >/dev/null 2>&1
	same "$(results)" 1

	rm -r r "$STORE"
	report r/1.xml "t' time='1" 01 '<failure/>' && add r
	edit r/1.xml "s/time='1'/& flaky='true'/"
	fg-sweep r >/dev/null 2>&1
	same "$(results)" 2

	rm -r r "$STORE"
	report r/TEST-Cart.xml "adds' classname='Cart" && add r
	echo '<testng-results><suite><test><class name="Cart"><test-method name="adds" status="PASS" duration-ms="5"/></class></test></suite></testng-results>' >r/testng-results.xml
	fg-sweep r >/dev/null 2>&1
	same "$(results)" 1
}
