/* The life cycle: what a test's evidence calls for, given where it stands. The first rule wins. */
#include "base/number.h"
#include "gate/case.h"
#include "tickets/screen_ticket.h"

static bool gone(struct fg_case *c)
{
	const char *successor = fg_json_text(c->record, "successor");

	if (!fg_json_flag(c->record, "gone"))
		return false;
	if (!c->listed && !c->tickets.open[FG_TICKET_ISSUE])
		return fg_case_decide(c, FG_DO_NOTHING, "stale", "It no longer runs.");
	fg_case_decide(c, FG_DO_REVIEW, "gone",
		       "It no longer runs, which proves nothing; if it was deleted, %s.",
		       c->listed ? "remove its quarantine line" : "close its ticket");
	if (*successor)
		fg_buf_addf(&c->text, " It may now be called %s.", successor);
	return true;
}

static bool broken(struct fg_case *c)
{
	if (!fg_case_is_break(c))
		return false;
	c->on_verdict = true;
	if (c->listed)
		return fg_case_decide(c, FG_DO_ISSUE, "quarantined-break",
				      "It is quarantined as a flake, but now it is really broken.");
	return fg_case_decide(c, FG_DO_ISSUE, "break",
			      "It is a real break, which needs a fix and not a quarantine.");
}

/* Whatever the verdict: the list may be excusing these failures, so nobody else will notice. */
static bool failing_in_quarantine(struct fg_case *c)
{
	long runs = fg_json_count(c->record, "streak.runs");

	return c->listed && runs > 0 && runs >= c->settings->max_streak &&
	       fg_case_decide(c, FG_DO_ISSUE, "quarantined-streak",
			      "It is quarantined as a flake, but has failed %ld runs in a row.",
			      runs);
}

static bool failing_in_a_new_way(struct fg_case *c)
{
	const cJSON *signature =
		c->listed ? fg_proposal_new_failure(&c->gate->list, c->record) : NULL;

	return signature &&
	       fg_case_decide(
		       c, FG_DO_ISSUE, "new-failure",
		       "It failed %ld recent runs in a way that its quarantine does not cover (signature %s).",
		       fg_json_count(signature, "recent_runs"),
		       fg_json_text(signature, "signature"));
}

/* While the verdict is still a flake, the next failure would put it straight back. */
static bool proved_clean(struct fg_case *c)
{
	if (!c->listed || fg_case_is_flake(c))
		return false;
	struct fg_clean clean = fg_case_clean_in_lines(c);

	return clean.convincing &&
	       fg_case_decide(
		       c, FG_DO_RELEASE, "clean",
		       "It has passed %ld runs in a row (%ld executions), which its old rate of %s would give less than %s of the time.",
		       clean.runs, clean.executions, fg_percent(clean.rate).text,
		       fg_percent(c->settings->release_chance).text);
}

static bool fixed(struct fg_case *c)
{
	const struct fg_ticket *issue = c->tickets.open[FG_TICKET_ISSUE];

	if (!issue || (fg_ticket_reason_is_break(issue->marker.reason) && !fg_case_is_well(c)))
		return false;
	long runs = fg_case_clean(c, NULL).runs;

	if (runs < c->settings->close_runs)
		return !c->listed && fg_case_is_well(c) &&
		       fg_case_decide(
			       c, FG_DO_NOTHING, "close-runs",
			       "Its ticket stays open: it has passed %ld of the %ld runs in a row that close it.",
			       runs, c->settings->close_runs);
	if (fg_ticket_reason_is_break(issue->marker.reason))
		return fg_case_decide(c, FG_DO_CLOSE, "fixed",
				      "The break is over: it has passed %ld runs in a row.", runs);
	/* A failure that has proved flaky goes on the line before its ticket closes. */
	return !(c->proposal.new_signatures && fg_case_is_flake(c)) &&
	       fg_case_decide(c, FG_DO_CLOSE, "settled",
			      "Its new kind of failure has stopped, or has proved flaky too.");
}

