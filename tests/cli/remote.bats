#!/usr/bin/env bats
# fg-store push, pull and lease. tests/bench/remotes.py has the crowds and the kills.
# shellcheck disable=SC2154,SC2016,SC2030,SC2031 # run sets $stderr; commands for sh; each test has its own variables

load common
load store

setup() {
	common_setup
	mkdir remote
}

teardown() {
	stop_server git_pid echo '[]'
}

# on STORE WORD...
on() {
	fg-store --store "$@"
}

# job STORE ROW...: adds the rows, and pushes them.
job() {
	table "${@:2}" | on "$1" add >/dev/null
	on "$1" push "${REMOTE:-remote}"
}

# pulled: the rows that a new machine gets.
pulled() {
	rm -rf fresh
	on fresh pull "${REMOTE:-remote}"
	stored --store fresh | sed 's/, /\n/g' | LC_ALL=C sort | paste -sd, -
}

files_in() {
	find "remote/$1" -type f | wc -l | tr -d ' '
}

# plant AREA FOLDER: puts the folder's files on the remote, as a writer with bad intent could.
plant() {
	python3 -S - "$2" <<-'END' | zstd >planted
		import io, sys, tarfile, pathlib
		with tarfile.open(fileobj=sys.stdout.buffer, mode="w|") as tar:
		    for path in pathlib.Path(sys.argv[1]).iterdir():
		        member = tarfile.TarInfo(path.name.replace("%", "/"))
		        member.size = path.stat().st_size
		        tar.addfile(member, io.BytesIO(path.read_bytes()))
	END
	mkdir -p "remote/$1"
	mv planted "remote/$1/9-9-$(shasum -a 256 planted | cut -c-64)"
}

@test "a job sends each result once and reads nothing, and a sweep leaves one head" {
	job a '1 linux t pass'
	job b '1 linux u fail'
	job again '1 linux t pass'
	on a push remote
	same "$(files_in incoming)" 3
	job a '2 linux t pass'
	on a compact
	on a push remote
	same "$(files_in incoming)" 3
	fg-sweep --remote remote >/dev/null
	same "$(files_in incoming) $(files_in heads) $(files_in baselines)" '0 1 1'
	before=$(find remote -type f ! -path '*/baselines/*')
	fg-sweep --store other --remote remote >/dev/null
	same "$(find remote -type f ! -path '*/baselines/*')" "$before"
	same "$(pulled)" '1 linux t pass,1 linux u fail,2 linux t pass'

	# What is gone from the remote, or from the store, is sent or fetched again.
	rm -r fresh/observations fresh/catalog
	on fresh pull remote
	same "$(stored --store fresh | grep -o linux | wc -l | tr -d ' ')" 3
	rm -r remote
	on b push remote
	same "$(pulled)" '1 linux u fail'
}

@test "an old copy undoes no forgetting, pruning or compaction, and brings no old baseline" {
	for day in 1 2 3 4; do
		printf 'run\tcell\ttest\tstatus\ttime\nr%s\tc\tt\tpass\t2026-06-0%sT00:00:00Z\n' $day $day | on old add >/dev/null
	done
	fg-sweep --store old --remote remote >/dev/null
	cp -R old older
	on cached pull --baseline remote
	on new pull remote
	on new forget --run r3
	on new prune --before 2026-06-02
	on new compact
	on new push remote
	same "$(files_in baselines)" 0
	on cached pull --baseline remote
	[ ! -e cached/baseline ]
	segments=$(ls remote/segments)
	on old push remote
	same "$(ls remote/segments) $(files_in baselines)" "$segments 0"
	same "$(zstd -dc remote/segments/* | cut -f3 | paste -sd' ' -)" 'run r2 r4'
	job late 'r3 c t pass'
	fg-sweep --store old --remote remote >/dev/null
	cp -R old older2
	job next 'r5 c t pass'
	fg-sweep --store new --remote remote >/dev/null
	baseline=$(ls remote/baselines)
	on older push remote
	on older2 push remote
	# Nor does a shard that has swept only its own results.
	table 'r6 c t pass' | fg-sweep --store shard - >/dev/null
	on shard push remote
	same "$(ls remote/baselines)" "$baseline"
	same "$(pulled)" 'r2 c t pass,r4 c t pass,r5 c t pass,r6 c t pass'
	fg-sweep --store fresh >/dev/null
	on fresh pull --baseline remote
	same "$(cat fresh/baseline/synced)" "$(cat fresh/synced)"
}

