/*
 * Reads and sanitizes the records of fg-screen(1) in an artifact, for fetch/steps/screened.c. A
 * pull request's code may have written the artifact, so nothing in it is trusted.
 */
#ifndef FG_FETCH_STEPS_SCREENED_RECORDS_H
#define FG_FETCH_STEPS_SCREENED_RECORDS_H

#include "remote/ci_run.h"

/* Whether the artifact's name says that it holds such records, and no reports. */
bool fg_fetch_is_screened_artifact(const struct fg_ci_artifact *artifact);

/*
 * Adds the records in `bytes`, a zip or a plain file, to `out` as JSON lines. It keeps only the
 * keys that the gate and tickets need, and takes the run, branch, commit and time from the CI
 * service. Returns NULL, or a constant message that says what is wrong; then discard `out`.
 */
const char *fg_fetch_read_screened(struct fg_buf *out, const struct fg_buf *bytes,
				   const struct fg_ci_run *run,
				   const struct fg_ci_artifact *artifact);

#endif
