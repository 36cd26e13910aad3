#include "stats/model/series.h"

static void begin_step(fg_hmm_series *series, const struct fg_history *history, uint32_t run)
{
	struct fg_hmm_step step = { .run = run, .recent = fg_run_is_recent(history, run) };

	if (series->count) {
		uint32_t before = series->items[series->count - 1].run;
		const char *commit = fg_run_commit(history, run);

		step.days = history->runs.items[run].day - history->runs.items[before].day;
		step.new_commit = !*commit || commit != fg_run_commit(history, before);
	}
	FG_PUSH(*series, step);
}

/*
 * Retries share whatever made the first try fail, so they are far from independent. A cell run
 * therefore adds at most two trials: its first try, and one retry if it failed and had any.
 */
static void add_cell_run(fg_hmm_series *series, const struct fg_history *history,
			 const struct fg_cell_run *cell_run)
{
	if (!series->count || series->items[series->count - 1].run != cell_run->run)
		begin_step(series, history, cell_run->run);
	struct fg_hmm_step *step = &series->items[series->count - 1];
	bool retried = fg_cell_run_failed(cell_run) && cell_run->counted.executions > 1;

	step->trials += 1 + retried;
	step->failures +=
		fg_cell_run_failed(cell_run) + (retried && cell_run->outcome == FG_CELL_ALL_FAILED);
	step->maybe_incident += cell_run->maybe_incident;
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
		while (t + 1 < series->count && series->items[t + 1].run <= rerun_pass->run)
			t++;
		struct fg_hmm_step *step = &series->items[t];

		step->trials += rerun_pass->counted ? 1 : 2;
		step->failures += !rerun_pass->counted;
	}
	fg_map_release(&branches);
}

/* Adds the timeline's `branch_evidence` from `*next` on, up to that run. */
static void add_branch_evidence(fg_hmm_series *series, const struct fg_timeline *timeline,
				const struct fg_scope *scope, size_t *next, uint32_t before)
{
	const struct fg_cell_run *evidence = timeline->branch_evidence.items;

	for (; *next < timeline->branch_evidence.count && evidence[*next].run < before; ++*next)
		if (fg_scope_has(scope, evidence[*next].cell))
			add_cell_run(series, timeline->history, &evidence[*next]);
}

void fg_series_build(fg_hmm_series *series, const struct fg_timeline *timeline,
		     const struct fg_scope *scope, enum fg_series_purpose purpose)
{
	size_t on_branches = 0;

	series->count = 0;
	for (size_t at = timeline->window; at < timeline->cell_runs.count; at++) {
		const struct fg_cell_run *cell_run = &timeline->cell_runs.items[at];

		if (!fg_cell_run_counts(cell_run) || !fg_scope_has(scope, cell_run->cell) ||
		    cell_run->in_fixed_break ||
		    (cell_run->maybe_incident && purpose != FG_SERIES_FOR_BREAK))
			continue;
		if (purpose == FG_SERIES_FOR_FLAKE)
			add_branch_evidence(series, timeline, scope, &on_branches, cell_run->run);
		add_cell_run(series, timeline->history, cell_run);
	}
	if (purpose == FG_SERIES_FOR_FLAKE) {
		add_branch_evidence(series, timeline, scope, &on_branches, FG_NONE);
		add_rerun_passes(series, timeline, scope);
	}
}
