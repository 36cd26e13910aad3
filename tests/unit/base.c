#include "unit.h"

#include "base/map.h"
#include "base/number.h"
#include "base/regex.h"
#include "base/sha256.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "io/json.h"
#include "io/stream.h"
#include "io/tsv.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void random_text(uint64_t *seed, const char *alphabet, struct fg_buf *out)
{
	fg_buf_cut(out, 0);
	fg_buf_reserve(out, 0);
	for (uint32_t left = random_below(seed, 12); left; left--)
		fg_buf_addc(out, alphabet[random_below(seed, (uint32_t)strlen(alphabet))]);
}

TEST(times_in_every_spelling_are_the_same_instant)
{
	static const char *const spellings[] = {
		"2026-12-25T10:41:00Z",
		"2026-12-25 10:41",
		"2026-12-25T10:41:00.999999",
		"2026-12-25T12:41:00+02:00",
		"2026-12-25T05:11:00-0530",
		"2026-12-25T10:41:00 UTC",
		"2026/12/25 10:41:00",
		"25.12.2026 10:41",
		"25/12/2026 10:41",
		"12/25/2026 10:41:00 AM",
		"25 Dec 2026 10:41:00 GMT",
		"Fri, 25 Dec 2026 10:41:00 GMT",
		"December 25, 2026 10:41",
		"Fri Dec 25 10:41:00 UTC 2026",
		"Fri Dec 25 11:41:00 2026 +0100",
		"Fri Dec 25 2026 11:41:00 GMT+0100 (Central European Standard Time)",
		"Dec 25, 2026 at 10:41\u202fAM",
		"20261225T104100Z",
		"1798195260",
		"1798195260123",
	};

	for (size_t i = 0; i < FG_LENGTH(spellings); i++) {
		fg_time time = 0;

		if (fg_parse_time(spellings[i], &time) || time != 1798195260)
			fail_msg("%s", spellings[i]);
	}
}

TEST(doubtful_times_are_refused)
{
	static const char *const bad[] = {
		"",	    "yesterday",  "2026-02-30",		  "2026-13-01",
		"25/12/26", "46381.4451", "2026-12-25 10:41 CST", "2026-12-25T25:00"
	};
	fg_time time;

	for (size_t i = 0; i < FG_LENGTH(bad); i++)
		if (!fg_parse_time(bad[i], &time))
			fail_msg("%s", bad[i]);
	assert_non_null(strstr(fg_parse_time("01/02/2026", &time), "either way round"));
	assert_non_null(strstr(fg_parse_time("46381.4451", &time), "day number"));
}

TEST(times_survive_printing)
{
	uint64_t seed = 1;

	for (int i = 0; i < 2000; i++) {
		fg_time time = 2 * (fg_time)random_below(&seed, INT32_MAX), again;

		assert_null(fg_parse_time(fg_time_text(time).text, &again));
		assert_int_equal(time, again);
	}
}

TEST(fields_survive_escaping)
{
	struct fg_buf text = { 0 }, field = { 0 };
	uint64_t seed = 2;

	for (int i = 0; i < 2000; i++) {
		random_text(&seed, "tnr\\\t\n\r a", &text);
		fg_buf_cut(&field, 0);
		fg_tsv_escape(&field, text.data);
		assert_null(strpbrk(field.data, "\t\n\r"));
		assert_int_equal(fg_tsv_unescape(field.data, field.length), text.length);
		assert_string_equal(field.data, text.data);
	}
	fg_buf_release(&text);
	fg_buf_release(&field);
}

TEST(printable_text_is_valid_and_inert)
{
	struct fg_buf text = { 0 }, shown = { 0 };
	uint64_t seed = 3;

	for (int i = 0; i < 20000; i++) {
		random_text(&seed, "##[[\033m\n\xc2\x9b\xe2\xae\x80\xff", &text);
		fg_buf_cut(&shown, 0);
		fg_buf_add_printable(&shown, text.data);
		assert_true(fg_utf8_valid(shown.data, shown.length));
		assert_null(strpbrk(shown.data, "\033\n"));
		assert_null(strstr(shown.data, "##["));
		assert_null(strstr(shown.data, "\xc2\x9b"));
	}
	fg_buf_cut(&shown, 0);
	fg_buf_add_printable(&shown, "\033[31mgrün\033[0m\tok");
	assert_string_equal(shown.data, "grün ok");
	fg_buf_release(&text);
	fg_buf_release(&shown);
}

