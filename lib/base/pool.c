#include "base/pool.h"

#include "base/alloc.h"
#include "base/threads.h"

#include <stdlib.h>

/* Batches are large enough to be worth handing over, and small enough to share the work evenly. */
enum { WORKERS_PER_THREAD = 2, LARGEST_BATCH = 32, BATCHES_PER_WORKER = 8 };

struct loop {
	fg_pool_work *work;
	fg_pool_finish *finish;
	void *context;
};

struct batch {
	size_t worker, from, to;
};

size_t fg_pool_worker_count(size_t threads)
{
	return threads > 1 ? threads * WORKERS_PER_THREAD : 1;
}

static void work_on_batch(void *task, void *context)
{
	const struct loop *loop = context;
	const struct batch *batch = task;

	loop->work(loop->context, batch->worker, batch->from, batch->to);
}

static void finish_batch(void *task, void *context)
{
	const struct loop *loop = context;
	const struct batch *batch = task;

	loop->finish(loop->context, batch->worker);
}

void fg_pool_for(size_t threads, size_t count, fg_pool_work *work, fg_pool_finish *finish,
		 void *context)
{
	struct loop loop = { work, finish, context };
	size_t workers = fg_pool_worker_count(threads);
	size_t size = FG_MIN(count / workers / BATCHES_PER_WORKER + 1, LARGEST_BATCH);
	struct batch *batches = fg_alloc(workers, sizeof(*batches));
	struct fg_tasks *tasks =
		fg_tasks_start(threads, workers, work_on_batch, finish_batch, &loop);

	for (size_t from = 0; from < count; from += size) {
		size_t worker = from / size % workers;

		batches[worker] = (struct batch){ worker, from, FG_MIN(from + size, count) };
		fg_tasks_add(tasks, &batches[worker]);
	}
	fg_tasks_end(tasks);
	free(batches);
}
