#!/usr/bin/env bats
# What is particular to Jenkins. contract-*.bats have what it shares with the other services.
# shellcheck disable=SC2016,SC2030,SC2031,SC2154 # jq's variables; each test has its own $REPO; run sets $stderr

load common
load jenkins

setup() {
	common_setup
	export FLAKEGUARD_NOW=2026-03-10T12:00:00+00:00
	fake_start
}

teardown() {
	fake_stop
}

fetch() {
	fake forget
	fg-fetch --service jenkins --api "$API" --repo "$REPO" "$@"
}

# Fetches into the store's tables, and leaves the manifest in jobs.tsv and the new results in rows.tsv.
take() {
	fetch "$@" >jobs.tsv
	fg-junit2tsv --no-env --skip-bad --manifest jobs.tsv >rows.tsv
	fg-store add --manifest jobs.tsv rows.tsv >/dev/null
}

# show FILE COLUMN...: those of each row, with commas between them. A path is shown as its kind.
show() {
	awk -F '\t' -v names="${*:2}" 'NR == 1 { count = split(names, name, " "); for (i = 1; i <= NF; i++) at[$i] = i; next }
		{ for (i = 1; i <= count; i++) {
			value = $at[name[i]]; sub(/^\/.*\/(artifact-)?/, "", value); if (name[i] ~ /path|log/) sub(/[-_].*/, "", value)
			printf "%s%s", (i > 1 ? "," : NR > 2 ? " " : ""), value } }' "$1"
}

@test "a multibranch job: branches, stages, pull requests, and any address of it" {
	fake_set '{"prefix": "/ci/jenkins", "name": "team a/shop", "old_junit": true}'
	REPO='team a/shop'
	local commit blocks='"blocks": ["Test", "Matrix - OS = '"'{cell}'"'", "Checks"]'
	commit=$(fake build '{"runs": 1, "ago_hours": 3, "cells": ["linux", "mac"], "passing": 1,
		"tests": {"t::a": {"cells": "mac"}}, "extra": {'"$blocks"', "flaky": ["tests.test_steady::test_0"]}}' | jq -r '.[].commit')
	fake_build '{"runs": 1, "ago_hours": 2, "branch": "fix/a.b", "passing": 1, "extra": {"blocks": ["Unit", "linux"]}}'
	fake_build '{"runs": 1, "branch": "main", "event": "pull_request", "fork": true, "pull": true, "cells": ["x"]}'
	fetch --forks >jobs.tsv
	same "$(show jobs.tsv run branch cell conclusion fork path)" "main-1,main,Test linux,success,,testReport $(
	)main-1,main,Test mac,failure,,testReport fix%2Fa.b-1,fix/a.b,Unit linux,success,,testReport PR-1-1,PR-1,x,success,1,testReport"
	[[ $(show jobs.tsv commit) == "$commit $commit "[0-9a-f]*' ' ]]
	contains "$(show jobs.tsv url)" "$API/job/team%20a/job/shop/job/fix%252Fa.b/1/"
	fg-junit2tsv --no-env --manifest jobs.tsv >rows.tsv
	contains "$(show rows.tsv cell test try status)" 'Test mac,t::a,1,fail Test mac,tests.test_steady::test_0,1,fail Test mac,tests.test_steady::test_0,2,pass'
	lacks "$(fake_requests 'map(.line)')" stdout

	fg-fetch --service jenkins --repo "$API/view/All/job/team%20a/job/shop/job/fix%252Fa.b/1/console?x" >pasted.tsv
	same "$(cat pasted.tsv)" "$(grep -v PR-1 jobs.tsv)"
	JENKINS_URL=$API/ fg-fetch --service jenkins --repo "/$REPO/" | cmp - pasted.tsv
}

