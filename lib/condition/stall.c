#include "condition/stall.h"

#include "base/diag.h"

#include <poll.h>
#include <signal.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static _Noreturn void stall(pid_t parent, pid_t group, long milliseconds)
{
	/* Out of the terminal's reach, so that an interrupt cannot leave the group stopped. */
	setsid();
	while (getppid() == parent) {
		struct timespec now;

		/* The gaps vary, or each stall would fall at the same point of a test's wait. */
		clock_gettime(CLOCK_MONOTONIC, &now);
		poll(NULL, 0,
		     (int)(1 +
			   now.tv_nsec / 1000 % (2 * milliseconds / (FG_STALL_SLOWDOWN - 1) + 1)));
		if (kill(-group, SIGSTOP) != 0)
			break;
		poll(NULL, 0, (int)milliseconds);
		kill(-group, SIGCONT);
	}
	_exit(0);
}

pid_t fg_stall_start(pid_t group, long milliseconds)
{
	pid_t parent = getpid(), child = fork();

	if (child < 0)
		fg_die_errno("cannot start a process");
	if (child == 0)
		stall(parent, group, milliseconds);
	return child;
}

void fg_stall_stop(pid_t child, pid_t group)
{
	kill(child, SIGKILL);
	waitpid(child, NULL, 0);
	kill(-group, SIGCONT);
}
