/* Does something for every test, on several threads. */
#ifndef FG_STATS_HISTORY_POOL_H
#define FG_STATS_HISTORY_POOL_H

#include "stats/evidence/summary.h"
#include "stats/incidents/failed_runs.h"
#include "stats/model/assessment.h"

/* What one thread at a time works with. */
struct fg_desk {
	struct fg_track track;
	struct fg_assessor assessor;
	struct fg_summary summary;     /* of the tests that came to this desk */
	struct fg_run_sizes run_sizes; /* likewise */
	struct fg_buf out;	       /* goes to standard output, in the order of the tests */
	size_t from, to;
};

typedef void fg_test_step(void *context, struct fg_desk *desk, uint32_t test);

struct fg_crew {
	struct fg_desk *desks;
	size_t desk_count, threads;
};

/* `model` gives the thresholds. */
struct fg_crew fg_crew_new(size_t threads, struct fg_model model);

/* `step` may change nothing but its desk and what belongs to its test. */
void fg_crew_run(const struct fg_crew *crew, const uint32_t *tests, size_t count,
		 fg_test_step *step, void *context);
void fg_crew_release(struct fg_crew *crew);

#endif
