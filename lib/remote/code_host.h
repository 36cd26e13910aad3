/*
 * The reading half of the code host interface: the service that holds a git repository, such as
 * GitHub. A folder of lib/services fills in the table, and a main in bin/ hands it to the code that
 * needs it. The writing half is in remote/writers.h.
 *
 * Each function takes `self` first. It returns true on success, and otherwise sets `error`. A thing
 * that does not exist is no error, and gives NULL or an empty list. The caller frees every result.
 */
#ifndef FG_REMOTE_CODE_HOST_H
#define FG_REMOTE_CODE_HOST_H

#include "git/codeowners.h"
#include "git/commit_range.h"
#include "remote/ci_run.h"
#include "remote/error.h"

/* A text file. Its path starts at the top of the repository. */
struct fg_repo_file {
	char *path, *text;
};

typedef FG_ARRAY(struct fg_repo_file) fg_repo_files;

void fg_repo_files_release(fg_repo_files *files);

/* An open pull request. Its id is "" if there is none. */
struct fg_open_change {
	struct fg_ci_id id;
	bool moved_on; /* its branch now has another commit than the one that was asked about */
};

/* A comment on a pull request. The text and the list belong to the host. */
struct fg_change_comment {
	struct fg_ci_id id;
	const char *body;
};

typedef FG_LIST(struct fg_change_comment) fg_change_comments;

struct fg_code_host {
	void *self;

	/* Where the service looks for a CODEOWNERS file, in order. The list ends with NULL. */
	const char *const *codeowners_paths;
	enum fg_codeowners_dialect codeowners_dialect;
	const char *change_noun; /* "pull request" or "merge request" */
	size_t comment_limit;	 /* in bytes */

	/* A comment as it reads once written, which the caller frees. NULL if that is no different.
	 */
	char *(*saved_comment)(const char *body);

	bool (*default_branch)(void *self, char **name, struct fg_remote_error *error);
	bool (*branch_tip)(void *self, const char *branch, char **commit,
			   struct fg_remote_error *error);

	/*
	 * Reads a file at `ref`, which is a branch or a commit. A file that is too large or is not
	 * text fails as FG_REMOTE_UNREADABLE, since an edit of a part of it would lose the rest.
	 */
	bool (*read_file)(void *self, const char *path, const char *ref, char **text,
			  struct fg_remote_error *error);

	/*
	 * Adds the file at `path` or, if that is a folder, every file below it. Within a folder, it
	 * leaves out each file or subfolder for whose name `skip` returns true.
	 */
	bool (*read_tree)(void *self, const char *path, const char *commit,
			  bool (*skip)(const char *name), fg_repo_files *files,
			  struct fg_remote_error *error);

	/* Fills an empty range with what changed from `good` to `bad`, which are commit hashes. */
	bool (*compare)(void *self, const char *good, const char *bad,
			struct fg_commit_range *range, struct fg_remote_error *error);

	/* Sets the commit's `pull_request` and its URL, if a merged one brought the commit in. */
	bool (*find_pull_request)(void *self, struct fg_commit *commit,
				  struct fg_remote_error *error);

	/* Finds the oldest open change from that branch of that very repository. */
	bool (*find_open_change)(void *self, const struct fg_change_head *head,
				 struct fg_open_change *found, struct fg_remote_error *error);

	/* Adds the change's comments that a trusted account began with `prefix`, oldest first. */
	bool (*list_comments)(void *self, const char *change, const char *prefix,
			      fg_change_comments *comments, struct fg_remote_error *error);
};

#endif
