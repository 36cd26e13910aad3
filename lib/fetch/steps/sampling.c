/*
 * Chooses which green jobs' reports to download, since there are too many to take them all. A few
 * samples tell fg-stats which tests each cell runs, and it infers that they passed in the other
 * green jobs. But an inferred pass cannot show that a test has recovered, so spare requests go to
 * the reports that could show that.
 */
#include "fetch/steps/steps.h"

#include "quarantine/match.h"

#include <stdlib.h>

enum {
	/* A test looks fixed once it has passed for so many of its usual gaps between failures. */
	GAPS_TO_LOOK_FIXED = 2,
	/* To show that, take reports for this many gaps, or for this many runs if that is more. */
	GAPS_TO_SHOW = 8,
	RUNS_TO_SHOW = 6,
	/* How far back to go for every cell of interest, and then for those with a quarantine. */
	LATEST_RUNS = 3,
	QUARANTINE_RUNS = 30,
	/* Enough passes to release a test that failed once in two hundred runs. */
	RELEASE_RUNS = 1000,
};

struct job_ref {
	struct fg_ci_run *run;
	struct fg_ci_job *job;
	long age; /* in runs of its workflow on the mainline; the newest is 0 */
};

struct cell {
	FG_ARRAY(struct job_ref) greens; /* newest first */
	bool failed_lately;
	long release_age; /* see release_age() */
};

struct failing_test {
	uint32_t cell;	  /* of its last failure */
	long last, first; /* the ages of its latest and its earliest failure */
	long runs;
	long wanted; /* how many green reports would show its recovery */
};

/* The mainline's jobs by cell, and the tests that have failed in them. */
struct sampler {
	struct fg_fetch_session *session;
	const struct fg_quarantine *quarantine;
	bool optional; /* as in fetch/context/download.h */
	struct fg_map cell_keys, test_keys;
	FG_ARRAY(struct cell) cells;
	FG_ARRAY(struct failing_test) tests;
};

/* The key of a cell or a test, whose names mean something only within a workflow. */
#define KEY(run, name) "%s\n%s", (run)->workflow, name

static void note_failures(struct sampler *sampler, struct job_ref ref, uint32_t cell,
			  const fg_text_list *failed)
{
	for (size_t i = 0; i < failed->count; i++) {
		uint32_t number = fg_map_addf(&sampler->test_keys, KEY(ref.run, failed->items[i]));

		if (number == sampler->tests.count)
			FG_PUSH(sampler->tests,
				(struct failing_test){ cell, ref.age, ref.age, 1, 0 });
		struct failing_test *test = &sampler->tests.items[number];

		test->runs += test->first != ref.age;
		test->first = ref.age;
		sampler->cells.items[cell].failed_lately |=
			fg_fetch_is_recent(sampler->session, ref.run);
	}
}

static void note_job(struct sampler *sampler, struct job_ref ref)
{
	uint32_t cell = fg_map_addf(&sampler->cell_keys, KEY(ref.run, ref.job->cell));

	if (cell == sampler->cells.count)
		FG_PUSH(sampler->cells, (struct cell){ 0 });
	if (ref.job->green)
		FG_PUSH(sampler->cells.items[cell].greens, ref);
	for (size_t i = 0; i < ref.run->artifacts.count; i++)
		if (ref.run->artifacts.items[i].job == ref.job)
			note_failures(sampler, ref, cell,
				      &ref.run->artifacts.items[i].failed_tests);
}

static void index_jobs(struct sampler *sampler)
{
	struct fg_fetch_session *session = sampler->session;
	long *ages = fg_alloc(session->runs.count + 1, sizeof(*ages));
	struct fg_map workflows = { 0 };

	for (size_t i = 0; i < session->runs.count; i++) {
		struct fg_ci_run *run = &session->runs.items[i];

		if (!run->mainline || !run->complete)
			continue;
		long age = ages[fg_map_adds(&workflows, run->workflow)]++;

		for (struct fg_ci_job *job = run->jobs.items;
		     job && job < run->jobs.items + run->jobs.count; job++)
			if (fg_fetch_admits_job(session, job) &&
			    fg_fetch_hint(&session->hints, run, FG_HINT_CELL, job->cell)
				    .has_reports)
				note_job(sampler, (struct job_ref){ run, job, age });
	}
	fg_map_release(&workflows);
	free(ages);
}

