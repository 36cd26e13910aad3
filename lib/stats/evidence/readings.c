/* The parts of a test's record that say what its counts mean. */
#include "stats/evidence/evidence.h"
#include "stats/evidence/place.h"

#include <math.h>
#include <stdlib.h>

/* The old rate is taken from all its failing runs or from the last few, whichever is higher. */
enum { LAST_FEW = 3 };

static void set_chance(cJSON *object, const char *key, double chance)
{
	fg_json_set_real(object, key, fg_round_chance(chance));
}

static void set_scope(cJSON *object, const struct fg_timeline *timeline,
		      const struct fg_scope *scope)
{
	fg_strings globs = { 0 };
	bool narrower = false;

	for (uint32_t cell = 0; cell < timeline->cells.count; cell++)
		narrower |= !fg_scope_has(scope, cell) && !timeline->cells.items[cell].retired;
	if (!narrower)
		return;
	cJSON *cells = fg_json_set_array(object, "cells");

	for (uint32_t cell = 0; cell < timeline->cells.count; cell++)
		if (scope->has[cell] && !timeline->cells.items[cell].retired)
			fg_json_set_text(cells, NULL, timeline->cells.items[cell].name);
	fg_scope_globs(scope, timeline, &globs);
	cJSON *list = fg_json_set_array(object, "cell_globs");

	for (size_t i = 0; i < globs.count; i++)
		fg_json_set_text(list, NULL, globs.items[i]);
	fg_strings_release(&globs);
}

static void set_concentration(cJSON *record, const struct fg_timeline *timeline,
			      const struct fg_assessment *assessment)
{
	if (!assessment->confined.has)
		return;
	cJSON *found = fg_json_set_object(record, "concentration");

	set_scope(found, timeline, &assessment->confined);
	fg_set_tally(fg_json_set_object(found, "inside"), assessment->inside);
	fg_set_tally(fg_json_set_object(found, "outside"), assessment->outside);
	fg_json_set_real(found, "p", fg_fisher(assessment->inside, assessment->outside));
	set_chance(found, "chance", assessment->confined_chance);
	fg_json_set_flag(found, "confined", fg_assessment_flake_scope(assessment)->has);
}

/* One stretch of a test's history in some of its cells. */
struct stretch {
	struct fg_tally executions, runs;
	uint32_t last_run, last_failing_run;
};

static void extend(struct stretch *stretch, const struct fg_cell_run *cell_run)
{
	stretch->runs.executions +=
		!stretch->executions.executions || stretch->last_run != cell_run->run;
	if (fg_cell_run_failed(cell_run)) {
		stretch->runs.failures +=
			!stretch->executions.failures || stretch->last_failing_run != cell_run->run;
		stretch->last_failing_run = cell_run->run;
	}
	stretch->last_run = cell_run->run;
	fg_tally_add(&stretch->executions, cell_run->counted);
}

static void set_stretch(cJSON *parent, const char *key, const struct stretch *stretch)
{
	cJSON *object = fg_json_set_object(parent, key);

	fg_set_tally(object, stretch->executions);
	fg_json_set_count(object, "runs", stretch->runs.executions);
	fg_json_set_count(object, "failing_runs", stretch->runs.failures);
}

static void set_change(cJSON *record, const struct fg_timeline *timeline,
		       const struct fg_assessment *assessment)
{
	const struct fg_change_point *change = &assessment->change;
	const struct fg_history *history = timeline->history;
	const char *commit = change->onset == FG_NONE ? "" : fg_run_commit(history, change->onset);
	struct stretch before = { 0 }, after = { 0 };
	bool commit_passed = false;

	if (assessment->broken + assessment->risen < 0.1)
		return;
	for (size_t at = timeline->window; at < timeline->cell_runs.count; at++) {
		const struct fg_cell_run *cell_run = &timeline->cell_runs.items[at];
		bool earlier = change->onset != FG_NONE && cell_run->run < change->onset;

		if (!fg_cell_run_counts(cell_run) || !fg_scope_has(&change->scope, cell_run->cell))
			continue;
		extend(earlier ? &before : &after, cell_run);
		commit_passed |= earlier && cell_run->outcome != FG_CELL_ALL_FAILED && *commit &&
				 fg_run_commit(history, cell_run->run) == commit;
	}
	cJSON *found = fg_json_set_object(record, "change");

	fg_json_set_text(found, "to", assessment->broken >= assessment->risen ? "always" : "often");
	set_scope(found, timeline, &change->scope);
	set_stretch(found, "after", &after);
	if (change->onset == FG_NONE)
		return;
	set_stretch(found, "before", &before);
	fg_set_run(found, "first_bad", history, change->onset);
	fg_set_run(found, "last_good", history, change->last_good);
	if (change->latest != change->onset)
		fg_set_run(found, "latest_bad", history, change->latest);
	fg_json_set_flag(found, "commit_had_passed", commit_passed);
}

