/*
 * The CI history as far as fg-fetch knows it: the runs, with the jobs and artifacts that earlier
 * fetches saved. A run's lists are requested only when a step of the fetch asks for them, and only
 * once for each attempt.
 */
#ifndef FG_FETCH_CONTEXT_HISTORY_H
#define FG_FETCH_CONTEXT_HISTORY_H

#include "fetch/context/session.h"

/* Adds what the store has saved, once `runs` has been listed and `state` loaded. */
void fg_fetch_history_load(struct fg_fetch_session *session);

/* Whether the store's tables have the job with the file at `path`, or at all if that is "". */
bool fg_fetch_is_stored(const struct fg_fetch_session *session, const struct fg_ci_run *run,
			const struct fg_ci_job *job, const char *path);

/* Whether a job of the run has stored its own results, under names that no listed job has. */
bool fg_fetch_has_misnamed_results(const struct fg_fetch_session *session,
				   const struct fg_ci_run *run);

/* For --run, which loads no history: reads which runs the store has, if there is a store. */
void fg_fetch_read_stored_runs(struct fg_fetch_session *session);
bool fg_fetch_is_run_stored(const struct fg_fetch_session *session, const struct fg_ci_run *run);

/*
 * These bring one of the run's lists up to date, and save it. They return false if the fetch has
 * stopped first. Pointers into that list become invalid.
 */
bool fg_fetch_list_jobs(struct fg_fetch_session *session, struct fg_ci_run *run);
bool fg_fetch_list_artifacts(struct fg_fetch_session *session, struct fg_ci_run *run);

/* Whether the run is within FG_FETCH_RECENT_DAYS of the newest. */
bool fg_fetch_is_recent(const struct fg_fetch_session *session, const struct fg_ci_run *run);

/* Whether --only-workflow admits the run, and whether --only-job admits the job. */
bool fg_fetch_admits_workflow(const struct fg_fetch_settings *settings,
			      const struct fg_ci_run *run);
bool fg_fetch_admits_job(const struct fg_fetch_session *session, const struct fg_ci_job *job);

/*
 * Whether the job runs tests: --only-job names it or, without that, its cell has had a report or
 * its source `has_builds`.
 */
bool fg_fetch_is_test_job(const struct fg_fetch_session *session, const struct fg_ci_run *run,
			  const struct fg_ci_job *job);

bool fg_fetch_takes_every_report(const struct fg_fetch_session *session);

/* Whether a request may be spent on something optional now. */
bool fg_fetch_can_spare_request(const struct fg_fetch_session *session);

#endif
