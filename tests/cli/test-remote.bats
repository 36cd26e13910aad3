#!/usr/bin/env bats
# fg-test --remote, when things go wrong. recipes.bats has the way in which they go right.

load common
load shop

setup() {
	common_setup
	make_shop
}

teardown() {
	[ -z "${listener-}" ] || kill "$listener"
}

# shard BUILD SHARD KIND [FLAG...]: a job on Buildkite.
shard() {
	job_of buildkite "$1" "$2" "$3"
	run on_new_machine fg-test "${@:4}" -- ./suite --splits 8 --group "$2" --junitxml=junit.xml
}

# Only the shard of test 9 runs: it fails, and then passes. A change follows.
sweep_a_flake() {
	FLAKY=9 shard 1 2 push
	shard 2 2 push
	shard 3 2 push
	on_new_machine fg-sweep --remote "$FLAKEGUARD_REMOTE" >/dev/null
	start_change
}

checksum() {
	python3 -S -c 'import hashlib, sys; print(hashlib.sha256(sys.stdin.buffer.read()).hexdigest())' <"$1"
}

# listen: a port that accepts connections and never answers, as $port.
listen() {
	mkfifo ../port
	python3 -S -c 'import socket, time
server = socket.create_server(("127.0.0.1", 0))
print(server.getsockname()[1], flush=True)
time.sleep(60)' >../port 3>&- &
	listener=$!
	read -r port <../port
	export no_proxy=127.0.0.1
}

@test "without its remote a job runs, excuses nothing by history, and keeps its verdict and its password" {
	sweep_a_flake
	FLAKY=9 shard 4 2 pull
	same "$status" 0
	listen
	FLAKY=9 shard 5 2 pull --remote "git:http://ci:swordfish99@127.0.0.1:$port/history.git" --remote-timeout 1
	same "$status" 1
	contains "$output" 'judged without history'
	contains "$output" 'were not pushed'
	lacks "$output" swordfish99
	touch ../file
	shard 6 2 pull --remote ../file/remote
	contains "$output" 'were not pushed'
	same "$status ${lines[${#lines[@]} - 1]}" '0 succeeded'
}

