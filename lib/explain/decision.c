#include "explain/decision.h"

#include "base/number.h"
#include "render/record/describe.h"
#include "tickets/outcome.h"

#include <stdlib.h>
#include <string.h>

void fg_explain_verdict(struct fg_explain_writer *writer)
{
	const struct fg_annotated_record *record = writer->record;
	const struct fg_test_record *test = &record->test;
	const struct fg_record_readings *now = &test->readings;

	if (!*record->verdict_name)
		fg_explain_say(writer, "None: only screened runs tell of it. %s",
			       record->screen.why);
	else if (test->verdict == FG_VERDICT_UNCLEAR)
		fg_explain_say(writer, "unclear. %s", test->why);
	else
		fg_explain_say(writer, "%s, with confidence %g. %s", fg_describe_verdict(record),
			       test->confidence, test->why);
	if (now->broken + now->rise + now->flaky + now->quiet > 0)
		fg_explain_say(
			writer,
			"The chance that it is now broken is %s, in a sharp rise %s, flaky %s, quiet %s.",
			fg_percent(now->broken).text, fg_percent(now->rise).text,
			fg_percent(now->flaky).text, fg_percent(now->quiet).text);
}

void fg_explain_decision(struct fg_explain_writer *writer)
{
	const struct fg_annotated_record *record = writer->record;
	const struct fg_decision *decision = &record->test.decision;
	bool refused = decision->wanted != FG_ACTION_NONE;

	fg_explain_say(writer, "%s%s%s, by the rule %s. %s", fg_action_names[decision->action],
		       refused ? " instead of " : "",
		       refused ? fg_action_names[decision->wanted] : "", record->reason_name,
		       decision->reason_text);
	if (decision->quarantined)
		fg_explain_say(writer, "It was on the quarantine list when the sweep began.");
	if (fg_outcome_named(record->outcome) != FG_OUTCOME_NONE)
		fg_explain_say_if(writer, "Outcome: ", record->outcome);
	fg_explain_say_if(writer, "Ticket: ", record->url);
}

/* In the text below, each line is one of the section, and {key} stands for that setting. */
#define BREAK_RECOVERS                                                                             \
	"Passes in the failing cells, for longer than chance explains, would make it recovered.\n"
#define FLAKE_RECOVERS                                                                             \
	"More clean runs would make it recovered: quiet must be the likelier reading, and its old rate must give them a chance below {recovery-chance}.\n"
#define FLAKE_BREAKS "A streak of failures, or a sharp rise in its rate, would make it a break.\n"
#define RELEASE                                                                                    \
	"A release needs its clean runs in a row to reach {release-runs}, and its old rate to give them a chance below {release-chance}.\n"

static const char *outlook_of_verdict(enum fg_verdict verdict)
{
	switch (verdict) {
	case FG_VERDICT_REGRESSION:
		return BREAK_RECOVERS
			"If its last good commit failed too when run again, the environment would be the suspect.";
	case FG_VERDICT_ENVIRONMENT_BREAK:
	case FG_VERDICT_BROKEN:
		return BREAK_RECOVERS;
	case FG_VERDICT_PLATFORM_SPECIFIC:
		return "Failures spread over the other cells would make it a plain flake or break.\n" FLAKE_RECOVERS;
	case FG_VERDICT_CHRONIC:
		return FLAKE_RECOVERS FLAKE_BREAKS;
	case FG_VERDICT_FLAKY:
		return "It becomes chronic when the days for which it has flaked, across commits, reach {chronic-days}.\n" FLAKE_RECOVERS
			FLAKE_BREAKS;
	case FG_VERDICT_UNCLEAR:
		return "A pass and a failure on one commit would show a flake, and a streak of failures a break. fg-rerun can tell now.";
	case FG_VERDICT_RECOVERED:
	case FG_VERDICT_HEALTHY:
		return "New failures would have it judged afresh.";
	case FG_NO_VERDICT:
	case FG_VERDICTS:
		break;
	}
	return "";
}

