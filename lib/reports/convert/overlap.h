/*
 * Drops a report whose results the same job also has in another format, as when a runner writes
 * both JUnit XML and JSON; see flakeguard-reports(5). Reports wait here, in bounded memory, until
 * they can be compared. Those that stay are passed on in the order in which they came.
 */
#ifndef FG_REPORTS_CONVERT_OVERLAP_H
#define FG_REPORTS_CONVERT_OVERLAP_H

#include "reports/convert/run_guesser.h"
#include "reports/convert/test_matcher.h"

struct fg_overlap_report {
	struct fg_test_outcomes outcomes;
	struct fg_job_report item; /* until it is passed on or left out */
	bool must_count;	   /* its copies were left out */
};

/* Set `pass_on` and `context`, and leave the private members after them zero. */
struct fg_overlap {
	void (*pass_on)(void *context, struct fg_job_report *item); /* takes ownership */
	void *context;

	FG_ARRAY(struct fg_overlap_report) reports;
	size_t passed, bytes;
	unsigned formats;    /* a bit for each among `reports` */
	bool awaits_events;  /* one is a test.xml, which Bazel's build events may yet change */
	bool awaits_primary; /* a JUnit report that waits may be a copy; see copies.h */
	long left_out, doubtful;
	char *first_left_out, *first_doubtful;
};

/*
 * Takes ownership. A report that lacks tests says so in one of its rows
 * (fg_results_mark_incomplete()). If it has no rows, a row of another report of its job is used.
 */
void fg_overlap_add(struct fg_overlap *overlap, struct fg_job_report *item);

/* Passes on all that waits, says what was left out, and frees everything. */
void fg_overlap_finish(struct fg_overlap *overlap);

#endif
