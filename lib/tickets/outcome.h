/*
 * Outcomes: what came of one of the gate's decisions. fg-act prints one on each record, and the
 * ledger stores them. fg-act(1) and flakeguard-ledger(5) say what each means.
 */
#ifndef FG_TICKETS_OUTCOME_H
#define FG_TICKETS_OUTCOME_H

enum fg_outcome {
	/* Nothing was written. */
	FG_OUTCOME_NONE,
	FG_OUTCOME_UNCHANGED,
	FG_OUTCOME_DRY_RUN,
	FG_OUTCOME_PENDING,
	FG_OUTCOME_FAILED,

	/* A ticket was opened. Which word is used depends on its type. */
	FG_OUTCOME_REPORTED,
	FG_OUTCOME_TRACKED,
	FG_OUTCOME_PROPOSED,
	FG_OUTCOME_QUEUED,
	FG_OUTCOME_POSTED,

	/* A ticket was changed. */
	FG_OUTCOME_REFRESHED,
	FG_OUTCOME_COMMENTED,
	FG_OUTCOME_REOPENED,

	/* A ticket ended. */
	FG_OUTCOME_CLOSED,
	FG_OUTCOME_WITHDRAWN,
	FG_OUTCOME_MERGED,
	FG_OUTCOME_CLOSED_BY_HUMAN,
	FG_OUTCOME_LOST,

	/* fg-act --local edited the quarantine list. */
	FG_OUTCOME_QUARANTINED,
	FG_OUTCOME_UPDATED,
	FG_OUTCOME_RELEASED,

	FG_OUTCOME_UNKNOWN /* a word in the ledger that this release does not know */
};

const char *fg_outcome_name(enum fg_outcome outcome);
enum fg_outcome fg_outcome_named(const char *name);

#endif
