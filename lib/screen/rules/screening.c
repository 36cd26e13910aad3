#include "screen/rules/screening.h"

#include "render/text/sanitize.h"

#include <stdlib.h>
#include <string.h>

static const struct {
	const char *name;
	bool final; /* false if the failed tests may have caused it, so that a rerun can clear it */
} problem_kinds[] = {
	[FG_PROBLEM_NO_RESULTS] = { "no_results", true },
	[FG_PROBLEM_FEW_TESTS] = { "few_tests", false },
	[FG_PROBLEM_CUT_SHORT] = { "cut_short", false },
	[FG_PROBLEM_NO_BASE] = { "no_base", true },
	[FG_PROBLEM_NO_HISTORY] = { "no_history", true },
	[FG_PROBLEM_LOAD_ERROR] = { "load_error", true },
	[FG_PROBLEM_UNEXPLAINED_STATUS] = { "unexplained_status", false },
	[FG_PROBLEM_SECOND_FAULT] = { "second_fault", true },
	[FG_PROBLEM_UNACCOUNTED] = { "unaccounted", true },
	[FG_PROBLEM_SEVERAL_RUNS] = { "several_runs", true },
	[FG_PROBLEM_INCOMPLETE] = { "incomplete", false },
};

void fg_screening_add_problem(struct fg_screening *screening, enum fg_problem_kind kind,
			      const char *format, ...)
{
	struct fg_buf text = { 0 };

	FG_BUF_ADD_VARARGS(&text, format);
	struct fg_screen_problem problem = { problem_kinds[kind].name,
					     fg_screening_sanitize(screening, fg_buf_text(&text),
								   FG_MAX_PHRASE) };

	FG_LIST_ADD(&screening->arena, screening->summary.problems, problem);
	screening->has_final_problem |= problem_kinds[kind].final;
	fg_buf_release(&text);
}

void fg_screening_add_why(struct fg_screening *screening, struct fg_screening_test *test,
			  const char *format, ...)
{
	struct fg_buf why = { 0 };

	fg_buf_addf(&why, "%s ", test->screen.why);
	FG_BUF_ADD_VARARGS(&why, format);
	test->screen.why = fg_screening_sanitize(screening, why.data, FG_MAX_TRACEBACK);
	fg_buf_release(&why);
}

const char *fg_screening_mainline(const struct fg_screening *screening)
{
	const char *named = screening->past.history.window.branch;

	if (screening->mainline)
		return screening->mainline;
	return screening->past.has_mainline && named && *named && !strpbrk(named, "*?, ")
		       ? named
		       : "the base branch";
}

const char *fg_screening_sanitize(struct fg_screening *screening, const char *text, size_t limit)
{
	char *redacted = fg_sanitize(text, limit);
	struct fg_buf valid = { 0 };

	fg_buf_add_utf8(&valid, redacted, strlen(redacted));
	const char *copy = fg_arena_strdup(&screening->arena, fg_buf_text(&valid));

	fg_buf_release(&valid);
	free(redacted);
	return copy;
}

bool fg_screening_has_red(const struct fg_screening *screening)
{
	for (size_t i = 0; i < screening->tests.count; i++)
		if (screening->tests.items[i].screen.red)
			return true;
	return false;
}

bool fg_screening_may_rerun_suite(const struct fg_screening *screening)
{
	return screening->suite_run && !screening->suite_run->no_reruns &&
	       screening->settings.max_reruns;
}

struct fg_screen_job fg_screening_job(const struct fg_screening *screening, const char *cell)
{
	char *const *job = screening->run.job;
	const char *suite = screening->suite ? screening->suite : job[FG_COL_WORKFLOW];

	return (struct fg_screen_job){
		.suite = *suite ? suite : "default",
		.repo = job[FG_COL_REPO],
		.workflow = job[FG_COL_WORKFLOW],
		.run = job[FG_COL_RUN],
		.event = job[FG_COL_EVENT],
		.branch = job[FG_COL_BRANCH],
		.commit = job[FG_COL_COMMIT],
		.url = job[FG_COL_URL],
		.cell = cell,
		.attempt = FG_MAX(screening->run.attempt, 1),
		.fork = screening->run.fork,
	};
}

void fg_screening_release(struct fg_screening *screening)
{
	free(screening->tests.items);
	fg_arena_release(&screening->arena);
	fg_launcher_release(&screening->settings.launcher);
	fg_tracking_release(&screening->tracking);
	fg_impact_release(&screening->impact);
	fg_history_release(&screening->past.history);
	fg_screen_policy_release(&screening->policy);
	fg_changeset_release(&screening->change);
	fg_run_results_release(&screening->run);
}
