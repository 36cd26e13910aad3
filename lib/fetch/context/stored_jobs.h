/*
 * An index of the jobs and files that the store's tables already hold, read from the manifests that
 * were ingested. It keeps fg-fetch from printing a job twice, and from removing a report too soon.
 */
#ifndef FG_FETCH_CONTEXT_STORED_JOBS_H
#define FG_FETCH_CONTEXT_STORED_JOBS_H

#include "base/map.h"
#include "remote/ci_run.h"

/* Fills an empty map, which the caller releases. */
void fg_fetch_stored_read(struct fg_map *stored, const char *store);

/* Whether the store has the job with the report or log at `path`, or at all if that is "". */
bool fg_fetch_is_stored(const struct fg_map *stored, const struct fg_ci_run *run,
			const struct fg_ci_job *job, const char *path);

#endif
