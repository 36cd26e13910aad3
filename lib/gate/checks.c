/*
 * The safety checks, which can turn a proposed action down. Each returns true if it has done so.
 * The table at the end of this file gives their order, and the actions to which each applies.
 */
#include "base/glob.h"
#include "base/number.h"
#include "gate/evidence.h"
#include "gate/release.h"
#include "gate/steps.h"
#include "records/mainline.h"
#include "secrets/redact.h"
#include "tickets/rules.h"

static bool reports_a_break(const struct fg_candidate *c)
{
	return c->reason != FG_REASON_NEW_FAILURE;
}

/* Ends the sentence with the ticket's id, if it has one. */
static bool cite(struct fg_candidate *c, const struct fg_ticket *ticket)
{
	if (*ticket->id.text)
		fg_buf_addf(&c->reason_text, " (ticket %s)", ticket->id.text);
	fg_buf_addc(&c->reason_text, '.');
	return true;
}

static bool ignored(struct fg_candidate *c)
{
	const char *glob = fg_glob_find(&c->settings->ignore, c->test->test);

	return glob && fg_candidate_decide(c, FG_ACTION_NONE, FG_REASON_IGNORE,
					   "The settings say to ignore %s.", glob);
}

static bool never_quarantined(struct fg_candidate *c)
{
	const char *glob = fg_glob_find(&c->settings->never_quarantine, c->test->test);

	return glob && fg_candidate_decide(c, FG_ACTION_REVIEW, FG_REASON_NEVER_QUARANTINE,
					   "The settings say never to quarantine %s.", glob);
}

/* Secrets of a known shape were redacted from the id. This finds those in our own environment. */
static bool names_a_secret(struct fg_candidate *c)
{
	return fg_holds_credential(c->test->test) &&
	       fg_candidate_decide(c, FG_ACTION_REVIEW, FG_REASON_SECRET_IN_ID,
				   "Its id holds a credential, which a quarantine would commit.");
}

static bool closed_by_a_person(struct fg_candidate *c)
{
	const struct fg_ticket *ticket =
		fg_ticket_refusing(&c->tickets, c->test, c->action, reports_a_break(c));

	return ticket &&
	       fg_candidate_decide(c, FG_ACTION_NONE, FG_REASON_CLOSED_BY_HUMAN,
				   "A person closed this, and that stands") &&
	       cite(c, ticket);
}

static bool removed_by_a_person(struct fg_candidate *c)
{
	return !c->listed && c->tickets.seen_listed &&
	       !fg_ticket_predates_failure(c->tickets.seen_listed, c->test) &&
	       fg_candidate_decide(
		       c, FG_ACTION_NONE, FG_REASON_REMOVED_BY_HUMAN,
		       "A person took it off the quarantine list, and it has not failed since.");
}

static bool already_reported(struct fg_candidate *c)
{
	const struct fg_ticket *issue = c->tickets.open[FG_TICKET_ISSUE];

	return fg_ticket_covers(issue, c->test, reports_a_break(c)) &&
	       fg_candidate_decide(c, FG_ACTION_NONE, FG_REASON_ALREADY_REPORTED,
				   "It has already been reported") &&
	       cite(c, issue);
}

static bool already_proposed(struct fg_candidate *c)
{
	const struct fg_ticket *request =
		c->tickets.open[c->action == FG_ACTION_RELEASE ? FG_TICKET_RELEASE
							       : FG_TICKET_QUARANTINE];

	return request &&
	       fg_candidate_decide(c, FG_ACTION_NONE, FG_REASON_ALREADY_PROPOSED, "A %s is waiting",
				   fg_change_noun_at(request->url)) &&
	       cite(c, request);
}

/* A test that joins a group follows once the group's pull request has been merged. */
static bool group_already_proposed(struct fg_candidate *c)
{
	return !c->listed && c->tickets.group_quarantine &&
	       fg_candidate_decide(c, FG_ACTION_NONE, FG_REASON_ALREADY_PROPOSED,
				   "A %s for its group is waiting",
				   fg_change_noun_at(c->tickets.group_quarantine->url)) &&
	       cite(c, c->tickets.group_quarantine);
}

