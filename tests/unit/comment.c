/* What the comment on a pull request says, and that no text from a test can take it over. */
#include "unit.h"

#include "render/comment/comment.h"

#include <stdlib.h>
#include <string.h>

struct example {
	struct fg_change_record change;
	struct fg_change_run run;
	fg_failure_records failures;
	struct fg_findings findings;
	struct fg_buf text;
	struct fg_arena arena;
};

static void add_job(struct example *e, const char *cell, long attempt, char end)
{
	FG_LIST_ADD(&e->arena, e->run.jobs,
		    (struct fg_change_job){ .name = cell,
					    .cell = cell,
					    .url = "",
					    .attempt = attempt,
					    .green = end == 'G',
					    .red = strchr("RPI", end) != NULL,
					    .partial = end == 'P',
					    .ignored = end == 'I' });
}

static struct fg_failure_record *add_failure(struct example *e, const char *cell, long attempt,
					     const char *test, enum fg_call call)
{
	struct fg_failure_record failure;

	fg_schema_clear(&fg_failure_record_schema, &failure);
	failure.run = "1";
	failure.cell = cell;
	failure.attempt = attempt;
	failure.test = failure.signature = test;
	failure.call = call;
	FG_LIST_ADD(&e->arena, e->failures, failure);
	return &e->failures.items[e->failures.count - 1];
}

static const char *render(struct example *e, const char *conclusion, size_t limit)
{
	e->run.run = "1";
	e->run.name = e->run.url = "";
	e->run.conclusion = conclusion;
	e->change = (struct fg_change_record){ .head.commit = "0123456789abcdef",
					       .mainline = "main",
					       .runs = { &e->run, 1 } };
	e->findings = fg_findings_make(&e->change, e->failures, &e->arena);
	fg_comment_render(&e->text, &(struct fg_comment_content){ &e->findings, "run {}", { 0 } },
			  limit);
	return e->text.data;
}

static void release(struct example *e)
{
	fg_buf_release(&e->text);
	fg_arena_release(&e->arena);
}

/*
 * A job is its cell, its attempt and how it ended: Green, Red, Cancelled, red with a Partial
 * report, or red and Ignored. Each failure follows as a test ("-" for a log) and its call: new,
 * flake, broken, outage, or passed on a retry.
 */
static void add_jobs(struct example *e, const char *text)
{
	char *rest, *words = fg_arena_strdup(&e->arena, text);

	for (char *word = strtok_r(words, " ", &rest); word; word = strtok_r(NULL, " ", &rest)) {
		const char *cell = fg_arena_format(&e->arena, "%c", word[0]), *calls = "nfbop";

		add_job(e, cell, word[1] - '0', word[2]);
		for (const char *at = word + 3; *at; at += 3) {
			const char *test =
				at[1] == '-' ? "" : fg_arena_format(&e->arena, "%c", at[1]);
			enum fg_call call = at[2] == 'p'
						    ? FG_CALL_FLAKE
						    : (enum fg_call)(strchr(calls, at[2]) - calls);

			add_failure(e, cell, word[1] - '0', test, call)->passed_later =
				at[2] == 'p';
		}
	}
}

TEST(the_headline_and_the_answer_follow_the_latest_jobs)
{
	static const struct {
		const char *jobs, *conclusion, *headline;
		bool cleared, rerun;
	} cases[] = {
		{ "a1R,xn,yf,zb b1R,wf,vf,ub", "failure",
		  "1 new failure, 3 known flakes, 2 already broken on main", false, false },
		{ "a1R,xf b1R,xf", "failure", "1 known flake", true, true },
		{ "a1R,xf b1R,xn", "failure", "1 new failure", false, false },
		{ "a1R,xb", "failure", "1 already broken on main", true, false },
		{ "a1R,xf b1R", "failure", "1 red job not judged, 1 known flake", false, false },
		{ "a1P,xf", "failure", "1 red job not judged, 1 known flake", false, false },
		{ "a1R,xp", "failure", "1 red job not judged, 1 flake that passed when run again",
		  false, false },
		{ "a1R,xf a2R", "failure", "1 red job not judged, 1 known flake", false, false },
		{ "a1R,-o b1R,-o", "failure", "1 outage", false, true },
		{ "a1R,-n", "failure", "1 red job not judged", false, false },
		{ "a1R,xf b1I", "failure", "1 known flake, 1 other red job", false, true },
		{ "a1R,xf b1C", "failure", "1 known flake", false, true },
		{ "a1R,xf b1G,yn", "failure", "1 known flake", true, true },
		{ "a1R,xf", "", "1 known flake", false, false },
		{ "a1R,xn a2C", "cancelled", "1 new failure", false, false },
		{ "a1R,xn a2G", "success", "Passed, 1 flake that passed when run again", false,
		  false },
		{ "a1R,xf,yb a2G,yb", "success", "Passed, 1 flake that passed when run again",
		  false, false },
		{ "a1R,xn", "success", "Passed", false, false },
		{ "a1G", "", "No failures so far", false, false },
		{ "a1C", "cancelled", "No result", false, false },
		{ "", "startup_failure", "No result", false, false },
	};

	for (size_t i = 0; i < FG_LENGTH(cases); i++) {
		struct example e = { 0 };

		add_jobs(&e, cases[i].jobs);
		const char *text = render(&e, cases[i].conclusion, 65000);

		assert_string_equal(
			fg_arena_format(&e.arena, "%.*s", (int)strcspn(text, "\n") - 4, text + 4),
			cases[i].headline);
		assert_int_equal(strstr(text, "probably not the cause") != NULL, cases[i].cleared);
		assert_int_equal(fg_findings_nothing_new(&e.findings) && e.findings.transient.count,
				 cases[i].rerun);
		release(&e);
	}
}

