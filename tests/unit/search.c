#include "unit.h"

#include "bisect/search/ancestry.h"
#include "bisect/search/rates.h"
#include "bisect/search/search.h"

#include <math.h>
#include <stdlib.h>

enum { MOST = 80 };

/* A repository whose commits from `culprit` on fail `after` percent of the time. */
struct world {
	fg_ancestry ancestry;
	size_t culprit, first_broken, last_broken;
	uint32_t before, after;
	size_t jobs;
	uint64_t seed;
	long highest_level;
};

static struct fg_search *make(struct world *world, size_t suspects, bool merges, long max_runs)
{
	struct fg_search_options options = { .confidence = FG_SEARCH_DEFAULT_CONFIDENCE,
					     .max_runs = max_runs };
	struct fg_search *search = fg_search_new(&options);
	size_t tips[2] = { 0, 0 };

	fg_search_add_commit(search, NULL, 0, false);
	fg_ancestry_add(&world->ancestry, NULL, 0);
	for (size_t i = 1; i <= suspects; i++) {
		size_t side = merges && i < suspects ? random_below(&world->seed, 2) : 0;
		bool merge = !side && tips[1] && (i == suspects || !random_below(&world->seed, 4));

		fg_search_add_commit(search, tips + side, merge ? 2 : 1, true);
		fg_ancestry_add(&world->ancestry, tips + side, merge ? 2 : 1);
		tips[side] = i;
		if (merge)
			tips[1] = 0;
	}
	return search;
}

static enum fg_search_outcome outcome_at(struct world *world, size_t commit)
{
	bool after = fg_ancestry_contains(&world->ancestry, commit, world->culprit);

	if (world->last_broken && commit >= world->first_broken && commit <= world->last_broken)
		return FG_PROBE_UNTESTABLE;
	return random_below(&world->seed, 100) < (after ? world->after : world->before)
		       ? FG_PROBE_FAILED
		       : FG_PROBE_PASSED;
}

static struct fg_search_state finish(struct world *world, struct fg_search *search)
{
	struct fg_search_probe under_way[8];
	size_t count = 0;

	for (;;) {
		while (count < FG_MAX(world->jobs, 1) &&
		       fg_search_next(search, &under_way[count])) {
			world->highest_level = FG_MAX(world->highest_level, under_way[count].level);
			count++;
		}
		if (!count)
			return fg_search_state(search);
		size_t done = random_below(&world->seed, (uint32_t)count);

		fg_search_report(search, under_way[done].commit,
				 outcome_at(world, under_way[done].commit));
		under_way[done] = under_way[--count];
	}
}

static void release(struct world *world, struct fg_search *search)
{
	fg_ancestry_release(&world->ancestry);
	fg_search_free(search);
}

TEST(a_clean_break_is_found_anywhere_and_confirmed_with_every_parent)
{
	for (uint64_t seed = 1; seed <= 120; seed++) {
		struct world world = { .after = 100, .jobs = 1 + seed % 4, .seed = seed };
		size_t suspects = 1 + random_below(&world.seed, MOST);
		struct fg_search *search = make(&world, suspects, seed % 3, 100);

		world.culprit = 1 + random_below(&world.seed, (uint32_t)suspects);
		struct fg_search_state end = finish(&world, search);
		const fg_ancestry_indexes *parents = &world.ancestry.items[world.culprit].parents;
		double sum = end.unchanged;

		assert_int_equal(end.result, FG_SEARCH_CULPRIT);
		assert_int_equal(end.likeliest, world.culprit);
		assert_true(fg_search_tally(search, world.culprit).failures >= 3);
		for (size_t i = 0; i < parents->count; i++)
			assert_true(fg_search_tally(search, parents->items[i]).executions >= 3);
		for (size_t i = 0; i <= suspects; i++)
			sum += fg_search_probability(search, i);
		assert_true(fabs(sum - 1) < 1e-9);
		release(&world, search);
	}
}

TEST(a_flaky_break_is_found_and_mixed_results_raise_the_confirmation)
{
	int right = 0, raised = 0;

	for (uint64_t seed = 1; seed <= 30; seed++) {
		struct world world = { .culprit = seed, .after = 30, .seed = seed };
		struct fg_search *search = make(&world, 32, false, FG_SEARCH_DEFAULT_MAX_RUNS);
		struct fg_search_state end = finish(&world, search);

		right += end.result == FG_SEARCH_CULPRIT && end.likeliest == world.culprit;
		raised += world.highest_level == 15;
		release(&world, search);
	}
	assert_in_range(right, 27, 30);
	assert_in_range(raised, 5, 30);
}

