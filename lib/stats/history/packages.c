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

/*
 * Whether two packages had it over the same time. Only the mainline counts, since an old branch
 * still has a package under its old name. A folder that only one run has is named after that run.
 */
static bool is_shared(const struct fg_history *history, const struct fg_test *test)
{
	FG_ARRAY(struct span) spans = { 0 };
	struct fg_map keys = { 0 };
	const struct span *latest = NULL;
	bool shared = false;

	for (size_t i = 0; i < test->results.count; i++) {
		const struct fg_job *job = &history->jobs.items[test->results.items[i].job];
		const uint32_t key[] = { job->cell, package_of(history, test->results.items[i]) };

		if (!key[1] || job->run < history->first_run || !history->runs.items[job->run].mainline)
			continue;
		uint32_t number = fg_map_add(&keys, key, sizeof(key));

		if (number >= spans.count)
			FG_PUSH(spans, (struct span){ key[0], key[1], job->run, job->run });
		spans.items[number].first = FG_MIN(spans.items[number].first, job->run);
		spans.items[number].last = FG_MAX(spans.items[number].last, job->run);
	}
	FG_SORT(spans, compare_spans);
	for (size_t i = 0; i < spans.count && !shared; i++) {
		const struct span *span = &spans.items[i];

		if (span->first == span->last)
			continue;
		shared = latest && latest->cell == span->cell && latest->last >= span->first;
		latest = span;
	}
	fg_map_release(&keys);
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

	for (uint32_t i = 0; i < count; i++)
		if (has_several_packages(history, &history->tests.items[i]) &&
		    is_shared(history, &history->tests.items[i]))
			split(history, i);
}
