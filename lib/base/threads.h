/* A thread pool with a queue of tasks, whose results are handled in the order of adding. */
#ifndef FG_BASE_THREADS_H
#define FG_BASE_THREADS_H

#include <stddef.h>

enum { FG_MAX_THREADS = 64 };

/* The cores that this process may use. */
long fg_core_count(void);

/*
 * How many threads to work with: `asked` (the value of --jobs) up to FG_MAX_THREADS or, if that is
 * 0, the cores that this process may use, up to 8.
 */
size_t fg_thread_count(long asked);

/*
 * A queue of tasks. work() runs on any thread, on several tasks at once. finish() runs on the
 * thread that made the queue, within fg_tasks_add() or fg_tasks_wait(), in the order of adding; it
 * may be NULL. That thread counts as one of `threads` and works whenever it would wait, so with 1,
 * or if the system grants no thread, everything happens on it. A thread's stack is 1 MB.
 */
struct fg_tasks;
typedef void fg_task_step(void *task, void *context);

/* At most `window` tasks are added and not yet finished, which bounds memory. */
struct fg_tasks *fg_tasks_start(size_t threads, size_t window, fg_task_step *work,
				fg_task_step *finish, void *context);

/* On return the window has room, so `window` tasks can be reused in turn. */
void fg_tasks_add(struct fg_tasks *tasks, void *task);

/* Finishes the oldest tasks until at most `left` remain. */
void fg_tasks_wait(struct fg_tasks *tasks, size_t left);

/* Finishes every task and frees the queue. */
void fg_tasks_end(struct fg_tasks *tasks);

#endif
