/*
 * Downloads the test reports of one job: it picks the artifacts that may hold some, looks inside
 * each, and keeps those that do. What it finds updates the hints of fetch/context/report_hints.h.
 */
#ifndef FG_FETCH_STEPS_REPORTS_H
#define FG_FETCH_STEPS_REPORTS_H

#include "fetch/context/history.h"

/*
 * Returns false if something is left for a later fetch. It sends no request for what has already
 * been tried. `optional` is as in fetch/context/download.h.
 */
bool fg_fetch_reports(struct fg_fetch_history *history, struct fg_ci_run *run,
		      const struct fg_ci_job *job, bool optional);

#endif
