/*
 * The option --known: a list of the report files that earlier conversions have read, so that a
 * growing folder costs only what is new in it.
 *
 * A file is known by its path, inode, size and times, and by the options that decide its rows. The
 * reports of one run affect each other, as duplicates or as attempts, so they are known only all
 * together. A file that was bad, or whose run was guessed, is never known.
 */
#ifndef FG_REPORTS_CONVERT_KNOWN_FILES_H
#define FG_REPORTS_CONVERT_KNOWN_FILES_H

#include "config/options.h"
#include "reports/convert/job.h"

#include <sys/stat.h>

/*
 * `list` may be missing. `options` are the program's, with their values in force; `names_runs` is
 * whether they have a layout or a run.
 */
struct fg_known_files *fg_known_files_open(const char *list, const struct fg_option *options,
					   bool strict, bool names_runs);

/* Whether to pass over a regular file. The user named the first `named_length` bytes of `path`. */
bool fg_known_files_has(struct fg_known_files *known, const struct fg_job_values *job,
			const char *path, size_t named_length, const struct stat *status);

/* These record a report's run, and that its file must stay off the list. `known` may be NULL. */
void fg_known_files_note_run(struct fg_known_files *known, const char *path, const char *run);
void fg_known_files_exclude(struct fg_known_files *known, const char *path);

/*
 * Writes the list again if the rows will be `used`, and frees `known`. Returns false if a file that
 * was passed over shares a run with one that was read: the rows are then incomplete, and the list
 * now lacks that run.
 */
bool fg_known_files_close(struct fg_known_files *known, bool used);

#endif
