/* The files that a model is shown for a patch, which are the only ones that it can edit. */
#ifndef FG_LLM_TASKS_PATCH_FILES_H
#define FG_LLM_TASKS_PATCH_FILES_H

#include "base/text.h"
#include "io/json.h"

struct fg_llm_patch_file {
	char *path;	    /* from the repository's root, as git gave it */
	bool missing;	    /* it has been deleted */
	long line;	    /* near the culprit's first change to it, or 0 */
	struct fg_buf text; /* whole, with its secrets */
};
typedef FG_ARRAY(struct fg_llm_patch_file) fg_llm_patch_files;

/* Commits of the repository at `root`. */
struct fg_llm_patch_commits {
	char *root, *parent, *culprit, *revision;
};

/*
 * Finds the place from the current folder, or dies. `culprit` and `revision` may be any text. A
 * merge's parent is its first.
 */
struct fg_llm_patch_commits fg_llm_patch_commits_resolve(const char *culprit, const char *revision);
void fg_llm_patch_commits_release(struct fg_llm_patch_commits *place);

/* The diff between two commits, whatever the user's settings for git. The caller frees it. */
char *fg_llm_patch_diff(const struct fg_llm_patch_commits *place, const char *from, const char *to);

/*
 * The first few text files, as the revision has them, that the culprit touched or `failure` names.
 * They come from git's objects, so no link is followed and no untracked file is read.
 */
fg_llm_patch_files fg_llm_patch_files_read(const struct fg_llm_patch_commits *place,
					   const char *failure);
void fg_llm_patch_files_release(fg_llm_patch_files *files);

/* Appends each to the array `shown`, cleared of secrets and bounded. */
void fg_llm_patch_files_show(const fg_llm_patch_files *files, cJSON *shown);

#endif
