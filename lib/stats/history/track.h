/* One test's results, laid out as a slot for each cell of each run. */
#ifndef FG_STATS_HISTORY_TRACK_H
#define FG_STATS_HISTORY_TRACK_H

#include "math/statistics.h"
#include "stats/history/history.h"

/* So many solid failures in a row in one cell are a break, not a flake. */
#define FG_LASTING_STREAK 4

enum fg_outcome {
	FG_SKIPPED,
	FG_SET_ASIDE, /* it failed in an incident, or passed on an old commit during a break */
	FG_PASSED,
	FG_MIXED, /* it failed and passed, in different tries or attempts */
	FG_SOLID, /* it failed every time */
};

struct fg_slot {
	uint32_t run, lane;
	uint32_t job;		 /* the first in which it failed, else its first */
	uint32_t first, count;	 /* its rows among the test's results */
	uint32_t previous, next; /* judged mainline slots of the same lane, or FG_NONE */
	uint32_t fault;		 /* of its first failure that counts, or FG_NONE */
	struct fg_tally plain, counted;
	enum fg_outcome outcome;
	bool inferred, pending;
	bool red;     /* it failed the last try of some job */
	bool lasting; /* in a streak of FG_LASTING_STREAK or more */
	bool mended;  /* in such a streak that has ended and that its cell's rate cannot explain */
};

/* The test's life in one cell. */
struct fg_lane {
	uint32_t cell;
	const char *name;
	uint32_t last;	       /* its last judged slot, or FG_NONE */
	uint32_t streak;       /* solid slots in a row up to now, within the window */
	uint32_t streak_start; /* the first of them */
	bool retired;
};

/* A pass and a failure on the same code that is no part of the mainline's own runs. */
struct fg_proof {
	uint32_t run, lane, fault;
	bool isolated; /* else it was a retry on another branch */
	bool counted;  /* its failure is among the mainline's */
};

/* Zero it to start; it can be built again and again. Lanes are in the order of their names. */
struct fg_track {
	const struct fg_history *history;
	struct fg_test *test;
	FG_ARRAY(struct fg_slot) slots; /* the mainline's, oldest first */
	FG_ARRAY(struct fg_slot) branch_slots;
	FG_ARRAY(struct fg_lane) lanes;
	FG_ARRAY(struct fg_proof) proofs; /* within the window */
	size_t window;			  /* the first slot in it */
	uint32_t *lane_of_cell;
	size_t rows;  /* how many of the test's results it holds */
	bool partial; /* it is an outline, and may lack passes */
};

/* With `infer`, green jobs that left no report add passes. */
void fg_track_build(struct fg_track *track, const struct fg_history *history, uint32_t test,
		    bool infer);

/*
 * Like fg_track_build() with `infer`, and quicker on a long history. Every failure is there, with
 * whether it began a streak and how that ended. Other passes may be missing, but with `with_window`
 * only from before the window.
 */
void fg_track_outline(struct fg_track *track, const struct fg_history *history, uint32_t test,
		      bool with_window);

/* The step that both share. It takes the first `rows` results, and infers passes from a run on. */
void fg_track_lay_out(struct fg_track *track, const struct fg_history *history,
		      struct fg_test *test, size_t rows, uint32_t infer_from);
void fg_track_release(struct fg_track *track);

static inline bool fg_judged(const struct fg_slot *slot)
{
	return slot->outcome >= FG_PASSED;
}

static inline bool fg_slot_failed(const struct fg_slot *slot)
{
	return slot->outcome >= FG_MIXED;
}

/* A failure that went away by itself. */
static inline bool fg_transient(const struct fg_track *track, const struct fg_slot *slot)
{
	const struct fg_lane *lane = &track->lanes.items[slot->lane];
	bool ongoing = lane->streak && slot >= &track->slots.items[lane->streak_start];

	return slot->outcome == FG_MIXED ||
	       (slot->outcome == FG_SOLID && !slot->lasting && !slot->pending && !ongoing);
}

/* Links each lane's slots and marks its streaks; the last step of fg_track_build(). */
void fg_track_link(struct fg_track *track);

#endif
