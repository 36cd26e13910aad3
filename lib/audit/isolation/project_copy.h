/*
 * A temporary copy of the project as it is on disk, with a TMPDIR of its own, which can be restored
 * after each run. fg-audit's isolation axis runs tests in it, so that what they write reaches
 * neither the user's checkout nor the next run. Folders of dependencies and build products are
 * symbolic links to the originals, and changes in them are neither noticed nor undone.
 */
#ifndef FG_AUDIT_ISOLATION_PROJECT_COPY_H
#define FG_AUDIT_ISOLATION_PROJECT_COPY_H

#include "base/map.h"
#include "base/text.h"

#include <sys/stat.h>

struct fg_project_copy_entry {
	struct stat status; /* of the copy when it was made, to detect a change */
	bool linked;	    /* it is a link to the original */
	bool seen;	    /* found unchanged by the restore that is under way */
};

struct fg_project_copy {
	char *source;	 /* the root of the checkout; outside one, the current folder */
	char *top;	 /* its copy */
	char *folder;	 /* the counterpart of the current folder */
	char *temporary; /* for TMPDIR */
	char *problem;	 /* why the copy could not be made, or NULL */

	char *area;	     /* the folder that holds `top` and `temporary` */
	struct fg_map paths; /* from the root, parents first; numbered like `entries` */
	FG_ARRAY(struct fg_project_copy_entry) entries;
};

/*
 * Makes the copy inside `scratch`, or sets `problem` if the project is too large. `links`, which
 * may be NULL, are further paths to link instead of copying, relative to the current folder.
 */
void fg_project_copy_open(struct fg_project_copy *copy, const char *scratch,
			  const fg_strings *links);

/* Undoes all changes, and adds to `changed` the paths that had been made, changed or removed. */
void fg_project_copy_restore(struct fg_project_copy *copy, struct fg_map *changed);

/* Maps an absolute path in the project to the copy, and leaves any other as it is. Free it. */
char *fg_project_copy_path(const struct fg_project_copy *copy, const char *path);

/* Removes the copy. Call it whether or not there was a `problem`. */
void fg_project_copy_close(struct fg_project_copy *copy);

#endif
