#include "review/history.h"

#include "base/regex.h"
#include "records/test_record.h"

#include <stdlib.h>
#include <string.h>

static bool has_flaked(const struct fg_test_record *test)
{
	const struct fg_record_same_code *same = &test->same_code;

	if (same->retries || same->commits || same->other_branches || same->isolated ||
	    fg_verdict_is_flake(test->verdict))
		return true;
	/* One failure that a later commit ended may have been a bug and its fix. */
	return (test->verdict == FG_VERDICT_PLATFORM_SPECIFIC ||
		test->verdict == FG_VERDICT_RECOVERED) &&
	       test->flake.runs > 1;
}

/* Whether `id` is a case of the parametrised test `name`, as test_add[1-2] is of test_add. */
static bool is_case_of(const char *id, const char *name)
{
	static struct fg_regex parameters = { .source = "(?<=\\w)\\[.*\\]$",
					      .options = PCRE2_UTF | PCRE2_UCP };
	struct fg_regex_match match;

	return fg_starts_with(id, name) &&
	       fg_regex_search(&parameters, id, strlen(id), 0, &match) &&
	       match.groups[0].start == strlen(name);
}

static void add_to_finding(struct fg_review_finding *finding, const struct fg_test_record *test)
{
	cJSON *history = fg_json_set_object(finding->json, "history");

	fg_json_set_text(history, "verdict", fg_verdict_names[test->verdict]);
	fg_json_set_count(history, "executions", test->executions);
	fg_json_set_count(history, "failures", test->failures);
	fg_json_set_real(history, "rate", test->share.rate);
	fg_json_set_time(history, "as_of", test->as_of);
	fg_review_say(
		finding,
		"%s has flaked before: it failed %ld of %ld times on record, and its verdict is %s.",
		fg_equal(test->test, finding->test) ? "This test" : "A case of this test",
		test->failures, test->executions, fg_verdict_names[test->verdict]);
	finding->has_flaked = true;
}

void fg_review_add_history(struct fg_review *review, const char *const *paths)
{
	FG_ARRAY(struct fg_test_record) flaked = { 0 };
	struct fg_jsonl in;

	fg_jsonl_open(&in, paths);
	for (cJSON *record; (record = fg_jsonl_next(&in)); cJSON_Delete(record)) {
		struct fg_test_record test;

		if (!fg_json_is(record, "kind", "test"))
			continue;
		const char *problem =
			fg_test_record_read(&test, record, FG_AFTER_CLASSIFY, &review->arena);

		if (problem)
			fg_lines_die(&in.lines, "%s", problem);
		if (has_flaked(&test))
			FG_PUSH(flaked, test);
	}
	for (size_t i = 0; i < review->findings.count; i++) {
		struct fg_review_finding *finding = &review->findings.items[i];
		const struct fg_test_record *worst = NULL;

		for (size_t k = 0; k < flaked.count; k++) {
			const struct fg_test_record *test = &flaked.items[k];

			if ((fg_equal(test->test, finding->test) ||
			     is_case_of(test->test, finding->test)) &&
			    (!worst || test->failures >= worst->failures))
				worst = test;
		}
		if (worst)
			add_to_finding(finding, worst);
	}
	free(flaked.items);
}