static bool no_longer_needed(struct fg_case *c)
{
	/* The history may not hold the flakes that a screen's ticket tells of. */
	return !c->listed && fg_case_is_well(c) &&
	       !fg_screen_ticket_find(&c->tickets, false).screen_only &&
	       (c->tickets.open[FG_TICKET_QUARANTINE] || c->tickets.open[FG_TICKET_TRACKING]) &&
	       fg_case_clean(c, &c->proposal.line).convincing &&
	       fg_case_decide(c, FG_DO_CLOSE, "withdrawn",
			      "It recovered without being quarantined.");
}

static bool flaky(struct fg_case *c)
{
	long cells = c->proposal.new_cells, signatures = c->proposal.new_signatures;

	if (!fg_case_is_flake(c) || (c->listed && !cells && !signatures))
		return false;
	c->on_verdict = true;
	if (cells)
		return fg_case_decide(
			c, FG_DO_QUARANTINE, "new-cells",
			"It is flaky in %ld cell%s that its quarantine line does not cover.", cells,
			fg_plural(cells));
	if (signatures)
		return fg_case_decide(
			c, FG_DO_QUARANTINE, "new-signature",
			"It has proved flaky in %ld more way%s than its quarantine line lists.",
			signatures, fg_plural(signatures));
	if (c->tickets.released)
		return fg_case_decide(c, FG_DO_QUARANTINE, "relapse",
				      "It has failed again since its release.");
	return fg_case_decide(c, FG_DO_QUARANTINE, "flake",
			      "It fails now and then%s, with no sign of a real break.",
			      c->proposal.line.cells.count ? " in some cells" : "");
}

/* Nothing is at stake but the line's wording, so every other rule for a flake comes first. */
static bool loosely_listed(struct fg_case *c)
{
	if (!fg_case_is_flake(c) || !c->proposal.narrows)
		return false;
	c->on_verdict = c->only_narrows = true;
	return fg_case_decide(
		c, FG_DO_QUARANTINE, FG_REASON_NARROW,
		"Its quarantine line covers more than the failures that were seen, and can name just those.");
}

static bool waiting_for_release(struct fg_case *c)
{
	if (!c->listed)
		return false;
	struct fg_clean clean = fg_case_clean_in_lines(c);

	if (clean.no_cells)
		return fg_case_decide(
			c, FG_DO_REVIEW, "cells-gone",
			"It no longer runs in any cell that its quarantine line names; edit or remove the line.");
	if (!fg_case_is_well(c))
		return fg_case_decide(c, FG_DO_NOTHING, "already-quarantined",
				      "It is already quarantined.");
	if (clean.runs < c->settings->release_runs)
		return fg_case_decide(
			c, FG_DO_NOTHING, "release-runs",
			"It stays quarantined: it has passed %ld of the %ld runs in a row that a release needs.",
			clean.runs, c->settings->release_runs);
	return fg_case_decide(
		c, FG_DO_NOTHING, "release-chance",
		"It stays quarantined: its old rate of %s would give these %ld clean executions %s of the time%s.",
		fg_percent(clean.rate).text, clean.executions, fg_percent(clean.chance).text,
		c->tickets.releases ? ", and it has relapsed before" : "");
}

static bool well(struct fg_case *c)
{
	return fg_case_is_well(c) && fg_case_decide(c, FG_DO_NOTHING, "passing",
						    "It passes, and nothing is left to undo.");
}

/* One outage would otherwise put hundreds of tests up for review until the next run. */
static bool maybe_an_outage(struct fg_case *c)
{
	return fg_json_count(c->record, "counted.pending") &&
	       fg_case_decide(
		       c, FG_DO_NOTHING, "pending",
		       "It has just failed together with many others; the next runs will say why.");
}

static bool unclear(struct fg_case *c)
{
	return fg_case_decide(c, FG_DO_REVIEW, "unclear", "The evidence does not say what to do.");
}

void fg_gate_propose(struct fg_case *c)
{
	static bool (*const rules[])(struct fg_case *) = {
		gone,
		broken,
		failing_in_quarantine,
		failing_in_a_new_way,
		proved_clean,
		fixed,
		no_longer_needed,
		flaky,
		loosely_listed,
		waiting_for_release,
		well,
		maybe_an_outage,
		unclear,
	};

	for (size_t i = 0; i < FG_LENGTH(rules) && !rules[i](c); i++)
		continue;
}
