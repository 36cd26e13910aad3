#include "unit.h"

#include "services/github/actions/artifact_match.h"
#include "services/github/actions/names.h"
#include "services/github/actions/parse.h"

#include <stdlib.h>
#include <string.h>

TEST(a_cell_is_named_from_its_job)
{
	static const char *const cases[][2] = {
		{ "test (windows-latest, 3.12, not ci1)", "windows-latest-3.12-notci1" },
		{ "ci / unit (Linux, not slow)", "ci-unit-Linux-notslow" },
		{ "Tests (Python 3.12 on Linux)", "Python-3.12-on-Linux" },
		{ "call (mac) / run", "call-run-mac" },
		{ "test (linux, a long val...", "linux-alongval..." },
		{ "Browser tests", "Browser-tests" },
		{ "test", "test" },
		{ "()", "job" },
	};

	for (size_t i = 0; i < FG_LENGTH(cases); i++) {
		struct fg_github_job_name name;

		fg_github_job_name_parse(&name, cases[i][0]);
		assert_string_equal(name.cell, cases[i][1]);
		fg_github_job_name_release(&name);
	}
}

/* Jobs all start at 0 and the Nth ends at 1000 + 100 N. Returns the uploader's number, or -1. */
static long uploader(const char *const *titles, const char *name, fg_time created)
{
	cJSON *jobs = cJSON_CreateArray(), *artifacts = cJSON_CreateArray();
	cJSON *artifact = fg_json_set_object(artifacts, NULL);
	struct fg_ci_run run = { .attempt = 1 };
	struct fg_arena arena = { 0 };
	const fg_strings none = { 0 };

	for (long i = 0; titles[i]; i++) {
		cJSON *job = fg_json_set_object(jobs, NULL);

		fg_json_set_count(job, "id", 101923532058 + i);
		fg_json_set_text(job, "name", titles[i]);
		fg_json_set_text(job, "conclusion", "success");
		fg_json_set_time(job, "started_at", 0);
		fg_json_set_time(job, "completed_at", 1000 + 100 * i);
	}
	fg_json_set_count(artifact, "id", 1);
	fg_json_set_text(artifact, "name", name);
	fg_json_set_time(artifact, "created_at", created);
	fg_github_parse_jobs(jobs, &run.jobs, &arena);
	fg_github_parse_artifacts(artifacts, &run.artifacts, &arena);
	fg_github_match_artifacts(&run, &none, &none, &arena);

	const struct fg_ci_job *job = run.artifacts.items[0].job;
	long number = job ? job - run.jobs.items : -1;

	fg_arena_release(&arena);
	cJSON_Delete(jobs);
	cJSON_Delete(artifacts);
	return number;
}

#define JOBS(...) ((const char *const[]){ __VA_ARGS__, NULL })

TEST(an_artifact_finds_its_job)
{
	assert_int_equal(uploader(JOBS("test (a, ci1)", "test (a, not ci1)"), "a-notci1", 990), 1);
	assert_int_equal(uploader(JOBS("test (a, not ci1)", "test (a, ci1)"), "a-ci1", 990), 1);
	assert_int_equal(uploader(JOBS("test (3.1)", "test (3.10)"), "junit-py310", 990), 1);
	assert_int_equal(uploader(JOBS("test (3.12, 3)", "test (3.12, 2)"), "3.12-2", 990), 1);
	assert_int_equal(uploader(JOBS("shard (1)", "shard (2)"), "try-1-shard-2", 990), 1);
	assert_int_equal(uploader(JOBS("t (macos-latest)", "t (windows-latest)"), "Windows", 990),
			 1);
	assert_int_equal(uploader(JOBS("test", "e2e"), "e2e-test-results", 990), 1);
	assert_int_equal(uploader(JOBS("linux", "mac"), "linux-101923532059", 990), 1);
	assert_int_equal(uploader(JOBS("lint", "check", "docs"), "junit", 1095), 1);
	assert_int_equal(uploader(JOBS("test (a)", "test (b)"), "junit-a", 5000), 0);
	assert_int_equal(uploader(JOBS("test (a)", "test (b)"), "artifact", 5000), -1);
}

TEST(any_name_is_a_cell)
{
	static const char *const pieces[] = { "(", ")", ",", " ", "/", ".",
					      "-", "a", "B", "7", "é", "test" };
	uint64_t seed = 1;

	for (int round = 0; round < 2000; round++) {
		struct fg_buf text = { 0 };
		struct fg_github_job_name name;
		fg_strings tokens = { 0 };

		for (uint32_t left = random_below(&seed, round % 10 ? 12 : 400); left; left--)
			fg_buf_adds(&text, pieces[random_below(&seed, FG_LENGTH(pieces))]);
		fg_github_job_name_parse(&name, fg_buf_text(&text));
		assert_true(*name.cell && !strpbrk(name.cell, " ,()"));
		fg_github_artifact_tokens(&tokens, fg_buf_text(&text));
		assert_in_range(fg_github_name_match(&name, &tokens).missing, 0, name.words.count);
		fg_strings_release(&tokens);
		fg_github_job_name_release(&name);
		fg_buf_release(&text);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_cell_is_named_from_its_job),
		cmocka_unit_test(an_artifact_finds_its_job),
		cmocka_unit_test(any_name_is_a_cell),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
