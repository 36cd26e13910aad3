/* What a walk has met and not yet told: its reports are read on several threads, and told in order.
 */
#ifndef FG_REPORTS_DISCOVER_READ_QUEUE_H
#define FG_REPORTS_DISCOVER_READ_QUEUE_H

#include "reports/discover/callbacks.h"

/* A report to read, if it has a `format`; otherwise a `problem` to tell, or a `call` to make. */
struct fg_finding {
	struct fg_walk walk;
	char *path;
	size_t named_length; /* of the start of `path` that the walk was given */

	int format;
	struct fg_buf bytes;	/* the report's first, or all */
	struct fg_stream *rest; /* or NULL; it is read before fg_backlog_add() returns */
	int fd;			/* or -1: a file with the rest, which the finding owns */
	size_t size;		/* of the whole, as far as it is known */
	char *problem;		/* of a report: why its bytes end early */

	void (*call)(void *context);

	size_t taken; /* of `bytes` */
	struct fg_results report;
};

struct fg_finding *fg_finding_new(const struct fg_walk *walk);
void fg_finding_free(struct fg_finding *finding);

/* All callbacks are made on the thread that calls these functions. */
struct fg_backlog *fg_backlog_start(size_t threads);

/* Takes ownership. */
void fg_backlog_add(struct fg_backlog *backlog, struct fg_finding *finding);

/* Has `call` made with the walk's context, after everything that was added before. */
void fg_backlog_call(struct fg_backlog *backlog, const struct fg_walk *walk,
		     void (*call)(void *context));

/* Tells all that is left, and frees the backlog. */
void fg_backlog_end(struct fg_backlog *backlog);

#endif
