#include "unit.h"

#include "math/odds.h"

#include <math.h>

TEST(known_answers)
{
	assert_int_equal(fg_odds_passes_at_rate(0.1, 0.01), 44);
	assert_int_equal(fg_odds_passes_at_rate(0.02, 0.01), 228);
	assert_int_equal(fg_odds_passes_at_rate(0.5, 0.25),
			 3); /* two passes are not below a quarter */
	assert_int_equal(fg_odds_passes_at_rate(1, 0.01), 1);
	assert_int_equal(fg_odds_passes_at_rate(1e-9, 0.01), FG_MOST_PASSES);
	assert_int_equal(fg_odds_passes_after_tally((struct fg_tally){ 100, 10 }, 0.01), 50);
	assert_int_equal(fg_odds_passes_after_tally((struct fg_tally){ 10, 1 }, 0.01), 95);
	assert_true(fabs(fg_odds_possible_rate(1) - 0.95) < 1e-9);
	assert_true(fabs(fg_odds_possible_rate(5) - 0.450720) < 1e-6);
	assert_true(fabs(fg_odds_possible_rate(100000) * 100000 - 3) <
		    0.01); /* the rule of three */
	assert_true(fg_odds_possible_rate(0) == 1);
}

TEST(the_possible_rate_passes_one_time_in_twenty)
{
	for (long passes = 1; passes < 2000; passes++)
		assert_true(fabs(pow(1 - fg_odds_possible_rate(passes), (double)passes) - 0.05) <
			    1e-9);
}

TEST(a_tally_needs_the_fewest_passes_that_its_beta_binomial_allows)
{
	uint64_t seed = 1;

	for (int i = 0; i < 500; i++) {
		struct fg_tally tally = { .executions = 1 + random_below(&seed, 500) };

		tally.failures = 1 + random_below(&seed, (uint32_t)tally.executions);
		long passes = fg_odds_passes_after_tally(tally, 0.01);
		double a = (double)tally.failures + 1;
		double b = (double)(tally.executions - tally.failures) + 1;

		assert_true(fg_beta_binomial(0, passes, a, b) < 0.01 + 1e-9);
		assert_true(fg_beta_binomial(0, passes - 1, a, b) > 0.01 - 1e-9);
	}
}

/* Tests with every rate are measured and then, unfixed, checked. */
TEST(unfixed_tests_pass_the_check_as_rarely_as_promised)
{
	uint64_t seed = 2;
	long checked = 0, fooled = 0;

	while (checked < 40000) {
		uint32_t rate = 1 + random_below(&seed, 1000);
		struct fg_tally tally = { .executions = 30 };

		for (long i = 0; i < tally.executions; i++)
			tally.failures += random_below(&seed, 1000) < rate;
		if (!tally.failures)
			continue;
		long left = fg_odds_passes_after_tally(tally, 0.01);

		while (left && random_below(&seed, 1000) >= rate)
			left--;
		checked++;
		fooled += !left;
	}
	assert_in_range(fooled, checked / 400, checked / 100);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(known_answers),
		cmocka_unit_test(the_possible_rate_passes_one_time_in_twenty),
		cmocka_unit_test(a_tally_needs_the_fewest_passes_that_its_beta_binomial_allows),
		cmocka_unit_test(unfixed_tests_pass_the_check_as_rarely_as_promised),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
