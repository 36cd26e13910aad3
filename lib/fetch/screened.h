/* Reads the records of fg-screen out of an artifact, which a pull request's code may have written.
 */
#ifndef FG_FETCH_SCREENED_H
#define FG_FETCH_SCREENED_H

#include "services/github/ci.h"

#define FG_SCREEN_ARTIFACT "flakeguard-screen"

bool fg_artifact_is_screen(const struct fg_ci_artifact *artifact);

/*
 * Adds the screen records in `bytes`, a zip or a plain file, to `out` as JSON lines. Only the keys
 * that filing needs are kept, and GitHub's word replaces theirs on where and when they were made.
 * Returns NULL, or what is wrong with the artifact; then nothing in it is to be believed.
 */
const char *fg_screened_read(struct fg_buf *out, const struct fg_buf *bytes,
			     const struct fg_ci_run *run, const struct fg_ci_artifact *artifact,
			     const char *web_url);

#endif
