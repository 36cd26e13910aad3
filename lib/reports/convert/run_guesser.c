#include "reports/convert/run_guesser.h"

#include "base/sha256.h"
#include "base/text.h"
#include "reports/convert/path_words.h"
#include "reports/convert/rows.h"
#include "reports/fields.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { HASH_DIGITS = 8 };

void fg_job_report_release(struct fg_job_report *item)
{
	fg_results_release(&item->report);
	fg_job_values_release(&item->job);
	free(item->path);
}

/* Stores know runs by this hash, so what goes into it must never change. */
static struct fg_sha256 fingerprint(const struct fg_job_report *parts, size_t count)
{
	struct fg_buf text = { 0 };

	for (size_t i = 0; i < count; i++) {
		const struct fg_results *report = &parts[i].report;

		fg_buf_adds(&text, fg_time_text(report->time).text);
		fg_buf_adds(&text, fg_results_text(report, fg_reported_id(report->results.items)));
		for (size_t j = 0; j < report->results.count; j++) {
			fg_buf_addc(&text, *fg_status_names[report->results.items[j].status]);
			fg_buf_add_duration(&text, report->results.items[j].microseconds);
		}
	}
	struct fg_sha256 digest = fg_sha256(text.data, text.length, HASH_DIGITS);

	fg_buf_release(&text);
	return digest;
}

/*
 * With a time, the name holds no path, so a report that is moved stays the same run. Without one,
 * the path is all that puts runs in order. The hash tells apart files written to the same place.
 */
static char *name_run(struct fg_run_guesser *runs, size_t count, fg_time time)
{
	const struct fg_job_report *parts = runs->parts.items;
	struct fg_buf name = { 0 };

	fg_buf_addf(&name, "%s-%s",
		    time == FG_NO_TIME ? fg_path_from_here(parts->path) : fg_time_text(time).text,
		    fingerprint(parts, count).hex);
	uint32_t number = fg_map_adds(&runs->names, name.data);

	if (number == runs->name_uses.count)
		FG_PUSH(runs->name_uses, 0);
	if (++runs->name_uses.items[number] > 1)
		fg_buf_addf(&name, "-%ld", runs->name_uses.items[number]);
	return fg_buf_take(&name);
}

/* Prints the first `count` parts under one name and time. */
static void print_parts(struct fg_run_guesser *runs, size_t count)
{
	struct fg_job_report *parts = runs->parts.items;
	fg_time time = FG_NO_TIME;

	for (size_t i = 0; i < count; i++)
		if (time == FG_NO_TIME ||
		    (parts[i].report.time != FG_NO_TIME && parts[i].report.time < time))
			time = parts[i].report.time;
	char *name = name_run(runs, count, time);

	/* The times may once have been ignored, for the name of their zone. */
	if (runs->names_only && time != FG_NO_TIME) {
		for (size_t i = 0; i < count; i++)
			parts[i].report.time = FG_NO_TIME;
		free(name_run(runs, count, FG_NO_TIME));
	}
	for (size_t i = 0; i < count; i++) {
		parts[i].report.time = time;
		fg_job_set_default(&parts[i].job, FG_COL_RUN, name);
		if (!runs->names_only)
			fg_print_rows(&parts[i].job, &parts[i].report,
				      fg_report_id_text(&parts[i].id).text);
		fg_job_report_release(&parts[i]);
	}
	runs->parts.count -= count;
	memmove(parts, parts + count, runs->parts.count * sizeof(*parts));
	free(name);
}

