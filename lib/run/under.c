#include "run/under.h"

#include "condition/environment.h"
#include "condition/faketime.h"
#include "condition/hang_up.h"
#include "condition/netns.h"
#include "condition/stall.h"
#include "io/files.h"
#include "secrets/redact.h"

#include <stdlib.h>
#include <string.h>

static char *find_libfaketime(const struct fg_launcher *launcher)
{
	const char *given = launcher->libfaketime;

	return given && *given ? fg_strdup(given) : fg_faketime_find();
}

void fg_under_ignores_clock(const struct fg_launcher *launcher, struct fg_buf *program)
{
	if (!launcher->runner_path)
		fg_faketime_check_command(launcher->command, program);
	else if (fg_equal(fg_file_name(launcher->runner_path), "go"))
		fg_buf_adds(program, "go test");
}

static char *clock_obstacle(const struct fg_launcher *launcher)
{
	char *library = find_libfaketime(launcher), *obstacle = NULL;
	struct fg_buf program = { 0 };

	fg_under_ignores_clock(launcher, &program);
	if (!fg_faketime_works(library))
		obstacle = fg_strdup(
			"moving the clock takes libfaketime, on Linux: install it, or give its path with --libfaketime");
	else if (program.length)
		obstacle = fg_format("libfaketime cannot move the clock of %s", program.data);
	fg_buf_release(&program);
	free(library);
	return obstacle;
}

char *fg_under_obstacle(const struct fg_launcher *launcher)
{
	const struct fg_condition *under = &launcher->under;
	int error = under->network ? fg_netns_check() : 0;

	if (error)
		return fg_format("cutting off the network takes Linux's namespaces: %s",
				 strerror(error));
	if (under->after.count && under->separate && !launcher->names_test)
		return fg_strdup("the command has no {}, so it cannot run other tests first");
	return under->clock ? clock_obstacle(launcher) : NULL;
}

static void ask_for_order(fg_strings *changes, const fg_strings *after, const char *scratch)
{
	char *path = fg_format("%s/before", scratch);
	struct fg_buf ids = { 0 };

	for (size_t i = 0; i < after->count; i++)
		fg_buf_addf(&ids, "%s\n", after->items[i]);
	fg_replace_file(path, fg_buf_text(&ids), ids.length);
	FG_PUSH(*changes, fg_format("FLAKEGUARD_BEFORE=%s", path));
	FG_PUSH(*changes, fg_format("FLAKEGUARD_RAN=%s/ran", scratch));
	fg_buf_release(&ids);
	free(path);
}

void fg_under_add_environment(fg_strings *changes, const struct fg_launcher *launcher,
			      const char *scratch)
{
	const struct fg_condition *under = &launcher->under;

	for (const char *const *given = launcher->environment; given && *given; given++)
		fg_strings_add(changes, *given);
	if (under->seed)
		fg_environment_add_seed(changes, scratch, under->seed);
	if (under->zone)
		FG_PUSH(*changes, fg_format("TZ=%s", under->zone));
	if (under->after.count && !under->separate)
		ask_for_order(changes, &under->after, scratch);
	if (under->repeat > 1) {
		FG_PUSH(*changes, fg_format("FLAKEGUARD_REPEAT=%ld", under->repeat));
		FG_PUSH(*changes, fg_format("FLAKEGUARD_REPEATED=%s/repeated", scratch));
	}
	if (under->clock) {
		char *library = find_libfaketime(launcher);

		fg_environment_add_clock(changes, scratch, library, under->clock);
		free(library);
	}
}

double fg_under_timeout(const struct fg_launcher *launcher)
{
	const struct fg_condition *under = &launcher->under;
	double tests = (double)FG_MAX(under->repeat, 1) +
		       (under->separate ? 0 : (double)under->after.count);
	double timeout = (double)launcher->timeout * tests *
			 (double)(1 + under->load + under->copies) *
			 (under->stall ? FG_STALL_SLOWDOWN : 1);

	return launcher->time_left && (!timeout || timeout > (double)launcher->time_left)
		       ? (double)launcher->time_left
		       : timeout;
}

bool (*fg_under_prepare(const struct fg_launcher *launcher))(void)
{
	if (launcher->under.network == FG_NETWORK_AS_IS)
		return launcher->prepare;
	if (launcher->under.network == FG_NETWORK_HANG_UP)
		return fg_hang_up_enter;
	return launcher->under.network == FG_NETWORK_CONTROL ? fg_netns_enter_control
							     : fg_netns_enter_loopback;
}

/* Adds the lines of the runner's answer. False if it wrote none, so does not know the question. */
static bool read_answer(const char *scratch, const char *name, fg_strings *lines)
{
	char *path = fg_format("%s/%s", scratch, name);
	struct fg_buf text = { 0 };
	bool answered = fg_is_file(path);

	if (answered)
		fg_read_file(path, &text);
	for (char *rest = text.data, *line; (line = strsep(&rest, "\r\n"));)
		if (*line)
			fg_strings_add(lines, line);
	fg_buf_release(&text);
	free(path);
	return answered;
}

/* The first test of `after` that did not run. The search goes on from the last that was found. */
static const char *first_missing(const fg_strings *after, const fg_strings *ran)
{
	size_t at = 0;

	for (size_t i = 0; i < after->count; i++) {
		size_t tried = 0;

		while (tried < ran->count && !fg_same_test(ran->items[at], after->items[i])) {
			at = (at + 1) % ran->count;
			tried++;
		}
		if (tried == ran->count)
			return after->items[i];
	}
	return NULL;
}

/* What was left out, which the caller frees, or NULL. */
static char *left_out(const struct fg_single_run *run, const struct fg_condition *under,
		      const char *scratch)
{
	bool together = under->after.count && !under->separate;
	const char *missing = together ? first_missing(&under->after, &run->ran) : NULL;
	fg_strings answer = { 0 };

	read_answer(scratch, "repeated", &answer);
	long repeated = answer.count ? strtol(answer.items[0], NULL, 10) : 1;

	fg_strings_release(&answer);
	if (together && !run->ordered)
		return fg_strdup(
			"its runner or command cannot run other tests first in one process");
	if (missing)
		return fg_format("'%s' did not run before it", missing);
	if (repeated < under->repeat)
		return fg_strdup("its runner or command cannot repeat it in one process");
	return NULL;
}

void fg_under_check(struct fg_single_run *run, const struct fg_condition *under,
		    const char *scratch, bool earlier_missed)
{
	struct fg_buf seeded = { 0 };

	if (under->seed)
		fg_environment_seeded_runtimes(&seeded, scratch);
	run->seeded = fg_buf_take(&seeded);
	run->ordered = read_answer(scratch, "ran", &run->ran);
	if (run->trial != FG_TRIAL_PASSED)
		return;
	char *reason = earlier_missed ? fg_strdup("a test that was to run first could not be run")
				      : left_out(run, under, scratch);

	if (!reason)
		return;
	free(run->how);
	run->how = fg_format("passed, but not under the condition: %s", reason);
	run->trial = FG_TRIAL_NOT_RUN;
	run->unapplied = true;
	free(reason);
}
