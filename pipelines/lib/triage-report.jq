# A triage's records to its report. $log is where a dry run's preview is.
include "text";

def count($n; $noun): "\($n) \($noun)\(if $n == 1 then "" else "s" end)";
def inert: .[:200] | printable;

def deed:
	if .outcome == "dry_run" or (.outcome == null and (.action == "issue" or .action == "close")) then
		{"log-again": "Would update its issue", "log-relapse": "Would reopen its issue", "log-flake": "Would open an issue"}[.reason]
		// "Would close its issue"
	elif .action == "review" then "Not filed"
	else
		{tracked: "Opened an issue", refreshed: "Updated its issue", reopened: "Reopened its issue",
			closed: "Closed its issue", pending: "Not done yet", failed: "Refused by GitHub"}[.outcome // ""]
		// "Nothing to do"
	end;

def rank: if .action == "issue" or .action == "close" then 0 elif .action == "review" then 1 else 2 end;

def entry:
	(map(select(.triaged))[0] // max_by(.time)) as $lead
	| map(select(.cause)) as $logs
	| {order: [($lead | rank), ($lead.triaged | not), -($logs | length)], lines: [$lead
		| if .cause then
			"\(.cause.name | inert), \(count($logs | length; "job")), last on \($logs | map(.time) | max | .[:10]) in \(.cell | inert)",
			"    > \(.message // "" | inert)"
		else "signature \(.signature | inert)" end,
		(select(.triaged.failures > 0) | .cause.mitigation // empty | "    To do: \(inert)"),
		(.model | select(.cause.name) | "    The model (\(.provider | inert)) says \(.cause.name | inert): \(.cause.explanation | inert)"),
		(.model | select(.hold) | .held_until // empty | "    It holds the issue until \(.[:10] | inert)."),
		"    \(deed). \(.reason_text)",
		"    \(.ticket_url // .url // empty | inert)"]};

[inputs] as $records
| ($records[] | select(.kind == "summary")) as $summary
| $summary.triage as $all
| ($records | map(select(.kind == "log" and (.cause or .action != "none")))
	| group_by(.signature) | map(entry) | sort_by(.order)) as $entries
| "\(count($all.failed_jobs; "failed job")) in \(count($all.runs; "run"))\($summary.as_of // "" | if . == "" then . else " up to \(.[:10])" end); read \(count($all.logs; "log")).",
	($entries[:20] | to_entries[] | "", "\(.key + 1). \(.value.lines[0])", .value.lines[1:][]),
	(select($entries | length > 20) | "", "And \($entries | length - 20) more; --format json prints all."),
	($summary.model // empty | "",
		"Model: \(count(.calls; "call")), \(.cache_hits) cached, \(.input_tokens) tokens in and \(.output_tokens) out (\(.provider | inert)).",
		(select(.held > 0) | "It holds \(count(.held; "issue")) for review."),
		(.dropped | to_entries | select(length > 0) | map("\(.value) \(.key | inert)")
			| "Went on without the model's answers: \(join(", ")).")),
	(select(any($records[]; .outcome == "dry_run")) | "", "Nothing was written; \($log) shows what --apply would.")
