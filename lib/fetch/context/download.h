/*
 * Downloads single artifacts and logs, and decides what a failure means. One bad file must neither
 * stop the fetch nor hold its run back for ever, so it is left for the next fetch and given up in
 * the third. Several failures in a row are taken for an outage, and are not counted against a file.
 *
 * A file is "required" if the history would be biased without it (fetch/steps/required.c), and
 * otherwise "optional". Only a required file's failure changes the exit status.
 */
#ifndef FG_FETCH_CONTEXT_DOWNLOAD_H
#define FG_FETCH_CONTEXT_DOWNLOAD_H

#include "fetch/context/session.h"

enum { FG_FETCH_OUTAGE = 3 }; /* failures in a row */

/*
 * Returns true if session->bytes holds the artifact and matches its digest. The caller must then
 * set the artifact's state and save the run. After a failure, both have been done if need be.
 */
bool fg_fetch_download_artifact(struct fg_fetch_session *session, const struct fg_ci_run *run,
				struct fg_ci_artifact *artifact, bool optional);

/* Copies the job's log into the store, unless that has been tried. Logs are always optional. */
void fg_fetch_download_log(struct fg_fetch_session *session, const struct fg_ci_run *run,
			   struct fg_ci_job *job);

/* "artifact 'junit' of run 12", for messages. The caller frees it. */
char *fg_fetch_artifact_label(const struct fg_ci_run *run, const struct fg_ci_artifact *artifact);

/* --max-megabytes in bytes, and the warning for a larger file, through fg_fetch_warn(). */
size_t fg_fetch_size_limit(const struct fg_fetch_session *session);
void fg_fetch_warn_too_large(struct fg_fetch_session *session, const char *topic,
			     const char *label);

#endif