TEST(natural_order_is_an_order)
{
	struct fg_buf a = { 0 }, b = { 0 }, c = { 0 };
	uint64_t seed = 4;

	assert_true(fg_natural_compare("run-9", "run-10") < 0);
	assert_true(fg_natural_compare("99999999999999999999", "100000000000000000000") < 0);
	for (int i = 0; i < 20000; i++) {
		random_text(&seed, "019a-", &a);
		random_text(&seed, "019a-", &b);
		random_text(&seed, "019a-", &c);
		int order = fg_natural_compare(a.data, b.data);

		assert_int_equal(order<0, fg_natural_compare(b.data, a.data)> 0);
		assert_int_equal(order == 0, fg_equal(a.data, b.data));
		if (order < 0 && fg_natural_compare(b.data, c.data) < 0)
			assert_true(fg_natural_compare(a.data, c.data) < 0);
	}
	fg_buf_release(&a);
	fg_buf_release(&b);
	fg_buf_release(&c);
}

TEST(the_map_numbers_keys_in_order_of_arrival)
{
	struct fg_map map = { 0 };

	assert_int_equal(fg_map_finds(&map, "x"), FG_NONE);
	for (uint32_t i = 0; i < 10000; i++) {
		uint32_t key = i % 5000;

		assert_int_equal(fg_map_add(&map, &key, sizeof(key)), key);
	}
	assert_int_equal(fg_map_count(&map), 5000);
	assert_int_equal(fg_map_finds(&map, "x"), FG_NONE);
	fg_map_release(&map);
}

TEST(numbers_as_people_type_them)
{
	double share;
	long count;

	assert_true(fg_parse_count("3.0", &count) && count == 3);
	assert_false(fg_parse_count("1,000", &count));
	assert_false(fg_parse_count("1.5", &count));
	assert_false(fg_parse_count("-1", &count));
	assert_true(fg_parse_share("0,25", &share) && share == 0.25);
	assert_true(fg_parse_share("25 %", &share) && share == 0.25);
	assert_false(fg_parse_share("25", &share));
	assert_false(fg_parse_share("nan", &share));
	assert_string_equal(fg_percent(0.99999).text, "99.9%");
	assert_string_equal(fg_percent(0.00001).text, "<0.01%");
	assert_string_equal(fg_percent(0.042).text, "4.2%");
}

TEST(json_is_read_whole_whatever_its_strings_hold)
{
	static const char text[] = "[\"a\\u0000b\\udc00\xff\\ud83d\\ude00\\\\u0000\"]";
	cJSON *json = fg_json_parse(text, strlen(text));

	assert_string_equal(fg_json_string(cJSON_GetArrayItem(json, 0)),
			    "a\ufffdb\ufffd\ufffd\U0001f600\\u0000");
	assert_null(fg_json_parse("{} x", 4));
	assert_null(fg_json_parse("", 0));
	cJSON_Delete(json);
}

TEST(a_regex_gives_its_groups_and_says_when_it_gives_up)
{
	struct fg_regex regex = { .source = "(x)?(?<count>\\d+) (failed)?" };
	struct fg_regex slow = { .source = "^(a+)+$", .max_steps = 1000, .max_kibibytes = 100 };
	struct fg_regex_match match;
	struct fg_regex_error error;
	const char *text = "1 failed, 23 passed";

	assert_true(fg_regex_search(&regex, text, strlen(text), 2, &match));
	char *count = fg_regex_named_group(&regex, &match, text, "count");

	assert_string_equal(count, "23");
	assert_false(fg_regex_has_group(&match, 1) || fg_regex_has_group(&match, 3));
	assert_false(fg_regex_search(&slow, "b", 1, 0, &match) || match.gave_up);
	assert_false(fg_regex_search(&slow, "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaab", 31, 0, &match));
	assert_true(match.gave_up);
	assert_false(fg_regex_compile(&(struct fg_regex){ .source = "ab)" }, &error));
	assert_non_null(strstr(error.text, "parenthesis"));
	free(count);
	fg_regex_release(&regex);
	fg_regex_release(&slow);
}

