#include "unit.h"

#include "io/files.h"
#include "scan/results.h"

#include <stdlib.h>
#include <unistd.h>

#define PASS(test) "1\t" test "\tpass\t\n"
#define FAIL(test, message) "1\t" test "\tfail\t" message "\n"

static void record(struct fg_scan_state *scan, struct fg_condition under, const char *rows)
{
	struct fg_buf table = { 0 };

	fg_buf_addf(&table, "run\ttest\tstatus\tmessage\n%s", rows);
	char *path = fg_temporary_file(&table);

	FG_PUSH(scan->runs, (struct fg_scan_run){ .conditions.under = under });
	fg_scan_record(scan, path);
	unlink(path);
	free(path);
	fg_buf_release(&table);
}

static void only_a_failure_of_the_tests_own_names_it(void **state)
{
	/* The verdict is that of the first test, after a plain run and one under the condition. */
	static const struct {
		const char *plain, *varied;
		struct fg_condition under;
		enum fg_scan_verdict verdict;
	} cases[] = {
		{ PASS("a"), PASS("a"), { .seed = 1 }, FG_SCAN_HEALTHY },
		{ PASS("a"), FAIL("a", "no"), { .repeat = 2 }, FG_SCAN_FLAKY },
		{ FAIL("a", "no"), FAIL("a", "no"), { .seed = 1 }, FG_SCAN_BROKEN },
		{ PASS("a"), FAIL("a", "assert 61 < 50"), { .stall = 60 }, FG_SCAN_FLAKY },
		{ PASS("a"), FAIL("a", "Exceeded timeout of 5 ms"), { 0 }, FG_SCAN_FLAKY },
		{ PASS("a"),
		  FAIL("a", "Exceeded timeout of 5 ms"),
		  { .load = 3 },
		  FG_SCAN_UNCLEAR },
		{ PASS("a"), FAIL("a", "certificate expired"), { .clock = 1 }, FG_SCAN_UNCLEAR },
		{ PASS("a"),
		  FAIL("a", "the test started and never ended"),
		  { 0 },
		  FG_SCAN_UNCLEAR },
		{ FAIL("a[7f]", "no"), FAIL("a[c2]", "no"), { .seed = 1 }, FG_SCAN_UNCLEAR },
		{ PASS("a") FAIL("a", "no"), PASS("a") FAIL("a", "no"), { 0 }, FG_SCAN_BROKEN },
		{ PASS("a[0]") FAIL("a[1]", "no"),
		  FAIL("a[0]", "no") PASS("a[1]"),
		  { 0 },
		  FG_SCAN_UNCLEAR },
		{ PASS("a[0]") FAIL("a[1]", "no"),
		  FAIL("a[0]", "no") FAIL("a[1]", "no"),
		  { 0 },
		  FG_SCAN_FLAKY },
		{ PASS("a") FAIL("b", "failed on teardown"),
		  FAIL("a", "failed on teardown") PASS("b"),
		  { 0 },
		  FG_SCAN_UNCLEAR },
	};

	(void)state;
	for (size_t i = 0; i < FG_LENGTH(cases); i++) {
		struct fg_scan_state scan = { .in_place = "there is no copy" };

		record(&scan, (struct fg_condition){ 0 }, cases[i].plain);
		record(&scan, cases[i].under, cases[i].varied);
		if (fg_scan_verdict(&scan, scan.tests.items) != cases[i].verdict)
			fail_msg("case %zu has the wrong verdict", i);
		fg_map_release(&scan.ids);
		fg_map_release(&scan.kinds);
		fg_arena_release(&scan.arena);
		free(scan.runs.items);
		free(scan.tests.items);
	}
}

static void any_scan_of_three_runs_varies_everything_and_can_spell_it(void **state)
{
	(void)state;
	for (long runs = 3; runs <= 60; runs++) {
		unsigned varied = FG_SCAN_ZONE; /* which needs tzdata */

		for (long number = 0; number < runs; number++) {
			struct fg_scan_conditions made = fg_scan_schedule(number, runs, 5),
						  read = { 0 };
			fg_strings words = { 0 };

			varied |= fg_scan_factors(&made);
			fg_scan_conditions_words(&made, &words);
			assert_true(number || !words.count);
			for (size_t i = 0; i < words.count; i++)
				assert_null(fg_scan_conditions_parse(&read, words.items[i]));
			assert_true(fg_scan_conditions_equal(&made, &read));
			fg_strings_release(&words);
		}
		assert_int_equal(varied, FG_SCAN_ALL_FACTORS);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_a_failure_of_the_tests_own_names_it),
		cmocka_unit_test(any_scan_of_three_runs_varies_everything_and_can_spell_it),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
