#!/usr/bin/env bats
# Which runs are evidence: merge queues, pull requests, stacks and several mainlines.

load common
load history

# runs EVENT BRANCH PATTERN [OFFSET]: adds a run of the test t for each mark, four a day; a number repeats the next mark.
#   . pass   F fail   f fails, then passes on a retry   - no run
#   A capital from A to E fails on the change of that name. A % in BRANCH is otherwise the run's number.
runs() {
	awk -v event="$1" -v form="$2" -v rest="$3" -v offset="${4-0}" 'BEGIN {
		OFS = "\t"
		print "run", "time", "event", "branch", "commit", "test", "try", "status", "message"
		for (; match(rest, /[^0-9]/); rest = substr(rest, at + 1)) {
			mark = substr(rest, at = RSTART, 1)
			for (times = at > 1 ? substr(rest, 1, at - 1) + 0 : 1; times > 0; times--) {
				id = ++n * 10 + offset
				if (mark == "-") continue
				branch = form
				sub(/%/, mark ~ /[A-E]/ ? index("ABCDE", mark) : id, branch)
				job = id OFS 1767225600 + id * 2160 OFS event OFS branch OFS "c" id OFS "t"
				print job, 1, mark == "." ? "pass" : "fail", mark == "." ? "" : "boom"
				if (mark == "f") print job, 2, "pass", ""
			}
		}
	}' >>history
}

queue() { runs merge_group gh-readonly-queue/main/pr-%-abc "$@"; }
pulls() { runs pull_request topic-% "$1" 1; }

# decides EXPECTED [FLAG...]: the verdict on t and its action. It then empties the history.
decides() {
	fg-stats --all "${@:2}" history | fg-classify | fg-gate "${@:2}" >records
	: >history
	record t '.verdict, .action' "$1"
}

FLAKE=5.F9.F7.F12.F6.F9.F8.F3.

@test "the queue proves a flake, and the report says what it went by" {
	queue $FLAKE
	decides "flaky quarantine"
	record summary '.branch, .queue_runs' "main 66"
	contains "$(fg-report records)" "merge queue of main"
}

@test "pull requests prove a flake where nothing else is tested, or the mainline seldom is" {
	pulls $FLAKE
	decides "flaky quarantine"
	contains "$(fg-report records)" "unmerged changes only"
	pulls $FLAKE
	runs schedule main 20-.20-.20-.
	decides "flaky quarantine"
	record t '.failures, .unmerged.failing_runs' "0 7"
}

@test "failures that a busy mainline does not share are their authors'" {
	pulls $FLAKE
	runs push main 66.
	decides "healthy none"
}

@test "one bug is no flake: on a branch, on a stack, or in the queue twice with entries behind it" {
	pulls 5.A9.A7.A12.A6.A9.A8.A3.
	decides "healthy none"
	pulls 9.A2.AB9.A.B.C9.BC.D9.C.D9.
	decides "healthy none"
	pulls 5.F60.
	queue 20.AFFF20.AFF9.
	decides "healthy none"
	record t .unmerged.unproved 7
	record summary '.runs | .total - .passed' 7
}

@test "a bug on a flaky test stays off its quarantine line" {
	queue $FLAKE
	queue 30-A5-A 2
	sed -i.old '/pr-1-abc/s/boom/KeyError/' history
	decides "flaky quarantine"
	record t '.signatures[].message' boom
}

@test "the queue alone proves no break, and hides none" {
	queue ${FLAKE}8F
	decides "unclear review"
	contains "$(jq -r .why records)" "proves no break"
	queue 60.8F
	runs schedule main 40-.19-.5-F 1
	decides "regression issue"
}

@test "a pull request's rows are never the mainline's" {
	for event in pull_request merge_request_event workflow_run issue_comment; do
		runs push main 40.
		runs $event main 30-10F 1
		decides "healthy none"
		record t .executions 40
	done
}

@test "a break on one mainline is no flake among the passes of another, or of the queue" {
	runs push main 60.
	runs push release/2 20.20-F-F--F-F--F-F--F-F-- 1
	decides "regression issue" --branch 'main,release/*'
	record t '.change.branch, .onset.commit, .onset.last_good' "release/2 c411 c201"
	runs push main 60.
	runs push release/2 20.F-F--F-F--F-F--F-F--20. 1
	decides "recovered none" --branch 'main,release/*'
	queue 60.
	runs push main 40.20F 1
	decides "regression issue"
}

@test "a pass between two streaks on one mainline still parts them" {
	queue 20.
	runs push main 9.FF.FF.9. 1
	stats
	record t '.strip | gsub("^[.]+|[.]+$"; "")' sFsFs.sFsFs
}

@test "a flake is counted over all mainlines, whatever an abandoned one last did" {
	runs push main "70-$FLAKE"
	runs push release/1 10.9F 1
	decides "flaky quarantine" --branch 'main,release/*'
}

@test "a failure in the queue that proves nothing still holds up a release" {
	queue 100.F3.
	stats --all
	record t '.failures, .by_cell[0].clean' "0 3"
}

@test "one change's passes count once towards a release" {
	runs pull_request fix 50.
	pulls 2.
	stats --all
	record t '.runs, .by_cell[0].clean' "52 3"
}

@test "the environment names a train's target, and the real head under workflow_run" {
	echo '<testsuite><testcase name="t"/></testsuite>' >r.xml
	labels() {
		env "$@" fg-junit2tsv r.xml | awk -F '\t' 'NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; next }
			{ print $at["event"] "|" $at["branch"] "|" $at["commit"] "|" $at["fork"] }'
	}
	same "$(labels GITLAB_CI=true CI_PIPELINE_ID=1 CI_PIPELINE_SOURCE=merge_request_event CI_COMMIT_SHA=abc \
		CI_MERGE_REQUEST_EVENT_TYPE=merge_train CI_MERGE_REQUEST_IID=7 CI_MERGE_REQUEST_TARGET_BRANCH_NAME=next \
		CI_MERGE_REQUEST_SOURCE_BRANCH_NAME=topic)" "merge_train|merge-train/next/pr-7|abc|"
	github=(GITHUB_ACTIONS=true GITHUB_RUN_ID=1 GITHUB_REPOSITORY=a/b GITHUB_REF_NAME=main GITHUB_SHA=tip GITHUB_EVENT_PATH=event)
	echo '{"workflow_run": {"event": "pull_request", "head_branch": "topic", "head_sha": "abc",
		"head_repository": {"full_name": "a/b"}}}' >event
	same "$(labels "${github[@]}" GITHUB_EVENT_NAME=workflow_run)" "pull_request|topic|abc|"
	same "$(labels "${github[@]}" GITHUB_EVENT_NAME=issue_comment)" "issue_comment|||1"
}

@test "a test that always fails in one queue is no flake among the passes of another mainline" {
	runs merge_group gh-readonly-queue/release/2/pr-%-abc "$(printf 'F---%.0s' {1..15})" 1
	queue 60.
	decides "unclear review" --branch 'main,release/*'
	runs merge_group gh-readonly-queue/release/2/pr-%-abc "$(printf 'F---%.0s' {1..15})" 1
	runs push main 60.
	decides "unclear review" --branch 'main,release/*'
}

@test "runs that hide their head may all be one author's, so only retries prove a flake there" {
	runs workflow_run main $FLAKE
	decides "healthy none"
	runs workflow_run main "${FLAKE//F/f}"
	decides "flaky quarantine"
}
