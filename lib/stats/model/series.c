#include "stats/model/series.h"

#include <stdlib.h>

/* Gathers cell runs, oldest first, into one step for each run. */
struct builder {
	fg_hmm_series *series;
	struct fg_cell_memory *memory;
	const struct fg_timeline *timeline;
	FG_ARRAY(const struct fg_cell_run *) run; /* those of the step to come */
};

/* A retired cell's streak is kept for a few runs, in case the cell was only renamed. */
static void forget_retired(struct fg_cell_memory *memory, const struct fg_timeline *timeline,
			   uint32_t run)
{
	for (uint32_t i = 0; i < memory->cells.count; i++) {
		const struct fg_cell_history *cell = &timeline->cells.items[i];

		if (cell->retired && cell->last != FG_NONE &&
		    timeline->cell_runs.items[cell->last].run < run &&
		    memory->steps - memory->cells.items[i].last_step >=
			    timeline->priors->retire_runs)
			fg_cell_memory_forget(memory, i);
	}
}

static void end_step(struct builder *b)
{
	if (!b->run.count)
		return;
	const struct fg_history *history = b->timeline->history;
	uint32_t run = b->run.items[0]->run;
	struct fg_hmm_observation seen = { .run = run, .recent = fg_run_is_recent(history, run) };

	if (b->series->count) {
		uint32_t before = b->series->items[b->series->count - 1].seen.run;
		const char *commit = fg_run_commit(history, run);

		seen.days = history->runs.items[run].day - history->runs.items[before].day;
		seen.new_commit = !*commit || commit != fg_run_commit(history, before);
	}
	seen.evidence =
		fg_cell_memory_add_run(b->memory, b->timeline->priors, b->run.items, b->run.count);
	if (seen.evidence.absent_suspects)
		forget_retired(b->memory, b->timeline, run);
	FG_PUSH(*b->series, (struct fg_hmm_step){ .seen = seen });
	b->run.count = 0;
}

static void add_cell_run(struct builder *b, const struct fg_cell_run *cell_run)
{
	if (b->run.count && b->run.items[0]->run != cell_run->run)
		end_step(b);
	FG_PUSH(b->run, cell_run);
}

/*
 * Adds each as one failure and one pass to the latest mainline run at or before it. A branch may
 * have a flake of its own making, so only the first from each branch is taken.
 */
static void add_rerun_passes(fg_hmm_series *series, const struct fg_timeline *timeline,
			     const struct fg_scope *scope)
{
	struct fg_map branches = { 0 };
	size_t t = 0;

	for (size_t i = 0; i < timeline->rerun_passes.count && series->count; i++) {
		const struct fg_rerun_pass *rerun_pass = &timeline->rerun_passes.items[i];
		const struct fg_run *run = &timeline->history->runs.items[rerun_pass->run];

		if (!fg_scope_has(scope, rerun_pass->cell) ||
		    (run->kind != FG_RUN_MAINLINE &&
		     !fg_map_add_new(&branches, &run->line, sizeof(run->line))))
			continue;
		while (t + 1 < series->count && series->items[t + 1].seen.run <= rerun_pass->run)
			t++;
		struct fg_run_counts *counts = &series->items[t].seen.evidence.all;

		counts->trials += rerun_pass->counted ? 1 : 2;
		counts->failures += !rerun_pass->counted;
		counts->cells += !rerun_pass->counted;
		counts->failing_cells += !rerun_pass->counted;
	}
	fg_map_release(&branches);
}

/* Adds the timeline's `branch_evidence` from `*next` on, up to that run. */
static void add_branch_evidence(struct builder *b, const struct fg_scope *scope, size_t *next,
				uint32_t before)
{
	const struct fg_cell_run *evidence = b->timeline->branch_evidence.items;

	for (; *next < b->timeline->branch_evidence.count && evidence[*next].run < before; ++*next)
		if (fg_scope_has(scope, evidence[*next].cell))
			add_cell_run(b, &evidence[*next]);
}

void fg_series_build(fg_hmm_series *series, struct fg_cell_memory *memory,
		     const struct fg_timeline *timeline, const struct fg_scope *scope,
		     enum fg_series_purpose purpose)
{
	struct builder b = { .series = series, .memory = memory, .timeline = timeline };
	size_t on_branches = 0;

	series->count = 0;
	free(memory->cells.items);
	*memory = (struct fg_cell_memory){ 0 };
	for (size_t at = timeline->window; at < timeline->cell_runs.count; at++) {
		const struct fg_cell_run *cell_run = &timeline->cell_runs.items[at];

		if (!fg_cell_run_counts(cell_run) || !fg_scope_has(scope, cell_run->cell) ||
		    (cell_run->maybe_incident && purpose != FG_SERIES_FOR_BREAK))
			continue;
		if (purpose == FG_SERIES_FOR_FLAKE)
			add_branch_evidence(&b, scope, &on_branches, cell_run->run);
		add_cell_run(&b, cell_run);
	}
	if (purpose == FG_SERIES_FOR_FLAKE)
		add_branch_evidence(&b, scope, &on_branches, FG_NONE);
	end_step(&b);
	if (purpose == FG_SERIES_FOR_FLAKE)
		add_rerun_passes(series, timeline, scope);
	free(b.run.items);
}
