#include "unit.h"

#include "base/text.h"
#include "formats/common/xml_sanitize.h"
#include "formats/registry.h"
#include "reports/fields.h"

#include <stdlib.h>
#include <string.h>

/* Hands out its bytes in pieces of random size, as a pipe may. */
struct trickle {
	const char *bytes;
	size_t left;
	uint64_t seed;
};

static ssize_t read_trickle(struct fg_stream *in, char *into, size_t room)
{
	struct trickle *trickle = in->source;
	size_t piece = 1 + random_below(&trickle->seed, 40);

	piece = FG_MIN(piece, FG_MIN(room, trickle->left));
	memcpy(into, trickle->bytes, piece);
	trickle->bytes += piece;
	trickle->left -= piece;
	return (ssize_t)piece;
}

static struct fg_results parse(const char *bytes, size_t length)
{
	struct trickle trickle = { bytes, length, length };
	struct fg_stream in = { .read = read_trickle, .source = &trickle };
	struct fg_results report;

	fg_stream_peek(&in, FG_STREAM_BLOCK);
	fg_formats_read(&report, FG_JUNIT, &in);
	fg_stream_release(&in);
	return report;
}

static const char sample[] =
	"<testsuites><testsuite name='pytest' tests='1' file='a\\b.py:1'><testcase name='a'/>"
	"<testcase name='a' time='1,5'><flakyError><stackTrace>t</stackTrace></flakyError>"
	"<failure message='m &amp; n'><![CDATA[body]]></failure></testcase></testsuite></testsuites>";

TEST(durations_in_any_locale)
{
	static const struct {
		const char *text, *seconds;
	} cases[] = {
		{ "0", "0" },
		{ "100", "100" },
		{ "0.010", "0.01" },
		{ "0,03", "0.03" },
		{ "1,234.56", "1234.56" },
		{ "1.234,56", "1234.56" },
		{ "2e-05", "0.00002" },
		{ "1\xc2\xa0"
		  "234,5",
		  "1234.5" },
		{ "1,234,567", "1234567" },
		{ "1.5s", "1.5" },
		{ "", "" },
		{ "-1", "" },
		{ "NaN", "" },
		{ "1e99", "" },
		{ "12ms", "" },
		{ "0.1234567", "0.123457" },
		{ "1.234.567", "1234567" },
	};

	for (size_t i = 0; i < FG_LENGTH(cases); i++) {
		struct fg_buf text = { 0 };

		fg_buf_add_duration(&text, fg_parse_duration(cases[i].text));
		assert_string_equal(fg_buf_text(&text), cases[i].seconds);
		fg_buf_release(&text);
	}
}

TEST(scrubbing_does_not_depend_on_where_reads_end)
{
	static const char *const pieces[][2] = {
		{ "plain text that is longer than a vector\n",
		  "plain text that is longer than a vector\n" },
		{ "\033", FG_REPLACEMENT },
		{ "&#x1B;", FG_REPLACEMENT },
		{ "&#55357;", FG_REPLACEMENT },
		{ "\xef\xbf\xbf", FG_REPLACEMENT },
		{ "\xff", FG_REPLACEMENT },
		{ "&#10;", "&#10;" },
		{ "&amp;", "&amp;" },
		{ "\xf0\x9f\x98\x80", "\xf0\x9f\x98\x80" },
	};
	struct fg_buf input = { 0 }, expected = { 0 }, output = { 0 };
	uint64_t seed = 1;
	struct fg_xml_sanitizer sanitizer = { .mode = FG_XML_UTF8 };
	char block[64];
	size_t got;

	for (int i = 0; i < 20000; i++) {
		const char *const *piece = pieces[random_below(&seed, FG_LENGTH(pieces))];

		fg_buf_adds(&input, piece[0]);
		fg_buf_adds(&expected, piece[1]);
	}
	struct trickle trickle = { input.data, input.length, 2 };
	struct fg_stream in = { .read = read_trickle, .source = &trickle };

	while ((got = fg_xml_sanitize(&in, &sanitizer, block,
				      FG_XML_SANITIZE_ROOM + random_below(&seed, 50))))
		fg_buf_add(&output, block, got);
	assert_string_equal(fg_buf_text(&output), expected.data);
	fg_stream_release(&in);
	fg_buf_release(&input);
	fg_buf_release(&expected);
	fg_buf_release(&output);
}

