/*
 * Runs commands without a shell, each in a process group of its own, with nothing on standard
 * input. When a command ends, however it ends, so does whatever it left running in its group.
 */
#ifndef FG_PROCESS_PROCESS_H
#define FG_PROCESS_PROCESS_H

#include "base/buf.h"

#include <stdbool.h>
#include <sys/types.h>

enum fg_process_state {
	FG_PROCESS_RUNNING,
	FG_PROCESS_EXITED,	/* `code` is its exit status */
	FG_PROCESS_CRASHED,	/* `code` is the signal */
	FG_PROCESS_TIMED_OUT,	/* it outlived `timeout` */
	FG_PROCESS_INTERRUPTED, /* we were told to stop; see fg_process_exit_if_interrupted() */
	FG_PROCESS_NOT_STARTED, /* `code` is the errno */
};

/* One stream. Past the limit, the first and last halves are kept, joined without a mark. */
struct fg_process_capture {
	struct fg_buf text;
	size_t dropped; /* bytes missing from the middle */
	size_t lines;	/* line ends in the whole stream */
	int fd;
};

/* Zero it and fill in the first part. It must stay where it is until it has ended. */
struct fg_process {
	const char *const *argv; /* ends with NULL; argv[0] is looked for on PATH */
	const char *folder;	 /* NULL for ours */
	const char *const
		*environment;  /* "NAME=VALUE" sets and "NAME" unsets; NULL for no change */
	double timeout;	       /* seconds, or 0 for none */
	double grace;	       /* seconds from SIGTERM to SIGKILL; 0 means 2 */
	size_t limit;	       /* bytes kept of each stream; 0 means 1 MiB */
	bool merge;	       /* standard error goes to `out` too */
	bool (*prepare)(void); /* if set, the child calls it first; false and errno if it cannot */

	enum fg_process_state ending;
	int code;
	double seconds;
	struct fg_process_capture out, err;

	pid_t pid;
	double started, deadline;
	enum fg_process_state stopped_as; /* why we have signalled it, or FG_PROCESS_RUNNING */
};

/* Seconds on a clock that only goes forward, from some time in the past. */
double fg_process_clock(void);

/* Starts the command. Each start is answered by one fg_process_wait(), even if it failed. */
void fg_process_start(struct fg_process *process);

/* Waits until one of the started commands ends, and returns it; NULL if there is none. */
struct fg_process *fg_process_wait(void);

/* Both steps, when nothing else is running. Returns whether it exited with 0. */
bool fg_process_run(struct fg_process *process);

/* Frees the output. The process may then be started again. */
void fg_process_release(struct fg_process *process);

/*
 * SIGINT, SIGTERM, SIGHUP or SIGQUIT during a command ends all commands as FG_PROCESS_INTERRUPTED,
 * and no more start. The caller tidies up and calls this, which dies of that signal if there was
 * one.
 */
void fg_process_exit_if_interrupted(void);

/* The same for a signal that the caller caught itself. */
void fg_process_exit_by_signal(int number);

/* Has fg_process_exit_if_interrupted() call `tidy` before it dies. It replaces an earlier one. */
void fg_process_on_interrupt(void (*tidy)(void));

/* What an ended command says about the test that it ran. */
enum fg_trial { FG_TRIAL_PASSED, FG_TRIAL_FAILED, FG_TRIAL_NOT_RUN };
enum fg_trial fg_process_trial(const struct fg_process *process);

/* Adds "exited with 3", "timed out after 60 s" and so on. */
void fg_process_describe(struct fg_buf *out, const struct fg_process *process);

#endif
