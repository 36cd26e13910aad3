/*
 * Chooses green reports. Samples tell fg-stats each cell's usual tests, and it infers the other
 * passes. But only measured passes show a recovery, so spare requests go where one may be shown.
 */
#include "base/glob.h"
#include "fetch/fetcher.h"

#include <stdlib.h>

enum {
	/* A test looks mended after so many of its usual gaps between failures, */
	GAPS_TO_LOOK_MENDED = 2,
	/* and this many measured ones, or this many runs if that is more, are enough to show it. */
	GAPS_TO_SHOW = 8,
	RUNS_TO_SHOW = 6,
	QUARANTINE_RUNS = 30,
	LATEST_RUNS = 3,
	/* Enough to release a flake of one in two hundred. */
	RELEASE_RUNS = 1000,
};

struct place {
	struct fg_ci_run *run;
	struct fg_ci_job *job;
	long age; /* in runs of its workflow on the mainline; the newest is 0 */
};

struct cell {
	FG_ARRAY(struct place) greens; /* newest first */
	bool failed_lately;
	long quiet; /* see quiet_since() */
};

struct failing_test {
	uint32_t cell;	  /* of its last failure */
	long last, first; /* ages */
	long runs;
	long wanted; /* green reports since its last failure */
};

struct survey {
	struct fg_fetcher *fetcher;
	struct fg_map cell_keys, test_keys;
	FG_ARRAY(struct cell) cells;
	FG_ARRAY(struct failing_test) tests;
};

static uint32_t number_in(struct fg_map *map, const struct fg_ci_run *run, const char *name)
{
	char *key = fg_format("%s\n%s", run->workflow, name);
	uint32_t number = fg_map_adds(map, key);

	free(key);
	return number;
}

static void note_failures(struct survey *survey, struct place place, uint32_t cell,
			  const fg_strings *failed)
{
	for (size_t i = 0; i < failed->count; i++) {
		uint32_t number = number_in(&survey->test_keys, place.run, failed->items[i]);

		if (number == survey->tests.count)
			FG_PUSH(survey->tests,
				(struct failing_test){ cell, place.age, place.age, 1, 0 });
		struct failing_test *test = &survey->tests.items[number];

		test->runs += test->first != place.age;
		test->first = place.age;
		survey->cells.items[cell].failed_lately |=
			fg_fetch_is_recent(survey->fetcher, place.run);
	}
}

static void note_job(struct survey *survey, struct place place)
{
	uint32_t cell = number_in(&survey->cell_keys, place.run, place.job->name.cell);

	if (cell == survey->cells.count)
		FG_PUSH(survey->cells, (struct cell){ 0 });
	if (place.job->green)
		FG_PUSH(survey->cells.items[cell].greens, place);
	for (size_t i = 0; i < place.run->artifacts.count; i++)
		if (place.run->artifacts.items[i].job == place.job)
			note_failures(survey, place, cell, &place.run->artifacts.items[i].failed);
}

static void take_survey(struct survey *survey)
{
	struct fg_fetcher *fetcher = survey->fetcher;
	long *ages = fg_alloc(fetcher->runs.count + 1, sizeof(*ages));
	struct fg_map workflows = { 0 };

	for (size_t i = 0; i < fetcher->runs.count; i++) {
		struct fg_ci_run *run = &fetcher->runs.items[i];

		if (!run->mainline || !run->settled)
			continue;
		long age = ages[fg_map_adds(&workflows, run->workflow)]++;

		for (struct fg_ci_job *job = run->jobs.items;
		     job && job < run->jobs.items + run->jobs.count; job++)
			if (fg_fetch_wants_job(fetcher, job) &&
			    fg_fetch_lesson(fetcher, run, FG_OF_CELL, job->name.cell)->has_reports)
				note_job(survey, (struct place){ run, job, age });
	}
	fg_map_release(&workflows);
	free(ages);
}

static bool is_measured(struct place place)
{
	return fg_ci_job_has(place.run, place.job, FG_COPY_TAKEN);
}

static bool measure(struct fg_fetcher *fetcher, struct place place)
{
	fg_fetch_progress(fetcher, "green reports");
	fg_fetch_reports(fetcher, place.run, place.job);
	return is_measured(place);
}

/* The newest shows which tests there are, the oldest which are new, and the rest lie between. */
static void take_samples(struct fg_fetcher *fetcher, const struct cell *cell)
{
	const struct place *greens = cell->greens.items;
	long count = (long)cell->greens.count, wanted = fetcher->settings->samples;
	long measured = 0, oldest = count - 1;

	for (long i = 0; wanted && i < count && !fetcher->trouble; i++)
		if (measure(fetcher, greens[i]))
			break;
	while (wanted > 1 && oldest > 0 && !fetcher->trouble && !measure(fetcher, greens[oldest]))
		oldest--;
	for (long i = 0; i < count; i++)
		measured += is_measured(greens[i]);
	wanted = FG_MIN(wanted, count);
	for (long i = 1; i < wanted - 1 && measured + i <= wanted && !fetcher->trouble; i++)
		measure(fetcher, greens[i * oldest / (wanted - 1)]);
}

/* Measures the cell's green jobs that are younger than `age`. */
static void measure_latest(struct fg_fetcher *fetcher, const struct cell *cell, long age)
{
	for (size_t i = 0; i < cell->greens.count && cell->greens.items[i].age < age &&
			   fg_fetch_can_spare(fetcher);
	     i++)
		measure(fetcher, cell->greens.items[i]);
}

static int cheapest_first(const void *left, const void *right)
{
	const struct failing_test *a = left, *b = right;

	return a->wanted != b->wanted ? FG_COMPARE(a->wanted, b->wanted)
				      : FG_COMPARE(a->cell, b->cell);
}

