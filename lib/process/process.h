/*
 * Runs child processes with a timeout and captures their output. Git, single tests and setup
 * commands are all run through this. To show a command's output as it comes, use foreground.h.
 *
 * A command runs without a shell, in a process group of its own, with /dev/null as its input. When
 * it ends, for any reason, everything else in its group is killed. Several may run at once, but
 * only one thread may use this module.
 *
 *	struct fg_process process = { .argv = argv, .timeout = 60 };
 *	bool succeeded = fg_process_run(&process);
 *
 *	fg_process_exit_if_interrupted();
 *	puts(fg_buf_text(&process.out.text));
 *	fg_process_release(&process);
 */
#ifndef FG_PROCESS_PROCESS_H
#define FG_PROCESS_PROCESS_H

#include "base/buf.h"

#include <stdbool.h>
#include <sys/types.h>

enum fg_process_state {
	FG_PROCESS_RUNNING,
	FG_PROCESS_EXITED,	/* `code` is its exit status */
	FG_PROCESS_CRASHED,	/* `code` is the signal that killed it */
	FG_PROCESS_TIMED_OUT,	/* we stopped it after `timeout` */
	FG_PROCESS_INTERRUPTED, /* we stopped it because this program got a signal */
	FG_PROCESS_NOT_STARTED, /* `code` is the errno */
};

/* One output stream. If it is longer than the limit, its middle is cut out without any mark. */
struct fg_process_capture {
	struct fg_buf text;
	size_t dropped; /* bytes cut from the middle */
	size_t lines;	/* newlines in the whole stream */
	int fd;		/* private */
};

/* Do not move or copy one while it runs: the module keeps a pointer to it. */
struct fg_process {
	/* Set by the caller. Only `argv` is required. */
	const char *const *argv; /* ends with NULL; argv[0] is looked up on PATH */
	const char *folder;	 /* its working directory; NULL for ours */
	/* Changes to our environment, ending with NULL: "NAME=VALUE" sets and "NAME" unsets. */
	const char *const *environment;
	double timeout;	       /* seconds, or 0 for none */
	double grace;	       /* seconds from SIGTERM to SIGKILL; 0 means 2 */
	size_t limit;	       /* bytes kept of each stream; 0 means 1 MiB */
	bool merge;	       /* capture standard error in `out` too */
	bool (*prepare)(void); /* runs in the child before exec; false, with errno, aborts */

	/* The result, once fg_process_wait() has returned it. */
	enum fg_process_state ending;
	int code;
	double seconds;
	struct fg_process_capture out, err;

	/* Private. */
	pid_t pid;
	double started, deadline;
	enum fg_process_state stop_reason; /* FG_PROCESS_RUNNING until we have signalled it */
};

/* Seconds on the monotonic clock. Deadlines throughout the program are times on this clock. */
double fg_process_clock(void);

/* Starts the command. fg_process_wait() will return it exactly once, even if it failed to start. */
void fg_process_start(struct fg_process *process);

/* Waits for any started command to end, and returns it. Returns NULL if none is left. */
struct fg_process *fg_process_wait(void);

/* Starts it and waits, when no other command is running. Returns whether it exited with 0. */
bool fg_process_run(struct fg_process *process);

/* Frees the captured output. The process may then be started again. */
void fg_process_release(struct fg_process *process);

/*
 * If SIGINT, SIGTERM, SIGHUP or SIGQUIT arrives while commands run, they all end as
 * FG_PROCESS_INTERRUPTED and no more will start, but this program goes on so that it can clean up.
 * It must then call this function, which ends the program by that signal. If no signal has arrived,
 * the function just returns.
 */
void fg_process_exit_if_interrupted(void);

/* Ends the program in the same way, for a signal that the caller caught itself. */
void fg_process_exit_by_signal(int number);

/* Sets the function that is called before the program ends by such a signal. There is only one. */
void fg_process_on_interrupt(void (*cleanup)(void));

/*
 * What a finished command says about the test that it ran. A crash or a timeout is a failure. The
 * exit statuses 125 to 127 mean that the test could not be run.
 */
enum fg_trial { FG_TRIAL_PASSED, FG_TRIAL_FAILED, FG_TRIAL_NOT_RUN };
enum fg_trial fg_process_trial(const struct fg_process *process);

/* Appends how it ended: "exited with 3", "timed out after 60 s" and so on. */
void fg_process_describe(struct fg_buf *out, const struct fg_process *process);

#endif
