/* The change under test: which files it touches, and what they held before. */
#ifndef FG_GIT_CHANGESET_H
#define FG_GIT_CHANGESET_H

#include "base/map.h"
#include "base/text.h"
#include "git/git.h"
#include "git/merge_base.h"
#include "git/paths.h"

struct fg_changeset {
	bool known;	   /* somebody said what changed */
	fg_strings paths;  /* from the top of the repository */
	struct fg_map own; /* real paths of what we read and write, which are no part of the work */
	struct fg_map real; /* of `paths`, with links followed */
	char *top;	    /* of the repository, or else the current folder */
	char *base;	    /* the commit before the change; NULL if only a list was given */
	char *no_base;	    /* why the base could not be found, or NULL */
	struct fg_git git;
	bool in_git;
};

/* Zero the change, then call this before all else. */
void fg_changeset_init(struct fg_changeset *change);
void fg_changeset_exclude(struct fg_changeset *change, const char *path);

/* Dies if the file is no list of paths. */
void fg_changeset_read_list(struct fg_changeset *change, const char *path);

/* Takes over `base`, and finds all that differs from it. Without a base the change stays unknown.
 */
void fg_changeset_read_git(struct fg_changeset *change, struct fg_merge_base base);

/* Also counts what git ignores at `path` as new, since a diff would never show it. */
void fg_changeset_add_ignored(struct fg_changeset *change, const char *path);

/* Whether the change touches `path`, a folder above it, or what it links to. Doubt means yes. */
bool fg_changeset_touches(const struct fg_changeset *change, const char *path);

/* Adds the text at the base of one of `paths`; false if it was not there. */
bool fg_changeset_old_text(struct fg_changeset *change, const char *path, struct fg_buf *text);

/* Adds the repository's tracked files, from its top; nothing outside git. */
void fg_changeset_list_tracked(struct fg_changeset *change, fg_strings *paths);
void fg_changeset_release(struct fg_changeset *change);

/* New strings: an absolute path with the links followed as far as it exists. */
char *fg_changeset_real_path(const struct fg_changeset *change, const char *from_top);

#endif
