#include "stats/timeline/unmerged.h"

#include "stats/timeline/episodes.h"

#include <math.h>
#include <stdlib.h>

static bool has_unmerged_failure(const struct fg_timeline *timeline,
				 const struct fg_cell_run *items, size_t count)
{
	const struct fg_history *history = timeline->history;

	for (size_t i = 0; i < count; i++)
		if (fg_cell_run_failed(&items[i]) && items[i].run >= history->first_run &&
		    history->runs.items[items[i].run].kind != FG_RUN_MAINLINE)
			return true;
	return false;
}

/* Besides what is proved, `cell_runs` keeps a pass on a retry, and what may be a real break. */
static bool stays(const struct fg_weighed_run *item)
{
	return item->proved || item->run->kind == FG_RUN_MAINLINE || item->in_open_streak ||
	       item->in_lasting_streak ||
	       (item->cell_run->outcome == FG_CELL_FAILED_AND_PASSED && !item->is_bug);
}

/* Lists the results on other branches, if they show a flake and no sign of a break. */
static void take_branch_evidence(struct fg_timeline *timeline, fg_weighed_runs weighed)
{
	bool any = false, may_be_broken = false;
	struct fg_tally tally = { 0 };

	for (size_t i = 0; i < weighed.count; i++) {
		const struct fg_weighed_run *item = &weighed.items[i];

		if (item->run->mainline)
			continue;
		may_be_broken |= item->in_open_streak;
		fg_tally_add(&tally,
			     (struct fg_tally){ 1, item->cell_run->outcome == FG_CELL_ALL_FAILED });
		any |= item->proved && item->cell_run->outcome == FG_CELL_ALL_FAILED;
		if (item->signature == FG_NONE ||
		    (item->proved && item->cell_run->outcome == FG_CELL_ALL_FAILED))
			FG_PUSH(timeline->branch_evidence, *item->cell_run);
	}
	if (!any || may_be_broken || 2 * tally.failures > tally.executions)
		timeline->branch_evidence.count = 0;
}

static int compare_rerun_passes(const void *left, const void *right)
{
	const struct fg_rerun_pass *a = left, *b = right;

	return a->run != b->run ? FG_COMPARE(a->run, b->run) : FG_COMPARE(a->cell, b->cell);
}

/* A change can bring a flake of its own. All its passes on a retry then count as one. */
static void take_rerun_passes(struct fg_timeline *timeline, fg_weighed_runs weighed)
{
	struct fg_map own_flakes = { 0 };

	for (size_t i = 0; i < weighed.count; i++) {
		const struct fg_weighed_run *item = &weighed.items[i];
		const struct fg_cell_run *cell_run = item->cell_run;

		if (cell_run->outcome != FG_CELL_FAILED_AND_PASSED ||
		    (item->run->mainline && stays(item)) ||
		    (item->is_bug &&
		     !fg_map_add_new(&own_flakes, &item->signature, sizeof(item->signature))))
			continue;
		FG_PUSH(timeline->rerun_passes,
			(struct fg_rerun_pass){ cell_run->run, cell_run->cell,
						cell_run->failure_mode, false, false });
	}
	FG_SORT(timeline->rerun_passes, compare_rerun_passes);
	fg_map_release(&own_flakes);
}

static bool may_be_break_in_queue(const struct fg_weighed_run *item)
{
	return item->run->kind == FG_RUN_QUEUE && (item->in_open_streak || item->in_lasting_streak);
}

/*
 * While one queue fails change after change, the passes of other code would make a flake of that.
 * A streak that has not ended holds its cell until the queue has been idle for `recent_days`.
 */
static void exclude_passes_within_streaks(struct fg_timeline *timeline, fg_weighed_runs weighed)
{
	double *ends = fg_alloc(weighed.count, sizeof(*ends));
	double *held_until = fg_alloc(timeline->cells.count, sizeof(*held_until));

	for (size_t cell = 0; cell < timeline->cells.count; cell++)
		held_until[cell] = -INFINITY;
	for (size_t i = 0; i < weighed.count; i++) {
		const struct fg_weighed_run *item = &weighed.items[i];
		long idle = item->in_open_streak ? timeline->history->window.recent_days : 0;

		if (may_be_break_in_queue(item))
			ends[item->streak] = item->run->day + (double)idle;
	}
	for (size_t i = 0; i < weighed.count; i++) {
		const struct fg_weighed_run *item = &weighed.items[i];
		struct fg_cell_run *cell_run = item->cell_run;
		double *until = &held_until[cell_run->cell];

		if (may_be_break_in_queue(item))
			*until = fmax(*until, ends[item->streak]);
		if (item->run->mainline && cell_run->outcome == FG_CELL_PASSED &&
		    item->run->day < *until) {
			cell_run->outcome = FG_CELL_EXCLUDED;
			cell_run->counted.executions = 0;
		}
	}
	free(held_until);
	free(ends);
}

static void set_aside_unproved(struct fg_timeline *timeline, fg_weighed_runs weighed)
{
	bool *unproved = fg_alloc(timeline->cell_runs.count, sizeof(*unproved));
	struct fg_map lines = { 0 };
	size_t kept = 0;

	for (size_t i = 0; i < weighed.count; i++) {
		const struct fg_weighed_run *item = &weighed.items[i];

		if (item->signature == FG_NONE || item->run->kind == FG_RUN_MAINLINE)
			continue;
		if (item->proved && (item->run->mainline || timeline->branch_evidence.count))
			fg_map_add(&lines, &item->run->line, sizeof(item->run->line));
		if (!item->run->mainline || stays(item))
			continue;
		unproved[item->cell_run - timeline->cell_runs.items] = true;
		item->cell_run->in_long_streak = item->persists;
		timeline->last_unproved = item->cell_run->run;
		timeline->unproved += item->cell_run->raw.failures;
	}
	for (size_t at = 0; at < timeline->cell_runs.count; at++)
		if (unproved[at])
			FG_PUSH(timeline->branch_cell_runs, timeline->cell_runs.items[at]);
		else
			timeline->cell_runs.items[kept++] = timeline->cell_runs.items[at];
	timeline->cell_runs.count = kept;
	timeline->unrelated = fg_map_count(&lines);
	fg_map_release(&lines);
	free(unproved);
}

void fg_unmerged_weigh(struct fg_timeline *timeline)
{
	if (!has_unmerged_failure(timeline, timeline->cell_runs.items, timeline->cell_runs.count) &&
	    !has_unmerged_failure(timeline, timeline->branch_cell_runs.items,
				  timeline->branch_cell_runs.count))
		return;
	fg_weighed_runs weighed = fg_episodes_weigh(timeline);

	take_branch_evidence(timeline, weighed);
	take_rerun_passes(timeline, weighed);
	exclude_passes_within_streaks(timeline, weighed);
	set_aside_unproved(timeline, weighed);
	free(weighed.items);
}
