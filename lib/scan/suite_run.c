#include "scan/suite_run.h"

#include "condition/cpu_load.h"
#include "condition/environment.h"
#include "condition/faketime.h"
#include "io/files.h"
#include "process/output.h"
#include "process/process.h"
#include "scan/results.h"
#include "suite/recognise.h"

#include <stdlib.h>
#include <string.h>

/* A run that takes this many times as long as expected, and a while more, has hung. */
enum { HUNG_FACTOR = 5, HUNG_SECONDS = 20 };

/* About how many times as long a run takes under load. */
enum { LOADED_FACTOR = 3 };

/* Sets our own variables, so that `env NAME=VALUE` in the command wins. Returns the old values. */
static fg_strings swap_environment(const fg_strings *changes)
{
	fg_strings old = { 0 };

	for (size_t i = 0; i < changes->count; i++) {
		const char *entry = changes->items[i], *equals = strchr(entry, '=');
		char *name = fg_strndup(entry, strcspn(entry, "="));
		const char *value = getenv(name);

		FG_PUSH(old, value ? fg_format("%s=%s", name, value) : fg_strdup(name));
		if (equals ? setenv(name, equals + 1, 1) : unsetenv(name))
			fg_die_errno("cannot set %s", name);
		free(name);
	}
	/* A name may come twice, so they are to be put back from the last. */
	for (size_t i = 0; i < old.count / 2; i++) {
		char *first = old.items[i];

		old.items[i] = old.items[old.count - 1 - i];
		old.items[old.count - 1 - i] = first;
	}
	return old;
}

static void adjust(struct fg_suite *suite, const void *context)
{
	const struct fg_scan_state *scan = context;

	if (!scan->in_place)
		fg_suite_setenv(suite, "TMPDIR", "%s", scan->copy.temporary);
	fg_scan_adjust(suite, &scan->runs.items[scan->runs.count - 1].conditions);
}

static void execute(struct fg_scan_state *scan, const struct fg_condition *under, double timeout)
{
	fg_strings changes = { 0 };
	fg_cpu_load load = { 0 };

	if (under->seed)
		fg_environment_add_seed(&changes, scan->scratch, under->seed);
	if (under->clock)
		fg_environment_add_clock(&changes, scan->scratch, scan->libfaketime, under->clock);
	if (under->zone)
		FG_PUSH(changes, fg_format("TZ=%s", under->zone));
	fg_strings old = swap_environment(&changes);

	fg_suite_execution_release(&scan->execution);
	scan->plan.timeout = FG_MAX(FG_MIN(timeout, fg_scan_time_left(scan->end)), 1);
	scan->plan.stall = under->stall;
	scan->plan.adjust = adjust;
	scan->plan.context = scan;
	fg_cpu_load_start(&load, under->load);
	fg_suite_execute(&scan->execution, &scan->plan);
	fg_cpu_load_stop(&load);
	fg_strings_release(&changes);
	changes = swap_environment(&old);
	fg_strings_release(&changes);
	fg_strings_release(&old);
}

double fg_scan_expected_seconds(const struct fg_scan_state *scan,
				const struct fg_scan_conditions *conditions)
{
	const struct fg_condition *under = &conditions->under;
	double plain = scan->runs.items[0].seconds, each_repeat = plain;

	/* The first run may have had to compile, and a repeat costs no start-up. */
	for (size_t i = 1; i < scan->runs.count; i++)
		if (!scan->runs.items[i].problem)
			plain = FG_MIN(plain, scan->runs.items[i].seconds);
	for (size_t i = 1; i < scan->runs.count; i++) {
		const struct fg_scan_run *run = &scan->runs.items[i];

		if (run->conditions.under.repeat > 1 && !run->problem)
			each_repeat = FG_MIN(each_repeat,
					     (run->seconds - 0.8 * plain) /
						     (double)(run->conditions.under.repeat - 1));
	}
	return (plain + each_repeat * (double)FG_MAX(under->repeat - 1, 0)) *
	       (under->load || under->stall ? LOADED_FACTOR : 1);
}

static const char *problem_of(struct fg_scan_state *scan)
{
	const struct fg_suite_execution *execution = &scan->execution;

	if (execution->timed_out)
		return fg_scan_time_left(scan->end) <= 0 ? "the budget ran out" : "it hung";
	if (!execution->suite.reports.count)
		return fg_arena_format(&scan->arena, "it wrote no report, and exited with %d",
				       execution->suite.status);
	return execution->incomplete ? "its report is empty or cut off" : NULL;
}

