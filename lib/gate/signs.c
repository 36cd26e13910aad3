/* What the gate reads from a record's evidence. */
#include "base/glob.h"
#include "gate/case.h"

#include <limits.h>
#include <math.h>

static bool verdict_is(const struct fg_case *c, const char *verdict)
{
	return fg_json_is(c->record, "verdict", verdict);
}

bool fg_case_is_break(const struct fg_case *c)
{
	if (verdict_is(c, "platform_specific"))
		return fg_json_real(c->record, "readings.break") >= 0.5 || fg_case_mostly_fails(c);
	return verdict_is(c, "regression") || verdict_is(c, "environment_break") ||
	       verdict_is(c, "broken");
}

bool fg_case_is_flake(const struct fg_case *c)
{
	return verdict_is(c, "flaky") || verdict_is(c, "chronic") ||
	       (verdict_is(c, "platform_specific") && !fg_case_is_break(c));
}

bool fg_case_is_well(const struct fg_case *c)
{
	return verdict_is(c, "recovered") || verdict_is(c, "healthy");
}

bool fg_case_on_streak(const struct fg_case *c)
{
	long runs = fg_json_count(c->record, "streak.runs");

	return runs > 0 &&
	       (runs >= c->settings->max_streak ||
		(fg_json_get(c->record, "streak.chance") &&
		 fg_json_real(c->record, "streak.chance") < c->settings->streak_chance));
}

static bool concerns(const struct fg_case *c, const cJSON *cell)
{
	const cJSON *concerned = fg_json_get(c->record, "cells");

	return !fg_json_flag(cell, "retired") &&
	       (!concerned || !concerned->child ||
		fg_json_has_string(concerned, fg_json_text(cell, "cell")));
}

/* Fewer executions than this say too little about one cell among many. */
const cJSON *fg_case_mostly_failing_cell(const struct fg_case *c)
{
	enum { ENOUGH = 20 };
	const cJSON *cell;

	cJSON_ArrayForEach (cell, fg_json_get(c->record, "by_cell")) {
		long executions = fg_json_count(cell, "recent.executions");

		if (concerns(c, cell) && executions >= ENOUGH &&
		    2 * fg_json_count(cell, "recent.failures") > executions)
			return cell;
	}
	return NULL;
}

bool fg_case_mostly_fails(const struct fg_case *c)
{
	const cJSON *cell;
	long executions = 0, failures = 0;

	cJSON_ArrayForEach (cell, fg_json_get(c->record, "by_cell")) {
		const cJSON *counts =
			fg_json_get(cell, "recent") ? fg_json_get(cell, "recent") : cell;

		if (!concerns(c, cell))
			continue;
		executions += fg_json_count(counts, "executions");
		failures += fg_json_count(counts, "failures");
	}
	return executions ? 2 * failures > executions : fg_json_real(c->record, "rate") > 0.5;
}

long fg_case_days_since(const struct fg_case *c, const char *path)
{
	fg_time now = fg_json_time(c->record, "as_of"), then = fg_json_time(c->record, path);

	return now == FG_NO_TIME || then == FG_NO_TIME ? 0 : (long)((now - then) / FG_DAY);
}

/*
 * Days alone would call every test of a monthly suite stale. It must also have missed three runs,
 * or the time that three would take with its runs spread over the usual window.
 */
bool fg_case_is_idle(const struct fg_case *c)
{
	enum { MISSED = 3, WINDOW_DAYS = 90 };
	double days = fmax(fg_json_real(c->record, "idle.days"),
			   (double)fg_case_days_since(c, "last_run.time"));

	return days >= (double)c->settings->stale_days &&
	       (fg_json_count(c->record, "idle.runs") >= MISSED ||
		days * fg_json_real(c->record, "runs") >= MISSED * WINDOW_DAYS);
}

