/*
 * fg-stats on several machines, in the manner of map and reduce; flakeguard-scale(7) has the
 * recipe. The history is split by test into parts. A test's record also depends on the other tests,
 * so each part is read in three passes, and each pass gets the output of the earlier ones from all
 * parts. A last step, the join, prints the records.
 *
 * Nothing outside this folder knows of passes: they call the phases of analysis.h.
 */
#ifndef FG_STATS_PASSES_PASSES_H
#define FG_STATS_PASSES_PASSES_H

#include "stats/stats.h"

/* The first three are the values of --pass. */
enum fg_pass { FG_PASS_JOBS = 1, FG_PASS_SCAN, FG_PASS_ASSESS, FG_PASS_JOIN };

/*
 * Prints one part's output of a pass. `history` holds that part's observations, and the file at
 * `path` (--notes) holds the output of the earlier passes. FG_PASS_JOIN takes an empty history, and
 * prints what fg_stats_print() would for the whole. Dies if the outputs do not belong together.
 */
void fg_pass_print(struct fg_history *history, const struct fg_stats_settings *settings,
		   enum fg_pass pass, const char *path);

#endif
