# shellcheck shell=bash
# A project of 102 tests in shards, and the variables that each CI system documents for its jobs.

# make_shop: leaves a clone in the current folder, and names an empty remote in $FLAKEGUARD_REMOTE.
# Its ./suite takes pytest-split's flags. $SHIFT moves tests between shards; test number $BROKEN
# always fails, and number $FLAKY fails the first time in each job.
make_shop() {
	export GIT_{AUTHOR,COMMITTER}_NAME=dev GIT_{AUTHOR,COMMITTER}_EMAIL=dev@example.invalid
	export FLAKEGUARD_REMOTE=$BATS_TEST_TMPDIR/remote
	mkdir "$FLAKEGUARD_REMOTE"
	git init -q -b main shop
	cd shop || return
	printf '%s\n' '*.xml' ran .flakeguard/store >.gitignore
	cat >suite <<-'END'
		#!/bin/sh
		shards=$2 shard=$4 report=${5#*=} status=0 number=0
		{
			echo '<testsuite>'
			while [ $((number += 1)) -le 102 ]; do
				[ $(((number + ${SHIFT:-0}) % shards + 1)) = "$shard" ] || continue
				failure=
				[ "$number" != "${FLAKY-}" ] || [ -e ran ] || failure="<failure message='timed out${SAYS-}'/>"
				[ "$number" != "${BROKEN-}" ] || failure='<failure message="wrong total"/>'
				[ -z "$failure" ] || status=1
				echo "<testcase classname='shop' name='t$number'>$failure</testcase>"
			done
			echo '</testsuite>'
		} >"$report"
		: >ran
		exit "$status"
	END
	chmod +x suite
	git add -A
	git commit -qm Start
}

# start_change: a pull request's branch, with one commit.
start_change() {
	git checkout -qb topic
	echo more >README.md
	git add README.md
	git commit -qm Change
}

# job_of SYSTEM BUILD SHARD [KIND] [ATTEMPT]: sets $job to the variables of shard 1 to 8.
# KIND is push, pull, fork or schedule.
# shellcheck disable=SC2034 # for the caller
job_of() {
	local build=$2 shard=$3 kind=${4:-push} attempt=${5:-1} commit pull='' fork=''
	commit=$(git rev-parse HEAD)
	[[ $kind != @(pull|fork) ]] || pull=7
	[ "$kind" != fork ] || fork=stranger
	"${1}_job"
}

gitlab_job() {
	job=(CI=true GITLAB_CI=true CI_PROJECT_PATH=acme/shop CI_DEFAULT_BRANCH=main CI_PIPELINE_ID="$build"
		CI_COMMIT_SHA="$commit" CI_JOB_NAME="test $shard/8" CI_NODE_INDEX="$shard" CI_NODE_TOTAL=8
		CI_JOB_RETRY_COUNT=$((attempt - 1)) CI_JOB_URL="https://gitlab.example/acme/shop/-/jobs/$build$shard$attempt"
		CI_PIPELINE_SOURCE="$kind" CI_COMMIT_REF_NAME=main)
	[ -n "$pull" ] || job+=(CI_COMMIT_BRANCH=main)
	[ -z "$pull" ] || job+=(CI_PIPELINE_SOURCE=merge_request_event CI_COMMIT_REF_NAME=topic CI_MERGE_REQUEST_IID=7
		CI_MERGE_REQUEST_EVENT_TYPE=detached CI_MERGE_REQUEST_SOURCE_BRANCH_NAME=topic
		CI_MERGE_REQUEST_TARGET_BRANCH_NAME=main CI_MERGE_REQUEST_DIFF_BASE_SHA="$(git rev-parse main)"
		CI_MERGE_REQUEST_PROJECT_ID=1 CI_MERGE_REQUEST_SOURCE_PROJECT_ID="1${fork:+0}")
}

# Jenkins and CircleCI have no attempts: a second try is another build of the commit.
jenkins_job() {
	local branch=${pull:+PR-7}
	job=(CI=true JENKINS_HOME=/var/jenkins JOB_NAME="shop/${branch:=main}" BRANCH_NAME="$branch" GIT_COMMIT="$commit"
		BUILD_NUMBER=$((build * 2 + attempt)) STAGE_NAME=test SHARD_INDEX="$shard" SHARD_TOTAL=8)
	[ -n "$pull" ] || job+=(BRANCH_IS_PRIMARY=true)
	[ -z "$pull" ] || job+=(CHANGE_ID=7 CHANGE_TARGET=main CHANGE_BRANCH=topic ${fork:+"CHANGE_FORK=$fork"})
}

circleci_job() {
	job=(CI=true CIRCLECI=true CIRCLE_PROJECT_USERNAME=acme CIRCLE_PROJECT_REPONAME=shop CIRCLE_SHA1="$commit"
		CIRCLE_WORKFLOW_ID="5f0c1d$build$attempt-7a52-4c1e-9d3b-0e6f8a2b4c71" CIRCLE_JOB=test
		CIRCLE_NODE_INDEX=$((shard - 1)) CIRCLE_NODE_TOTAL=8 CIRCLE_BRANCH=main)
	[ -z "$pull" ] || job+=(CIRCLE_BRANCH=topic CIRCLE_PULL_REQUEST=https://github.example/acme/shop/pull/7)
	[ -z "$fork" ] || job+=(CIRCLE_BRANCH=pull/7 CIRCLE_PR_NUMBER=7 CIRCLE_PR_USERNAME="$fork")
}

buildkite_job() {
	job=(CI=true BUILDKITE=true BUILDKITE_REPO=git@github.example:acme/shop.git BUILDKITE_PIPELINE_SLUG=shop
		BUILDKITE_PIPELINE_DEFAULT_BRANCH=main BUILDKITE_BUILD_NUMBER="$build" BUILDKITE_COMMIT="$commit"
		BUILDKITE_RETRY_COUNT=$((attempt - 1)) BUILDKITE_LABEL=test BUILDKITE_PARALLEL_JOB=$((shard - 1))
		BUILDKITE_PARALLEL_JOB_COUNT=8 BUILDKITE_SOURCE=webhook BUILDKITE_BRANCH=main BUILDKITE_PULL_REQUEST="${pull:-false}")
	[ "$kind" != schedule ] || job+=(BUILDKITE_SOURCE=schedule)
	[ -z "$pull" ] || job+=(BUILDKITE_BRANCH=topic BUILDKITE_PULL_REQUEST_BASE_BRANCH=main
		BUILDKITE_PULL_REQUEST_REPO="https://github.example/${fork:-acme}/shop.git")
}

azure_job() {
	job=(TF_BUILD=True BUILD_REPOSITORY_NAME=acme/shop BUILD_DEFINITIONNAME=shop BUILD_BUILDID="$build"
		BUILD_SOURCEVERSION="$commit" SYSTEM_JOBATTEMPT="$attempt" SYSTEM_STAGENAME=__default SYSTEM_PHASENAME=test
		SYSTEM_JOBNAME="Job$shard" SYSTEM_JOBPOSITIONINPHASE="$shard" SYSTEM_TOTALJOBSINPHASE=8
		SYSTEM_PULLREQUEST_ISFORK=False BUILD_REASON=IndividualCI BUILD_SOURCEBRANCH=refs/heads/main)
	[ "$kind" != schedule ] || job+=(BUILD_REASON=Schedule)
	[ -z "$pull" ] || job+=(BUILD_REASON=PullRequest BUILD_SOURCEBRANCH=refs/pull/7/merge
		SYSTEM_PULLREQUEST_SOURCEBRANCH=topic SYSTEM_PULLREQUEST_TARGETBRANCH=main)
	[ -z "$fork" ] || job+=(SYSTEM_PULLREQUEST_ISFORK=True)
}

# on_new_machine COMMAND...: with the variables in $job, and nothing that an earlier job left.
on_new_machine() {
	rm -rf ran ./*.xml .flakeguard/store
	env "${job[@]}" "$@"
}

remote_files() {
	find "$FLAKEGUARD_REMOTE" -type f | sort
}
