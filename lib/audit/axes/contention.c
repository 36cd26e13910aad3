/* The contention axis: does the test fail on busy processors, or beside copies of itself? */
#include "audit/axes/axes.h"

#include <stdlib.h>

enum { COPIES = 3 };

/* Takes ownership of `name`. */
static bool try_part(struct fg_audit *audit, char *name, struct fg_condition variation, long runs,
		     struct fg_axis_finding *finding)
{
	struct fg_audit_condition with = { .name = name, .variation = variation };
	struct fg_audit_condition without = { .name = fg_strdup("alone") };
	bool implicated = fg_audit_try(audit, runs, &with, &without, finding);

	fg_audit_condition_release(&with);
	fg_audit_condition_release(&without);
	return implicated;
}

/* Merges `second` into `first` and releases it. The result is clean only if both are. */
static void join(struct fg_axis_finding *first, struct fg_axis_finding *second)
{
	bool implicated = second->result == FG_AXIS_IMPLICATED;
	char *why =
		implicated ? fg_strdup(second->why) : fg_format("%s %s", first->why, second->why);

	if (implicated || (second->result != FG_AXIS_CLEAN && first->result != FG_AXIS_UNCLEAR)) {
		fg_axis_finding_release(first);
		*first = *second;
	} else {
		fg_axis_finding_release(second);
	}
	fg_axis_finding_set(first, first->result, "%s", why);
	free(why);
}

/* Load comes first: copies are a load too, so they are blamed only for what load does not do. */
static void examine(struct fg_audit *audit, struct fg_axis_finding *finding)
{
	struct fg_axis_finding beside = { 0 };

	if (try_part(audit, fg_format("under CPU load (%ld busy for each processor)", audit->load),
		     (struct fg_condition){ .load = audit->load }, (audit->runs + 1) / 2, finding))
		return;
	try_part(audit, fg_format("beside %d copies of itself", COPIES),
		 (struct fg_condition){ .copies = COPIES }, (audit->runs + 3) / 4, &beside);
	join(finding, &beside);
}

const struct fg_axis fg_axis_contention = {
	"contention",
	"If load fails it, wait for the event itself with a generous deadline, not for a fixed time, and assert nothing about speed. If copies do, give each run its own temporary folder, port (bind to 0) and database.",
	examine,
};
