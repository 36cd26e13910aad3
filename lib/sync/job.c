#include "sync/job.h"

#include "process/process.h"
#include "store/store.h"
#include "sync/baselines.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* The child exits with this plus its result, which no fatal error does. */
enum { FIRST_STATUS = 100, GRACE_SECONDS = 3 };

typedef enum fg_sync_result operation(struct fg_transport *remote, const char *store);

/* Returns whether the child ended in time. */
static bool wait_for(pid_t child, double seconds, int *status)
{
	for (double deadline = fg_process_clock() + seconds; fg_process_clock() < deadline;) {
		pid_t ended = waitpid(child, status, WNOHANG);

		if (ended == child || (ended < 0 && errno != EINTR))
			return true;
		nanosleep(&(struct timespec){ .tv_nsec = 2000000 }, NULL);
	}
	return false;
}

static enum fg_sync_result in_child(operation *run, const char *address, const char *store,
				    long seconds)
{
	int status = 0;

	fflush(NULL);
	pid_t child = fork();

	if (!child) {
		struct fg_transport remote;

		fg_forget_cleanups();
		fg_process_on_interrupt(NULL);
		fg_transport_open(&remote, address, seconds);
		enum fg_sync_result result = run(&remote, store);

		fg_transport_close(&remote);
		_exit(FIRST_STATUS + (int)result);
	}
	if (child < 0) {
		fg_warn("cannot start a process to reach the remote");
	} else if (!wait_for(child, (double)seconds + 1, &status)) {
		fg_warn("the remote did not answer within %ld s", seconds);
		/* One that hangs on a dead disk may outlive even SIGKILL, so that is not awaited.
		 */
		kill(child, SIGTERM);
		if (!wait_for(child, GRACE_SECONDS, &status))
			kill(child, SIGKILL);
	} else if (WIFEXITED(status) && WEXITSTATUS(status) >= FIRST_STATUS) {
		return (enum fg_sync_result)(WEXITSTATUS(status) - FIRST_STATUS);
	}
	return FG_SYNC_FAILED;
}

enum fg_sync_result fg_sync_job_pull(const char *address, const char *folder, long seconds)
{
	return in_child(fg_sync_pull_baseline, address, folder, seconds);
}

static enum fg_sync_result push(struct fg_transport *remote, const char *store)
{
	fg_store_check(store);
	fg_store_lock(store, remote->timeout);
	fg_sync_push(remote, store);
	return FG_SYNC_DONE;
}

enum fg_sync_result fg_sync_job_push(const char *address, const char *store, long seconds)
{
	return in_child(push, address, store, seconds);
}
