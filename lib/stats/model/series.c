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
static void add_cell_run(struct fg_hmm_step *step, const struct fg_cell_run *cell_run)
{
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
		    (!run->mainline &&
		     !fg_map_adds_new(&branches, run->first->text[FG_COL_BRANCH])))
			continue;
		while (t + 1 < series->count && series->items[t + 1].run <= rerun_pass->run)
			t++;
		struct fg_hmm_step *step = &series->items[t];

		step->trials += rerun_pass->counted ? 1 : 2;
		step->failures += !rerun_pass->counted;
	}
	fg_map_release(&branches);
}

void fg_series_build(fg_hmm_series *series, const struct fg_timeline *timeline,
		     const struct fg_scope *scope, enum fg_series_purpose purpose)
{
	series->count = 0;
	for (size_t at = timeline->window; at < timeline->cell_runs.count; at++) {
		const struct fg_cell_run *cell_run = &timeline->cell_runs.items[at];

		if (!fg_cell_run_counts(cell_run) || !fg_scope_has(scope, cell_run->cell) ||
		    cell_run->in_fixed_break ||
		    (cell_run->maybe_incident && purpose != FG_SERIES_FOR_BREAK))
			continue;
		if (!series->count || series->items[series->count - 1].run != cell_run->run)
			begin_step(series, timeline->history, cell_run->run);
		add_cell_run(&series->items[series->count - 1], cell_run);
	}
	if (purpose == FG_SERIES_FOR_FLAKE)
		add_rerun_passes(series, timeline, scope);
}
