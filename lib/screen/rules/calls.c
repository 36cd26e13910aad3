#include "screen/rules/calls.h"

#include "io/files.h"
#include "judge/judge.h"
#include "screen/inputs/base_results.h"
#include "screen/rules/rate.h"

#include <stdlib.h>
#include <unistd.h>

/* The red tests whose call no run has settled, while the judge is asked about them. */
struct question {
	struct fg_screening *screening;
	struct fg_map keys;			    /* a cell, a tab and an id */
	FG_ARRAY(struct fg_screening_test *) tests; /* by number in `keys` */
};

/* Whether it is red only because nothing could be run to show it to be a flake. */
static bool may_be_old_flake(const struct fg_screen_test *test)
{
	for (size_t i = 0; i < test->flags.count; i++)
		if (!FG_EQUALS_ANY(test->flags.items[i], "too_many", "not_run", "never_quarantine",
				   "other_cell", "order_unchecked"))
			return false;
	return !test->reruns.runs || test->reruns.passes;
}

/* The judge sees neither the change nor the reruns, and both say more than history does. */
static bool is_credible(struct fg_screening *screening, const struct fg_screening_test *test,
			enum fg_call call)
{
	struct fg_impact_link link = fg_impact_of_failure(&screening->impact, test->outcome);
	bool touched = link.why;

	free(link.why);
	if (call == FG_CALL_NEW)
		return test->screen.result == FG_SCREEN_FAILING && !test->differs_at_base;
	if (call == FG_CALL_BROKEN)
		return !link.own_file && !test->differs_at_base && !test->may_undo_fix;
	if (call == FG_CALL_OUTAGE)
		return !touched && !test->passes_at_base_now;
	return !touched && may_be_old_flake(&test->screen);
}

/* A flaky test that the mainline has stopped passing is red for that streak, not for a flake. */
static enum fg_call call_of(const struct fg_screening *screening,
			    const struct fg_screening_test *test,
			    const struct fg_failure_record *record)
{
	if (record->call != FG_CALL_FLAKE ||
	    !fg_text_list_has(test->screen.flags, "failing_streak"))
		return record->call;
	long failing = fg_base_results_find(&screening->past, test->outcome, screening->change.base)
			       .failing;

	return failing + 1 >= screening->settings.max_streak ? FG_CALL_BROKEN : FG_CALL_FLAKE;
}

static void take_call(void *context, const struct fg_failure_record *record)
{
	struct question *question = context;
	struct fg_screening *screening = question->screening;
	uint32_t number = fg_map_findf(&question->keys, "%s\t%s", record->cell, record->test);

	if (number >= question->tests.count)
		return;
	struct fg_screening_test *test = question->tests.items[number];
	struct fg_screen_test *screen = &test->screen;
	enum fg_call call = call_of(screening, test, record);

	/* An earlier attempt may have failed in another way. */
	if (record->attempt != test->outcome->failure->attempt || screen->call != FG_CALL_NEW ||
	    !is_credible(screening, test, call))
		return;
	screen->call = call;
	screen->has_chance_new = true;
	screen->chance_new = record->chance_new;
	if (record->has_first_bad)
		screen->first_bad = fg_arena_strdup(&screening->arena, record->first_bad.commit);
	if (record->has_last_good)
		screen->last_good = fg_arena_strdup(&screening->arena, record->last_good.commit);
	if (call == record->call)
		fg_screening_add_why(screening, test, "%s", record->why);
}

static void ignore_summary(void *context, const struct fg_run_summary *summary)
{
	(void)context, (void)summary;
}

/* The rows may have come through a pipe, so they are written out again. The caller removes them. */
static char *save_rows(const struct fg_run_results *run)
{
	struct fg_buf table = { 0 };

	fg_table_header(&table, fg_renamed_columns);
	fg_buf_add(&table, run->rows.data, run->rows.length);
	char *path = fg_temporary_file(&table);

	fg_buf_release(&table);
	return path;
}

static void ask_judge(struct question *question)
{
	struct fg_screening *screening = question->screening;
	const fg_strings *histories = screening->histories;
	char *rows = save_rows(&screening->run);
	FG_ARRAY(const char *) files = { 0 };

	for (size_t i = 0; i < histories->count; i++)
		FG_PUSH(files, histories->items[i]);
	FG_PUSH(files, rows);
	FG_PUSH(files, NULL);
	fg_judge(&(struct fg_judge_input){ .store = histories->count ? NULL
								     : screening->settings.store,
					   .files = files.items,
					   .run = screening->run.job[FG_COL_RUN],
					   .branch = screening->settings.branch },
		 &(struct fg_judge_output){
			 .context = question, .failure = take_call, .summary = ignore_summary });
	unlink(rows);
	free(rows);
	free((void *)files.items);
}

/* The judge reads the history again, so that must be in files, and none that the change edits. */
static bool can_ask(const struct fg_screening *screening)
{
	for (size_t i = 0; i < screening->histories->count; i++)
		if (!fg_is_file(screening->histories->items[i]))
			return false;
	return screening->past.known && !screening->past.distrusted &&
	       fg_map_count(&screening->run.runs) == 1 && *screening->run.job[FG_COL_RUN];
}

static void call_by_history(struct fg_screening *screening)
{
	struct question question = { .screening = screening };

	for (size_t i = 0; i < screening->tests.count; i++) {
		struct fg_screening_test *test = &screening->tests.items[i];

		if (!test->screen.red || test->screen.shown)
			continue;
		fg_map_addf(&question.keys, "%s\t%s", test->outcome->cell, test->outcome->test);
		FG_PUSH(question.tests, test);
	}
	if (question.tests.count && can_ask(screening))
		ask_judge(&question);
	free((void *)question.tests.items);
	fg_map_release(&question.keys);
}

static void describe_flake(struct fg_screening *screening, struct fg_screening_test *test)
{
	const struct fg_run_outcome *outcome = test->outcome;
	struct fg_screen_test *screen = &test->screen;
	char *file = fg_impact_test_file(&screening->impact, outcome->test, outcome->file);

	screen->rate = fg_rate_known(
		screening, outcome,
		fg_quarantine_match(&screening->policy.list, outcome->test, outcome->cell, NULL));
	screen->ticket = *screen->issue ? screen->issue
					: fg_tracking_ticket(&screening->tracking, outcome->test);
	screen->owners = fg_tracking_owners(&screening->tracking, file, &screening->arena);
	free(file);
}

void fg_calls_make(struct fg_screening *screening)
{
	call_by_history(screening);
	for (size_t i = 0; i < screening->tests.count; i++) {
		struct fg_screening_test *test = &screening->tests.items[i];

		if (!test->screen.red && !test->screen.shown)
			test->screen.call = FG_CALL_FLAKE;
		if (test->screen.call == FG_CALL_FLAKE)
			describe_flake(screening, test);
	}
}
