/*
 * Runs a command as a shell would: with our input, and with its output shown as it comes. Unlike
 * process.h, it leaves alone whatever the command started, such as a build daemon, and does not
 * wait for that.
 */
#ifndef FG_PROCESS_FOREGROUND_H
#define FG_PROCESS_FOREGROUND_H

#include "base/buf.h"

#include <stdbool.h>

/* Zero it and fill in the first part. */
struct fg_foreground {
	char *const *argv;	  /* ends with NULL; argv[0] is looked for on PATH */
	char *const *environment; /* "NAME=VALUE" to add, ending with NULL; may be NULL */
	int output;		  /* the descriptor that its standard output goes to */
	const char *copy;	  /* a file that also gets its standard output, or NULL */
	struct fg_buf *console;	  /* gets the lines of both streams without colours, or NULL */

	int status;	 /* as a shell gives it: 128 + N after signal N, 127 if not found */
	int signal;	 /* that ended it, or 0 */
	int start_error; /* the errno if it could not start, or 0 */
	bool lost;	 /* `copy` or `console` lacks part of the output */
};

/*
 * SIGINT, SIGTERM, SIGHUP and SIGQUIT are passed on to the command. Once it has ended, the program
 * dies of that signal, by fg_process_exit_if_interrupted().
 */
void fg_foreground_run(struct fg_foreground *command);

#endif
