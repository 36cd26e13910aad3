/*
 * Which tests the history leads us to expect in the current run. fg-screen uses this to notice a
 * suite that stopped early, and tests that the change under test skipped or removed.
 *
 * A cell is one entry of the CI matrix, such as linux-3.12. The run is compared with its cell's
 * latest nine jobs on the mainline (the default branch) that share a test with it. For a cell that
 * has none, the jobs of any cell stand in.
 *
 * A shard is compared with all shards of its cell in the latest nine runs, since tests move between
 * them and their number changes. It is held only to its share of the count, and to no single test.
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
	bool may_have_moved;	 /* to another shard */
	bool other_shard;	 /* it was in one already */
};

typedef FG_ARRAY(struct fg_expected_test) fg_expected_tests;

/*
 * The tests that this run did not run in `cell`, although the latest job ran them and none of the
 * nine skipped them. `ancestors` is the set of commits that the change builds on; if any job ran at
 * one of those, only such jobs count. They are in order of id, and the caller frees `items`.
 */
fg_expected_tests fg_expected_but_not_run(const struct fg_past_runs *past, const char *cell,
					  const struct fg_map *ancestors);

#endif
