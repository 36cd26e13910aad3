/* The readers other than JUnit's, and how their reports are paired. */
#include "unit.h"

#include "base/text.h"
#include "formats/common/format.h"
#include "formats/registry.h"
#include "reports/convert/overlap.h"

#include <stdlib.h>
#include <string.h>

#define EVENT(action, rest) "{\"Action\":\"" action "\",\"Package\":\"p\"" rest "}\n"
#define OF(test) ",\"Test\":\"" test "\""
#define CTRF_START "{\"results\":{\"tool\":{},\"tests\":["

enum { OTHER_FORMAT = FG_JUNIT + 1 };

struct bytes {
	const char *next;
	size_t left;
};

static ssize_t read_bytes(struct fg_stream *in, char *into, size_t room)
{
	struct bytes *bytes = in->source;
	size_t piece = FG_MIN(room, bytes->left);

	memcpy(into, bytes->next, piece);
	bytes->next += piece;
	bytes->left -= piece;
	return (ssize_t)piece;
}

static struct fg_results parse(const char *text, size_t length)
{
	struct bytes bytes = { text, length };
	struct fg_stream in = { .read = read_bytes, .source = &bytes };
	int format = fg_formats_detect(&in);
	struct fg_results report = { 0 };

	if (format != FG_NO_FORMAT)
		fg_formats_read(&report, format, &in);
	else
		fg_results_refuse(&report, "no report");
	fg_stream_release(&in);
	return report;
}

static void expect_sign(const char *text, size_t length, bool refused, const char *sign)
{
	struct fg_results report = parse(text, length);
	const char *said = refused ? report.problem : report.warning;

	if (!said || !strstr(said, sign) || (!refused && (report.problem || !report.incomplete)))
		fail_msg("wanted '%s' and got '%s'", sign, said ? said : "nothing");
	fg_results_release(&report);
}

TEST(each_sign_of_missing_tests_warns)
{
	static const char *const cases[][2] = {
		{ "<TestRun><UnitTestResult outcome='Pending'/></TestRun>", "was aborted" },
		{ "<TestRun><UnitTestResult outcome='Failed'><UnitTestResult outcome='Passed'/>"
		  "</UnitTestResult></TestRun>",
		  "none of its rows" },
		{ "<TestRun><Counters total='2'/></TestRun>", "count 2 tests" },
		{ "<TestRun><ResultSummary outcome='Failed'/></TestRun>", "that no test has" },
		{ "<test-run><test-case result='Failed' label='Cancelled'/></test-run>",
		  "cancelled" },
		{ "<test-run><test-suite name='a.dll' label='Invalid'/></test-run>", "(a.dll)" },
		{ "<test-run total='1'/>", "count 1 tests" },
		{ "<test-run result='Failed'/>", "that no test has" },
		{ "<assemblies><error type='cleanup'/></assemblies>", "(cleanup)" },
		{ "<assembly run-date='' errors='1'/>", "that no test has" },
		{ EVENT("output", OF("T") ",\"Output\":\"panic: x\"") EVENT("fail", OF("T")),
		  "panicked" },
		{ EVENT("output", ",\"Output\":\"panic: x\""), "(panic: x)" },
		{ EVENT("run", OF("T")) EVENT("run", OF("T")), "p::T never ended" },
		{ EVENT("start", "") EVENT("start", "") EVENT("pass", ""), "package p never" },
		{ EVENT("pass", "") "{\"Action\":\"fa\n", "damaged event" },
		{ "{\"ImportPath\":\"q\",\"Action\":\"build-fail\"}\n", "q did not build" },
		{ "TAP version 14\nok 1\n", "no plan" },
		{ "1..1\n    1..2\n    ok 1\nok 1\n", "2 tests were planned" },
		{ "1..1\n    ok 1\nnot ok 1 - hook\n", "(hook)" },
		{ "1..1\nok 1\n    ok 1\n", "never ended" },
		{ "1..2\nok 1\n1..1\nok 1\n", "2 tests were planned" },
		{ CTRF_START "{\"status\":\"other\",\"rawStatus\":\"timedOut\"}]}}", "timedOut" },
		{ CTRF_START "],\"summary\":{\"tests\":4}}}", "count 4 tests" },
		{ CTRF_START "],\"summary\":{\"failed\":1}}}", "that no test has" },
	};

	for (size_t i = 0; i < FG_LENGTH(cases); i++)
		expect_sign(cases[i][0], strlen(cases[i][0]), false, cases[i][1]);
}

