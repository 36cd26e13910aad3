#include "unit.h"

#include "cause/similar/tfidf.h"

#include <stdlib.h>

static const char *const stored[][2] = {
	{ "TimeoutError: queue not drained after 30s",
	  "in drain\nqueue.wait()\nin wait\nraise late" },
	{ "KeyError: 'oldest'", "in evict\ncache.pop(key)" },
	{ "OSError: No space left on device", "in export\nwrite(rows)" },
	{ "", "" },
};

static void assert_scores(const char *message, const char *context, double least, double most)
{
	struct fg_tfidf index = { 0 };

	for (size_t i = 0; i < FG_LENGTH(stored); i++)
		fg_tfidf_add(&index, stored[i][0], stored[i][1]);
	double *scores = fg_tfidf_scores(&index, message, context);

	assert_true(scores[0] >= least && scores[0] <= most);
	for (size_t i = 1; i < FG_LENGTH(stored); i++)
		assert_true(scores[i] >= 0 && scores[i] < 0.1);
	free(scores);
	fg_tfidf_release(&index);
}

static void numbers_and_case_do_not_count(void **state)
{
	(void)state;
	assert_scores("timeouterror: Queue not drained after 4.5s", stored[0][1], 0.999, 1);
}

static void a_changed_line_or_word_costs_little(void **state)
{
	(void)state;
	assert_scores(stored[0][0], "in drain\nworkers.join()\nin wait\nraise late", 0.9, 0.99);
	assert_scores("TimeoutError: outbox not drained after 30s", stored[0][1], 0.5, 0.9);
}

static void another_error_in_the_same_place_is_not_alike(void **state)
{
	(void)state;
	assert_scores("ValueError: bad price", stored[0][1], 0, 0.3);
	assert_scores("", "", 0, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(numbers_and_case_do_not_count),
		cmocka_unit_test(a_changed_line_or_word_costs_little),
		cmocka_unit_test(another_error_in_the_same_place_is_not_alike),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
