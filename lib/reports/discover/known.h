/*
 * Which files an earlier conversion has read, so that a growing folder costs only what is new.
 *
 * A file is known by its path, its place and times on disk, and all that decides its rows. Reports
 * of one run bear on each other (namesakes, copies, attempts), so a run's files are known only as
 * they were read together. A file whose run was guessed, or that was bad, is never known.
 */
#ifndef FG_REPORTS_DISCOVER_KNOWN_H
#define FG_REPORTS_DISCOVER_KNOWN_H

#include "config/options.h"
#include "reports/convert/job.h"

#include <sys/stat.h>

/*
 * `list` may be missing. `options` are the program's, with their values in force; `names_runs` is
 * whether they have a layout or a run.
 */
struct fg_known *fg_known_open(const char *list, const struct fg_option *options, bool strict,
			       bool names_runs);

/* Whether to pass over a regular file that is met with this job, below `named_length` of `path`. */
bool fg_known_has(struct fg_known *known, const struct fg_job_values *job, const char *path,
		  size_t named_length, const struct stat *status);

/* What came of a report in a file that was read. `known` may be NULL. */
void fg_known_note_run(struct fg_known *known, const char *path, const char *run);
void fg_known_note_unfit(struct fg_known *known, const char *path);

/*
 * Writes the list again if the rows will be `used`, and frees `known`. Returns false if a file that
 * was passed over shares a run with one that was read: the rows are then incomplete, and the list
 * now lacks that run.
 */
bool fg_known_close(struct fg_known *known, bool used);

#endif
