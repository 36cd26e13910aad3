/*
 * Turns a language model's edits into a unified diff, for patch.c. Models miscount the lines of a
 * diff, so they are asked for text to find and replace, and git makes the diff from the result.
 */
#ifndef FG_LLM_TASKS_PATCH_EDITS_H
#define FG_LLM_TASKS_PATCH_EDITS_H

#include "llm/tasks/patch_files.h"

/*
 * Adds to `diff` what the untrusted `edits`, each with path, find and replace, would do to `files`.
 * Returns NULL, or else what is wrong with them, which the caller frees; `diff` is then untouched.
 */
char *fg_llm_patch_from_edits(struct fg_buf *diff, const fg_llm_patch_files *files,
			      const cJSON *edits);

#endif
