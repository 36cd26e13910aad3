/*
 * Describes the breaks that the model has found in a test. The functions are steps of fg_assess(),
 * and need the workspace's `scopes` and `all_cells` to be those of this test.
 */
#ifndef FG_STATS_MODEL_BREAKS_H
#define FG_STATS_MODEL_BREAKS_H

#include "stats/model/change_point.h"
#include "stats/model/workspace.h"

/* The chance of a break, with its cells and onset; 0 with no streak. The caller owns its scope. */
struct fg_change_point fg_break_find(struct fg_assess_workspace *workspace,
				     const struct fg_timeline *timeline);

typedef FG_ARRAY(uint32_t) fg_run_numbers;

/* Lists the runs, newest first, in which a break had lasted for two runs or more. */
fg_run_numbers fg_break_runs(const struct fg_assess_workspace *workspace);

/*
 * A p-value for the streaks: the chance that the test's earlier rate would give one as long, or
 * streaks in as many cells at once, whichever is smaller. It is 1 if there is no streak.
 */
double fg_break_streak_chance(const struct fg_assess_workspace *workspace,
			      const struct fg_timeline *timeline);

#endif