/* Moves the parts that are over a day older than the newest to the front, and counts them. */
static size_t put_old_parts_first(struct fg_job_report *parts, size_t count)
{
	struct fg_job_report *recent = fg_alloc(count, sizeof(*recent));
	fg_time newest = FG_NO_TIME;
	size_t old = 0;

	for (size_t i = 0; i < count; i++)
		if (!fg_time_is_wrong(parts[i].report.time))
			newest = FG_MAX(newest, parts[i].report.time);
	for (size_t i = 0; i < count; i++)
		if (parts[i].report.time != FG_NO_TIME && parts[i].report.time + FG_DAY < newest)
			parts[old++] = parts[i];
		else
			recent[i - old] = parts[i];
	memcpy(parts + old, recent, (count - old) * sizeof(*parts));
	free(recent);
	return old;
}

/* Prints the first `count` parts as one run. Old reports from a build cache must not date it. */
static void print_run(struct fg_run_guesser *runs, size_t count)
{
	size_t old = runs->names_only ? 0 : put_old_parts_first(runs->parts.items, count);

	for (size_t i = 0; i < old; i++)
		print_parts(runs, 1);
	print_parts(runs, count - old);
	runs->count++;
}

static int shared_folders(const char *a, const char *b)
{
	int count = 0;

	for (; *a && *a == *b; a++, b++)
		count += *a == '/';
	return count;
}

/*
 * The last part repeats part `repeated`, so a run ends between the two: where the paths differ
 * most, which keeps a folder together even if its first files hold new tests.
 */
static size_t run_length(const struct fg_run_guesser *runs, size_t repeated)
{
	const struct fg_job_report *parts = runs->parts.items;
	size_t best = 0;
	int fewest = INT_MAX;

	for (size_t i = repeated + 1; i < runs->parts.count; i++) {
		int shared = shared_folders(parts[i - 1].path, parts[i].path);

		if (shared <= fewest) {
			fewest = shared;
			best = i;
		}
	}
	return best;
}

/* The same tests in two cells are one run, so the cell is part of the key. */
static long *last_report_with(struct fg_run_guesser *runs, const char *cell, const char *test,
			      struct fg_buf *key)
{
	if (cell) {
		fg_buf_cut(key, 0);
		fg_buf_addf(key, "%s\t%s", cell, test);
	}
	uint32_t number = fg_map_adds(&runs->tests, cell ? key->data : test);

	if (number == runs->last_report.count)
		FG_PUSH(runs->last_report, 0);
	return &runs->last_report.items[number];
}

void fg_run_guesser_add(struct fg_run_guesser *runs, struct fg_job_report *item)
{
	const struct fg_results *report = &item->report;
	long number = ++runs->reports, first = number - (long)runs->parts.count, repeated = 0;
	size_t tests = 0, shared = 0;
	struct fg_buf key = { 0 };

	for (size_t i = 0; i < report->results.count; i++) {
		long *last = last_report_with(
			runs, item->job.values[FG_COL_CELL],
			fg_results_text(report, report->results.items[i].test), &key);

		if (*last == number)
			continue;
		tests++;
		shared += *last >= first;
		repeated = FG_MAX(repeated, *last);
		*last = number;
	}
	fg_buf_release(&key);
	FG_PUSH(runs->parts, *item);
	/* A few shared names are no repeat: titles collide across the files of one run. */
	if (!shared || shared * 2 < FG_MIN(tests, runs->tests_in_run)) {
		runs->tests_in_run += tests - shared;
		return;
	}
	print_run(runs, run_length(runs, (size_t)(repeated - first)));
	runs->tests_in_run = tests;
	for (size_t i = 0; i + 1 < runs->parts.count; i++)
		runs->tests_in_run += runs->parts.items[i].report.results.count;
}

void fg_run_guesser_end_run(struct fg_run_guesser *runs)
{
	if (runs->parts.count)
		print_run(runs, runs->parts.count);
	runs->tests_in_run = 0;
}

void fg_run_guesser_finish(struct fg_run_guesser *runs)
{
	fg_run_guesser_end_run(runs);
	free(runs->parts.items);
	free(runs->last_report.items);
	free(runs->name_uses.items);
	fg_map_release(&runs->tests);
	fg_map_release(&runs->names);
}
