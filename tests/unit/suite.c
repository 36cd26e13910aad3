/* Finding the framework in a command, and the options that a rerun keeps. */
#include "io/files.h"
#include "process/scratch.h"
#include "suite/frameworks/table.h"
#include "suite/recognise.h"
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
		add_joined(&again, &suite.invocation);
		add_joined(&again, &suite.arguments);
		assert_string_equal(again.data, line.data);
		recognised += suite.framework != NULL;
		fg_suite_release(&suite);
		fg_buf_release(&line);
		fg_buf_release(&again);
	}
	assert_true(recognised > 100);
}

TEST(the_gravest_diagnosis_counts)
{
	struct fg_suite suite = { .framework = fg_frameworks[0], .failed = 2 };

	fg_suite_diagnose_by_count(&suite, -1);
	assert_int_equal(suite.diagnosis, FG_SUITE_NO_EVIDENCE);
	fg_suite_diagnose_by_count(&suite, 2);
	assert_int_equal(suite.diagnosis, FG_SUITE_ONLY_TESTS_FAILED);
	fg_suite_diagnose_by_count(&suite, 3);
	assert_int_equal(suite.diagnosis, FG_SUITE_UNCERTAIN);
	fg_suite_diagnose(&suite, FG_SUITE_SECOND_FAULT, "first");
	fg_suite_diagnose(&suite, FG_SUITE_SECOND_FAULT, "second");
	fg_suite_diagnose_by_count(&suite, 2);
	assert_string_equal(suite.why, "first");
	fg_suite_release(&suite);
}

/* The diagnosis of a run with one failed test, whose hook wrote `json` to `file`. */
static enum fg_suite_diagnosis diagnosis_of(const char *command, const char *file,
					    const cJSON *json)
{
	struct fg_suite suite = { .status = 1, .failed = 1, .scratch = fg_scratch_make() };
	char *path = fg_suite_path(&suite, file), *text = cJSON_PrintUnformatted(json);

	recognise(&suite, command);
	fg_replace_file(path, text, strlen(text));
	suite.framework->diagnose(&suite);
	enum fg_suite_diagnosis diagnosis = suite.diagnosis;

	fg_suite_release(&suite);
	free(text);
	free(path);
	return diagnosis;
}

TEST(evidence_with_a_missing_or_mistyped_key_never_clears_a_run)
{
	static const char *const cases[][3] = {
		{ "gradle", "gradle.json", "{'failed':1,'broken':'','unfinished':''}" },
		{ "rspec", "rspec.json",
		  "{'failed':1,'error_outside':false,'other_exit':false,'unfinished':false,"
		  "'coverage_floor':false}" },
		{ "mocha", "facts.json",
		  "{'failed':1,'errors':0,'unrun':0,'stopped':'','doubt':'','statusSet':1,"
		  "'status':1}" },
		{ "pytest", "pytest.json",
		  "{'not_collected':'','raised':'','status_set_by':'','check_left_out':'',"
		  "'skipped_for_failure':'','skipped_after_failure':'','failed_twice':'',"
		  "'worker_crashed':'','judging_hook':'','ended':true,'stopped':false,'failed':1,"
		  "'not_run':0,'other_failures':0,'operands':[],'rootdir':'','inifile':'',"
		  "'coverage':false}" },
	};

	for (size_t i = 0; i < FG_LENGTH(cases); i++) {
		const char *command = cases[i][0], *file = cases[i][1];
		char *text = fg_strdup(cases[i][2]);

		for (char *quote; (quote = strchr(text, '\''));)
			*quote = '"';
		cJSON *sound = cJSON_Parse(text), *key;

		assert_int_equal(diagnosis_of(command, file, sound), FG_SUITE_ONLY_TESTS_FAILED);
		cJSON_ArrayForEach (key, sound) {
			cJSON *damaged = cJSON_Duplicate(sound, true);

			fg_json_set_object(damaged, key->string);
			assert_int_not_equal(diagnosis_of(command, file, damaged),
					     FG_SUITE_ONLY_TESTS_FAILED);
			cJSON_DeleteItemFromObjectCaseSensitive(damaged, key->string);
			assert_int_not_equal(diagnosis_of(command, file, damaged),
					     FG_SUITE_ONLY_TESTS_FAILED);
			cJSON_Delete(damaged);
		}
		cJSON_Delete(sound);
		free(text);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(commands_give_their_framework_and_a_reruns_options),
		cmocka_unit_test(no_word_of_a_command_is_lost_or_moved),
		cmocka_unit_test(the_gravest_diagnosis_counts),
		cmocka_unit_test(evidence_with_a_missing_or_mistyped_key_never_clears_a_run),
	};

	/* A script on this machine's PATH must not decide what is recognised. */
	setenv("PATH", "/nonexistent", 1);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