static bool nothing_new(struct fg_candidate *c)
{
	bool issue = c->action == FG_ACTION_ISSUE;
	const struct fg_ticket *ending = issue	     ? c->tickets.closed_issue
					 : c->listed ? NULL
						     : c->tickets.released;

	return ending && !fg_ticket_predates_failure(ending, c->test) &&
	       fg_candidate_decide(c, FG_ACTION_NONE, FG_REASON_NO_NEW_FAILURE,
				   "It has not failed since %s.",
				   issue ? "its ticket was closed" : "its release");
}

static bool stale(struct fg_candidate *c)
{
	long quiet_days = fg_gate_days_between(c->test->last_failure.time, c->test->as_of);

	if (c->reason == FG_REASON_GONE)
		return false;
	if (fg_gate_is_idle(c->test, c->settings->stale_days))
		return fg_candidate_decide(c, FG_ACTION_NONE, FG_REASON_STALE,
					   "It has not run for %ld days or more.",
					   c->settings->stale_days);
	return c->reason == FG_REASON_UNCLEAR && quiet_days > c->settings->unclear_days &&
	       fg_candidate_decide(c, FG_ACTION_NONE, FG_REASON_STALE,
				   "Its last failure was %ld days ago.", quiet_days);
}

/* It has probably been skipped, renamed or deleted, and if not, its next run lifts this. */
static bool has_stopped_running(struct fg_candidate *c)
{
	return !c->listed && fg_gate_has_stopped(c->test) &&
	       fg_candidate_decide(c, FG_ACTION_NONE, FG_REASON_STALE,
				   "It has not been in the last %ld runs.", c->test->idle.runs);
}

static bool would_be_released(struct fg_candidate *c)
{
	return !c->listed && fg_clean_streak_in(c, &c->proposal.line).is_enough &&
	       fg_candidate_decide(
		       c, FG_ACTION_NONE, FG_REASON_QUIET,
		       "It has passed for so long that a quarantine would be released at once.");
}

static bool too_few_runs(struct fg_candidate *c)
{
	long runs = c->test->runs + c->test->unmerged.runs;

	return c->rests_on_verdict && runs < c->settings->min_runs &&
	       fg_candidate_decide(c, FG_ACTION_REVIEW, FG_REASON_MIN_RUNS,
				   "It has %ld run%s, and acting needs %ld.", runs, fg_plural(runs),
				   c->settings->min_runs);
}

static bool too_unsure(struct fg_candidate *c)
{
	double confidence = c->test->confidence;

	return c->rests_on_verdict && confidence < c->settings->min_confidence &&
	       fg_candidate_decide(c, FG_ACTION_REVIEW, FG_REASON_MIN_CONFIDENCE,
				   "The verdict's confidence is %g, and acting needs %g.",
				   confidence, c->settings->min_confidence);
}

static bool too_few_failures(struct fg_candidate *c)
{
	long failures = fg_gate_failures(c->test);

	return failures < c->settings->min_failures &&
	       fg_candidate_decide(c, FG_ACTION_REVIEW, FG_REASON_MIN_FAILURES,
				   "It has failed in %ld run%s, and a quarantine needs %ld.",
				   failures, fg_plural(failures), c->settings->min_failures);
}

static bool may_be_a_rise(struct fg_candidate *c)
{
	return !c->listed && fg_gate_may_be_rising(c->test) &&
	       fg_candidate_decide(
		       c, FG_ACTION_REVIEW, FG_REASON_MIN_FAILURES,
		       "It has only just begun to fail, and too seldom to tell a flake from a new bug.");
}

