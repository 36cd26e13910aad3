/*
 * What fg-test does with --remote: it fetches the baseline before the suite runs, and sends the
 * job's results afterwards. A remote that fails earns a warning, and the job goes on without it.
 */
#ifndef FG_SUITE_REMOTE_H
#define FG_SUITE_REMOTE_H

#include <stdbool.h>

struct fg_suite_remote {
	/* Set by the caller. */
	const char *address;
	long timeout;	/* of the pull and of the push, in seconds */
	bool run_given; /* a flag names the run, which makes it a CI job's on any system */

	/* Set by fg_suite_remote_pull(). */
	char *scratch; /* holds the other two */
	char *history; /* will do as a store for the screen; it is empty if there is no baseline */
	char *records; /* where the screen is to write its records */
};

/* Dies if the address is misspelt. */
void fg_suite_remote_pull(struct fg_suite_remote *remote);

/*
 * Sends the records and the file of observations, unless this is a fork's run or a developer's, or
 * is `unplaced`: it has no branch, and may not be the mainline's.
 */
void fg_suite_remote_push(const struct fg_suite_remote *remote, const char *rows, bool unplaced);

/* Also removes the scratch folder. */
void fg_suite_remote_release(struct fg_suite_remote *remote);

#endif
