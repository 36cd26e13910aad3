/*
 * The orders of other tests that fg-audit's isolation axis tries before the audited test, the
 * cheapest and likeliest first: those of its own file, those that precede it in the suite, all, and
 * all backwards. One test may tidy up after another, so shuffles of all, a half and a quarter
 * follow.
 */
#ifndef FG_AUDIT_ISOLATION_ORDERS_H
#define FG_AUDIT_ISOLATION_ORDERS_H

#include "audit/isolation/shrink.h"

#include <stdint.h>

/* Zero it, and set the first three. */
struct fg_orders {
	const char *test;
	fg_test_order others; /* in the suite's order */
	size_t earlier;	      /* how many of them precede the test */

	int step;
	long shuffles; /* that have been given */
	uint64_t random_state;
};

/* Replaces `order` by the next. False only if there are no other tests. */
bool fg_orders_next(struct fg_orders *orders, fg_test_order *order);

#endif