static bool has_report(struct job_ref ref)
{
	return fg_ci_job_has(ref.run, ref.job, FG_CI_DOWNLOADED);
}

static bool sample(const struct sampler *sampler, struct job_ref ref)
{
	fg_fetch_progress(sampler->session, "green reports");
	fg_fetch_reports(sampler->session, ref.run, ref.job, sampler->optional);
	return has_report(ref);
}

/* The newest shows which tests there are, the oldest which are new, and the rest lie between. */
static void sample_cell(const struct sampler *sampler, const struct cell *cell)
{
	const struct fg_fetch_session *session = sampler->session;
	const struct job_ref *greens = cell->greens.items;
	long count = (long)cell->greens.count, wanted = session->settings->samples;
	long sampled = 0, oldest = count - 1;

	for (long i = 0; wanted && i < count && !session->stopped; i++)
		if (sample(sampler, greens[i]))
			break;
	while (wanted > 1 && oldest > 0 && !session->stopped && !sample(sampler, greens[oldest]))
		oldest--;
	for (long i = 0; i < count; i++)
		sampled += has_report(greens[i]);
	wanted = FG_MIN(wanted, count);
	for (long i = 1; i < wanted - 1 && sampled + i <= wanted && !session->stopped; i++)
		sample(sampler, greens[i * oldest / (wanted - 1)]);
}

/* Samples the cell's green jobs that are younger than `age`. */
static void sample_latest(const struct sampler *sampler, const struct cell *cell, long age)
{
	for (size_t i = 0; i < cell->greens.count && cell->greens.items[i].age < age &&
			   fg_fetch_can_spare_request(sampler->session);
	     i++)
		sample(sampler, cell->greens.items[i]);
}

static int cheapest_first(const void *left, const void *right)
{
	const struct failing_test *a = left, *b = right;

	return a->wanted != b->wanted ? FG_COMPARE(a->wanted, b->wanted)
				      : FG_COMPARE(a->cell, b->cell);
}

/* For tests that seem to have stopped failing. Those that need the fewest reports go first. */
static void sample_recoveries(struct sampler *sampler)
{
	for (size_t i = 0; i < sampler->tests.count; i++) {
		struct failing_test *test = &sampler->tests.items[i];
		long gap = test->runs > 1
				   ? (test->first - test->last + test->runs - 2) / (test->runs - 1)
				   : 0;

		if (gap && test->last >= GAPS_TO_LOOK_FIXED * gap)
			test->wanted = FG_MIN(test->last, FG_MAX(GAPS_TO_SHOW * gap, RUNS_TO_SHOW));
	}
	FG_SORT(sampler->tests, cheapest_first);
	for (size_t i = 0; i < sampler->tests.count; i++)
		sample_latest(sampler, &sampler->cells.items[sampler->tests.items[i].cell],
			      sampler->tests.items[i].wanted);
}

static bool line_covers_cell(const struct fg_quarantine_line *line, const struct cell *cell)
{
	return fg_quarantine_covers(line, cell->greens.items[0].job->cell, NULL);
}

static bool has_quarantine(const struct fg_quarantine *list, const struct cell *cell)
{
	for (size_t i = 0; cell->greens.count && i < list->lines.count; i++)
		if (line_covers_cell(&list->lines.items[i], cell))
			return true;
	return false;
}

/* For quarantined cells, or those that failed lately. Going run by run shares a short budget. */
static void sample_latest_by_run(struct sampler *sampler, bool quarantined, long runs)
{
	for (long age = 1; age <= runs; age++)
		for (size_t i = 0; i < sampler->cells.count; i++) {
			const struct cell *cell = &sampler->cells.items[i];

			if (quarantined ? has_quarantine(sampler->quarantine, cell)
					: cell->failed_lately)
				sample_latest(sampler, cell, age);
		}
}

