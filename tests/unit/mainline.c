#include "unit.h"

#include "records/mainline.h"

TEST(the_setting_comes_before_main_and_main_before_master)
{
	static const struct {
		const char *configured, *branches[4], *mainline;
	} cases[] = {
		{ "develop", { "main", "develop" }, "develop" },
		{ "refs/heads/develop", { "main" }, "develop" },
		{ NULL, { "topic", "master", "main" }, "main" },
		{ NULL, { "topic", "master" }, "master" },
		{ NULL, { "topic", "mainline" }, "busiest" },
		{ NULL, { NULL }, "busiest" },
	};

	for (size_t i = 0; i < FG_LENGTH(cases); i++) {
		struct fg_map branches = { 0 };

		for (const char *const *branch = cases[i].branches; *branch; branch++)
			fg_map_adds(&branches, *branch);
		assert_string_equal(fg_mainline_choose(cases[i].configured, &branches, "busiest"),
				    cases[i].mainline);
		fg_map_release(&branches);
	}
}

TEST(main_and_master_match_only_while_the_mainline_is_unknown)
{
	assert_true(fg_mainline_matches(NULL, "main"));
	assert_true(fg_mainline_matches("", "master"));
	assert_false(fg_mainline_matches(NULL, "develop"));
	assert_false(fg_mainline_matches("", ""));
	assert_true(fg_mainline_matches("refs/heads/develop", "develop"));
	assert_false(fg_mainline_matches("develop", "main"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_setting_comes_before_main_and_main_before_master),
		cmocka_unit_test(main_and_master_match_only_while_the_mainline_is_unknown),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
