#include "llm/tasks/patch_files.h"

#include "unit.h"

#include <stdlib.h>
#include <string.h>

static char *problem_with(const char *path, const char *find, const char *replace, int times)
{
	char name[] = "a.txt", text[] = "twice twice aaa last\n";
	struct fg_llm_patch_file file = { .path = name,
					  .text = { text, strlen(text), sizeof(text) } };
	cJSON *edits = cJSON_CreateArray();
	struct fg_buf diff = { 0 };

	while (times--) {
		cJSON *edit = fg_json_set_object(edits, NULL);

		fg_json_set_text(edit, "path", path);
		fg_json_set_text(edit, "find", find);
		fg_json_set_text(edit, "replace", replace);
	}
	char *problem = fg_llm_patch_from_edits(&diff, &(fg_llm_patch_files){ &file, 1, 1 }, edits);

	assert_int_equal(diff.length, 0);
	cJSON_Delete(edits);
	return problem;
}

static void edits_that_cannot_be_trusted_give_no_diff(void **state)
{
	static const struct {
		const char *path, *find, *replace, *problem;
		int times;
	} cases[] = {
		{ "../a.txt", "last", "x", "was not shown", 1 },
		{ "/a.txt", "last", "x", "was not shown", 1 },
		{ "a.txt", "twice", "x", "more than once", 1 },
		{ "a.txt", "aa", "x", "more than once", 1 },
		{ "a.txt", "", "x", "more than once", 1 },
		{ "a.txt", "thrice", "x", "does not hold", 1 },
		{ "a.txt", "last", "x", "edit 2, of 'a.txt'", 2 },
		{ "a.txt", "last", "[redacted]", "only stands for", 1 },
		{ "a.txt", "last", "last", "no change", 1 },
		{ "a.txt", "last", "x", "no change", 0 },
		{ "a.txt", "last", "last!", "more than 100 edits", 101 },
	};

	(void)state;
	for (size_t i = 0; i < FG_LENGTH(cases); i++) {
		char *problem = problem_with(cases[i].path, cases[i].find, cases[i].replace,
					     cases[i].times);

		if (!problem || !strstr(problem, cases[i].problem))
			fail_msg("case %zu: %s", i, problem ? problem : "no problem");
		free(problem);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(edits_that_cannot_be_trusted_give_no_diff),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