TEST(a_thousand_tests_that_fail_alike_make_a_short_comment)
{
	struct example e = { 0 };

	add_job(&e, "a", 1, 'R');
	for (int i = 0; i < 1000; i++) {
		struct fg_failure_record *failure = add_failure(
			&e, "a", 1, fg_arena_format(&e.arena, "test_%d", i), FG_CALL_NEW);

		failure->signature = failure->message = "ImportError";
		failure->chance_new = 1;
	}
	const char *text = render(&e, "failure", 65000);

	assert_true(e.text.length < 800);
	assert_null(strstr(strstr(text, "ImportError") + 1, "ImportError"));
	assert_non_null(strstr(text, "run test_0\n"));
	assert_non_null(strstr(text, "over 99%"));
	assert_non_null(strstr(text, "- and 994 more\n"));
	release(&e);
}

static const char *awkward_text(struct example *e, uint64_t *seed)
{
	static const char *const pieces[] = {
		"@all",
		" ",
		"\n",
		"`",
		"```",
		"<img src=x>",
		"](",
		"![",
		"#1",
		"\xc3\xa9",
		"*",
		"\\",
		"-->",
		"\n::error::",
		(" ghp_"
		 "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8 "),
	};
	struct fg_buf text = { 0 };

	for (uint32_t count = 1 + random_below(seed, random_below(seed, 4) ? 8 : 400); count--;)
		fg_buf_adds(&text, pieces[random_below(seed, FG_LENGTH(pieces))]);
	const char *copy = fg_arena_strdup(&e->arena, text.data);

	fg_buf_release(&text);
	return copy;
}

/* What is left without code spans and fenced blocks. It fails if one is never closed. */
static char *prose_of(const char *text)
{
	struct fg_buf prose = { 0 };

	while (*text) {
		size_t opened = strspn(text, "`"), closed = 0;

		if (!opened)
			fg_buf_addc(&prose, *text++);
		for (text += opened; closed != opened; text += closed) {
			text = strchr(text, '`');
			assert_non_null(text);
			closed = strspn(text, "`");
		}
	}
	return fg_buf_take(&prose);
}

TEST(any_text_stays_text_and_the_comment_fits)
{
	for (uint64_t round = 0; round < 60; round++) {
		uint64_t seed = round;
		struct example e = { 0 };
		size_t limit = round % 2 ? 65000 : FG_COMMENT_MIN_LIMIT + random_below(&seed, 4000);

		for (int i = 0; i < 12; i++) {
			const char *cell = awkward_text(&e, &seed);

			add_job(&e, cell, 1, "RRRPIC"[random_below(&seed, 6)]);
			struct fg_failure_record *failure =
				add_failure(&e, cell, 1, awkward_text(&e, &seed),
					    random_below(&seed, FG_CALLS));

			failure->why = awkward_text(&e, &seed);
			failure->message = awkward_text(&e, &seed);
		}
		const char *text = render(&e, "failure", limit);
		char *prose = prose_of(text);

		assert_true(e.text.length <= limit);
		assert_true(fg_utf8_valid(text, e.text.length));
		assert_null(strstr(text, "a1B2c3D4"));
		assert_null(strstr(text, "\n::"));
		assert_null(strpbrk(prose + 3, "@#!\\"));
		assert_null(strstr(prose, "<img"));
		assert_true(fg_ends_with(prose, "</sub>\n"));
		assert_int_equal(strstr(prose, "Not judged") != NULL,
				 e.findings.unjudged.count > 0);
		free(prose);
		release(&e);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_headline_and_the_answer_follow_the_latest_jobs),
		cmocka_unit_test(a_thousand_tests_that_fail_alike_make_a_short_comment),
		cmocka_unit_test(any_text_stays_text_and_the_comment_fits),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
