#include "scan/results.h"

#include "base/regex.h"
#include "io/files.h"
#include "screen/inputs/run_results.h"

#include <stdlib.h>
#include <string.h>

enum { LONG_DETAIL = 1024 };

bool fg_scan_is_timeout(const char *message)
{
	static struct fg_regex limit = {
		.source =
			"Exceeded timeout of|Async callback was not invoked|Timeout of \\d+ms exceeded|"
			"(?i:test|hook) timed? ?out|Failed: Timeout\\b|^Timeout$|TestTimedOutException|"
			"\\) timed out after|DeadlineExceeded\\b.*Test took|HealthCheck\\.too_slow|"
			"Unreliable test timings"
	};

	return fg_regex_matches(&limit, message);
}

static enum fg_scan_weight first_weight(const struct fg_scan_run *run, struct fg_failure text)
{
	static struct fg_regex slow = { .source = "timed? ?out|deadline",
					.options = PCRE2_CASELESS };
	const struct fg_condition *under = &run->conditions.under;
	bool loaded = under->load || under->stall;

	if (loaded && (fg_scan_is_timeout(text.message) || fg_scan_is_timeout(text.detail)))
		return FG_SCAN_WORTHLESS;
	/* Hypothesis objects to being called from a second instance of a class, as a repeat is. */
	if (under->repeat > 1 && strstr(text.message, "different executors"))
		return FG_SCAN_WORTHLESS;
	if (under->clock || strstr(text.message, "never ended") ||
	    strstr(text.message, "crashed") || strstr(text.message, "did not finish") ||
	    (loaded &&
	     (fg_regex_matches(&slow, text.message) || fg_regex_matches(&slow, text.detail))))
		return FG_SCAN_DOUBTFUL;
	return FG_SCAN_TELLING;
}

/*
 * Some failures are always there, but move from one id to another. A shared fixture's teardown is
 * charged to whichever test is last, and the cases of a function may be numbered anew in each run.
 */
static uint32_t kind_of(struct fg_scan_state *scan, const char *id, const char *message)
{
	if (strstr(message, "failed on teardown"))
		return fg_map_adds(&scan->kinds, message);
	if (!strchr(id, '['))
		return FG_NONE;
	return fg_map_addf(&scan->kinds, "%.*s[%s", (int)strcspn(id, "["), id, message);
}

static void add_failure(struct fg_scan_state *scan, struct fg_scan_test *test,
			const struct fg_run_try *try)
{
	struct fg_arena *arena = &scan->arena;
	size_t run = scan->runs.count - 1, length = strlen(try->detail);
	struct fg_failure text = { .message = try->message, .detail = try->detail };
	char *headline = fg_failure_headline(text);
	struct fg_scan_failure failure = { .run = run,
					   .weight = first_weight(&scan->runs.items[run], text),
					   .headline = fg_arena_strdup(arena, headline),
					   .kind = kind_of(scan, test->id, try->message) };

	/* A broken test fails in every run, so only its first failures keep a long detail. */
	failure.text.message = fg_arena_strdup(arena, try->message);
	failure.text.detail = test->failures.count < 4 || length < LONG_DETAIL
				      ? fg_arena_strdup(arena, try->detail)
				      : "";
	FG_LIST_ADD(arena, test->failures, failure);
	free(headline);
}

/* A parameter may put a path into the id, which is shown as it would be in the checkout. */
static uint32_t number_of(struct fg_scan_state *scan, const char *id)
{
	const char *path = scan->in_place ? NULL : strstr(id, scan->copy.top);

	return path ? fg_map_addf(&scan->ids, "%.*s%s%s", (int)(path - id), id, scan->copy.source,
				  path + strlen(scan->copy.top))
		    : fg_map_adds(&scan->ids, id);
}

static uint32_t find_test(struct fg_scan_state *scan, const struct fg_run_outcome *outcome)
{
	uint32_t number = number_of(scan, outcome->test);
	const char *raw = outcome->raw_id ? outcome->raw_id : outcome->test;
	const char *file = outcome->file ? outcome->file : "";
	const char *below = scan->in_place ? NULL : fg_path_inside(file, scan->copy.folder);

	if (number == scan->tests.count)
		FG_PUSH(scan->tests,
			(struct fg_scan_test){
				.id = fg_map_key(&scan->ids, number),
				.raw_id = fg_arena_strdup(
					&scan->arena, outcome->reported ? outcome->reported : raw),
				.file = fg_arena_strdup(&scan->arena, below ? below : file) });
	return number;
}

void fg_scan_record(struct fg_scan_state *scan, const char *rows)
{
	size_t at = scan->runs.count - 1;
	struct fg_scan_run *run = &scan->runs.items[at];
	struct fg_run_results results = { 0 };

	fg_run_results_read(&results, rows);
	fg_run_results_finish(&results);
	if (results.incomplete && !run->problem)
		run->problem = fg_arena_strdup(&scan->arena, results.incomplete);
	for (size_t i = 0; i < results.outcomes.count; i++) {
		const struct fg_run_outcome *outcome = &results.outcomes.items[i];

		if (outcome->tries.items[0].cached)
			continue;
		if (outcome->failure && fg_run_outcome_is_load_error(outcome)) {
			run->problem = fg_arena_format(&scan->arena, "%s could not be loaded",
						       outcome->test);
			continue;
		}
		uint32_t number = find_test(scan, outcome);
		struct fg_scan_test *test = &scan->tests.items[number];

		FG_LIST_ADD(&scan->arena, run->tests, number);
		if (outcome->failure)
			add_failure(scan, test, outcome->failure);
		/* Two tests of one name, of which one is broken, are no flake. A retry is. */
		if (!outcome->failure ||
		    (outcome->recovered && !outcome->duplicate_id && !run->conditions.under.repeat))
			FG_LIST_ADD(&scan->arena, test->passes, at);
	}
	fg_run_results_release(&results);
}

