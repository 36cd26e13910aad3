/* The gate's rules for the records of fg-screen. None of them leads to a quarantine. */
#include "base/glob.h"
#include "gate/case.h"
#include "gate/screen_summary.h"
#include "tickets/screen_ticket.h"

static bool is_stale(const struct fg_case *c)
{
	fg_time flaked = fg_json_time(c->record, "screened.last_flake");

	return flaked != FG_NO_TIME &&
	       (fg_json_time(c->record, "screened.as_of") - flaked) / FG_DAY >=
		       c->settings->stale_days;
}

void fg_gate_screen(struct fg_case *c, bool history_acts)
{
	const char *text, *objection = fg_screen_objection(c->record, &text);
	const char *glob = fg_glob_find(&c->settings->ignore, c->test);

	if (!fg_json_get(c->record, "screened")) {
		fg_case_decide(c, FG_DO_NOTHING, objection ? objection : "earlier-run", "%s",
			       objection ? text : "The decision is on this test's latest flake.");
		return;
	}
	struct fg_transition next =
		fg_screen_ticket_next(&c->tickets, c->listed != NULL, c->record);
	enum fg_action action = next.op == FG_OP_CLOSE ? FG_DO_CLOSE : FG_DO_ISSUE;

	fg_case_decide(c, next.op ? action : FG_DO_NOTHING, next.reason, "%s", next.text);
	if (!next.op)
		return;
	if (glob)
		fg_case_decide(c, FG_DO_NOTHING, "ignore", "The settings say to ignore %s.", glob);
	else if (history_acts)
		fg_case_decide(c, FG_DO_NOTHING, "history-first",
			       "Its history calls for an action of its own, which comes first.");
	else if (!fg_screen_ticket_find(&c->tickets, c->listed != NULL).screen_only && is_stale(c))
		fg_case_decide(c, FG_DO_NOTHING, "stale", "It has not flaked for %ld days or more.",
			       c->settings->stale_days);
}
