/* Judges replayed sweeps by what came after them; see fg-backtest(1) for what each figure means. */
#ifndef FG_BACKTEST_HINDSIGHT_H
#define FG_BACKTEST_HINDSIGHT_H

#include "stats/history/history.h"

typedef FG_ARRAY(fg_time) fg_time_list;

/* `from` and `to` may be FG_NO_TIME and `every` 0, for the defaults. */
struct fg_backtest_span {
	fg_time from, to;
	long every; /* days */
};

/* The times to sweep at, before `to`, leaving out those that no new run would precede. */
void fg_backtest_dates(const struct fg_history *history, struct fg_backtest_span span,
		       fg_time_list *dates);

/*
 * Prints a record for each sweep and one for the total. `folder` holds, for each sweep, a folder
 * named for its time, with fg-act's output in act.jsonl and the list that it left in quarantine.
 */
void fg_backtest_score(const struct fg_history *history, const char *folder, fg_time to,
		       const char *settings);

#endif
