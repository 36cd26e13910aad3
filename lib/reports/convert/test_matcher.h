/*
 * Finds one report's tests among those of other reports, for overlap.c. Formats spell ids
 * differently, so two tests match if they have the same job and outcome, and the words of one id
 * are among those of the other.
 */
#ifndef FG_REPORTS_CONVERT_TEST_MATCHER_H
#define FG_REPORTS_CONVERT_TEST_MATCHER_H

#include "base/map.h"
#include "reports/results.h"

/* A report's ids and outcomes, in a compact form that outlives it. The caller releases `rows`. */
struct fg_test_outcomes {
	struct fg_buf rows;
	uint64_t job;
	fg_time time;
	int format;
};

struct fg_test_outcomes fg_test_outcomes_of(const struct fg_results *report, uint64_t job);

struct fg_matchable_test;

/* The tests with the same job, outcome and last word. */
struct fg_test_bucket {
	FG_ARRAY(struct fg_matchable_test) tests;
	size_t next; /* where to look first: formats mostly agree on the order */
};

/* A test that was retried, and its match in another report. */
struct fg_retried_match {
	const char *test, *partner;
	const struct fg_test_outcomes *outcomes; /* the partner's */
};

/* Zero it to start. It points into the outcomes that are added to it. */
struct fg_test_matcher {
	bool loose; /* set it first if a format has `own_parameters`; see formats/common/format.h */
	struct fg_map keys;
	FG_ARRAY(struct fg_test_bucket) buckets; /* by key */
	FG_ARRAY(unsigned) taken_by; /* by test: a bit for each format that has matched it */
	FG_ARRAY(struct fg_retried_match) retried; /* of the last comparison; none is by stem */
};

enum fg_report_similarity {
	FG_REPORT_DISTINCT,
	FG_REPORT_PARTLY_SAME, /* half of its tests have a match */
	FG_REPORT_SAME,	       /* nine in ten have, and so has every failure */
};

void fg_test_matcher_add(struct fg_test_matcher *matcher, const struct fg_test_outcomes *outcomes);

/*
 * Compares a report with those added. If it is the same, the tests that it matched cannot be
 * matched again by a report of its format.
 */
enum fg_report_similarity fg_test_matcher_compare(struct fg_test_matcher *matcher,
						  const struct fg_test_outcomes *outcomes);
void fg_test_matcher_release(struct fg_test_matcher *matcher);

#endif
