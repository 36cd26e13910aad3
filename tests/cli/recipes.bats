#!/usr/bin/env bats
# Runs the commands of each file in pipelines/ci/, as installed, with its system's variables.

load common
load shop
load fake

setup() {
	common_setup
	make_shop
}

teardown() {
	fake_stop
}

# command_in FILE PROGRAM: the recipe's line for that program, as its system hands it to a shell.
# The only edit is the one that a user makes: ./suite takes the place of pytest.
command_in() {
	local file default
	file=$(dirname "$(command -v fg-test)")/../share/flakeguard/ci/$1
	default=$(sed -n '/^    command:/,/default:/s/^ *default: //p' "$file")
	grep -o "$2 --remote .*" "$file" |
		sed -e "s/'\$//" -e 's/\$\$/$/g' -e "s|\$\[\[ inputs.command \]\]|$default|" -e 's|-- pytest |-- ./suite |'
}

# shard_of NUMBER: the one that has this test now.
shard_of() {
	echo $((($1 + SHIFT) % 8 + 1))
}

# run_shard BUILD SHARD [KIND] [ATTEMPT]
run_shard() {
	job_of "$system" "$@"
	run on_new_machine sh -c "$test_command"
}

# Two builds whose split differs. In the first, test 9 fails and its shard is retried.
build_mainline() {
	local build shard
	for build in 1 2; do
		export SHIFT=$build
		git commit -q --allow-empty -m "Build $build"
		for shard in 1 2 3 4 5 6 7 8; do
			if [ "$build $shard" = "1 $(shard_of 9)" ]; then
				FLAKY=9 run_shard 1 "$shard"
				same "$status" 1
				run_shard 1 "$shard" push 2
			else
				run_shard "$build" "$shard"
			fi
			same "$status" 0
		done
	done
}

# story SYSTEM FILE RUNS: a retry is one more run where the system has no attempts.
story() {
	local system=$1 test_command before
	test_command=$(command_in "$2" fg-test)
	build_mainline
	job_of "$system" 3 1 schedule
	run on_new_machine sh -c "$(command_in "$2" fg-sweep)"
	contains "$output" 'among 102 tests'
	contains "$output" 'shop::t9'
	same "$status" 0
	same "$(fg-stats --store .flakeguard/store | jq -c 'select(.kind == "summary") | [.runs.total, .jobs.total, .cells, .executions]')" "[$3,17,1,217]"

	start_change
	export SHIFT=5
	FLAKY=9 run_shard 4 "$(shard_of 9)" pull
	contains "$output" 'flake shop::t9'
	same "$status" 0
	FLAKY=9 BROKEN=17 run_shard 5 "$(shard_of 9)" pull
	contains "$output" 'FAILED shop::t17'
	same "$status" 1
	before=$(remote_files)
	FLAKY=9 run_shard 6 "$(shard_of 9)" fork
	same "$status" 0
	same "$(remote_files)" "$before"
}

with_github() {
	fake_serve github GITHUB_TOKEN
	export GITHUB_API_URL=$API
}

@test "GitLab" {
	fake_serve gitlab GITLAB_TOKEN
	export CI_API_V4_URL=$API/api/v4
	story gitlab gitlab.yml 2
	fake_build '{"runs": 1, "event": "pull_request", "branch": "topic", "tests": {"shop::t17": {"since": -1}}}'
	job_of gitlab "$(fake_state '.pipelines[-1].id')" 1 pull
	on_new_machine sh -c "$(command_in gitlab.yml fg-comment)"
	contains "$(fake_requests '.[] | select(.line | test("^POST .*/notes")) | .body')" t17
}

@test "Jenkins" {
	with_github
	story jenkins Jenkinsfile 3
}

@test "Buildkite" {
	with_github
	story buildkite buildkite.yml 2
}

@test "CircleCI" {
	with_github
	story circleci circleci.yml 3
}

@test "Azure Pipelines" {
	with_github
	story azure azure.yml 2
}
