/*
 * Chooses the files that the task `patch` shows for a flake with no culprit: those of the test and
 * its polluters, and the code that they import. patch_files.c reads them.
 */
#ifndef FG_LLM_TASKS_PATCH_SOURCES_H
#define FG_LLM_TASKS_PATCH_SOURCES_H

#include "git/git.h"
#include "records/finding.h"

struct fg_llm_patch_source {
	const char *path; /* from the repository's root */
	long line;	  /* at which a test is named, or 0 */
};

typedef FG_LIST(struct fg_llm_patch_source) fg_llm_patch_sources;

/* The files of `revision` that hold those tests, in `arena`. `git` must be at the root. */
fg_llm_patch_sources fg_llm_patch_find_tests(struct fg_git *git, const char *revision,
					     const struct fg_finding *finding,
					     struct fg_arena *arena);

/* Whether the test file with this path and text imports `path`, or is named after it. */
bool fg_llm_patch_test_uses(const char *test_path, const char *text, const char *path);

#endif
