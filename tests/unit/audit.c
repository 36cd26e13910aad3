#include "audit/experiment/compare.h"
#include "condition/calendar.h"
#include "render/ticket/ticket.h"
#include "unit.h"

#include <stdlib.h>
#include <string.h>

enum { TRIALS = 1000, ALTERNATING = 101, CANNOT_RUN = 102 };

static uint64_t seed = 1;

/* The context is the percentage of runs that fail. */
static enum fg_trial simulate(struct fg_audit *audit, struct fg_audit_condition *condition)
{
	uint32_t percent = *(uint32_t *)condition->context;

	if (percent == CANNOT_RUN)
		return FG_TRIAL_NOT_RUN;
	bool fails =
		percent == ALTERNATING ? audit->total_runs % 2 : random_below(&seed, 100) < percent;

	return fails ? FG_TRIAL_FAILED : FG_TRIAL_PASSED;
}

/* In how many of the trials a comparison gives `result`. */
static long times(enum fg_axis_result result, uint32_t with_percent, uint32_t without_percent)
{
	struct fg_audit_condition with = { .name = "with",
					   .run = simulate,
					   .context = &with_percent };
	struct fg_audit_condition without = { .name = "without",
					      .run = simulate,
					      .context = &without_percent };
	long count = 0;

	for (int i = 0; i < TRIALS; i++) {
		struct fg_audit audit = { 0 };
		struct fg_axis_finding finding = { 0 };

		fg_audit_compare(&audit, &with, &without, &finding);
		count += finding.result == result;
		fg_axis_finding_release(&finding);
	}
	return count;
}

TEST(equal_rates_implicate_no_more_than_their_share)
{
	for (uint32_t percent = 0; percent <= 100; percent += 10)
		assert_in_range(times(FG_AXIS_IMPLICATED, percent, percent), 0, TRIALS / 200);
	assert_int_equal(times(FG_AXIS_CLEAN, ALTERNATING, ALTERNATING), TRIALS);
}

TEST(a_real_difference_is_found)
{
	assert_int_equal(times(FG_AXIS_IMPLICATED, 100, 0), TRIALS);
	assert_in_range(times(FG_AXIS_IMPLICATED, 100, 30), 0.97 * TRIALS, TRIALS);
	assert_in_range(times(FG_AXIS_IMPLICATED, 30, 0), 0.9 * TRIALS, TRIALS);
}

TEST(what_was_not_shown_is_not_clean)
{
	assert_int_equal(times(FG_AXIS_UNCLEAR, 100, 100), TRIALS);
	assert_int_equal(times(FG_AXIS_NOT_TRIED, CANNOT_RUN, 0), TRIALS);
	assert_int_equal(times(FG_AXIS_CLEAN, 3, 0), 0);
}

TEST(the_nearest_moments_and_their_controls)
{
	static const char *const expected[FG_CALENDAR_EVENTS][2] = {
		{ "2026-07-22T00:00:00Z", "2026-07-15" }, { "2026-09-01T00:00:00Z", "2026-09-16" },
		{ "2027-01-01T00:00:00Z", "2027-01-13" }, { "2028-03-01T00:00:00Z", "2028-04-19" },
		{ "2026-03-08T07:00:00Z", "2026-02-18" }, { "2026-11-01T06:00:00Z", "2026-11-18" },
	};
	fg_time now;

	assert_null(fg_parse_time("2026-07-30T12:00:00Z", &now));
	setenv("TZ", "Asia/Tokyo", 1);
	for (int event = 0; event < FG_CALENDAR_EVENTS; event++) {
		fg_time time = fg_calendar_nearest(event, now);

		assert_string_equal(fg_time_text(time).text, expected[event][0]);
		assert_string_equal(fg_date_text(fg_calendar_ordinary_day_beyond(time, now)).text,
				    expected[event][1]);
	}
	assert_string_equal(getenv("TZ"), "Asia/Tokyo");
}

TEST(a_flakes_ticket_gives_the_axes_the_command_and_the_result)
{
	cJSON *record = cJSON_Parse(
		"{\"test\":\"test_a::test_b[it's]\",\"audit\":{\"axes\":["
		"{\"axis\":\"seeds\",\"result\":\"not_tried\",\"why\":\"Ask @ann\"},"
		"{\"axis\":\"clocks\",\"result\":\"implicated\",\"reproduce\":\"fg-audit --under x\","
		"\"with\":{\"rate\":1,\"interval\":[0.61,1]},\"advice\":\"Freeze it.\"}]}}");
	struct fg_arena arena = { 0 };
	struct fg_annotated_record parsed;
	struct fg_ticket_content content = {
		.type = FG_TICKET_TRACKING, .records = &parsed, .count = 1, .reproduce = ""
	};
	struct fg_buf out = { 0 };

	fg_annotated_record_read(&parsed, record, &arena);
	fg_ticket_evidence(&out, &content);
	fg_ticket_advice(&out, &content);
	assert_non_null(strstr(out.data, "- `seeds`, not tried: Ask `@ann`\n"));
	assert_non_null(strstr(out.data, "`clocks`, failing 100% (61% to 100%). Freeze it."));
	assert_non_null(strstr(out.data, "\nfg-audit --under x\n"));
	assert_non_null(strstr(out.data, "- **contention:**"));
	assert_non_null(
		strstr(out.data, "\nfg-audit --runner pytest --test 'test_a::test_b[it'\\''s]'\n"));
	fg_buf_cut(&out, 0);
	content.type = FG_TICKET_ISSUE;
	fg_ticket_advice(&out, &content);
	assert_null(strstr(out.data, "fg-audit"));
	fg_arena_release(&arena);
	fg_buf_release(&out);
	cJSON_Delete(record);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(equal_rates_implicate_no_more_than_their_share),
		cmocka_unit_test(a_real_difference_is_found),
		cmocka_unit_test(what_was_not_shown_is_not_clean),
		cmocka_unit_test(the_nearest_moments_and_their_controls),
		cmocka_unit_test(a_flakes_ticket_gives_the_axes_the_command_and_the_result),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
