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

/*
 * The reasons, each with its name in records, and whether it forbids a quarantine. For one that
 * does, fg-act withdraws a pull request that is already open. One that only says "not yet", or
 * "already done", must leave it open.
 */
/* clang-format off */
#define FG_EACH_REASON(X) \
	/* What a test's evidence calls for. */ \
	X(FG_REASON_GONE, "gone", false) \
	X(FG_REASON_BREAK, "break", false) \
	X(FG_REASON_QUARANTINED_BREAK, "quarantined-break", false) \
	X(FG_REASON_QUARANTINED_STREAK, "quarantined-streak", false) \
	X(FG_REASON_NEW_FAILURE, "new-failure", false) \
	X(FG_REASON_CLEAN, "clean", false) \
	X(FG_REASON_FIXED, "fixed", false) \
	X(FG_REASON_CLOSE_RUNS, "close-runs", false) \
	X(FG_REASON_SETTLED, "settled", false) \
	X(FG_REASON_WITHDRAWN, "withdrawn", false) \
	X(FG_REASON_FLAKE, "flake", false) \
	X(FG_REASON_RELAPSE, "relapse", false) \
	X(FG_REASON_NEW_CELLS, "new-cells", false) \
	X(FG_REASON_NEW_SIGNATURE, "new-signature", false) \
	X(FG_REASON_EXACT_SIGNATURES, "exact-signatures", false) \
	X(FG_REASON_CELLS_GONE, "cells-gone", false) \
	X(FG_REASON_ALREADY_QUARANTINED, "already-quarantined", false) \
	X(FG_REASON_RELEASE_RUNS, "release-runs", false) \
	X(FG_REASON_RELEASE_CHANCE, "release-chance", false) \
	X(FG_REASON_PASSING, "passing", false) \
	X(FG_REASON_PENDING, "pending", false) \
	X(FG_REASON_UNCLEAR, "unclear", false) \
	/* What turns an action down. */ \
	X(FG_REASON_IGNORE, "ignore", true) \
	X(FG_REASON_NEVER_QUARANTINE, "never-quarantine", true) \
	X(FG_REASON_CLOSED_BY_HUMAN, "closed-by-human", false) \
	X(FG_REASON_REMOVED_BY_HUMAN, "removed-by-human", false) \
	X(FG_REASON_ALREADY_REPORTED, "already-reported", false) \
	X(FG_REASON_ALREADY_PROPOSED, "already-proposed", false) \
	X(FG_REASON_NO_NEW_FAILURE, "no-new-failure", false) \
	X(FG_REASON_STALE, "stale", false) \
	X(FG_REASON_QUIET, "quiet", false) \
	X(FG_REASON_MIN_RUNS, "min-runs", false) \
	X(FG_REASON_MIN_CONFIDENCE, "min-confidence", false) \
	X(FG_REASON_MIN_FAILURES, "min-failures", false) \
	X(FG_REASON_FAILING_STREAK, "failing-streak", false) \
	X(FG_REASON_MOSTLY_FAILING, "mostly-failing", false) \
	X(FG_REASON_OPEN_BREAK, "open-break", false) \
	X(FG_REASON_UNPROVED, "unproved", false) \
	X(FG_REASON_SECRET_IN_ID, "secret-in-id", false) \
	X(FG_REASON_SHARED_TICKET, "shared-ticket", false) \
	X(FG_REASON_MAX_ACTIONS, "max-actions", false) \
	X(FG_REASON_MAX_OPEN, "max-open", false) \
	X(FG_REASON_MODEL_HOLD, "model-hold", false) \
	X(FG_REASON_CHANGED, "changed", false) \
	/* For the records of fg-screen. */ \
	X(FG_REASON_SCREENED, "screened", false) \
	X(FG_REASON_SCREENED_NEWS, "screened-news", false) \
	X(FG_REASON_SCREENED_AGAIN, "screened-again", false) \
	X(FG_REASON_SCREENED_PASS, "screened-pass", false) \
	X(FG_REASON_SCREENED_RELAPSE, "screened-relapse", false) \
	X(FG_REASON_SCREENED_CLEAN, "screened-clean", false) \
	X(FG_REASON_AUTHORS_CHANGE, "authors-change", false) \
	X(FG_REASON_FORK, "fork", false) \
	X(FG_REASON_NOT_A_FLAKE, "not-a-flake", false) \
	X(FG_REASON_EARLIER_RUN, "earlier-run", false) \
	X(FG_REASON_HISTORY_FIRST, "history-first", false) \
	/* For the records of logs. */ \
	X(FG_REASON_LOG_FLAKE, "log-flake", false) \
	X(FG_REASON_LOG_RELAPSE, "log-relapse", false) \
	X(FG_REASON_LOG_AGAIN, "log-again", false) \
	X(FG_REASON_LOG_HANDED_OVER, "log-handed-over", false) \
	X(FG_REASON_LOG_SILENT, "log-silent", false) \
	X(FG_REASON_CODE_ERROR, "code-error", false) \
	X(FG_REASON_UNKNOWN_CAUSE, "unknown-cause", false) \
	X(FG_REASON_TEST_TICKET, "test-ticket", false)

#define FG_REASON_CONSTANT(constant, name, forbids_quarantine) constant,
enum fg_reason { FG_NO_REASON, FG_EACH_REASON(FG_REASON_CONSTANT) FG_REASONS };
/* clang-format on */

/* The names used in records. Both lists end with NULL, and the name of FG_NO_REASON is "". */
extern const char *const fg_action_names[FG_ACTIONS + 1], *const fg_reason_names[FG_REASONS + 1];

bool fg_action_writes(enum fg_action action);
bool fg_reason_forbids_quarantine(enum fg_reason reason);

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
