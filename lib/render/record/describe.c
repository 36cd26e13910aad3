#include "render/record/describe.h"

#include "base/text.h"

const char *fg_describe_verdict(const struct fg_annotated_record *record)
{
	if (record->test.verdict == FG_VERDICT_ENVIRONMENT_BREAK)
		return "environment break";
	if (record->test.verdict == FG_VERDICT_PLATFORM_SPECIFIC)
		return "platform-specific";
	return record->verdict_name;
}

/* "code_error" misleads for a flake that ends in a plain assertion, and is obvious for a break. */
bool fg_describe_cause_is_useful(const char *name)
{
	return !FG_EQUALS_ANY(name, "", "unknown", "code_error");
}

const struct fg_record_signature *fg_describe_main_failure(const struct fg_test_record *test,
							   bool is_break)
{
	static const struct fg_record_signature none = { .message = "", .detail = "" };
	const struct fg_record_signature *chosen =
		test->signatures.count ? test->signatures.items : &none;

	for (size_t i = 1; is_break && i < test->signatures.count; i++)
		if (test->signatures.items[i].last > chosen->last)
			chosen = &test->signatures.items[i];
	return chosen;
}

fg_text_list fg_describe_cells(const struct fg_test_record *test)
{
	return test->scope.cell_globs.count ? test->scope.cell_globs : test->scope.cells;
}

size_t fg_describe_failed_runs(const struct fg_test_record *test,
			       const struct fg_record_place **places)
{
	size_t count = test->red_runs.latest.count;

	*places = count ? test->red_runs.latest.items : &test->last_failure;
	return count ? count : test->has_last_failure;
}

struct fg_record_place fg_describe_screened_job(const struct fg_annotated_record *record)
{
	const struct fg_screen_job *job = &record->screen.job;

	return (struct fg_record_place){ .run = job->run,
					 .commit = job->commit,
					 .cell = job->cell,
					 .url = job->url,
					 .time = FG_NO_TIME };
}