@test "a matrix job: a partial rebuild invents no pass" {
	fake_set '{"kind": "matrix"}'
	fake_build '{"runs": 1, "cells": ["jdk=17,os=a b", "jdk=21"], "rerun": "failed",
		"tests": {"t::a": {"cells": "jdk=21", "attempts": [1]}}}'
	take
	same "$(show jobs.tsv workflow run branch cell conclusion)" \
		'acme/shop,1,main,jdk=17,os=a b,success acme/shop,1,main,jdk=21,failure acme/shop,2,main,jdk=21,success'
	same "$(show jobs.tsv commit | tr ' ' '\n' | uniq | wc -w | xargs)" 1
}

@test "how a build ended: its tests outweigh SUCCESS, a timeout is red, and a running one waits" {
	fake_set '{"kind": "pipeline"}'
	local one='"runs": 1, "cells": ["Test"]'
	fake_build "{$one"', "ago_hours": 9, "tests": {"t::a": {}}, "extra": {"red": "SUCCESS"}}'
	fake_build '{"runs": 4, "cells": ["Test"], "ago_hours": 5, "every_hours": 1, "mishaps": [
		{"runs": [0], "stopped_by": "timeout"}, {"runs": [1], "stopped_by": "push"},
		{"runs": [2], "conclusion": "failure"}, {"runs": [3], "artifact": "missing"}]}'
	fake_build "{$one"', "ago_hours": 4, "status": "in_progress", "tests": {"t::a": {}}}'
	fake_build "{$one}"
	take
	same "$(show jobs.tsv run cell conclusion log)" \
		'1,Test,failure, 2,Test,success, 2,,timed_out,job 3,Test,cancelled, 4,Test,success, 4,,failure,job 7,Test,success,'
	fake finish '{"run": -2}'
	take
	same "$(show jobs.tsv run conclusion)" 6,failure
}

@test "a branch that died with no results is not explained by another's failed test" {
	local recipe='"runs": 1, "cells": ["a", "b"], "tests": {"t::a": {"cells": "a"}}, "extra": {"red": "FAILURE"}'
	fake_build "{$recipe, \"ago_hours\": 2}"
	fake_build "{$recipe"', "mishaps": [{"cells": "b", "artifact": "missing", "conclusion": "failure"}]}'
	same "$(fetch --run main-1 --into 1 | jq -c '.runs[].jobs | map([.cell, .red])')" '[["a",true],["b",false]]'
	same "$(fetch --run main-2 --into 2 | jq -c '.runs[].jobs | map([.cell, .red])')" '[["a",true],["",true]]'
}

