#include "reports/discover/read_queue.h"

#include "base/threads.h"

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
	FINDINGS_PER_THREAD = 16,
	MOST_FINDINGS = 128, /* each may hold a file open, and macOS allows 256 */
	/* Bytes of reports in hand: any number within the first, one a thread within the second. */
	SMALL_LOAD = 16 << 20,
	LARGE_LOAD = 1 << 30,
};

struct fg_backlog {
	struct fg_tasks *tasks;
	size_t threads, count, load, large_load;
};

struct fg_finding *fg_finding_new(const struct fg_walk *walk)
{
	struct fg_finding *finding = fg_alloc(1, sizeof(*finding));

	finding->walk = *walk;
	finding->format = FG_NO_FORMAT;
	finding->fd = -1;
	return finding;
}

void fg_finding_free(struct fg_finding *finding)
{
	if (finding->fd >= 0)
		close(finding->fd);
	fg_results_release(&finding->report);
	fg_buf_release(&finding->bytes);
	free(finding->problem);
	free(finding->path);
	free(finding);
}

static ssize_t read_finding(struct fg_stream *in, char *into, size_t room)
{
	struct fg_finding *finding = in->source;
	struct fg_stream *rest = finding->rest;
	size_t got = FG_MIN(room, finding->bytes.length - finding->taken);

	if (got) {
		memcpy(into, finding->bytes.data + finding->taken, got);
		finding->taken += got;
	} else if (finding->fd >= 0) {
		return fg_stream_read_fd(in, finding->fd, into, room);
	} else if (rest && fg_stream_peek(rest, 1)) {
		got = fg_stream_read(rest, into, room);
	} else {
		in->problem = rest ? rest->problem : finding->problem;
	}
	return (ssize_t)got;
}

static void read_report(void *task, void *context)
{
	struct fg_finding *finding = task;
	struct fg_stream in = { .read = read_finding, .source = finding };

	(void)context;
	if (finding->format == FG_NO_FORMAT)
		return;
	fg_formats_read(&finding->report, finding->format, &in);
	fg_stream_release(&in);
	fg_buf_release(&finding->bytes);
}

static void tell(void *task, void *context)
{
	struct fg_backlog *backlog = context;
	struct fg_finding *finding = task;
	const struct fg_walk *walk = &finding->walk;
	struct fg_results *report = &finding->report;

	if (finding->call) {
		finding->call(walk->context);
	} else if (finding->format == FG_NO_FORMAT) {
		walk->bad(walk->context, finding->path, 0, finding->problem);
	} else if (walk->wants && !walk->wants(walk->context, report->format)) {
		/* Neither its rows nor its faults matter. */
	} else if (report->problem) {
		walk->bad(walk->context, finding->path, report->problem_line, report->problem);
	} else {
		const char *below = finding->path + finding->named_length;

		walk->found(walk->context, report, finding->path, *below ? below + 1 : NULL);
		*report = (struct fg_results){ 0 };
	}
	backlog->count--;
	backlog->load -= finding->size;
	fg_finding_free(finding);
}

struct fg_backlog *fg_backlog_start(size_t threads)
{
	struct fg_backlog *backlog = fg_alloc(1, sizeof(*backlog));
	struct rlimit cap;

	backlog->threads = threads;
	backlog->large_load = LARGE_LOAD;
	/* At worst, reading a report takes four times its size. */
	if (!getrlimit(RLIMIT_AS, &cap))
		backlog->large_load = (size_t)FG_MIN(cap.rlim_cur / 8, LARGE_LOAD);
	backlog->tasks =
		fg_tasks_start(threads, FG_MIN(threads * FINDINGS_PER_THREAD, MOST_FINDINGS),
			       read_report, tell, backlog);
	return backlog;
}

static bool has_room(const struct fg_backlog *backlog, size_t size)
{
	return !backlog->count ||
	       backlog->load + size <=
		       (backlog->count > backlog->threads ? SMALL_LOAD : backlog->large_load);
}

void fg_backlog_add(struct fg_backlog *backlog, struct fg_finding *finding)
{
	bool borrows = finding->rest;

	while (!has_room(backlog, finding->size))
		fg_tasks_wait(backlog->tasks, backlog->count - 1);
	backlog->count++;
	backlog->load += finding->size;
	fg_tasks_add(backlog->tasks, finding);
	if (borrows)
		fg_tasks_wait(backlog->tasks, 0);
}

void fg_backlog_call(struct fg_backlog *backlog, const struct fg_walk *walk,
		     void (*call)(void *context))
{
	struct fg_finding *finding = fg_finding_new(walk);

	finding->call = call;
	fg_backlog_add(backlog, finding);
}

void fg_backlog_end(struct fg_backlog *backlog)
{
	fg_tasks_end(backlog->tasks);
	free(backlog);
}
