/* What can turn a proposed action down, cheapest first. The first check that fires decides. */
#include "base/glob.h"
#include "base/number.h"
#include "gate/case.h"
#include "secrets/redact.h"

static bool reports_a_break(const struct fg_case *c)
{
	return !fg_equal(c->reason, "new-failure");
}

/* Ends the sentence with the ticket's id, if it has one. */
static bool cite(struct fg_case *c, const struct fg_ticket *ticket)
{
	if (*ticket->id.text)
		fg_buf_addf(&c->text, " (ticket %s)", ticket->id.text);
	fg_buf_addc(&c->text, '.');
	return true;
}

static bool ignored(struct fg_case *c)
{
	const char *glob = fg_glob_find(&c->settings->ignore, c->test);

	return glob &&
	       fg_case_decide(c, FG_DO_NOTHING, "ignore", "The settings say to ignore %s.", glob);
}

static bool never_quarantined(struct fg_case *c)
{
	const char *glob = fg_glob_find(&c->settings->never_quarantine, c->test);

	return glob && fg_case_decide(c, FG_DO_REVIEW, "never-quarantine",
				      "The settings say never to quarantine %s.", glob);
}

/* A secret of a known shape has left the id by now. This finds one of our own variables. */
static bool names_a_secret(struct fg_case *c)
{
	return fg_holds_credential(c->test) &&
	       fg_case_decide(c, FG_DO_REVIEW, "secret-in-id",
			      "Its id holds a credential, which a quarantine would commit.");
}

static bool closed_by_a_person(struct fg_case *c)
{
	const struct fg_ticket *ticket =
		fg_ticket_refusing(&c->tickets, c->record, c->action, reports_a_break(c));

	return ticket &&
	       fg_case_decide(c, FG_DO_NOTHING, "closed-by-human",
			      "A person closed this, and that stands") &&
	       cite(c, ticket);
}

static bool removed_by_a_person(struct fg_case *c)
{
	return !c->listed && c->tickets.seen_listed &&
	       !fg_ticket_predates_failure(c->tickets.seen_listed, c->record) &&
	       fg_case_decide(
		       c, FG_DO_NOTHING, "removed-by-human",
		       "A person took it off the quarantine list, and it has not failed since.");
}

static bool already_reported(struct fg_case *c)
{
	const struct fg_ticket *issue = c->tickets.open[FG_TICKET_ISSUE];

	return fg_ticket_covers(issue, c->record, reports_a_break(c)) &&
	       fg_case_decide(c, FG_DO_NOTHING, "already-reported",
			      "It has already been reported") &&
	       cite(c, issue);
}

static bool already_proposed(struct fg_case *c)
{
	const struct fg_ticket *request =
		c->tickets.open[c->action == FG_DO_RELEASE ? FG_TICKET_RELEASE
							   : FG_TICKET_QUARANTINE];

	return request &&
	       fg_case_decide(c, FG_DO_NOTHING, "already-proposed", "A pull request is waiting") &&
	       cite(c, request);
}

static bool nothing_new(struct fg_case *c)
{
	bool issue = c->action == FG_DO_ISSUE;
	const struct fg_ticket *ending = issue	     ? c->tickets.closed_issue
					 : c->listed ? NULL
						     : c->tickets.released;

	return ending && !fg_ticket_predates_failure(ending, c->record) &&
	       fg_case_decide(c, FG_DO_NOTHING, "no-new-failure", "It has not failed since %s.",
			      issue ? "its ticket was closed" : "its release");
}

static bool stale(struct fg_case *c)
{
	long quiet_days = fg_case_days_since(c, "last_failure.time");

	if (fg_equal(c->reason, "gone"))
		return false;
	if (fg_case_is_idle(c))
		return fg_case_decide(c, FG_DO_NOTHING, "stale",
				      "It has not run for %ld days or more.",
				      c->settings->stale_days);
	return fg_equal(c->reason, "unclear") && quiet_days > c->settings->unclear_days &&
	       fg_case_decide(c, FG_DO_NOTHING, "stale", "Its last failure was %ld days ago.",
			      quiet_days);
}

static bool would_be_released(struct fg_case *c)
{
	return !c->listed && fg_case_clean(c, &c->proposal.line).convincing &&
	       fg_case_decide(
		       c, FG_DO_NOTHING, "quiet",
		       "It has passed for so long that a quarantine would be released at once.");
}

