/*
 * The top of fg-stats: it analyses a history and prints the records of flakeguard-records(5).
 *
 * The folders beneath, from the bottom up:
 *
 *	history/	all results, jobs and runs in memory, and their cache on disk
 *	priors/		the numbers that the next three take as parameters
 *	timeline/	one test's results as a grid of runs and cells
 *	incidents/	many tests failing at once, which counts against none of them
 *	model/		the chances that one test is broken, flaky or quiet
 *	ids/		test ids that change from run to run
 *	evidence/	the contents of the records
 *	charts/		the data for the HTML report's charts
 *
 * analysis.h puts those together. Above it, passes/ splits the same work among machines.
 */
#ifndef FG_STATS_STATS_H
#define FG_STATS_STATS_H

#include "stats/analysis.h"

/*
 * Takes a history that has been read but not arranged, and prints the summary, the incidents and
 * the tests. Dies if the window holds no mainline result, unless `allow_empty` is set.
 */
void fg_stats_print(struct fg_history *history, const struct fg_stats_settings *settings);

/*
 * The same analysis for a backtest, which needs no JSON. Calls `visit` on each test that would be
 * printed, in that order. The record lasts for the call, and lacks what only reports show: the
 * charts and `red_runs.alone`.
 */
typedef void fg_evidence_visitor(void *context, const struct fg_test_record *record);
void fg_stats_visit(struct fg_history *history, const struct fg_stats_settings *settings,
		    fg_evidence_visitor *visit, void *context);

/* The rest are its printing steps, which passes/ also uses. */

/*
 * Prints the summary and the incidents of a finished analysis, and decides which tests are omitted.
 * If the window is empty it dies, or with `allow_empty` returns false.
 */
bool fg_stats_print_overview(struct fg_analysis *analysis);

/* Prints the test's record, if it was assessed and is not omitted. It takes the next two steps. */
fg_analysis_step fg_stats_print_test;

/* Fills the record of an assessed test, but for the keys that depend on other tests. */
void fg_stats_test_record(struct fg_test_record *record, const struct fg_analysis *analysis,
			  const struct fg_timeline *timeline, uint32_t test,
			  struct fg_arena *arena);

/* Adds those keys (`together`, `alike` and `more_tests`), and writes it to the worker's output. */
void fg_stats_finish_test_record(const struct fg_analysis *analysis,
				 struct fg_analysis_worker *worker, uint32_t test,
				 struct fg_test_record *record);

#endif
