/* Finding the framework in a command, and the options that a rerun keeps. */
#include "process/scratch.h"
#include "suite/framework.h"
#include "unit.h"

#include <stdlib.h>
#include <string.h>

static void recognise(struct fg_suite *suite, const char *line)
{
	char *copy = fg_strdup(line), *rest = copy;
	FG_ARRAY(char *) words = { 0 };

	while (rest)
		FG_PUSH(words, strsep(&rest, " "));
	FG_PUSH(words, NULL);
	fg_suite_recognise(suite, words.items);
	free((void *)words.items);
	free(copy);
}

static void add_joined(struct fg_buf *out, const fg_strings *words)
{
	for (size_t i = 0; i < words->count; i++)
		fg_buf_addf(out, "%s%s", out->length ? " " : "", words->items[i]);
}

TEST(commands_give_their_framework_and_a_reruns_options)
{
	static const char *const cases[][3] = {
		{ "pytest -q --junitxml x.xml -n 4 --backend pg .", "pytest", "-q --backend pg" },
		{ "env -u A B=1 /opt/bin/python3.12 -W error -m pytest -k a", "pytest", "-k a" },
		{ "timeout -s KILL 60 uv run --extra pytest pytest -v", "pytest", "-v" },
		{ "poetry run coverage run --branch -m pytest --lf", "pytest", "" },
		{ "go test --tags a -count 1 ./... -race -args -v x", "go",
		  "-tags a -race -args -v x" },
		{ "gotestsum --format dots -- -short -run=A ./...", "go", "-short" },
		{ "gotestsum --junitfile a.xml", "go", "" },
		{ "go vet ./...", NULL, NULL },
		{ "make pytest", NULL, NULL },
		{ "./with-database pytest", NULL, NULL },
		{ "env -i pytest", NULL, NULL },
		{ "env -C other pytest", NULL, NULL },
		{ "python3 -I -m pytest", NULL, NULL },
		{ "env TOOL=/bin/pytest make", NULL, NULL },
		{ "sh -c pytest", NULL, NULL },
		{ "timeout", NULL, NULL },
		{ "uv run --with", NULL, NULL },
	};

	for (size_t i = 0; i < FG_LENGTH(cases); i++) {
		struct fg_suite suite = { 0 };
		fg_strings kept = { 0 };
		struct fg_buf text = { 0 };

		recognise(&suite, cases[i][0]);
		assert_string_equal(suite.framework ? suite.framework->name : cases[i][0],
				    cases[i][1] ? cases[i][1] : cases[i][0]);
		if (suite.framework) {
			suite.scratch = fg_scratch_make();
			suite.framework->rerun_options(&suite, &kept);
			add_joined(&text, &kept);
			assert_string_equal(fg_buf_text(&text), cases[i][2]);
		}
		fg_buf_release(&text);
		fg_strings_release(&kept);
		fg_suite_release(&suite);
	}
}

TEST(no_word_of_a_command_is_lost_or_moved)
{
	static const char *const words[] = { "env",	"A=1",	"uv",	  "run",     "--with",
					     "python3", "-m",	"pytest", "go",	     "test",
					     "--",	"npx",	"-p",	  "timeout", "gotestsum",
					     "jest",	"exec", "npm",	  "-" };
	uint64_t seed = 15;
	int recognised = 0;

	for (int i = 0; i < 3000; i++) {
		struct fg_buf line = { 0 }, again = { 0 };
		struct fg_suite suite = { 0 };

		for (uint32_t left = 1 + random_below(&seed, 6); left; left--)
			fg_buf_addf(&line, "%s%s", line.length ? " " : "",
				    words[random_below(&seed, FG_LENGTH(words))]);
		recognise(&suite, line.data);
		add_joined(&again, &suite.launcher);
		add_joined(&again, &suite.arguments);
		assert_string_equal(again.data, line.data);
		recognised += suite.framework != NULL;
		fg_suite_release(&suite);
		fg_buf_release(&line);
		fg_buf_release(&again);
	}
	assert_true(recognised > 100);
}

TEST(the_gravest_answer_counts)
{
	struct fg_suite suite = { .framework = fg_frameworks[0], .failed = 2 };

	fg_suite_answer_by_count(&suite, -1);
	assert_int_equal(suite.account, FG_SUITE_NO_EVIDENCE);
	fg_suite_answer_by_count(&suite, 2);
	assert_int_equal(suite.account, FG_SUITE_ONLY_TESTS_FAILED);
	fg_suite_answer_by_count(&suite, 3);
	assert_int_equal(suite.account, FG_SUITE_UNCERTAIN);
	fg_suite_answer(&suite, FG_SUITE_SECOND_FAULT, "first");
	fg_suite_answer(&suite, FG_SUITE_SECOND_FAULT, "second");
	fg_suite_answer_by_count(&suite, 2);
	assert_string_equal(suite.why, "first");
	fg_suite_release(&suite);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(commands_give_their_framework_and_a_reruns_options),
		cmocka_unit_test(no_word_of_a_command_is_lost_or_moved),
		cmocka_unit_test(the_gravest_answer_counts),
	};

	/* A script on this machine's PATH must not decide what is recognised. */
	setenv("PATH", "/nonexistent", 1);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