static bool on_a_streak(struct fg_candidate *c)
{
	const struct fg_record_streak *streak = &c->test->streak;

	return streak->runs > 0 &&
	       (streak->runs >= c->settings->max_streak ||
		streak->chance < c->settings->streak_chance ||
		fg_gate_streak_may_last(c->test, c->settings->max_streak)) &&
	       fg_candidate_decide(
		       c, FG_ACTION_REVIEW, FG_REASON_FAILING_STREAK,
		       "It is failing now, %ld run%s in a row, so a quarantine could hide a break.",
		       streak->runs, fg_plural(streak->runs));
}

static bool mostly_failing(struct fg_candidate *c)
{
	const struct fg_record_cell *cell = fg_gate_mostly_failing_cell(c->test);

	if (fg_gate_mostly_fails(c->test))
		return fg_candidate_decide(
			c, FG_ACTION_REVIEW, FG_REASON_MOSTLY_FAILING,
			"Of late it fails more than half the time, so a quarantine could hide a break.");
	return cell &&
	       fg_candidate_decide(
		       c, FG_ACTION_REVIEW, FG_REASON_MOSTLY_FAILING,
		       "In %s it failed %ld of its last %ld times, more than half, so a quarantine could hide a break.",
		       cell->cell, cell->recent.failures, cell->recent.executions);
}

/* A break is over only after the passes that would close its issue, whether or not it has one. */
static bool only_just_mended(struct fg_candidate *c)
{
	long runs = c->test->clean.runs;

	return c->test->clean.after_break && runs < c->settings->close_runs &&
	       fg_candidate_decide(
		       c, FG_ACTION_REVIEW, FG_REASON_OPEN_BREAK,
		       "It was broken until %ld run%s ago, so a quarantine could hide a relapse.",
		       runs, fg_plural(runs));
}

static bool has_an_open_break(struct fg_candidate *c)
{
	const struct fg_ticket *issue = c->tickets.open[FG_TICKET_ISSUE];

	return issue && fg_ticket_is_about_break(issue) &&
	       fg_candidate_decide(c, FG_ACTION_REVIEW, FG_REASON_OPEN_BREAK,
				   "It was reported as a break, which is still open") &&
	       cite(c, issue);
}

/* A line with no signature would excuse every failure, even those that no pass ever followed. */
static bool no_flaky_signature(struct fg_candidate *c)
{
	return !c->listed && !c->proposal.line.signatures.count &&
	       fg_candidate_decide(c, FG_ACTION_REVIEW, FG_REASON_UNPROVED,
				   "None of its failures has been followed by a pass.");
}

enum {
	ISSUE = 1 << FG_ACTION_ISSUE,
	QUARANTINE = 1 << FG_ACTION_QUARANTINE,
	RELEASE = 1 << FG_ACTION_RELEASE,
	ANY = (1 << FG_ACTIONS) - 1,
};

static const struct {
	bool (*fires)(struct fg_candidate *);
	int actions;
} checks[] = {
	{ ignored, ANY },
	{ never_quarantined, QUARANTINE },
	{ closed_by_a_person, ISSUE | QUARANTINE | RELEASE },
	{ removed_by_a_person, QUARANTINE },
	{ already_reported, ISSUE },
	{ already_proposed, QUARANTINE | RELEASE },
	{ group_already_proposed, QUARANTINE },
	{ nothing_new, ISSUE | QUARANTINE },
	{ stale, ANY & ~(1 << FG_ACTION_NONE) },
	{ has_stopped_running, QUARANTINE },
	{ would_be_released, QUARANTINE },
	{ too_few_runs, ISSUE | QUARANTINE },
	{ too_unsure, ISSUE | QUARANTINE },
	{ too_few_failures, QUARANTINE },
	{ may_be_a_rise, QUARANTINE },
	{ on_a_streak, QUARANTINE },
	{ mostly_failing, QUARANTINE },
	{ has_an_open_break, QUARANTINE },
	{ only_just_mended, QUARANTINE },
	{ no_flaky_signature, QUARANTINE },
	{ names_a_secret, QUARANTINE },
};

void fg_gate_check(struct fg_candidate *c)
{
	for (size_t i = 0; i < FG_LENGTH(checks); i++)
		if (checks[i].actions & 1 << c->action && checks[i].fires(c))
			return;
}
