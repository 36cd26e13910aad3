/*
 * The rules that propose an action from a test's evidence and from where it stands. Each returns
 * true if it has decided. They are tried in the order of the table at the end of this file.
 */
#include "tickets/rules.h"
#include "base/number.h"
#include "gate/evidence.h"
#include "gate/release.h"
#include "gate/steps.h"
#include "tickets/screen_ticket.h"

static bool gone(struct fg_candidate *c)
{
	const char *successor = c->test->successor;

	if (!c->test->gone)
		return false;
	if (!c->listed && !c->tickets.open[FG_TICKET_ISSUE])
		return fg_candidate_decide(c, FG_ACTION_NONE, FG_REASON_STALE,
					   "It no longer runs.");
	fg_candidate_decide(c, FG_ACTION_REVIEW, FG_REASON_GONE,
			    "It no longer runs, which proves nothing; if it was deleted, %s.",
			    c->listed ? "remove its quarantine line" : "close its ticket");
	if (*successor)
		fg_buf_addf(&c->reason_text, " It may now be called %s.", successor);
	return true;
}

static bool broken(struct fg_candidate *c)
{
	if (!fg_gate_is_break(c->test))
		return false;
	c->rests_on_verdict = true;
	if (c->listed)
		return fg_candidate_decide(
			c, FG_ACTION_ISSUE, FG_REASON_QUARANTINED_BREAK,
			"It is quarantined as a flake, but now it is really broken.");
	return fg_candidate_decide(c, FG_ACTION_ISSUE, FG_REASON_BREAK,
				   "It is a real break, which needs a fix and not a quarantine.");
}

/* This ignores the verdict, because the list is excusing these failures and nobody will notice. */
static bool failing_in_quarantine(struct fg_candidate *c)
{
	long runs = c->test->streak.runs;

	return c->listed && runs > 0 && runs >= c->settings->max_streak &&
	       fg_candidate_decide(
		       c, FG_ACTION_ISSUE, FG_REASON_QUARANTINED_STREAK,
		       "It is quarantined as a flake, but has failed %ld runs in a row.", runs);
}

static bool failing_in_a_new_way(struct fg_candidate *c)
{
	const struct fg_record_signature *signature =
		c->listed ? fg_proposal_new_failure(&c->gate->list, c->test) : NULL;

	return signature &&
	       fg_candidate_decide(
		       c, FG_ACTION_ISSUE, FG_REASON_NEW_FAILURE,
		       "It failed %ld recent runs in a way that its quarantine does not cover (signature %s).",
		       signature->recent_runs, signature->signature);
}

/* A test that is still judged a flake is not released: one failure would quarantine it again. */
static bool ready_for_release(struct fg_candidate *c)
{
	if (!c->listed || fg_gate_is_flake(c->test))
		return false;
	struct fg_clean_streak clean = fg_clean_streak_of_listed(c);

	return clean.is_enough &&
	       fg_candidate_decide(
		       c, FG_ACTION_RELEASE, FG_REASON_CLEAN,
		       "It has passed %ld runs in a row (%ld executions), which its old rate of %s would give less than %s of the time.",
		       clean.runs, clean.executions, fg_percent(clean.rate).text,
		       fg_percent(c->settings->release_chance).text);
}

/* Closes an issue, which is either about a break or about a quarantined test's new failure. */
static bool fixed(struct fg_candidate *c)
{
	const struct fg_ticket *issue = c->tickets.open[FG_TICKET_ISSUE];
	bool was_break = issue && fg_ticket_is_about_break(issue);
	bool passes = fg_verdict_is_passing(c->test->verdict);

	if (!issue || (was_break && !passes))
		return false;
	long runs = fg_clean_streak_in(c, NULL).runs;

	if (runs < c->settings->close_runs)
		return !c->listed && passes &&
		       fg_candidate_decide(
			       c, FG_ACTION_NONE, FG_REASON_CLOSE_RUNS,
			       "Its ticket stays open: it has passed %ld of the %ld runs in a row that close it.",
			       runs, c->settings->close_runs);
	if (was_break)
		return fg_candidate_decide(c, FG_ACTION_CLOSE, FG_REASON_FIXED,
					   "The break is over: it has passed %ld runs in a row.",
					   runs);
	/* A failure that has proved flaky goes on the line before its ticket closes. */
	return !(c->proposal.new_signatures && fg_gate_is_flake(c->test)) &&
	       fg_candidate_decide(c, FG_ACTION_CLOSE, FG_REASON_SETTLED,
				   "Its new kind of failure has stopped, or has proved flaky too.");
}

