#include "judge/judge.h"

#include "io/files.h"
#include "judge/baseline.h"
#include "judge/call.h"
#include "judge/input.h"
#include "judge/learn.h"
#include "store/layout.h"

#include <stdlib.h>
#include <string.h>

/* A run can be learnt from once its jobs have ended: its first attempts, and then any others. */
struct lesson {
	fg_time time;
	uint32_t run;
	bool later_attempts;
};

typedef FG_ARRAY(struct lesson) lessons;

static int compare_lessons(const void *left, const void *right)
{
	const struct lesson *a = left, *b = right;

	if (a->time != b->time)
		return FG_COMPARE(a->time, b->time);
	return a->run != b->run ? FG_COMPARE(a->run, b->run)
				: FG_COMPARE(a->later_attempts, b->later_attempts);
}

static lessons list_lessons(const struct fg_view *view, uint32_t from)
{
	const struct fg_history *history = view->run.history;
	lessons list = { 0 };

	for (uint32_t run = from; run < history->runs.count; run++) {
		struct lesson first = { history->runs.items[run].time, run, false }, later = first;

		for (size_t rank = view->run.rank_starts[run];
		     rank < view->run.rank_starts[run + 1]; rank++) {
			const struct fg_job *job = fg_history_ranked_job(history, rank);

			later.time = FG_MAX(later.time, job->time);
			later.later_attempts |= job->attempt > 1;
			if (job->attempt <= 1)
				first.time = FG_MAX(first.time, job->time);
		}
		FG_PUSH(list, first);
		if (later.later_attempts)
			FG_PUSH(list, later);
	}
	FG_SORT(list, compare_lessons);
	return list;
}

/* Learns from `*next` on all that was known when that run began; FG_NONE learns the rest. */
static void learn_before(struct fg_view *view, const lessons *list, size_t *next, uint32_t run)
{
	for (; *next < list->count; ++*next) {
		const struct lesson *lesson = &list->items[*next];

		if (run != FG_NONE &&
		    compare_lessons(lesson,
				    &(struct lesson){ view->run.history->runs.items[run].time, run,
						      false }) >= 0)
			return;
		if (view->loaded != lesson->run)
			fg_view_load(view, lesson->run);
		(lesson->later_attempts ? fg_learn_later_attempts : fg_learn_run)(view);
		view->loaded = FG_NONE;
	}
}

/* A store adds a suffix to an id that its CI system has used before. */
static bool has_id(const struct fg_run *run, const char *id)
{
	const char *own = run->first->text[FG_COL_RUN];

	return fg_starts_with(own, id) &&
	       (!own[strlen(id)] || fg_starts_with(own + strlen(id), FG_REUSED_RUN));
}

/* The memory has learnt the runs before `from`. */
static long judge_runs(struct fg_memory *memory, struct fg_history *history,
		       const struct fg_judge_logs *logs, uint32_t from, const char *id,
		       const struct fg_judge_output *output)
{
	struct fg_view view = fg_view_new(memory, history, from);
	lessons list = list_lessons(&view, from);
	size_t next = 0;
	long judged = 0;

	for (uint32_t run = from; run < history->runs.count; run++) {
		if (id && !has_id(&history->runs.items[run], id))
			continue;
		learn_before(&view, &list, &next, run);
		fg_view_load(&view, run);
		fg_call_run(&view, logs, output);
		judged++;
	}
	free(list.items);
	fg_view_release(&view);
	return judged;
}

static void start_memory(struct fg_memory *memory, const struct fg_history *history)
{
	fg_memory_start(memory);
	memory->mainlines = fg_arena_strdup(&memory->arena, history->window.branch);
}

static long judge_from_start(struct fg_history *arranged, const struct fg_judge_logs *logs,
			     const char *run, const struct fg_judge_output *output)
{
	struct fg_memory memory = { 0 };

	start_memory(&memory, arranged);
	long judged = judge_runs(&memory, arranged, logs, 0, run, output);

	fg_memory_release(&memory);
	return judged;
}

long fg_judge_history(struct fg_history *arranged, const char *run,
		      const struct fg_judge_output *output)
{
	return judge_from_start(arranged, &(struct fg_judge_logs){ 0 }, run, output);
}

