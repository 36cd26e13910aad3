/*
 * The files that patch.c shows a language model, which are the only ones that it may edit.
 * patch_files.c reads them, and patch_edits.c turns the model's edits into a diff.
 */
#ifndef FG_LLM_TASKS_PATCH_FILES_H
#define FG_LLM_TASKS_PATCH_FILES_H

#include "base/text.h"
#include "records/finding.h"

struct fg_llm_patch_file {
	char *path;	    /* from the repository's root, as git gave it */
	bool missing;	    /* it has been deleted */
	long line;	    /* near the culprit's first change to it, or 0 */
	struct fg_buf text; /* whole, with its secrets */
};
typedef FG_ARRAY(struct fg_llm_patch_file) fg_llm_patch_files;

/* The hashes of the commit that broke the test, of its first parent, and of the one to patch. */
struct fg_llm_patch_commits {
	char *culprit, *parent; /* NULL for a flake with no culprit */
	char *revision;
	char *root; /* the repository's top folder */
};

/* Looks both names up in the current folder's repository, or dies. They may be untrusted text. */
struct fg_llm_patch_commits fg_llm_patch_commits_resolve(const char *culprit, const char *revision);
void fg_llm_patch_commits_release(struct fg_llm_patch_commits *commits);

/* The diff between two commits, whatever the user's settings for git. The caller frees it. */
char *fg_llm_patch_diff(const struct fg_llm_patch_commits *commits, const char *from,
			const char *to);

/*
 * The first few text files, as the revision has them, that the culprit touched or `failure` names.
 * With a `finding` in the culprit's place, they are those of patch_sources.h. They come from git's
 * objects, so no link is followed and no untracked file is read.
 */
fg_llm_patch_files fg_llm_patch_files_read(const struct fg_llm_patch_commits *commits,
					   const char *failure, const struct fg_finding *finding);
void fg_llm_patch_files_release(fg_llm_patch_files *files);

/* Appends each to the array `shown`, redacted and cut to a limited size. */
void fg_llm_patch_files_show(const fg_llm_patch_files *files, cJSON *shown);

/*
 * Adds to `diff` what the untrusted `edits`, each with path, find and replace, would do to `files`.
 * Returns NULL, or else what is wrong with them, which the caller frees; `diff` is then untouched.
 */
char *fg_llm_patch_from_edits(struct fg_buf *diff, const fg_llm_patch_files *files,
			      const cJSON *edits);

#endif
