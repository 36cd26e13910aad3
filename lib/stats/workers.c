#include "stats/workers.h"

#include "base/threads.h"

#include <stdio.h>
#include <stdlib.h>

/* Batches are large enough to be worth handing over, and small enough to share the work evenly. */
enum { DESKS_PER_THREAD = 2, LARGEST_BATCH = 32, BATCHES_PER_DESK = 8 };

struct round {
	const uint32_t *tests;
	fg_analysis_step *step;
	void *context;
};

struct fg_crew fg_crew_new(size_t threads, struct fg_hmm model)
{
	struct fg_crew crew = { .threads = threads,
				.desk_count = threads > 1 ? threads * DESKS_PER_THREAD : 1 };

	crew.desks = fg_alloc(crew.desk_count, sizeof(*crew.desks));
	for (size_t i = 0; i < crew.desk_count; i++)
		crew.desks[i].workspace.model = model;
	return crew;
}

static void work(void *task, void *context)
{
	const struct round *round = context;
	struct fg_analysis_worker *worker = task;

	for (size_t i = worker->from; i < worker->to; i++)
		round->step(round->context, worker, round->tests[i]);
}

static void print(void *task, void *context)
{
	struct fg_analysis_worker *worker = task;

	(void)context;
	fwrite(fg_buf_text(&worker->out), 1, worker->out.length, stdout);
	fg_buf_cut(&worker->out, 0);
}

void fg_crew_run(const struct fg_crew *crew, const uint32_t *tests, size_t count,
		 fg_analysis_step *step, void *context)
{
	struct round round = { tests, step, context };
	struct fg_tasks *tasks =
		fg_tasks_start(crew->threads, crew->desk_count, work, print, &round);
	size_t batch = FG_MIN(count / crew->desk_count / BATCHES_PER_DESK + 1, LARGEST_BATCH);

	for (size_t from = 0; from < count; from += batch) {
		struct fg_analysis_worker *worker = &crew->desks[from / batch % crew->desk_count];

		worker->from = from;
		worker->to = FG_MIN(from + batch, count);
		fg_tasks_add(tasks, worker);
	}
	fg_tasks_end(tasks);
}

void fg_crew_release(struct fg_crew *crew)
{
	for (size_t i = 0; i < crew->desk_count; i++) {
		fg_timeline_release(&crew->desks[i].timeline);
		fg_assess_workspace_release(&crew->desks[i].workspace);
		fg_summary_release(&crew->desks[i].summary);
		fg_run_sizes_release(&crew->desks[i].run_sizes);
		fg_buf_release(&crew->desks[i].out);
	}
	free(crew->desks);
}
