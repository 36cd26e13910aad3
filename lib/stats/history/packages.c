#include "stats/history/packages.h"

#include "stats/history/pack.h"

#include <stdlib.h>
#include <string.h>

enum { PACKAGE_LIMIT = (1 << FG_RESULT_MODE_BITS) - 1 };

uint32_t fg_history_add_package(struct fg_history *history, const char *name)
{
	if (!*name || fg_map_count(&history->packages) == PACKAGE_LIMIT)
		return 0;
	return fg_map_adds(&history->packages, name) + 1;
}

static uint32_t package_of(const struct fg_history *history, struct fg_result result)
{
	return fg_result_is_failure(result)
		       ? history->failure_modes.items[result.failure_mode].package
		       : result.failure_mode;
}

struct packages_seen {
	const struct fg_history *history;
	uint32_t last;
	bool several;
};

static void see_package(void *context, struct fg_result result)
{
	struct packages_seen *seen = context;
	uint32_t package = package_of(seen->history, result);

	if (!package || package == seen->last)
		return;
	seen->several |= seen->last != 0;
	seen->last = package;
}

static bool has_several_packages(const struct fg_history *history, const struct fg_test *test)
{
	struct packages_seen seen = { .history = history };

	for (size_t i = 0; i < test->results.count && !seen.several; i++)
		see_package(&seen, test->results.items[i]);
	for (const struct fg_packed_results *packed = test->packed; packed; packed = packed->next)
		fg_pack_visit_kinds(packed, history->first_run, see_package, &seen);
	return seen.several;
}

/* The runs in which one package had the test in one cell. */
struct span {
	uint32_t cell, package, first, last;
	const char *name; /* the package's */
};

static int compare_spans(const void *left, const void *right)
{
	const struct span *a = left, *b = right;

	if (a->cell != b->cell)
		return FG_COMPARE(a->cell, b->cell);
	return a->first != b->first ? FG_COMPARE(a->first, b->first) : strcmp(a->name, b->name);
}

typedef FG_ARRAY(struct span) span_list;

/* A key of the sets below. */
struct place {
	uint32_t run, cell, package;
};

static struct place place_of(const struct fg_history *history, struct fg_result result)
{
	const struct fg_job *job = &history->jobs.items[result.job];

	return (struct place){ job->run, job->cell, package_of(history, result) };
}

struct search {
	const struct fg_history *history;
	struct fg_job_filter counted;
	struct fg_map reports;	/* where each package has one; filled when it is first needed */
	uint32_t *last_package; /* by job, while that is being filled */

	/* Of the current test. */
	struct fg_map places, span_keys;
	span_list spans;
};

/* Only the mainline counts, since an old branch still has a package under its old name. */
static bool *jobs_that_count(const struct fg_history *history)
{
	bool *counted = fg_alloc(history->jobs.count, sizeof(*counted));

	for (size_t i = 0; i < history->jobs.count; i++) {
		uint32_t run = history->jobs.items[i].run;

		counted[i] = run >= history->first_run && history->runs.items[run].mainline;
	}
	return counted;
}

static bool has_place(const struct fg_map *places, struct place place)
{
	return fg_map_find(places, &place, sizeof(place)) != FG_NONE;
}

static void add_report(void *context, struct fg_result result)
{
	struct search *search = context;
	struct place place = place_of(search->history, result);

	if (search->last_package[result.job] != place.package)
		fg_map_add(&search->reports, &place, sizeof(place));
	search->last_package[result.job] = place.package;
}

static void find_reports(struct search *search)
{
	const struct fg_history *history = search->history;

	search->last_package = fg_alloc(history->jobs.count, sizeof(uint32_t));
	for (size_t i = 0; i < history->tests.count; i++)
		fg_test_visit_jobs(&history->tests.items[i], &search->counted, add_report, search);
	free(search->last_package);
}

static void add_to_span(void *context, struct fg_result result)
{
	struct search *search = context;
	struct place place = place_of(search->history, result);
	const uint32_t key[] = { place.cell, place.package };

	if (!place.package)
		return;
	uint32_t number = fg_map_add(&search->span_keys, key, sizeof(key));

	fg_map_add(&search->places, &place, sizeof(place));
	if (number >= search->spans.count)
		FG_PUSH(search->spans,
			(struct span){ key[0], key[1], place.run, place.run,
				       fg_map_key(&search->history->packages, place.package - 1) });
	struct span *span = &search->spans.items[number];

	span->first = FG_MIN(span->first, place.run);
	span->last = FG_MAX(span->last, place.run);
}

