#!/usr/bin/env bats
# Similar earlier failures, through fg-cause --store.

load common

@test "earlier failures that read alike come with their tickets and endings; later ones, forks and its own do not" {
	local late='TimeoutError: the mail queue was not drained after'
	tr '|' '\t' >runs.tsv <<-END
		run|time|test|status|message|fork
		1|2026-06-01|healed|fail|$late 30s|
		2|2026-06-02|healed|pass||
		1|2026-06-01|filed|fail|$late 31s of waiting|
		1|2026-06-01|unlike|fail|KeyError: oldest|
		3|2026-06-03|forked|fail|$late 5s|1
		4|2026-06-04|own|fail|$late 9s|
		9|2026-06-09|later|fail|$late 9s|
	END
	fg-store add --store store runs.tsv
	echo '{"kind":"ticket","type":"tracking","number":7,"state":"closed","closed":"2026-06-03","tests":["filed"]}' >store/tickets.jsonl
	jq -nc --arg message "$late 9s" '{kind: "test", test: "own", as_of: "2026-06-05T00:00:00Z", signatures: [{$message}]}' >record
	same "$(fg-cause --store store record | jq -c '.cause.similar | map([.test, .run, .score == 1, .ticket.number, .ended])')" \
		'[["healed","1",true,null,"passed_later"],["filed","1",false,7,"recovered"]]'
	# A break is likened by its newest failure, not by the flake that it was.
	jq -c '.verdict = "regression" | .signatures[0].last = .as_of | .signatures |= [{message: "KeyError: oldest"}] + .' record >broken
	same "$(fg-cause --store store broken | jq -c '.cause.similar | map(.test)')" '["healed","filed"]'
}
