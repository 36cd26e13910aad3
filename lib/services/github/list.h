/* The quarantine list as it stands on a branch. It only reads. */
#ifndef FG_SERVICES_GITHUB_LIST_H
#define FG_SERVICES_GITHUB_LIST_H

#include "quarantine/list.h"
#include "services/github/client.h"

#define FG_SCRATCH_BRANCH "flakeguard/staging"

/* The row of an option table for the branch that pull requests target. */
#define FG_BASE_OPTION(base)                                                                       \
	FG_SETTING(TEXT, "base", base, "BRANCH", "the branch that our pull requests target")

struct fg_branch_file {
	char *path, *text;
};

/* Zero it to start. */
struct fg_branch_list {
	struct fg_quarantine list; /* its lines' paths are the repository's */
	FG_ARRAY(struct fg_branch_file) files;
	bool one_file;	   /* the list is a file, not a folder */
	bool base_missing; /* so this is the default branch's list */
	char *commit;	   /* NULL in a repository with no commits */
};

/*
 * Reads the list on `base`, or on the default branch while `base` does not exist. `default_branch`
 * may be NULL, at the cost of a request. With github->cache each file is downloaded only once, and
 * an unchanged list costs at most three requests. On failure `reply` says why; a bad line ends the
 * program.
 */
bool fg_branch_list_read(struct fg_branch_list *out, struct fg_github *github, const char *base,
			 const char *default_branch, struct fg_github_reply *reply);

/* Writes the whole list as one file for --quarantine, aside and renamed. */
void fg_branch_list_save(const struct fg_branch_list *list, const char *path);
void fg_branch_list_release(struct fg_branch_list *list);

#endif