TEST(damage_and_excess_are_refused)
{
	static const struct {
		const char *start, *piece;
		int times;
		const char *sign;
	} cases[] = {
		{ "<test-run>", "<test-case>", 2, "two runs at once" },
		{ "<assemblies>", "<test>", 2, "two runs at once" },
		{ "1..1\nnot ok 1\n  ---\n", "  a: b\n", 1, "cut off" },
		{ CTRF_START, "[", 200, "200 deep" },
		{ CTRF_START, "{\"retries\":1000},", 503, "500000 in all" },
	};
	static const char half_a_character[] = "\xff\xfe"
					       "1\0.\0.\0"
					       "1\0\n\0o\0k\0\n\0x";

	for (size_t i = 0; i < FG_LENGTH(cases); i++) {
		struct fg_buf text = { 0 };

		fg_buf_adds(&text, cases[i].start);
		for (int j = 0; j < cases[i].times; j++)
			fg_buf_adds(&text, cases[i].piece);
		expect_sign(text.data, text.length, true, cases[i].sign);
		fg_buf_release(&text);
	}
	expect_sign(half_a_character, sizeof(half_a_character) - 1, true, "UTF-16");
}

extern const struct fg_report_format fg_trx_format, fg_gotest_format;

TEST(too_many_tests_are_refused)
{
	const struct fg_report_format *formats[] = { &fg_trx_format, &fg_gotest_format };
	static const char *const texts[] = {
		"<TestRun><UnitTest id='1'/><UnitTest id='2'/><UnitTest id='3'/></TestRun>",
		EVENT("pass", OF("A")) EVENT("pass", OF("B")),
	};

	for (size_t i = 0; i < 2 * FG_LENGTH(texts); i++) {
		struct fg_stream in = fg_stream_of_bytes(texts[i / 2], strlen(texts[i / 2]));
		struct fg_results report = { .name_limit = 2 + i % 2 };

		fg_buf_addc(&report.text, '\0');
		formats[i / 2]->read(&in, &report);
		assert_string_equal(report.problem ? report.problem : "",
				    i % 2 ? "" : "over 2 tests; split the report");
		fg_stream_release(&in);
		fg_results_release(&report);
	}
}

TEST(a_huge_ctrf_test_is_refused)
{
	enum { SIZE = 33 << 20 };
	static const char start[] = CTRF_START "{\"trace\":\"";
	char *text = fg_alloc(SIZE, 1);

	memset(text, 'x', SIZE);
	memcpy(text, start, sizeof(start) - 1);
	expect_sign(text, SIZE, true, "32 MB");
	free(text);
}

/* Each piece opens 100 blocks of subtests. */
TEST(too_many_blocks_of_subtests_are_refused)
{
	struct fg_buf text = { 0 };

	fg_buf_adds(&text, "TAP version 14\n");
	for (int i = 0; i <= 10000; i++)
		fg_buf_addf(&text, "%400sok\nok\n", "");
	expect_sign(text.data, text.length, true, "1000000 blocks");
	fg_buf_release(&text);
}

