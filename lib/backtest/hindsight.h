/*
 * The scoring of a backtest, for fg-hindsight. replay.h sweeps as of a series of past dates; this
 * chooses those dates, and then scores each sweep's quarantine list, and fg-judge's calls, by the
 * runs that came after. fg-backtest(1) explains each figure. Bad input ends the program.
 */
#ifndef FG_BACKTEST_HINDSIGHT_H
#define FG_BACKTEST_HINDSIGHT_H

#include "stats/history/history.h"

typedef FG_ARRAY(fg_time) fg_time_list;

/* `from` and `to` may be FG_NO_TIME and `every` 0, for the defaults. */
struct fg_backtest_span {
	fg_time from, to;
	long every; /* days */
};

/*
 * Adds the times to sweep at, leaving out any with no new run on the main branch since the one
 * before. Dies if none is left.
 */
void fg_backtest_dates(const struct fg_history *history, struct fg_backtest_span span,
		       fg_time_list *dates);

/*
 * Prints a record for each sweep, and one for the total, labelled with `settings`, the name of the
 * settings file. `folder` has a folder for each sweep, named for its time. Each holds fg-act's
 * output as "act.jsonl", and the list that the sweep left as "quarantine". A sweep is scored by the
 * runs up to the next; the last, by those up to `to`, or by all the rest for FG_NO_TIME.
 */
void fg_backtest_score(struct fg_history *history, const char *folder, fg_time to,
		       const char *settings);

#endif
