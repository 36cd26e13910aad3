#include "audit/isolation/shrink.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_RUNS = 24 };

/*
 * The bounds of Wald's sequential probability ratio test. Accepting an order wrongly loses the
 * polluter for good, whereas rejecting one wrongly only keeps some tests for a later round. So
 * acceptance needs far more evidence.
 */
static const double ACCEPT_ODDS = 300, REJECT_ODDS = 1.0 / 8;

/* The outcome's rate after an order that causes it: assumed to be high until runs say otherwise. */
static double reproduction_rate(const struct fg_shrinker *shrinker)
{
	double assumed = 1 - (1 - shrinker->chance) / 10, least = 1 - (1 - shrinker->chance) * 0.75;
	double seen = ((double)shrinker->reproduced + 2 * assumed) / ((double)shrinker->runs + 2);

	return fmin(fmax(seen, least), assumed);
}

bool fg_shrink_reproduces(struct fg_shrinker *shrinker, const fg_test_order *order)
{
	double rate = reproduction_rate(shrinker), odds = 1;
	long runs = 0, reproduced = 0;

	for (; odds > REJECT_ODDS && odds < ACCEPT_ODDS && runs < MAX_RUNS && !shrinker->stopped;
	     runs++) {
		enum fg_shrink_result result = shrinker->run(shrinker->context, order);

		shrinker->stopped = result == FG_SHRINK_STOP;
		if (result != FG_SHRINK_REPRODUCED && result != FG_SHRINK_NOT_REPRODUCED)
			return false;
		reproduced += result == FG_SHRINK_REPRODUCED;
		odds *= result == FG_SHRINK_REPRODUCED ? rate / shrinker->chance
						       : (1 - rate) / (1 - shrinker->chance);
	}
	if (odds < ACCEPT_ODDS)
		return false;
	shrinker->runs += runs;
	shrinker->reproduced += reproduced;
	return true;
}

/* Tries the order without each chunk of `size` tests in turn. Returns whether any was dropped. */
static bool drop_chunks(struct fg_shrinker *shrinker, fg_test_order *order, size_t size)
{
	size_t count = order->count;

	for (size_t start = 0; start < order->count && !shrinker->stopped;) {
		fg_test_order rest = { 0 };

		for (size_t i = 0; i < order->count; i++)
			if (i < start || i >= start + size)
				FG_PUSH(rest, order->items[i]);
		if (rest.count && fg_shrink_reproduces(shrinker, &rest)) {
			free(order->items);
			*order = rest;
		} else {
			free(rest.items);
			start += size;
		}
	}
	return order->count < count;
}

/*
 * Delta debugging by complements. Since it asks what can go, and not which half is to blame, it
 * keeps polluters that only work together: k of them among n tests take about 2k log n orders.
 */
void fg_shrink_order(struct fg_shrinker *shrinker, fg_test_order *order)
{
	size_t size = order->count;

	while (size > 1) {
		size = (size + 1) / 2;
		drop_chunks(shrinker, order, size);
	}
	/* Chance may have spared a test, so the last round is repeated until it drops none. */
	while (drop_chunks(shrinker, order, 1))
		continue;
}