@test "a build's commit is never a library's, and a change in an ordinary job is not trusted" {
	fake_set '{"kind": "pipeline", "name": "nightly"}'
	REPO=nightly
	local hours=9 extra commits=()
	for extra in '"checkouts": ["jenkins-library", "shop"]' '"checkouts": ["tools", "shop"]' \
		'"checkouts": ["jenkins-library"]' '"parameters": ["ghprbPullId"]'; do
		commits+=("$(fake build "{\"runs\": 1, \"ago_hours\": $((hours--)), \"extra\": {$extra}}" | jq -r '.[].commit')")
	done
	fetch >jobs.tsv
	same "$(show jobs.tsv run branch commit)" "1,main,${commits[0]} 2,(unknown), 3,(unknown),"

	# The tracker's repository settles it.
	local jenkins=$API jenkins_pid=$FAKE_PID
	fake_serve github GITHUB_TOKEN
	fg-fetch --service jenkins --api "$jenkins" --repo nightly --tracker github --tracker-api "$API" \
		--tracker-repo acme/shop >jobs.tsv
	kill "$jenkins_pid"
	contains "$(show jobs.tsv run branch commit)" "2,main,${commits[1]}"
}

@test "builds past 100 are read, an idle fetch is one request, and history outlives its builds and their numbers" {
	fake_set '{"kind": "freestyle"}'
	fake_build '{"runs": 104, "ago_hours": 9, "passing": 1, "extra": {"checkouts": []}}'
	take
	same "$(show rows.tsv run | wc -w | xargs) $(show jobs.tsv branch cell | cut -c 1-3)" '104 , ,'
	take
	same "$(fake_count) $(show jobs.tsv run)" '1 '

	fake discard '{"keep": 2}'
	fake_build '{"runs": 1, "ago_hours": 8, "passing": 1}'
	take
	same "$(fake_count) $(show jobs.tsv run)" '4 105'
	# As after a pull, the store has its tables and none of the downloads.
	fg-store --store other merge .flakeguard/store >/dev/null
	take --store other
	same "$(fake_count) $(show jobs.tsv run)" '2 '

	fake recreate
	fake_build '{"runs": 2, "every_hours": 1, "passing": 1, "tests": {"t::a": {}}}'
	take
	same "$(show jobs.tsv run conclusion)" '1,failure 2,failure'
	take
	same "$(show jobs.tsv run)" ''
	same "$(zstd -dcq .flakeguard/store/observations/*.tsv.zst | grep -c test_steady)" 107
}

@test "a big report is read in pages, and a Maven project's by module" {
	fake_set '{"kind": "pipeline"}'
	fake_build '{"runs": 1, "ago_hours": 2, "cells": ["a"], "passing": 5001}'
	fake_build '{"runs": 1, "cells": ["a", "b"], "passing": 300, "extra": {"split": true}}'
	take
	same "$(show rows.tsv run cell | tr ' ' '\n' | uniq -c | xargs)" '5001 1,a 300 2,a 300 2,b'
	fake_set '{"kind": "maven"}'
	fake recreate
	fake_build '{"runs": 1, "passing": 2, "tests": {"t::a": {}}, "extra": {"split": true}}'
	rm -r .flakeguard
	take
	same "$(show rows.tsv status)" 'fail pass pass'
}

@test "results come from archived files if there is no test report, and the two are never mixed" {
	fake_set '{"kind": "freestyle", "external_storage": true}'
	fake_build '{"runs": 1, "ago_hours": 5, "extra": {"report": false}}'
	fake_build '{"runs": 1, "ago_hours": 4, "extra": {"report": false, "split": true}}'
	take
	same "$(show rows.tsv run)" '1 1 1 1 1 2 2 2 2 2'
	same "$(fake_requests 'map(select(.path | test("artifact")) | .path | sub(".*/"; ""))')" \
		'["reports.zip","junit 0.xml","artifact"]'
	fake_build '{"runs": 1, "ago_hours": 3}'
	fake_build '{"runs": 1, "ago_hours": 2, "extra": {"archive": false}}'
	run -0 --separate-stderr take
	same "$(show jobs.tsv run path)" 3,file
	contains "$stderr" 'skipped the test report of run 4'

	rm -r .flakeguard
	take
	same "$(show jobs.tsv run path)" '3,testReport 4,testReport'
	rm -r .flakeguard
	take --only-artifact '*.xml'
	same "$(show jobs.tsv run path)" '1,file 2,file 3,file'
}

@test "a build that pushed its own results counts once" {
	fake_build '{"runs": 2, "passing": 1, "cells": ["Test"]}'
	curl -sSu maintainer:person "$API/job/acme/job/shop/job/main/2/artifact/reports/Test/junit%200.xml" >junit.xml
	JENKINS_HOME=/var/jenkins JOB_NAME=acme/shop/main BRANCH_NAME=main BUILD_NUMBER=2 STAGE_NAME=Test \
		fg-junit2tsv junit.xml | fg-store add >/dev/null
	take
	same "$(show jobs.tsv run path)" main-1,file
}

@test "with no reports, triage reads the end of each failed build's log" {
	fake_set '{"kind": "freestyle"}'
	fake_build '{"runs": 8, "extra": {"report": false, "archive": false, "log_megabytes": 2},
		"tests": {"t::a": {"runs": [2, 5], "message": "ConnectionResetError: [Errno 104] Connection reset by peer"}}}'
	local where=(--service jenkins --api "$API" --repo "$REPO")
	run -0 --separate-stderr fg-triage "${where[@]}" --max-megabytes 1 --json
	same "$(jq -sc 'map(select(.kind == "log") | [.run, .cause.name])' <<<"$output")" \
		'[["3","network_timeout"],["6","network_timeout"]]'
	same "$(find .flakeguard -name '*.log' -size +1025k)" ''
	run -2 fg-triage "${where[@]}" --apply
	contains "$output" '--tracker'
	run -2 fg-comment "${where[@]}" --run 3
	contains "$output" '--tracker'
}