/* Proofs on mainline are among its failing runs already; the others are extra. */
long fg_case_failures(const struct fg_case *c)
{
	const cJSON *record = c->record;
	long runs = fg_json_count(record, fg_json_get(record, "counted") ? "counted.failing_runs"
					  : fg_json_get(record, "failing_runs") ? "failing_runs"
										: "failures");

	return FG_MAX(runs, fg_json_count(record, "same_code.retries")) +
	       fg_json_count(record, "same_code.other_branches") +
	       fg_json_count(record, "same_code.isolated");
}

static bool covers(const struct fg_quarantine_line *line, const cJSON *cell)
{
	return !line || !line->cells.count ||
	       fg_glob_find(&line->cells, fg_json_text(cell, "cell"));
}

/* A cell that never failed has been clean all along; only runs since the last failure count. */
static long runs_since_failure(const cJSON *record, const struct fg_quarantine_line *line)
{
	fg_time live = FG_NO_TIME, retired = FG_NO_TIME;
	bool failed_in_retired = false;
	long runs = LONG_MAX;
	const cJSON *cell;

	cJSON_ArrayForEach (cell, fg_json_get(record, "by_cell")) {
		fg_time failed = fg_json_time(cell, "last_failure");

		if (!covers(line, cell) || (!fg_json_flag(cell, "failed") && failed == FG_NO_TIME))
			continue;
		if (fg_json_flag(cell, "retired")) {
			failed_in_retired = true;
			retired = FG_MAX(retired, failed);
		} else {
			live = FG_MAX(live, failed);
			runs = FG_MIN(runs, fg_json_count(cell, "clean"));
		}
	}
	return failed_in_retired && retired >= live
		       ? FG_MIN(runs, fg_json_count(record, "clean.runs"))
		       : runs;
}

static long runs_needed(const struct fg_clean *clean, double bar, long cells)
{
	enum { MOST = 1000000 };
	double executions = floor(log(bar) / log1p(-clean->rate)) + 1;
	double more = ceil((executions - (double)clean->executions) / (double)FG_MAX(cells, 1));

	return clean->runs +
	       (long)(clean->chance < bar ? fmin(more, 0) : fmax(1, fmin(more, MOST)));
}

struct fg_clean fg_case_clean(const struct fg_case *c, const struct fg_quarantine_line *line)
{
	const cJSON *cells = fg_json_get(c->record, "by_cell"), *cell;
	long limit = runs_since_failure(c->record, line), covered = 0;
	struct fg_clean clean = { .no_cells = cells && cells->child };

	if (!cells)
		clean.runs = clean.executions = fg_json_count(c->record, "clean.runs");
	cJSON_ArrayForEach (cell, cells) {
		long runs = FG_MIN(limit, fg_json_count(cell, "clean"));

		if (!covers(line, cell) || fg_json_flag(cell, "retired"))
			continue;
		clean.no_cells = false;
		clean.runs = FG_MAX(clean.runs, runs);
		clean.executions += runs;
		covered++;
	}
	clean.rate = line && line->rate > 0 ? line->rate : fg_proposal_flake_rate(c->record);
	if (clean.rate <= 0)
		clean.rate = c->settings->assumed_rate;
	clean.chance = pow(1 - clean.rate, (double)clean.executions);
	/* A test that has relapsed comes in bursts: each time, it must stay clean that much longer.
	 */
	double bar = pow(c->settings->release_chance, (double)(1 + c->tickets.releases));

	clean.convincing = clean.runs >= c->settings->release_runs && clean.chance < bar;
	clean.needed_runs = FG_MAX(c->settings->release_runs, runs_needed(&clean, bar, covered));
	return clean;
}

struct fg_clean fg_case_clean_in_lines(const struct fg_case *c)
{
	struct fg_clean least = fg_case_clean(c, c->listed);

	for (const struct fg_quarantine_line *line = c->listed; line && least.convincing;
	     line = fg_quarantine_next(&c->gate->list, line))
		least = fg_case_clean(c, line);
	return least;
}
