/* Checks the new lines of test files, wherever they come from, and gathers the records. */
#ifndef FG_LINT_SURVEY_H
#define FG_LINT_SURVEY_H

#include "base/map.h"
#include "git/diff.h"
#include "io/jsonl.h"
#include "lint/check.h"
#include "lint/project.h"

/* Zero it and fill in the first part. Whatever cannot be read ends the program. */
struct fg_survey {
	struct fg_linter *linter;
	struct fg_project project;
	fg_strings disabled; /* names of rules */
	bool list_tests;     /* gather the new and edited tests, not findings */

	fg_record_list records;
	struct fg_map seen; /* what the records say, so that none is repeated */
	long files;	    /* that were checked */
};

/* Every line counts as new. A text that holds a NUL is binary, and is passed over. */
void fg_survey_whole(struct fg_survey *survey, const char *path, const struct fg_buf *text);

/* With `use_work_tree`, a file there that agrees with the diff supplies what the hunks lack. */
void fg_survey_diff(struct fg_survey *survey, const fg_diff *diff, bool use_work_tree);

/* A source file, a folder, or a diff: "-", NAME.diff or NAME.patch. */
void fg_survey_operand(struct fg_survey *survey, const char *operand);

/* The index against HEAD. */
void fg_survey_staged(struct fg_survey *survey);

/* HEAD against the commit where it left `ref`. */
void fg_survey_since(struct fg_survey *survey, const char *ref);

void fg_survey_release(struct fg_survey *survey);

#endif
