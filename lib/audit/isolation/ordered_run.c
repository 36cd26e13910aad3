#include "audit/isolation/ordered_run.h"

#include "io/files.h"
#include "io/lines.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void fg_order_runner_open(struct fg_order_runner *runner, struct fg_audit *audit)
{
	const struct fg_launcher *launcher = audit->launcher;

	*runner = (struct fg_order_runner){ .audit = audit };
	runner->before_path = fg_format("%s/before", audit->copy->area);
	runner->ran_path = fg_format("%s/answer", audit->copy->area);
	/* A script often changes to the folder that it lies in, so it must be run from the copy. */
	if (launcher->runner_path)
		runner->runner_path = fg_project_copy_path(audit->copy, launcher->runner_path);
	for (char **word = launcher->command; word && *word; word++)
		FG_PUSH(runner->command, fg_project_copy_path(audit->copy, *word));
	FG_PUSH(runner->command, NULL);
}

void fg_order_runner_close(struct fg_order_runner *runner)
{
	fg_map_release(&runner->ran);
	fg_strings_release(&runner->command);
	free(runner->before_path);
	free(runner->ran_path);
	free(runner->runner_path);
}

/* Takes ownership of `environment`, which holds the variables of the runner protocol. */
static void run_in_copy(struct fg_order_runner *runner, struct fg_single_run *run, const char *test,
			size_t others, fg_strings environment)
{
	const struct fg_audit *audit = runner->audit;
	struct fg_launcher launcher = *audit->launcher;

	for (const char *const *change = launcher.environment; change && *change; change++)
		fg_strings_add(&environment, *change);
	FG_PUSH(environment, fg_format("PWD=%s", audit->copy->folder));
	FG_PUSH(environment, fg_format("TMPDIR=%s", audit->copy->temporary));
	FG_PUSH(environment, NULL);
	launcher.environment = (const char *const *)environment.items;
	launcher.folder = audit->copy->folder;
	launcher.runner_path = runner->runner_path;
	launcher.command = runner->command.items;
	launcher.under.repeat = runner->repeat;
	launcher.timeout *= 1 + (long)others;
	bool by_budget = fg_launcher_set_deadline(&launcher, audit->deadline);

	unlink(runner->ran_path);
	fg_single_run_execute(run, &launcher, test,
			      fg_equal(test, audit->test) ? audit->file : NULL);
	if (by_budget && run->process.ending == FG_PROCESS_TIMED_OUT) {
		run->trial = FG_TRIAL_NOT_RUN;
		free(run->how);
		run->how = fg_strdup("was cut off by --audit-budget");
	}
	fg_strings_release(&environment);
}

/* Adds the ids that the runner wrote. False if it wrote no file, so does not know the protocol. */
static bool read_answer(const struct fg_order_runner *runner, struct fg_map *ids)
{
	struct fg_lines in;

	if (!fg_exists(runner->ran_path))
		return false;
	fg_lines_open(&in, runner->ran_path);
	while (fg_lines_next(&in))
		if (in.length)
			fg_map_adds(ids, in.text);
	fg_lines_close(&in);
	return true;
}

bool fg_order_runner_list_tests(struct fg_order_runner *runner, struct fg_map *suite)
{
	const fg_strings *given = runner->audit->others;
	struct fg_map changed = { 0 };
	fg_strings environment = { 0 };
	struct fg_single_run run;

	if (given && given->count) {
		for (size_t i = 0; i < given->count; i++)
			fg_map_adds(suite, given->items[i]);
		return true;
	}
	FG_PUSH(environment, fg_format("FLAKEGUARD_LIST=%s", runner->ran_path));
	run_in_copy(runner, &run, runner->audit->test, 1, environment);
	bool listed = run.trial == FG_TRIAL_PASSED && read_answer(runner, suite);

	fg_single_run_release(&run);
	fg_project_copy_restore(runner->audit->copy, &changed);
	fg_map_release(&changed);
	return listed;
}

static void run_separately(struct fg_order_runner *runner, const fg_test_order *order)
{
	for (size_t i = 0; i < order->count; i++) {
		struct fg_single_run run;

		run_in_copy(runner, &run, order->items[i], 0, (fg_strings){ 0 });
		if (run.trial != FG_TRIAL_NOT_RUN)
			fg_map_adds(&runner->ran, order->items[i]);
		fg_single_run_release(&run);
		if (fg_audit_out_of_time(runner->audit))
			break;
	}
}

/* Returns whether the runner confirmed that it ran the order. */
static bool run_together(struct fg_order_runner *runner, const fg_test_order *order,
			 struct fg_single_run *run)
{
	struct fg_buf ids = { 0 };
	fg_strings environment = { 0 };

	for (size_t i = 0; i < order->count; i++)
		fg_buf_addf(&ids, "%s\n", order->items[i]);
	fg_replace_file(runner->before_path, fg_buf_text(&ids), ids.length);
	fg_buf_release(&ids);
	FG_PUSH(environment, fg_format("FLAKEGUARD_BEFORE=%s", runner->before_path));
	FG_PUSH(environment, fg_format("FLAKEGUARD_RAN=%s", runner->ran_path));
	run_in_copy(runner, run, runner->audit->test, order->count, environment);
	return run->trial != FG_TRIAL_NOT_RUN && read_answer(runner, &runner->ran);
}

static bool is_together(const struct fg_ordered_run *ordered)
{
	return ordered->runner->can_order && !ordered->separate && ordered->order.count;
}

enum fg_trial fg_ordered_run_execute(struct fg_audit *audit, struct fg_audit_condition *condition)
{
	struct fg_ordered_run *ordered = condition->context;
	struct fg_order_runner *runner = ordered->runner;
	struct fg_single_run run;

	if (ordered->repeat) {
		runner->repeat = ordered->repeat;
		run_in_copy(runner, &run, audit->test, 0, (fg_strings){ 0 });
		runner->repeat = 0;
	} else if (is_together(ordered)) {
		/* A run that ended before the test's turn says nothing about the test. */
		if (!run_together(runner, &ordered->order, &run))
			run.trial = FG_TRIAL_NOT_RUN;
	} else if (!ordered->order.count && !runner->can_order) {
		runner->can_order = run_together(runner, &ordered->order, &run);
	} else {
		run_separately(runner, &ordered->order);
		run_in_copy(runner, &run, audit->test, 0, (fg_strings){ 0 });
	}
	enum fg_trial trial =
		fg_audit_judge(audit, condition, &run, !ordered->order.count && !ordered->repeat);

	if (trial == FG_TRIAL_NOT_RUN && !condition->problem) {
		const char *last = strrchr(run.tail, '\n');

		condition->problem =
			*run.tail ? fg_format("%s (%s)", run.how, last ? last + 1 : run.tail)
				  : fg_strdup(run.how);
	}
	fg_single_run_release(&run);
	fg_project_copy_restore(runner->audit->copy, &ordered->changed);
	return trial;
}

struct fg_condition fg_ordered_run_condition(const struct fg_ordered_run *ordered)
{
	struct fg_condition condition = { .repeat = ordered->repeat,
					  .separate = !is_together(ordered) };

	for (size_t i = 0; i < ordered->order.count; i++)
		fg_strings_add(&condition.after, ordered->order.items[i]);
	return condition;
}

void fg_ordered_run_release(struct fg_ordered_run *ordered)
{
	free(ordered->order.items);
	fg_map_release(&ordered->changed);
}
