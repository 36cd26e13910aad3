/* What lib/services/gitlab reads from GitLab's replies, and what it lets through to GitLab. */
#include "unit.h"

#include "git/codeowners.h"
#include "render/text/markdown.h"
#include "services/gitlab/api.h"
#include "services/gitlab/ci/parse.h"
#include "services/gitlab/text.h"
#include "tickets/marker.h"

#include <regex.h>
#include <stdlib.h>
#include <string.h>

#define JOINER "\xe2\x81\xa0"

/* The text has ' for each ". */
static cJSON *parse(const char *text)
{
	char *copy = fg_strdup(text);

	for (char *at = copy; (at = strchr(at, '\''));)
		*at = '"';
	cJSON *json = cJSON_Parse(copy);

	free(copy);
	assert_non_null(json);
	return json;
}

TEST(a_project_is_found_in_any_address_of_the_right_server)
{
	/* --repo, --api, and the project's URL or a part of the complaint. */
	static const char *const cases[][3] = {
		{ "a/b", "", "https://gitlab.com/api/v4/projects/a%2Fb" },
		{ "a/b/c.d", "https://h/api/v4/", "https://h/api/v4/projects/a%2Fb%2Fc.d" },
		{ "42", "", "https://gitlab.com/api/v4/projects/42" },
		{ "https://GitLab.com/a/b/c/-/pipelines/7?x=1", "", "v4/projects/a%2Fb%2Fc" },
		{ "git@gitlab.com:a/b.git", "", "v4/projects/a%2Fb" },
		{ "ssh://git@h:2222/a/b.git", "https://h/api/v4", "v4/projects/a%2Fb" },
		{ "https://h/lab/a/b/", "https://h/lab/api/v4", "v4/projects/a%2Fb" },
		{ "lab/a", "https://h/lab/api/v4", "v4/projects/lab%2Fa" },
		{ "https://h/a/b", "https://proxy/api/v4", "https://proxy/api/v4/projects/a%2Fb" },
		{ "https://me:secret@h/a/b", "", "give --api https://h/api/v4" },
		{ "git@h:a/b", "https://gitlab.com/api/v4", "give --api https://h/api/v4" },
		{ "https://gitlab.com@h/a/b", "", "names a project on h," },
		{ "shop", "", "expected GROUP/NAME" },
		{ "a//b", "", "expected GROUP/NAME" },
		{ "a/b c", "", "expected GROUP/NAME" },
		{ "", "", "expected GROUP/NAME" },
		{ "a/b", "http://h/api/v4", "plain http" },
	};

	for (size_t i = 0; i < FG_LENGTH(cases); i++) {
		struct fg_service_settings settings = { cases[i][1], cases[i][0], "--api", "--repo",
							.max_wait = 0 };
		struct fg_rest rest;
		char *problem = fg_gitlab_connect(&rest, &settings);
		const char *found = strstr(problem ? problem : rest.project_url, cases[i][2]);

		if (!found || (!problem && !fg_equal(found, cases[i][2])))
			fail_msg("%s: %s", cases[i][0], problem ? problem : rest.project_url);
		assert_true(!problem || !strstr(problem, "secret"));
		free(problem);
		fg_rest_close(&rest);
	}
}