static const char *outlook_of_reason(enum fg_reason reason)
{
	switch (reason) {
	case FG_REASON_BREAK:
	case FG_REASON_QUARANTINED_BREAK:
	case FG_REASON_QUARANTINED_STREAK:
	case FG_REASON_ALREADY_REPORTED:
	case FG_REASON_OPEN_BREAK:
		return "A break is over, and its ticket closes, once its clean runs in a row reach {close-runs}.";
	case FG_REASON_CLOSE_RUNS:
		return "Its ticket closes when the trouble is over and its clean runs in a row reach {close-runs}.";
	case FG_REASON_NEW_FAILURE:
		return "Its ticket closes when the new failure stops, or proves flaky too.";
	case FG_REASON_FLAKE:
	case FG_REASON_RELAPSE:
	case FG_REASON_ALREADY_QUARANTINED:
		return RELEASE
			"In quarantine it gets an issue if its failing runs in a row reach {max-streak}, or if it keeps failing in a new way.";
	case FG_REASON_NEW_CELLS:
	case FG_REASON_NEW_SIGNATURE:
	case FG_REASON_EXACT_SIGNATURES:
	case FG_REASON_RELEASE_RUNS:
	case FG_REASON_RELEASE_CHANCE:
		return RELEASE;
	case FG_REASON_CLEAN:
	case FG_REASON_FIXED:
	case FG_REASON_SETTLED:
	case FG_REASON_WITHDRAWN:
	case FG_REASON_PASSING:
	case FG_REASON_QUIET:
	case FG_REASON_NO_NEW_FAILURE:
	case FG_REASON_REMOVED_BY_HUMAN:
	case FG_REASON_SCREENED_PASS:
	case FG_REASON_SCREENED_CLEAN:
		return "Only a new failure can bring it back before the gate.";
	case FG_REASON_GONE:
	case FG_REASON_CELLS_GONE:
		return "It has to run again, or a person has to edit the quarantine list or close its ticket.";
	case FG_REASON_SHARED_TICKET:
		return "The ticket closes when its other tests have recovered too.";
	case FG_REASON_STALE:
		return "The gate waits for a fresh result.";
	case FG_REASON_PENDING:
		return "Its next runs decide: a pass makes this an incident, and more failures a break.";
	case FG_REASON_UNCLEAR:
		return "The gate acts only on a verdict.";
	case FG_REASON_IGNORE:
		return "Take its glob out of the setting ignore.";
	case FG_REASON_NEVER_QUARANTINE:
		return "Take its glob out of the setting never-quarantine.";
	case FG_REASON_CLOSED_BY_HUMAN:
		return "Label the closed ticket flakeguard-superseded. A trouble that begins later is reported anyway.";
	case FG_REASON_ALREADY_PROPOSED:
		return "Merge or close the proposed change.";
	case FG_REASON_MIN_RUNS:
		return "The gate acts once its runs reach {min-runs}.";
	case FG_REASON_MIN_CONFIDENCE:
		return "The gate acts once the confidence reaches {min-confidence}.";
	case FG_REASON_MIN_FAILURES:
		return "The gate acts once its failing runs, or its passes on retry, reach {min-failures}.";
	case FG_REASON_FAILING_STREAK:
	case FG_REASON_UNPROVED:
		return "A pass would allow a quarantine; more failures would make it a break.";
	case FG_REASON_SECRET_IN_ID:
		return "A name without the secret would allow a quarantine.";
	case FG_REASON_MOSTLY_FAILING:
		return "It has to pass at least half the time, in each cell, before it can be quarantined.";
	case FG_REASON_MAX_ACTIONS:
		return "A later day's sweep takes it up, as would a higher limit than {max-actions}. fg-sweep --batch proposes every quarantine at once.";
	case FG_REASON_MAX_OPEN:
		return "Open tickets and quarantines have to fall below {max-open}, unless fg-sweep is given --batch.";
	case FG_REASON_MODEL_HOLD:
		return "The hold lapses when its age in days reaches {hold-days}.";
	case FG_REASON_CHANGED:
		return "The next sweep decides afresh.";
	case FG_REASON_SCREENED:
	case FG_REASON_SCREENED_NEWS:
	case FG_REASON_SCREENED_AGAIN:
	case FG_REASON_SCREENED_RELAPSE:
		return "Screened flakes never lead to a quarantine; that needs the test's history in the store.";
	case FG_REASON_AUTHORS_CHANGE:
	case FG_REASON_FORK:
	case FG_REASON_NOT_A_FLAKE:
		return "It has to flake in a trusted run, on a change that cannot be the cause.";
	case FG_REASON_EARLIER_RUN:
	case FG_REASON_HISTORY_FIRST:
	case FG_REASON_LOG_FLAKE:
	case FG_REASON_LOG_RELAPSE:
	case FG_REASON_LOG_AGAIN:
	case FG_REASON_LOG_HANDED_OVER:
	case FG_REASON_LOG_SILENT:
	case FG_REASON_CODE_ERROR:
	case FG_REASON_UNKNOWN_CAUSE:
	case FG_REASON_TEST_TICKET:
	case FG_NO_REASON:
	case FG_REASONS:
		break;
	}
	return "";
}

/* Adds "15 (min-runs)", or the bare key if the sweep did not save the setting. */
static void add_setting(struct fg_buf *out, const struct fg_explain_context *context,
			const char *key)
{
	const char *value = fg_explain_setting(context, key);

	if (value)
		fg_buf_addf(out, "%s (%s)", value, key);
	else
		fg_buf_adds(out, key);
}

static void say_with_settings(struct fg_explain_writer *writer, const char *text)
{
	struct fg_buf line = { 0 };

	for (; *text; text++) {
		if (*text == '{') {
			char *key = fg_strndup(text + 1, strcspn(text + 1, "}"));

			add_setting(&line, writer->context, key);
			text += strlen(key) + 1;
			free(key);
		} else if (*text != '\n') {
			fg_buf_addc(&line, *text);
		}
		if (*text == '\n' || !text[1]) {
			fg_explain_say(writer, "%s", fg_buf_text(&line));
			fg_buf_release(&line);
		}
	}
}

void fg_explain_outlook(struct fg_explain_writer *writer)
{
	say_with_settings(writer, outlook_of_verdict(writer->record->test.verdict));
	say_with_settings(writer, outlook_of_reason(writer->record->test.decision.reason));
}
