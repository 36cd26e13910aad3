#include "render/comment/findings.h"

#include "base/map.h"

#include <stdlib.h>
#include <string.h>

/* One failure and its job, which is the latest attempt if that is red too. */
struct entry {
	const struct fg_failure_record *failure;
	const struct fg_change_job *job; /* NULL if the run lists no such job */
	enum fg_finding_kind kind;
};

typedef FG_ARRAY(struct entry) entry_array;

/* What the calls say about one execution of a job. */
struct calls {
	bool any, of_tests, transient;
};

static const struct fg_change_job *latest_of(const struct fg_change_run *run,
					     const struct fg_change_job *job)
{
	for (size_t i = 0; i < run->jobs.count; i++)
		if (run->jobs.items[i].attempt > job->attempt &&
		    fg_equal(run->jobs.items[i].cell, job->cell))
			job = &run->jobs.items[i];
	return job;
}

/* The address goes first, because fg-judge may count several shards as one cell. */
static const struct fg_change_job *job_of(const struct fg_change_run *run,
					  const struct fg_failure_record *failure)
{
	const struct fg_change_job *by_cell = NULL;

	for (size_t i = 0; i < run->jobs.count; i++) {
		const struct fg_change_job *job = &run->jobs.items[i];

		if (*job->url && fg_equal(job->url, failure->url))
			return job;
		if (job->attempt == failure->attempt && fg_equal(job->cell, failure->cell))
			by_cell = job;
	}
	return by_cell;
}

static enum fg_finding_kind kind_of(enum fg_call call)
{
	static const enum fg_finding_kind kinds[FG_CALLS] = { [FG_CALL_NEW] = FG_FINDING_NEW,
							      [FG_CALL_FLAKE] = FG_FINDING_FLAKE,
							      [FG_CALL_BROKEN] = FG_FINDING_BROKEN,
							      [FG_CALL_OUTAGE] =
								      FG_FINDING_OUTAGE };

	return kinds[call];
}

/* The failures that a green job has excused, as with a quarantine. They hold nobody up. */
static void find_excused(struct fg_map *excused, const struct fg_change_run *run,
			 fg_failure_records failures)
{
	for (size_t i = 0; i < failures.count; i++) {
		const struct fg_failure_record *failure = &failures.items[i];
		const struct fg_change_job *job =
			fg_equal(failure->run, run->run) ? job_of(run, failure) : NULL;

		if (job && job->green && !failure->passed_later)
			fg_map_addf(excused, "%s\n%s", job->cell, failure->test);
	}
}

static void add_failure(entry_array *entries, const struct fg_change_run *run,
			const struct fg_failure_record *failure, const struct fg_map *excused,
			struct calls *by_job)
{
	const struct fg_change_job *job = job_of(run, failure);
	const struct fg_change_job *latest = job ? latest_of(run, job) : NULL;
	bool green = latest && latest->green, passed = green || failure->passed_later;

	/* A job that left not even a log is called new for want of evidence. We say that instead.
	 */
	if (job && !passed && !*failure->test && !*failure->message && failure->call == FG_CALL_NEW)
		return;
	if ((job && job->green) || (!passed && fg_equal(run->conclusion, "success")) ||
	    (green && fg_map_findf(excused, "%s\n%s", job->cell, failure->test) != FG_NONE))
		return;
	FG_PUSH(*entries, (struct entry){ failure, job,
					  passed ? FG_FINDING_PASSED : kind_of(failure->call) });
	if (!job || passed)
		return;
	struct calls *calls = &by_job[job - run->jobs.items];

	entries->items[entries->count - 1].job = latest->red ? latest : job;
	calls->any = true;
	calls->of_tests |= *failure->test != '\0';
	calls->transient |= failure->call == FG_CALL_FLAKE || failure->call == FG_CALL_OUTAGE;
}