static bool no_longer_needed(struct fg_candidate *c)
{
	/* A ticket from the screen stays, since the history may not hold the flakes behind it. */
	return !c->listed && fg_verdict_is_passing(c->test->verdict) &&
	       !fg_screen_ticket_find(&c->tickets, false).screen_only &&
	       (c->tickets.open[FG_TICKET_QUARANTINE] || c->tickets.open[FG_TICKET_TRACKING]) &&
	       fg_clean_streak_in(c, &c->proposal.line).is_enough &&
	       fg_candidate_decide(c, FG_ACTION_CLOSE, FG_REASON_WITHDRAWN,
				   "It recovered without being quarantined.");
}

static bool flaky(struct fg_candidate *c)
{
	long cells = c->proposal.new_cells, signatures = c->proposal.new_signatures;

	if (!fg_gate_is_flake(c->test) || (c->listed && !cells && !signatures))
		return false;
	c->rests_on_verdict = true;
	if (cells)
		return fg_candidate_decide(
			c, FG_ACTION_QUARANTINE, FG_REASON_NEW_CELLS,
			"It is flaky in %ld cell%s that its quarantine line does not cover.", cells,
			fg_plural(cells));
	if (signatures)
		return fg_candidate_decide(
			c, FG_ACTION_QUARANTINE, FG_REASON_NEW_SIGNATURE,
			"It has proved flaky in %ld more way%s than its quarantine line lists.",
			signatures, fg_plural(signatures));
	if (c->tickets.released)
		return fg_candidate_decide(c, FG_ACTION_QUARANTINE, FG_REASON_RELAPSE,
					   "It has failed again since its release.");
	return fg_candidate_decide(c, FG_ACTION_QUARANTINE, FG_REASON_FLAKE,
				   "It fails now and then%s, with no sign of a real break.",
				   c->proposal.line.cells.count ? " in some cells" : "");
}

/* This only tidies the line, so every other rule for a flake comes first. */
static bool line_too_broad(struct fg_candidate *c)
{
	if (!fg_gate_is_flake(c->test) || !c->proposal.narrows)
		return false;
	c->rests_on_verdict = c->only_narrows = true;
	return fg_candidate_decide(
		c, FG_ACTION_QUARANTINE, FG_REASON_EXACT_SIGNATURES,
		"Its quarantine line covers more than the failures that were seen, and can name just those.");
}

static bool waiting_for_release(struct fg_candidate *c)
{
	if (!c->listed)
		return false;
	struct fg_clean_streak clean = fg_clean_streak_of_listed(c);

	if (clean.cells_gone)
		return fg_candidate_decide(
			c, FG_ACTION_REVIEW, FG_REASON_CELLS_GONE,
			"It no longer runs in any cell that its quarantine line names; edit or remove the line.");
	if (!fg_verdict_is_passing(c->test->verdict))
		return fg_candidate_decide(c, FG_ACTION_NONE, FG_REASON_ALREADY_QUARANTINED,
					   "It is already quarantined.");
	if (clean.runs < c->settings->release_runs)
		return fg_candidate_decide(
			c, FG_ACTION_NONE, FG_REASON_RELEASE_RUNS,
			"It stays quarantined: it has passed %ld of the %ld runs in a row that a release needs.",
			clean.runs, c->settings->release_runs);
	return fg_candidate_decide(
		c, FG_ACTION_NONE, FG_REASON_RELEASE_CHANCE,
		"It stays quarantined: its old rate of %s would give these %ld clean executions %s of the time%s.",
		fg_percent(clean.rate).text, clean.executions, fg_percent(clean.chance).text,
		c->tickets.releases ? ", and it has relapsed before" : "");
}

static bool passing(struct fg_candidate *c)
{
	return fg_verdict_is_passing(c->test->verdict) &&
	       fg_candidate_decide(c, FG_ACTION_NONE, FG_REASON_PASSING,
				   "It passes, and nothing is left to undo.");
}

/* One outage would otherwise put hundreds of tests up for review until the next run. */
static bool maybe_an_incident(struct fg_candidate *c)
{
	return c->test->counted.pending &&
	       fg_candidate_decide(
		       c, FG_ACTION_NONE, FG_REASON_PENDING,
		       "It has just failed together with many others; the next runs will say why.");
}

static bool unclear(struct fg_candidate *c)
{
	return fg_candidate_decide(c, FG_ACTION_REVIEW, FG_REASON_UNCLEAR,
				   "The evidence does not say what to do.");
}

static bool (*const rules[])(struct fg_candidate *) = {
	gone,
	broken,
	failing_in_quarantine,
	failing_in_a_new_way,
	ready_for_release,
	fixed,
	no_longer_needed,
	flaky,
	line_too_broad,
	waiting_for_release,
	passing,
	maybe_an_incident,
	unclear,
};

void fg_gate_propose(struct fg_candidate *c)
{
	for (size_t i = 0; i < FG_LENGTH(rules) && !rules[i](c); i++)
		continue;
}
