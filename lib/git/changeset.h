/*
 * The change under test, as a set of changed files. It comes either from git, as everything that
 * differs between the work tree and the base, or from a list that the user gave. The screen asks it
 * whether the change touches a file, and what the file held before.
 *
 * A "real" path is absolute, with symbolic links followed; see fg_path_real(). Comparing real paths
 * keeps a change from hiding behind a link.
 */
#ifndef FG_GIT_CHANGESET_H
#define FG_GIT_CHANGESET_H

#include "base/map.h"
#include "base/text.h"
#include "git/git.h"
#include "git/merge_base.h"
#include "git/paths.h"

struct fg_changeset {
	bool known;	    /* false if there was neither a base nor a list */
	fg_strings paths;   /* the changed files, relative to `root` */
	char *root;	    /* the real path of the repository, or else of the current folder */
	char *base;	    /* the commit before the change, or NULL */
	char *base_problem; /* why the base could not be found, or NULL */
	bool in_git;
	struct fg_git git; /* runs in `root`; callers may use it */
	size_t tracked;	   /* see fg_changeset_all_files() */

	/* Private. */
	struct fg_map real_paths, excluded;
	fg_strings all_files;
	bool listed;
};

/* Starts an unknown change in the current folder. */
void fg_changeset_init(struct fg_changeset *change);
void fg_changeset_release(struct fg_changeset *change);

/* Marks one of the program's own inputs or outputs, so that it is not taken for a new file. */
void fg_changeset_exclude(struct fg_changeset *change, const char *path);
bool fg_changeset_excludes(const struct fg_changeset *change, const char *real_path);

/* Reads the changed paths from a file, one a line. It dies if the file holds anything else. */
void fg_changeset_read_list(struct fg_changeset *change, const char *path);

/* A question about a file, which is given both relative to `root` and by its real path. */
typedef bool fg_changeset_filter(const char *path, const char *real_path);

/*
 * Asks git what differs from `base`, whose strings it takes over. Untracked files count, except
 * where `is_output` is true. If `base` has no commit, the change stays unknown.
 */
void fg_changeset_read_git(struct fg_changeset *change, struct fg_merge_base base,
			   fg_changeset_filter *is_output);

/*
 * Instead takes the change to be the commits since `base`, or with NULL what is staged. Edits in
 * the work tree are then no part of it. This obeys the variables of a git hook.
 */
void fg_changeset_read_commits(struct fg_changeset *change, const char *base);

/* Also counts the files that git ignores under `path` as new, since no diff would show them. */
void fg_changeset_add_ignored(struct fg_changeset *change, const char *path);

/* Whether the change touches `path`, a folder above it, or what it links to. In doubt, true. */
bool fg_changeset_touches(const struct fg_changeset *change, const char *path);

/*
 * The real path that `path` had at the base: its links are followed as they were then. Without a
 * base it is the present one. The caller frees it.
 */
char *fg_changeset_old_path(struct fg_changeset *change, const char *path);

/*
 * Whether reading `path` may give something else than at the base, because the change touches where
 * it leads now or where it led then.
 */
bool fg_changeset_alters(struct fg_changeset *change, const char *path);

/*
 * Appends what reading `path` gave at the base. It adds nothing if there was no such file, or no
 * base.
 */
void fg_changeset_read_old(struct fg_changeset *change, const char *path, struct fg_buf *text);

/* Appends what one of `paths` held at the base, which must be known. False if it was not there. */
bool fg_changeset_old_text(struct fg_changeset *change, const char *path, struct fg_buf *text);

/*
 * Every file that is tracked or changed, relative to `root`. The first `change->tracked` of them
 * are the tracked ones. The list is made on the first call, so finish reading the change before
 * that.
 */
const fg_strings *fg_changeset_all_files(struct fg_changeset *change);

/* The real path of a file that is named relative to `root`. The caller frees it. */
char *fg_changeset_real_path(const struct fg_changeset *change, const char *relative);

#endif
