#include "scan/polluters.h"

#include "screen/inputs/run_results.h"

#include <stdlib.h>

enum { MAX_NAMED = 8 };

/* Low enough that the shrinker needs one run for each order. Its answer is then confirmed. */
static const double ASSUMED_CHANCE = 0.002;

static enum fg_shrink_result run_after(void *context, const fg_test_order *order)
{
	struct fg_scan_search *search = context;
	enum fg_trial trial = fg_scan_search_run(search, fg_scan_after(order));

	if (trial == search->wanted)
		return FG_SHRINK_REPRODUCED;
	return fg_scan_time_left(search->deadline) <= 0 ? FG_SHRINK_STOP : FG_SHRINK_NOT_REPRODUCED;
}

/* Concludes that these tests bring the wanted outcome, if they do so each time. */
static bool confirm_order(struct fg_scan_search *search, const fg_test_order *order, long runs)
{
	struct fg_scan_state *scan = search->scan;
	bool pollutes = search->wanted == FG_TRIAL_FAILED;

	if (order->count > MAX_NAMED ||
	    fg_scan_search_streak(search, fg_scan_after(order), search->wanted, runs) < runs)
		return false;
	if (pollutes) {
		fg_scan_search_conclude(search, FG_SCAN_BY_FACTOR, FG_SCAN_ORDER,
					fg_scan_after(order), (struct fg_tally){ runs, runs });
	} else {
		fg_scan_search_conclude(search, FG_SCAN_NEEDS_OTHERS, FG_SCAN_ORDER,
					fg_scan_after(order), search->alone);
		search->test->why.without = (struct fg_tally){ runs, 0 };
	}
	for (size_t i = 0; i < order->count; i++)
		FG_LIST_ADD(&scan->arena, search->test->why.others, order->items[i]);
	return true;
}

/* One polluter has many victims, so those that are known to matter are tried before any search. */
static bool try_known_orders(struct fg_scan_search *search, const struct fg_map *earlier)
{
	const struct fg_scan_state *scan = search->scan;
	struct fg_map tried = { 0 };
	bool found = false;

	for (size_t i = scan->tests.count; !found && fg_map_count(&tried) < 3 && i--;) {
		const struct fg_scan_explanation *why = &scan->tests.items[i].why;
		const fg_test_order order = { .items = why->others.items,
					      .count = why->others.count };

		if (order.count &&
		    (why->cause == FG_SCAN_NEEDS_OTHERS) == (search->wanted == FG_TRIAL_PASSED) &&
		    fg_map_finds(earlier, order.items[0]) != FG_NONE &&
		    fg_map_adds_new(&tried, order.items[0]))
			found = confirm_order(search, &order, search->needed - 1);
	}
	fg_map_release(&tried);
	return found;
}

bool fg_scan_search_order(struct fg_scan_search *search, size_t number, enum fg_trial wanted)
{
	const struct fg_scan_state *scan = search->scan;
	const struct fg_scan_run *run = &scan->runs.items[number];
	struct fg_shrinker shrinker = { .run = run_after,
					.context = search,
					.chance = ASSUMED_CHANCE };
	struct fg_map earlier = { 0 };
	fg_test_order order = { 0 };
	/* Vitest reports a shuffled file in its written order, so any of its tests may have been
	 * first. */
	bool hidden = run->conditions.order && fg_equal(scan->launcher.runner, "vitest");

	search->wanted = wanted;
	for (size_t i = 0; i < run->tests.count; i++) {
		const struct fg_scan_test *other = &scan->tests.items[run->tests.items[i]];

		if (other == search->test && !hidden)
			break;
		if (hidden &&
		    (other == search->test || !fg_run_same_group(other->id, search->test->id)))
			continue;
		FG_PUSH(order, other->raw_id);
		fg_map_adds(&earlier, other->raw_id);
	}
	bool found = try_known_orders(search, &earlier);

	if (!found && order.count && fg_shrink_reproduces(&shrinker, &order)) {
		fg_shrink_order(&shrinker, &order);
		found = confirm_order(search, &order, search->needed);
	}
	fg_map_release(&earlier);
	free((void *)order.items);
	return found;
}

/* Whether `first` failed in each run in which `test` did. */
static bool fails_only_with(const struct fg_scan_test *test, const struct fg_scan_test *first)
{
	size_t shared = 0;

	for (size_t i = 0; i < first->failures.count && shared < test->failures.count; i++)
		shared += first->failures.items[i].run == test->failures.items[shared].run;
	return shared == test->failures.count;
}

bool fg_scan_is_knock_on(struct fg_scan_search *search)
{
	const struct fg_scan_state *scan = search->scan;
	const struct fg_scan_run *run = &scan->runs.items[search->failure->run];

	for (size_t i = 0; i < run->tests.count; i++) {
		struct fg_scan_test *first = &scan->tests.items[run->tests.items[i]];
		const fg_test_order order = { .items = &first->raw_id, .count = 1 };
		struct fg_condition under = first->why.conditions.under, both = under;

		if (first == search->test)
			break;
		if (!first->why.by_runner ||
		    !(first->why.factor & (FG_SCAN_ZONE | FG_SCAN_CLOCK | FG_SCAN_SEED)) ||
		    !fails_only_with(search->test, first))
			continue;
		if (fg_scan_search_run(search, under) != FG_TRIAL_PASSED)
			return false;
		both.after = fg_scan_after(&order).after;
		if (fg_scan_search_run(search, both) == FG_TRIAL_FAILED)
			return fg_scan_search_run(search, fg_scan_after(&order)) == FG_TRIAL_PASSED;
	}
	return false;
}

bool fg_scan_try_companions(struct fg_scan_search *search)
{
	const struct fg_scan_state *scan = search->scan;

	for (size_t i = 0; i < scan->tests.count; i++) {
		const struct fg_scan_test *other = &scan->tests.items[i];
		const fg_test_order order = { .items = other->why.others.items,
					      .count = other->why.others.count };

		if (other->why.cause != FG_SCAN_BY_FACTOR || !order.count ||
		    !fails_only_with(search->test, other))
			continue;
		search->wanted = FG_TRIAL_FAILED;
		return confirm_order(search, &order, search->needed - 1);
	}
	return false;
}