TEST(a_file_leads_an_id_that_does_not_spell_it)
{
	static const char *const cases[][2] = {
		{ "<assemblies><test type='S.C' name='S.C.a' source-file='t\\D.cs'/></assemblies>",
		  "t/D.cs::S.C::a" },
		{ "<assemblies><test type='S.C' name='a' source-file='/t/C.cs'/></assemblies>",
		  "S.C::a" },
		{ CTRF_START "{\"name\":\"a\",\"suite\":\"s\",\"filePath\":\"./t/c.js\"}]}}",
		  "t/c.js::s::a" },
		{ CTRF_START "{\"name\":\"a\",\"suite\":\"c.js\",\"filePath\":\"/t/c.js\"}]}}",
		  "c.js::a" },
	};

	for (size_t i = 0; i < FG_LENGTH(cases); i++) {
		struct fg_results report = parse(cases[i][0], strlen(cases[i][0]));

		assert_int_equal(report.results.count, 1);
		assert_string_equal(fg_results_text(&report, report.results.items->test),
				    cases[i][1]);
		fg_results_release(&report);
	}
}

/* An entry is `before`, a name, and the ending for a pass or for a failure. */
static const struct shape {
	const char *start, *before, *endings[2], *end;
} shapes[] = {
	{ "<TestRun>",
	  "<UnitTestResult testName='",
	  { "' outcome='Passed'/>", "' outcome='Failed'/>" },
	  "</TestRun>" },
	{ "<test-run>",
	  "<test-case fullname='",
	  { "' result='Passed'/>", "' result='Failed'/>" },
	  "</test-run>" },
	{ "<assemblies>",
	  "<test name='",
	  { "' result='Pass'/>", "' result='Fail'/>" },
	  "</assemblies>" },
	{ CTRF_START,
	  "{\"name\":\"",
	  { "\",\"status\":\"passed\"},", "\",\"status\":\"failed\"}," },
	  "{\"status\":\"skipped\"}]}}" },
	{ "",
	  "{\"Package\":\"p\",\"Test\":\"",
	  { "\",\"Action\":\"pass\"}\n", "\",\"Action\":\"fail\"}\n" },
	  "{\"Package\":\"p\",\"Action\":\"pass\"}" },
	{ "TAP version 14\n", "ok - ", { "\n", "\nnot ok - more\n" }, NULL },
};

static char *random_report(const struct shape *shape, uint64_t seed)
{
	struct fg_buf text = { 0 };
	uint32_t tests = 1 + random_below(&seed, 4), failures = 0;

	fg_buf_adds(&text, shape->start);
	for (uint32_t i = 0; i < tests; i++) {
		uint32_t fails = random_below(&seed, 2);

		fg_buf_addf(&text, "%st%u%s", shape->before, i, shape->endings[fails]);
		failures += fails;
	}
	if (shape->end)
		fg_buf_adds(&text, shape->end);
	else
		fg_buf_addf(&text, "1..%u", tests + failures);
	return fg_buf_take(&text);
}

static size_t passes(const struct fg_results *report)
{
	size_t count = 0;

	for (size_t i = 0; !report->problem && i < report->results.count; i++)
		count += report->results.items[i].status == FG_PASS;
	return count;
}

TEST(no_prefix_is_a_silent_success_or_has_more_passes)
{
	for (uint64_t seed = 0; seed < 3 * FG_LENGTH(shapes); seed++) {
		char *text = random_report(&shapes[seed % FG_LENGTH(shapes)], seed);
		struct fg_results whole = parse(text, strlen(text));

		assert_true(!whole.problem && !whole.warning);
		for (size_t length = 0; text[length]; length++) {
			struct fg_results part = parse(text, length);

			assert_true(part.problem || part.warning);
			assert_true(passes(&part) <= passes(&whole));
			fg_results_release(&part);
		}
		fg_results_release(&whole);
		free(text);
	}
}

/* A test for each letter of `outcomes`: p passed, f failed, and r failed and passed a retry. */
static struct fg_results made(int format, const char *prefix, const char *outcomes)
{
	struct fg_results report = { .format = format, .time = FG_NO_TIME };

