#include "scan/scan.h"

#include "condition/faketime.h"
#include "git/git.h"
#include "io/files.h"
#include "process/output.h"
#include "process/process.h"
#include "process/scratch.h"
#include "scan/alone.h"
#include "scan/report.h"
#include "scan/results.h"
#include "scan/suite_run.h"
#include "suite/recognise.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { REPEAT_SECONDS = 8, REPLAYS = 2, NOT_RUN = 125 };

/* Shares of the budget: after which causes come before more runs, and what is kept for them. */
static const double SEARCH_SHARE = 0.55, RESERVE_SHARE = 0.12;

/* For the functions that run when the program ends early. */
static struct fg_scan_state *current;

static void remove_scratch(void)
{
	if (current->execution.suite.scratch)
		fg_scratch_remove(current->execution.suite.scratch);
	fg_scratch_remove(current->scratch);
}

static void note_commit(struct fg_scan_state *scan)
{
	struct fg_git git = { .folder = scan->home };

	if (fg_git(&git, "rev-parse", "--verify", "--quiet", "HEAD", NULL))
		scan->commit = fg_git_line(&git);
	scan->dirty = scan->commit && !fg_git(&git, "diff", "--quiet", "HEAD", "--", NULL);
	fg_git_release(&git);
}

static void open_scan(struct fg_scan_state *scan)
{
	struct fg_suite suite = { 0 };

	scan->start = fg_process_clock();
	scan->end = scan->budget ? scan->start + (double)scan->budget : 0;
	scan->home = fg_realpath(".");
	scan->launcher = (struct fg_launcher)FG_LAUNCHER_INIT;
	if (!scan->libfaketime || !*scan->libfaketime)
		scan->libfaketime = scan->found_libfaketime = fg_faketime_find();
	scan->launcher.libfaketime = scan->libfaketime;
	note_commit(scan);
	scan->plan.command = scan->command;
	for (const char *const *flag =
		     FG_WORDS("--no-env", "--run=scan", "--layout=", "--skip-bad=no");
	     *flag; flag++)
		fg_strings_add(&scan->plan.converter, *flag);
	fg_suite_plan_prepare(&scan->plan);
	/* Go prints its report once we add -json, and an unknown command may print anything. */
	fg_suite_recognise(&suite, scan->command);
	if (!suite.framework || fg_equal(suite.program, "go test"))
		scan->plan.printed = FG_SUITE_REPORT_MAYBE_PRINTED;
	fg_suite_release(&suite);
	scan->scratch = fg_scratch_make();
	current = scan;
	fg_at_die(remove_scratch);
	fg_process_on_interrupt(remove_scratch);
	fg_scan_defer_signals();
	fg_project_copy_open(&scan->copy, scan->scratch, &scan->links);
	scan->in_place = scan->copy.problem;
}

static void go_home(const struct fg_scan_state *scan)
{
	if (chdir(scan->home) != 0)
		fg_die_errno("cannot enter %s", scan->home);
}

static void close_scan(struct fg_scan_state *scan)
{
	char *texts[] = { scan->scratch,	   scan->home,		 scan->commit,
			  scan->found_libfaketime, scan->runner_command, scan->tail };

	go_home(scan);
	fg_suite_execution_release(&scan->execution);
	fg_project_copy_close(&scan->copy);
	remove_scratch();
	for (size_t i = 0; i < FG_LENGTH(texts); i++)
		free(texts[i]);
	fg_suite_plan_release(&scan->plan);
	fg_launcher_release(&scan->launcher);
	fg_strings_release(&scan->runner_arguments);
	fg_map_release(&scan->ids);
	fg_map_release(&scan->kinds);
	free(scan->runs.items);
	free(scan->tests.items);
	fg_arena_release(&scan->arena);
	scan->scratch = "";
}

/* Whether it has passed and failed, and its cause has yet to be sought. */
static bool awaits_cause(const struct fg_scan_state *scan, const struct fg_scan_test *test)
{
	return test->passes.count && !test->sought && fg_scan_best_failure(scan, test);
}

/* Its results under these conditions. Runs that were made for another test count too. */
static struct fg_tally replay(struct fg_scan_state *scan, uint32_t number,
			      struct fg_scan_conditions conditions)
{
	long made = 0;