void fg_scan_run_suite(struct fg_scan_state *scan, struct fg_scan_conditions conditions)
{
	const struct fg_condition *under = &conditions.under;
	double timeout =
		!scan->runs.count
			? (double)FG_DAY
			: HUNG_SECONDS + HUNG_FACTOR * fg_scan_expected_seconds(scan, &conditions);
	bool in_process = !scan->framework || (scan->framework->factors & FG_SCAN_REPEAT);

	fg_scan_reset(scan);
	double start = fg_process_clock();

	FG_PUSH(scan->runs, (struct fg_scan_run){ .conditions = conditions,
						  .problem = "it was interrupted",
						  .excused = true });
	struct fg_scan_run *run = &scan->runs.items[scan->runs.count - 1];

	/* Failing a repeat in one process, the second run at least finds the files of the first. */
	for (long left = in_process ? 1 : FG_MAX(under->repeat, 1); left > 0; left--)
		execute(scan, under, timeout);
	run->seconds = fg_process_clock() - start;
	run->problem = problem_of(scan);
	free(scan->tail);
	scan->tail = fg_output_tail(&scan->execution.suite.console);
	if (!scan->execution.timed_out)
		fg_scan_record(scan, scan->execution.rows);
	if (!run->problem && !run->tests.count)
		run->problem = "no test ran";
	if (!run->problem && scan->execution.suite.diagnosis == FG_SUITE_CUT_SHORT &&
	    run->tests.count < scan->runs.items[0].tests.count)
		run->problem = fg_arena_strdup(&scan->arena, scan->execution.suite.why);
	if (!run->problem && run->tests.count < scan->runs.items[0].tests.count / 2)
		run->problem = "most of its tests did not run";
	run->excused = under->load || under->stall || under->clock ||
		       (scan->execution.timed_out && fg_scan_time_left(scan->end) <= 0);
}

/* The runner is to work in the checkout too, so no argument may lead into the copy. */
static void add_argument(struct fg_scan_state *scan, const char *word)
{
	const char *folder = scan->in_place ? scan->home : scan->copy.folder;
	const char *here = strstr(word, folder);
	const char *top = scan->in_place ? NULL : strstr(word, scan->copy.top);
	struct fg_buf text = { 0 };

	if (here) {
		fg_buf_addf(&text, "%.*s.%s", (int)(here - word), word, here + strlen(folder));
	} else if (top) {
		fg_buf_addf(&text, "%.*s.", (int)(top - word), word);
		for (const char *at = folder + strlen(scan->copy.top); *at; at++)
			fg_buf_adds(&text, *at == '/' ? "/.." : "");
		fg_buf_adds(&text, top + strlen(scan->copy.top));
	} else {
		fg_buf_adds(&text, word);
	}
	/* That is what pytest assumes, and the commands that we print are shorter without it. */
	if (!fg_equal(text.data, "--rootdir=."))
		fg_strings_add(&scan->runner_arguments, fg_buf_text(&text));
	fg_buf_release(&text);
}

static void choose_runner(struct fg_scan_state *scan, const struct fg_suite *suite)
{
	fg_strings options = { 0 };
	struct fg_buf command = { 0 };

	if (suite->framework->rerun_options)
		suite->framework->rerun_options(suite, &options);
	for (size_t i = 0; i < options.count; i++)
		add_argument(scan, options.items[i]);
	FG_PUSH(scan->runner_arguments, NULL);
	scan->runner_arguments.count--;
	for (size_t i = 0; i < suite->invocation.count; i++)
		fg_buf_addf(&command, "%s%s", i ? " " : "", suite->invocation.items[i]);
	scan->runner_command = fg_buf_take(&command);
	scan->needs_runner_command = strchr(scan->runner_command, '=') != NULL;
	scan->launcher.timeout = HUNG_SECONDS + (long)(HUNG_FACTOR * scan->runs.items[0].seconds);
	scan->launcher.runner = suite->framework->name;
	scan->launcher.command = scan->runner_arguments.count ? scan->runner_arguments.items : NULL;
	fg_launcher_prepare(&scan->launcher);
	fg_strings_release(&options);
}

/* A hook can tell which framework a command such as `make test` has started. */
static void learn_framework(struct fg_scan_state *scan)
{
	const struct fg_suite *suite = &scan->execution.suite;
	struct fg_suite inner = { .scratch = suite->scratch };
	fg_strings words = { 0 };

	if (!suite->framework)
		fg_scan_hooked_command(suite, &words);
	if (words.count) {
		FG_PUSH(words, NULL);
		words.count--;
		fg_suite_recognise(&inner, words.items);
		suite = &inner;
	}
	scan->framework = fg_scan_framework(suite->framework);
	if (suite->framework)
		choose_runner(scan, suite);
	inner.scratch = NULL;
	fg_suite_release(&inner);
	fg_strings_release(&words);
}

bool fg_scan_first_run(struct fg_scan_state *scan)
{
	fg_scan_run_suite(scan, (struct fg_scan_conditions){ 0 });
	if (!scan->runs.items[0].tests.count && !scan->in_place && !scan->execution.timed_out) {
		scan->in_place = "it gave no results in a copy of the project";
		scan->runs.count = 0;
		fg_scan_run_suite(scan, (struct fg_scan_conditions){ 0 });
	}
	learn_framework(scan);
	scan->possible = scan->framework->factors | FG_SCAN_REPEAT;
	if (!fg_faketime_works(scan->libfaketime))
		scan->possible &= ~(unsigned)FG_SCAN_CLOCK;
	return scan->runs.items[0].tests.count > 0;
}
