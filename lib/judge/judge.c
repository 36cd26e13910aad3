#include "judge/judge.h"

#include "io/files.h"
#include "judge/baseline.h"
#include "judge/call.h"
#include "judge/learn.h"
#include "store/layout.h"
#include "store/segments/index_file.h"
#include "store/store.h"
#include "store/tables/reader.h"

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

	learn_before(&view, &list, &next, FG_NONE);
	fg_memory_save(&memory, path);
	free(path);
	free(list.items);
	fg_view_release(&view);
	fg_memory_release(&memory);
}

static bool has_rows_after(const char *store, const struct fg_stored_table *table,
			   struct fg_segment *segment, fg_time time)
{
	if (time == FG_NO_TIME || !fg_index_file_read(store, table, segment))
		return true;
	for (size_t i = 0; i < segment->index->jobs.count; i++)
		if (segment->index->jobs.items[i].latest > time)
			return true;
	return false;
}

/* Whether the run that is to be judged has a red job, or may have one that only a log shows. */
static bool needs_logs(const struct fg_history *history, const struct fg_judge_input *input)
{
	bool listed = false;

	for (size_t i = 0; input->logs && input->run && i < history->jobs.count; i++) {
		const struct fg_job *job = &history->jobs.items[i];

		if (!job->listed || !fg_equal(job->text[FG_COL_RUN], input->run))
			continue;
		if (job->conclusion == FG_JOB_RED)
			return true;
		listed = true;
	}
	return input->logs && (*input->logs || !listed);
}

/* A log is judged by the earlier jobs themselves, so this adds the manifests that were passed over.
 */
static void read_logs(struct fg_history *history, struct fg_judge_logs *logs,
		      const struct fg_judge_input *input, struct fg_store_reader *manifests,
		      fg_time after)
{
	char *stored = input->store ? fg_store_path(input->store, FG_STORE_LOGS) : NULL;
	bool has_stored = stored && fg_exists(stored);

	for (size_t i = 0; stored && (has_stored || *input->logs) && i < manifests->live.count; i++)
		if (!has_rows_after(input->store, fg_stored_tables[FG_MANIFESTS],
				    &manifests->live.items[i], after))
			fg_history_read_manifest(history, manifests->live.items[i].path);
	if (has_stored)
		fg_judge_logs_read(logs, history, stored, false);
	for (const char *const *path = input->logs; *path; path++)
		fg_judge_logs_read(logs, history, *path, true);
	free(stored);
}

/* Reads the files, and those of the store that have rows later than `after`. */
static void read_history(struct fg_history *history, struct fg_judge_logs *logs,
			 const struct fg_judge_input *input, const char *mainlines, fg_time after)
{
	struct fg_store_reader tables[FG_TABLES];

	*history = (struct fg_history){ .window = { .as_of = FG_NO_TIME, .branch = mainlines },
					.run_url = input->run_url,
					.fork_run = input->run };
	for (int table = FG_TABLES; input->store && table--;)
		fg_store_reader_open(&tables[table], input->store, fg_stored_tables[table]);
	for (int table = 0; table < FG_TABLES; table++) {
		void (*read)(struct fg_history *, const char *) =
			table == FG_MANIFESTS ? fg_history_read_manifest : fg_history_read;
		const char *const *path = table == FG_MANIFESTS ? input->manifests : input->files;

		for (size_t i = 0; input->store && i < tables[table].live.count; i++)
			if (has_rows_after(input->store, fg_stored_tables[table],
					   &tables[table].live.items[i], after))
				read(history, tables[table].live.items[i].path);
		for (; path && *path; path++)
			read(history, *path);
	}
	if (needs_logs(history, input))
		read_logs(history, logs, input, &tables[FG_MANIFESTS], after);
	for (int table = 0; input->store && table < FG_TABLES; table++)
		fg_store_reader_close(&tables[table]);
	fg_history_arrange(history);
	fg_judge_logs_link(logs, history);
}

/*
 * Returns 0 if the baseline cannot serve: it is missing, or may hold runs that came after this one.
 * A run that is in the files alone and has no time is being made now, and so is later than any.
 */
static long judge_from_baseline(const struct fg_judge_input *input,
				const struct fg_judge_output *output)
{
	char *path = fg_format("%s/" FG_STORE_BASELINE "/" FG_BASELINE_JUDGE, input->store);
	struct fg_memory memory = { 0 };
	struct fg_history history = { 0 };
	struct fg_judge_logs logs = { 0 };
	long judged = 0;

	if (fg_memory_load(&memory, path) && memory.as_of != FG_NO_TIME &&
	    (!input->branch || fg_equal(input->branch, memory.mainlines))) {
		uint32_t from = 0;
		bool too_early = false;

		read_history(&history, &logs, input, memory.mainlines, memory.as_of);
		for (; from < history.runs.count && history.timed &&
		       history.runs.items[from].time <= memory.as_of;
		     from++)
			too_early |= has_id(&history.runs.items[from], input->run);
		if (!too_early)
			judged = judge_runs(&memory, &history, &logs, from, input->run, output);
	}
	fg_judge_logs_release(&logs);
	fg_history_release(&history);
	fg_memory_release(&memory);
	free(path);
	return judged;
}

long fg_judge(const struct fg_judge_input *input, const struct fg_judge_output *output)
{
	long judged = input->store && input->run ? judge_from_baseline(input, output) : 0;
	struct fg_history history;
	struct fg_judge_logs logs = { 0 };

	if (judged)
		return judged;
	read_history(&history, &logs, input, input->branch, FG_NO_TIME);
	judged = judge_from_start(&history, &logs, input->run, output);
	fg_judge_logs_release(&logs);
	fg_history_release(&history);
	return judged;
}