@test "each wrong setting, refusal and sign-in page is explained" {
	fake_build '{"runs": 1, "tests": {"t::a": {}}, "extra": {"report": false}}'
	refused() {
		run -2 fetch "${@:2}"
		contains "$output" "$1"
		lacks "$output" '<html'
	}
	refused 'acme is a folder; give --repo one of its jobs, such as acme/shop' --repo acme
	refused 'has no job acme/shoe that the user can see' --repo acme/shoe
	refused "expected a job's path" --repo acme/../shop
	refused "expected a job's path" --repo "$API/blue/organizations/jenkins/shop"
	refused 'take the user and token out' --api "${API/\/\////me:secret@}"
	lacks "$output" secret
	refused 'say where Jenkins is' --api ''
	refused 'needs --tracker github or --tracker gitlab' --tracker-repo acme/shop
	refused 'do not apply to Jenkins' --job-cell 'a => b'
	refused 'as in PR-7-3' --run 1 --into runs
	JENKINS_TOKEN=wrong refused 'is wrong or has expired'
	JENKINS_TOKEN='' refused 'HTTP 403; set JENKINS_USER and JENKINS_TOKEN'
	JENKINS_USER='' refused 'set JENKINS_USER'
	fake fault '{"kind": "forbidden"}'
	refused 'Job/Read'
	fake fault '{"kind": "garbage", "times": -1}'
	refused 'not from Jenkins'
	fake heal
	fake fault '{"kind": "garbage", "match": "/artifact/"}'
	run -75 fetch
	contains "$output" 'not from Jenkins'
	take
	same "$(show jobs.tsv conclusion path)" failure,file
}

@test "a saved test report: its statuses, retries, and what stands for no test" {
	cat >report.json <<'END'
{"_class": "hudson.tasks.junit.TestResult", "failCount": 4, "passCount": 2, "skipCount": 2, "suites": [{"name": "s", "cases": [
{"className": "C", "name": "passed", "status": "PASSED", "duration": 1.5, "flakyFailures": [{}]},
{"className": "C", "name": "fixed", "status": "FIXED"},
{"className": "C", "name": "failed", "status": "FAILED", "errorDetails": "no", "rerunFailures": [{}]},
{"className": "C", "name": "regressed", "status": "REGRESSION", "errorDetails": "never"},
{"className": "C", "name": "skipped", "status": "SKIPPED", "skippedMessage": "later"},
{"className": "C", "name": "excused", "status": "SKIPPED", "skippedMessage": "Excused by FlakeGuard: it is quarantined"},
{"className": "FlakeGuard", "name": "the run as a whole", "status": "FAILED"},
{"className": "junit.xml", "name": "[failed-to-read]", "status": "FAILED"}]}]}
END
	fg-junit2tsv --run 1 report.json >rows.tsv 2>said
	same "$(show rows.tsv test status)" \
		'C::passed,fail C::passed,pass C::fixed,pass C::failed,fail C::failed,fail C::regressed,fail C::skipped,skip C::excused,fail'
	contains "$(show rows.tsv test try message)" 'C::failed,2,no'
	contains "$(cat rows.tsv)" '[incomplete report]'
	echo '{"_class": "x", "childReports": [{"child": {"_class": "hudson.matrix.MatrixRun"}}]}' >report.json
	run -2 fg-junit2tsv --run 1 report.json
	contains "$output" 'save the report of each configuration'
	echo '{"_class": "x", "suites": [{"cases": [{"name": "a"}]}]}' >report.json
	run -2 fg-junit2tsv --run 1 report.json
	contains "$output" 'no status'
}