TEST(a_pipeline_is_trusted_only_on_its_merge_requests_word)
{
	/* Ref, source, the merge request's project, and "event branch fork child". */
	static const char *const cases[][4] = {
		{ "main", "push", "", "push main 0 0" },
		{ "main", "parent_pipeline", "", "parent_pipeline main 0 1" },
		{ "refs/merge-requests/7/head", "merge_request_event", "1",
		  "pull_request topic 0 0" },
		{ "refs/merge-requests/7/merge", "merge_request_event", "2",
		  "pull_request topic 1 0" },
		{ "refs/merge-requests/7/head", "parent_pipeline", "2", "pull_request topic 1 1" },
		{ "refs/merge-requests/7/head", "merge_request_event", "",
		  "pull_request topic 1 0" },
		{ "refs/merge-requests/7/train", "merge_request_event", "1",
		  "merge_train merge-train/main/pr-7 0 0" },
		{ "refs/merge-requests/7/train", "merge_request_event", "2",
		  "merge_train merge-train/main/pr-7 1 0" },
	};
	struct fg_arena arena = { 0 };

	for (size_t i = 0; i < FG_LENGTH(cases); i++) {
		struct fg_gitlab_pipeline pipeline = fg_gitlab_parse_pipeline(NULL, &arena);

		pipeline.ref = cases[i][0];
		pipeline.source = cases[i][1];
		pipeline.merge_request.source_project = cases[i][2];
		pipeline.merge_request.source_branch = "topic";
		pipeline.merge_request.target_branch = "main";
		struct fg_ci_run run = fg_gitlab_run_of(&pipeline, "1", "https://h/a/b", &arena);

		assert_string_equal(fg_arena_format(&arena, "%s %s %d %d", run.event, run.branch,
						    run.from_fork, run.child),
				    cases[i][3]);
	}
	fg_arena_release(&arena);
}

#define RAN "'started_at':'2026-03-01T10:00:00.250+02:00'"

TEST(tries_are_numbered_by_id_and_told_apart_by_how_they_ended)
{
	cJSON *items = parse(
		"[{'id':12345678905,'name':'a','status':'success'," RAN
		",'artifacts_file':{'size':9}},"
		"{'id':12345678905,'name':'a','status':'success'," RAN "},"
		"{'id':3,'name':'a','status':'failed'," RAN ",'artifacts_expire_at':'2026-03-02'},"
		"{'id':2,'name':'a','status':'canceled','started_at':null},"
		"{'id':4,'name':'b','status':'failed'," RAN
		",'failure_reason':'job_execution_timeout',"
		"'allow_failure':true},"
		"{'id':5,'name':'c','status':'failed'," RAN
		",'failure_reason':'runner_system_failure',"
		"'allow_failure':true,'artifacts':[{'file_type':'junit'}]},"
		"{'id':6,'name':'d','status':'failed','created_at':'2026-03-01T10:00:00Z'},"
		"{'id':7,'name':'e','status':'canceled'," RAN "},"
		"{'id':8,'name':'f','status':'manual'},{'id':9,'name':'g','status':'pending'},null]");
	struct fg_arena arena = { 0 };
	struct fg_gitlab_jobs read = fg_gitlab_parse_jobs(items, &arena);
	struct fg_buf found = { 0 };

	for (size_t i = 0; i < read.jobs.count; i++)
		fg_buf_addf(&found, "%s%ld=%s ", read.jobs.items[i].name,
			    read.jobs.items[i].attempt, read.jobs.items[i].conclusion);
	assert_string_equal(found.data, "a2=failure b1=timed_out c1=failure d1=startup_failure "
					"e1=cancelled a3=success ");
	assert_string_equal(fg_time_text(read.jobs.items[0].started).text, "2026-03-01T08:00:00Z");
	assert_true(read.attempt == 3 && read.has_red_job && read.has_blocking_job);
	assert_true(read.unfinished.count == 1 && read.artifacts.count == 2);
	assert_int_equal(read.artifacts.items[0].download.state, FG_CI_UNAVAILABLE);
	assert_string_equal(read.artifacts.items[1].id.text, "12345678905");
	assert_string_equal(read.report_only, "c");

	static const char *const groups[][2] = { { "unit 2/8", "unit" },
						 { "e2e: [a, b/1]", "e2e" },
						 { "py 3", "py 3" },
						 { "1/2", "1/2" } };

	for (size_t i = 0; i < FG_LENGTH(groups); i++)
		assert_string_equal(fg_gitlab_job_group(groups[i][0], &arena), groups[i][1]);
	fg_buf_release(&found);
	fg_arena_release(&arena);
	cJSON_Delete(items);
}

