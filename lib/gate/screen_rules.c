/* The gate's rules for the records of fg-screen. None of them leads to a quarantine. */
#include "base/glob.h"
#include "gate/evidence.h"
#include "gate/steps.h"
#include "tickets/screen_ticket.h"

static bool is_stale(const struct fg_candidate *c)
{
	const struct fg_screened *screened = c->record->screened;

	/* The screen's own ticket has to be kept up to date, and closed, however old it is. */
	if (fg_screen_ticket_find(&c->tickets, c->listed != NULL).screen_only)
		return false;
	return screened->last_flake != FG_NO_TIME &&
	       fg_gate_days_between(screened->last_flake, screened->as_of) >=
		       c->settings->stale_days;
}

/* Only one of a test's records has `screened`. Each of the others says why it is not that one. */
static void pass_over(struct fg_candidate *c, const char *mainline)
{
	const char *text = "The decision is on this test's latest flake.";
	enum fg_reason reason = fg_gate_screen_exclusion(c->record->screen, mainline, &text);

	fg_candidate_decide(c, FG_ACTION_NONE, reason ? reason : FG_REASON_EARLIER_RUN, "%s", text);
}

void fg_gate_screen(struct fg_candidate *c, const char *mainline, bool history_acts)
{
	if (!c->record->screened) {
		pass_over(c, mainline);
		return;
	}
	struct fg_transition next =
		fg_screen_ticket_next(&c->tickets, c->listed != NULL, c->record->screened);
	const char *glob = fg_glob_find(&c->settings->ignore, c->test->test);

	fg_candidate_follow(c, &next);
	if (next.op == FG_TICKET_OP_NONE)
		return;
	if (glob)
		fg_candidate_decide(c, FG_ACTION_NONE, FG_REASON_IGNORE,
				    "The settings say to ignore %s.", glob);
	else if (history_acts)
		fg_candidate_decide(
			c, FG_ACTION_NONE, FG_REASON_HISTORY_FIRST,
			"Its history calls for an action of its own, which comes first.");
	else if (is_stale(c))
		fg_candidate_decide(c, FG_ACTION_NONE, FG_REASON_STALE,
				    "It has not flaked for %ld days or more.",
				    c->settings->stale_days);
}
