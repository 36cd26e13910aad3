/* The contention axis: does the test fail when it is stalled, on busy processors, or beside copies
 * of itself? */
#include "audit/axes/axes.h"

#include <stdlib.h>

enum { COPIES = 3, SHORT_STALL = 100, LONG_STALL = 500 };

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

/* Joins the result to those of the earlier parts. Takes ownership of `name`. */
static void try_part(struct fg_audit *audit, char *name, struct fg_condition variation, long runs,
		     struct fg_axis_finding *finding)
{
	struct fg_audit_condition with = { .name = name, .variation = variation };
	struct fg_audit_condition without = { .name = fg_strdup("alone") };
	struct fg_axis_finding part = { 0 };

	if (!finding->why) {
		fg_audit_try(audit, runs, &with, &without, finding);
	} else if (finding->result != FG_AXIS_IMPLICATED) {
		fg_audit_try(audit, runs, &with, &without, &part);
		join(finding, &part);
	}
	fg_audit_condition_release(&with);
	fg_audit_condition_release(&without);
}

static void try_stalls(struct fg_audit *audit, long milliseconds, long runs,
		       struct fg_axis_finding *finding)
{
	try_part(audit, fg_format("with stalls of %ld ms", milliseconds),
		 (struct fg_condition){ .stall = milliseconds }, runs, finding);
}

/* Copies come last: they are a load too, so they are blamed only for what load does not do. */
static void examine(struct fg_audit *audit, struct fg_axis_finding *finding)
{
	long few = (audit->runs + 3) / 4;

	try_stalls(audit, SHORT_STALL, (audit->runs * 3 + 7) / 8, finding);
	/* Long stalls fail many a sound test, so they only serve to provoke a known failure. */
	if (fg_audit_failures_sought(&audit->failures) && !audit->plain.failures)
		try_stalls(audit, LONG_STALL, few, finding);
	try_part(audit, fg_format("under CPU load (%ld busy for each processor)", audit->load),
		 (struct fg_condition){ .load = audit->load }, few, finding);
	try_part(audit, fg_format("beside %d copies of itself", COPIES),
		 (struct fg_condition){ .copies = COPIES }, few, finding);
}

const struct fg_axis fg_axis_contention = {
	"contention",
	"If stalls or load fail it, wait for the event itself with a generous deadline, not for a fixed time, and assert nothing about speed. If copies do, give each run its own temporary folder, port (bind to 0) and database.",
	examine,
};
