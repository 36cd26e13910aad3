#include "reports/discover/read_queue.h"

#include "base/threads.h"

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
	TASKS_PER_THREAD = 16,
	MAX_TASKS = 128, /* each may hold a file open, and macOS allows 256 */
	/* The bytes that may be queued: for any number of reports, and for one on each thread. */
	SMALL_LOAD = 16 << 20,
	LARGE_LOAD = 1 << 30,
};

struct fg_read_queue {
	struct fg_tasks *tasks;
	size_t threads, count, load, large_load;
};

struct fg_read_task *fg_read_task_new(const struct fg_walk *walk)
{
	struct fg_read_task *task = fg_alloc(1, sizeof(*task));

	task->walk = *walk;
	task->format = FG_NO_FORMAT;
	task->fd = -1;
	return task;
}

void fg_read_task_free(struct fg_read_task *task)
{
	if (task->fd >= 0)
		close(task->fd);
	fg_results_release(&task->report);
	fg_buf_release(&task->bytes);
	free(task->problem);
	free(task->path);
	free(task);
}

static ssize_t read_task_bytes(struct fg_stream *in, char *into, size_t room)
{
	struct fg_read_task *task = in->source;
	struct fg_stream *rest = task->rest;
	size_t got = FG_MIN(room, task->bytes.length - task->taken);

	if (got) {
		memcpy(into, task->bytes.data + task->taken, got);
		task->taken += got;
	} else if (task->fd >= 0) {
		return fg_stream_read_fd(in, task->fd, into, room);
	} else if (rest && fg_stream_peek(rest, 1)) {
		got = fg_stream_read(rest, into, room);
	} else {
		in->problem = rest ? rest->problem : task->problem;
	}
	return (ssize_t)got;
}

static void read_report(void *argument, void *context)
{
	struct fg_read_task *task = argument;
	struct fg_stream in = { .read = read_task_bytes, .source = task };

	(void)context;
	if (task->format == FG_NO_FORMAT)
		return;
	fg_formats_read(&task->report, task->format, &in);
	fg_bazel_status_apply(task->bazel, &task->report);
	fg_stream_release(&in);
	fg_buf_release(&task->bytes);
}

static void deliver(void *argument, void *context)
{
	struct fg_read_queue *queue = context;
	struct fg_read_task *task = argument;
	const struct fg_walk *walk = &task->walk;
	struct fg_results *report = &task->report;

	if (task->call) {
		task->call(walk->context);
	} else if (task->format == FG_NO_FORMAT) {
		walk->bad(walk->context, task->path, 0, task->problem);
	} else if (walk->wants && !walk->wants(walk->context, report->format)) {
		/* Neither its rows nor its faults matter. */
	} else if (report->problem) {
		walk->bad(walk->context, task->path, report->problem_line, report->problem);
	} else {
		const char *below = task->path + task->named_length;

		walk->found(walk->context, report, task->path, *below ? below + 1 : NULL);
		*report = (struct fg_results){ 0 };
	}
	queue->count--;
	queue->load -= task->size;
	fg_read_task_free(task);
}

struct fg_read_queue *fg_read_queue_start(size_t threads)
{
	struct fg_read_queue *queue = fg_alloc(1, sizeof(*queue));
	struct rlimit cap;

	queue->threads = threads;
	queue->large_load = LARGE_LOAD;
	/* At worst, reading a report takes four times its size. */
	if (!getrlimit(RLIMIT_AS, &cap))
		queue->large_load = (size_t)FG_MIN(cap.rlim_cur / 8, LARGE_LOAD);
	queue->tasks = fg_tasks_start(threads, FG_MIN(threads * TASKS_PER_THREAD, MAX_TASKS),
				      read_report, deliver, queue);
	return queue;
}

static bool has_room(const struct fg_read_queue *queue, size_t size)
{
	return !queue->count ||
	       queue->load + size <=
		       (queue->count > queue->threads ? SMALL_LOAD : queue->large_load);
}

void fg_read_queue_add(struct fg_read_queue *queue, struct fg_read_task *task)
{
	bool borrows = task->rest;

	while (!has_room(queue, task->size))
		fg_tasks_wait(queue->tasks, queue->count - 1);
	queue->count++;
	queue->load += task->size;
	fg_tasks_add(queue->tasks, task);
	if (borrows)
		fg_tasks_wait(queue->tasks, 0);
}

void fg_read_queue_call(struct fg_read_queue *queue, const struct fg_walk *walk,
			void (*call)(void *context))
{
	struct fg_read_task *task = fg_read_task_new(walk);

	task->call = call;
	fg_read_queue_add(queue, task);
}

void fg_read_queue_end(struct fg_read_queue *queue)
{
	fg_tasks_end(queue->tasks);
	free(queue);
}
