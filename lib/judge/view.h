/*
 * One run as the judge's memory sees it: its tests, cells and failures under the memory's numbers,
 * and what the run shows as a whole. Both learning from a run and judging it start here.
 */
#ifndef FG_JUDGE_VIEW_H
#define FG_JUDGE_VIEW_H

#include "cause/rules/rules.h"
#include "judge/memory.h"

struct fg_view {
	struct fg_memory *memory;
	struct fg_judge_run run;
	uint32_t loaded; /* the run, or FG_NONE if the memory has changed since it was loaded */
	double day;
	uint32_t change; /* in the memory's `changes`; FG_NONE if the run is a mainline's */

	/* From the history's numbers to the memory's. The first and the last are filled on demand.
	 */
	uint32_t *tests, *cells;
	struct fg_known_failure *modes;
	bool *has_mode;
	const char **causes;	/* by signature, from fg_view_outside_cause() */
	struct fg_rules *rules; /* loaded when they are first needed */

	/* How many families of tests begin to fail: by job, and by number in `errors`. */
	uint32_t *job_onsets;
	struct fg_map errors; /* from a version 1 signature's number */
	FG_ARRAY(uint32_t) error_onsets;
	uint32_t onsets; /* in the whole run */

	/* Scratch space for fg_view_step(). */
	FG_ARRAY(uint32_t) local_cells;
	FG_ARRAY(struct fg_cell_run) cell_runs;
	FG_ARRAY(const struct fg_cell_run *) pointers;
};

/* For the runs of an arranged history from `from` on. */
struct fg_view fg_view_new(struct fg_memory *memory, struct fg_history *history, uint32_t from);
void fg_view_release(struct fg_view *view);
void fg_view_load(struct fg_view *view, uint32_t run);

/* The pointer lasts until the next call. */
struct fg_known_test *fg_view_test(struct fg_view *view, const struct fg_judge_test *test);
const struct fg_known_failure *fg_view_failure(struct fg_view *view, uint32_t mode);

/* How many families of tests begin to fail with this error in the run. */
uint32_t fg_view_alike(const struct fg_view *view, const struct fg_known_failure *failure);

/* Whether so many tests begin to fail with this one that it is a mass failure. */
bool fg_view_is_mass(struct fg_view *view, const struct fg_judge_outcome *outcome);

/* The name of the cause if the failure surely comes from a machine or a service, or else "". */
const char *fg_view_outside_cause(struct fg_view *view, uint32_t mode);

/* The index of a cell of the test that is failing in that way on the mainline now, or FG_NONE. */
uint32_t fg_view_failing_cell(const struct fg_view *view, const struct fg_failing_test *test,
			      const struct fg_known_failure *failure, uint32_t preferred);

/*
 * Takes the model through the test's unseen passes and then this run, changing `state`, and returns
 * that last step. Afterwards `cell_runs` holds the run's outcomes, with `state`'s cell numbers.
 * Only `to_judge` lets it see later attempts, and only without it are mass failures set aside.
 */
struct fg_hmm_step fg_view_step(struct fg_view *view, const struct fg_judge_test *test,
				struct fg_failing_test *state, bool to_judge);

/* Whether a cause of flakeguard-causes(5) lies in a machine or a service. */
bool fg_is_outside_cause(const char *name);

/* A change is compared with the first mainline that the setting names, or with the only one. */
bool fg_is_first_mainline(const char *mainlines, const char *branch);

/* The same for passes in some cells that left no report. It changes the test's own state. */
void fg_view_step_passes(struct fg_view *view, const struct fg_known_test *known,
			 const uint32_t *cells, size_t count);

#endif