TEST(cdata_keeps_its_text_and_is_known_only_where_it_can_stand)
{
	static const char *const pieces[] = { "]",     "]]", ">",	  "<",	       "&",
					      "&amp;", "a",  "\xc3\xa9",  "<!--",      "-->",
					      "<?",    "?>", "<![CDATA[", "</failure>" };
	static const char *const gaps[] = { "", "<!-- <![CDATA[ ?> -->", "<?a <![CDATA[ --> ?>" };
	uint64_t seed = 1;

	for (int round = 0; round < 300; round++) {
		struct fg_buf xml = { 0 }, expected = { 0 };

		fg_buf_adds(&xml, "<testsuite><testcase name='a'><failure>");
		for (int section = 0; section < 6; section++) {
			const char *text =
				(const char *[]){ "", "]]", ">" }[random_below(&seed, 3)];
			struct fg_buf held = { 0 };

			for (size_t count = random_below(&seed, 8); count; count--)
				fg_buf_adds(&held, pieces[random_below(&seed, FG_LENGTH(pieces))]);
			if (!strstr(fg_buf_text(&held), "]]>")) {
				fg_buf_addf(&xml, "%s%s<![CDATA[%s]]>", text,
					    gaps[random_below(&seed, 3)], fg_buf_text(&held));
				fg_buf_addf(&expected, "%s%s", text, fg_buf_text(&held));
			}
			fg_buf_release(&held);
		}
		fg_buf_adds(&xml, "</failure></testcase></testsuite>");
		struct fg_results report = parse(xml.data, xml.length);

		assert_null(report.problem);
		assert_string_equal(fg_results_text(&report, report.results.items[0].detail),
				    fg_buf_text(&expected));
		fg_results_release(&report);
		fg_buf_release(&xml);
		fg_buf_release(&expected);
	}
}

TEST(a_report_cut_anywhere_is_refused)
{
	for (size_t length = 0; length <= strlen(sample); length++) {
		struct fg_results report = parse(sample, length);

		assert_int_equal(report.problem != NULL, length < strlen(sample));
		fg_results_release(&report);
	}
}

TEST(a_damaged_report_is_refused_or_gives_sound_results)
{
	uint64_t seed = 3;
	int accepted = 0;

	for (int round = 0; round < 3000; round++) {
		char damaged[sizeof(sample)];

		memcpy(damaged, sample, sizeof(sample));
		for (uint32_t n = random_below(&seed, 3); n < 3; n++)
			damaged[random_below(&seed, sizeof(sample) - 1)] =
				(char)random_below(&seed, 256);
		struct fg_results report = parse(damaged, sizeof(sample) - 1);

		accepted += !report.problem;
		for (size_t i = 0; !report.problem && i < report.results.count; i++) {
			const char *id = fg_results_text(&report, report.results.items[i].test);

			assert_true(*id && fg_utf8_valid(id, strlen(id)));
			assert_true(report.results.items[i].try >= 1);
		}
		fg_results_release(&report);
	}
	assert_true(accepted > 100);
}

TEST(any_failure_text_ends_up_short_and_valid)
{
	static const char *const pieces[] = { "é",     "\xf0\x9f\x98\x80", "word ",
					      "\r\n",  "#x1B[1m",	   "#",
					      "\nE   " };
	uint64_t seed = 4;

	for (int round = 0; round < 60; round++) {
		struct fg_results report = parse(sample, strlen(sample));
		struct fg_reported_result result = { .status = FG_FAIL };
		struct fg_buf message = { 0 }, body = { 0 };

		for (uint32_t n = random_below(&seed, 20000); n; n--) {
			const char *piece = pieces[random_below(&seed, FG_LENGTH(pieces))];

			fg_body_add(&body, piece, strlen(piece));
		}
		fg_result_describe(&result, &report, &message, &body);
		const char *detail = fg_results_text(&report, result.detail);

		assert_in_range(strlen(detail), 1, FG_DETAIL_LIMIT);
		assert_true(fg_utf8_valid(detail, strlen(detail)));
		fg_buf_release(&message);
		fg_buf_release(&body);
		fg_results_release(&report);
	}
}

/* An endless comment. */
static ssize_t read_endless(struct fg_stream *in, char *into, size_t room)
{
	static const char start[] = "<testsuite><!--";
	bool *started = in->source;

	memset(into, 'x', room);
	if (!*started)
		memcpy(into, start, sizeof(start) - 1);
	*started = true;
	return (ssize_t)room;
}

TEST(limits_of_size_are_enforced)
{
	bool started = false;
	struct fg_stream in = { .read = read_endless, .source = &started };
	struct fg_results report = parse(sample, strlen(sample));
	struct fg_reported_result result = { 0 };

	assert_int_equal(fg_results_keep(&report, "", (size_t)1 << 30), 0);
	assert_non_null(strstr(report.problem, "over 1 GB"));
	fg_results_release(&report);

	report = (struct fg_results){ .results.count = 5000000 };
	fg_results_add(&report, &result);
	assert_non_null(strstr(report.problem, "over 5000000 results"));
	fg_results_release(&report);

	fg_stream_peek(&in, 1);
	fg_formats_read(&report, FG_JUNIT, &in);
	assert_non_null(strstr(report.problem, "over 16 MB"));
	fg_results_release(&report);
	fg_stream_release(&in);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(durations_in_any_locale),
		cmocka_unit_test(scrubbing_does_not_depend_on_where_reads_end),
		cmocka_unit_test(cdata_keeps_its_text_and_is_known_only_where_it_can_stand),
		cmocka_unit_test(a_report_cut_anywhere_is_refused),
		cmocka_unit_test(a_damaged_report_is_refused_or_gives_sound_results),
		cmocka_unit_test(any_failure_text_ends_up_short_and_valid),
		cmocka_unit_test(limits_of_size_are_enforced),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
