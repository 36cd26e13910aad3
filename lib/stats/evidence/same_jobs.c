#include "stats/evidence/same_jobs.h"

#include <math.h>
#include <stdlib.h>

static int compare_places(const void *left, const void *right)
{
	const struct fg_job_place *a = left, *b = right;

	return a->run != b->run ? FG_COMPARE(a->run, b->run) : FG_COMPARE(a->cell, b->cell);
}

static void add_place(struct fg_flaked_jobs *flaked, bool *in_cell,
		      const struct fg_timeline *timeline, uint32_t run, uint32_t cell)
{
	uint32_t rank = timeline->history->cell_rank[timeline->cells.items[cell].number];

	FG_PUSH(flaked->jobs, (struct fg_job_place){ run, rank });
	in_cell[cell] = true;
}

static void sort_and_drop_repeats(struct fg_flaked_jobs *flaked)
{
	struct fg_job_place *places = flaked->jobs.items;
	size_t kept = 0;

	FG_SORT(flaked->jobs, compare_places);
	for (size_t i = 0; i < flaked->jobs.count; i++)
		if (!kept || compare_places(&places[kept - 1], &places[i]))
			places[kept++] = places[i];
	flaked->jobs.count = kept;
}

static void add_exposure(struct fg_flaked_jobs *flaked, const bool *in_cell,
			 const struct fg_cell_run *cell_runs, size_t count)
{
	for (size_t i = 0; i < count && flaked->jobs.count; i++)
		flaked->exposure +=
			fg_cell_run_counts(&cell_runs[i]) && in_cell[cell_runs[i].cell] &&
			cell_runs[i].run >= flaked->jobs.items[0].run &&
			cell_runs[i].run <= flaked->jobs.items[flaked->jobs.count - 1].run;
}

struct fg_flaked_jobs fg_flaked_jobs_find(const struct fg_timeline *timeline)
{
	struct fg_flaked_jobs flaked = { 0 };
	bool *in_cell = fg_alloc(timeline->cells.count, sizeof(*in_cell));

	for (size_t at = timeline->window; at < timeline->cell_runs.count; at++) {
		const struct fg_cell_run *cell_run = &timeline->cell_runs.items[at];

		if (fg_cell_run_is_transient(timeline, cell_run))
			add_place(&flaked, in_cell, timeline, cell_run->run, cell_run->cell);
	}
	for (size_t i = 0; i < timeline->rerun_passes.count; i++)
		add_place(&flaked, in_cell, timeline, timeline->rerun_passes.items[i].run,
			  timeline->rerun_passes.items[i].cell);
	for (size_t i = 0; i < timeline->branch_evidence.count; i++) {
		const struct fg_cell_run *cell_run = &timeline->branch_evidence.items[i];

		if (fg_cell_run_failed(cell_run))
			add_place(&flaked, in_cell, timeline, cell_run->run, cell_run->cell);
	}
	sort_and_drop_repeats(&flaked);
	add_exposure(&flaked, in_cell, timeline->cell_runs.items, timeline->cell_runs.count);
	add_exposure(&flaked, in_cell, timeline->branch_cell_runs.items,
		     timeline->branch_cell_runs.count);
	free(in_cell);
	return flaked;
}

typedef FG_ARRAY(uint32_t) numbers;

/* Tests that flaked in exactly the same jobs. A large group is thus compared once, not in pairs. */
struct pattern {
	const struct fg_flaked_jobs *flaked;
	numbers tests;
	long exposure; /* the least of theirs */
	long shared;   /* jobs in common with the pattern that is being compared */
	bool linked;   /* its tests have been linked to each other */
};

struct search {
	const struct fg_priors *priors;
	fg_same_jobs_link *link;
	void *context;
	FG_ARRAY(struct pattern) patterns;
	struct fg_map places;
	FG_ARRAY(numbers) by_place; /* the patterns so far that hold each of `places` */
};

