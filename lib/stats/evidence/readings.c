/* The parts of a test's record that come from the model, or that let a person check it. */
#include "base/text.h"
#include "math/odds.h"
#include "stats/evidence/evidence.h"
#include "stats/evidence/place.h"

#include <math.h>
#include <stdlib.h>

/* A change that is less likely than this is left out of the record. */
#define PLAUSIBLE_CHANGE 0.1

/* Names the scope's cells, unless it has every cell in which the test still runs. */
static struct fg_record_scope name_cells(const struct fg_scope *scope,
					 const struct fg_timeline *timeline, struct fg_arena *arena)
{
	struct fg_record_scope named = { .has_cells = true, .has_cell_globs = true };
	fg_strings globs = { 0 };
	bool narrower = false;

	for (uint32_t cell = 0; cell < timeline->cells.count; cell++)
		narrower |= !fg_scope_has(scope, cell) && !timeline->cells.items[cell].retired;
	if (!narrower)
		return (struct fg_record_scope){ 0 };
	for (uint32_t cell = 0; cell < timeline->cells.count; cell++)
		if (scope->has[cell] && !timeline->cells.items[cell].retired)
			FG_LIST_ADD(arena, named.cells, timeline->cells.items[cell].name);
	fg_scope_globs(scope, timeline, &globs);
	for (size_t i = 0; i < globs.count; i++)
		FG_LIST_ADD(arena, named.cell_globs, fg_arena_strdup(arena, globs.items[i]));
	fg_strings_release(&globs);
	return named;
}

static void set_concentration(struct fg_record_concentration *found,
			      const struct fg_timeline *timeline,
			      const struct fg_assessment *assessment, struct fg_arena *arena)
{
	found->scope = name_cells(&assessment->confined, timeline, arena);
	found->inside = assessment->inside;
	found->outside = assessment->outside;
	found->p = fg_fisher(assessment->inside, assessment->outside);
	found->chance = fg_round_chance(assessment->confined_chance);
	found->confined = fg_assessment_flake_scope(assessment)->has;
}

/* Counts a test's results over some period. Several cells of one run count as one run. */
struct period {
	struct fg_record_counts counts;
	uint32_t last_run, last_failing_run;
};

static void add_to_period(struct period *period, const struct fg_cell_run *cell_run)
{
	struct fg_record_counts *counts = &period->counts;

	counts->runs += !counts->executions || period->last_run != cell_run->run;
	period->last_run = cell_run->run;
	if (fg_cell_run_failed(cell_run)) {
		counts->failing_runs +=
			!counts->failures || period->last_failing_run != cell_run->run;
		period->last_failing_run = cell_run->run;
	}
	counts->executions += cell_run->counted.executions;
	counts->failures += cell_run->counted.failures;
}

static void set_change(struct fg_record_change *found, const struct fg_timeline *timeline,
		       const struct fg_assessment *assessment, struct fg_arena *arena)
{
	const struct fg_change_point *change = &assessment->change;
	const struct fg_history *history = timeline->history;
	const char *commit = change->onset == FG_NONE ? "" : fg_run_commit(history, change->onset);
	struct period before = { 0 }, after = { 0 };
	const char *branch = NULL; /* the mainline on which it last failed since the onset */
	bool commit_passed = false;

	for (size_t at = timeline->window; at < timeline->cell_runs.count; at++) {
		const struct fg_cell_run *cell_run = &timeline->cell_runs.items[at];
		bool earlier = change->onset != FG_NONE && cell_run->run < change->onset;

		if (!fg_cell_run_counts(cell_run) || !fg_scope_has(&change->scope, cell_run->cell))
			continue;
		add_to_period(earlier ? &before : &after, cell_run);
		if (!earlier && fg_cell_run_failed(cell_run) &&
		    history->runs.items[cell_run->run].kind == FG_RUN_MAINLINE)
			branch = history->runs.items[cell_run->run].first->text[FG_COL_BRANCH];
		commit_passed |= earlier && cell_run->outcome != FG_CELL_ALL_FAILED && *commit &&
				 fg_run_commit(history, cell_run->run) == commit;
	}
	found->to =
		assessment->broken >= assessment->risen ? FG_CHANGE_TO_ALWAYS : FG_CHANGE_TO_OFTEN;
	found->scope = name_cells(&change->scope, timeline, arena);
	found->after = after.counts;
	found->unmerged = !branch && after.counts.failures;
	found->branch = branch && !fg_equal(branch, history->window.branch) ? branch : "";
	if (change->onset == FG_NONE)
		return;
	found->has_before = found->has_first_bad = found->has_last_good = true;
	found->before = before.counts;
	found->first_bad = fg_place_of_run(history, change->onset, arena);
	found->last_good = fg_place_of_run(history, change->last_good, arena);
	found->has_latest_bad = change->latest != change->onset;
	if (found->has_latest_bad)
		found->latest_bad = fg_place_of_run(history, change->latest, arena);
	found->has_commit_had_passed = true;
	found->commit_had_passed = commit_passed;
}

