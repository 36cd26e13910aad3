/* Statistics on a history that has been split by test; see flakeguard-scale(7). */
#ifndef FG_STATS_PASSES_PARTS_H
#define FG_STATS_PASSES_PARTS_H

#include "stats/stats.h"

enum fg_pass { FG_JOBS_PASS = 1, FG_SURVEY_PASS, FG_ASSESSMENT_PASS, FG_JOIN };

/*
 * Given one part's observations and the file with all parts' notes of the earlier passes, prints
 * this part's notes. FG_JOIN takes an empty history, and prints what fg_print_stats() would.
 */
void fg_print_pass(struct fg_history *history, const struct fg_stats_settings *settings,
		   enum fg_pass pass, const char *notes_path);

#endif
