/*
 * Which tests the history leads us to expect in the run that is being screened. The screen uses
 * this to notice a suite that stopped early, and tests that the change skipped or removed.
 *
 * The comparison is with the cell's latest nine mainline jobs that share a test with this run. For
 * a cell that has none, the jobs of any cell stand in.
 */
#ifndef FG_SCREEN_INPUTS_EXPECTED_H
#define FG_SCREEN_INPUTS_EXPECTED_H

#include "screen/inputs/past_runs.h"

struct fg_expected_count {
	long tests;   /* the median number that those jobs ran; 0 if there are none */
	long missing; /* tests that the latest of them ran, and this run did not */
};

struct fg_expected_count fg_expected_count(const struct fg_past_runs *past, const char *cell);

/* Its strings belong to the history. */
struct fg_expected_test {
	const char *test, *file; /* the file may be NULL */
	bool same_cell;		 /* false if another cell's jobs stood in */
};

typedef FG_ARRAY(struct fg_expected_test) fg_expected_tests;

/*
 * The tests that this run's cell did not run, although the latest job ran them and none of the nine
 * skipped them. Jobs at one of the commits in `ancestors` are preferred. The caller frees `items`.
 */
fg_expected_tests fg_expected_but_not_run(const struct fg_past_runs *past, const char *cell,
					  const struct fg_map *ancestors);

#endif