static void set_streak(struct fg_record_streak *streak, const struct fg_timeline *timeline,
		       double chance, struct fg_arena *arena)
{
	for (size_t cell = 0; cell < timeline->cells.count; cell++)
		streak->runs = FG_MAX(streak->runs, (long)timeline->cells.items[cell].streak);
	for (size_t cell = 0; streak->runs && cell < timeline->cells.count; cell++)
		if (timeline->cells.items[cell].streak == streak->runs)
			FG_LIST_ADD(arena, streak->cells, timeline->cells.items[cell].name);
	streak->chance = fg_round_chance(chance);
}

static void set_flake(struct fg_record_flake *flake, const struct fg_timeline *timeline,
		      const struct fg_assessment *assessment)
{
	const struct fg_history *history = timeline->history;
	struct fg_map commits = { 0 };
	struct period all = { 0 };
	double first_day = NAN, last_day = NAN;

	for (size_t at = timeline->window; at < timeline->cell_runs.count; at++) {
		const struct fg_cell_run *cell_run = &timeline->cell_runs.items[at];
		bool transient = fg_cell_run_is_transient(timeline, cell_run);

		if (!fg_scope_has(fg_assessment_flake_scope(assessment), cell_run->cell) ||
		    (cell_run->outcome != FG_CELL_PASSED && !transient))
			continue;
		add_to_period(&all, cell_run);
		if (!transient)
			continue;
		last_day = history->runs.items[cell_run->run].day;
		first_day = fmin(first_day, last_day);
		if (*fg_run_commit(history, cell_run->run))
			fg_map_adds(&commits, fg_run_commit(history, cell_run->run));
	}
	flake->executions = all.counts.executions;
	flake->failures = all.counts.failures;
	flake->rate = fg_rate((struct fg_tally){ flake->executions, flake->failures });
	flake->rate_now = round(assessment->rate * 1e5) / 1e5;
	flake->runs = all.counts.failing_runs;
	flake->has_days = history->timed;
	flake->days = flake->has_days && flake->runs ? (long)(last_day - first_day) : 0;
	flake->commits = fg_map_count(&commits);
	fg_map_release(&commits);
}

/*
 * The chance of `clean` passing runs, if the test is as flaky as it was. `failing` holds the
 * positions of its failing runs among all its runs. Its old rate is taken from all of them or from
 * the last few, whichever is higher, so that a long healthy past does not hide a burst that ended.
 */
static double chance_of_clean_runs(long clean, const long *failing, size_t count)
{
	enum { LAST_FEW = 3 };
	struct fg_tally all = { failing[count - 1], (long)count };
	double chance = fg_odds_chance_after_tally(clean, all);

	if (count < LAST_FEW)
		return chance;
	struct fg_tally lately = { failing[count - 1] - failing[count - LAST_FEW], LAST_FEW - 1 };

	return fmin(chance, fg_odds_chance_after_tally(clean, lately));
}

/* An inferred pass counts towards the old rate, but only a measured one is a clean run. */
static void set_clean(struct fg_record_clean *found, const struct fg_timeline *timeline,
		      const struct fg_scope *scope)
{
	FG_ARRAY(long) failing = { 0 };
	uint32_t run = FG_NONE, measured = FG_NONE, failed = FG_NONE;
	long runs = 0, clean = 0;

	for (size_t at = 0; at < timeline->cell_runs.count; at++) {
		const struct fg_cell_run *cell_run = &timeline->cell_runs.items[at];

		if (!fg_cell_run_counts(cell_run) || cell_run->maybe_incident ||
		    (!fg_scope_has(scope, cell_run->cell) && !fg_cell_run_failed(cell_run)))
			continue;
		runs += cell_run->run != run;
		run = cell_run->run;
		if (fg_cell_run_failed(cell_run) && failed != run) {
			FG_PUSH(failing, runs);
			found->after_break = cell_run->in_break;
			failed = measured = run;
			clean = 0;
		} else if (!cell_run->inferred && measured != run) {
			measured = run;
			clean++;
		}
	}
	found->runs = clean;
	found->has_chance = failing.count;
	if (failing.count)
		found->chance =
			fg_round_chance(chance_of_clean_runs(clean, failing.items, failing.count));
	free(failing.items);
}

void fg_evidence_readings(struct fg_test_record *record, const struct fg_timeline *timeline,
			  const struct fg_assessment *assessment, struct fg_arena *arena)
{
	record->readings = (struct fg_record_readings){
		.broken = fg_round_chance(assessment->broken),
		.rise = fg_round_chance(assessment->risen),
		.flaky = fg_round_chance(assessment->flaky),
		.quiet = fg_round_chance(assessment->quiet),
	};
	record->has_change = assessment->broken + assessment->risen >= PLAUSIBLE_CHANGE;
	if (record->has_change)
		set_change(&record->change, timeline, assessment, arena);
	record->has_concentration = assessment->confined.has;
	if (record->has_concentration)
		set_concentration(&record->concentration, timeline, assessment, arena);
	set_streak(&record->streak, timeline, assessment->streak_chance, arena);
	record->has_streak = record->streak.runs;
	set_flake(&record->flake, timeline, assessment);
	set_clean(&record->clean, timeline, fg_assessment_flake_scope(assessment));
}