TEST(with_no_change_there_is_no_culprit_and_a_bound_on_the_rise)
{
	int none = 0;

	for (uint64_t seed = 1; seed <= 18; seed++) {
		uint32_t rate = (uint32_t[]){ 0, 20, 100 }[seed % 3];
		struct world world = { .culprit = 1, .before = rate, .after = rate, .seed = seed };
		struct fg_search *search = make(&world, 32, false, FG_SEARCH_DEFAULT_MAX_RUNS);
		struct fg_search_state end = finish(&world, search);

		none += end.result == FG_SEARCH_NO_CULPRIT && end.possible_rise > 0.01 &&
			end.possible_rise < 0.5;
		release(&world, search);
	}
	assert_in_range(none, 17, 18);
}

TEST(out_of_budget_is_undecided_also_with_runs_in_parallel)
{
	struct world world = { .culprit = 20, .after = 100, .jobs = 4, .seed = 1 };
	struct fg_search *search = make(&world, 64, false, 9);
	struct fg_search_state end = finish(&world, search);

	assert_int_equal(end.result, FG_SEARCH_UNDECIDED);
	assert_int_equal(end.runs, 9);
	assert_false(end.blocked);
	release(&world, search);
}

TEST(untestable_commits_are_stepped_round_or_named_as_the_obstacle)
{
	for (size_t culprit = 1; culprit <= 40; culprit++) {
		struct world world = { .culprit = culprit,
				       .first_broken = 16,
				       .last_broken = 23,
				       .after = 100,
				       .seed = 1 };
		struct fg_search *search = make(&world, 40, false, 200);
		struct fg_search_state end = finish(&world, search);
		bool hidden = culprit >= 16 && culprit <= 24;

		assert_int_equal(end.result, hidden ? FG_SEARCH_UNDECIDED : FG_SEARCH_CULPRIT);
		assert_int_equal(end.blocked, hidden);
		assert_true(fg_search_probability(search, culprit) > (hidden ? 0.1 : 0.9));
		assert_in_range(end.runs, 1, 40);
		release(&world, search);
	}
}

TEST(an_untestable_end_that_hides_the_change_stops_the_search_early)
{
	struct world worlds[] = {
		{ .culprit = 10, .first_broken = 0, .last_broken = 19, .after = 100, .seed = 1 },
		{ .culprit = 35, .first_broken = 30, .last_broken = 40, .after = 100, .seed = 1 },
	};

	for (size_t i = 0; i < FG_LENGTH(worlds); i++) {
		struct fg_search *search = make(&worlds[i], 40, false, FG_SEARCH_DEFAULT_MAX_RUNS);
		struct fg_search_state end = finish(&worlds[i], search);

		assert_true(end.blocked);
		assert_in_range(end.runs, 1, 150);
		release(&worlds[i], search);
	}
}

TEST(sums_over_ancestors_count_each_once)
{
	for (uint64_t seed = 1; seed <= 20; seed++) {
		struct world world = { .seed = seed };
		struct fg_search *search = make(&world, MOST - 1, true, 1);
		double values[MOST], sums[MOST];

		for (size_t i = 0; i < MOST; i++)
			values[i] = random_below(&world.seed, 1000);
		fg_ancestry_sum(&world.ancestry, values, sums);
		for (size_t i = 0; i < MOST; i++) {
			for (size_t j = 0; j < MOST; j++)
				sums[i] -=
					fg_ancestry_contains(&world.ancestry, i, j) ? values[j] : 0;
			assert_true(sums[i] == 0);
		}
		release(&world, search);
	}
}

TEST(the_possible_rise_is_newcombes)
{
	/* Example (a) of Newcombe (1998): 56 of 70 against 48 of 80 gives up to 0.3339. */
	assert_true(fabs(fg_rate_possible_rise((struct fg_tally){ 80, 48 },
					       (struct fg_tally){ 70, 56 }) -
			 0.3339) < 1e-4);
	assert_true(fg_rate_possible_rise((struct fg_tally){ 0 }, (struct fg_tally){ 0 }) == 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_clean_break_is_found_anywhere_and_confirmed_with_every_parent),
		cmocka_unit_test(a_flaky_break_is_found_and_mixed_results_raise_the_confirmation),
		cmocka_unit_test(with_no_change_there_is_no_culprit_and_a_bound_on_the_rise),
		cmocka_unit_test(out_of_budget_is_undecided_also_with_runs_in_parallel),
		cmocka_unit_test(untestable_commits_are_stepped_round_or_named_as_the_obstacle),
		cmocka_unit_test(an_untestable_end_that_hides_the_change_stops_the_search_early),
		cmocka_unit_test(sums_over_ancestors_count_each_once),
		cmocka_unit_test(the_possible_rise_is_newcombes),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
