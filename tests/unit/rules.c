#include "cause/rules/rule.h"
#include "unit.h"

#include <stdlib.h>
#include <string.h>

static struct fg_rules *rules;

static bool has_example_for(const struct fg_rule *rule, struct fg_rule_pattern *pattern)
{
	for (size_t i = 0; i < rule->examples.count; i++) {
		const struct fg_rule_example *example = &rule->examples.items[i];

		for (size_t j = 0; j < example->lines.count && !example->counter; j++)
			if (fg_regex_matches(&pattern->regex, example->lines.items[j]))
				return true;
	}
	return false;
}

static int count_faults(const struct fg_rule *rule)
{
	int faults = rule->replaced;

	for (size_t i = 0; i < rule->examples.count; i++) {
		char *fault = fg_rules_try_example(rules, rule, &rule->examples.items[i]);

		if (fault)
			print_error("%s:%ld: %s\n", rule->file, rule->examples.items[i].line,
				    fault);
		faults += fault != NULL;
		free(fault);
	}
	for (size_t i = 0; i < rule->match.count; i++)
		if (!has_example_for(rule, &rule->match.items[i])) {
			print_error("%s:%ld: no example\n", rule->file, rule->match.items[i].line);
			faults++;
		}
	return faults;
}

TEST(every_pattern_has_an_example_and_every_example_holds)
{
	int faults = 0;

	assert_true(rules->list.count > 0);
	for (size_t i = 0; i < rules->list.count; i++)
		faults += count_faults(&rules->list.items[i]);
	assert_int_equal(faults, 0);
}

#define RESET "read: connection reset by peer"
#define COMPILE "cart.c:3:1: error: expected ';'"
#define ASSERTION "AssertionError: 1 != 2"
#define DISK "write: No space left on device"
#define RETRY "Retrying in 2 seconds"
#define VAGUE "make: *** [all] Error 2"

TEST(lines_are_weighed_against_each_other)
{
	struct {
		struct fg_excerpt_line lines[3];
		size_t error;
		const char *name;
		long percent;
		size_t decider;
	} cases[] = {
		{ { { 0 } }, 0, "unknown", 0, 0 },
		{ { { 1, "ok" }, { 2, VAGUE } }, 1, "unknown", 0, 1 },
		{ { { 1, RESET }, { 2, VAGUE } }, 1, "network_timeout", 80, 0 },
		{ { { 1, RESET }, { 500, VAGUE } }, 1, "unknown", 0, 1 },
		{ { { 1, DISK }, { 500, VAGUE } }, 1, "resource_exhaustion", 85, 0 },
		{ { { 1, RESET }, { 2, RETRY }, { 3, VAGUE } }, 2, "unknown", 0, 2 },
		{ { { 1, RESET }, { 2, RETRY }, { 3, RESET } }, 0, "network_timeout", 80, 2 },
		{ { { 1, RESET }, { 2, RETRY }, { 3, ASSERTION } }, 0, "code_error", 80, 2 },
		{ { { 1, COMPILE }, { 2, RETRY } }, 0, "code_error", 95, 0 },
		{ { { 1, COMPILE }, { 500, RESET } }, 1, "code_error", 75, 0 },
		{ { { 1, RESET }, { 2, ASSERTION }, { 3, VAGUE } }, 2, "code_error", 60, 1 },
		{ { { 1, RESET }, { 2, ASSERTION } }, 0, "network_timeout", 60, 0 },
	};

	for (size_t i = 0; i < FG_LENGTH(cases); i++) {
		struct fg_excerpt excerpt = { .lines = cases[i].lines, .error = cases[i].error };

		while (excerpt.count < 3 && cases[i].lines[excerpt.count].text)
			excerpt.count++;
		struct fg_cause cause = fg_rules_judge(rules, &excerpt, FG_RULE_ANY_VERDICT);

		assert_string_equal(cause.name, cases[i].name);
		assert_int_equal((long)(cause.confidence * 100 + 0.5), cases[i].percent);
		assert_int_equal(cause.line, cases[i].decider);
		assert_string_not_equal(fg_rules_judge(rules, &excerpt, FG_RULE_FLAKY).name,
					"code_error");
	}
}

#define WAY(message, failures, last)                                                               \
	"{\"message\":\"" message "\",\"failures\":" #failures ",\"last\":\"" last "\"}"
#define ONLY(message) WAY(message, 1, "2026-01-01")

