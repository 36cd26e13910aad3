/* Runs the test on busy processors, and beside copies of itself. */
#include "audit/means.h"
#include "base/threads.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { COPIES = 3, MOST_BUSY = 1024 };

/* Linux may share time between sessions, and the test has its own, so each of these has too. */
static _Noreturn void spin(pid_t parent)
{
	setsid();
	while (getppid() == parent)
		;
	_exit(0);
}

void fg_load_start(fg_load *load, long each_processor)
{
	long count = FG_MIN(each_processor * fg_core_count(), MOST_BUSY);
	pid_t parent = getpid();

	for (long i = 0; i < count; i++) {
		pid_t pid = fork();

		if (pid < 0)
			fg_die_errno("cannot start %ld busy processes; lower --audit-load", count);
		if (pid == 0)
			spin(parent);
		FG_PUSH(*load, pid);
	}
}

void fg_load_stop(fg_load *load)
{
	for (size_t i = 0; i < load->count; i++)
		kill(load->items[i], SIGKILL);
	for (size_t i = 0; i < load->count; i++)
		waitpid(load->items[i], NULL, 0);
	free(load->items);
	*load = (fg_load){ 0 };
}

/* Takes `name`. */
static bool try_part(struct fg_audit *audit, char *name, struct fg_under under, long runs,
		     struct fg_axis_finding *finding)
{
	struct fg_condition with = { .name = name, .under = under };
	struct fg_condition without = { .name = fg_strdup("alone") };
	bool implicated = fg_audit_try(audit, runs, &with, &without, finding);

	fg_condition_release(&with);
	fg_condition_release(&without);
	return implicated;
}

/* Clean only if both parts are. */
static void join(struct fg_axis_finding *first, struct fg_axis_finding *second)
{
	bool implicated = second->result == FG_AXIS_IMPLICATED;
	char *why =
		implicated ? fg_strdup(second->why) : fg_format("%s %s", first->why, second->why);

	if (implicated || (second->result != FG_AXIS_CLEAN && first->result != FG_AXIS_UNCLEAR)) {
		fg_axis_finding_release(first);
		*first = *second;
	} else {
		fg_axis_finding_release(second);
	}
	fg_axis_conclude(first, first->result, "%s", why);
	free(why);
}

/* Load comes first: copies are a load too, so they are blamed only for what load does not do. */
static void examine(struct fg_audit *audit, struct fg_axis_finding *finding)
{
	struct fg_axis_finding beside = { 0 };

	if (try_part(audit, fg_format("under CPU load (%ld busy for each processor)", audit->load),
		     (struct fg_under){ .load = audit->load }, (audit->runs + 1) / 2, finding))
		return;
	try_part(audit, fg_format("beside %d copies of itself", COPIES),
		 (struct fg_under){ .copies = COPIES }, (audit->runs + 3) / 4, &beside);
	join(finding, &beside);
}

const struct fg_axis fg_contention_axis = {
	"contention",
	"If load fails it, wait for the event itself with a generous deadline, not for a fixed time, and assert nothing about speed. If copies do, give each run its own temporary folder, port (bind to 0) and database.",
	examine,
};
