#include "records/decision.h"

const char *const fg_action_names[FG_ACTIONS + 1] = {
	[FG_ACTION_NONE] = "none",	 [FG_ACTION_REVIEW] = "review",
	[FG_ACTION_ISSUE] = "issue",	 [FG_ACTION_QUARANTINE] = "quarantine",
	[FG_ACTION_RELEASE] = "release", [FG_ACTION_CLOSE] = "close",
};

const char *const fg_reason_names[FG_REASONS + 1] = {
	[FG_NO_REASON] = "",
	[FG_REASON_GONE] = "gone",
	[FG_REASON_BREAK] = "break",
	[FG_REASON_QUARANTINED_BREAK] = "quarantined-break",
	[FG_REASON_QUARANTINED_STREAK] = "quarantined-streak",
	[FG_REASON_NEW_FAILURE] = "new-failure",
	[FG_REASON_CLEAN] = "clean",
	[FG_REASON_FIXED] = "fixed",
	[FG_REASON_CLOSE_RUNS] = "close-runs",
	[FG_REASON_SETTLED] = "settled",
	[FG_REASON_WITHDRAWN] = "withdrawn",
	[FG_REASON_FLAKE] = "flake",
	[FG_REASON_RELAPSE] = "relapse",
	[FG_REASON_NEW_CELLS] = "new-cells",
	[FG_REASON_NEW_SIGNATURE] = "new-signature",
	[FG_REASON_EXACT_SIGNATURES] = "exact-signatures",
	[FG_REASON_CELLS_GONE] = "cells-gone",
	[FG_REASON_ALREADY_QUARANTINED] = "already-quarantined",
	[FG_REASON_RELEASE_RUNS] = "release-runs",
	[FG_REASON_RELEASE_CHANCE] = "release-chance",
	[FG_REASON_PASSING] = "passing",
	[FG_REASON_PENDING] = "pending",
	[FG_REASON_UNCLEAR] = "unclear",
	[FG_REASON_IGNORE] = "ignore",
	[FG_REASON_NEVER_QUARANTINE] = "never-quarantine",
	[FG_REASON_CLOSED_BY_HUMAN] = "closed-by-human",
	[FG_REASON_REMOVED_BY_HUMAN] = "removed-by-human",
	[FG_REASON_ALREADY_REPORTED] = "already-reported",
	[FG_REASON_ALREADY_PROPOSED] = "already-proposed",
	[FG_REASON_NO_NEW_FAILURE] = "no-new-failure",
	[FG_REASON_STALE] = "stale",
	[FG_REASON_QUIET] = "quiet",
	[FG_REASON_MIN_RUNS] = "min-runs",
	[FG_REASON_MIN_CONFIDENCE] = "min-confidence",
	[FG_REASON_MIN_FAILURES] = "min-failures",
	[FG_REASON_FAILING_STREAK] = "failing-streak",
	[FG_REASON_MOSTLY_FAILING] = "mostly-failing",
	[FG_REASON_OPEN_BREAK] = "open-break",
	[FG_REASON_UNPROVED] = "unproved",
	[FG_REASON_SECRET_IN_ID] = "secret-in-id",
	[FG_REASON_SHARED_TICKET] = "shared-ticket",
	[FG_REASON_MAX_ACTIONS] = "max-actions",
	[FG_REASON_MAX_OPEN] = "max-open",
	[FG_REASON_MODEL_HOLD] = "model-hold",
	[FG_REASON_CHANGED] = "changed",
	[FG_REASON_SCREENED] = "screened",
	[FG_REASON_SCREENED_NEWS] = "screened-news",
	[FG_REASON_SCREENED_AGAIN] = "screened-again",
	[FG_REASON_SCREENED_PASS] = "screened-pass",
	[FG_REASON_SCREENED_RELAPSE] = "screened-relapse",
	[FG_REASON_SCREENED_CLEAN] = "screened-clean",
	[FG_REASON_AUTHORS_CHANGE] = "authors-change",
	[FG_REASON_FORK] = "fork",
	[FG_REASON_NOT_A_FLAKE] = "not-a-flake",
	[FG_REASON_EARLIER_RUN] = "earlier-run",
	[FG_REASON_HISTORY_FIRST] = "history-first",
	[FG_REASON_LOG_FLAKE] = "log-flake",
	[FG_REASON_LOG_RELAPSE] = "log-relapse",
	[FG_REASON_LOG_AGAIN] = "log-again",
	[FG_REASON_LOG_HANDED_OVER] = "log-handed-over",
	[FG_REASON_LOG_SILENT] = "log-silent",
	[FG_REASON_CODE_ERROR] = "code-error",
	[FG_REASON_UNKNOWN_CAUSE] = "unknown-cause",
	[FG_REASON_TEST_TICKET] = "test-ticket",
};

bool fg_action_writes(enum fg_action action)
{
	return action >= FG_ACTION_ISSUE && action < FG_ACTIONS;
}

/* clang-format off */
static const struct fg_schema progress_schema = FG_SCHEMA(
	struct fg_release_progress,
	{ FG_KEY(struct fg_release_progress, since, TIME, OPTIONAL) },
	{ FG_KEY(struct fg_release_progress, clean_runs, COUNT, ALWAYS) },
	{ FG_KEY(struct fg_release_progress, needed_runs, COUNT, ALWAYS) });

const struct fg_schema fg_decision_schema = FG_SCHEMA(
	struct fg_decision,
	{ FG_KEY_HAS(struct fg_decision, action, ENUM), .names = fg_action_names },
	{ FG_KEY(struct fg_decision, reason, ENUM, OPTIONAL), .names = fg_reason_names,
	  .any_name = true },
	{ FG_KEY(struct fg_decision, reason_text, TEXT, OPTIONAL) },
	{ FG_KEY(struct fg_decision, wanted, ENUM, OPTIONAL), .names = fg_action_names },
	{ FG_KEY(struct fg_decision, quarantined, FLAG, OPTIONAL) },
	{ FG_KEY_HAS(struct fg_decision, quarantine, OBJECT), .schema = &progress_schema });
/* clang-format on */

const char *fg_decision_read(struct fg_decision *decision, const cJSON *record, bool required,
			     struct fg_arena *arena)
{
	const char *error = fg_schema_read(&fg_decision_schema, record, decision, arena);

	if (!error && required && !decision->has_action)
		return "this record has no 'action'; it should come from fg-gate";
	return error;
}
