/* The step of fg_history_arrange() that says what each run tested, and which runs count. */
#ifndef FG_STATS_HISTORY_BRANCHES_H
#define FG_STATS_HISTORY_BRANCHES_H

#include "stats/history/history.h"

/*
 * Chooses `window.branch`, and sets each run's `kind`, `line`, `mainline` and `old_commit`. The
 * runs are in order, and `first_run` is set.
 */
void fg_history_mark_branches(struct fg_history *history);

#endif
