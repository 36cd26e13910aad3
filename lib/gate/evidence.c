#include "gate/evidence.h"

#include <math.h>

/* A test that has missed so many runs may have stopped running. */
enum { MISSED_RUNS = 3 };

bool fg_gate_is_break(const struct fg_test_record *test)
{
	if (test->verdict == FG_VERDICT_PLATFORM_SPECIFIC)
		return test->readings.broken >= 0.5 || fg_gate_mostly_fails(test);
	return fg_verdict_is_break(test->verdict);
}

bool fg_gate_is_flake(const struct fg_test_record *test)
{
	if (test->verdict == FG_VERDICT_PLATFORM_SPECIFIC)
		return !fg_gate_is_break(test);
	return fg_verdict_is_flake(test->verdict);
}

static bool is_concerned(const struct fg_test_record *test, const struct fg_record_cell *cell)
{
	return !cell->retired &&
	       (!test->scope.cells.count || fg_text_list_has(test->scope.cells, cell->cell));
}

bool fg_gate_mostly_fails(const struct fg_test_record *test)
{
	struct fg_tally recent = { 0 };

	for (size_t i = 0; i < test->by_cell.count; i++)
		if (is_concerned(test, &test->by_cell.items[i]))
			fg_tally_add(&recent, test->by_cell.items[i].recent);
	return recent.executions ? 2 * recent.failures > recent.executions : test->share.rate > 0.5;
}

const struct fg_record_cell *fg_gate_mostly_failing_cell(const struct fg_test_record *test)
{
	/* Among many cells, one with fewer executions could look bad by chance. */
	enum { ENOUGH_EXECUTIONS = 20 };

	for (size_t i = 0; i < test->by_cell.count; i++) {
		const struct fg_record_cell *cell = &test->by_cell.items[i];

		if (is_concerned(test, cell) && cell->recent.executions >= ENOUGH_EXECUTIONS &&
		    2 * cell->recent.failures > cell->recent.executions)
			return cell;
	}
	return NULL;
}

/*
 * Days alone would call every test of a monthly suite stale. It must also have missed three runs,
 * or the time that three would take if its runs were spread over the usual window.
 */
bool fg_gate_is_idle(const struct fg_test_record *test, long stale_days)
{
	long days = FG_MAX(test->idle.days, fg_gate_days_between(test->last_run.time, test->as_of));

	return days >= stale_days &&
	       (test->idle.runs >= MISSED_RUNS ||
		(double)days * (double)test->runs >= MISSED_RUNS * FG_GATE_WINDOW_DAYS);
}

bool fg_gate_has_stopped(const struct fg_test_record *test)
{
	return test->idle.runs >= MISSED_RUNS * (1 + test->idle.usual);
}

bool fg_gate_may_be_rising(const struct fg_test_record *test)
{
	const double too_likely = 0.05;

	return fg_gate_failures(test) <= 2 && test->readings.rise >= too_likely;
}

bool fg_gate_streak_may_last(const struct fg_test_record *test, long runs)
{
	const double too_likely = 0.07;
	double by_luck = pow(test->flake.rate_now, (double)(runs - test->streak.runs));

	/* While it passes in other cells, bad luck in one will not be mistaken for a break. */
	for (size_t i = 0; i < test->by_cell.count; i++)
		if (!test->by_cell.items[i].retired && !test->by_cell.items[i].streak)
			by_luck = 0;
	return test->readings.broken + by_luck >= too_likely;
}

/* A retry on the mainline is among its failing runs already, but the other reruns are not. */
long fg_gate_failures(const struct fg_test_record *test)
{
	return FG_MAX(test->counted.failing_runs, test->same_code.retries) +
	       test->same_code.other_branches + test->same_code.isolated +
	       test->unmerged.failing_runs;
}

long fg_gate_days_between(fg_time then, fg_time now)
{
	return now == FG_NO_TIME || then == FG_NO_TIME ? 0 : (long)((now - then) / FG_DAY);
}
