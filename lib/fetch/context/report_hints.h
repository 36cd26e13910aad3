/*
 * Hints about where test reports are to be found. Only a download shows whether an artifact holds
 * reports, so fg-fetch tallies which workflows, cells and kinds of artifact have had some, and
 * stops spending requests on those that never do. Hints are not saved: each fetch rebuilds them
 * from the saved runs.
 */
#ifndef FG_FETCH_CONTEXT_REPORT_HINTS_H
#define FG_FETCH_CONTEXT_REPORT_HINTS_H

#include "base/map.h"
#include "remote/ci_run.h"

struct fg_fetch_hint {
	bool has_reports;
	long misses;	   /* how often it was checked; this matters only until a report is found */
	long green_misses; /* those in which a green job's artifact held no report */
	fg_time last_miss; /* when the newest of those runs was created */
};

/* Zero it to start. The session frees it. */
struct fg_fetch_hints {
	struct fg_map keys;
	FG_ARRAY(struct fg_fetch_hint) values;
	bool changed; /* reports have turned up in a new place; the caller resets this */
};

enum fg_fetch_hint_scope { FG_HINT_WORKFLOW, FG_HINT_CELL, FG_HINT_ARTIFACT_KIND };

/* The hint for the run's workflow, with `name` "", or for a cell or a kind of artifact in it. */
struct fg_fetch_hint fg_fetch_hint(const struct fg_fetch_hints *hints, const struct fg_ci_run *run,
				   enum fg_fetch_hint_scope scope, const char *name);

/* True if it has had reports, has seldom been checked, or was last checked over a week ago. */
bool fg_fetch_hint_is_worth_checking(struct fg_fetch_hint hint, const struct fg_ci_run *run);

/* Call these when a run's list has been read, and when an artifact's download has been tried. */
void fg_fetch_hints_note_job_list(struct fg_fetch_hints *hints, const struct fg_ci_run *run);
void fg_fetch_hints_note_artifact_list(struct fg_fetch_hints *hints, const struct fg_ci_run *run);
void fg_fetch_hints_note_artifact(struct fg_fetch_hints *hints, const struct fg_ci_run *run,
				  const struct fg_ci_artifact *artifact);

#endif
