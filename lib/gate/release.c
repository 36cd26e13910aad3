#include "gate/release.h"

#include "gate/evidence.h"
#include "math/odds.h"
#include "quarantine/match.h"

#include <limits.h>
#include <math.h>

static bool covers(const struct fg_quarantine_line *line, const struct fg_record_cell *cell)
{
	/* A line that names one shard stands for the whole cell. */
	for (size_t i = 0; line && i < cell->shards.count; i++)
		if (fg_quarantine_covers(line, cell->shards.items[i], NULL))
			return true;
	return !line || fg_quarantine_covers(line, cell->cell, NULL);
}

/*
 * A cell that never failed has been clean all along, but only the runs since the last failure in
 * any of the line's cells count. This is how many those are; LONG_MAX if it never failed there.
 */
static long runs_since_failure(const struct fg_test_record *test,
			       const struct fg_quarantine_line *line)
{
	fg_time last_in_live = FG_NO_TIME, last_in_retired = FG_NO_TIME;
	bool failed_in_retired = false;
	long runs = LONG_MAX;

	for (size_t i = 0; i < test->by_cell.count; i++) {
		const struct fg_record_cell *cell = &test->by_cell.items[i];

		if (!covers(line, cell) || (!cell->failed && cell->last_failure == FG_NO_TIME))
			continue;
		if (cell->retired) {
			failed_in_retired = true;
			last_in_retired = FG_MAX(last_in_retired, cell->last_failure);
		} else {
			last_in_live = FG_MAX(last_in_live, cell->last_failure);
			runs = FG_MIN(runs, cell->clean);
		}
	}
	/* A retired cell's own count stopped growing when it was retired. */
	if (failed_in_retired && last_in_retired >= last_in_live)
		return FG_MIN(runs, test->clean.runs);
	return runs;
}

static double old_rate(const struct fg_candidate *c, const struct fg_quarantine_line *line)
{
	double rate = line && line->rate > 0 ? line->rate : fg_proposal_flake_rate(c->test);

	return rate > 0 ? rate : c->settings->assumed_rate;
}

/* Negative if the streak has been long enough for some runs already. */
static long more_runs_needed(const struct fg_clean_streak *clean, double chance, long cells)
{
	long executions = fg_odds_passes_at_rate(clean->rate, chance);

	if (executions == FG_MOST_PASSES)
		return FG_MOST_PASSES;
	return (long)ceil((double)(executions - clean->executions) / (double)FG_MAX(cells, 1));
}

/*
 * The cell's clean runs that are later than `since`. Earlier ones prove nothing: whoever wrote the
 * line knew of them, and of failures that the history may lack. If fg-stats was not given the list,
 * the runs are taken to be spread evenly since the last failure, or else over the usual window.
 */
static long clean_runs_after(const struct fg_test_record *test, const struct fg_record_cell *cell,
			     fg_time since)
{
	fg_time end = test->last_run.time;

	if (since == FG_NO_TIME || end == FG_NO_TIME)
		return cell->clean;
	if (since >= end)
		return 0;
	if (cell->has_clean_listed)
		return cell->clean_listed;
	fg_time start = cell->last_failure != FG_NO_TIME ? cell->last_failure
							 : end - FG_GATE_WINDOW_DAYS * FG_DAY;

	if (since <= start)
		return cell->clean;
	return (long)((double)cell->clean * (double)(end - since) / (double)(end - start));
}

static struct fg_clean_streak streak_after(const struct fg_candidate *c,
					   const struct fg_quarantine_line *line, fg_time since)
{
	const struct fg_test_record *test = c->test;
	struct fg_clean_streak clean = { .rate = old_rate(c, line) };
	long limit = runs_since_failure(test, line), cells = 0;

	for (size_t i = 0; i < test->by_cell.count; i++) {
		const struct fg_record_cell *cell = &test->by_cell.items[i];
		long runs = FG_MIN(limit, clean_runs_after(test, cell, since));

		if (!covers(line, cell) || cell->retired)
			continue;
		clean.runs = FG_MAX(clean.runs, runs);
		clean.executions += runs;
		cells++;
	}
	/* A test that has relapsed fails in bursts, so each relapse asks for a longer streak. */
	double chance = pow(c->settings->release_chance, (double)(1 + c->tickets.releases));
	long needed = clean.runs + more_runs_needed(&clean, chance, cells);

	clean.cells_gone = test->by_cell.count && !cells;
	clean.chance = fg_odds_chance_at_rate(clean.executions, clean.rate);
	clean.is_enough = clean.runs >= c->settings->release_runs && clean.chance < chance;
	clean.needed_runs = FG_MAX(c->settings->release_runs, needed);
	return clean;
}

struct fg_clean_streak fg_clean_streak_in(const struct fg_candidate *c,
					  const struct fg_quarantine_line *line)
{
	return streak_after(c, line, FG_NO_TIME);
}

struct fg_clean_streak fg_clean_streak_of_listed(const struct fg_candidate *c)
{
	const struct fg_quarantine_line *line = c->listed;
	struct fg_clean_streak clean = streak_after(c, line, line->since);

	while (clean.is_enough && (line = fg_quarantine_next(&c->gate->list, line)))
		clean = streak_after(c, line, line->since);
	return clean;
}
