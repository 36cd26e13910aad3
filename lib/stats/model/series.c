#include "stats/model/series.h"

static void begin_step(fg_series *series, const struct fg_history *history, uint32_t run)
{
	struct fg_step step = { .run = run, .recent = fg_run_is_recent(history, run) };

	if (series->count) {
		uint32_t before = series->items[series->count - 1].run;
		const char *commit = fg_run_commit(history, run);

		step.days = history->runs.items[run].day - history->runs.items[before].day;
		step.new_commit = !*commit || commit != fg_run_commit(history, before);
	}
	FG_PUSH(*series, step);
}

/* Retries share whatever made the first try fail, so only one of them counts. */
static void add_slot(struct fg_step *step, const struct fg_slot *slot)
{
	bool retried = fg_slot_failed(slot) && slot->counted.executions > 1;

	step->trials += 1 + retried;
	step->failures += fg_slot_failed(slot) + (retried && slot->outcome == FG_SOLID);
	step->pending += slot->pending;
}

/* Each goes to the latest mainline run before it. A branch may have a flake of its own: one each.
 */
static void add_proofs(fg_series *series, const struct fg_track *track,
		       const struct fg_scope *scope)
{
	struct fg_map branches = { 0 };
	size_t t = 0;

	for (size_t i = 0; i < track->proofs.count && series->count; i++) {
		const struct fg_proof *proof = &track->proofs.items[i];
		const struct fg_run *run = &track->history->runs.items[proof->run];

		if (!fg_in_scope(scope, proof->lane) ||
		    (!run->mainline &&
		     !fg_map_adds_new(&branches, run->first->text[FG_COL_BRANCH])))
			continue;
		while (t + 1 < series->count && series->items[t + 1].run <= proof->run)
			t++;
		struct fg_step *step = &series->items[t];

		step->trials += proof->counted ? 1 : 2;
		step->failures += !proof->counted;
	}
	fg_map_release(&branches);
}

void fg_series_build(fg_series *series, const struct fg_track *track, const struct fg_scope *scope,
		     enum fg_view view)
{
	series->count = 0;
	for (size_t at = track->window; at < track->slots.count; at++) {
		const struct fg_slot *slot = &track->slots.items[at];

		if (!fg_judged(slot) || !fg_in_scope(scope, slot->lane) || slot->mended ||
		    (slot->pending && view != FG_FOR_BREAK))
			continue;
		if (!series->count || series->items[series->count - 1].run != slot->run)
			begin_step(series, track->history, slot->run);
		add_slot(&series->items[series->count - 1], slot);
	}
	if (view == FG_FOR_FLAKE)
		add_proofs(series, track, scope);
}