static cJSON *judged(const char *verdict, const char *ways)
{
	char *text = fg_format("{\"verdict\":\"%s\",\"signatures\":[%s]}", verdict, ways);
	cJSON *record = cJSON_Parse(text);

	assert_non_null(record);
	fg_cause_set_for_test(rules, record);
	free(text);
	return record;
}

TEST(a_tests_verdict_bears_on_its_cause)
{
	static const char *const cases[][3] = {
		{ "healthy", "", "" },
		{ "flaky", ONLY(""), "unknown" },
		{ "regression", ONLY(ASSERTION), "code_error" },
		{ "flaky", ONLY(ASSERTION), "unknown" },
		{ "chronic", ONLY(ASSERTION "\\nCaused by: " RESET), "network_timeout" },
		{ "platform_specific", "{\"message\":\"" ASSERTION "\",\"transient\":2}",
		  "unknown" },
		{ "platform_specific", ONLY(ASSERTION), "code_error" },
		{ "flaky", ONLY("user already exists"), "order_dependence" },
		{ "regression", ONLY("user already exists"), "unknown" },
		{ "unclear",
		  ONLY("TimeoutError\\n    def test():\\n        assert ready\\nE   TimeoutError"),
		  "timeout" },
		{ "environment_break", ONLY("ImportError: no name x"), "dependency_flake" },
		{ "regression", ONLY("ImportError: no name x"), "code_error" },
		{ "regression", WAY(RESET, 30, "2026-01-01") "," WAY(ASSERTION, 3, "2026-02-01"),
		  "code_error" },
		{ "flaky", WAY(RESET, 30, "2026-01-01") "," WAY(DISK, 3, "2026-02-01"),
		  "network_timeout" },
		{ "flaky", ONLY(RESET) "," ONLY(DISK) "," ONLY(ASSERTION), "unknown" },
	};

	for (size_t i = 0; i < FG_LENGTH(cases); i++) {
		cJSON *record = judged(cases[i][0], cases[i][1]);

		assert_string_equal(fg_json_text(record, "cause.name"), cases[i][2]);
		cJSON_Delete(record);
	}
}

TEST(a_tests_excerpt_is_bounded_and_holds_no_secret)
{
	struct fg_buf way = { 0 };

	fg_buf_adds(&way, "{\"message\":\"" RESET " password=hunter2abc\",\"detail\":\"");
	for (int i = 0; i < 2000; i++)
		fg_buf_adds(&way, "  frame\\r\\n");
	fg_buf_adds(&way, "\"}");
	cJSON *record = judged("flaky", way.data), *line;
	size_t size = 0;

	cJSON_ArrayForEach (line, fg_json_get(record, "cause.excerpt"))
		size += strlen(fg_json_text(line, "text")) + 1;
	assert_in_range(size, FG_EXCERPT_SIZE - 10, FG_EXCERPT_SIZE);
	assert_string_equal(fg_json_text(record, "cause.line.text"), RESET " password=[redacted]");
	cJSON_Delete(record);
	fg_buf_release(&way);
}

/* Long lines made of the rules' own words are the ones on which a pattern would backtrack. */
TEST(no_built_in_pattern_gives_up)
{
	uint64_t seed = 1;

	for (int round = 0; round < 100; round++) {
		struct fg_buf text = { 0 };

		while (text.length < 2500) {
			const struct fg_rule *rule =
				&rules->list
					 .items[random_below(&seed, (uint32_t)rules->list.count)];
			const char *line = rule->examples.items[0].lines.items[0];

			fg_buf_add(&text, line, fg_utf8_clip(line, strlen(line), 3 + round % 12));
		}
		struct fg_excerpt_line line = { 1, text.data };

		fg_rules_judge(rules, &(struct fg_excerpt){ .lines = &line, .count = 1 },
			       FG_RULE_ANY_VERDICT);
		fg_buf_release(&text);
	}
	for (size_t i = 0; i < rules->list.count; i++)
		for (size_t j = 0; j < rules->list.items[i].match.count; j++)
			assert_false(rules->list.items[i].match.items[j].warned);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_pattern_has_an_example_and_every_example_holds),
		cmocka_unit_test(lines_are_weighed_against_each_other),
		cmocka_unit_test(a_tests_verdict_bears_on_its_cause),
		cmocka_unit_test(a_tests_excerpt_is_bounded_and_holds_no_secret),
		cmocka_unit_test(no_built_in_pattern_gives_up),
	};

	rules = fg_rules_load(NULL);
	int failed = cmocka_run_group_tests(tests, NULL, NULL);

	fg_rules_release(rules);
	return failed;
}
