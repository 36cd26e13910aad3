/* Finds the reports in files, folders, archives and standard input, in a stable order. */
#ifndef FG_REPORTS_DISCOVER_WALK_H
#define FG_REPORTS_DISCOVER_WALK_H

#include "reports/report.h"

#include <sys/stat.h>

struct fg_walk {
	/*
	 * Takes ownership of a report's contents. An archive appears in `path` as a folder. `below`
	 * is its tail under the folder or archive that was named, or NULL if it was named itself.
	 */
	void (*found)(void *context, struct fg_results *report, const char *path,
		      const char *below);
	/* For each input that should have given rows and gives none. `line` may be 0. */
	void (*bad)(void *context, const char *path, long line, const char *problem);
	void *context;
	/* May be NULL. Asked at once, of each regular file, whether to pass over it. */
	bool (*is_known)(void *context, const char *path, size_t named_length,
			 const struct stat *status);
	/* Or NULL for all. A report that is not wanted gives no other call, even if it is bad. */
	bool (*wants)(void *context, enum fg_format format);
};

#define FG_STANDARD_INPUT "standard input" /* the path of "-" */

void fg_walk(const struct fg_walk *walk, const char *path);

/* The same, but the callbacks may be made later, by the backlog. */
struct fg_backlog;
void fg_walk_ahead(const struct fg_walk *walk, const char *path, struct fg_backlog *backlog);

/* The length of the name without ".zip", ".tar.gz" and the like. */
size_t fg_unpacked_length(const char *name, size_t length);

#endif
