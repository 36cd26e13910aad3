#include "unit.h"

#include "records/mainline.h"

TEST(runs_are_told_apart)
{
	static const struct {
		const char *mainlines, *event, *branch;
		enum fg_run_kind kind;
	} cases[] = {
		{ NULL, "push", "master", FG_RUN_MAINLINE },
		{ "", "", "", FG_RUN_MAINLINE },
		{ "refs/heads/trunk", "push", "trunk", FG_RUN_MAINLINE },
		{ "trunk", "push", "main", FG_RUN_BRANCH },
		{ "main, release/*", "push", "release/1.2", FG_RUN_MAINLINE },
		{ "main release/*", "push", "releases", FG_RUN_BRANCH },
		{ "a,b", "push", "a,b", FG_RUN_MAINLINE },
		{ "main", "pull_request", "main", FG_RUN_CHANGE },
		{ "main", "pull_request_target", "", FG_RUN_CHANGE },
		{ "main", "merge_request_event", "main", FG_RUN_CHANGE },
		{ "main", "workflow_run", "main", FG_RUN_CHANGE },
		{ "main", "issue_comment", "", FG_RUN_CHANGE },
		{ "*", "", "refs/pull/7/merge", FG_RUN_CHANGE },
		{ "main", "merge_group", "gh-readonly-queue/main/pr-7-abc", FG_RUN_QUEUE },
		{ "main", "push", "gh-readonly-queue/main/pr-7-abc", FG_RUN_QUEUE },
		{ "main", "pull_request", "gh-readonly-queue/main/pr-7-abc", FG_RUN_CHANGE },
		{ "main", "merge_group", "gh-readonly-queue/next/pr-7-abc", FG_RUN_BRANCH },
		{ "a/pr-1", "merge_group", "gh-readonly-queue/a/pr-1/pr-7-abc", FG_RUN_QUEUE },
		{ "main", "merge_group", "main", FG_RUN_QUEUE },
		{ "main", "merge_train", "merge-train/main/pr-7", FG_RUN_QUEUE },
		{ "main", "merge_request_event", "refs/merge-requests/7/train", FG_RUN_QUEUE },
		{ "main", "push", "gh-readonly-queue/", FG_RUN_BRANCH },
	};

	for (size_t i = 0; i < FG_LENGTH(cases); i++)
		if (fg_run_kind_of(cases[i].mainlines, cases[i].event, cases[i].branch) !=
		    cases[i].kind)
			fail_msg("%s on %s", cases[i].event, cases[i].branch);
}

TEST(a_name_gives_its_pull_request)
{
	assert_int_equal(fg_branch_pull_request("gh-readonly-queue/a/pr-1/pr-72-9bc"), 72);
	assert_int_equal(fg_branch_pull_request("72/merge"), 72);
	assert_int_equal(fg_branch_pull_request("PR-72"), 72);
	assert_int_equal(fg_branch_pull_request("PR-72-notes"), 0);
	assert_int_equal(fg_branch_pull_request("2026/fixes"), 0);
}

TEST(the_mainline_is_chosen_from_the_runs)
{
	static const struct {
		struct {
			const char *event, *branch;
			int count;
		} runs[2];
		const char *chosen;
	} cases[] = {
		{ { { "push", "topic", 9 }, { "push", "master", 1 } }, "master" },
		{ { { "push", "master", 9 }, { "push", "main", 1 } }, "main" },
		{ { { "push", "trunk", 3 }, { "pull_request", "main", 90 } }, "trunk" },
		{ { { "push", "topic", 9 }, { "", "gh-readonly-queue/dev/pr-1-a", 1 } }, "dev" },
		{ { { "push", "topic", 1 }, { "pull_request", "other", 90 } }, "" },
		{ { { "push", "topic", 9 }, { "pull_request", "topic", 9 } }, "" },
	};

	for (size_t i = 0; i < FG_LENGTH(cases); i++) {
		struct fg_mainline_vote vote = { 0 };

		for (size_t k = 0; k < FG_LENGTH(cases[i].runs); k++)
			for (int n = 0; n < cases[i].runs[k].count; n++)
				fg_mainline_vote_add(&vote, cases[i].runs[k].event,
						     cases[i].runs[k].branch);
		assert_string_equal(fg_mainline_vote_result(&vote, NULL), cases[i].chosen);
		assert_string_equal(fg_mainline_vote_result(&vote, "default"),
				    i < 2 ? cases[i].chosen : "default");
		fg_mainline_vote_release(&vote);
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
		cmocka_unit_test(runs_are_told_apart),
		cmocka_unit_test(a_name_gives_its_pull_request),
		cmocka_unit_test(the_mainline_is_chosen_from_the_runs),
		cmocka_unit_test(main_and_master_match_only_while_the_mainline_is_unknown),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