	fg_buf_addc(&report.text, '\0');
	for (size_t i = 0; outcomes[i]; i++) {
		char *id = fg_format("%s t%zu", prefix, i);
		struct fg_reported_result result = {
			.test = fg_results_keep(&report, id, strlen(id)),
			.try = 1,
			.status = outcomes[i] == 'p' ? FG_PASS : FG_FAIL
		};

		fg_results_add(&report, &result);
		result.try++;
		result.status = FG_PASS;
		if (outcomes[i] == 'r')
			fg_results_add(&report, &result);
		free(id);
	}
	return report;
}

static struct fg_test_outcomes outcomes_of(struct fg_results report, fg_time time)
{
	report.time = time;
	struct fg_test_outcomes outcomes = fg_test_outcomes_of(&report, 0);

	fg_results_release(&report);
	return outcomes;
}

TEST(a_repeat_has_partners_for_nine_in_ten_and_every_failure)
{
	static const struct {
		const char *prefix, *outcomes;
		fg_time time;
		enum fg_report_similarity similarity;
	} cases[] = {
		{ "cart", "fppppppppf", 0, FG_REPORT_PARTLY_SAME },
		{ "cart", "fpppppppppp", 86401, FG_REPORT_DISTINCT },
		{ "cart", "fpppppppppppp", 0, FG_REPORT_PARTLY_SAME },
		{ "", "fppppppppp", 0, FG_REPORT_DISTINCT },
		{ "shop", "fppppppppp", 0, FG_REPORT_DISTINCT },
		{ "cart", "frppppppppp", 86400, FG_REPORT_SAME },
		{ "cart", "fppppppppp", 0, FG_REPORT_DISTINCT },
	};
	struct fg_test_outcomes junit = outcomes_of(made(FG_JUNIT, "a.js::cart", "fppppppppp"), 0);
	struct fg_test_matcher matcher = { 0 };

	fg_test_matcher_add(&matcher, &junit);
	for (size_t i = 0; i < FG_LENGTH(cases); i++) {
		struct fg_test_outcomes tap = outcomes_of(
			made(OTHER_FORMAT, cases[i].prefix, cases[i].outcomes), cases[i].time);

		assert_int_equal(fg_test_matcher_compare(&matcher, &tap), cases[i].similarity);
		fg_buf_release(&tap.rows);
	}
	fg_test_matcher_release(&matcher);
	fg_buf_release(&junit.rows);
}

static void count_report(void *counts, struct fg_job_report *item)
{
	((int *)counts)[item->report.format]++;
	fg_job_report_release(item);
}

TEST(a_long_history_is_settled_in_batches_that_keep_twins_together)
{
	for (int named = 0; named < 2; named++) {
		int counts[OTHER_FORMAT + 1] = { 0 };
		struct fg_overlap overlap = { .pass_on = count_report, .context = counts };

		for (int i = 0; i < 12; i++) {
			struct fg_job_report item = { made(i % 2 ? FG_JUNIT : OTHER_FORMAT, "",
							   "pf"),
						      .path = fg_strdup("path") };

			item.job.values[FG_COL_RUN] = named ? fg_format("%d", i / 2) : NULL;
			fg_overlap_add(&overlap, &item);
			overlap.bytes += 6 << 20;
		}
		assert_int_equal(counts[FG_JUNIT], 4);
		fg_overlap_finish(&overlap);
		assert_int_equal(counts[FG_JUNIT], 6);
		assert_int_equal(counts[OTHER_FORMAT], 0);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_sign_of_missing_tests_warns),
		cmocka_unit_test(damage_and_excess_are_refused),
		cmocka_unit_test(too_many_tests_are_refused),
		cmocka_unit_test(a_huge_ctrf_test_is_refused),
		cmocka_unit_test(too_many_blocks_of_subtests_are_refused),
		cmocka_unit_test(a_file_leads_an_id_that_does_not_spell_it),
		cmocka_unit_test(no_prefix_is_a_silent_success_or_has_more_passes),
		cmocka_unit_test(a_repeat_has_partners_for_nine_in_ten_and_every_failure),
		cmocka_unit_test(a_long_history_is_settled_in_batches_that_keep_twins_together),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
