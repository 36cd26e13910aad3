/* Statistics on a history that has been split by test; see flakeguard-scale(7). */
#ifndef FG_STATS_PASSES_PASSES_H
#define FG_STATS_PASSES_PASSES_H

#include "stats/stats.h"

enum fg_pass { FG_PASS_JOBS = 1, FG_PASS_SCAN, FG_PASS_ASSESS, FG_PASS_JOIN };

/*
 * Given one part's observations and the file with all parts' notes of the earlier passes, prints
 * this part's notes. FG_PASS_JOIN takes an empty history, and prints what fg_stats_print() would.
 */
void fg_pass_print(struct fg_history *history, const struct fg_stats_settings *settings,
		   enum fg_pass pass, const char *notes_path);

#endif
