/* What the notes of each pass hold, with the writer of each kind beside its reader. */
#ifndef FG_STATS_PASSES_PASS_DATA_H
#define FG_STATS_PASSES_PASS_DATA_H

#include "stats/analysis.h"
#include "stats/passes/pass_file.h"

/* Pass 1: the jobs. Reading replaces what the history's own rows said of them. */
void fg_print_jobs(const struct fg_history *history);
void fg_read_jobs(struct fg_notes *notes, struct fg_history *history);

/* Pass 2: each test's survey. */
struct fg_survey {
	bool noted;
	struct fg_incident_membership membership;
};
typedef FG_ARRAY(struct fg_survey) fg_surveys; /* by test */

fg_analysis_step fg_note_survey;

/* Adds every part's tests to the history. The caller owns the involvements. */
void fg_read_surveys(struct fg_notes *notes, struct fg_history *history, fg_surveys *surveys);

/* Pass 3: each test's casualties and record, and the part's totals. */
struct fg_draft {
	char *record; /* or NULL */
	FG_ARRAY(uint32_t) red_runs;
};

fg_analysis_step fg_note_assessment;
void fg_print_totals(struct fg_analysis *analysis);

/* `drafts` is by test. */
void fg_read_assessments(struct fg_notes *notes, struct fg_analysis *analysis,
			 struct fg_draft *drafts);

#endif
