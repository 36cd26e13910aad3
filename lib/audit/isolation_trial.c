#include "audit/isolation_trial.h"

#include "io/files.h"
#include "io/lines.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void fg_venue_open(struct fg_venue *venue, struct fg_audit *audit)
{
	const struct fg_launcher *launcher = audit->launcher;

	*venue = (struct fg_venue){ .audit = audit };
	venue->before_path = fg_format("%s/before", audit->copy->area);
	venue->ran_path = fg_format("%s/answer", audit->copy->area);
	/* A script often goes to the folder that it lies in, which must be the copy's. */
	if (launcher->runner_path)
		venue->runner_path = fg_copy_path(audit->copy, launcher->runner_path);
	for (char **word = launcher->command; word && *word; word++)
		FG_PUSH(venue->command, fg_copy_path(audit->copy, *word));
	FG_PUSH(venue->command, NULL);
}

void fg_venue_close(struct fg_venue *venue)
{
	fg_map_release(&venue->ran);
	fg_strings_release(&venue->command);
	free(venue->before_path);
	free(venue->ran_path);
	free(venue->runner_path);
}

/* Takes `environment`, which holds the protocol's variables. */
static void run_in_copy(struct fg_venue *venue, struct fg_single_run *one, const char *test,
			size_t others, fg_strings environment)
{
	const struct fg_audit *audit = venue->audit;
	struct fg_launcher launcher = *audit->launcher;

	for (const char *const *change = launcher.environment; change && *change; change++)
		fg_strings_add(&environment, *change);
	FG_PUSH(environment, fg_format("PWD=%s", audit->copy->folder));
	FG_PUSH(environment, fg_format("TMPDIR=%s", audit->copy->temporary));
	FG_PUSH(environment, NULL);
	launcher.environment = (const char *const *)environment.items;
	launcher.folder = audit->copy->folder;
	launcher.runner_path = venue->runner_path;
	launcher.command = venue->command.items;
	launcher.timeout *= 1 + (long)others;
	bool by_budget = fg_launcher_set_deadline(&launcher, audit->deadline);

	unlink(venue->ran_path);
	fg_single_run_execute(one, &launcher, test,
			      fg_equal(test, audit->test) ? audit->file : NULL);
	if (by_budget && one->process.ending == FG_PROCESS_TIMED_OUT) {
		one->trial = FG_TRIAL_NOT_RUN;
		free(one->how);
		one->how = fg_strdup("was cut off by --audit-budget");
	}
	fg_strings_release(&environment);
}

/* Adds the ids that the runner wrote. False if it wrote no file, as one that was not asked. */
static bool read_answer(const struct fg_venue *venue, struct fg_map *ids)
{
	struct fg_lines in;

	if (!fg_exists(venue->ran_path))
		return false;
	fg_lines_open(&in, venue->ran_path);
	while (fg_lines_next(&in))
		if (in.length)
			fg_map_adds(ids, in.text);
	fg_lines_close(&in);
	return true;
}

bool fg_venue_list(struct fg_venue *venue, struct fg_map *suite)
{
	const fg_strings *given = venue->audit->others;
	struct fg_map changed = { 0 };
	fg_strings environment = { 0 };
	struct fg_single_run one;

	if (given && given->count) {
		for (size_t i = 0; i < given->count; i++)
			fg_map_adds(suite, given->items[i]);
		return true;
	}
	FG_PUSH(environment, fg_format("FLAKEGUARD_LIST=%s", venue->ran_path));
	run_in_copy(venue, &one, venue->audit->test, 1, environment);
	bool listed = one.trial == FG_TRIAL_PASSED && read_answer(venue, suite);

	fg_single_run_release(&one);
	fg_copy_restore(venue->audit->copy, &changed);
	fg_map_release(&changed);
	return listed;
}

