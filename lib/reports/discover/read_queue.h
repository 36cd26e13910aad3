/*
 * A queue that parses reports on several threads, and delivers them to a walk's callbacks in the
 * order in which they were found. It bounds the bytes and the open files that are waiting.
 */
#ifndef FG_REPORTS_DISCOVER_READ_QUEUE_H
#define FG_REPORTS_DISCOVER_READ_QUEUE_H

#include "reports/discover/bazel_status.h"
#include "reports/discover/callbacks.h"

/* One of three things: a report to parse if it has a `format`, a `call` to make, or a `problem`. */
struct fg_read_task {
	struct fg_walk walk;
	char *path;
	size_t named_length; /* of the start of `path` that the walk was given */

	int format;
	struct fg_buf bytes;	/* the start of the report, or all of it */
	struct fg_stream *rest; /* or NULL; it is read before fg_read_queue_add() returns */
	int fd;			/* or -1: a file with the rest, which the task owns */
	size_t size;		/* of the whole, as far as it is known */
	char *problem;		/* of a report: why its bytes end early */
	struct fg_bazel_status bazel;

	void (*call)(void *context);

	size_t taken; /* of `bytes` */
	struct fg_results report;
};

/* The task owns its path, bytes, descriptor and problem. */
struct fg_read_task *fg_read_task_new(const struct fg_walk *walk);
void fg_read_task_free(struct fg_read_task *task);

/* All callbacks are made on the thread that calls these functions. */
struct fg_read_queue *fg_read_queue_start(size_t threads);

/* Takes ownership of the task. It may deliver earlier ones meanwhile. */
void fg_read_queue_add(struct fg_read_queue *queue, struct fg_read_task *task);

/* Has `call` made with the walk's context, after everything that was added before. */
void fg_read_queue_call(struct fg_read_queue *queue, const struct fg_walk *walk,
			void (*call)(void *context));

/* Delivers all that is left, and frees the queue. */
void fg_read_queue_end(struct fg_read_queue *queue);

#endif