static void add_jobs(struct fg_findings *findings, const struct fg_change_run *run,
		     const struct calls *by_job, struct fg_arena *arena)
{
	long red_before = findings->red_jobs;
	bool transient = false;

	for (size_t i = 0; i < run->jobs.count; i++) {
		const struct fg_change_job *job = &run->jobs.items[i];

		if (job->green || latest_of(run, job) != job)
			continue;
		if (!job->red)
			FG_LIST_ADD(arena, findings->cancelled, job);
		else if (job->ignored)
			FG_LIST_ADD(arena, findings->ignored, job);
		else if (!by_job[i].any || job->partial)
			FG_LIST_ADD(arena, findings->unjudged, job);
		else
			findings->log_only += !by_job[i].of_tests;
		findings->red_jobs += job->red;
		transient |= job->red && by_job[i].transient;
	}
	if (!*run->conclusion)
		FG_LIST_ADD(arena, findings->running, run);
	else if (findings->red_jobs == red_before)
		FG_LIST_ADD(arena, findings->without_result, run);
	else if (transient)
		FG_LIST_ADD(arena, findings->transient, run);
}

/* Jobs with only a log are one finding if they failed alike. */
static int compare_subjects(const struct fg_failure_record *a, const struct fg_failure_record *b)
{
	return *a->test || *b->test ? strcmp(a->test, b->test) : strcmp(a->signature, b->signature);
}

static int likeliest_first(const struct fg_failure_record *a, const struct fg_failure_record *b)
{
	int order = FG_COMPARE(b->chance_new, a->chance_new);

	if (!order)
		order = compare_subjects(a, b);
	return order ? order : FG_COMPARE(a, b);
}

static int compare_entries(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;
	int order = compare_subjects(a->failure, b->failure);

	if (!order)
		order = FG_COMPARE(a->kind, b->kind);
	return order ? order : likeliest_first(a->failure, b->failure);
}

/* A test goes before a log, which may only be that of a job that waited for the tests. */
static int compare_findings(const void *left, const void *right)
{
	const struct fg_failure_record *a = ((const struct fg_comment_finding *)left)->failure;
	const struct fg_failure_record *b = ((const struct fg_comment_finding *)right)->failure;

	return !*a->test != !*b->test ? !*a->test - !*b->test : likeliest_first(a, b);
}

static void add_once(fg_change_jobs *jobs, const struct fg_change_job *job, struct fg_arena *arena)
{
	for (size_t i = 0; i < jobs->count; i++)
		if (jobs->items[i] == job)
			return;
	FG_LIST_ADD(arena, *jobs, job);
}

static void group(struct fg_findings *findings, entry_array *entries, struct fg_arena *arena)
{
	FG_SORT(*entries, compare_entries);
	for (size_t i = 0; i < entries->count;) {
		const struct entry *first = &entries->items[i];
		struct fg_comment_finding finding = { .failure = first->failure };

		for (; i < entries->count &&
		       !compare_subjects(entries->items[i].failure, first->failure);
		     i++)
			if (entries->items[i].kind == first->kind && entries->items[i].job)
				add_once(&finding.jobs, entries->items[i].job, arena);
		FG_LIST_ADD(arena, findings->by_kind[first->kind], finding);
	}
	for (int kind = 0; kind < FG_FINDING_KINDS; kind++)
		FG_SORT(findings->by_kind[kind], compare_findings);
}

struct fg_findings fg_findings_make(const struct fg_change_record *change,
				    fg_failure_records failures, struct fg_arena *arena)
{
	struct fg_findings findings = { .change = change };
	entry_array entries = { 0 };

	for (size_t i = 0; i < change->runs.count; i++) {
		const struct fg_change_run *run = &change->runs.items[i];
		struct calls *by_job = fg_alloc(run->jobs.count + 1, sizeof(*by_job));
		struct fg_map excused = { 0 };

		find_excused(&excused, run, failures);
		for (size_t j = 0; j < failures.count; j++)
			if (fg_equal(failures.items[j].run, run->run))
				add_failure(&entries, run, &failures.items[j], &excused, by_job);
		if (!fg_equal(run->conclusion, "success"))
			add_jobs(&findings, run, by_job, arena);
		fg_map_release(&excused);
		free(by_job);
	}
	group(&findings, &entries, arena);
	free(entries.items);
	return findings;
}

bool fg_findings_nothing_new(const struct fg_findings *findings)
{
	return !findings->by_kind[FG_FINDING_NEW].count && !findings->unjudged.count;
}
