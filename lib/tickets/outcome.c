#include "tickets/outcome.h"

#include "base/text.h"

static const char *const names[] = {
	[FG_OUTCOME_NONE] = "none",
	[FG_OUTCOME_UNCHANGED] = "unchanged",
	[FG_OUTCOME_DRY_RUN] = "dry_run",
	[FG_OUTCOME_PENDING] = "pending",
	[FG_OUTCOME_FAILED] = "failed",
	[FG_OUTCOME_REPORTED] = "reported",
	[FG_OUTCOME_TRACKED] = "tracked",
	[FG_OUTCOME_PROPOSED] = "proposed",
	[FG_OUTCOME_QUEUED] = "queued",
	[FG_OUTCOME_POSTED] = "posted",
	[FG_OUTCOME_REFRESHED] = "refreshed",
	[FG_OUTCOME_COMMENTED] = "commented",
	[FG_OUTCOME_REOPENED] = "reopened",
	[FG_OUTCOME_CLOSED] = "closed",
	[FG_OUTCOME_WITHDRAWN] = "withdrawn",
	[FG_OUTCOME_MERGED] = "merged",
	[FG_OUTCOME_CLOSED_BY_HUMAN] = "closed_by_human",
	[FG_OUTCOME_LOST] = "lost",
	[FG_OUTCOME_QUARANTINED] = "quarantined",
	[FG_OUTCOME_UPDATED] = "updated",
	[FG_OUTCOME_RELEASED] = "released",
	[FG_OUTCOME_UNKNOWN] = "unknown",
};

const char *fg_outcome_name(enum fg_outcome outcome)
{
	return names[outcome];
}

enum fg_outcome fg_outcome_named(const char *name)
{
	enum fg_outcome outcome = 0;

	while (outcome < FG_OUTCOME_UNKNOWN && !fg_equal(name, names[outcome]))
		outcome++;
	return outcome;
}
