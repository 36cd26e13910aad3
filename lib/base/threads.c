#define _GNU_SOURCE /* NOLINT: sched_getaffinity() */
#include "base/threads.h"

#include "base/alloc.h"

#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

enum { DEFAULT_THREADS = 8, STACK_BYTES = 1 << 20 };

struct slot {
	void *task;
	bool worked;
};

struct fg_tasks {
	fg_task_step *work, *finish;
	void *context;
	pthread_mutex_t lock;
	pthread_cond_t has_task, has_result;
	struct slot *ring;
	size_t window;
	size_t finished, begun, added; /* running totals, in rising order */
	bool ending;
	pthread_t workers[FG_MAX_THREADS];
	size_t worker_count, workers_wanted;
};

long fg_core_count(void)
{
#ifdef __linux__
	cpu_set_t allowed;

	if (!sched_getaffinity(0, sizeof(allowed), &allowed))
		return CPU_COUNT(&allowed);
#endif
	return FG_MAX(sysconf(_SC_NPROCESSORS_ONLN), 1);
}

size_t fg_thread_count(long asked)
{
	long cores = fg_core_count();

	return (size_t)(asked > 0 ? FG_MIN(asked, FG_MAX_THREADS) : FG_MIN(cores, DEFAULT_THREADS));
}

/* Called with the lock held, which it gives up meanwhile. */
static void work_on_next(struct fg_tasks *tasks)
{
	struct slot *slot = &tasks->ring[tasks->begun++ % tasks->window];

	pthread_mutex_unlock(&tasks->lock);
	tasks->work(slot->task, tasks->context);
	pthread_mutex_lock(&tasks->lock);
	slot->worked = true;
	pthread_cond_signal(&tasks->has_result);
}

static void *worker_main(void *argument)
{
	struct fg_tasks *tasks = argument;

	pthread_mutex_lock(&tasks->lock);
	while (!tasks->ending)
		if (tasks->begun < tasks->added)
			work_on_next(tasks);
		else
			pthread_cond_wait(&tasks->has_task, &tasks->lock);
	pthread_mutex_unlock(&tasks->lock);
	return NULL;
}

/* glibc reserves 64 MB of addresses for each thread's heap, which `ulimit -v` counts as used. */
static void share_heap_under_a_cap(void)
{
#ifdef __GLIBC__
	struct rlimit cap;

	if (!getrlimit(RLIMIT_AS, &cap) && cap.rlim_cur != RLIM_INFINITY)
		mallopt(M_ARENA_MAX, 1);
#endif
}

static void start_worker(struct fg_tasks *tasks)
{
	pthread_attr_t attributes;

	if (!tasks->worker_count)
		share_heap_under_a_cap();
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_BYTES);
	if (pthread_create(&tasks->workers[tasks->worker_count], &attributes, worker_main, tasks))
		tasks->workers_wanted = tasks->worker_count;
	else
		tasks->worker_count++;
	pthread_attr_destroy(&attributes);
}

struct fg_tasks *fg_tasks_start(size_t threads, size_t window, fg_task_step *work,
				fg_task_step *finish, void *context)
{
	struct fg_tasks *tasks = fg_alloc(1, sizeof(*tasks));

	tasks->work = work;
	tasks->finish = finish;
	tasks->context = context;
	tasks->window = FG_MAX(window, 1);
	tasks->ring = fg_alloc(tasks->window, sizeof(*tasks->ring));
	tasks->workers_wanted = FG_MIN(FG_MAX(threads, 1), FG_MAX_THREADS) - 1;
	pthread_mutex_init(&tasks->lock, NULL);
	pthread_cond_init(&tasks->has_task, NULL);
	pthread_cond_init(&tasks->has_result, NULL);
	return tasks;
}

void fg_tasks_wait(struct fg_tasks *tasks, size_t left)
{
	pthread_mutex_lock(&tasks->lock);
	while (tasks->finished < tasks->added) {
		struct slot oldest = tasks->ring[tasks->finished % tasks->window];

		if (oldest.worked) {
			tasks->finished++;
			pthread_mutex_unlock(&tasks->lock);
			if (tasks->finish)
				tasks->finish(oldest.task, tasks->context);
			pthread_mutex_lock(&tasks->lock);
		} else if (tasks->added - tasks->finished <= left) {
			break;
		} else if (tasks->begun < tasks->added) {
			work_on_next(tasks);
		} else {
			pthread_cond_wait(&tasks->has_result, &tasks->lock);
		}
	}
	pthread_mutex_unlock(&tasks->lock);
}

void fg_tasks_add(struct fg_tasks *tasks, void *task)
{
	pthread_mutex_lock(&tasks->lock);
	tasks->ring[tasks->added++ % tasks->window] = (struct slot){ .task = task };
	pthread_cond_signal(&tasks->has_task);
	pthread_mutex_unlock(&tasks->lock);
	/* A single task needs no thread. */
	if (tasks->worker_count < FG_MIN(tasks->workers_wanted, tasks->added - 1))
		start_worker(tasks);
	fg_tasks_wait(tasks, tasks->workers_wanted ? tasks->window - 1 : 0);
}

void fg_tasks_end(struct fg_tasks *tasks)
{
	fg_tasks_wait(tasks, 0);
	pthread_mutex_lock(&tasks->lock);
	tasks->ending = true;
	pthread_cond_broadcast(&tasks->has_task);
	pthread_mutex_unlock(&tasks->lock);
	for (size_t i = 0; i < tasks->worker_count; i++)
		pthread_join(tasks->workers[i], NULL);
	pthread_mutex_destroy(&tasks->lock);
	pthread_cond_destroy(&tasks->has_task);
	pthread_cond_destroy(&tasks->has_result);
	free(tasks->ring);
	free(tasks);
}