static void find_patterns(struct search *search, const struct fg_flaked_jobs *const *tests,
			  size_t count)
{
	struct fg_map seen = { 0 };

	for (uint32_t i = 0; i < count; i++) {
		if (!tests[i] || tests[i]->jobs.count < 2)
			continue;
		uint32_t number = fg_map_add(&seen, tests[i]->jobs.items,
					     tests[i]->jobs.count * sizeof(struct fg_job_place));

		if (number >= search->patterns.count)
			FG_PUSH(search->patterns,
				(struct pattern){ tests[i], .exposure = tests[i]->exposure });
		struct pattern *pattern = &search->patterns.items[number];

		FG_PUSH(pattern->tests, i);
		pattern->exposure = FG_MIN(pattern->exposure, tests[i]->exposure);
	}
	fg_map_release(&seen);
}

/* The chance that two independent flakes would share so many jobs. */
static double chance_of_sharing(const struct pattern *a, const struct pattern *b, long shared)
{
	long in_a = (long)a->flaked->jobs.count, only_b = (long)b->flaked->jobs.count - shared;
	long others = FG_MAX(FG_MIN(a->exposure, b->exposure) - in_a, only_b);

	return fg_fisher((struct fg_tally){ in_a, shared }, (struct fg_tally){ others, only_b });
}

/* Each pattern is tried against all the others, so more of them ask for a smaller chance. */
static bool is_beyond_chance(const struct search *search, double chance)
{
	return chance * (double)search->patterns.count < search->priors->group_chance;
}

static void link_within(const struct search *search, struct pattern *pattern)
{
	for (size_t i = 1; i < pattern->tests.count && !pattern->linked; i++)
		search->link(search->context, pattern->tests.items[0], pattern->tests.items[i]);
	pattern->linked = true;
}

static void compare(const struct search *search, struct pattern *a, struct pattern *b)
{
	if (fg_overlap((size_t)b->shared, a->flaked->jobs.count, b->flaked->jobs.count) <
		    search->priors->group_overlap ||
	    !is_beyond_chance(search, chance_of_sharing(a, b, b->shared)))
		return;
	link_within(search, a);
	link_within(search, b);
	search->link(search->context, a->tests.items[0], b->tests.items[0]);
}

/* Only those that share a job with it are looked at. */
static void compare_with_earlier(struct search *search, uint32_t number)
{
	struct pattern *patterns = search->patterns.items;
	const struct fg_flaked_jobs *flaked = patterns[number].flaked;
	numbers met = { 0 };

	for (size_t i = 0; i < flaked->jobs.count; i++) {
		uint32_t place = fg_map_add(&search->places, &flaked->jobs.items[i],
					    sizeof(struct fg_job_place));

		if (place >= search->by_place.count)
			FG_PUSH(search->by_place, (numbers){ 0 });
		numbers *here = &search->by_place.items[place];

		for (size_t k = 0; k < here->count; k++)
			if (!patterns[here->items[k]].shared++)
				FG_PUSH(met, here->items[k]);
		FG_PUSH(*here, number);
	}
	for (size_t i = 0; i < met.count; i++) {
		compare(search, &patterns[number], &patterns[met.items[i]]);
		patterns[met.items[i]].shared = 0;
	}
	free(met.items);
}

void fg_same_jobs_find(const struct fg_flaked_jobs *const *tests, size_t count,
		       const struct fg_priors *priors, fg_same_jobs_link *link, void *context)
{
	struct search search = { .priors = priors, .link = link, .context = context };

	find_patterns(&search, tests, count);
	for (uint32_t i = 0; i < search.patterns.count; i++) {
		struct pattern *pattern = &search.patterns.items[i];
		double twin =
			chance_of_sharing(pattern, pattern, (long)pattern->flaked->jobs.count);

		if (is_beyond_chance(&search, pow(twin, (double)(pattern->tests.count - 1))))
			link_within(&search, pattern);
		compare_with_earlier(&search, i);
	}
	for (size_t i = 0; i < search.patterns.count; i++)
		free(search.patterns.items[i].tests.items);
	for (size_t i = 0; i < search.by_place.count; i++)
		free(search.by_place.items[i].items);
	free(search.patterns.items);
	free(search.by_place.items);
	fg_map_release(&search.places);
}