static void show_recoveries(struct survey *survey)
{
	for (size_t i = 0; i < survey->tests.count; i++) {
		struct failing_test *test = &survey->tests.items[i];
		long gap = test->runs > 1
				   ? (test->first - test->last + test->runs - 2) / (test->runs - 1)
				   : 0;

		if (gap && test->last >= GAPS_TO_LOOK_MENDED * gap)
			test->wanted = FG_MIN(test->last, FG_MAX(GAPS_TO_SHOW * gap, RUNS_TO_SHOW));
	}
	FG_SORT(survey->tests, cheapest_first);
	for (size_t i = 0; i < survey->tests.count; i++)
		measure_latest(survey->fetcher, &survey->cells.items[survey->tests.items[i].cell],
			       survey->tests.items[i].wanted);
}

static bool is_on_line(const struct fg_quarantine_line *line, const struct cell *cell)
{
	return !line->cells.count ||
	       fg_glob_find(&line->cells, cell->greens.items[0].job->name.cell);
}

static bool has_quarantine(const struct fg_fetcher *fetcher, const struct cell *cell)
{
	const struct fg_quarantine *list = &fetcher->quarantine.list;

	for (size_t i = 0; cell->greens.count && i < list->lines.count; i++)
		if (is_on_line(&list->lines.items[i], cell))
			return true;
	return false;
}

/* Run by run, so that a short budget leaves no cell behind the others. */
static void watch_cells(struct survey *survey, bool quarantined, long runs)
{
	for (long age = 1; age <= runs; age++)
		for (size_t i = 0; i < survey->cells.count; i++) {
			const struct cell *cell = &survey->cells.items[i];

			if (quarantined ? has_quarantine(survey->fetcher, cell)
					: cell->failed_lately)
				measure_latest(survey->fetcher, cell, age);
		}
}

/* A branch's red reports vanish if all its jobs are re-run, which is when they become evidence. */
static void take_recent_failures(struct fg_fetcher *fetcher, bool mainline)
{
	for (size_t i = 0; i < fetcher->runs.count && fg_fetch_can_spare(fetcher); i++) {
		struct fg_ci_run *run = &fetcher->runs.items[i];

		if (run->mainline != mainline || !fg_fetch_is_recent(fetcher, run) ||
		    (run->green && run->attempt == 1) || !fg_fetch_settle(fetcher, run))
			continue;
		for (size_t j = 0; j < run->jobs.count && fg_fetch_can_spare(fetcher); j++) {
			struct fg_ci_job *job = &run->jobs.items[j];

			fg_fetch_progress(fetcher, "recent failures");
			if (job->red && fg_fetch_is_cell(fetcher, run, job))
				fg_fetch_log(fetcher, run, job);
			else if (!job->green && mainline && fg_fetch_is_cell(fetcher, run, job))
				fg_fetch_reports(fetcher, run, job);
		}
	}
}

static void spend_the_rest(struct survey *survey)
{
	watch_cells(survey, true, LATEST_RUNS);
	show_recoveries(survey);
	watch_cells(survey, true, QUARANTINE_RUNS);
	take_recent_failures(survey->fetcher, true);
	watch_cells(survey, false, LATEST_RUNS);
	take_recent_failures(survey->fetcher, false);
}

/* The age of the last failure of the cell's longest-quiet quarantined test; 0 if it has none. */
static long quiet_since(const struct survey *survey, const struct cell *cell)
{
	const struct fg_quarantine *list = &survey->fetcher->quarantine.list;
	long age = 0;

	for (size_t i = 0; cell->greens.count && i < list->lines.count; i++) {
		const struct fg_quarantine_line *line = &list->lines.items[i];
		char *key = fg_format("%s\n%s", cell->greens.items[0].run->workflow, line->test);
		uint32_t test = fg_map_finds(&survey->test_keys, key);

		if (is_on_line(line, cell))
			age = FG_MAX(age, test < survey->tests.count
						  ? survey->tests.items[test].last
						  : RELEASE_RUNS);
		free(key);
	}
	return FG_MIN(age, RELEASE_RUNS);
}

/* A rare flake needs hundreds of measured passes for its release. */
static void go_back_to_last_failures(struct survey *survey)
{
	for (size_t i = 0; i < survey->cells.count; i++)
		survey->cells.items[i].quiet = quiet_since(survey, &survey->cells.items[i]);
	for (size_t nth = 0; nth < RELEASE_RUNS; nth++)
		for (size_t i = 0; i < survey->cells.count; i++) {
			const struct cell *cell = &survey->cells.items[i];

			if (nth < cell->greens.count && cell->greens.items[nth].age < cell->quiet &&
			    fg_fetch_can_spare(survey->fetcher))
				measure(survey->fetcher, cell->greens.items[nth]);
		}
}

static void sample_cells(struct survey *survey)
{
	for (size_t i = 0; i < survey->cells.count; i++)
		take_samples(survey->fetcher, &survey->cells.items[i]);
}

static void with_survey(struct fg_fetcher *fetcher, void (*work)(struct survey *))
{
	struct survey survey = { .fetcher = fetcher };

	take_survey(&survey);
	work(&survey);
	for (size_t i = 0; i < survey.cells.count; i++)
		free(survey.cells.items[i].greens.items);
	free(survey.cells.items);
	free(survey.tests.items);
	fg_map_release(&survey.cell_keys);
	fg_map_release(&survey.test_keys);
}

void fg_fetch_samples(struct fg_fetcher *fetcher)
{
	with_survey(fetcher, sample_cells);
}

void fg_fetch_extras(struct fg_fetcher *fetcher)
{
	with_survey(fetcher, spend_the_rest);
}

void fg_fetch_for_releases(struct fg_fetcher *fetcher)
{
	with_survey(fetcher, go_back_to_last_failures);
}
