#include "bisect/runner.h"

#include <stdlib.h>

static void discard(struct fg_bisect_runner *runner, size_t index)
{
	fg_worktree_close(&runner->kept.items[index]->tree);
	free(runner->kept.items[index]);
	runner->kept.items[index] = runner->kept.items[--runner->kept.count];
}

/* The least recently used is evicted first, but before it any whose setup has failed. */
static long keep_priority(const struct fg_bisect_runner *runner,
			  const struct fg_bisect_checkout *checkout)
{
	return checkout->ready || checkout->round == runner->round ? checkout->round : 0;
}

static void make_room(struct fg_bisect_runner *runner)
{
	while (runner->kept.count) {
		struct fg_bisect_checkout **kept = runner->kept.items;
		size_t least = 0;

		for (size_t i = 1; i < runner->kept.count; i++)
			if (keep_priority(runner, kept[i]) < keep_priority(runner, kept[least]))
				least = i;
		bool full = (long)runner->kept.count >= runner->settings->max_worktrees;

		if (kept[least]->round == runner->round || (kept[least]->ready && !full))
			return;
		discard(runner, least);
	}
}

/* With a setup command, a commit's runs share one worktree. Without, another costs little. */
static struct fg_bisect_checkout *find(struct fg_bisect_runner *runner, const char *hash)
{
	for (size_t i = 0; i < runner->kept.count; i++) {
		struct fg_bisect_checkout *checkout = runner->kept.items[i];

		if (fg_equal(checkout->tree.commit, hash) &&
		    (checkout->round != runner->round ||
		     runner->settings->search_options.slow_builds)) {
			checkout->round = runner->round;
			return checkout;
		}
	}
	return NULL;
}

/* A checkout fails for lack of disk or of objects. That is not the commit's fault, so it dies. */
static struct fg_bisect_checkout *check_out(struct fg_bisect_runner *runner, const char *hash)
{
	struct fg_bisect_checkout *checkout = fg_alloc(1, sizeof(*checkout));

	make_room(runner);
	checkout->round = runner->round;
	fg_worktree_open(&checkout->tree, &runner->settings->worktree);
	if (!fg_worktree_checkout(&checkout->tree, hash))
		fg_die("%s; TMPDIR needs room, and a clone made with --filter needs its files: run 'git fetch --refetch --no-filter'",
		       fg_buf_text(&checkout->tree.problem));
	FG_PUSH(runner->kept, checkout);
	return checkout;
}

static void set_up_new(struct fg_bisect_runner *runner)
{
	for (size_t i = 0; i < runner->kept.count; i++) {
		struct fg_bisect_checkout *checkout = runner->kept.items[i];

		checkout->busy = checkout->round == runner->round && !checkout->ready;
		if (checkout->busy)
			fg_worktree_start_setup(&checkout->tree);
	}
	while (fg_process_wait())
		;
	fg_process_exit_if_interrupted();
	for (size_t i = 0; i < runner->kept.count; i++) {
		struct fg_bisect_checkout *checkout = runner->kept.items[i];

		if (checkout->busy)
			checkout->ready = fg_worktree_finish_setup(&checkout->tree);
		checkout->busy = false;
	}
}

static void start_unblocked_jobs(const struct fg_bisect_settings *settings,
				 struct fg_bisect_job *jobs, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		struct fg_bisect_checkout *checkout = jobs[i].checkout;
		struct fg_launcher launcher = settings->launcher;

		if (jobs[i].run.test || checkout->busy || !checkout->ready)
			continue;
		checkout->busy = true;
		fg_launcher_enter(&launcher, &checkout->tree);
		fg_single_run_start(&jobs[i].run, &launcher, settings->test ? settings->test : "",
				    settings->file);
	}
}

/* All builds end before any run starts, since their load could make a test fail. */
void fg_bisect_runner_run(struct fg_bisect_runner *runner, struct fg_bisect_job *jobs, size_t count)
{
	runner->round++;
	for (size_t i = 0; i < count; i++)
		jobs[i].checkout = find(runner, jobs[i].hash);
	for (size_t i = 0; i < count; i++) {
		if (!jobs[i].checkout)
			jobs[i].checkout = find(runner, jobs[i].hash);
		if (!jobs[i].checkout)
			jobs[i].checkout = check_out(runner, jobs[i].hash);
	}
	set_up_new(runner);
	start_unblocked_jobs(runner->settings, jobs, count);
	for (struct fg_single_run *run; (run = fg_single_run_wait());) {
		((struct fg_bisect_job *)run)->checkout->busy = false; /* its first member */
		start_unblocked_jobs(runner->settings, jobs, count);
	}
}

void fg_bisect_runner_release(struct fg_bisect_runner *runner)
{
	while (runner->kept.count)
		discard(runner, 0);
	free(runner->kept.items);
}