	for (size_t i = 0; i < scan->runs.count; i++)
		made += fg_scan_conditions_equal(&conditions, &scan->runs.items[i].conditions);
	for (;; made++) {
		struct fg_tally tally =
			fg_scan_tally(scan, &scan->tests.items[number], &conditions);

		if (made >= REPLAYS || tally.failures < made ||
		    fg_scan_expected_seconds(scan, &conditions) > fg_scan_time_left(scan->end))
			return tally;
		fg_scan_run_suite(scan, conditions);
	}
}

/* The first run is no control: it may have left something outside the copy for all later ones. */
static struct fg_tally run_control(struct fg_scan_state *scan, uint32_t number,
				   struct fg_scan_conditions control)
{
	bool made = false;

	for (size_t i = 1; i < scan->runs.count; i++)
		made |= fg_scan_conditions_equal(&control, &scan->runs.items[i].conditions);
	if (!made && fg_scan_expected_seconds(scan, &control) > fg_scan_time_left(scan->end))
		return (struct fg_tally){ 0 };
	if (!made)
		fg_scan_run_suite(scan, control);
	return fg_scan_tally(scan, &scan->tests.items[number], &control);
}

/* Runs the suite with each of `factors` by itself that the test's failing runs had in common. */
static void explain_by_suite(struct fg_scan_state *scan, uint32_t number, unsigned factors)
{
	const struct fg_scan_test *test = &scan->tests.items[number];
	struct fg_scan_conditions had =
		scan->runs.items[fg_scan_best_failure(scan, test)->run].conditions;
	unsigned suspects = fg_scan_failing_factors(scan, test);

	/* A test that pollutes itself fails both when repeated and when reordered. */
	if (!suspects && !fg_scan_tally(scan, test, &(struct fg_scan_conditions){ 0 }).failures)
		suspects = fg_scan_factors(&had);

	for (unsigned factor = 1; factor <= suspects; factor *= 2) {
		struct fg_scan_explanation why = {
			.cause = FG_SCAN_BY_FACTOR,
			.factor = factor,
			.conditions = fg_scan_conditions_only(
				had, factor == FG_SCAN_CLOCK ? factor | FG_SCAN_ZONE : factor)
		};
		struct fg_scan_conditions control = { 0 };

		if (suspects & factors & factor)
			why.with = replay(scan, number, why.conditions);
		if (why.with.failures < REPLAYS)
			continue;
		if (factor == FG_SCAN_CLOCK)
			control.under = (struct fg_condition){ .clock = fg_scan_ordinary_clock(
								       had.under.clock),
							       .zone = had.under.zone };
		why.without = run_control(scan, number, control);
		test = &scan->tests.items[number];
		if (!why.without.executions || (why.without.failures && factor != FG_SCAN_CLOCK))
			return;
		if (why.without.failures ||
		    (factor & FG_SCAN_SEED & ~fg_scan_passing_factors(scan, test)))
			why.cause = FG_SCAN_OUR_DOING;
		scan->tests.items[number].why = why;
		return;
	}
}

typedef FG_ARRAY(uint32_t) test_numbers;

/*
 * Lists the tests whose cause is to be sought. One failure often brings many others, so the first
 * of each run comes before the rest of any. A doubtful one leads, as it is named only with a cause.
 */
static void list_waiting(struct fg_scan_state *scan, test_numbers *waiting)
{
	for (int pass = 0; pass < 3; pass++)
		for (size_t run = 0; run < scan->runs.count; run++)
			for (size_t i = 0; i < scan->runs.items[run].tests.count; i++) {
				uint32_t number = scan->runs.items[run].tests.items[i];
				struct fg_scan_test *test = &scan->tests.items[number];
				const struct fg_scan_failure *failure =
					awaits_cause(scan, test) ? fg_scan_best_failure(scan, test)
								 : NULL;

				if (!failure || failure->run != run ||
				    (!pass && failure->weight != FG_SCAN_DOUBTFUL))
					continue;
				test->sought = true;
				FG_PUSH(*waiting, number);
				if (pass < 2)
					break;
			}
}