@test "a baseline of another release is no history, and nor is a store in the checkout" {
	sweep_a_flake
	mv .flakeguard/store ../store
	cp -R ../store ../newer
	old=$(checksum ../newer/baseline/screen)
	echo 'a later format' >../newer/baseline/screen
	sed "s/$old/$(checksum ../newer/baseline/screen)/" ../store/baseline/contents | tail -c +65 >../list
	{ printf %s "$(checksum ../list)" && cat ../list; } >../newer/baseline/contents
	rm "$FLAKEGUARD_REMOTE"/baselines/*
	fg-store push --store ../newer
	FLAKY=9 shard 4 2 pull --store ../store
	contains "$output" 'of another release'
	same "$status" 1
}

@test "only a CI job of the project's own code pushes" {
	local suite=(-- ./suite --splits 1 --group 1 --junitxml=junit.xml) variables
	for variables in CI= GITLAB_CI=false JENKINS_URL=u 'GITHUB_ACTIONS=true GITHUB_RUN_ID=1 ACT=true'; do
		# shellcheck disable=SC2086 # several words
		run env CI_PIPELINE_ID=1 $variables fg-test "${suite[@]}"
		contains "$status $output" 'no CI system or --run names this run'
	done
	run env TRAVIS_PULL_REQUEST=7 TRAVIS_BRANCH=main fg-test --run 1 "${suite[@]}"
	contains "$output" "may be a fork's"
	same "$(remote_files)" ''
	fg-test --run 1 "${suite[@]}"
	same "$(remote_files | wc -l | xargs)" 1
}

@test "a misspelt remote, or one in the checkout's settings, stops the job before its suite" {
	refuses 'rclone:' fg-test --remote s3://bucket/history -- touch started
	refuses 'at least 1 second' fg-test --remote-timeout 0 -- touch started
	mkdir .flakeguard
	echo 'remote = elsewhere' >.flakeguard/config
	refuses remote fg-test -- touch started
	[ ! -e started ]
}

@test "the suite is not told the remote, and what is pushed is dated and holds no credential" {
	export RCLONE_S3_SECRET_ACCESS_KEY=wJalrXUtnFEMI7MDENGbPxRfiCY
	job_of circleci 1 2
	# shellcheck disable=SC2016 # for the suite's shell
	FLAKY=9 run on_new_machine fg-test --rerun-arg true --rerun-arg {} -- sh -c \
		'SAYS=" with $RCLONE_S3_SECRET_ACCESS_KEY in [$FLAKEGUARD_REMOTE]" ./suite --splits 8 --group 2 --junitxml=junit.xml'
	contains "$output" 'with [redacted] in []'
	fg-store pull --store ../copy
	fg-store add-screened --store ../copy
	pushed=$(zstd -dc ../copy/observations/*.tsv.zst)
	lacks "$pushed $(cat ../copy/screened/all.jsonl)" "$RCLONE_S3_SECRET_ACCESS_KEY"
	contains "$(pick time,test,status <<<"$pushed")" 'Z|shop::t9|fail'
	contains "$(cat ../copy/screened/all.jsonl)" shop::t9
}

@test "a shard that is late joins its run, and a shard that runs too little is still noticed" {
	local number
	for number in 1 2 3 4 5 6 7; do shard 1 "$number" push; done
	on_new_machine fg-sweep --remote "$FLAKEGUARD_REMOTE" >/dev/null
	shard 1 8 push
	same "$status: $output" '0: succeeded'
	run on_new_machine fg-sweep --remote "$FLAKEGUARD_REMOTE"
	same "$(fg-stats --store .flakeguard/store | jq -c 'select(.kind == "summary") | [.runs.total, .jobs.total, .tests]')" '[1,8,102]'
	start_change
	job_of buildkite 2 3 pull
	run on_new_machine fg-test -- ./suite --splits 32 --group 3 --junitxml=junit.xml
	contains "$output" 'only 4 tests ran'
	same "$status" 2
}

@test "a change whose branch nothing names is not pushed as the mainline's" {
	local flags=(--run 9 -- ./suite --splits 1 --group 1 --junitxml=junit.xml)
	start_change
	FLAKY=9 run -1 fg-test "${flags[@]}"
	contains "$output" 'nothing names their branch'
	same "$(remote_files)" ''
	fg-test --branch topic "${flags[@]}"
	same "$(remote_files | wc -l | xargs)" 1
}

@test "a job says when the sweeps have stopped" {
	sweep_a_flake
	FLAKY=9 shard 4 2 pull --as-of "$(jq -nr 'now + 400 * 86400 | floor | todate')"
	contains "$output" 'has no recent run'
	same "$status" 1
}

@test "a pull request from the mainline's own branch is not excused by its fetched runs" {
	local attempt
	job_of gitlab 1 2
	on_new_machine fg-test -- ./suite --splits 8 --group 2 --junitxml=junit.xml
	start_change
	rm ran
	for attempt in 1 2; do
		FLAKY=9 ./suite --splits 8 --group 2 --junitxml=junit.xml || :
		fg-sweep --store ../store --remote "$FLAKEGUARD_REMOTE" --run 2 --attempt "$attempt" --commit abcdef1 \
			--event pull_request --branch pull/main --cell 'test 2/8' junit.xml >/dev/null
	done
	job_of gitlab 3 2 pull
	FLAKY=9 run -1 on_new_machine env CI_MERGE_REQUEST_SOURCE_BRANCH_NAME=main fg-test -- ./suite --splits 8 --group 2 --junitxml=junit.xml
	FLAKY=9 run -0 on_new_machine fg-test -- ./suite --splits 8 --group 2 --junitxml=junit.xml
}
