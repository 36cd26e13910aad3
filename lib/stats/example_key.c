#include "stats/example_key.h"

/* Whether it has passed on the same code, or has had transient failures in two runs. */
static bool may_be_flake(const struct fg_timeline *timeline)
{
	uint32_t transient_run = FG_NONE;

	for (size_t at = timeline->window; at < timeline->cell_runs.count; at++) {
		const struct fg_cell_run *cell_run = &timeline->cell_runs.items[at];

		if (!fg_cell_run_is_transient(timeline, cell_run))
			continue;
		if (cell_run->outcome == FG_CELL_FAILED_AND_PASSED ||
		    (transient_run != FG_NONE && transient_run != cell_run->run))
			return true;
		transient_run = cell_run->run;
	}
	return timeline->rerun_passes.count > 0;
}

/*
 * A test that has failed since its first run has no onset to group it by, so it is grouped by its
 * error. This is that error's signature if it failed in its first two runs, and otherwise "".
 */
static const char *signature_if_never_passed(const struct fg_timeline *timeline)
{
	const struct fg_history *history = timeline->history;
	const struct fg_cell_run *first = NULL;

	for (size_t at = 0; at < timeline->cell_runs.count; at++) {
		const struct fg_cell_run *cell_run = &timeline->cell_runs.items[at];

		if (cell_run->outcome == FG_CELL_PASSED && (!first || cell_run->run != first->run))
			break;
		if (!cell_run->raw.failures)
			continue;
		if (!first)
			first = cell_run;
		if (cell_run->run == first->run)
			continue;
		const struct fg_result *row = &timeline->test->results.items[first->first];

		while (!fg_result_is_failure(*row))
			row++;
		return fg_map_key(&history->signatures,
				  history->failure_modes.items[row->failure_mode].signature);
	}
	return "";
}

/*
 * Which kind of verdict fg-classify will give. It follows that program's thresholds and rounding,
 * or else a break could be left with only `unclear` tests for its examples.
 */
static const char *reading_of(const struct fg_timeline *timeline,
			      const struct fg_assessment *assessment)
{
	const struct fg_change_point *change = &assessment->change;
	long failures = 0;

	if (fg_round_chance(assessment->broken) + fg_round_chance(assessment->risen) < 0.5)
		return "steady";
	for (size_t at = timeline->window; at < timeline->cell_runs.count; at++) {
		const struct fg_cell_run *cell_run = &timeline->cell_runs.items[at];

		if (fg_scope_has(&change->scope, cell_run->cell) &&
		    (change->onset == FG_NONE || cell_run->run >= change->onset))
			failures += cell_run->counted.failures;
	}
	if (failures < 2)
		return "changing";
	return assessment->broken >= assessment->risen ? "broken" : "risen";
}

char *fg_example_key(const struct fg_timeline *timeline, const struct fg_assessment *assessment)
{
	if (may_be_flake(timeline))
		return NULL;
	return fg_format("%s %s %s", reading_of(timeline, assessment),
			 fg_timeline_failing_since(timeline) == FG_NONE ? "passing" : "failing",
			 signature_if_never_passed(timeline));
}
