#include "unit.h"

#include "audit/isolation/shrink.h"

#include <stdlib.h>

enum { SUITE = 500, TRIALS = 200 };

/* A suite whose ids are places in `names`. Rates are in hundredths. */
struct world {
	char names[SUITE];
	const char *polluters[2];
	uint32_t polluted_rate, alone_rate;
	uint64_t seed;
	long runs, most_runs;
};

static bool holds_polluters(const struct world *world, const fg_test_order *order)
{
	int found = 0;

	for (size_t i = 0; i < order->count; i++)
		found += (order->items[i] == world->polluters[0]) +
			 (order->items[i] == world->polluters[1]);
	return found == 2;
}

static enum fg_shrink_result run(void *context, const fg_test_order *order)
{
	struct world *world = context;
	uint32_t rate = holds_polluters(world, order) ? world->polluted_rate : world->alone_rate;

	if (++world->runs > world->most_runs)
		return FG_SHRINK_STOP;
	return random_below(&world->seed, 100) < rate ? FG_SHRINK_REPRODUCED
						      : FG_SHRINK_NOT_REPRODUCED;
}

struct score {
	long exact, kept, runs; /* found just the polluters; lost none of them */
};

static struct score shrink_many(size_t polluters, uint32_t polluted_rate, uint32_t alone_rate,
				long most_runs)
{
	struct world world = { .polluted_rate = polluted_rate,
			       .alone_rate = alone_rate,
			       .most_runs = most_runs,
			       .seed = 1 };
	struct score score = { 0 };

	for (int trial = 0; trial < TRIALS; trial++) {
		struct fg_shrinker shrinker = { run, &world, .chance = alone_rate / 100.0 + 0.03 };
		uint32_t first = random_below(&world.seed, SUITE);
		uint32_t gap = polluters == 2 ? 1 + random_below(&world.seed, SUITE - 1) : 0;
		fg_test_order order = { 0 };

		world.polluters[0] = world.names + first;
		world.polluters[1] = world.names + (first + gap) % SUITE;
		world.runs = 0;
		for (size_t i = 0; i < SUITE; i++)
			FG_PUSH(order, world.names + i);
		for (int tries = 0; tries < 10 && !fg_shrink_reproduces(&shrinker, &order); tries++)
			continue;
		fg_shrink_order(&shrinker, &order);
		score.kept += holds_polluters(&world, &order);
		score.exact += holds_polluters(&world, &order) && order.count == polluters;
		score.runs += world.runs;
		free(order.items);
	}
	print_message("%ld exact, %ld kept, %ld runs\n", score.exact, score.kept,
		      score.runs / TRIALS);
	return score;
}

TEST(one_polluter_or_a_pair_is_found_in_few_runs)
{
	struct score run = shrink_many(1, 100, 0, 400), two = shrink_many(2, 100, 0, 400);

	assert_int_equal(run.exact, TRIALS);
	assert_int_equal(two.exact, TRIALS);
	assert_in_range(run.runs / TRIALS, 9, 30);
	assert_in_range(two.runs / TRIALS, 18, 60);
}

TEST(noise_on_either_side_seldom_misleads)
{
	assert_in_range(shrink_many(2, 100, 20, 400).exact, TRIALS * 0.9, TRIALS);
	assert_in_range(shrink_many(1, 60, 0, 400).exact, TRIALS * 0.85, TRIALS);
	assert_in_range(shrink_many(2, 80, 10, 400).exact, TRIALS * 0.85, TRIALS);
}

TEST(a_search_that_is_cut_short_keeps_the_polluters)
{
	struct score score = shrink_many(2, 100, 0, 12);

	assert_int_equal(score.kept, TRIALS);
	assert_int_equal(score.exact, 0);
	assert_int_equal(score.runs, 13 * TRIALS);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(one_polluter_or_a_pair_is_found_in_few_runs),
		cmocka_unit_test(noise_on_either_side_seldom_misleads),
		cmocka_unit_test(a_search_that_is_cut_short_keeps_the_polluters),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
