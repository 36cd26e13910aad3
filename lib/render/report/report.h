/*
 * The model behind fg-report: it reads the records of a sweep, sorts the tests into sections, ranks
 * them by the runs that they turned red, and merges tests with one cause into one entry. The text,
 * Markdown and HTML formats and the weekly digest are all drawn from it.
 */
#ifndef FG_RENDER_REPORT_REPORT_H
#define FG_RENDER_REPORT_REPORT_H

#include "io/jsonl.h"
#include "records/annotated.h"
#include "records/problem.h"

/* In the order of the report. */
enum fg_report_section {
	FG_SECTION_BREAKS,
	FG_SECTION_FLAKES,
	FG_SECTION_RELEASES, /* passing again, with a quarantine to lift or a ticket to close */
	FG_SECTION_UNCLEAR,
	FG_SECTION_DORMANT,   /* broken or flaky when it last ran, which is long ago */
	FG_SECTION_RECOVERED, /* nothing to do, so listed only on request */
	FG_SECTION_HEALTHY,   /* never listed */
	FG_SECTIONS
};

struct fg_report_test {
	struct fg_annotated_record record; /* its messages are not redacted */
	enum fg_report_section section;
	const char *page_json; /* an object of its `page_keys`, or NULL */
};

typedef FG_ARRAY(const struct fg_report_test *) fg_report_tests;

/* One test, or a group of them. The first member ranks highest, and is the one described. */
struct fg_report_entry {
	fg_report_tests members;
	size_t omitted; /* more tests of the group, which got no record */
};

/* It owns all that it points to, except `notice`. */
struct fg_report {
	cJSON *summary;		  /* NULL if the input has none */
	fg_report_tests tests;	  /* in the order of the input */
	fg_record_list incidents; /* newest first */
	fg_record_list others;	  /* of a backtest, a bisection or a hunt; only for the page */

	FG_ARRAY(struct fg_report_entry) entries; /* ranked; no healthy tests */
	long entries_in[FG_SECTIONS], tests_in[FG_SECTIONS];
	long omitted;	    /* tests that failed just like another, and got no record */
	size_t actionable;  /* how many entries come before those that are merely recovered */
	const char *notice; /* a warning to open with; "" unless the caller sets it */
	FG_LIST(struct fg_problem) problems; /* they follow it; a repeated message is "" */
	const char *last_problem;	     /* the latest message among them */
	struct fg_arena arena;
};

/*
 * Reads and ranks the records in the files. It dies if they hold nothing to report on.
 *
 * `page_keys` is NULL, except for the HTML page. Then `others` are kept too, and from each test
 * these keys, which the page's scripts read as JSON. The list ends with NULL.
 */
void fg_report_read(struct fg_report *report, const char *const *paths,
		    const char *const *page_keys);
void fg_report_release(struct fg_report *report);

/* Where the verdict alone puts a test. The gate may move it among the releases or the dormant. */
enum fg_report_section fg_report_section_of_verdict(const struct fg_annotated_record *record);

/* The test's counts in the cells that its verdict concerns. */
struct fg_tally fg_report_tally(const struct fg_annotated_record *record);

/* The limit of each format is a number of entries to give in full, or one of these. */
#define FG_REPORT_DEFAULT ((size_t)0) /* one screen of text, or the format's usual size */
#define FG_REPORT_ALL SIZE_MAX

#endif
