#include "condition/cpu_load.h"

#include "base/diag.h"
#include "base/threads.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_BUSY = 1024 };

/* Linux may share the CPU out by session. The test has its own, so each of these needs one too. */
static _Noreturn void spin(pid_t parent)
{
	setsid();
	while (getppid() == parent)
		;
	_exit(0);
}

void fg_cpu_load_start(fg_cpu_load *load, long per_processor)
{
	long count = FG_MIN(per_processor * fg_core_count(), MAX_BUSY);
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

void fg_cpu_load_stop(fg_cpu_load *load)
{
	for (size_t i = 0; i < load->count; i++)
		kill(load->items[i], SIGKILL);
	for (size_t i = 0; i < load->count; i++)
		waitpid(load->items[i], NULL, 0);
	free(load->items);
	*load = (fg_cpu_load){ 0 };
}
