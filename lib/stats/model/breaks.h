/*
 * Judges the streaks of failures that a test is in now: has it broken in those cells, or is it a
 * flake that has been unlucky? Both functions are steps of fg_assess(), and need the workspace's
 * `scopes` and `all_cells` to be those of this test.
 */
#ifndef FG_STATS_MODEL_BREAKS_H
#define FG_STATS_MODEL_BREAKS_H

#include "stats/model/change_point.h"
#include "stats/model/workspace.h"

/* The best supported break; its chance is 0 if there is no streak. The caller owns its scope. */
struct fg_change_point fg_break_find(struct fg_assess_workspace *workspace,
				     const struct fg_timeline *timeline);

/*
 * A p-value for the streaks: the chance that the test's earlier rate would give one as long, or
 * streaks in as many cells at once, whichever is smaller. It is 1 if there is no streak.
 */
double fg_break_streak_chance(const struct fg_assess_workspace *workspace,
			      const struct fg_timeline *timeline);

#endif
