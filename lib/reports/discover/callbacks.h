/* The callbacks by which a search for reports (see walk.h) hands over what it finds. */
#ifndef FG_REPORTS_DISCOVER_CALLBACKS_H
#define FG_REPORTS_DISCOVER_CALLBACKS_H

#include "formats/registry.h"

#include <sys/stat.h>

/* All are called on the thread that started the search. */
struct fg_walk {
	/*
	 * Takes ownership of a report's contents. An archive appears in `path` as a folder. `below`
	 * is the part of `path` under the folder or archive that was named, or NULL if the report
	 * itself was.
	 */
	void (*found)(void *context, struct fg_results *report, const char *path,
		      const char *below);

	/* For each input that should have given rows and gives none. `line` may be 0. */
	void (*bad)(void *context, const char *path, long line, const char *problem);
	void *context;

	/*
	 * Optional. Asked before each regular file is opened; true passes over it. The user named
	 * the first `named_length` bytes of `path`.
	 */
	bool (*is_known)(void *context, const char *path, size_t named_length,
			 const struct stat *status);

	/* Optional. A report in an unwanted format leads to no other call, even if it is bad. */
	bool (*wants)(void *context, int format);
};

#endif
