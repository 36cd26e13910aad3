/*
 * Runs that "failed whole": nearly every test in them failed, as when the environment is broken.
 * The summary tells of the latest one, so that the report can open with it.
 *
 * Thousands of tests that failed only in such runs would have the same record but for their names,
 * and every later stage would have to read them all. So a few are printed as examples, and the
 * others are omitted and counted.
 */
#ifndef FG_STATS_FAILED_RUNS_H
#define FG_STATS_FAILED_RUNS_H

#include "stats/analysis.h"

/*
 * Needs all phases of the analysis. Sets `omitted`, `alike` and `more_tests` in its tests, and
 * `failed_whole` and `omitted_tests` in the summary record.
 */
void fg_failed_runs_analyse(struct fg_analysis *analysis, cJSON *summary);

#endif
