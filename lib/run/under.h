/*
 * The parts of a single run that apply the launcher's condition, and then check that it was
 * applied. single_run.c is their main user. `scratch` is the run's own temporary folder.
 */
#ifndef FG_RUN_UNDER_H
#define FG_RUN_UNDER_H

#include "run/single_run.h"

/* Adds the name of the launcher's program if libfaketime is known to have no effect on it. */
void fg_under_ignores_clock(const struct fg_launcher *launcher, struct fg_buf *program);

/* Why the condition cannot be applied here, which the caller frees, or NULL. */
char *fg_under_obstacle(const struct fg_launcher *launcher);

/* Adds the launcher's changes to the environment, and then the condition's. */
void fg_under_add_environment(fg_strings *changes, const struct fg_launcher *launcher,
			      const char *scratch);

/* The launcher's timeout, lengthened so that the condition's extra work cannot fail the test. */
double fg_under_timeout(const struct fg_launcher *launcher);

/* For `prepare` in struct fg_process. */
bool (*fg_under_prepare(const struct fg_launcher *launcher))(void);

/*
 * Reads the runner's answers into a run that has ended, and takes back its pass if part of the
 * condition was left out. `earlier_missed` says that one of the separate tests could not be run.
 */
void fg_under_check(struct fg_single_run *run, const struct fg_condition *under,
		    const char *scratch, bool earlier_missed);

#endif
