/*
 * What each pass tells the later ones, as lines of the file that pass_file.h describes. Each writer
 * here has a reader beside it. The readers take a file that has been opened on their pass, and die
 * if it is damaged.
 */
#ifndef FG_STATS_PASSES_PASS_DATA_H
#define FG_STATS_PASSES_PASS_DATA_H

#include "stats/analysis.h"
#include "stats/passes/pass_file.h"

/* Pass 1: the jobs. After reading those of all parts, every part has the same runs and window. */
void fg_pass_write_jobs(const struct fg_history *history);
void fg_pass_read_jobs(struct fg_pass_file *file, struct fg_history *history);

/* Pass 2: what fg_analysis_scan_test() finds, which this step calls. */
fg_analysis_step fg_pass_write_scan;

struct fg_pass_scan {
	bool seen;
	struct fg_incident_membership membership;
};
typedef FG_ARRAY(struct fg_pass_scan) fg_pass_scans; /* by test */

/* Adds the tests of all parts to the history. The caller owns the memberships. */
void fg_pass_read_scans(struct fg_pass_file *file, struct fg_history *history,
			fg_pass_scans *scans);

/* Pass 3: what fg_analysis_assess_test() finds, with the test's record; then the part's totals. */
fg_analysis_step fg_pass_write_assessment;
void fg_pass_write_totals(const struct fg_analysis *analysis);

/* A record that still lacks what depends on the tests of other parts. */
struct fg_pass_record {
	char *json;		     /* NULL if the test gets no record */
	FG_ARRAY(uint32_t) red_runs; /* the runs that it turned red */
};

/* `records` is a zeroed array by test. The caller frees what is put in it. */
void fg_pass_read_assessments(struct fg_pass_file *file, struct fg_analysis *analysis,
			      struct fg_pass_record *records);

#endif
