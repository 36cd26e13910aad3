/*
 * Delta debugging for test order: given a list of tests after which the audited test has some
 * outcome, finds the few that cause it. The outcome may also happen by chance, so each order is
 * judged by a sequential test over several runs. fg-audit's isolation axis supplies the runs.
 */
#ifndef FG_AUDIT_ISOLATION_SHRINK_H
#define FG_AUDIT_ISOLATION_SHRINK_H

#include "base/alloc.h"

#include <stdbool.h>

/* The ids of the tests to run first, in order. It does not own them. */
typedef FG_ARRAY(const char *) fg_test_order;

enum fg_shrink_result {
	FG_SHRINK_REPRODUCED, /* the test had the outcome in question */
	FG_SHRINK_NOT_REPRODUCED,
	FG_SHRINK_NOT_RUN,
	FG_SHRINK_STOP, /* the budget allows no more runs */
};

struct fg_shrinker {
	/* Set by the caller. `run` runs the test once, after `order`. */
	enum fg_shrink_result (*run)(void *context, const fg_test_order *order);
	void *context;
	double chance; /* of the outcome when the test runs alone; above 0 and below 1 */

	/* These start as zero. */
	long runs, reproduced; /* totals over the orders that were accepted */
	bool stopped;	       /* `run` has returned FG_SHRINK_STOP */
};

/* Runs the order until it is clear whether the outcome is likelier after it than by chance. */
bool fg_shrink_reproduces(struct fg_shrinker *shrinker, const fg_test_order *order);

/*
 * Given an order that reproduces the outcome, drops every test that is not needed, leaving at least
 * one.
 */
void fg_shrink_order(struct fg_shrinker *shrinker, fg_test_order *order);

#endif
