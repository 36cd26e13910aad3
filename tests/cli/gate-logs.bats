#!/usr/bin/env bats
# The gate's rules for the records of logs.
# shellcheck disable=SC2016 # the variables are jq's

load common

DEFINITIONS='def day($n): "2026-06-\(100 + $n | tostring | .[1:])T08:00:00Z";
	def log($name): {kind: "log", as_of: day(30), time: day(29), run: "29", workflow: "ci.yml", cell: "linux",
		branch: "main", signature: $name, cause: {name: "network_timeout", confidence: 0.85, tests: []}};
	def on($n): .time = day($n) | .run = "\($n)";
	def summary($job): {kind: "summary", as_of: day(30), triage: {branch: "main", jobs: [{workflow: "ci.yml"} + $job]}};
	def ticket($type; $number): {kind: "ticket", type: $type, number: $number, state: "open", as_of: day(1)};'

make() {
	jq -nc "$DEFINITIONS $1"
}

# decides RECORDS EXPECTED [FLAG...]: the reasons, which a second pass must leave as they are.
decides() {
	make "$1" | fg-gate --tickets tickets "${@:3}" >once
	same "$(jq -rs 'map(select(.action) | "\(.action):\(.reason)") | join(" ")' once)" "$2"
	same "$(fg-gate --tickets tickets "${@:3}" once | jq -cS .)" "$(jq -cS . once)"
}

@test "only a trusted failure with an intermittent cause is filed, once for its signature" {
	decides '(log("a") | ., on(28)), (log("b") | .passed_on_rerun = true | .cause.name = ("code_error", "unknown", "new")),
		(log("c") | .fork = true), (log("d") | .branch = "topic", .event = "pull_request"),
		(log("e") | .branch = "topic" | .passed_on_rerun = true | .cause.confidence = 0.6),
		(log("f") | .cause.confidence = 0.6), (log("g") | on(20)), log("h"), (log("i") | .cause.tests = ["h"]),
		(log("j") | .model.hold = true)' \
		"issue:log-flake none:earlier-run none:code-error none:unknown-cause none:unknown-cause none:fork \
none:authors-change none:authors-change issue:log-flake review:min-confidence none:stale none:ignore none:ignore \
review:model-hold" --ignore h
}

@test "a job that keeps failing is held back until it has passed, which also makes up for a doubtful cause" {
	decides 'summary({cell: "other", passes: [day(28)]}), (log("a") | on(29, 28, 27, 26))' \
		'review:failing-streak none:earlier-run none:earlier-run none:earlier-run'
	decides 'summary({cell: "linux", passes: [day(27)]}), (log("a") | .cause.confidence = 0.6 | on(29, 28, 26, 25))' \
		'issue:log-flake none:earlier-run none:earlier-run none:earlier-run'
}

@test "the caps count other tickets, favour the costliest and never hold up an open issue" {
	make '(ticket("issue"; 1) | .tests = ["t"] | .as_of = day(30)), (ticket("log"; 2) | .signature = "c" | .log.last = day(1))' >tickets
	local logs='log("a"), (log("b") | ., on(28)), log("c")'
	decides "$logs" 'review:max-actions issue:log-flake none:earlier-run issue:log-again' --max-actions 2
	decides "$logs" 'review:max-open review:max-open none:earlier-run issue:log-again' --max-open 2
}

@test "a test's own ticket covers a log, unless another test in it has none" {
	make '(ticket("tracking"; 1) | .tests = ["open"]),
		(ticket("tracking"; 2) | .tests = ["ended"] | .state = "closed" | .closed = day(28))' >tickets
	echo listed >list
	decides '(log("a") | .cause.tests = ["open", "listed"]), (log("b") | .cause.tests = ["open", "new"]),
		(log("c") | .cause.tests = ["ended"] | on(27, 29))' \
		'none:test-ticket issue:log-flake none:test-ticket issue:log-flake' --quarantine list
}

@test "silence closes an issue only if its job has been passing and no log went unread" {
	job=$(make 'log("a")' | fg-gate | jq .triaged.job)
	make 'ticket("log"; 1) | .signature = "a" | .log = {last: day(1), job: '"$job"'}' >tickets
	local passes='passes: [day(range(20; 25))]'
	decides "summary({cell: \"linux\", $passes})" close:log-silent --silent-days 29
	decides "summary({cell: \"linux\", $passes})" none:already-reported
	decides "summary({cell: \"other\", $passes})" none:already-reported --silent-days 29
	decides "summary({cell: \"linux\", unread: day(10), $passes})" none:already-reported --silent-days 29
}

@test "a closed issue reopens on a later failure, and what a person did stands" {
	make 'def issue($number; $name): ticket("log"; $number) | .signature = $name | .log = {last: day(1)};
		def closed($day): .state = "closed" | .log.closed = day($day);
		(issue(1; "a") | closed(28)), (issue(2; "b") | closed(30)), (issue(3; "c") | closed(2) | .closed_by_human = true),
		(issue(4; "d") | closed(2) | .closed_by_human = true | .superseded = true),
		issue(5; "e"), (issue(6; "f") | .log.closed = day(2)), (ticket("tracking"; 7) | .tests = ["t"])' >tickets
	echo '{"v":1,"outcome":"tracked","type":"log","number":8,"signature":"g"}' >ledger
	decides 'log("a", "b", "c", "d"), (log("e", "f") | .cause.tests = ["t"]), log("g")' \
		"issue:log-relapse none:no-new-failure none:closed-by-human issue:log-flake close:log-handed-over \
none:test-ticket none:already-reported" --ledger ledger
}