static void explain(struct fg_scan_state *scan)
{
	test_numbers waiting = { 0 };

	list_waiting(scan, &waiting);
	if (waiting.count)
		fg_scan_progress("seeking why %zu test%s failed", waiting.count,
				 fg_plural((long)waiting.count));
	/* Later steps are less likely to tell, so every test has one before any has the next. */
	for (int step = 0; step < 4; step++)
		for (size_t i = 0; i < waiting.count && fg_scan_time_left(scan->end) > 0; i++) {
			struct fg_scan_test *test = &scan->tests.items[waiting.items[i]];

			if (test->why.cause != FG_SCAN_UNKNOWN || !fg_scan_best_failure(scan, test))
				continue;
			if (step == 0 && scan->launcher.runner)
				fg_scan_explain_alone(scan, test, scan->end);
			else if (step == 1)
				explain_by_suite(scan, waiting.items[i],
						 FG_SCAN_ORDER | FG_SCAN_REPEAT);
			else if (step == 2 && scan->launcher.runner)
				fg_scan_provoke_alone(scan, test,
						      fg_process_clock() +
							      fg_scan_time_left(scan->end) / 2);
			else if (step == 3)
				explain_by_suite(scan, waiting.items[i], FG_SCAN_ALL_FACTORS);
		}
	free(waiting.items);
}

static struct fg_scan_conditions next_conditions(const struct fg_scan_state *scan, long round)
{
	struct fg_scan_conditions plain = { 0 }, twice = { .under.repeat = 2 };
	double seconds = fg_scan_expected_seconds(scan, &plain);
	double each_repeat = FG_MAX(fg_scan_expected_seconds(scan, &twice) - seconds, 0.001);
	double fitting = scan->budget ? (double)scan->budget * SEARCH_SHARE / seconds / 1.4 : 100;
	long many = (long)FG_MAX(FG_MIN(REPEAT_SECONDS / each_repeat, FG_SCAN_MAX_REPEAT), 2);
	bool in_process = scan->framework->factors & FG_SCAN_REPEAT;
	struct fg_scan_conditions conditions = fg_scan_conditions_only(
		fg_scan_schedule(round, (long)FG_MIN(fitting, (double)scan->rounds),
				 in_process ? many : 0),
		scan->possible);

	/* Near the end of the budget, a run without the slow factors may still fit. */
	if (fg_scan_expected_seconds(scan, &conditions) > fg_scan_time_left(scan->end) * 0.8)
		conditions.under.load = conditions.under.stall = 0;
	if (fg_scan_expected_seconds(scan, &conditions) > fg_scan_time_left(scan->end) * 0.8)
		conditions.under.repeat = 0;
	return conditions;
}

static void search(struct fg_scan_state *scan)
{
	double budget = (double)scan->budget;

	for (long round = 1; round < scan->rounds; round++) {
		if (round > 2 && scan->budget &&
		    fg_scan_time_left(scan->end) < budget * (1 - SEARCH_SHARE))
			explain(scan);
		struct fg_scan_conditions conditions = next_conditions(scan, round);

		if (fg_scan_expected_seconds(scan, &conditions) >
		    fg_scan_time_left(scan->end) - (round > 2 ? budget * RESERVE_SHARE : 0))
			break;
		fg_scan_progress("run %ld of up to %ld", round + 1, scan->rounds);
		fg_scan_run_suite(scan, conditions);
	}
	explain(scan);
}

static void report_early(void)
{
	current->interrupted = true;
	go_home(current);
	remove_scratch();
	if (current->framework)
		fg_scan_report_all(current);
	fflush(stdout);
}

int fg_scan_run(struct fg_scan_state *scan)
{
	open_scan(scan);
	fg_process_on_interrupt(report_early);
	fg_scan_progress("run 1 of up to %ld", scan->rounds);
	if (fg_scan_first_run(scan))
		search(scan);
	else
		fg_output_show_tail(scan->tail);
	go_home(scan);
	int status = fg_scan_report_all(scan);

	close_scan(scan);
	return status;
}

int fg_scan_replay(struct fg_scan_state *scan, const char *id, struct fg_scan_conditions conditions)
{
	int status = FG_EXIT_OK;

	open_scan(scan);
	if (conditions.under.clock && !fg_faketime_works(scan->libfaketime))
		fg_die("moving the clock takes libfaketime, on Linux");
	/* Only a run shows whether the framework can repeat a test in one process. */
	if (conditions.under.repeat > 1)
		fg_scan_first_run(scan);
	for (long round = 0; status == FG_EXIT_OK && round < scan->rounds; round++) {
		size_t before = scan->runs.count;

		fg_scan_run_suite(scan, conditions);
		status = fg_scan_report_replay(scan, id, before);
		if (fg_scan_expected_seconds(scan, &conditions) > fg_scan_time_left(scan->end))
			break;
	}
	close_scan(scan);
	return status == FG_EXIT_TROUBLE ? NOT_RUN : status;
}
