#include "records/decision.h"

const char *const fg_action_names[FG_ACTIONS + 1] = {
	[FG_ACTION_NONE] = "none",	 [FG_ACTION_REVIEW] = "review",
	[FG_ACTION_ISSUE] = "issue",	 [FG_ACTION_QUARANTINE] = "quarantine",
	[FG_ACTION_RELEASE] = "release", [FG_ACTION_CLOSE] = "close",
};

#define NAME(constant, name, forbids_quarantine) name,
#define FORBIDS(constant, name, forbids_quarantine) forbids_quarantine,

const char *const fg_reason_names[FG_REASONS + 1] = { "", FG_EACH_REASON(NAME) };

bool fg_reason_forbids_quarantine(enum fg_reason reason)
{
	static const bool forbids[FG_REASONS] = { false, FG_EACH_REASON(FORBIDS) };

	return forbids[reason];
}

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
