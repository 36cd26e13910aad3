#include "unit.h"

#include "base/text.h"
#include "llm/numbers.h"

#include <stdlib.h>

static void check(const char *evidence, const char *answer, const char *expected)
{
	struct fg_map numbers = { 0 };

	fg_llm_numbers_add(&numbers, evidence);
	char *invented = fg_llm_numbers_find_unknown(&numbers, answer);

	assert_string_equal(invented ? invented : "", expected);
	free(invented);
	fg_map_release(&numbers);
}

static void numbers_are_compared_whole(void **state)
{
	static const char *const cases[][3] = {
		{ "gave up after 30s", "It waits 30 seconds.", "" },
		{ "120 and 1.2 and 12%", "It failed 12 times.", "12" },
		{ "12 runs", "It fails 12% of the time.", "12%" },
		{ "12 runs", "It fails 12 percent of the time.", "12 percent" },
		{ "rate 12%", "twelve per cent", "" },
		{ "3 == 4", "3.4", "3.4" },
		{ "5", "a chance of .5", ".5" },
		{ "1 and 000", "1,000", "1,000" },
		{ "1 and 6", "1e6", "1e6" },
		{ "[1,2]", "1, then 2.", "" },
		{ "windows-3.12", "on 3.12.", "" },
		{ "python 3.12.1", "on 3.12", "3.12" },
		{ "cart.py:42", "line 42 of cart.py", "" },
		{ "test_a", "test_a7", "7" },
		{ "2026-06-01T08:00:00Z", "on 2026-06-01 at 08:00:00", "" },
		{ "2026-06-01", "on 2026-01-06", "2026-01-06" },
		{ "2026-06-01", "2026 failures", "2026" },
		{ "commit 56ed48ee0a1b", "in 56ED48E", "" },
		{ "commit 56ed48ee0a1b", "in 56ed48ef", "56ed48ef" },
		{ "commit 56ed48ee0a1b", "48 runs", "48" },
		{ "commit 12345678abcd", "in 1234567", "" },
		{ "21 runs", "Twenty-one runs", "" },
		{ "20 and 1", "twenty-one runs", "twenty-one" },
		{ "", "seventeen runs", "seventeen" },
		{ "", "dozens of runs", "dozens" },
		{ "test_two_buyers", "two buyers", "" },
		{ "", "One test often fails; a decade of defaced networks.", "" },
		{ "7", "\xef\xbc\x97 runs", "\xef\xbc\x97" },
		{ "1 2", "\xc2\xbd of them", "\xc2\xbd" },
		{ "\xff 8", "\xfe 8 \xc3", "" },
		{ "", "", "" },
	};

	(void)state;
	for (size_t i = 0; i < FG_LENGTH(cases); i++)
		check(cases[i][0], cases[i][1], cases[i][2]);
}

static void json_gives_its_values_and_not_its_keys_or_escapes(void **state)
{
	cJSON *evidence = cJSON_Parse("{\"p95\": [0.25, {\"a\": \"x\\u001b\\n7\"}]}");
	cJSON *copied = cJSON_Parse("{\"k9\": [\"0.25\", 7]}");
	cJSON *made_up = cJSON_Parse("{\"a\": [\"7\", {\"b\": 95}]}");

	(void)state;
	assert_null(fg_llm_numbers_find_unknown_json(evidence, copied));
	char *invented = fg_llm_numbers_find_unknown_json(evidence, made_up);

	assert_string_equal(invented, "95");
	free(invented);
	cJSON_Delete(evidence);
	cJSON_Delete(copied);
	cJSON_Delete(made_up);
}

static void any_text_may_be_quoted_and_no_number_added(void **state)
{
	static const char *const pieces[] = { "1", "20", "007", ".",   ",",  "-",    ":",	"%",
					      " ", "e",	 "abc", "two", "ty", "\xff", "\xc2\xb2" };
	unsigned seed = 6;

	(void)state;
	for (int round = 0; round < 500; round++) {
		struct fg_buf text = { 0 };

		for (int i = 0; i < 12; i++)
			fg_buf_adds(&text, pieces[(size_t)rand_r(&seed) % FG_LENGTH(pieces)]);
		char *more = fg_format("%s and 93", text.data);

		check(text.data, text.data, "");
		check(text.data, more, "93");
		free(more);
		fg_buf_release(&text);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(numbers_are_compared_whole),
		cmocka_unit_test(json_gives_its_values_and_not_its_keys_or_escapes),
		cmocka_unit_test(any_text_may_be_quoted_and_no_number_added),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
