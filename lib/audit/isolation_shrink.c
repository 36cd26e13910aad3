#include "audit/isolation_shrink.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_RUNS = 24 };

/*
 * Odds for Wald's sequential test. To blame an innocent order loses the polluter for good, while to
 * clear a guilty one only keeps some tests for a later round, so blame needs far more.
 */
static const double BLAME = 300, CLEAR = 1.0 / 8;

/* The outcome's rate after a guilty order, which is taken to be high until runs say otherwise. */
static double guilty_rate(const struct fg_shrinker *shrinker)
{
	double assumed = 1 - (1 - shrinker->chance) / 10, least = 1 - (1 - shrinker->chance) * 0.75;
	double seen = ((double)shrinker->shown + 2 * assumed) / ((double)shrinker->runs + 2);

	return fmin(fmax(seen, least), assumed);
}

bool fg_order_is_guilty(struct fg_shrinker *shrinker, const fg_order *order)
{
	double rate = guilty_rate(shrinker), odds = 1;
	long runs = 0, shown = 0;

	for (; odds > CLEAR && odds < BLAME && runs < MOST_RUNS && !shrinker->stopped; runs++) {
		enum fg_showing showing = shrinker->run(shrinker->context, order);

		shrinker->stopped = showing == FG_NO_MORE_RUNS;
		if (showing != FG_SHOWN && showing != FG_NOT_SHOWN)
			return false;
		shown += showing == FG_SHOWN;
		odds *= showing == FG_SHOWN ? rate / shrinker->chance
					    : (1 - rate) / (1 - shrinker->chance);
	}
	if (odds < BLAME)
		return false;
	shrinker->runs += runs;
	shrinker->shown += shown;
	return true;
}

/* Tries the order without each stretch of `size` tests in turn. Returns whether any could go. */
static bool drop_stretches(struct fg_shrinker *shrinker, fg_order *order, size_t size)
{
	size_t count = order->count;

	for (size_t start = 0; start < order->count && !shrinker->stopped;) {
		fg_order rest = { 0 };

		for (size_t i = 0; i < order->count; i++)
			if (i < start || i >= start + size)
				FG_PUSH(rest, order->items[i]);
		if (rest.count && fg_order_is_guilty(shrinker, &rest)) {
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
void fg_order_shrink(struct fg_shrinker *shrinker, fg_order *order)
{
	size_t size = order->count;

	while (size > 1) {
		size = (size + 1) / 2;
		drop_stretches(shrinker, order, size);
	}
	/* Chance may have spared a test, so the last round is repeated until it drops none. */
	while (drop_stretches(shrinker, order, 1))
		continue;
}