#define AT "2026-03-01T10:00:00.123456Z "

TEST(the_pieces_of_a_line_are_joined_within_their_stream)
{
	struct fg_buf log = { 0 };

	fg_gitlab_join_log(&log);
	fg_buf_adds(&log, AT "01O+a\n" AT "01O+b\n" AT "01O+\n" AT "01E+c\nplain\n" AT "01O d\n" AT
			     "01O+e");
	fg_gitlab_join_log(&log);
	assert_string_equal(log.data, AT "01O+ab\n" AT "01E+c\nplain\n" AT "01O de");
	fg_buf_release(&log);
}

TEST(each_section_of_codeowners_names_its_own)
{
	static const char *const cases[][3] = {
		{ "* @a\n[Docs] @b\n*.py\n^[Db][2] @c\n*.py @d", "x/y.py", "@a @b @d " },
		{ "[My Docs]\n*.py @a\n[Other]\n*.go @c\n[my docs]\nx/ @b", "x/y.py", "@b " },
		{ "* @a\n!*.py\ny.py @b\n[Other]\n* @c @@developer", "y.py", "@c " },
		{ "x/y.py @a", "w/x/y.py", "@a " },
		{ "/x/y.py @a", "w/x/y.py", "" },
	};

	for (size_t i = 0; i < FG_LENGTH(cases); i++) {
		fg_strings owners = { 0 };
		struct fg_buf found = { 0 };

		fg_codeowners_find(cases[i][0], FG_CODEOWNERS_GITLAB, cases[i][1], &owners);
		for (size_t j = 0; j < owners.count; j++)
			fg_buf_addf(&found, "%s ", owners.items[j]);
		assert_string_equal(fg_buf_text(&found), cases[i][2]);
		fg_buf_release(&found);
		fg_strings_release(&owners);
	}
}

static void expect(char *found, const char *expected)
{
	assert_string_equal(found, expected);
	free(found);
}

TEST(guards_change_no_more_than_they_must)
{
	expect(fg_gitlab_guard_body("/a\r\n\r/b c/d\n /e\n"), " /a\n /b c/d\n /e");
	expect(fg_gitlab_guard_closing("Closes #5\nfixes #6, fixes it", "x\r\nCloses #5\r\n"),
	       "Closes #5\nfixes" JOINER " #6, fixes it");
	expect(fg_gitlab_guard_title("Flaky: a::b[x-1] is 5% & !7"),
	       "Flaky: a::b[x-1] is 5% & !" JOINER "7");
}

static void add_hostile_text(struct fg_buf *out, uint64_t *seed)
{
	static const char *const pieces[] = {
		"\n",
		"\n",
		"\r",
		"\r\n",
		" ",
		" ",
		"```",
		"\n```\n",
		"`",
		"~~~",
		">>>",
		"/close",
		"/",
		"/Merge",
		"@all",
		"#1",
		"!1",
		"&1",
		"%1",
		"GL-1",
		"a/b#1",
		"Fixes ",
		"closes: ",
		"issue ",
		"-->",
		"<b>",
		"\x1b[0K",
		"\xc3\xa9",
		"[skip ci]",
		"[issue:1]",
		"https://h/a/b/-/issues/1",
	};

	for (uint32_t count = 1 + random_below(seed, 40); count--;)
		fg_buf_adds(out, pieces[random_below(seed, FG_LENGTH(pieces))]);
}

/* Removes code, in which GitLab looks for no mention or reference. `text` is one line of prose. */
static void cut_code(char *text)
{
	for (char *open; (open = strchr(text, '`'));) {
		size_t fence = strspn(open, "`");
		char *close = open + fence;

		while ((close = strchr(close, '`')) && strspn(close, "`") != fence)
			close += strspn(close, "`");
		assert_non_null(close);
		memset(open, ' ', (size_t)(close - open) + fence);
	}
}