/* Leaves out a folder that only one run has, since it is named after that run. */
static void find_spans(struct search *search, const struct fg_test *test)
{
	span_list *spans = &search->spans;
	size_t kept = 0;

	spans->count = 0;
	fg_test_visit_jobs(test, &search->counted, add_to_span, search);
	for (size_t i = 0; i < spans->count; i++)
		if (spans->items[i].first < spans->items[i].last)
			spans->items[kept++] = spans->items[i];
	spans->count = kept;
	FG_SORT(*spans, compare_spans);
	fg_map_release(&search->span_keys);
}

/*
 * The workers of a parallel run write a report each, and pass tests between them. Then a test that
 * is in one report is missing from the other, where a package would have had its own.
 */
static bool are_workers(const struct span *a, const struct span *b, const struct fg_map *places,
			const struct fg_map *reports)
{
	long in_both = 0, in_one = 0;

	for (uint32_t run = b->first; run <= FG_MIN(a->last, b->last); run++) {
		struct place one = { run, a->cell, a->package },
			     other = { run, a->cell, b->package };

		if (!has_place(reports, one) || !has_place(reports, other))
			continue;
		in_both += has_place(places, one) && has_place(places, other);
		in_one += has_place(places, one) != has_place(places, other);
	}
	return in_one > in_both;
}

/* Whether two packages had it over the same time. */
static bool is_shared(struct search *search, const struct fg_test *test)
{
	find_spans(search, test);
	const struct span *longest = search->spans.items;
	bool shared = false;

	for (size_t i = 1; i < search->spans.count && !shared; i++) {
		const struct span *span = &search->spans.items[i];

		if (longest->cell == span->cell && longest->last >= span->first) {
			if (!fg_map_count(&search->reports))
				find_reports(search);
			shared = !are_workers(longest, span, &search->places, &search->reports);
		}
		if (longest->cell != span->cell || longest->last < span->last)
			longest = span;
	}
	fg_map_release(&search->places);
	return shared;
}

static void move_result(struct fg_history *history, uint32_t from, struct fg_result result,
			uint32_t package)
{
	char *name = fg_test_in_package(fg_map_key(&history->test_names, from),
					fg_map_key(&history->packages, package - 1));
	uint32_t number = fg_history_add_test(history, name, strlen(name));
	struct fg_test *test = &history->tests.items[number];

	if (fg_result_is_failure(result)) {
		history->failure_modes.items[result.failure_mode].test = number;
		test->failed = true;
	}
	test->isolated |= result.isolated;
	test->sorted = false;
	FG_PUSH(test->results, result);
	free(name);
}

/* Results that name no package stay behind, under the plain id. */
static void split(struct fg_history *history, uint32_t number)
{
	size_t kept = 0;
	bool failed = false;

	fg_pack_load_runs(&history->tests.items[number], 0, FG_NONE);
	struct fg_result *results = history->tests.items[number].results.items;

	for (size_t i = 0; i < history->tests.items[number].results.count; i++) {
		uint32_t package = package_of(history, results[i]);

		if (package) {
			move_result(history, number, results[i], package);
		} else {
			failed |= fg_result_is_failure(results[i]);
			results[kept++] = results[i];
		}
	}
	history->tests.items[number].results.count = kept;
	history->tests.items[number].failed = failed;
	history->tests.items[number].shared_id = true;
}

void fg_packages_split_tests(struct fg_history *history)
{
	if (fg_map_count(&history->packages) < 2)
		return;
	bool *counted = jobs_that_count(history);
	struct search search = { history, .counted = fg_job_filter_new(history, counted) };

	for (size_t i = 0, count = history->tests.count; i < count; i++)
		if (has_several_packages(history, &history->tests.items[i]) &&
		    is_shared(&search, &history->tests.items[i]))
			split(history, (uint32_t)i);
	fg_map_release(&search.reports);
	fg_job_filter_release(&search.counted);
	free(search.spans.items);
	free(counted);
}
