#!/usr/bin/env bats
# Where a report's run, cell, commit and time come from.

load common
load junit

JOB=repo,workflow,run,attempt,event,branch,commit,cell,fork,url

# The runs of the rows, as 1, 2, ... in order of appearance.
runs() {
	columns run "$@" | awk '!($0 in n) { n[$0] = ++count } { print n[$0] }' | xargs
}

# in_ci VARIABLE=VALUE...: the job columns under that environment alone.
in_ci() {
	report a.xml x
	env -i PATH="$PATH" "$@" fg-junit2tsv a.xml | pick $JOB
}

@test "flags set their columns, and bad values are refused" {
	STAMP=2020-01-01T00:00:00 report a.xml x
	same "$(columns $JOB,time,source --repo r --workflow w --run $'1\t2' --attempt 2 --event e --branch b \
		--commit c --cell l --fork --url u --time '2026-06-01 10:00 +02:00' --source isolated a.xml)" \
		'r|w|1\t2|2|e|b|c|l|1|u|2026-06-01T08:00:00Z|isolated'
	refuses 'for --time' fg-junit2tsv --time soon a.xml
	refuses 'for --attempt' fg-junit2tsv --attempt 0 a.xml
	refuses 'for --source' fg-junit2tsv --source other a.xml
}

@test "a copy of a report counts once in its job, and again in another" {
	report r/1/a.xml x
	report r/1/b.xml y
	cp -R r/1 r/2
	tar -C r/1 -cf r/1/all.tar a.xml b.xml
	same "$(columns run --layout '{run}' r | xargs)" '1 1 2 2'
	contains "$(fg-junit2tsv --layout '{run}' r 2>&1 >/dev/null)" 'passed over 2 reports'
}

@test "a bad report among good ones points to --skip-bad" {
	report r/a.xml x
	: >r/b.xml
	run -2 fg-junit2tsv r
	contains "$output" '1 input could not be used; --skip-bad'
}