TEST(utf16_is_decoded_wherever_a_buffer_splits_a_character)
{
	enum { COUNT = FG_STREAM_BLOCK };
	struct fg_buf wide = { 0 };
	char euro[4] = "";

	fg_buf_adds(&wide, "\xff\xfe");
	for (int i = 0; i < COUNT; i++)
		fg_buf_adds(&wide, "\xac\x20");
	struct fg_stream in = fg_stream_of_bytes(wide.data, wide.length);

	fg_stream_decode(&in);
	assert_int_equal(fg_stream_peek(&in, FG_STREAM_BLOCK), FG_STREAM_BLOCK);
	for (int i = 0; i < COUNT; i++) {
		assert_int_equal(fg_stream_read(&in, euro, 1) + fg_stream_read(&in, euro + 1, 2),
				 3);
		assert_string_equal(euro, "€");
	}
	assert_int_equal(fg_stream_peek(&in, 1), 0);
	assert_null(in.problem);
	fg_stream_release(&in);
	fg_buf_release(&wide);
}

TEST(rounding_agrees_with_printing_six_digits)
{
	uint64_t seed = 5;
	char digits[32];

	for (int i = 0; i < 50000; i++) {
		double value = random_below(&seed, 20000000) /
			       (i % 2 ? 1e7 : 1.0 + random_below(&seed, 1U << i % 31));

		value *= i % 7 ? 1 : i % 3 ? 1e-17 : -1;
		snprintf(digits, sizeof(digits), "%.6g", value);
		assert_true(fg_json_round(value) == strtod(digits, NULL));
	}
}

/* A space in place of the T takes the general way. */
TEST(our_own_form_of_time_reads_as_the_others_do)
{
	uint64_t seed = 6;

	for (int i = 0; i < 20000; i++) {
		fg_time own = 0, general = 0;
		char text[64];

		snprintf(text, sizeof(text), "%04u-%02u-%02uT%02u:%02u:%02uZ",
			 random_below(&seed, 3000), random_below(&seed, 14),
			 random_below(&seed, 33), random_below(&seed, 26), random_below(&seed, 62),
			 random_below(&seed, 63));
		const char *problem = fg_parse_time(text, &own);

		*strchr(text, 'T') = ' ';
		assert_ptr_equal(problem, fg_parse_time(text, &general));
		assert_true(problem || own == general);
	}
}

TEST(the_digest_is_sha256)
{
	assert_string_equal(fg_sha256("abc", 3, 12).hex, "ba7816bf8f01");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(times_in_every_spelling_are_the_same_instant),
		cmocka_unit_test(doubtful_times_are_refused),
		cmocka_unit_test(times_survive_printing),
		cmocka_unit_test(fields_survive_escaping),
		cmocka_unit_test(printable_text_is_valid_and_inert),
		cmocka_unit_test(natural_order_is_an_order),
		cmocka_unit_test(the_map_numbers_keys_in_order_of_arrival),
		cmocka_unit_test(numbers_as_people_type_them),
		cmocka_unit_test(json_is_read_whole_whatever_its_strings_hold),
		cmocka_unit_test(a_regex_gives_its_groups_and_says_when_it_gives_up),
		cmocka_unit_test(utf16_is_decoded_wherever_a_buffer_splits_a_character),
		cmocka_unit_test(rounding_agrees_with_printing_six_digits),
		cmocka_unit_test(our_own_form_of_time_reads_as_the_others_do),
		cmocka_unit_test(the_digest_is_sha256),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