void fg_judge_write_baseline(struct fg_history *arranged, const char *folder)
{
	struct fg_memory memory = { 0 };
	size_t next = 0;

	start_memory(&memory, arranged);
	struct fg_view view = fg_view_new(&memory, arranged, arranged->first_run);
	lessons list = list_lessons(&view, arranged->first_run);
	char *path = fg_format("%s/" FG_BASELINE_JUDGE, folder);

	/* The view has its own copy, and the memory of a run that failed whole needs the room. */
	for (size_t i = 0; i < arranged->tests.count; i++) {
		free(arranged->tests.items[i].results.items);
		memset(&arranged->tests.items[i].results, 0,
		       sizeof(arranged->tests.items[i].results));
	}
	learn_before(&view, &list, &next, FG_NONE);
	fg_memory_save(&memory, path);
	free(path);
	free(list.items);
	fg_view_release(&view);
	fg_memory_release(&memory);
}

/*
 * Returns 0 if the baseline knows of that run or of later ones, or lacks results of its own time,
 * unless it is `alone` and so the best that there is. A run with no time is being made now.
 */
static long judge_later_run(struct fg_memory *memory, struct fg_history *history,
			    const struct fg_judge_logs *logs, const char *id, bool alone,
			    const struct fg_judge_output *output)
{
	bool too_early = fg_map_finds(&memory->run_ids, id) != FG_NONE;
	uint32_t from = 0;

	for (; from < history->runs.count && history->timed &&
	       history->runs.items[from].time <= memory->as_of;
	     from++)
		if (has_id(&history->runs.items[from], id)) {
			too_early = true;
			break;
		}
	for (size_t i = 0; i < history->jobs.count; i++)
		too_early |= history->jobs.items[i].rows && history->jobs.items[i].run < from;
	return too_early && !alone ? 0 : judge_runs(memory, history, logs, from, id, output);
}

static long judge_from_baseline(const struct fg_judge_input *input,
				const struct fg_store_reader *tables,
				const struct fg_judge_output *output)
{
	struct fg_baseline baseline;
	struct fg_buf bytes = { 0 };
	struct fg_memory memory = { 0 };
	struct fg_history history = { 0 };
	struct fg_judge_logs logs = { 0 };
	long judged = 0;
	bool whole = fg_baseline_read(&baseline, input->store) &&
		     fg_baseline_file(&baseline, FG_BASELINE_JUDGE, &bytes);
	enum fg_baseline_fit fit = whole ? fg_baseline_fit(&baseline, &tables[FG_OBSERVATIONS].live)
					 : FG_BASELINE_OUTDATED;

	if (fit != FG_BASELINE_OUTDATED && fg_memory_load(&memory, &bytes) &&
	    (!input->branch || fg_equal(input->branch, memory.mainlines))) {
		fg_judge_read(&history, &logs, input, tables, &baseline, memory.mainlines);
		judged = judge_later_run(&memory, &history, &logs, input->run,
					 fit == FG_BASELINE_DETACHED, output);
	}
	fg_judge_logs_release(&logs);
	fg_history_release(&history);
	fg_memory_release(&memory);
	fg_buf_release(&bytes);
	fg_baseline_release(&baseline);
	return judged;
}

long fg_judge(const struct fg_judge_input *input, const struct fg_judge_output *output)
{
	struct fg_store_reader tables[FG_TABLES] = { 0 };
	long judged = 0;

	/* The manifests come first, or a job added meanwhile would seem to have left no report. */
	for (int table = FG_TABLES; input->store && table--;)
		fg_store_reader_open(&tables[table], input->store, fg_stored_tables[table]);
	if (input->store && input->run)
		judged = judge_from_baseline(input, tables, output);
	if (!judged) {
		struct fg_history history;
		struct fg_judge_logs logs = { 0 };

		fg_judge_read(&history, &logs, input, tables, NULL, input->branch);
		judged = judge_from_start(&history, &logs, input->run, output);
		fg_judge_logs_release(&logs);
		fg_history_release(&history);
	}
	for (int table = 0; input->store && table < FG_TABLES; table++)
		fg_store_reader_close(&tables[table]);
	return judged;
}
