#!/usr/bin/env bats
# The digest's payloads, against Slack's own types and Microsoft's parser of Adaptive Cards. Nothing is sent.

load ../cli/common
load ../cli/history

# The compiler refuses a literal with a wrong value, a missing key or an unknown one.
slack_accepts() {
	printf 'import type { KnownBlock } from "%s/@slack/types";\nexport const blocks: KnownBlock[] = %s;\n' \
		"$NODE_PATH" "$(jq .blocks)" >payload.ts
	tsc --strict --noEmit --skipLibCheck --lib es2020 payload.ts
}

# The parser drops what it does not know, so each text must also come back out of it.
teams_accepts() {
	node -e '
		const cards = require("adaptivecards/dist/adaptivecards.js");
		const given = JSON.parse(require("fs").readFileSync(0, "utf8")).attachments[0].content;
		const card = new cards.AdaptiveCard(), context = new cards.SerializationContext(cards.Versions.v1_4);
		card.parse(given, context);
		const problems = card.validateProperties().validationEvents.map(event => event.message);
		for (let i = 0; i < context.eventCount; i++) problems.push(context.getEventAt(i).message);
		const texts = json => (JSON.stringify(json).match(/"(text|url)":"(\\.|[^"])*"/g) || []).sort().join();
		if (texts(card.toJSON(context)) !== texts(given)) problems.push("text was lost");
		if (problems.length) {
			console.log(problems.join("\n"));
			process.exit(1);
		}'
}

@test "a busy week and a silent one are accepted, and a damaged payload is not" {
	for n in {1..7}; do
		add "<!channel> 試験 $n" "$((90 + n)).$((10 - n))F" message="error $n"
	done
	add mended 74.11F15.
	sed '1s/$/\turl/; 1!s/$/\thttps:\/\/ci.example\/1/' history | fg-store add >/dev/null
	for week in 2026-03-20 2026-02-20; do
		fg-digest --as-of $week --format slack | tee slack | slack_accepts
		fg-digest --as-of $week --format teams | tee teams | teams_accepts
	done
	contains "$(cat slack)" '"type":"link"'
	run ! slack_accepts < <(sed 's/"bullet"/"star"/' slack)
	contains "$output" star
	run -1 teams_accepts < <(sed 's/Action.OpenUrl/Action.Visit/' teams)
	contains "$output" Action.Visit
}
