/*
 * One run of fg-lint. It passes files and diffs to the linter, keeps the findings that are on new
 * lines, and collects them as records for formats.h to print. A file that cannot be read ends the
 * program.
 */
#ifndef FG_LINT_SESSION_H
#define FG_LINT_SESSION_H

#include "base/map.h"
#include "git/diff.h"
#include "io/jsonl.h"
#include "lint/linter.h"
#include "lint/project.h"

struct fg_lint_session {
	struct fg_linter *linter;
	struct fg_project project;
	fg_strings disabled; /* names of rules whose findings are dropped */
	bool list_tests;     /* collect the new and edited tests instead of findings */

	fg_record_list records; /* of kind "finding", or "test" */
	struct fg_map seen;	/* a key for each record, so that none is repeated */
	long files;		/* how many were checked */
};

/* Starts in the project around the current folder. Set `disabled` and `list_tests` afterwards. */
void fg_lint_session_open(struct fg_lint_session *session);
void fg_lint_session_release(struct fg_lint_session *session);

/* Checks a whole file, every line of which counts as new. Text with a NUL in it is skipped. */
void fg_lint_session_check_text(struct fg_lint_session *session, const char *path,
				const struct fg_buf *text);

/*
 * Checks the lines that a diff adds to test files. With `use_work_tree`, a file on disk that agrees
 * with the diff supplies the context that the hunks lack.
 */
void fg_lint_session_check_diff(struct fg_lint_session *session, const fg_diff *diff,
				bool use_work_tree);

#endif
