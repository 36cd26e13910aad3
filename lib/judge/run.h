/*
 * One run of a history at a time. A history keeps its results by test, while the judge goes through
 * time, so this turns them round and sums up each test's tries and attempts in each cell.
 */
#ifndef FG_JUDGE_RUN_H
#define FG_JUDGE_RUN_H

#include "stats/history/history.h"

/* What one test did in one cell of the run. */
struct fg_judge_outcome {
	uint32_t cell;	     /* in the history's `cell_names` */
	uint32_t job;	     /* the first in which it failed, or else its first */
	uint32_t mode;	     /* of its first failure, or FG_NONE */
	uint32_t tries;	     /* in all attempts */
	bool passed;	     /* in some try, and so on the same code as any failure */
	bool passed_at_once; /* that was within its first attempt */
	size_t first, count; /* its range of the run's `results` */
};

struct fg_judge_test {
	uint32_t test;
	uint32_t failing;    /* in how many cells it has a failure */
	size_t first, count; /* its range of the run's `outcomes` */
};

struct fg_judge_result {
	uint32_t test;
	struct fg_result result;
};

struct fg_judge_run {
	const struct fg_history *history;
	uint32_t number;
	size_t first_rank, end_rank;	      /* its jobs */
	struct fg_judge_result *results;      /* by test, then by job and try */
	FG_ARRAY(struct fg_judge_test) tests; /* by name */
	FG_ARRAY(struct fg_judge_outcome) outcomes;

	/* By run, with one more at the end: where its results and its jobs start. */
	size_t *result_starts, *rank_starts;
	struct fg_judge_result *all_results;
};

/* Indexes the runs from `from` on. The history has been arranged, and must outlive this. */
struct fg_judge_run fg_judge_run_new(struct fg_history *history, uint32_t from);
void fg_judge_run_release(struct fg_judge_run *run);

/* Replaces the contents with that run's. Skipped tests are left out. */
void fg_judge_run_load(struct fg_judge_run *run, uint32_t number);

static inline bool fg_judge_outcome_failed(const struct fg_judge_outcome *outcome)
{
	return outcome->mode != FG_NONE;
}

#endif