@test "a layout reads files, folders and archives" {
	report in/7/linux-3.12.xml x
	same "$(columns run,cell --layout '{run}/{cell}.xml' in/)" '7|linux-3.12'
	same "$(columns run,cell --layout '{run}/{cell}.xml' in/7/*)" '7|linux-3.12'
	same "$(columns run,cell --layout 'in/{run}/*-{cell}.xml' --run 9 in)" '9|3.12'
	report deep/7/mac/unit/a.xml x
	zip -qj deep/7/win.zip in/7/*
	echo 'layout = {run}/{cell}' >config
	same "$(columns run,cell --config config deep | xargs)" '7|mac 7|win'
}

@test "a layout that is unsound or does not fit is never guessed at" {
	report in/7/linux.xml x
	refuses 'does not fit' fg-junit2tsv --layout '{run}/{cell}' in
	refuses "bad value 'linux' for {time}" fg-junit2tsv --layout '{run}/{time}.xml' in
	refuses 'unknown column' fg-junit2tsv --layout '{job}.xml' in
	refuses 'unknown column' fg-junit2tsv --layout '{run' in
	refuses twice fg-junit2tsv --layout '{run}/{run}' in
	refuses 'names no column' fg-junit2tsv --layout run in
}

@test "a manifest's paths are relative to it, and rows without one are passed over" {
	STAMP=2026-06-02T00:00:00 report store/raw/a.xml x
	STAMP=2026-06-01T08:00:00 report store/b.xml x
	printf 'run\tcell\ttime\tpath\n1\tl\t2026-06-01\tb.xml\n2\tl\t\t\n3\tm\t\traw\n' >store/jobs.tsv
	same "$(columns run,cell,time,branch --manifest store/jobs.tsv --branch b --layout '{run}/x' | xargs)" \
		'1|l|2026-06-01T00:00:00Z|b 3|m|2026-06-02T00:00:00Z|b'
	printf '4\tl\t\tgone.xml\n' >>store/jobs.tsv
	refuses store/gone.xml fg-junit2tsv --manifest store/jobs.tsv
	printf '5\tl\tsoon\traw\n' >>store/jobs.tsv
	refuses jobs.tsv:6 fg-junit2tsv --manifest store/jobs.tsv
}

@test "a bare folder of a file for each run is that many runs, with no retries" {
	report in/run-9.xml x! y
	report in/run-10.xml x y
	report in/run-11.xml x y
	same "$(runs in 2>err)" '1 1 2 2 3 3'
	same "$(pick try,status <rows.tsv | sed -n '1p;3p' | xargs)" '1|fail 1|pass'
	contains "$(cat err)" '3 reports counted as 3 runs'
	same "$(grep -c . err)" 1
}

@test "a folder for each run stays together, even when it starts with new tests" {
	report in/1/b.xml x
	report in/1/c.xml y
	report in/2/a.xml new
	report in/2/b.xml x
	report in/2/c.xml y
	same "$(runs in)" '1 1 2 2 2'
}

@test "one run in many files and folders is one run, though a title recurs" {
	report in/core/a.xml a b works
	report in/web/a.xml c d works
	same "$(runs in)" '1 1 1 1 1 1'
}

@test "cells with the same tests are one assumed run" {
	report in/linux.xml x
	report in/mac.xml x
	same "$(runs --layout '{cell}.xml' in)" '1 1'
}

@test "an assumed run keeps its name when moved, and loses it when overwritten" {
	STAMP=2026-06-01T08:00:00 report a.xml x
	local first
	first=$(columns run a.xml)
	# Stores hold these names, so the hash is pinned.
	same "$first" 2026-06-01T08:00:00Z-5d9cbb3a
	cp a.xml b.xml
	same "$(columns run b.xml)" "$first"
	same "$(runs a.xml b.xml)" 1
	STAMP=2026-06-01T08:00:00.25 report b.xml x
	same "$(runs a.xml b.xml)" '1 2'
	report in/a.xml x
	first=$(columns run,time in)
	same "$(columns run,time "$(pwd -P)/in/a.xml")" "$first"
	report in/a.xml x!
	[ "$(columns run,time in)" != "$first" ]
}

@test "GitHub Actions, with and without a fork" {
	local job=(GITHUB_ACTIONS=true GITHUB_REPOSITORY=o/r GITHUB_WORKFLOW=ci GITHUB_RUN_ID=5 GITHUB_RUN_ATTEMPT=2
		GITHUB_SHA=abc GITHUB_JOB=unit GITHUB_REF_NAME=main GITHUB_SERVER_URL=u GITHUB_EVENT_PATH=event.json)
	same "$(in_ci "${job[@]}" GITHUB_EVENT_NAME=push)" 'o/r|ci|5|2|push|main|abc|unit||u/o/r/actions/runs/5'
	job+=(GITHUB_EVENT_NAME=pull_request GITHUB_HEAD_REF=fix)
	contains "$(in_ci "${job[@]}")" '|fix|abc|unit|1|'
	printf %s '{"pull_request":{"title":"cut \ud83d","head":{"repo":{"full_name":"o/r"}}}}' >event.json
	contains "$(in_ci "${job[@]}")" '|fix|abc|unit||'
	echo '{"pull_request":{"head":{"repo":{"full_name":"other/r"}}}}' >event.json
	contains "$(in_ci "${job[@]}")" '|fix|abc|unit|1|'
}

@test "GitLab CI, Jenkins, CircleCI and Buildkite" {
	same "$(in_ci GITLAB_CI=true CI_PROJECT_PATH=o/r CI_PIPELINE_ID=5 CI_PIPELINE_SOURCE=merge_request_event \
		CI_COMMIT_REF_NAME=fix CI_COMMIT_SHA=abc CI_JOB_NAME=unit CI_JOB_URL=u \
		CI_MERGE_REQUEST_PROJECT_ID=1 CI_MERGE_REQUEST_SOURCE_PROJECT_ID=2)" 'o/r||5||pull_request|fix|abc|unit|1|u'
	same "$(in_ci JENKINS_URL=j JOB_NAME=ci BUILD_NUMBER=5 GIT_BRANCH=origin/main GIT_COMMIT=abc BUILD_URL=u)" \
		'|ci|5|||main|abc|||u'
	same "$(in_ci CIRCLECI=true CIRCLE_PROJECT_USERNAME=o CIRCLE_PROJECT_REPONAME=r CIRCLE_WORKFLOW_ID=5 \
		CIRCLE_BRANCH=main CIRCLE_SHA1=abc CIRCLE_JOB=unit CIRCLE_NODE_TOTAL=2 CIRCLE_NODE_INDEX=1 \
		CIRCLE_BUILD_URL=u)" 'o/r||5|||main|abc|unit 1/2||u'
	same "$(in_ci BUILDKITE=true BUILDKITE_REPO=git@host:o/r.git BUILDKITE_PULL_REQUEST_REPO=git://host/o/r \
		BUILDKITE_PIPELINE_SLUG=ci BUILDKITE_BUILD_NUMBER=5 BUILDKITE_RETRY_COUNT=1 BUILDKITE_PULL_REQUEST=3 \
		BUILDKITE_BRANCH=fix BUILDKITE_COMMIT=HEAD BUILDKITE_LABEL=unit BUILDKITE_BUILD_URL=u)" \
		'o/r|ci|5|2|pull_request|fix||unit||u'
}

@test "Jenkins: a branch or a cell is part of its project, and a stage is a cell" {
	local build=(JENKINS_HOME=/j BUILD_NUMBER=5)
	same "$(in_ci "${build[@]}" JOB_NAME=a/ci/fix%2Fa BRANCH_NAME=fix/a STAGE_NAME=Test SHARD_INDEX=3 SHARD_TOTAL=8)" \
		'|a/ci|fix%2Fa-5|||fix/a||Test 3/8||'
	same "$(in_ci "${build[@]}" JOB_NAME=ci/jdk=17,os=mac GIT_BRANCH=refs/remotes/origin/main)" '|ci|5|||main||jdk=17,os=mac||'
	same "$(in_ci "${build[@]}" JOB_NAME=a/ci)" '|a/ci|5|||||||'
}

@test "Azure Pipelines and Bitbucket Pipelines" {
	local build=(TF_BUILD=True BUILD_BUILDID=5 SYSTEM_PHASENAME=unit SYSTEM_JOBPOSITIONINPHASE=2 SYSTEM_TOTALJOBSINPHASE=8)
	same "$(in_ci "${build[@]}" BUILD_REPOSITORY_NAME=o/r BUILD_DEFINITIONNAME=ci SYSTEM_JOBATTEMPT=2 BUILD_REASON=BatchedCI \
		BUILD_SOURCEBRANCH=refs/heads/a/b BUILD_SOURCEVERSION=abc SYSTEM_STAGENAME=__default SYSTEM_JOBNAME=Job2 \
		SYSTEM_COLLECTIONURI=u/ SYSTEM_TEAMPROJECTID=p SYSTEM_PULLREQUEST_ISFORK=False)" \
		'o/r|ci|5|2|push|a/b|abc|unit 2/8||u/p/_build/results?buildId=5'
	same "$(in_ci "${build[@]}" BUILD_REASON=PullRequest BUILD_SOURCEBRANCH=refs/pull/7/merge SYSTEM_STAGENAME=check \
		SYSTEM_JOBNAME=mac SYSTEM_PULLREQUEST_SOURCEBRANCH=refs/heads/fix SYSTEM_PULLREQUEST_ISFORK=False)" \
		'||5||pull_request|fix||check unit mac||'
	same "$(in_ci BITBUCKET_BUILD_NUMBER=5 BITBUCKET_REPO_FULL_NAME=o/r BITBUCKET_STEP_RUN_NUMBER=2 BITBUCKET_PR_ID=7 \
		BITBUCKET_BRANCH=fix BITBUCKET_COMMIT=abc BITBUCKET_PARALLEL_STEP=0 BITBUCKET_PARALLEL_STEP_COUNT=8)" \
		'o/r||5|2|pull_request|fix|abc|0/8||https://bitbucket.org/o/r/pipelines/results/5'
}

@test "a pull request is trusted only if its system says that it is no fork's" {
	local expected variables
	while read -r expected variables; do
		# shellcheck disable=SC2086 # several words
		same "$variables: $(in_ci CI_PIPELINE_ID=5 BUILD_NUMBER=5 CIRCLE_WORKFLOW_ID=5 BUILDKITE_BUILD_NUMBER=5 BUILD_BUILDID=5 \
			BUILDKITE_REPO=git@host:o/r.git $variables | cut -d '|' -f 5,9)" "$variables: $expected"
	done <<-'END'
		pull_request| GITLAB_CI=true CI_MERGE_REQUEST_IID=7 CI_MERGE_REQUEST_PROJECT_ID=1 CI_MERGE_REQUEST_SOURCE_PROJECT_ID=1
		pull_request|1 GITLAB_CI=true CI_MERGE_REQUEST_IID=7 CI_MERGE_REQUEST_PROJECT_ID=1
		pull_request|1 GITLAB_CI=true CI_EXTERNAL_PULL_REQUEST_IID=7 CI_EXTERNAL_PULL_REQUEST_SOURCE_REPOSITORY=x/r CI_EXTERNAL_PULL_REQUEST_TARGET_REPOSITORY=o/r
		pull_request| JENKINS_HOME=/j CHANGE_ID=7
		pull_request|1 JENKINS_HOME=/j CHANGE_ID=7 CHANGE_FORK=x
		pull_request|1 JENKINS_HOME=/j ghprbPullId=7 GIT_BRANCH=main
		pull_request|1 JENKINS_HOME=/j GITHUB_PR_NUMBER=7 GIT_BRANCH=main
		pull_request|1 JENKINS_HOME=/j pullRequestId=7 GIT_BRANCH=main
		pull_request|1 CIRCLECI=true CIRCLE_PR_NUMBER=7
		pull_request|1 CIRCLECI=true CIRCLE_BRANCH=pull/7
		pull_request| BUILDKITE=true BUILDKITE_PULL_REQUEST=7 BUILDKITE_PULL_REQUEST_REPO=https://host/O/r.git
		pull_request|1 BUILDKITE=true BUILDKITE_PULL_REQUEST=7 BUILDKITE_PULL_REQUEST_REPO=https://host/x/o/r.git
		pull_request|1 BUILDKITE=true BUILDKITE_PULL_REQUEST=7
		ui|1 BUILDKITE=true BUILDKITE_SOURCE=ui BUILDKITE_BRANCH=x:main
		merge_group| BUILDKITE=true BUILDKITE_PULL_REQUEST=false BUILDKITE_MERGE_QUEUE_BASE_BRANCH=main
		pull_request|1 TF_BUILD=True BUILD_REASON=PullRequest SYSTEM_PULLREQUEST_ISFORK=True
		pull_request|1 TF_BUILD=True BUILD_REASON=PullRequest
		pull_request|1 TF_BUILD=True BUILD_REASON=Manual BUILD_SOURCEBRANCH=refs/pull/7/merge SYSTEM_PULLREQUEST_ISFORK=False
	END
}

@test "the environment yields to flags, and says nothing of other runs" {
	export GITHUB_ACTIONS=true GITHUB_RUN_ID=5 GITHUB_SHA=now GITHUB_JOB=unit
	report in/4/linux.xml x
	STAMP=2026-06-01T00:00:00 report in/5/linux.xml x
	same "$(columns run,commit,cell --layout '{run}/{cell}.xml' in | xargs)" '4||linux 5|now|linux'
	same "$(columns run,commit,cell --run 8 --cell mac in/5)" '8|now|mac'
	same "$(columns commit,cell --no-env in/5)" '|'
	same "$(columns run in 2>err | xargs)" '5 5'
	contains "$(cat err)" 'the same tests recur in 2 sets'
}
