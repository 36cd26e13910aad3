/*
 * Reads what a patch does to a file of tests, and objects if that may weaken them. Most fixes of
 * flakes edit the test, so additions such as a fixture, a seed or a wait pass. Reading cannot see
 * everything, so tripwire.h also runs the test.
 */
#ifndef FG_VERIFY_TEST_CHANGES_H
#define FG_VERIFY_TEST_CHANGES_H

#include "base/map.h"
#include "verify/test_source.h"

/* The first of the gravest reasons not to verify a patch. Zero it to start. */
struct fg_objection {
	enum fg_objection_weight {
		FG_OBJECTION_NONE,
		FG_OBJECTION_DOUBT, /* a person must judge */
		FG_OBJECTION_PLAIN, /* it refutes the patch */
	} weight;
	struct fg_buf why;
};

void fg_object(struct fg_objection *objection, enum fg_objection_weight weight, const char *format,
	       ...) FG_PRINTF(3, 4);

/* The test that the patch is meant to fix. */
struct fg_fixed_test {
	const char *id;		 /* or NULL */
	const char *path;	 /* of its file, if the id spells that out, or NULL */
	struct fg_map calls;	 /* the names of the functions that it calls without the patch */
	bool only_tests_change;	 /* it was found, and no other test can be hiding a break */
	bool has_suite;		 /* it was found, and suite.h can try the old text of other tests */
	struct fg_map rewritten; /* the names of the other tests that need such a try */
};

/* Adds to `calls`, if the test is in this file. */
void fg_fixed_test_find_calls(struct fg_fixed_test *test, const struct fg_test_file *file);

/* For the code of tests or their helpers, and for the configuration of tests or of a build. */
void fg_test_changes_review(struct fg_objection *objection, const struct fg_test_file *file,
			    struct fg_fixed_test *test);
void fg_test_changes_review_configuration(struct fg_objection *objection,
					  const struct fg_test_file *file);

#endif