@test "a new machine gets the state that a sweep needs, and none of the downloads" {
	job a '1 c t pass'
	on a pull remote
	mkdir -p a/{raw/1,github/{runs,cache},model/cache,screened/new}
	for file in ledger.jsonl logs.jsonl screened/all.jsonl model/holds-{x,y}.jsonl github/{state.json,runs/1.json} \
		incomplete raw/1/log github/cache/1 model/cache/1; do echo '{"by":"a"}' >"a/$file"; done
	touch -t 202001010000 a/github/runs/1.json
	on a push remote
	on b pull remote
	same "$(grep -rl '"a"' b | grep -v snapshots | LC_ALL=C sort | xargs)" \
		'b/github/runs/1.json b/github/state.json b/incomplete b/ledger.jsonl b/logs.jsonl b/model/holds-x.jsonl b/model/holds-y.jsonl b/screened/all.jsonl'
	same "$(find b/github -type f -mtime +1000)" b/github/runs/1.json

	# Each keeps the other's changes, and takes a job's screened runs.
	on a mark complete
	echo '{"by":"a2"}' | tee -a a/ledger.jsonl >a/model/holds-x.jsonl
	echo '{"by":"b"}' | tee -a b/ledger.jsonl >b/model/holds-y.jsonl
	on a push remote
	on b push remote
	on c lock -- mkdir -p c/screened/new
	echo '{"by":"c"}' >c/screened/new/1.jsonl
	echo '{"cut' >c/screened/new/2.jsonl
	on c push remote
	run -0 on d pull remote
	contains "$output" 'left out screened/new/2.jsonl'
	same "$(cat d/model/holds-* d/screened/new/* | jq -r .by | xargs)" 'a2 b c'
	same "$(jq -r .by d/ledger.jsonl | sort | xargs)" 'a a2 b'
	[ ! -e d/incomplete ]
}

