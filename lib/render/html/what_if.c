#include "render/html/what_if.h"

#include <stdlib.h>

/* `failures` is how many are left. A job that is red with no test named has none, and stays red. */
struct red_job {
	long number, failures;
	size_t run;
};

struct red_runs {
	FG_ARRAY(struct red_job) jobs; /* by number */
	FG_ARRAY(long) red_jobs;       /* for each run */
	long jobs_passed, passed;
};

/* Reads "12", or "12:1" with `separator` as ":". Returns false at the end. */
static bool read_pair(const char **text, char separator, long pair[2])
{
	char *end;

	pair[0] = pair[1] = strtol(*text, &end, 10);
	if (end == *text)
		return false;
	if (*end == separator)
		pair[1] = strtol(end + 1, &end, 10);
	*text = end;
	return true;
}

static int by_number(const void *left, const void *right)
{
	const struct red_job *a = left, *b = right;

	return FG_COMPARE(a->number, b->number);
}

static void read_runs(struct red_runs *runs, const cJSON *red_jobs)
{
	const cJSON *run;
	long pair[2];

	cJSON_ArrayForEach (run, fg_json_get(red_jobs, "by_run")) {
		long jobs = 0;

		for (const char *text = fg_json_string(run); read_pair(&text, ':', pair); jobs++)
			FG_PUSH(runs->jobs,
				((struct red_job){ pair[0], pair[1], runs->red_jobs.count }));
		FG_PUSH(runs->red_jobs, jobs);
	}
	FG_SORT(runs->jobs, by_number);
	runs->jobs_passed = fg_json_count(red_jobs, "jobs.passed");
	runs->passed = fg_json_count(red_jobs, "runs.passed");
}

static size_t first_from(const struct red_runs *runs, long number)
{
	size_t low = 0, high = runs->jobs.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (runs->jobs.items[middle].number < number)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static void remove_failures(struct red_runs *runs, const struct fg_test_record *test)
{
	long range[2], tests = 1 + test->more_tests;

	for (const char *text = test->red_jobs; read_pair(&text, '-', range);)
		for (size_t i = first_from(runs, range[0]);
		     i < runs->jobs.count && runs->jobs.items[i].number <= range[1]; i++) {
			struct red_job *job = &runs->jobs.items[i];

			if (job->failures <= 0 || (job->failures -= tests) > 0)
				continue;
			runs->jobs_passed++;
			runs->passed += !--runs->red_jobs.items[job->run];
		}
}

static void add_step(cJSON *steps, const struct red_runs *runs)
{
	cJSON *step = fg_json_set_object(steps, NULL);

	fg_json_set_count(step, "jobs", runs->jobs_passed);
	fg_json_set_count(step, "runs", runs->passed);
}

void fg_what_if_set(cJSON *parent, const char *key, const struct fg_report *report, size_t most)
{
	const cJSON *red_jobs = fg_json_get(report->summary, "red_jobs");
	size_t breaks = (size_t)report->entries_in[FG_SECTION_BREAKS];
	size_t flakes = FG_MIN((size_t)report->entries_in[FG_SECTION_FLAKES], most);
	struct red_runs runs = { 0 };

	if (fg_json_count(red_jobs, "runs.total") <= 0 || !(breaks + flakes))
		return;
	cJSON *out = fg_json_set_object(parent, key), *passed = fg_json_set_array(out, "passed");

	fg_json_copy(out, "jobs", red_jobs, "jobs");
	fg_json_copy(out, "runs", red_jobs, "runs");
	fg_json_set_count(out, "breaks", (long)breaks);
	read_runs(&runs, red_jobs);
	for (size_t i = 0; i < breaks + flakes; i++) {
		const struct fg_report_entry *entry = &report->entries.items[i];

		if (i >= breaks)
			add_step(passed, &runs);
		for (size_t member = 0; member < entry->members.count; member++)
			remove_failures(&runs, &entry->members.items[member]->record.test);
	}
	add_step(passed, &runs);
	free(runs.jobs.items);
	free(runs.red_jobs.items);
}
