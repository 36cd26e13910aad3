/* The gate's rules for the records of failed jobs' logs. None of them leads to a quarantine. */
#include "gate/case.h"
#include "tickets/log_ticket.h"

/* What an issue must pass to be opened or reopened. */
static void check_new_issue(struct fg_case *c)
{
	const struct fg_gate_settings *settings = c->settings;
	double confidence = fg_json_real(c->record, "cause.confidence");
	long streak = fg_json_count(c->record, "triaged.streak");

	if (fg_case_days_since(c, "triaged.last") >= settings->stale_days)
		fg_case_decide(c, FG_DO_NOTHING, "stale",
			       "No job has failed in this way for %ld days or more.",
			       settings->stale_days);
	else if (streak && streak >= settings->max_streak)
		fg_case_decide(
			c, FG_DO_REVIEW, "failing-streak",
			"Its job has failed so in %ld run%s since it last passed, which looks "
			"like a break.",
			streak, fg_plural(streak));
	else if (confidence < settings->min_confidence &&
		 !fg_json_count(c->record, "triaged.passed_on_rerun") &&
		 !fg_json_flag(c->record, "triaged.recurred"))
		fg_case_decide(c, FG_DO_REVIEW, "min-confidence",
			       "The cause's confidence is %g; acting needs %g, or a re-run that "
			       "passes.",
			       confidence, settings->min_confidence);
}

void fg_gate_log(struct fg_case *c, const struct fg_logs *logs)
{
	struct fg_log_objection against = fg_log_objection(logs, c->record);
	struct fg_transition next = {
		.reason = "earlier-run",
		.text = "The decision is on its signature's latest failure."
	};

	if (fg_json_get(c->record, "triaged"))
		next = fg_log_ticket_next(&c->gate->index, c->record);
	if (next.op)
		fg_case_decide(c, next.op == FG_OP_CLOSE ? FG_DO_CLOSE : FG_DO_ISSUE, next.reason,
			       "%s", next.text);
	else if (against.reason && fg_json_get(c->record, "cause"))
		fg_case_decide(c, FG_DO_NOTHING, against.reason, "%s", against.text);
	else
		fg_case_decide(c, FG_DO_NOTHING, next.reason, "%s", next.text);
	if (next.op == FG_OP_OPEN || next.op == FG_OP_REOPEN)
		check_new_issue(c);
}
