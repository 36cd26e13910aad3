/*
 * The conditions of one run of a whole suite under fg-scan, and which conditions come when. They
 * are those of a single test's run (see fg-audit --under), and the order of the tests.
 */
#ifndef FG_SCAN_CONDITIONS_H
#define FG_SCAN_CONDITIONS_H

#include "condition/condition.h"

/* The things that a run can vary, each a bit of a set. They are tried as causes in this order. */
enum fg_scan_factor {
	FG_SCAN_ORDER = 1,
	FG_SCAN_REPEAT = 2,
	FG_SCAN_ZONE = 4,
	FG_SCAN_SEED = 8,
	FG_SCAN_CLOCK = 16,
	FG_SCAN_LOAD = 32,
	FG_SCAN_ALL_FACTORS = 63
};

enum { FG_SCAN_REVERSED = -1, FG_SCAN_MAX_REPEAT = 100 };

/* Load is one of two things: busy processes for each processor, or stalls of so many milliseconds.
 */
enum { FG_SCAN_BUSY = 3, FG_SCAN_STALL = 60 };

/* Zeroed, it is a plain run. */
struct fg_scan_conditions {
	long order;		   /* FG_SCAN_REVERSED, or the seed of a shuffle */
	struct fg_condition under; /* only its repeat, seed, zone, clock, load and stall */
};

unsigned fg_scan_factors(const struct fg_scan_conditions *conditions);

/* The same conditions, without the factors that are not in `kept`. */
struct fg_scan_conditions fg_scan_conditions_only(struct fg_scan_conditions conditions,
						  unsigned kept);

/* Parses one value of --under, which must outlive `conditions`. NULL, or what was expected. */
const char *fg_scan_conditions_parse(struct fg_scan_conditions *conditions, const char *text);

/* Appends the values of --under that spell the conditions. */
void fg_scan_conditions_words(const struct fg_scan_conditions *conditions, fg_strings *words);
bool fg_scan_conditions_equal(const struct fg_scan_conditions *a,
			      const struct fg_scan_conditions *b);

/* The control for a moved clock: what fails then too fails because the clock was moved at all. */
int64_t fg_scan_ordinary_clock(int64_t clock);

/*
 * The conditions of run `number`, counted from 0, which is plain. `runs` is about how many there
 * will be: if they are few, each varies more. `many` is how often a test may be repeated.
 */
struct fg_scan_conditions fg_scan_schedule(long number, long runs, long many);

#endif
