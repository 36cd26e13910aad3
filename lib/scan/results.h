/* Takes in the results of fg-scan's runs of the suite, and says what they show of each test. */
#ifndef FG_SCAN_RESULTS_H
#define FG_SCAN_RESULTS_H

#include "scan/state.h"

enum fg_scan_verdict { FG_SCAN_HEALTHY, FG_SCAN_FLAKY, FG_SCAN_BROKEN, FG_SCAN_UNCLEAR };

/* Adds the file of observations to the last of the scan's runs. */
void fg_scan_record(struct fg_scan_state *scan, const char *rows);

enum fg_scan_weight fg_scan_weigh(const struct fg_scan_state *scan,
				  const struct fg_scan_failure *failure);

/* Whether the message says that the framework ended a test for taking too long. */
bool fg_scan_is_timeout(const char *message);

/* The failure to explain: the weightiest, under the fewest factors. NULL if all are worthless. */
const struct fg_scan_failure *fg_scan_best_failure(const struct fg_scan_state *scan,
						   const struct fg_scan_test *test);

/* The factors that all of its failing runs had, and those that any of its passing runs had. */
unsigned fg_scan_failing_factors(const struct fg_scan_state *scan, const struct fg_scan_test *test);
unsigned fg_scan_passing_factors(const struct fg_scan_state *scan, const struct fg_scan_test *test);

/* Whether several runs have failed it since the first, the only one that it passed. */
bool fg_scan_passed_only_first(const struct fg_scan_test *test);

/* Its results in the runs under just these conditions, or in all runs if that is NULL. */
struct fg_tally fg_scan_tally(const struct fg_scan_state *scan, const struct fg_scan_test *test,
			      const struct fg_scan_conditions *conditions);

enum fg_scan_verdict fg_scan_verdict(const struct fg_scan_state *scan,
				     const struct fg_scan_test *test);

#endif
