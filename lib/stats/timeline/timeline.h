/* One test's results, laid out as a slot for each cell of each run. */
#ifndef FG_STATS_TIMELINE_TIMELINE_H
#define FG_STATS_TIMELINE_TIMELINE_H

#include "math/statistics.h"
#include "stats/history/history.h"

/* So many solid failures in a row in one cell are a break, not a flake. */
#define FG_LONG_STREAK 4

enum fg_cell_outcome {
	FG_CELL_SKIPPED,
	FG_CELL_EXCLUDED, /* it failed in an incident, or passed on an old commit during a break */
	FG_CELL_PASSED,
	FG_CELL_FAILED_AND_PASSED, /* it failed and passed, in different tries or attempts */
	FG_CELL_ALL_FAILED,	   /* it failed every time */
};

struct fg_cell_run {
	uint32_t run, cell;
	uint32_t job;		 /* the first in which it failed, else its first */
	uint32_t first, count;	 /* its rows among the test's results */
	uint32_t previous, next; /* judged mainline slots of the same lane, or FG_NONE */
	uint32_t failure_mode;	 /* of its first failure that counts, or FG_NONE */
	struct fg_tally raw, counted;
	enum fg_cell_outcome outcome;
	bool inferred, maybe_incident;
	bool red;	     /* it failed the last try of some job */
	bool in_long_streak; /* in a streak of FG_LONG_STREAK or more */
	bool in_fixed_break; /* in such a streak that has ended and that its cell's rate cannot
				explain */
};

/* The test's life in one cell. */
struct fg_cell_history {
	uint32_t number;
	const char *name;
	uint32_t last;	       /* its last judged slot, or FG_NONE */
	uint32_t streak;       /* solid slots in a row up to now, within the window */
	uint32_t streak_start; /* the first of them */
	bool retired;
};

/* A pass and a failure on the same code that is no part of the mainline's own runs. */
struct fg_rerun_pass {
	uint32_t run, cell, failure_mode;
	bool isolated; /* else it was a retry on another branch */
	bool counted;  /* its failure is among the mainline's */
};

/* Zero it to start; it can be built again and again. Lanes are in the order of their names. */
struct fg_timeline {
	const struct fg_history *history;
	struct fg_test *test;
	FG_ARRAY(struct fg_cell_run) cell_runs; /* the mainline's, oldest first */
	FG_ARRAY(struct fg_cell_run) branch_cell_runs;
	FG_ARRAY(struct fg_cell_history) cells;
	FG_ARRAY(struct fg_rerun_pass) rerun_passes; /* within the window */
	size_t window;				     /* the first slot in it */
	uint32_t *index_of_cell;
	size_t rows;  /* how many of the test's results it holds */
	bool partial; /* it is an outline, and may lack passes */
};

/* With `infer`, green jobs that left no report add passes. */
void fg_timeline_build(struct fg_timeline *timeline, const struct fg_history *history,
		       uint32_t test, bool infer);

/*
 * Like fg_timeline_build() with `infer`, and quicker on a long history. Every failure is there,
 * with whether it began a streak and how that ended. Other passes may be missing, but with
 * `with_window` only from before the window.
 */
void fg_timeline_build_partial(struct fg_timeline *timeline, const struct fg_history *history,
			       uint32_t test, bool with_window);

/* The step that both share. It takes the first `rows` results, and infers passes from a run on. */
void fg_timeline_build_from_rows(struct fg_timeline *timeline, const struct fg_history *history,
				 struct fg_test *test, size_t rows, uint32_t infer_from);
void fg_timeline_release(struct fg_timeline *timeline);

static inline bool fg_cell_run_counts(const struct fg_cell_run *cell_run)
{
	return cell_run->outcome >= FG_CELL_PASSED;
}

static inline bool fg_cell_run_failed(const struct fg_cell_run *cell_run)
{
	return cell_run->outcome >= FG_CELL_FAILED_AND_PASSED;
}

/* A failure that went away by itself. */
static inline bool fg_cell_run_is_transient(const struct fg_timeline *timeline,
					    const struct fg_cell_run *cell_run)
{
	const struct fg_cell_history *cell = &timeline->cells.items[cell_run->cell];
	bool ongoing = cell->streak && cell_run >= &timeline->cell_runs.items[cell->streak_start];

	return cell_run->outcome == FG_CELL_FAILED_AND_PASSED ||
	       (cell_run->outcome == FG_CELL_ALL_FAILED && !cell_run->in_long_streak &&
		!cell_run->maybe_incident && !ongoing);
}

/* Links each lane's slots and marks its streaks; the last step of fg_timeline_build(). */
void fg_streaks_mark(struct fg_timeline *timeline);

#endif
