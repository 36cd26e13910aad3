/*
 * The change under test (a pull request, or local work), as a set of changed files. It comes from
 * git, as all that differs from the base commit (merge_base.h), or from a list that the user gave.
 * fg-screen and fg-lint ask it whether the change touches a file, and what the file held before.
 *
 * Call fg_changeset_init(), and then one of the three fg_changeset_read_*() functions.
 *
 * A "real" path is absolute, with symbolic links followed; see fg_path_real(). Comparing real paths
 * keeps a change from hiding behind a link. A `path` argument is absolute or relative to the
 * current folder, unless its comment says otherwise.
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

/* Finds the repository around the current folder, if any. The change starts as unknown. */
void fg_changeset_init(struct fg_changeset *change);
void fg_changeset_release(struct fg_changeset *change);

/*
 * Marks one of the program's own inputs or outputs, so that fg_changeset_read_git() does not take
 * it for a new file. The second function asks whether a file has been marked.
 */
void fg_changeset_exclude(struct fg_changeset *change, const char *path);
bool fg_changeset_excludes(const struct fg_changeset *change, const char *real_path);

/* Reads the changed paths from a file, one a line. It dies if the file holds anything else. */
void fg_changeset_read_list(struct fg_changeset *change, const char *path);

/* A question about a file, which is given both relative to `root` and by its real path. */
typedef bool fg_changeset_filter(const char *path, const char *real_path);

/*
 * Takes the change to be all that differs between `base` and the work tree, and takes over the
 * strings of `base`. Untracked files count, except those for which `is_output` returns true. If
 * `base` has no commit, the change stays unknown.
 */
void fg_changeset_read_git(struct fg_changeset *change, struct fg_merge_base base,
			   fg_changeset_filter *is_output);

/*
 * Takes the change to be the commits since the revision `base` or, with NULL, what is staged. Other
 * edits in the work tree are no part of it. It honours GIT_INDEX_FILE and the other variables that
 * git sets for a pre-commit hook.
 */
void fg_changeset_read_commits(struct fg_changeset *change, const char *base);

/* Also counts the files that git ignores under `path` as new, since no diff would show them. */
void fg_changeset_add_ignored(struct fg_changeset *change, const char *path);

/*
 * Whether the change touches `path`, a folder above it, or what it links to. A path in the user's
 * list counts under each folder that it may be relative to. An unknown change touches nothing, so
 * check `known` and `base_problem` before taking false as proof.
 */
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
 * Appends what reading `path` gave at the base, with its links followed as they were then. A file
 * outside the repository is read as it is now. It adds nothing if there was no such file, or no
 * base.
 */
void fg_changeset_old_contents(struct fg_changeset *change, const char *path, struct fg_buf *text);

/*
 * Appends git's blob for `path` at the base, which must be set. Here `path` is relative to `root`,
 * and no link is followed: the blob of a link is its target's name. False if there is no such blob.
 */
bool fg_changeset_old_blob(struct fg_changeset *change, const char *path, struct fg_buf *text);

/*
 * Every file that is tracked or changed, relative to `root`. The first `change->tracked` of them
 * are the tracked ones. The list is made on the first call, so finish reading the change before
 * that.
 */
const fg_strings *fg_changeset_all_files(struct fg_changeset *change);

/* The real path of a file that is named relative to `root`. The caller frees it. */
char *fg_changeset_real_path(const struct fg_changeset *change, const char *relative);

#endif
