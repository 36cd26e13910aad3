/*
 * What the model remembers of each of a test's cells from run to run: whether the test has been
 * failing there, and whether it flakes there more than elsewhere. With that, one run's results
 * become the evidence that emission.h weighs.
 */
#ifndef FG_STATS_MODEL_CELL_MEMORY_H
#define FG_STATS_MODEL_CELL_MEMORY_H

#include "stats/model/emission.h"
#include "stats/timeline/timeline.h"

struct fg_cell_past {
	uint32_t streak;    /* how many of its latest runs were red */
	uint32_t last_step; /* the latest in which it ran, counted from 1; 0 if it never has */
	bool just_passed;   /* its last run ended a streak of two or more */
	double onsets;	    /* how often the test began to fail here */
	double expected;    /* and how often it would have, if all cells were alike */
};

/* Zero it to start, and free `cells.items`. The cells are numbered as in the cell runs. */
struct fg_cell_memory {
	FG_ARRAY(struct fg_cell_past) cells;
	uint32_t steps;
	uint32_t failing, long_failing,
		just_passed; /* cells with a streak, of 2 or more, or ended */
};

/* Returns the evidence of one run's cell runs, all of which count, and then remembers them. */
struct fg_run_evidence fg_cell_memory_add_run(struct fg_cell_memory *memory,
					      const struct fg_priors *priors,
					      const struct fg_cell_run *const *cell_runs,
					      size_t count);

/* Ends the streak of a cell in which the test no longer runs. */
void fg_cell_memory_forget(struct fg_cell_memory *memory, uint32_t cell);

/* How many times as flaky as its average cell the test is in this one. */
double fg_cell_past_weight(const struct fg_cell_past *past, const struct fg_priors *priors);

#endif
