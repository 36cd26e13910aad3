#include "reports/retries.h"

#include "base/map.h"
#include "base/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* The entries of one name, in document order. */
struct chain {
	struct fg_reported_result *last;
	bool doubtful;
};

/* Display names such as "[1] 42" and "repetition 1 of 5" recur under different methods. */
static bool names_one_test(const char *id, enum fg_retry_style style)
{
	const char *name = id;

	if (style != FG_RETRIES_OF_METHODS)
		return true;
	for (const char *mark; (mark = strstr(name, "::"));)
		name = mark + 2;
	/* Swift's adds(a:b:) is written once for each set of arguments. */
	if (!isalpha((unsigned char)*name) || fg_ends_with(name, ":)"))
		return false;
	return fg_ends_with(name, "()") || !strchr(name, ' ');
}

static bool is_teardown_error(const struct fg_results *report,
			      const struct fg_reported_result *result)
{
	const char *message = fg_results_text(report, result->message);

	return result->status == FG_ERROR &&
	       FG_STARTS_WITH_ANY(message, "failed on teardown", "test teardown failure");
}

static void extend(struct fg_results *report, struct chain *chain,
		   struct fg_reported_result *result, enum fg_retry_style style)
{
	struct fg_reported_result *last = chain->last;

	chain->last = result;
	if (!last)
		return;
	if (style == FG_RETRIES_PYTEST_UNMARKED && last->status == FG_PASS)
		last->status = FG_FAIL;
	else if (is_teardown_error(report, result) && last->status != FG_ERROR) {
		result->try = last->try;
		return;
	}
	chain->doubtful |= style != FG_RETRIES_ALWAYS && !fg_result_failed(last);
	result->try = last->try + 1;
}

/* Most suites can hold no retry, and need no table of names. */
static bool may_hold_retries(const struct fg_reported_result *results, size_t count,
			     enum fg_retry_style style)
{
	bool failed = false;

	for (size_t i = 0; i < count; i++) {
		/* A runner that writes retries inside an entry does not also repeat entries. */
		if (results[i].try > 1)
			return false;
		failed |= fg_result_failed(&results[i]);
	}
	return failed || style == FG_RETRIES_PYTEST_UNMARKED;
}

void fg_retries_number(struct fg_results *report, size_t first, enum fg_retry_style style)
{
	size_t count = report->results.count - first;

	if (count < 2 || !may_hold_retries(report->results.items + first, count, style))
		return;
	struct fg_reported_result *results = report->results.items + first;
	struct chain *chains = fg_alloc(count, sizeof(*chains));
	uint32_t *chain_of = fg_alloc(count, sizeof(*chain_of));
	struct fg_map names = { 0 };

	/* Only names that failed can have been retried, and they are few. */
	for (size_t i = 0; i < count; i++)
		if (fg_result_failed(&results[i]) || style == FG_RETRIES_PYTEST_UNMARKED) {
			const char *id = fg_results_text(report, results[i].test);

			if (names_one_test(id, style))
				fg_map_adds(&names, id);
		}
	for (size_t i = 0; i < count; i++) {
		chain_of[i] = fg_map_finds(&names, fg_results_text(report, results[i].test));
		if (chain_of[i] != FG_NONE)
			extend(report, &chains[chain_of[i]], &results[i], style);
	}
	for (size_t i = 0; i < count; i++)
		if (chain_of[i] != FG_NONE && chains[chain_of[i]].doubtful)
			results[i].try = 1;
	fg_map_release(&names);
	free(chain_of);
	free(chains);
}

void fg_retries_append(struct fg_results *report, struct fg_results *later)
{
	uint32_t *tries = fg_alloc(report->results.count + 1, sizeof(*tries));
	struct fg_map names = { 0 };

	for (size_t i = 0; i < report->results.count; i++) {
		const struct fg_reported_result *result = &report->results.items[i];
		uint32_t name = fg_map_adds(&names, fg_results_text(report, result->test));

		tries[name] = FG_MAX(tries[name], result->try);
	}
	for (size_t i = 0; i < later->results.count; i++) {
		struct fg_reported_result *result = &later->results.items[i];
		uint32_t name = fg_map_finds(&names, fg_results_text(later, result->test));

		result->try += name == FG_NONE ? 0 : tries[name];
	}
	fg_results_append(report, later);
	fg_map_release(&names);
	free(tries);
}

struct started_result {
	struct fg_result_start start;
	struct fg_reported_result result;
};

/* A quick failure and its retry may start in the same millisecond. */
static int by_start(const void *left, const void *right)
{
	const struct started_result *a = left, *b = right;
	int order = FG_COMPARE(a->start.milliseconds, b->start.milliseconds);

	if (!order)
		order = FG_COMPARE(a->start.history, b->start.history);
	return order ? order
		     : FG_COMPARE(fg_result_failed(&b->result), fg_result_failed(&a->result));
}

void fg_retries_by_start(struct fg_results *report)
{
	size_t count = FG_MIN(report->results.count, report->starts.count);
	struct started_result *all = fg_alloc(count, sizeof(*all));
	uint32_t *tries = fg_alloc(count, sizeof(*tries));
	struct fg_map tests = { 0 };

	for (size_t i = 0; i < count; i++)
		all[i] = (struct started_result){ report->starts.items[i],
						  report->results.items[i] };
	fg_sort(all, count, sizeof(*all), by_start);
	for (size_t i = 0; i < count; i++) {
		all[i].result.try =
			++tries[fg_map_addf(&tests, "%" PRIx64 " %s", all[i].start.history,
					    fg_results_text(report, all[i].result.test))];
		report->starts.items[i] = all[i].start;
		report->results.items[i] = all[i].result;
	}
	fg_map_release(&tests);
	free(tries);
	free(all);
}

bool fg_retries_end_in_failure(struct fg_results *report, size_t first)
{
	struct fg_reported_result *results = report->results.items;
	size_t after = report->results.count;

	while (after > first && !fg_result_failed(&results[after - 1]))
		after--;
	if (after == first)
		return false;
	for (; after < report->results.count; after++) {
		struct fg_reported_result failure = results[after - 1];

		results[after - 1] = results[after];
		results[after - 1].try--;
		failure.try++;
		results[after] = failure;
	}
	return true;
}
