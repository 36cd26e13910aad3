#include "audit/isolation/orders.h"

#include <string.h>

enum step { OWN_FILE, OWN_FILE_BACKWARDS, EARLIER, ALL, ALL_BACKWARDS, SHUFFLED };

/* An id starts with its file, class or package. */
static bool is_neighbour(const char *test, const char *other)
{
	const char *end = strstr(test, "::");

	return end && !strncmp(test, other, (size_t)(end - test) + 2);
}

/* Knuth's linear congruential generator from a fixed seed, so each audit tries the same orders. */
static size_t random_below(struct fg_orders *orders, size_t limit)
{
	orders->random_state = orders->random_state * 6364136223846793005U + 1442695040888963407U;
	return (size_t)(orders->random_state >> 33) % limit;
}

static void shuffle(struct fg_orders *orders, fg_test_order *order)
{
	for (size_t i = 0; i < order->count; i++) {
		size_t place = random_below(orders, i + 1);
		const char *test = order->items[i];

		order->items[i] = order->items[place];
		order->items[place] = test;
	}
	order->count = FG_MAX(order->count >> (orders->shuffles % 3), 1);
	orders->shuffles++;
}

bool fg_orders_next(struct fg_orders *orders, fg_test_order *order)
{
	size_t count = orders->others.count;

	while (count) {
		int step = orders->step;
		bool backwards = step == OWN_FILE_BACKWARDS || step == ALL_BACKWARDS;

		orders->step += step < SHUFFLED;
		order->count = 0;
		for (size_t i = 0; i < (step == EARLIER ? orders->earlier : count); i++) {
			const char *other = orders->others.items[backwards ? count - 1 - i : i];

			if (step >= EARLIER || is_neighbour(orders->test, other))
				FG_PUSH(*order, other);
		}
		if (step == SHUFFLED)
			shuffle(orders, order);
		if (step >= ALL || (order->count && order->count < count))
			return true;
	}
	return false;
}
