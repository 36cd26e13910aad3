/*
 * Runs one command in the foreground, as a shell would: it reads our standard input, and its output
 * appears as it is printed. fg-test runs the user's suite this way. The output can also be copied,
 * as by tee(1).
 *
 * Unlike process.h, this has no timeout, and it neither kills nor waits for processes that the
 * command leaves running, such as a build daemon.
 */
#ifndef FG_PROCESS_FOREGROUND_H
#define FG_PROCESS_FOREGROUND_H

#include "base/buf.h"

#include <stdbool.h>

struct fg_foreground {
	/* Set by the caller. */
	char *const *argv;	  /* ends with NULL; argv[0] is looked up on PATH */
	char *const *environment; /* "NAME=VALUE" entries to add, ending with NULL; may be NULL */
	int output;		  /* the descriptor that its standard output goes to */
	const char *copy;	  /* a file that also gets its standard output, or NULL */
	struct fg_buf *console;	  /* collects its output and errors without colours; or NULL */

	/* The result. These must start as zero. */
	int status;	 /* as a shell gives it: 128 + N after signal N, 127 if not found */
	int signal;	 /* the signal that killed it, or 0 */
	int start_error; /* the errno if it could not start, or 0 */
	bool truncated;	 /* `copy` or `console` lacks part of the output */
};

/*
 * Returns when the command has ended. SIGINT, SIGTERM, SIGHUP and SIGQUIT are forwarded to it; in
 * that case this does not return, but ends the program with fg_process_exit_by_signal().
 */
void fg_foreground_run(struct fg_foreground *command);

#endif
