/*
 * One file of tests, with or without a patch, as a list of statements that can be compared.
 * test_changes.c and tripwire.c use it. In a language that the linter cannot outline, each line is
 * a statement.
 */
#ifndef FG_VERIFY_TEST_SOURCE_H
#define FG_VERIFY_TEST_SOURCE_H

#include "base/arena.h"

#include <stdbool.h>
#include <stdint.h>

struct fg_test_statement {
	const char *text; /* as in lint/parse/outline.h, but never shortened */
	const char *code; /* with the contents of strings hidden */
	const char *test; /* the name of the outermost test that it opens or lies in, or "" */
	long line;
	uint32_t function;   /* the same number for the statements of one function */
	int branches, tries; /* how many branches or loops, and how many try blocks, lie round it */
	bool is_assertion, is_loop, opens_test;
	bool direct; /* no callback or subtest lies between it and its test */

	/* The same statement in the other version of the file, or NULL. */
	const struct fg_test_statement *twin;
};

struct fg_test_source {
	const char *text;
	FG_LIST(struct fg_test_statement) statements;
};

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define FG_EACH_STATEMENT(name, source)                                                            \
	for (const struct fg_test_statement *name = (source).statements.items;                     \
	     name && name < (source).statements.items + (source).statements.count; name++)
/* NOLINTEND(bugprone-macro-parentheses) */

struct fg_test_file {
	const char *path;     /* from the root */
	const char *language; /* the linter's name for it, or NULL */
	struct fg_test_source before, after;
};

/* Fills in `file`, in `arena`. Either text is "" if the file does not exist on that side. */
void fg_test_file_read(struct fg_test_file *file, const char *path, const char *before,
		       const char *after, struct fg_arena *arena);

/*
 * The examples in a Python file's docstrings as one test, with the same line numbers, in which each
 * example that shows output is an assertion. The caller frees it.
 */
char *fg_doctests_as_test(const char *source);

/* Whether the test with this name in the source may be the one with this id, which may be NULL. */
bool fg_test_name_fits(const char *name, const char *id);

#endif
