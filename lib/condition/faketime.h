/*
 * libfaketime is the library, loaded by LD_PRELOAD, with which fg-audit moves a test's clock on
 * Linux. These functions find it, check that it works, and detect the programs on which it has no
 * effect: static ones, and those written in Go.
 */
#ifndef FG_CONDITION_FAKETIME_H
#define FG_CONDITION_FAKETIME_H

#include "base/buf.h"

#include <stdbool.h>
#include <sys/types.h>

/* The library's path in one of the usual places, which the caller frees, or NULL. */
char *fg_faketime_find(void);

/* Whether `library`, which may be NULL, moves the clock. */
bool fg_faketime_works(const char *library);

/* Removes the shared memory that a run has left, which would fail the next process with its id. */
void fg_faketime_clean_up(pid_t pid);

/* A child process that polls /proc for a descendant of ours on which libfaketime has no effect. */
struct fg_faketime_monitor {
	pid_t pid;
	int fd;
};

void fg_faketime_monitor_start(struct fg_faketime_monitor *monitor);

/* Adds the name of such a program, if one was seen. */
void fg_faketime_monitor_stop(struct fg_faketime_monitor *monitor, struct fg_buf *name);

/* A program may end too soon to be seen. If `name` is empty, this checks the command's words. */
void fg_faketime_check_command(char *const *command, struct fg_buf *name);

#endif
