/*
 * A parallel for-loop on a pool of threads, for work that needs scratch memory or prints in order.
 * The statistics use it to go through the tests. It is built on the task queue of threads.h.
 *
 * The range is cut into batches, and each batch is given a worker: a number that no other batch
 * holds at that time. The caller keeps its scratch memory in an array by worker, and so needs no
 * locks. There are more workers than threads, so that no thread waits for a batch to be finished.
 */
#ifndef FG_BASE_POOL_H
#define FG_BASE_POOL_H

#include <stddef.h>

/* The length of that array. It is also enough for a loop with fewer threads. */
size_t fg_pool_worker_count(size_t threads);

/* Does the items `from` to `to - 1`. It runs on any thread, on several batches at once. */
typedef void fg_pool_work(void *context, size_t worker, size_t from, size_t to);

/* Runs after each batch, on the calling thread and in the order of the batches. */
typedef void fg_pool_finish(void *context, size_t worker);

/* Covers the items 0 to `count - 1`, and returns when all are finished. */
void fg_pool_for(size_t threads, size_t count, fg_pool_work *work, fg_pool_finish *finish,
		 void *context);

#endif
