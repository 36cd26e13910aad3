/* The verdict, the decision, and what would change them: the rules of lib/gate turned round. */
#include "base/number.h"
#include "explain/parts.h"
#include "render/report/card.h"

#include <stdlib.h>
#include <string.h>

/* `keys` are verdicts or rules, each between spaces. {key} in the text is that setting. */
struct prospect {
	const char *keys, *text;
};

static const struct prospect by_verdict[] = {
	{ " regression environment_break broken ",
	  "Passes in the failing cells, for longer than chance explains, would make it recovered." },
	{ " regression ",
	  "If its last good commit failed too when run again, the environment would be the suspect." },
	{ " flaky ",
	  "It becomes chronic when the days for which it has flaked, across commits, reach {chronic-days}." },
	{ " platform_specific ",
	  "Failures spread over the other cells would make it a plain flake or break." },
	{ " flaky chronic platform_specific ",
	  "More clean runs would make it recovered: quiet must be the likelier reading, and its old rate must give them a chance below {recovery-chance}." },
	{ " flaky chronic ",
	  "A streak of failures, or a sharp rise in its rate, would make it a break." },
	{ " recovered healthy ", "New failures would have it judged afresh." },
	{ " unclear ",
	  "A pass and a failure on one commit would show a flake, and a streak of failures a break. fg-rerun can tell now." },
};

static const struct prospect by_reason[] = {
	{ " break quarantined-break quarantined-streak already-reported open-break close-runs ",
	  "Its ticket closes when the trouble is over and its clean runs in a row reach {close-runs}." },
	{ " new-failure ", "Its ticket closes when the new failure stops, or proves flaky too." },
	{ " flake relapse new-cells new-signature exact-signatures already-quarantined release-runs release-chance ",
	  "A release needs its clean runs in a row to reach {release-runs}, and its old rate to give them a chance below {release-chance}." },
	{ " flake relapse already-quarantined ",
	  "In quarantine it gets an issue if its failing runs in a row reach {max-streak}, or if it keeps failing in a new way." },
	{ " clean fixed settled withdrawn passing quiet no-new-failure removed-by-human screened-pass screened-clean ",
	  "Only a new failure can bring it back before the gate." },
	{ " gone cells-gone ",
	  "It has to run again, or a person has to edit the quarantine list or close its ticket." },
	{ " shared-ticket ", "The ticket closes when its other tests have recovered too." },
	{ " stale ", "The gate waits for a fresh result." },
	{ " pending ",
	  "Its next runs decide: a pass makes this an incident, and more failures a break." },
	{ " unclear ", "The gate acts only on a verdict." },
	{ " ignore ", "Take its glob out of the setting ignore." },
	{ " never-quarantine ", "Take its glob out of the setting never-quarantine." },
	{ " closed-by-human ",
	  "Label the closed ticket flakeguard-superseded. A trouble that begins later is reported anyway." },
	{ " already-proposed ", "Merge or close the pull request." },
	{ " min-runs ", "The gate acts once its runs reach {min-runs}." },
	{ " min-confidence ", "The gate acts once the confidence reaches {min-confidence}." },
	{ " min-failures ",
	  "The gate acts once its failing runs, or its passes on retry, reach {min-failures}." },
	{ " failing-streak unproved ",
	  "A pass would allow a quarantine; more failures would make it a break." },
	{ " secret-in-id ", "A name without the secret would allow a quarantine." },
	{ " mostly-failing ",
	  "It has to pass at least half the time, in each cell, before it can be quarantined." },
	{ " max-actions ",
	  "A later day's sweep takes it up, as would a higher limit than {max-actions}. fg-sweep --batch proposes every quarantine at once." },
	{ " max-open ",
	  "Open tickets and quarantines have to fall below {max-open}, unless fg-sweep is given --batch." },
	{ " model-hold ", "The hold lapses when its age in days reaches {hold-days}." },
	{ " changed ", "The next sweep decides afresh." },
	{ " screened screened-news screened-again screened-relapse ",
	  "Screened flakes never lead to a quarantine; that needs the test's history in the store." },
	{ " authors-change fork not-a-flake ",
	  "It has to flake in a trusted run, on a change that cannot be the cause." },
};

/* "15 (min-runs)", or the bare key if the sweep did not save it. */
static void add_setting(struct fg_buf *out, const struct fg_subject *subject, const char *key)
{
	const char *value = fg_subject_setting(subject, key);

	if (value)
		fg_buf_addf(out, "%s (%s)", value, key);
	else
		fg_buf_adds(out, key);
}

static void say_filled(struct fg_part *part, const char *text)
{
	struct fg_buf line = { 0 };

	for (const char *open; (open = strchr(text, '{'));) {
		size_t length = strcspn(open + 1, "}");
		char *key = fg_strndup(open + 1, length);

		fg_buf_add(&line, text, (size_t)(open - text));
		add_setting(&line, part->subject, key);
		text = open + length + 2;
		free(key);
	}
	fg_part_say(part, "%s%s", fg_buf_text(&line), text);
	fg_buf_release(&line);
}

static void say_prospects(struct fg_part *part, const struct prospect *all, size_t count,
			  const char *path)
{
	char *key = fg_format(" %s ", fg_json_text(part->record, path));

	for (size_t i = 0; i < count; i++)
		if (strstr(all[i].keys, key))
			say_filled(part, all[i].text);
	free(key);
}

void fg_part_outlook(struct fg_part *part)
{
	say_prospects(part, by_verdict, FG_LENGTH(by_verdict), "verdict");
	say_prospects(part, by_reason, FG_LENGTH(by_reason), "reason");
}

static struct fg_percent share_at(const cJSON *object, const char *path)
{
	return fg_percent(fg_json_real(object, path));
}

void fg_part_verdict(struct fg_part *part)
{
	const cJSON *record = part->record;

	if (!fg_json_get(record, "verdict"))
		fg_part_say(part, "None: only screened runs tell of it. %s",
			    fg_json_text(record, "screen.why"));
	else if (fg_json_is(record, "verdict", "unclear"))
		fg_part_say(part, "unclear. %s", fg_json_text(record, "why"));
	else
		fg_part_say(part, "%s, with confidence %g. %s", fg_verdict_words(record),
			    fg_json_real(record, "confidence"), fg_json_text(record, "why"));
	if (fg_json_get(record, "readings"))
		fg_part_say(
			part,
			"The chance that it is now broken is %s, in a sharp rise %s, flaky %s, quiet %s.",
			share_at(record, "readings.break").text,
			share_at(record, "readings.rise").text,
			share_at(record, "readings.flaky").text,
			share_at(record, "readings.quiet").text);
}

void fg_part_decision(struct fg_part *part)
{
	const cJSON *record = part->record;
	const char *wanted = fg_json_text(record, "wanted");

	fg_part_say(part, "%s%s%s, by the rule %s. %s", fg_json_text(record, "action"),
		    *wanted ? " instead of " : "", wanted, fg_json_text(record, "reason"),
		    fg_json_text(record, "reason_text"));
	if (fg_json_flag(record, "quarantined"))
		fg_part_say(part, "It was on the quarantine list when the sweep began.");
	if (!fg_json_is(record, "outcome", "none"))
		fg_part_say_key(part, "Outcome: ", record, "outcome");
	fg_part_say_key(part, "Ticket: ", record, "url");
}
