/*
 * Finds tests that keep flaking in the same jobs, whatever their messages say. Two tests do if they
 * share most of their failures, and more than chance would give. Only groups.c uses this.
 */
#ifndef FG_STATS_EVIDENCE_SAME_JOBS_H
#define FG_STATS_EVIDENCE_SAME_JOBS_H

#include "stats/timeline/timeline.h"

/* A run, and a cell by its place in the history's `cell_rank`, which is the same in every pass. */
struct fg_job_place {
	uint32_t run, cell;
};

/* Where one test had transient failures in the window. The owner frees `jobs`. */
struct fg_flaked_jobs {
	FG_ARRAY(struct fg_job_place) jobs; /* sorted, each once */

	/*
	 * How often it ran in those cells, from the first such failure to the last. Two flakes of
	 * one platform or one bad week meet by chance far more often than all their runs suggest.
	 */
	long exposure;
};

struct fg_flaked_jobs fg_flaked_jobs_find(const struct fg_timeline *timeline);

typedef void fg_same_jobs_link(void *context, uint32_t a, uint32_t b);

/*
 * Calls `link` with indexes into `tests`, for enough pairs to connect all that flake together. An
 * item may be NULL.
 */
void fg_same_jobs_find(const struct fg_flaked_jobs *const *tests, size_t count,
		       const struct fg_priors *priors, fg_same_jobs_link *link, void *context);

#endif
