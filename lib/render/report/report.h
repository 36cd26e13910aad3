/* What a report holds and in which order, whatever its format. */
#ifndef FG_RENDER_REPORT_REPORT_H
#define FG_RENDER_REPORT_REPORT_H

#include "io/jsonl.h"

/* In the order of the report. */
enum fg_section {
	FG_SECTION_BREAKS,
	FG_SECTION_FLAKES,
	FG_SECTION_RELEASES, /* well again, with a quarantine to lift or a ticket to close */
	FG_SECTION_UNCLEAR,
	FG_SECTION_DORMANT,   /* broken or flaky when it last ran, which is long ago */
	FG_SECTION_RECOVERED, /* nothing to do, so listed only on request */
	FG_SECTION_HEALTHY,   /* never listed */
	FG_SECTIONS
};

/* Where the verdict alone puts a test. The gate may move it among the releases or the dormant. */
enum fg_section fg_section_of_verdict(const cJSON *test);

struct fg_ranked {
	const cJSON *test;
	enum fg_section section;
	long red_runs, recent_red_runs;
};

struct fg_ranked fg_rank_test(const cJSON *test);

/* One test, or one group. Its first member speaks for it and gives it its place. */
struct fg_entry {
	FG_ARRAY(struct fg_ranked) members;
	size_t omitted; /* further tests of it, which have no record */
};

struct fg_report {
	cJSON *summary; /* NULL if the input has none */
	fg_record_list tests, incidents;
	fg_record_list others; /* those of a backtest, a bisection or a hunt; only for the page */
	bool for_page;
	FG_ARRAY(struct fg_entry) entries; /* ranked; no healthy tests */
	long entries_in[FG_SECTIONS], tests_in[FG_SECTIONS];
	long omitted;	    /* tests that have no record, and that some record stands for */
	size_t pressing;    /* how many entries come before those that are merely recovered */
	const char *notice; /* what the reader must know first, if the caller sets it */
};

/* Reads and ranks the records. It dies if they hold no summary and no test. */
void fg_report_read(struct fg_report *report, const char *const *paths);

/* The same, but it keeps what only the page draws, and `others` alone are enough. */
void fg_report_read_for_page(struct fg_report *report, const char *const *paths);
void fg_report_release(struct fg_report *report);

/* The test's counts in the cells that its verdict concerns. */
struct fg_failing {
	long failures, executions;
};
struct fg_failing fg_failing_in_cells(const cJSON *test);

#endif
