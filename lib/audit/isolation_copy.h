/*
 * A copy of the project as it is on disk, with a temporary folder of its own, that can be put back
 * after each run. What tests write there reaches neither the user's checkout nor the next run.
 * Folders of dependencies and builds are lent by a link, and are not watched.
 */
#ifndef FG_AUDIT_ISOLATION_COPY_H
#define FG_AUDIT_ISOLATION_COPY_H

#include "base/map.h"
#include "base/text.h"

#include <sys/stat.h>

struct fg_copied {
	struct stat status; /* of the copy, once it is made */
	bool lent, seen;
};

struct fg_copy {
	char *source;	 /* the root of the checkout; outside one, the current folder */
	char *top;	 /* its copy */
	char *folder;	 /* the counterpart of the current folder */
	char *temporary; /* for TMPDIR */
	char *problem;	 /* why it could not be made, or NULL */

	char *area;
	struct fg_map paths; /* from the root, parents first */
	FG_ARRAY(struct fg_copied) entries;
};

/* Makes it in `scratch`. `links` are more paths to lend, from the current folder, or NULL. */
void fg_copy_open(struct fg_copy *copy, const char *scratch, const fg_strings *links);

/* Puts it back, and adds to `changed` the paths that had been made, changed or removed. */
void fg_copy_restore(struct fg_copy *copy, struct fg_map *changed);

/* An absolute path into the project as a path into the copy; any other as it is. Free it. */
char *fg_copy_path(const struct fg_copy *copy, const char *path);

/* Removes it, whether or not it has a `problem`. */
void fg_copy_close(struct fg_copy *copy);

#endif