static void refuse_match(const regex_t *pattern, const char *text)
{
	if (!regexec(pattern, text, 0, NULL, 0))
		fail_msg("GitLab would act on: %s", text);
}

/* A line can be a command, under any version's matcher, only if it starts with a slash. */
TEST(no_text_commands_closes_or_refers_and_a_second_pass_changes_nothing)
{
	regex_t command, closing, reference, skip;
	uint64_t seed = 19;

	assert_false(regcomp(&command, "^\r*/", REG_EXTENDED | REG_NEWLINE));
	assert_false(regcomp(
		&closing, "(fixes|closes):? +(issues? +)?([a-z/]*#[0-9]|GL-[0-9]|\\[issue:|https:)",
		REG_EXTENDED | REG_ICASE));
	assert_false(regcomp(&reference, "[@#!&%][a-z0-9]|GL-[0-9]|\\[issue:|://", REG_EXTENDED));
	assert_false(regcomp(&skip, "\\[skip ci]", REG_EXTENDED));
	for (int round = 0; round < 2000; round++) {
		struct fg_marker marker = fg_marker_new(FG_TICKET_QUARANTINE), read = marker;
		struct fg_buf text = { 0 }, prose = { 0 }, evidence = { 0 }, body = { 0 };
		struct fg_arena arena = { 0 };

		add_hostile_text(&text, &seed);
		FG_LIST_ADD(&arena, marker.tests, text.data);
		fg_md_text(&prose, text.data);
		fg_buf_addf(&evidence, "%s\n\n", fg_buf_text(&prose));
		fg_md_block(&evidence, text.data);
		fg_marker_write(&body, "", &marker, evidence.data);
		fg_buf_adds(&body, text.data);
		char *note = fg_gitlab_guard_body(body.data),
		     *title = fg_gitlab_guard_title(text.data);
		char *description = fg_gitlab_guard_closing(note, "");

		refuse_match(&command, note);
		refuse_match(&command, description);
		refuse_match(&closing, description);
		refuse_match(&reference, title);
		refuse_match(&skip, title);
		assert_true(strlen(title) <= 255 && fg_utf8_valid(title, strlen(title)));
		if (prose.length) {
			cut_code(prose.data);
			refuse_match(&reference, prose.data);
		}
		expect(fg_gitlab_guard_body(note), note);
		expect(fg_gitlab_guard_body(description), description);
		expect(fg_gitlab_guard_closing(description, ""), description);
		assert_int_equal(fg_marker_read(&marker, body.data, &arena), FG_MARKER_VERSION);
		assert_int_equal(fg_marker_read(&read, description, &arena), FG_MARKER_VERSION);
		assert_string_equal(read.tests.items[0],
				    marker.tests.items[marker.tests.count - 1]);
		free(note);
		free(title);
		free(description);
		fg_buf_release(&text);
		fg_buf_release(&prose);
		fg_buf_release(&evidence);
		fg_buf_release(&body);
		fg_arena_release(&arena);
	}
	regfree(&command);
	regfree(&closing);
	regfree(&reference);
	regfree(&skip);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_project_is_found_in_any_address_of_the_right_server),
		cmocka_unit_test(a_pipeline_is_trusted_only_on_its_merge_requests_word),
		cmocka_unit_test(tries_are_numbered_by_id_and_told_apart_by_how_they_ended),
		cmocka_unit_test(the_pieces_of_a_line_are_joined_within_their_stream),
		cmocka_unit_test(each_section_of_codeowners_names_its_own),
		cmocka_unit_test(guards_change_no_more_than_they_must),
		cmocka_unit_test(
			no_text_commands_closes_or_refers_and_a_second_pass_changes_nothing),
	};

	unsetenv("GITLAB_TOKEN");
	unsetenv("GITLAB_HOST");
	unsetenv("CI_API_V4_URL");
	return cmocka_run_group_tests(tests, NULL, NULL);
}
