/*
 * The decision that fg-gate adds to the record of a test or a log: an action, and the rule that
 * chose it. fg-act carries decisions out, and the reports display them. fg-gate(1) lists the rules.
 */
#ifndef FG_RECORDS_DECISION_H
#define FG_RECORDS_DECISION_H

#include "records/schema.h"

/* The first two change nothing. Each of the others writes to a tracker or the quarantine list. */
enum fg_action {
	FG_ACTION_NONE,
	FG_ACTION_REVIEW,
	FG_ACTION_ISSUE,
	FG_ACTION_QUARANTINE,
	FG_ACTION_RELEASE,
	FG_ACTION_CLOSE,
	FG_ACTIONS
};

enum fg_reason {
	FG_NO_REASON,

	/* What a test's evidence calls for. */
	FG_REASON_GONE,
	FG_REASON_BREAK,
	FG_REASON_QUARANTINED_BREAK,
	FG_REASON_QUARANTINED_STREAK,
	FG_REASON_NEW_FAILURE,
	FG_REASON_CLEAN,
	FG_REASON_FIXED,
	FG_REASON_CLOSE_RUNS,
	FG_REASON_SETTLED,
	FG_REASON_WITHDRAWN,
	FG_REASON_FLAKE,
	FG_REASON_RELAPSE,
	FG_REASON_NEW_CELLS,
	FG_REASON_NEW_SIGNATURE,
	FG_REASON_EXACT_SIGNATURES,
	FG_REASON_CELLS_GONE,
	FG_REASON_ALREADY_QUARANTINED,
	FG_REASON_RELEASE_RUNS,
	FG_REASON_RELEASE_CHANCE,
	FG_REASON_PASSING,
	FG_REASON_PENDING,
	FG_REASON_UNCLEAR,

	/* What turns an action down. */
	FG_REASON_IGNORE,
	FG_REASON_NEVER_QUARANTINE,
	FG_REASON_CLOSED_BY_HUMAN,
	FG_REASON_REMOVED_BY_HUMAN,
	FG_REASON_ALREADY_REPORTED,
	FG_REASON_ALREADY_PROPOSED,
	FG_REASON_NO_NEW_FAILURE,
	FG_REASON_STALE,
	FG_REASON_QUIET,
	FG_REASON_MIN_RUNS,
	FG_REASON_MIN_CONFIDENCE,
	FG_REASON_MIN_FAILURES,
	FG_REASON_FAILING_STREAK,
	FG_REASON_MOSTLY_FAILING,
	FG_REASON_OPEN_BREAK,
	FG_REASON_UNPROVED,
	FG_REASON_SECRET_IN_ID,
	FG_REASON_SHARED_TICKET,
	FG_REASON_MAX_ACTIONS,
	FG_REASON_MAX_OPEN,
	FG_REASON_MODEL_HOLD,
	FG_REASON_CHANGED,

	/* For the records of fg-screen. */
	FG_REASON_SCREENED,
	FG_REASON_SCREENED_NEWS,
	FG_REASON_SCREENED_AGAIN,
	FG_REASON_SCREENED_PASS,
	FG_REASON_SCREENED_RELAPSE,
	FG_REASON_SCREENED_CLEAN,
	FG_REASON_AUTHORS_CHANGE,
	FG_REASON_FORK,
	FG_REASON_NOT_A_FLAKE,
	FG_REASON_EARLIER_RUN,
	FG_REASON_HISTORY_FIRST,

	/* For the records of logs. */
	FG_REASON_LOG_FLAKE,
	FG_REASON_LOG_RELAPSE,
	FG_REASON_LOG_AGAIN,
	FG_REASON_LOG_HANDED_OVER,
	FG_REASON_LOG_SILENT,
	FG_REASON_CODE_ERROR,
	FG_REASON_UNKNOWN_CAUSE,
	FG_REASON_TEST_TICKET,

	FG_REASONS
};

/* The names used in records. Both lists end with NULL, and the name of FG_NO_REASON is "". */
extern const char *const fg_action_names[FG_ACTIONS + 1], *const fg_reason_names[FG_REASONS + 1];

bool fg_action_writes(enum fg_action action);

/* How far a quarantined test is from its release. */
struct fg_release_progress {
	fg_time since;
	long clean_runs, needed_runs;
};

struct fg_decision {
	bool has_action; /* false until the record has been through the gate */
	enum fg_action action;
	enum fg_reason reason; /* FG_NO_REASON too if a person wrote one of their own */
	const char *reason_text;
	enum fg_action wanted; /* the action that a rule turned down, if any */
	bool quarantined;
	bool has_quarantine;
	struct fg_release_progress quarantine;
};

/* Its keys stand at the top level of a record. */
extern const struct fg_schema fg_decision_schema;

/* Like fg_schema_read(). If `required`, a record with no action is an error too. */
const char *fg_decision_read(struct fg_decision *decision, const cJSON *record, bool required,
			     struct fg_arena *arena);

#endif
