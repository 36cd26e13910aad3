/*
 * A timeline is one test's history, arranged as a grid of runs and cells. (A cell is one entry of
 * the CI matrix, such as "windows-3.12".) Each square of the grid is a "cell run", which sums up
 * all the tries and attempts that the test had there.
 *
 * It is the input of the model, of the search for mass failures, of the records and of the
 * backtest. Only the compact results of history.h are kept for all tests; a timeline is built from
 * them when one test is looked at, and its memory is reused for the next.
 */
#ifndef FG_STATS_TIMELINE_TIMELINE_H
#define FG_STATS_TIMELINE_TIMELINE_H

#include "math/statistics.h"
#include "stats/history/history.h"
#include "stats/priors/priors.h"

/* The functions below rely on this order. */
enum fg_cell_outcome {
	FG_CELL_SKIPPED,
	FG_CELL_EXCLUDED, /* it failed in an incident, or passed on an old commit during a break */
	FG_CELL_PASSED,
	FG_CELL_FAILED_AND_PASSED, /* in different tries or attempts, and so on the same code */
	FG_CELL_ALL_FAILED,
};

/* What one test did in one cell of one run. */
struct fg_cell_run {
	uint32_t run;		 /* in the history's `runs` */
	uint32_t cell;		 /* in the timeline's `cells` */
	uint32_t job;		 /* the first job in which it failed, or else its first job */
	uint32_t first, count;	 /* its range of the test's `results` */
	uint32_t previous, next; /* its neighbours in this cell that count, or FG_NONE */
	uint32_t failure_mode;	 /* of its first failure outside an incident, or FG_NONE */
	struct fg_tally raw;	 /* all its executions */
	struct fg_tally counted; /* those that were not part of an incident */
	enum fg_cell_outcome outcome;
	bool inferred;	     /* its pass is inferred from a green job that left no report */
	bool maybe_incident; /* it failed in a mass failure, and has not passed since */
	bool red;	     /* it failed the last try of some job */
	bool in_long_streak; /* it is one of at least `long_streak` that all failed in a row */
	bool in_break; /* it is in a streak that the model reads as a break; see assessment.h */
};

/* What one test did in one cell over time. `last` and `streak_start` index `cell_runs`. */
struct fg_cell_history {
	uint32_t number; /* in the history's `cell_names` */
	const char *name;
	uint32_t last;	       /* the latest cell run that counts, or FG_NONE */
	uint32_t streak;       /* how many of the latest all failed, within the window */
	uint32_t streak_start; /* the first of those */
	bool retired;	       /* the test no longer runs in this cell */
};

/*
 * A failure and a pass on the same code, which the mainline's own runs do not show: a retry on
 * another branch, or a run of the test alone. It is evidence of a flake and of nothing else.
 */
struct fg_rerun_pass {
	uint32_t run, cell, failure_mode;
	bool isolated; /* the test passed when run alone */
	bool counted;  /* its failure is also in `cell_runs`, and must not be counted twice */
};

struct fg_timeline {
	const struct fg_history *history;
	const struct fg_priors *priors;
	struct fg_test *test;
	FG_ARRAY(struct fg_cell_history) cells;	       /* in the order of their names */
	FG_ARRAY(struct fg_cell_run) cell_runs;	       /* the mainline's, by run and then by cell */
	size_t window;				       /* the first of them in the window */
	FG_ARRAY(struct fg_cell_run) branch_cell_runs; /* those of other branches, not linked */
	FG_ARRAY(struct fg_rerun_pass) rerun_passes;   /* within the window */
	uint32_t *index_of_cell; /* from a cell's `number` to its place in `cells` */
	bool partial;		 /* some passes were left out; see partial.h */

	/* Only after fg_timeline_build_evidence(); see unmerged.h. */
	FG_ARRAY(struct fg_cell_run) branch_evidence; /* `branch_cell_runs` that show a flake */
	long unrelated;		/* on how many changes it had a failure that is evidence */
	long unproved;		/* how many failures were taken out of `cell_runs` */
	uint32_t last_unproved; /* the latest run with one of those */
};

/* An empty timeline. The history has been arranged; it and the priors must outlive the timeline. */
struct fg_timeline fg_timeline_new(const struct fg_history *history,
				   const struct fg_priors *priors);
void fg_timeline_release(struct fg_timeline *timeline);

/*
 * Replaces the contents with those of the test with that number. With `infer`, green jobs that left
 * no report add passes. It unpacks and sorts that test's results in the history, so threads may
 * build timelines at the same time only for different tests.
 */
void fg_timeline_build(struct fg_timeline *timeline, uint32_t number, bool infer);

/* Only the unpacking and sorting: by the rank of the job, and then by try. */
void fg_timeline_sort_results(const struct fg_history *history, uint32_t number);

/* As fg_timeline_build(), less the failures that may be an author's bug. Verdicts rest on this one.
 */
void fg_timeline_build_evidence(struct fg_timeline *timeline, uint32_t number, bool infer);

/*
 * As fg_timeline_build(), from only the first `rows` of the test's unpacked results. Passes are
 * inferred from the run `infer_from` on; FG_NONE infers none.
 */
void fg_timeline_build_from_rows(struct fg_timeline *timeline, struct fg_test *test, size_t rows,
				 uint32_t infer_from);

/* The run in which the oldest current streak of failures began, or FG_NONE if there is none. */
uint32_t fg_timeline_failing_since(const struct fg_timeline *timeline);

/* Whether anything but `cell_runs` shows a flake. */
static inline bool fg_timeline_has_other_evidence(const struct fg_timeline *timeline)
{
	return timeline->rerun_passes.count || timeline->branch_evidence.count;
}

/* Whether it is evidence: the test ran, and the result was not excluded. */
static inline bool fg_cell_run_counts(const struct fg_cell_run *cell_run)
{
	return cell_run->outcome >= FG_CELL_PASSED;
}

static inline bool fg_cell_run_failed(const struct fg_cell_run *cell_run)
{
	return cell_run->outcome >= FG_CELL_FAILED_AND_PASSED;
}

/* Whether it failed as a flake does: it passed on a retry, or within a few runs. */
static inline bool fg_cell_run_is_transient(const struct fg_timeline *timeline,
					    const struct fg_cell_run *cell_run)
{
	const struct fg_cell_history *cell = &timeline->cells.items[cell_run->cell];
	bool ongoing = cell->streak && cell_run >= &timeline->cell_runs.items[cell->streak_start];

	return cell_run->outcome == FG_CELL_FAILED_AND_PASSED ||
	       (cell_run->outcome == FG_CELL_ALL_FAILED && !cell_run->in_long_streak &&
		!cell_run->in_break && !cell_run->maybe_incident && !ongoing);
}

#endif