static void set_streak(cJSON *record, const struct fg_timeline *timeline, double chance)
{
	uint32_t longest = 0;

	for (size_t cell = 0; cell < timeline->cells.count; cell++)
		longest = FG_MAX(longest, timeline->cells.items[cell].streak);
	if (!longest)
		return;
	cJSON *streak = fg_json_set_object(record, "streak");

	fg_json_set_count(streak, "runs", longest);
	cJSON *cells = fg_json_set_array(streak, "cells");

	for (size_t cell = 0; cell < timeline->cells.count; cell++)
		if (timeline->cells.items[cell].streak == longest)
			fg_json_set_text(cells, NULL, timeline->cells.items[cell].name);
	set_chance(streak, "chance", chance);
}

static void set_flake(cJSON *record, const struct fg_timeline *timeline,
		      const struct fg_assessment *assessment)
{
	const struct fg_history *history = timeline->history;
	struct fg_map commits = { 0 };
	struct stretch all = { 0 };
	double first_day = NAN, last_day = NAN;

	for (size_t at = timeline->window; at < timeline->cell_runs.count; at++) {
		const struct fg_cell_run *cell_run = &timeline->cell_runs.items[at];
		bool transient = fg_cell_run_is_transient(timeline, cell_run);

		if (!fg_scope_has(fg_assessment_flake_scope(assessment), cell_run->cell) ||
		    (cell_run->outcome != FG_CELL_PASSED && !transient))
			continue;
		extend(&all, cell_run);
		if (!transient)
			continue;
		last_day = history->runs.items[cell_run->run].day;
		first_day = fmin(first_day, last_day);
		if (*fg_run_commit(history, cell_run->run))
			fg_map_adds(&commits, fg_run_commit(history, cell_run->run));
	}
	cJSON *flake = fg_json_set_object(record, "flake");

	fg_set_tally(flake, all.executions);
	fg_json_set_real(flake, "rate", fg_rate(all.executions));
	fg_json_set_real(flake, "rate_now", round(assessment->rate * 1e5) / 1e5);
	fg_json_set_count(flake, "runs", all.runs.failures);
	if (history->timed)
		fg_json_set_count(flake, "days",
				  all.runs.failures ? (long)(last_day - first_day) : 0);
	fg_json_set_count(flake, "commits", fg_map_count(&commits));
	fg_map_release(&commits);
}

/* The chance of `clean` passing runs after `failing` of `runs`, the rate being uncertain too. */
static double silence_chance(long clean, long failing, long runs)
{
	return fg_beta_binomial(0, clean, (double)failing + 0.5, (double)(runs - failing) + 0.5);
}

static void set_clean(cJSON *record, const struct fg_timeline *timeline,
		      const struct fg_scope *scope)
{
	FG_ARRAY(long) failing = { 0 }; /* each failing run's position among the runs */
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
			failed = measured = run;
			clean = 0;
		} else if (!cell_run->inferred && measured != run) {
			measured = run;
			clean++;
		}
	}
	cJSON *object = fg_json_set_object(record, "clean");
	size_t count = failing.count, few = FG_MIN(count, (size_t)LAST_FEW);

	fg_json_set_count(object, "runs", clean);
	if (count) {
		long last = failing.items[count - 1];
		double chance = silence_chance(clean, (long)count, last);

		if (few == LAST_FEW)
			chance = fmin(chance, silence_chance(clean, LAST_FEW - 1,
							     last - failing.items[count - few]));
		set_chance(object, "chance", chance);
	}
	free(failing.items);
}

void fg_set_readings(cJSON *record, const struct fg_timeline *timeline,
		     const struct fg_assessment *assessment)
{
	cJSON *readings = fg_json_set_object(record, "readings");

	set_chance(readings, "break", assessment->broken);
	set_chance(readings, "rise", assessment->risen);
	set_chance(readings, "flaky", assessment->flaky);
	set_chance(readings, "quiet", assessment->quiet);
	set_change(record, timeline, assessment);
	set_concentration(record, timeline, assessment);
	set_streak(record, timeline, assessment->streak_chance);
	set_flake(record, timeline, assessment);
	set_clean(record, timeline, fg_assessment_flake_scope(assessment));
}