static bool too_few_runs(struct fg_case *c)
{
	long runs = fg_json_count(c->record, "runs");

	return c->on_verdict && runs < c->settings->min_runs &&
	       fg_case_decide(c, FG_DO_REVIEW, "min-runs",
			      "It has %ld run%s, and acting needs %ld.", runs, fg_plural(runs),
			      c->settings->min_runs);
}

static bool too_unsure(struct fg_case *c)
{
	double confidence = fg_json_real(c->record, "confidence");

	return c->on_verdict && confidence < c->settings->min_confidence &&
	       fg_case_decide(c, FG_DO_REVIEW, "min-confidence",
			      "The verdict's confidence is %g, and acting needs %g.", confidence,
			      c->settings->min_confidence);
}

static bool too_few_failures(struct fg_case *c)
{
	long failures = fg_case_failures(c);

	return failures < c->settings->min_failures &&
	       fg_case_decide(c, FG_DO_REVIEW, "min-failures",
			      "It has failed in %ld run%s, and a quarantine needs %ld.", failures,
			      fg_plural(failures), c->settings->min_failures);
}

static bool on_a_streak(struct fg_case *c)
{
	long runs = fg_json_count(c->record, "streak.runs");

	return fg_case_on_streak(c) &&
	       fg_case_decide(
		       c, FG_DO_REVIEW, "failing-streak",
		       "It is failing now, %ld run%s in a row, so a quarantine could hide a break.",
		       runs, fg_plural(runs));
}

static bool mostly_failing(struct fg_case *c)
{
	const cJSON *cell = fg_case_mostly_failing_cell(c);

	if (fg_case_mostly_fails(c))
		return fg_case_decide(
			c, FG_DO_REVIEW, "mostly-failing",
			"Of late it fails more than half the time, so a quarantine could hide a break.");
	return cell &&
	       fg_case_decide(
		       c, FG_DO_REVIEW, "mostly-failing",
		       "In %s it failed %ld of its last %ld times, more than half, so a quarantine could hide a break.",
		       fg_json_text(cell, "cell"), fg_json_count(cell, "recent.failures"),
		       fg_json_count(cell, "recent.executions"));
}

static bool has_an_open_break(struct fg_case *c)
{
	const struct fg_ticket *issue = c->tickets.open[FG_TICKET_ISSUE];

	return issue && fg_ticket_reason_is_break(issue->marker.reason) &&
	       fg_case_decide(c, FG_DO_REVIEW, "open-break",
			      "It was reported as a break, which is still open") &&
	       cite(c, issue);
}

/* A line with no signature excuses every failure, the very ones that never passed included. */
static bool no_flaky_signature(struct fg_case *c)
{
	const cJSON *commonest = cJSON_GetArrayItem(fg_json_get(c->record, "signatures"), 0);

	return !c->listed && !c->proposal.line.signatures.count &&
	       fg_json_get(commonest, "transient") &&
	       fg_case_decide(c, FG_DO_REVIEW, "unproved",
			      "None of its failures has been followed by a pass.");
}

enum {
	ISSUE = 1 << FG_DO_ISSUE,
	QUARANTINE = 1 << FG_DO_QUARANTINE,
	RELEASE = 1 << FG_DO_RELEASE,
	ANY = (1 << FG_ACTIONS) - 1,
};

static const struct {
	bool (*fires)(struct fg_case *);
	int actions;
} checks[] = {
	{ ignored, ANY },
	{ never_quarantined, QUARANTINE },
	{ closed_by_a_person, ISSUE | QUARANTINE | RELEASE },
	{ removed_by_a_person, QUARANTINE },
	{ already_reported, ISSUE },
	{ already_proposed, QUARANTINE | RELEASE },
	{ nothing_new, ISSUE | QUARANTINE },
	{ stale, ANY & ~(1 << FG_DO_NOTHING) },
	{ would_be_released, QUARANTINE },
	{ too_few_runs, ISSUE | QUARANTINE },
	{ too_unsure, ISSUE | QUARANTINE },
	{ too_few_failures, QUARANTINE },
	{ on_a_streak, QUARANTINE },
	{ mostly_failing, QUARANTINE },
	{ has_an_open_break, QUARANTINE },
	{ no_flaky_signature, QUARANTINE },
	{ names_a_secret, QUARANTINE },
};

void fg_gate_check(struct fg_case *c)
{
	for (size_t i = 0; i < FG_LENGTH(checks); i++)
		if (checks[i].actions & 1 << c->action && checks[i].fires(c))
			return;
}
