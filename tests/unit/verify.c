#include "unit.h"

#include "verify/protected.h"
#include "verify/target.h"
#include "verify/test_output.h"

#include <math.h>

static long passes_after(long failures, long runs)
{
	return fg_verify_passes_needed((struct fg_tally){ runs, failures }, 0.01);
}

TEST(the_manuals_figures)
{
	assert_int_equal(passes_after(5, 5), 5);
	assert_int_equal(passes_after(5, 15), 20);
	assert_int_equal(passes_after(5, 100), 149);
	assert_int_equal(passes_after(2, 150), 1346);
}

/* Follows the baseline's rule for stopping, then takes the chance of the passes that it asks for.
 */
static double luck_of_an_idle_patch(uint32_t per_thousand, uint64_t *seed)
{
	long runs = 0, failures = 0;

	for (long passes = 0; passes < 100 && failures < FG_VERIFY_BASELINE_FAILURES; runs++) {
		bool failed = random_below(seed, 1000) < per_thousand;

		failures += failed;
		passes = failed ? 0 : passes + 1;
	}
	return failures ? pow(1 - per_thousand / 1000.0, (double)passes_after(failures, runs)) : 0;
}

TEST(a_patch_that_changes_nothing_is_rarely_verified_at_any_rate)
{
	enum { TRIALS = 4000 };
	static const uint32_t rates[] = { 2, 20, 50, 100, 300, 500, 900 };
	uint64_t seed = 1;

	for (size_t i = 0; i < FG_LENGTH(rates); i++) {
		double luck = 0;

		for (int trial = 0; trial < TRIALS; trial++)
			luck += luck_of_an_idle_patch(rates[i], &seed) / TRIALS;
		assert_true(luck < 0.011); /* 1%, and this estimate's own error */
	}
}

TEST(what_commands_name)
{
	static const struct {
		void (*protect)(struct fg_protected *, const char *);
		const char *command, *named, *free;
	} cases[] = {
		{ fg_protected_add_command, "cd app&&./Check;true", "app/check", "app/checks" },
		{ fg_protected_add_command, "sh 'my check.sh'", "my check.sh", "my.sh" },
		{ fg_protected_add_command, "sh my\\ check.sh", "my check.sh", "my.sh" },
		{ fg_protected_add_command, "\"${PWD}\"/qa/run", "qa/run", "src/run" },
		{ fg_protected_add_command, "/home/a/project/qa/run", "qa/run", "src/run" },
		{ fg_protected_add_command, "pytest ../qa/a.py::b[c] src . *", "qa/a.py",
		  "src/a.py" },
		{ fg_protected_add_command, "run --rules=qa/*.json <in.txt", "qa/a.json",
		  "a.json" },
		{ fg_protected_add_command, "sh -c 'python3 -m qa.all'", "qa/all.py", "qa/one.py" },
		{ fg_protected_add_command, "python3 -m nose2", "nose2/__main__.py", "nose.py" },
		{ fg_protected_add_scripts, "CC=cc ./build main.c", "build", "main.c" },
		{ fg_protected_add_scripts, "cp a.py out; python3.12 gen.py", "gen.py", "a.py" },
		{ fg_protected_add_test, "qa.cart.Totals::sum of shop.py", "qa/cart.py",
		  "shop.py" },
		{ fg_protected_add_test, "qa/cart.js::adds", "qa/cart.js", "cart.js" },
	};

	for (size_t i = 0; i < FG_LENGTH(cases); i++) {
		struct fg_protected protection = { 0 };

		cases[i].protect(&protection, cases[i].command);
		if (!fg_protected_is_named(&protection, cases[i].named) ||
		    fg_protected_is_named(&protection, cases[i].free))
			fail_msg("%s", cases[i].command);
		fg_protected_release(&protection);
	}
}

TEST(skips_as_frameworks_tell_of_them)
{
	static const struct {
		const char *output;
		long skips;
	} cases[] = {
		{ "3 passed, \033[33m2 skipped\033[0m, 1 xfailed in 0.1s", 3 },
		{ "Ran 7 tests in 0.1s\n\nOK (skipped=4)", 4 },
		{ "Tests run: 9, Failures: 1, Errors: 0, Skipped: 2", 2 },
		{ "Passed: 9 Skipped: 0", 0 },
		{ "Tests:       1 skipped, 5 total", 1 },
		{ "# pass 6\n# skipped 1\n# todo 0", 1 },
		{ "--- SKIP: TestA (0.00s)", 1 },
		{ "ok  \tshop\t0.002s [no tests to run]", 1 },
		{ "test result: ok. 3 passed; 0 failed; 2 ignored; 0 measured", 2 },
		{ "ok 1 adds # skip later", 1 },
		{ "10 examples, 0 failures", 0 },
		{ "", 0 },
	};

	for (size_t i = 0; i < FG_LENGTH(cases); i++)
		if (fg_test_output_count_skips(cases[i].output) != cases[i].skips)
			fail_msg("%s", cases[i].output);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_manuals_figures),
		cmocka_unit_test(a_patch_that_changes_nothing_is_rarely_verified_at_any_rate),
		cmocka_unit_test(what_commands_name),
		cmocka_unit_test(skips_as_frameworks_tell_of_them),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
