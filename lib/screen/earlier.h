/* What the runs before this one say about it. */
#ifndef FG_SCREEN_EARLIER_H
#define FG_SCREEN_EARLIER_H

#include "math/statistics.h"
#include "quarantine/list.h"
#include "screen/results.h"
#include "stats/history/history.h"

/* Set `history.window` and `run`, read the history, then arrange it. */
struct fg_earlier {
	struct fg_history history;
	const struct fg_screened_run *run;
	bool known; /* some mainline run came before the change */
};

void fg_earlier_arrange(struct fg_earlier *earlier);

/*
 * Whether the test flaked in this way before the change. Failing `max_streak` runs in a row was a
 * break, and no flake. A NULL failure stands for any.
 */
bool fg_earlier_flaked(const struct fg_earlier *earlier, const char *test,
		       const struct fg_reported_failure *failure, long max_streak);

/* The failure, with this history to narrow the lines that cover more than it. */
struct fg_quarantine_failure fg_earlier_failure(const struct fg_earlier *earlier,
						const struct fg_reported_failure *signatures);

/* How many runs in a row it has just failed, on the mainline or on this branch. */
long fg_earlier_streak(const struct fg_earlier *earlier, const char *test, const char *cell);

struct fg_usual {
	long tests;   /* that the cell usually runs; 0 if unknown */
	long missing; /* tests that its latest run ran, and this one did not */
};

struct fg_usual fg_earlier_usual(const struct fg_earlier *earlier, const char *cell);

/* The test's executions on the mainline before the change. */
struct fg_tally fg_earlier_tally(const struct fg_earlier *earlier, const char *test);

struct fg_lost_test {
	const char *test, *file; /* the file may be NULL */
	bool same_cell;		 /* else the cell is new, and another stood in for it */
};

typedef FG_ARRAY(struct fg_lost_test) fg_lost_tests;

/*
 * The tests that this run's cell did not run, though its latest mainline job did and none of the
 * latest skipped them. A job at one of `ancestors` is preferred. The caller frees the items.
 */
fg_lost_tests fg_earlier_lost(const struct fg_earlier *earlier, const char *cell,
			      const struct fg_map *ancestors);

#endif
