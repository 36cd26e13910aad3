/*
 * Estimates how relevant a changed file is to a failing test, without running anything. The signs
 * are the test's id, the paths in its tracebacks, and what its file imports. fg-blame ranks
 * suspects by this, and fg-screen uses it to ask whether a pull request touches a test.
 *
 * Call init, add each failure, add the test's file if it can be found, and then score any paths.
 */
#ifndef FG_BLAME_RELEVANCE_H
#define FG_BLAME_RELEVANCE_H

#include "base/map.h"
#include "base/text.h"

/* What is known about one test. It owns its strings. Modules are spelt with slashes. */
struct fg_relevance {
	char *file;		/* the test's file as its report gives it, or "" */
	char *found;		/* that file's path in the repository, or NULL until it is added */
	struct fg_map modules;	/* those that its id may refer to, such as "tests/test_cart" */
	fg_strings mentioned;	/* the paths in its failures */
	struct fg_map words;	/* the words of its failures' messages, in lower case */
	struct fg_map imported; /* the modules that its file imports */
	struct fg_map tails;	/* the last two parts of each of those */
};

/* `test` is the test's id, and `file` may be "". */
void fg_relevance_init(struct fg_relevance *relevance, const char *test, const char *file);
void fg_relevance_add_failure(struct fg_relevance *relevance, const char *message,
			      const char *detail);

/* The one of `paths` that is the test's own file; NULL if none is, or if several fit equally. */
const char *fg_relevance_find_test_file(const struct fg_relevance *relevance,
					const fg_strings *paths);

/* Records the test's own file, and the imports in `source`, which is its text. */
void fg_relevance_add_test_file(struct fg_relevance *relevance, const char *path,
				const char *source);

/* A score from 0 to 1 that orders files, and is not a probability. `why` is set to the reasons. */
double fg_relevance_score(const struct fg_relevance *relevance, const char *path,
			  struct fg_buf *why);

void fg_relevance_release(struct fg_relevance *relevance);

#endif
