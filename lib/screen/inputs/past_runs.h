/*
 * The history of earlier CI runs, as seen from the one that fg-screen is judging. It answers
 * whether a failing test has flaked in the same way before, and for how long it has been failing.
 *
 * "Before the change" means on the mainline (the default branch), at a commit other than this
 * run's. What happened only on this run's own branch is never evidence of an old flake, because the
 * change under test may have caused it. Only runs in `history.window`, the days that count, are
 * used.
 */
#ifndef FG_SCREEN_INPUTS_PAST_RUNS_H
#define FG_SCREEN_INPUTS_PAST_RUNS_H

#include "math/statistics.h"
#include "quarantine/match.h"
#include "screen/inputs/run_results.h"
#include "stats/history/history.h"

/*
 * Start it, read the history (past_source.h), and finish it. The history may have no messages, and
 * most of its results stay packed, so ask fg_past_runs_results() for them.
 */
struct fg_past_runs {
	struct fg_history history;
	const struct fg_run_results *run;
	bool has_mainline; /* the history has some run from before the change */
	bool known;	   /* that, or it has nothing but changes, and some are other people's */
	bool distrusted;   /* the change edits some file of the history, which was left out */
};

void fg_past_runs_start(struct fg_past_runs *past, const struct fg_run_results *run,
			const char *branch, long days);
void fg_past_runs_finish(struct fg_past_runs *past);

typedef FG_ARRAY(struct fg_result) fg_past_results;

/* The test's results in the window and its margin, in no order. The caller frees `items`. */
fg_past_results fg_past_runs_results(const struct fg_past_runs *past, const char *test);

/* Whether a job of the history is on the mainline, in the window, and not part of this very run. */
bool fg_past_runs_is_mainline_job(const struct fg_past_runs *past, const struct fg_job *job);

/*
 * Whether the test has flaked with this failure; NULL stands for any failure. Before the change,
 * any failure counts that was not one of `max_streak` or more in a row. On other people's changes,
 * one counts if the test also passed in the same run, or has failed alike on unrelated changes.
 */
bool fg_past_runs_flaked(const struct fg_past_runs *past, const char *test,
			 const struct fg_reported_failure *failure, long max_streak);

/*
 * Makes the argument for fg_quarantine_match(). A quarantine line with outdated signatures, or
 * none, needs the history to tell which failures it covers. The result points to both arguments.
 */
struct fg_quarantine_failure fg_past_runs_failure(const struct fg_past_runs *past,
						  const struct fg_reported_failure *signatures);

/*
 * In how many of the latest runs in a row the test failed in that matrix cell, not counting this
 * run. It is the longest of the streaks on each mainline, in the queue and on this branch.
 */
long fg_past_runs_streak(const struct fg_past_runs *past, const char *test, const char *cell);

/*
 * Makes each line cover this run's shard if it covers the shard's cell, or another shard that has
 * run the test. Of a name such as "test-3", only the history can tell that it is a shard's.
 */
void fg_past_runs_extend_to_shard(const struct fg_past_runs *past, struct fg_quarantine *list);

/* The test's executions and failures before the change. */
struct fg_tally fg_past_runs_tally(const struct fg_past_runs *past, const char *test);

#endif
