/*
 * The files that fg-fetch keeps in the store for each run: its downloaded artifacts and logs, and
 * one JSON file with its lists of jobs and artifacts and the state of each download. That file is
 * what lets a later fetch go on without repeating a request.
 */
#ifndef FG_FETCH_CONTEXT_RUN_FILES_H
#define FG_FETCH_CONTEXT_RUN_FILES_H

#include "remote/ci_run.h"

/* Where a download goes. The caller frees the path. */
char *fg_fetch_artifact_path(const char *store, const struct fg_ci_run *run,
			     const struct fg_ci_artifact *artifact);
char *fg_fetch_log_path(const char *store, const struct fg_ci_run *run,
			const struct fg_ci_job *job);

/* Adds the saved lists, in `arena`, to a run that has none. A missing or bad file adds none. */
void fg_fetch_load_run(const char *store, struct fg_ci_run *run, struct fg_arena *arena);

/* Replaces the file atomically. */
void fg_fetch_save_run(const char *store, const struct fg_ci_run *run);

#endif
