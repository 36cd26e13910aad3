/*
 * Builds a test's id from the file, class and name that a report or a log gives; see
 * flakeguard-ids(7). Stores and quarantine lists hold these ids, so the result depends only on the
 * arguments, and must not change between releases.
 */
#ifndef FG_REPORTS_TEST_ID_H
#define FG_REPORTS_TEST_ID_H

#include "base/buf.h"

#include <stdbool.h>

/* Gives a source path forward slashes, and takes off a leading "./" and a trailing ":LINE". */
void fg_tidy_source_path(struct fg_buf *path);

/* Whether a path from fg_tidy_source_path() starts with a slash or a drive letter. */
bool fg_is_absolute_path(const char *tidy_path);

/* Replaces the contents of `id` with FILE::CLASSNAME::NAME, less the parts that add nothing. */
void fg_test_id(struct fg_buf *id, const char *tidy_path, const char *classname, const char *name);

#endif
