/*
 * The quarantine list as it stands on a branch of the code host. fg-fetch copies it into the store,
 * and fg-act edits its files to make pull requests.
 */
#ifndef FG_REMOTE_BRANCH_LIST_H
#define FG_REMOTE_BRANCH_LIST_H

#include "quarantine/list.h"
#include "remote/code_host.h"

/* The defaults of --branch-prefix and --base, and those options' rows. */
#define FG_BRANCH_PREFIX "flakeguard/"
#define FG_SCRATCH_NAME "staging"
#define FG_SCRATCH_BRANCH FG_BRANCH_PREFIX FG_SCRATCH_NAME
#define FG_BRANCH_PREFIX_OPTION(prefix)                                                            \
	FG_SETTING(TEXT, "branch-prefix", prefix, "TEXT", "how the names of our branches start")
#define FG_BASE_OPTION(base)                                                                       \
	FG_SETTING(TEXT, "base", base, "BRANCH", "the branch that our pull requests target")

/* The branch that --base means, since its default follows --branch-prefix. The caller frees it. */
char *fg_base_branch(const char *base, const char *prefix);

/* Zero it to start, and release it even after a failed read. */
struct fg_branch_list {
	struct fg_quarantine list; /* the paths of its lines are those in the repository */
	fg_repo_files files;
	bool one_file;	     /* the list is a single file, not a folder */
	bool branch_missing; /* the branch does not exist, so this is the default branch's list */
	char *commit;	     /* where it was read; NULL in a repository with no commits */
};

/*
 * Reads the list on `branch`, or on `default_branch` while `branch` does not exist. It returns
 * false and sets `error` if the host fails. A bad line ends the program, as in a local list.
 */
bool fg_branch_list_read(struct fg_branch_list *out, const struct fg_code_host *host,
			 const char *branch, const char *default_branch,
			 struct fg_remote_error *error);

/* Writes the whole list as one file for --quarantine, and replaces it atomically. */
void fg_branch_list_save(const struct fg_branch_list *list, const char *path);
void fg_branch_list_release(struct fg_branch_list *list);

#endif
