/*
 * The state of the JUnit reader, which its two files share: junit.c reads the document and its
 * suites, and junit_case.c turns each testcase element into results.
 */
#ifndef FG_FORMATS_JUNIT_READER_H
#define FG_FORMATS_JUNIT_READER_H

#include "formats/common/format.h"
#include "formats/junit_dialect.h"

#include <string.h>

enum { FG_NOWHERE = -1 };

struct fg_junit_suite {
	struct fg_buf name, file, project;
	enum fg_dialect dialect;
	int depth;
	long declared, cases;
	long failures_due; /* what `failures` must have reached at its end, by its totals */
	long failures_before;
	bool counts_flakes;  /* it has Flank's attribute `flakes` */
	size_t first_result; /* of those whose tries are not numbered yet */
};

/* Where an element's execution stands among those of its testcase. */
enum fg_junit_position {
	FG_TRY_OWN,	/* it is the testcase's own outcome */
	FG_TRY_EARLIER, /* a failed try before that: Surefire's flakyFailure */
	FG_TRY_LATER,	/* a failed try after that: rerunFailure */
	FG_TRY_SAME,	/* one more failure within its own */
};

struct fg_junit_attempt {
	struct fg_reported_result result;
	enum fg_junit_position position;
};

struct fg_junit {
	struct fg_results *report;
	struct fg_junit_suite
		suites[FG_XML_DEPTH_LIMIT + 1]; /* the first stands for the document */
	struct fg_junit_suite *suite, *deepest;
	struct fg_buf spec_file; /* Cypress names it once, on a suite before those that it covers */
	long failures;		 /* the failures and errors so far, of every attempt */
	bool lacks_failure;
	FG_ARRAY(size_t) implied_passes; /* the results that only a mark `flaky` stands for */
	struct fg_buf unrun;		 /* the first test that Playwright skipped unasked */
	struct fg_buf suite_output;

	int case_depth;
	uint32_t entries; /* the testcase elements so far */
	long case_failures;
	struct fg_buf name, classname, file;
	bool has_name, has_classname, asks_to_skip, marked_flaky, is_verdict;
	struct fg_reported_result own;
	FG_ARRAY(struct fg_junit_attempt) others;
	struct fg_buf message, type, body; /* of `own` */
	struct fg_buf more_failures, log;

	int outcome_depth, text_depth; /* of the elements being read, or FG_NOWHERE */
	struct fg_buf *text;
	struct fg_junit_attempt other;
	struct fg_buf other_message, other_type, other_body;

	struct fg_buf value, id;
};

/* Every element and attribute passes through here, and most differ in their first letter. */
static inline bool is(const char *name, const char *wanted)
{
	return *name == *wanted && !strcmp(name, wanted);
}

/* The start of a testcase element, the start of any element inside it, and its end. */
void fg_junit_open_case(struct fg_junit *junit, const struct fg_xml_element *element);
void fg_junit_open_in_case(struct fg_junit *junit, const struct fg_xml_element *element);
void fg_junit_close_case(struct fg_junit *junit);

/* The end of the element at `outcome_depth`: another try of the test, or one more failure. */
void fg_junit_close_other_outcome(struct fg_junit *junit);

/* Sends the document's text to `text`, or nowhere if that is NULL, until the element at `depth`
 * ends. */
void fg_junit_capture_text(struct fg_junit *junit, struct fg_buf *text, int depth);

#endif