/* Whether each whole run has a failure of this kind, and `run` no more of them than the first. */
static bool is_always_there(const struct fg_scan_state *scan, uint32_t kind, size_t run)
{
	long *counts = fg_alloc(scan->runs.count, sizeof(*counts));

	for (size_t i = 0; i < scan->tests.count; i++)
		for (size_t k = 0; k < scan->tests.items[i].failures.count; k++) {
			const struct fg_scan_failure *each =
				&scan->tests.items[i].failures.items[k];

			counts[each->run] += each->kind == kind;
		}
	bool always = counts[run] <= counts[0];

	for (size_t i = 0; i < scan->runs.count; i++)
		always &= counts[i] || scan->runs.items[i].problem;
	free(counts);
	return always;
}

enum fg_scan_weight fg_scan_weigh(const struct fg_scan_state *scan,
				  const struct fg_scan_failure *failure)
{
	return failure->kind != FG_NONE && is_always_there(scan, failure->kind, failure->run)
		       ? FG_SCAN_WORTHLESS
		       : failure->weight;
}

static unsigned factors_of(const struct fg_scan_state *scan, size_t run)
{
	return fg_scan_factors(&scan->runs.items[run].conditions);
}

const struct fg_scan_failure *fg_scan_best_failure(const struct fg_scan_state *scan,
						   const struct fg_scan_test *test)
{
	const struct fg_scan_failure *best = NULL;

	for (size_t i = 0; i < test->failures.count; i++) {
		const struct fg_scan_failure *each = &test->failures.items[i];

		if (best && (each->weight < best->weight ||
			     (each->weight == best->weight &&
			      factors_of(scan, each->run) >= factors_of(scan, best->run))))
			continue;
		if (fg_scan_weigh(scan, each) != FG_SCAN_WORTHLESS)
			best = each;
	}
	return best;
}

unsigned fg_scan_failing_factors(const struct fg_scan_state *scan, const struct fg_scan_test *test)
{
	unsigned factors = FG_SCAN_ALL_FACTORS;

	for (size_t i = 0; i < test->failures.count; i++)
		if (test->failures.items[i].weight != FG_SCAN_WORTHLESS)
			factors &= factors_of(scan, test->failures.items[i].run);
	return factors;
}

unsigned fg_scan_passing_factors(const struct fg_scan_state *scan, const struct fg_scan_test *test)
{
	unsigned factors = 0;

	for (size_t i = 0; i < test->passes.count; i++)
		factors |= factors_of(scan, test->passes.items[i]);
	return factors;
}

bool fg_scan_passed_only_first(const struct fg_scan_test *test)
{
	return test->passes.count == 1 && !test->passes.items[0] && test->failures.count > 2;
}

static bool is_under(const struct fg_scan_state *scan, size_t run,
		     const struct fg_scan_conditions *conditions)
{
	return !conditions ||
	       fg_scan_conditions_equal(conditions, &scan->runs.items[run].conditions);
}

struct fg_tally fg_scan_tally(const struct fg_scan_state *scan, const struct fg_scan_test *test,
			      const struct fg_scan_conditions *conditions)
{
	struct fg_tally tally = { 0 };

	for (size_t i = 0; i < test->failures.count; i++)
		tally.failures += test->failures.items[i].weight != FG_SCAN_WORTHLESS &&
				  is_under(scan, test->failures.items[i].run, conditions);
	for (size_t i = 0; i < test->passes.count; i++)
		tally.executions += is_under(scan, test->passes.items[i], conditions);
	tally.executions += tally.failures;
	return tally;
}

enum fg_scan_verdict fg_scan_verdict(const struct fg_scan_state *scan,
				     const struct fg_scan_test *test)
{
	if (!test->failures.count)
		return FG_SCAN_HEALTHY;
	/* One that the first run did not have may owe its very name to a seed. */
	if (!test->passes.count)
		return test->failures.count > 1 && !test->failures.items[0].run ? FG_SCAN_BROKEN
										: FG_SCAN_UNCLEAR;
	const struct fg_scan_failure *failure = fg_scan_best_failure(scan, test);

	if (!failure || test->why.cause == FG_SCAN_OUR_DOING)
		return FG_SCAN_UNCLEAR;
	if (test->why.cause != FG_SCAN_UNKNOWN)
		return FG_SCAN_FLAKY;
	bool seeding_fails_it = fg_scan_failing_factors(scan, test) & FG_SCAN_SEED &
				~fg_scan_passing_factors(scan, test);

	return failure->weight == FG_SCAN_TELLING && !seeding_fails_it ? FG_SCAN_FLAKY
								       : FG_SCAN_UNCLEAR;
}
