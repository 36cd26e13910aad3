/*
 * The steps of a fetch, which fetch/fetch.h lists in order. Each is explained at the top of the
 * file that is named here. Wherever it occurs, `optional` is as in fetch/context/download.h.
 */
#ifndef FG_FETCH_STEPS_STEPS_H
#define FG_FETCH_STEPS_STEPS_H

#include "fetch/context/download.h"
#include "fetch/context/history.h"
#include "quarantine/list.h"

#include <stdio.h>

/* run_list.c */

/*
 * Fills session->runs, and sets `untrusted`, `mainline` and `newest` in each. If the fetch has
 * to stop, it returns false with the runs listed so far.
 */
bool fg_fetch_list_runs(struct fg_fetch_session *session, const char *default_branch);

/*
 * If no workflow of the mainline has left a report, the project tests only its changes, and
 * fg-stats will go by those. This then marks them as `mainline`, and returns whether it marked any.
 */
bool fg_fetch_fall_back_on_changes(struct fg_fetch_session *session);

/* Renames the branch of a pull request's run if it could be taken for the mainline. */
void fg_fetch_disambiguate_branch(struct fg_ci_run *run, const char *mainline,
				  struct fg_arena *arena);

/* windows.c */

/* The source's `list_runs`, made from its `list_window`. It may add runs from other times too. */
bool fg_fetch_list_windows(struct fg_fetch_session *session, fg_time from, fg_time to);

/* change.c */

/* Writes a manifest for each run that had a red job and, unless it must stop, prints the record. */
void fg_fetch_change(struct fg_fetch_session *session, const char *default_branch);

/* required.c */

/* Sets `complete` in every run. After a stop, it still finds those that were complete before. */
void fg_fetch_required(struct fg_fetch_session *session);

/* The same for one run, even if nothing requires it. Returns run->complete. */
bool fg_fetch_complete_run(struct fg_fetch_session *session, struct fg_ci_run *run, bool optional);

/* reports.c */

/* Downloads the job's untried reports. Returns false if some are left for a later fetch. */
bool fg_fetch_reports(struct fg_fetch_session *session, struct fg_ci_run *run,
		      const struct fg_ci_job *job, bool optional);

/* Downloads one artifact and keeps what it holds. Returns false if it is left for a later fetch. */
bool fg_fetch_artifact(struct fg_fetch_session *session, const struct fg_ci_run *run,
		       struct fg_ci_artifact *artifact, bool optional);

/* sampling.c */

/* Downloads --samples green reports of each cell. These are required. */
void fg_fetch_sample_cells(struct fg_fetch_session *session);

/*
 * While requests can be spared: the latest reports of cells with a test that is quarantined, seems
 * to have recovered or failed lately, and the remaining logs and reports of recent failures.
 */
void fg_fetch_sample_recent(struct fg_fetch_session *session, const struct fg_quarantine *list);

/*
 * While requests can be spared: every report since a quarantined test's last failure. A rare flake
 * needs hundreds of reported passes before it can be released.
 */
void fg_fetch_sample_for_release(struct fg_fetch_session *session,
				 const struct fg_quarantine *list);

/* screened.c */

/* While requests can be spared, copies the records of recent, trusted runs into the store. */
void fg_fetch_screened(struct fg_fetch_session *session);

/* screened_records.c */

/* Whether the artifact's name says that it holds the records of fg-screen, and no reports. */
bool fg_fetch_is_screened_artifact(const struct fg_ci_artifact *artifact);

/*
 * Adds the records in `bytes`, a zip or a plain file, to `out` as JSON lines. It keeps only the
 * keys that the gate and tickets need, and takes the run, branch, commit and time from the CI
 * service. Returns NULL, or a constant message that says what is wrong; then discard `out`.
 */
const char *fg_fetch_read_screened(struct fg_buf *out, const struct fg_buf *bytes,
				   const struct fg_ci_run *run,
				   const struct fg_ci_artifact *artifact);

/* Stores those in the artifact that has just been downloaded, if its run is trusted and recent. */
void fg_fetch_keep_screened(struct fg_fetch_session *session, const struct fg_ci_run *run,
			    struct fg_ci_artifact *artifact);

/* logs.c */

/* Sets `complete` in every run whose jobs are known or are not needed. */
void fg_fetch_logs(struct fg_fetch_session *session);

/* Prints a manifest of those failed jobs and of the green ones beside them, stored or not. */
void fg_fetch_print_logs(const struct fg_fetch_session *session, FILE *out);

/* prune.c */

/* Removes old reports that are in the tables, and the old files of runs no longer listed. */
void fg_fetch_prune(const struct fg_fetch_session *session);

/* Removes old pages from the HTTP cache. */
void fg_fetch_prune_cache(const char *store);

/* manifest.c */

/* Prints the test jobs of complete runs that the store's tables do not have yet, oldest first. */
void fg_fetch_print_manifest(const struct fg_fetch_session *session, FILE *out);

/* For a caller that chooses its own rows. `report` and `log` are paths, or "". */
void fg_fetch_print_header(FILE *out);
void fg_fetch_print_job(const struct fg_fetch_session *session, const struct fg_ci_run *run,
			const struct fg_ci_job *job, FILE *out);
void fg_fetch_print_row(const struct fg_fetch_session *session, const struct fg_ci_run *run,
			const struct fg_ci_job *job, const char *report, const char *log,
			FILE *out);

#endif
