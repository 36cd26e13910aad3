/*
 * Marks fg-judge's calls by what came after them, for the scoring in hindsight.c. It looks at one
 * test in one cell, over the mainline's first attempts, by the rule that fg-backtest(1) gives. That
 * rule is kept apart from the model on purpose: the judge must not mark its own work.
 */
#ifndef FG_BACKTEST_CALLS_H
#define FG_BACKTEST_CALLS_H

#include "stats/history/history.h"

struct fg_marked_run {
	long red_jobs;
	long explainable;    /* those with only transient failures and earlier breaks */
	long explained;	     /* those of them in which no failure is called new */
	bool breaks, caught; /* a break begins in it, and one of those failures is called new */
	fg_strings broken;   /* the tests whose break begins */
};

/* Judges every run of an arranged history, and returns an item for each. */
struct fg_marked_run *fg_mark_calls(struct fg_history *history);
void fg_marked_runs_release(struct fg_marked_run *runs, size_t count);

#endif