@test "what is pulled is checked against its name, and no name leads out of the store" {
	job a '1 c t pass'
	fg-sweep --remote remote >/dev/null
	job b '2 c t pass'
	echo x | tee -a remote/incoming/* remote/baselines/* >/dev/null
	run -1 on c pull remote
	contains "$output" 'is damaged, and its results are left out'
	refuses 'is damaged; the next sweep' on d pull --baseline remote
	fg-sweep --remote remote >/dev/null
	on d pull --baseline remote
	rm remote/incoming/*

	cp -R remote sound
	echo x | tee -a remote/segments/* >/dev/null
	refuses 'is damaged; restore it' on e pull remote
	rm remote/segments/*
	refuses 'is missing; restore it' on e pull remote
	on c push remote
	same "$(pulled)" '1 c t pass'
	echo x | tee -a remote/heads/* >/dev/null
	refuses 'is damaged; restore it' on e pull remote

	rm -r remote && mv sound remote && mkdir bad
	echo 2 >bad/FORMAT
	(cd bad && touch segments.tsv github%..%..%escaped github%cache%escaped sweeps%escaped x%..%..%..%escaped)
	for area in heads baselines incoming; do plant $area bad; done
	on f pull remote
	on g pull --baseline remote
	same "$(find . -name escaped)" ''
	printf 'observations\t../../escaped\t1\n' >bad/segments.tsv
	plant heads bad
	refuses 'is damaged' on h pull remote
	echo 3 >bad/FORMAT
	rm remote/heads/*
	plant heads bad
	refuses 'upgrade FlakeGuard' on h pull remote
}

@test "a head may name a segment that another writer has replaced, and joining two heads reuses neither's" {
	job a '1 c t pass'
	on a pull remote
	on a push remote
	on b pull remote
	# Both push to the remote as it is now, as if at the same moment.
	cp -R remote before
	job a '2 c t pass'
	mv remote after && mv before remote
	table '3 c t pass' | on b add
	on b compact
	on b push remote
	cp after/heads/* remote/heads
	cp after/segments/2-* remote/segments
	same "$(files_in heads)" 2
	same "$(pulled)" '1 c t pass,2 c t pass,3 c t pass'
	on fresh push remote
	same "$(find remote/heads remote/segments -type f ! -name '3-*')" ''
	same "$(pulled)" '1 c t pass,2 c t pass,3 c t pass'
}

@test "a killed sweep's segments are removed after a day, and no sooner" {
	job a '1 c t pass'
	fg-sweep --remote remote >/dev/null
	hash=$(shasum -a 256 </dev/null | cut -c-64)
	touch "remote/segments/1-1-$hash" "remote/segments/1-$(date +%s)000000-$hash"
	job a '2 c t pass'
	fg-sweep --remote remote >/dev/null
	same "$(find remote/segments -size 0 | grep -c -- -1-) $(find remote/segments -size 0 | grep -c 000000-)" '0 1'
}

@test "an empty remote says so, and a mistyped one or a fork's job is never taken for it" {
	run -0 on a pull remote
	contains "$output" 'is empty, so its history starts afresh'
	run -0 on b pull --baseline remote
	contains "$output" 'has no baseline yet'
	refuses 'does not exist' on c pull remoet
	refuses 'does not exist' fg-sweep --store c --remote remoet
	refuses 'does not appear to be a git repository' on c pull --baseline git:orign
	[ ! -e c ]
	refuses 'is a store, not a remote' on c pull a
	refuses 'is not a remote' on c pull .
	refuses 'is not a store' on . pull remote
	refuses 'cannot make the remote' on a push no/such/folder
	refuses 'write rclone:NAME:bucket/path' on a push s3://bucket/path
	refuses 'write git:https://127.0.0.1/a.git' on a push https://me:pw@127.0.0.1/a.git
	refuses 'would take it for a local folder' on a push rclone:bucket
	refuses 'expected a folder' on a push rclone:--version
	refuses 'expected a folder' on a push git:--upload-pack=x
	refuses 'needs a remote' on a push
	for program in fg-sweep fg-stats fg-judge fg-explain fg-digest; do
		refuses 'give it as --remote' "$program" --store s3://bucket
	done
	FLAKEGUARD_STORE=git:origin refuses 'give it as --remote' fg-store files
	mkdir .flakeguard && echo 'remote = remote' >.flakeguard/config
	refuses 'says where results are sent' fg-sweep

	export JENKINS_URL=http://127.0.0.1/ BUILD_NUMBER=1 CHANGE_ID=2 CHANGE_FORK=someone
	run -0 job a '1 c t pass'
	contains "$output" 'nothing is pushed'
	refuses 'may not take' fg-store --remote remote lease -- true
	same "$(ls remote)" ''
}

@test "the lease is renewed, lapses when its holder is killed, and stops a command that loses it" {
	export FLAKEGUARD_REMOTE=remote
	run -7 fg-store lease -- fg-store lease -- sh -c 'exit 7'
	same "$(files_in leases)" 0
	mkfifo held
	fg-store --lease-time 2 lease -- sh -c 'echo $$ >held; exec sleep 60' 3>&- &
	read -r command <held
	run -75 fg-store --lock-wait 3 lease -- touch ran
	contains "$output" 'another sweep holds the lease'
	kill -9 $! "$command"
	[ ! -e ran ]
	fg-store lease -- touch ran

	run -75 fg-store lease -- sh -c 'rm remote/leases/*; fg-store lease -- touch acted'
	contains "$output" 'has passed to another sweep'
	[ ! -e acted ]
	run -75 fg-store --lease-time 1 lease -- sh -c 'mv remote gone; exec sleep 60'
	contains "$output" 'could not be renewed'
}

@test "git:origin uses the checkout's credentials, changes nothing in it, and shows no secret" {
	export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1 REMOTE=git:origin
	unset GIT_ASKPASS SSH_ASKPASS
	git init -q --bare shop.git
	start_server git_http host
	# shellcheck disable=SC2034 # for teardown
	git_pid=$!
	git init -q .
	git remote add origin "http://$host/shop.git"
	printf '#!/bin/sh\nexit 1\n' >.git/hooks/pre-push && chmod +x .git/hooks/pre-push
	refuses 'terminal prompts disabled' job a '1 c t pass'
	git config "http.http://$host/.extraheader" "AUTHORIZATION: basic $(printf ci:open-sesame | base64)"
	cp -R .git before
	GIT_INDEX_FILE=.git/index GIT_DIR=.git on a push git:origin
	fg-sweep --remote git:origin >/dev/null
	diff -r before .git
	same "$(git -C shop.git for-each-ref --format='%(refname:rstrip=1)%(parent)' | xargs)" \
		'refs/flakeguard/baselines refs/flakeguard/heads refs/flakeguard/segments'

	rm -rf .git before
	url=git:http://ci:open-sesame@$host
	fg-sweep --store s --remote "$url/shop.git" >/dev/null
	same "$(stored --store s)" '1 c t pass'
	fg-sweep --remote "$url/shop.git" --print-config >s/printed
	run -2 on s pull "$url/echo"
	contains "$output" '[redacted] has expired'
	run -1 grep -r sesame s - <<<"$output"
	refuses 'git did not finish in 1 s' on s pull --remote-timeout 1 "$url/hang"
	kill $! && wait $! || unset git_pid
	refuses "cannot read the remote git:http://$host/shop.git" fg-sweep --remote "$url/shop.git"
}

@test "32 writers at once, and kills, lose nothing" {
	"$ROOT/tests/bench/remotes.py" "${FG_BUILD:-$ROOT/build}" crowd kill --kind folder --waves 1 --kills 4
}

@test "rclone shares a history through S3, and a wrong bucket or a server that is down is an error" {
	command -v rclone && command -v minio || skip 'no rclone, or no minio'
	"$ROOT/tests/bench/remotes.py" "${FG_BUILD:-$ROOT/build}" outage --kind s3
}
