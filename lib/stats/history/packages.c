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

static bool has_several_packages(const struct fg_history *history, const struct fg_test *test)
{
	uint32_t first = 0;

	for (size_t i = 0; i < test->results.count; i++) {
		uint32_t package = package_of(history, test->results.items[i]);

		if (package && first && package != first)
			return true;
		first = package ? package : first;
	}
	return false;
}

/* The runs in which one package had the test in one cell. */
struct span {
	uint32_t cell, package, first, last;
};

static int compare_spans(const void *left, const void *right)
{
	const struct span *a = left, *b = right;

	return a->cell != b->cell ? FG_COMPARE(a->cell, b->cell) : FG_COMPARE(a->first, b->first);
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

/* Only the mainline counts, since an old branch still has a package under its old name. */
static bool counts(const struct fg_history *history, struct place place)
{
	return place.package && place.run >= history->first_run &&
	       history->runs.items[place.run].mainline;
}

static bool has_place(const struct fg_map *places, struct place place)
{
	return fg_map_find(places, &place, sizeof(place)) != FG_NONE;
}

/* Where each package has a report. */
static void find_reports(const struct fg_history *history, struct fg_map *reports)
{
	uint32_t *last = fg_alloc(history->jobs.count, sizeof(*last));

	for (size_t number = 0; number < history->tests.count; number++)
		for (size_t i = 0; i < history->tests.items[number].results.count; i++) {
			struct fg_result result = history->tests.items[number].results.items[i];
			struct place place = place_of(history, result);

			if (last[result.job] != place.package)
				fg_map_add(reports, &place, sizeof(place));
			last[result.job] = place.package;
		}
	free(last);
}

/* Leaves out a folder that only one run has, since it is named after that run. */
static span_list find_spans(const struct fg_history *history, const struct fg_test *test,
			    struct fg_map *places)
{
	span_list spans = { 0 };
	struct fg_map keys = { 0 };
	size_t kept = 0;

	for (size_t i = 0; i < test->results.count; i++) {
		struct place place = place_of(history, test->results.items[i]);
		const uint32_t key[] = { place.cell, place.package };

		if (!counts(history, place))
			continue;
		uint32_t number = fg_map_add(&keys, key, sizeof(key));

		fg_map_add(places, &place, sizeof(place));
		if (number >= spans.count)
			FG_PUSH(spans, (struct span){ key[0], key[1], place.run, place.run });
		spans.items[number].first = FG_MIN(spans.items[number].first, place.run);
		spans.items[number].last = FG_MAX(spans.items[number].last, place.run);
	}
	for (size_t i = 0; i < spans.count; i++)
		if (spans.items[i].first < spans.items[i].last)
			spans.items[kept++] = spans.items[i];
	spans.count = kept;
	FG_SORT(spans, compare_spans);
	fg_map_release(&keys);
	return spans;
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

/* Whether two packages had it over the same time. `reports` is filled when it is first needed. */
static bool is_shared(const struct fg_history *history, const struct fg_test *test,
		      struct fg_map *reports)
{
	struct fg_map places = { 0 };
	span_list spans = find_spans(history, test, &places);
	const struct span *longest = spans.items;
	bool shared = false;

	for (size_t i = 1; i < spans.count && !shared; i++) {
		const struct span *span = &spans.items[i];

		if (longest->cell == span->cell && longest->last >= span->first) {
			if (!fg_map_count(reports))
				find_reports(history, reports);
			shared = !are_workers(longest, span, &places, reports);
		}
		if (longest->cell != span->cell || longest->last < span->last)
			longest = span;
	}
	fg_map_release(&places);
	free(spans.items);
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
	size_t count = fg_map_count(&history->packages) > 1 ? history->tests.count : 0;
	struct fg_map reports = { 0 };

	for (uint32_t i = 0; i < count; i++)
		if (has_several_packages(history, &history->tests.items[i]) &&
		    is_shared(history, &history->tests.items[i], &reports))
			split(history, i);
	fg_map_release(&reports);
}
