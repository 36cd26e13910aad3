# How fg-review joins findings, reruns and history; see fg-review(1).

def severities: ["info", "low", "medium", "high", "critical"];
def level: .severity as $name | severities | index($name);
def at_least($level): .severity = severities[[([level, $level] | max), 4] | min];
def say($sentence): .message |= (if test("[.!?]$") then . else . + "." end) + " " + $sentence;

def place: "\(.line):\(.file)";
def subject: [.file, .test] | tojson;
def grouped(key): group_by(key) | map({key: (.[0] | key), value: .}) | from_entries;

# On a line that both flag, the model's finding stands, at no lower a severity than fg-lint's.
def merged($lint; $proposed; $disabled):
	($proposed | map(select(.rule | IN($disabled | ascii_downcase | scan("[a-z-]+")) | not))) as $model
	| ($lint | grouped(place)) as $linted
	| ($model | grouped(place)) as $modelled
	| ($lint | map(select($modelled[place] | not))) + ($model | map(
		$linted[place] as $twins
		| say("So says the model \(.model.model).")
		| if $twins then
			at_least($twins | map(level) | max)
			| .model.replaces = ($twins | map(.rule))
			| if $twins[0].test then .test = $twins[0].test else . end
		else . end));

# Records for fg-rerun, whose runners work in $folder. The gravest findings get the budget first.
def to_rerun($findings; $tests; $folder):
	($findings | map(select(.test)) | group_by(subject) | map(max_by(level)) | sort_by(-level)) as $flagged
	| ($flagged | grouped(subject)) as $known
	| ($flagged[], ($tests | unique_by(subject)[] | select($known[subject] | not)))
	| {kind: "test", test, file: (.file | ltrimstr($folder)), origin: {file, line, test}};

def not_run($why): {result: "error", stopped: "could_not_run", why: $why};

def outcome:
	if .result == "flaky" then "flaky"
	elif .result == "transient" then "passed"
	elif .result == "failing" then "failing"
	else "not-run" end;

def gist: (.message // (.output // "" | split("\n") | last) // "")[:200] | if . == "" then "" else " (\(.))" end;
def count: "\(.failures) of \(.runs) \(if .runs == 1 then "run" else "runs" end)";

def told:
	if outcome == "flaky" then "A confirmed flake: alone, the test failed \(count)\(gist)."
	elif outcome == "passed" then "Not reproduced. \(.why)"
	elif outcome == "not-run" then "Not checked by a rerun. \(.why | rtrimstr("."))\(gist)."
	elif .stopped then "Alone, the test failed \(count)\(gist), and the rest could not be made."
	else "A real failure, not a flake: alone, the test failed \(count)\(gist)." end;

# Failures that were cut short may yet have been a flake's.
def weighed:
	(.rerun | outcome) as $outcome
	| if $outcome == "flaky" then at_least([level + 1, 3] | max)
	elif $outcome == "failing" then at_least(if .rerun.stopped then 3 else 4 end)
	elif $outcome == "passed" then .severity = "info"
	else . end;

def with_rerun($runs):
	.rerun = if .test then $runs[subject][0].rerun else not_run("The line is in no single test.") end
	| weighed | say(.rerun | told);

# A new or edited test that nothing flagged.
def from_rerun:
	(.rerun | outcome) as $rule
	| select($rule != "passed")
	| {kind: "finding", rule: $rule, severity: "low", file, line, test, message: (.rerun | told),
		suggestion: {
			flaky: "Find what differs between runs: time, order, randomness or shared state.",
			failing: "Fix the test or the code. If it passes in your checkout, it needs other tests or something untracked.",
			"not-run": "Run it yourself, or give the worktree what it lacks with --setup, --link or --rerun-budget."
		}[$rule], source: "rerun", rerun}
	| weighed;

# One failure that a later commit ended may have been a bug and its fix.
def has_flaked:
	any(.same_code[]?; . > 0) or .verdict == "flaky" or .verdict == "chronic"
	or ((.verdict == "platform_specific" or .verdict == "recovered") and .flake.runs > 1);

# The source names test_add, and the history test_add[1-2].
def without_case: sub("(?<=\\w)\\[.*\\]$"; "");

def with_history($flaked):
	(.test // "") as $test
	| ($flaked[$test | without_case] // [] | map(select(.test == $test or (.test | without_case) == $test))
		| max_by(.failures)) as $past
	| if $past then
		.history = ($past | del(.test))
		| say("\(if $past.test == $test then "This test" else "A case of this test" end) has flaked before: it failed \($past.failures) of \($past.executions) times on record, and its verdict is \($past.verdict).")
	else . end;

# $reruns is null if none was asked for. Otherwise it has fg-rerun's records, and then all that were
# given to it, so that one which never came back counts as not run.
def review($findings; $reruns; history):
	([history | select(.kind == "test" and has_flaked) | {test, verdict, executions, failures, rate, as_of}]
		| grouped(.test | without_case)) as $flaked
	| ($findings | grouped(subject)) as $flagged
	| if $reruns then
		($reruns | map(.origin + {rerun: (.rerun // not_run("The reruns could not be made."))})
			| grouped(subject)) as $runs
		| ($findings | map(with_rerun($runs))) + [$runs[][0] | select($flagged[subject] | not) | from_rerun]
	else $findings end
	| map(with_history($flaked))
	| sort_by(.history == null, -level, .file, .line, .rule)[];

def tally(reruns):
	[reruns | .rerun | outcome] | group_by(.)
	| "tests rerun alone: " + (map("\(length) \(.[0] | sub("-"; " "))") | join(", "));
