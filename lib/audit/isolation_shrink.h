/* Finds the few tests in an order that bring an outcome about, when single runs can mislead. */
#ifndef FG_AUDIT_ISOLATION_SHRINK_H
#define FG_AUDIT_ISOLATION_SHRINK_H

#include "base/alloc.h"

#include <stdbool.h>

/* Ids, which it does not own, of tests to run first. */
typedef FG_ARRAY(const char *) fg_order;

enum fg_showing { FG_SHOWN, FG_NOT_SHOWN, FG_NO_RUN, FG_NO_MORE_RUNS };

/* Zero it and fill in the first part. */
struct fg_shrinker {
	/* One run after `order`: did the test have the outcome that is sought? */
	enum fg_showing (*run)(void *context, const fg_order *order);
	void *context;
	double chance; /* of that outcome with nothing before; above 0 and below 1 */

	long runs, shown; /* after the orders that were found guilty */
	bool stopped;	  /* `run` has said that there are no more runs */
};

/* Runs the order until it is plain whether the outcome is likelier after it than by chance. */
bool fg_order_is_guilty(struct fg_shrinker *shrinker, const fg_order *order);

/* Drops from a guilty order every test without which it stays guilty. At least one is left. */
void fg_order_shrink(struct fg_shrinker *shrinker, fg_order *order);

#endif