static void run_apart(struct fg_venue *venue, const fg_order *order)
{
	for (size_t i = 0; i < order->count; i++) {
		struct fg_single_run one;

		run_in_copy(venue, &one, order->items[i], 0, (fg_strings){ 0 });
		if (one.trial != FG_TRIAL_NOT_RUN)
			fg_map_adds(&venue->ran, order->items[i]);
		fg_single_run_release(&one);
		if (fg_audit_out_of_time(venue->audit))
			break;
	}
}

/* Returns whether the runner has answered for the order. */
static bool run_together(struct fg_venue *venue, const fg_order *order, struct fg_single_run *one)
{
	struct fg_buf ids = { 0 };
	fg_strings environment = { 0 };

	for (size_t i = 0; i < order->count; i++)
		fg_buf_addf(&ids, "%s\n", order->items[i]);
	fg_replace_file(venue->before_path, fg_buf_text(&ids), ids.length);
	fg_buf_release(&ids);
	FG_PUSH(environment, fg_format("FLAKEGUARD_BEFORE=%s", venue->before_path));
	FG_PUSH(environment, fg_format("FLAKEGUARD_RAN=%s", venue->ran_path));
	run_in_copy(venue, one, venue->audit->test, order->count, environment);
	return one->trial != FG_TRIAL_NOT_RUN && read_answer(venue, &venue->ran);
}

static bool is_together(const struct fg_sequel *sequel)
{
	return sequel->venue->ordering && !sequel->apart && sequel->order.count;
}

enum fg_trial fg_sequel_run(struct fg_audit *audit, struct fg_condition *condition)
{
	struct fg_sequel *sequel = condition->context;
	struct fg_venue *venue = sequel->venue;
	struct fg_single_run one;

	if (is_together(sequel)) {
		/* Whatever ended before the test's turn came says nothing of the test. */
		if (!run_together(venue, &sequel->order, &one))
			one.trial = FG_TRIAL_NOT_RUN;
	} else if (!sequel->order.count && !venue->ordering) {
		venue->ordering = run_together(venue, &sequel->order, &one);
	} else {
		run_apart(venue, &sequel->order);
		run_in_copy(venue, &one, audit->test, 0, (fg_strings){ 0 });
	}
	enum fg_trial trial = one.trial;

	if (trial == FG_TRIAL_FAILED && !condition->message)
		condition->message = fg_strdup(fg_single_run_summary(&one));
	if (trial == FG_TRIAL_NOT_RUN && !condition->problem) {
		const char *last = strrchr(one.tail, '\n');

		condition->problem =
			*one.tail ? fg_format("%s (%s)", one.how, last ? last + 1 : one.tail)
				  : fg_strdup(one.how);
	}
	fg_single_run_release(&one);
	fg_copy_restore(venue->audit->copy, &sequel->changed);
	return trial;
}

static void add_command(struct fg_buf *out, const struct fg_audit *audit, const char *test)
{
	const struct fg_condition plain = { 0 };
	struct fg_audit other = *audit;

	other.test = test;
	other.file = fg_equal(test, audit->test) ? audit->file : "";
	char *command = fg_audit_command(&other, &plain);

	fg_buf_adds(out, command);
	free(command);
}

char *fg_sequel_command(const struct fg_sequel *sequel)
{
	const struct fg_audit *audit = sequel->venue->audit;
	struct fg_buf out = { 0 };

	if (is_together(sequel)) {
		fg_buf_adds(&out, "first=$(mktemp) && printf '%s\\n'");
		for (size_t i = 0; i < sequel->order.count; i++) {
			fg_buf_addc(&out, ' ');
			fg_buf_add_shell_word(&out, sequel->order.items[i]);
		}
		fg_buf_adds(&out, " >\"$first\" && FLAKEGUARD_BEFORE=$first ");
	} else {
		for (size_t i = 0; i < sequel->order.count; i++) {
			add_command(&out, audit, sequel->order.items[i]);
			fg_buf_adds(&out, "; ");
		}
	}
	add_command(&out, audit, audit->test);
	return fg_buf_take(&out);
}

void fg_sequel_release(struct fg_sequel *sequel)
{
	free(sequel->order.items);
	fg_map_release(&sequel->changed);
}
