#include "bisect/round.h"

#include <stdlib.h>

static void discard(struct fg_builds *builds, size_t index)
{
	fg_worktree_close(&builds->kept.items[index]->tree);
	free(builds->kept.items[index]);
	builds->kept.items[index] = builds->kept.items[--builds->kept.count];
}

/* One whose setup failed is of no more use. */
static long worth(const struct fg_builds *builds, const struct fg_built *built)
{
	return built->supplied || built->round == builds->round ? built->round : 0;
}

static void make_room(struct fg_builds *builds)
{
	while (builds->kept.count) {
		struct fg_built **kept = builds->kept.items;
		size_t least = 0;

		for (size_t i = 1; i < builds->kept.count; i++)
			if (worth(builds, kept[i]) < worth(builds, kept[least]))
				least = i;
		bool full = (long)builds->kept.count >= builds->plan->max_worktrees;

		if (kept[least]->round == builds->round || (kept[least]->supplied && !full))
			return;
		discard(builds, least);
	}
}

/* With a setup, a commit's runs take turns in one worktree; without, another costs little. */
static struct fg_built *find(struct fg_builds *builds, const char *hash)
{
	for (size_t i = 0; i < builds->kept.count; i++) {
		struct fg_built *built = builds->kept.items[i];

		if (fg_equal(built->tree.commit, hash) &&
		    (built->round != builds->round || builds->plan->terms.slow_builds)) {
			built->round = builds->round;
			return built;
		}
	}
	return NULL;
}

/* A checkout fails for want of disk or of objects, which says nothing of the commit. */
static struct fg_built *check_out(struct fg_builds *builds, const char *hash)
{
	struct fg_built *built = fg_alloc(1, sizeof(*built));

	make_room(builds);
	built->round = builds->round;
	fg_worktree_open(&built->tree, &builds->plan->supplies);
	if (!fg_worktree_checkout(&built->tree, hash))
		fg_die("%s; TMPDIR needs room, and a clone made with --filter needs its files: run 'git fetch --refetch --no-filter'",
		       fg_buf_text(&built->tree.problem));
	FG_PUSH(builds->kept, built);
	return built;
}

static void supply_new(struct fg_builds *builds)
{
	for (size_t i = 0; i < builds->kept.count; i++) {
		struct fg_built *built = builds->kept.items[i];

		built->busy = built->round == builds->round && !built->supplied;
		if (built->busy)
			fg_worktree_start_setup(&built->tree);
	}
	while (fg_process_wait())
		;
	fg_process_exit_if_interrupted();
	for (size_t i = 0; i < builds->kept.count; i++) {
		struct fg_built *built = builds->kept.items[i];

		if (built->busy)
			built->supplied = fg_worktree_finish_setup(&built->tree);
		built->busy = false;
	}
}

static void start_those_free(const struct fg_bisect_plan *plan, struct fg_errand *errands,
			     size_t count)
{
	for (size_t i = 0; i < count; i++) {
		struct fg_built *built = errands[i].built;
		struct fg_launcher launcher = plan->launcher;

		if (errands[i].one.test || built->busy || !built->supplied)
			continue;
		built->busy = true;
		launcher.folder = built->tree.folder;
		launcher.environment = (const char *const *)built->tree.environment.items;
		fg_single_run_start(&errands[i].one, &launcher, plan->test ? plan->test : "",
				    plan->file);
	}
}

/* All builds end before any run starts, since their load could make a test fail. */
void fg_round_run(struct fg_builds *builds, struct fg_errand *errands, size_t count)
{
	builds->round++;
	for (size_t i = 0; i < count; i++)
		errands[i].built = find(builds, errands[i].hash);
	for (size_t i = 0; i < count; i++) {
		if (!errands[i].built)
			errands[i].built = find(builds, errands[i].hash);
		if (!errands[i].built)
			errands[i].built = check_out(builds, errands[i].hash);
	}
	supply_new(builds);
	start_those_free(builds->plan, errands, count);
	for (struct fg_single_run *one; (one = fg_single_run_wait());) {
		((struct fg_errand *)one)->built->busy = false; /* its first member */
		start_those_free(builds->plan, errands, count);
	}
}

void fg_builds_release(struct fg_builds *builds)
{
	while (builds->kept.count)
		discard(builds, 0);
	free(builds->kept.items);
}
