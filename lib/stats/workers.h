/* Does something for every test, on several threads. */
#ifndef FG_STATS_WORKERS_H
#define FG_STATS_WORKERS_H

#include "stats/evidence/summary.h"
#include "stats/failed_runs.h"
#include "stats/model/assessment.h"

/* What one thread at a time works with. */
struct fg_analysis_worker {
	struct fg_timeline timeline;
	struct fg_assess_workspace workspace;
	struct fg_summary summary;     /* of the tests that came to this desk */
	struct fg_run_sizes run_sizes; /* likewise */
	struct fg_buf out;	       /* goes to standard output, in the order of the tests */
	size_t from, to;
};

typedef void fg_analysis_step(void *context, struct fg_analysis_worker *worker, uint32_t test);

struct fg_crew {
	struct fg_analysis_worker *desks;
	size_t desk_count, threads;
};

/* `model` gives the thresholds. */
struct fg_crew fg_crew_new(size_t threads, struct fg_hmm model);

/* `step` may change nothing but its desk and what belongs to its test. */
void fg_crew_run(const struct fg_crew *crew, const uint32_t *tests, size_t count,
		 fg_analysis_step *step, void *context);
void fg_crew_release(struct fg_crew *crew);

#endif
