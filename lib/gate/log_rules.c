/* The gate's rules for the records of failed jobs' logs. None of them leads to a quarantine. */
#include "gate/evidence.h"
#include "gate/log_exclusion.h"
#include "gate/steps.h"
#include "tickets/log_ticket.h"

/* The checks that an issue must pass to be opened or reopened. */
static void check_new_issue(struct fg_candidate *c)
{
	const struct fg_gate_settings *settings = c->settings;
	const struct fg_triaged *triaged = &c->record->log->triaged;
	double confidence = c->record->log->cause.confidence;

	if (fg_gate_days_between(triaged->last, c->record->as_of) >= settings->stale_days)
		fg_candidate_decide(c, FG_ACTION_NONE, FG_REASON_STALE,
				    "No job has failed in this way for %ld days or more.",
				    settings->stale_days);
	else if (triaged->streak && triaged->streak >= settings->max_streak)
		fg_candidate_decide(
			c, FG_ACTION_REVIEW, FG_REASON_FAILING_STREAK,
			"Its job has failed so in %ld run%s since it last passed, which looks "
			"like a break.",
			triaged->streak, fg_plural(triaged->streak));
	else if (confidence < settings->min_confidence && !triaged->passed_on_rerun &&
		 !triaged->recurred)
		fg_candidate_decide(
			c, FG_ACTION_REVIEW, FG_REASON_MIN_CONFIDENCE,
			"The cause's confidence is %g; acting needs %g, or a re-run that "
			"passes.",
			confidence, settings->min_confidence);
}

void fg_gate_log(struct fg_candidate *c, const struct fg_triage *triage)
{
	struct fg_log_exclusion excluded = fg_gate_log_exclusion(c->gate, triage, c->record);

	if (c->record->log->has_triaged) {
		struct fg_transition next = fg_log_ticket_next(&c->gate->index, c->record);

		fg_candidate_follow(c, &next);
		if (next.op == FG_TICKET_OP_OPEN || next.op == FG_TICKET_OP_REOPEN)
			check_new_issue(c);
		if (next.op != FG_TICKET_OP_NONE)
			return;
	} else {
		fg_candidate_decide(c, FG_ACTION_NONE, FG_REASON_EARLIER_RUN,
				    "The decision is on its signature's latest failure.");
	}
	/* Where nothing is to be done, an exclusion is the more useful reason to give. */
	if (excluded.reason && c->record->log->has_cause)
		fg_candidate_decide(c, FG_ACTION_NONE, excluded.reason, "%s", excluded.text);
}
