/*
 * Test impact analysis: whether the change under test touches code that a test exercises. A flake
 * in such a test may be the change's fault, so fg-screen does not simply forgive it.
 *
 * Nothing is run. The test's file is found from its id, and blame/relevance.h then scores each
 * changed file by the test's imports, its tracebacks and its name.
 */
#ifndef FG_SCREEN_INPUTS_IMPACT_H
#define FG_SCREEN_INPUTS_IMPACT_H

#include "git/changeset.h"
#include "screen/inputs/run_results.h"

/* In rising order. */
enum fg_impact_level {
	FG_IMPACT_NONE,
	FG_IMPACT_UNKNOWN,    /* the test's file was not found */
	FG_IMPACT_DEPENDENCY, /* the change touches something that the test exercises */
	FG_IMPACT_OWN_FILE,   /* it touches the test's own file */
};

/* Set `change` and zero the rest, which is a cache. */
struct fg_impact {
	struct fg_changeset *change;

	struct fg_map names;	    /* of the repository's files, without folder and extension */
	FG_ARRAY(fg_strings) named; /* the files that have each of those names */
	struct fg_map groups; /* the files and classes that fg_impact_of_test() was asked about */
	FG_ARRAY(enum fg_impact_level) levels; /* its answer for each */
};

struct fg_impact_link {
	char *why;  /* "src/cart.py (imported by the test)", or NULL if the change has no impact */
	bool found; /* the test's file or Go package is known */
	bool own_file; /* the change touches that file */
};

/* Finds the changed file that a failed test most plainly exercises. The caller frees `why`. */
struct fg_impact_link fg_impact_of_failure(struct fg_impact *impact,
					   const struct fg_run_outcome *outcome);

/*
 * A coarser answer for any test, which uses no traceback and is cached for each file or class.
 * `file` is the source file that the test's report names, and may be NULL.
 */
enum fg_impact_level fg_impact_of_test(struct fg_impact *impact, const char *test,
				       const char *file);

/* The test's own file, relative to the repository's root, or NULL. The caller frees it. */
char *fg_impact_test_file(struct fg_impact *impact, const char *test, const char *file);
void fg_impact_release(struct fg_impact *impact);

#endif