/* A branch's failures become evidence only through a re-run, which may delete their files. */
static void fetch_recent_failures(struct fg_fetch_session *session, bool mainline)
{
	for (size_t i = 0; i < session->runs.count && fg_fetch_can_spare_request(session); i++) {
		struct fg_ci_run *run = &session->runs.items[i];

		if (run->mainline != mainline || !fg_fetch_is_recent(session, run) ||
		    (run->green && run->attempt == 1) || !fg_fetch_complete_run(session, run, true))
			continue;
		for (size_t j = 0; j < run->jobs.count && fg_fetch_can_spare_request(session);
		     j++) {
			struct fg_ci_job *job = &run->jobs.items[j];

			fg_fetch_progress(session, "recent failures");
			if (job->red && fg_fetch_is_test_job(session, run, job))
				fg_fetch_download_log(session, run, job);
			else if (!job->green && mainline && fg_fetch_is_test_job(session, run, job))
				fg_fetch_reports(session, run, job, true);
		}
	}
}

static void sample_recent(struct sampler *sampler)
{
	sample_latest_by_run(sampler, true, LATEST_RUNS);
	sample_recoveries(sampler);
	sample_latest_by_run(sampler, true, QUARANTINE_RUNS);
	fetch_recent_failures(sampler->session, true);
	sample_latest_by_run(sampler, false, LATEST_RUNS);
	fetch_recent_failures(sampler->session, false);
}

/* The greatest age of a last failure among the cell's quarantined tests; 0 if it has none. */
static long release_age(const struct sampler *sampler, const struct cell *cell)
{
	const struct fg_quarantine *list = sampler->quarantine;
	long age = 0;

	for (size_t i = 0; cell->greens.count && i < list->lines.count; i++) {
		const struct fg_quarantine_line *line = &list->lines.items[i];
		uint32_t test = fg_map_findf(&sampler->test_keys,
					     KEY(cell->greens.items[0].run, line->test));

		if (line_covers_cell(line, cell))
			age = FG_MAX(age, test < sampler->tests.count
						  ? sampler->tests.items[test].last
						  : RELEASE_RUNS);
	}
	return FG_MIN(age, RELEASE_RUNS);
}

static void sample_for_release(struct sampler *sampler)
{
	for (size_t i = 0; i < sampler->cells.count; i++)
		sampler->cells.items[i].release_age =
			release_age(sampler, &sampler->cells.items[i]);
	for (size_t nth = 0; nth < RELEASE_RUNS; nth++)
		for (size_t i = 0; i < sampler->cells.count; i++) {
			const struct cell *cell = &sampler->cells.items[i];

			if (nth < cell->greens.count &&
			    cell->greens.items[nth].age < cell->release_age &&
			    fg_fetch_can_spare_request(sampler->session))
				sample(sampler, cell->greens.items[nth]);
		}
}

static void sample_cells(struct sampler *sampler)
{
	for (size_t i = 0; i < sampler->cells.count; i++)
		sample_cell(sampler, &sampler->cells.items[i]);
}

static void with_sampler(struct sampler sampler, void (*work)(struct sampler *))
{
	index_jobs(&sampler);
	work(&sampler);
	for (size_t i = 0; i < sampler.cells.count; i++)
		free(sampler.cells.items[i].greens.items);
	free(sampler.cells.items);
	free(sampler.tests.items);
	fg_map_release(&sampler.cell_keys);
	fg_map_release(&sampler.test_keys);
}

void fg_fetch_sample_cells(struct fg_fetch_session *session)
{
	with_sampler((struct sampler){ .session = session }, sample_cells);
}

void fg_fetch_sample_recent(struct fg_fetch_session *session, const struct fg_quarantine *list)
{
	with_sampler((struct sampler){ .session = session, .quarantine = list, .optional = true },
		     sample_recent);
}

void fg_fetch_sample_for_release(struct fg_fetch_session *session, const struct fg_quarantine *list)
{
	with_sampler((struct sampler){ .session = session, .quarantine = list, .optional = true },
		     sample_for_release);
}
