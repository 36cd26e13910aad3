#include "verify/suite.h"

#include "io/files.h"
#include "process/scratch.h"
#include "reports/discover/walk.h"
#include "secrets/redact.h"

#include <stdlib.h>
#include <string.h>

/* A test that flakes by itself passes so many runs and fails as many once in 1,000 times at most.
 */
enum { ROUNDS = 5 };

enum side { WITHOUT, WITH };
enum outcome { ABSENT, SKIPPED, PASSED, FAILED, OUTCOMES };

struct suite_test {
	long seen[2][OUTCOMES]; /* by side */
	enum outcome latest;
};

struct comparison {
	struct fg_verification *v;
	struct fg_map ids;
	FG_ARRAY(struct suite_test) tests;
	long rounds, ran[2]; /* `ran` counts the tests that were not skipped in the latest run */
	bool answered;	     /* the runner knows how to run its suite */
};

static void note(struct comparison *comparison, const char *id, enum outcome outcome)
{
	uint32_t number = fg_map_adds(&comparison->ids, id);

	if (number == comparison->tests.count)
		FG_PUSH(comparison->tests, (struct suite_test){ 0 });
	struct suite_test *test = &comparison->tests.items[number];

	test->latest = FG_MAX(test->latest, outcome);
}

static void on_report(void *context, struct fg_results *report, const char *path, const char *below)
{
	(void)path;
	(void)below;
	for (size_t i = 0; i < report->results.count; i++) {
		const struct fg_reported_result *result = &report->results.items[i];

		note(context, fg_results_text(report, result->test),
		     fg_result_failed(result)	 ? FAILED
		     : result->status == FG_SKIP ? SKIPPED
						 : PASSED);
	}
	fg_results_release(report);
}

/* The tests of a report that cannot be read count as absent. */
static void on_bad_report(void *context, const char *path, long line, const char *problem)
{
	(void)context;
	(void)path;
	(void)line;
	(void)problem;
}

/* A runner of the user's own may only know how to list the tests, which then run one by one. */
static void run_listed(struct comparison *comparison, const struct fg_check_tree *checkout,
		       const char *path)
{
	struct fg_buf list = { 0 };
	struct fg_single_run run;

	fg_read_file(path, &list);
	for (char *rest = list.data, *id; (id = strsep(&rest, "\r\n"));) {
		if (!*id)
			continue;
		fg_check_tree_run_test(&run, checkout, id, NULL, 0);
		note(comparison, id,
		     run.trial == FG_TRIAL_PASSED   ? PASSED
		     : run.trial == FG_TRIAL_FAILED ? FAILED
						    : SKIPPED);
		fg_single_run_release(&run);
	}
	fg_buf_release(&list);
}

/* Asks the runner for something that it writes to a path, which is returned if it did. */
static char *ask(struct comparison *comparison, const struct fg_check_tree *checkout,
		 const char *variable, enum side side)
{
	struct fg_verification *v = comparison->v;
	/* Inside the worktree, since a wrapper may let it write nowhere else. */
	char *path = fg_format("%s/.git/answer", checkout->tree.top);
	char *setting = fg_format("%s=%s", variable, path);
	struct fg_single_run run;

	fg_scratch_remove(path);
	fg_check_tree_run_test(&run, checkout, v->settings->checks.test, setting,
			       v->settings->budget ? v->settings->budget : -1);
	if (side == WITH || !comparison->ran[WITHOUT])
		fg_stage_set_output(v->record, FG_STAGE_SMOKE, run.tail);
	fg_single_run_release(&run);
	free(setting);
	if (fg_exists(path))
		return path;
	free(path);
	return NULL;
}

static void run_suite(struct comparison *comparison, enum side side)
{
	const struct fg_check_tree *checkout =
		side ? &comparison->v->after : &comparison->v->before;
	const struct fg_walk walk = { on_report, on_bad_report, comparison, NULL, NULL };
	char *path = ask(comparison, checkout, "FLAKEGUARD_SUITE_REPORTS", side);

	if (path)
		fg_walk(&walk, path);
	else if ((path = ask(comparison, checkout, "FLAKEGUARD_LIST", side)))
		run_listed(comparison, checkout, path);
	comparison->answered |= path != NULL;
	comparison->ran[side] = 0;
	for (size_t i = 0; i < comparison->tests.count; i++) {
		struct suite_test *test = &comparison->tests.items[i];

		test->seen[side][test->latest]++;
		comparison->ran[side] += test->latest >= PASSED;
		test->latest = ABSENT;
	}
	free(path);
}

/* What the patch seems to do to a test, by every round so far. The gravest is last. */
enum harm { NO_HARM, LOSES, ADDS_FAILURE, SKIPS, BREAKS, HARMS };

static enum harm harm_to(const struct comparison *comparison, const struct suite_test *test)
{
	const long *without = test->seen[WITHOUT], *with = test->seen[WITH];
	long rounds = comparison->rounds;

	if (with[FAILED] == rounds && !without[FAILED])
		return without[PASSED] == rounds ? BREAKS : ADDS_FAILURE;
	if (without[PASSED] < rounds || with[PASSED] || with[FAILED])
		return NO_HARM;
	if (with[SKIPPED])
		return SKIPS;
	/* With as many tests as before, it was only renamed. */
	return comparison->ran[WITH] < comparison->ran[WITHOUT] ? LOSES : NO_HARM;
}

/* Notes the first test that suffers each harm, and returns the gravest. */
static enum harm find_harm(const struct comparison *comparison, const char *examples[HARMS])
{
	enum harm gravest = NO_HARM;

	memset((void *)examples, 0, HARMS * sizeof(*examples));
	for (uint32_t i = 0; i < comparison->tests.count; i++) {
		enum harm harm = harm_to(comparison, &comparison->tests.items[i]);

		if (!examples[harm])
			examples[harm] = fg_map_key(&comparison->ids, i);
		gravest = FG_MAX(gravest, harm);
	}
	return gravest;
}

static bool target_had(const struct comparison *comparison, enum outcome outcome)
{
	for (uint32_t i = 0; i < comparison->tests.count; i++)
		if (comparison->tests.items[i].seen[WITH][outcome] &&
		    fg_same_test(fg_map_key(&comparison->ids, i),
				 comparison->v->settings->checks.test))
			return true;
	return false;
}

static bool conclude(const struct comparison *comparison)
{
	static const char *const verbs[HARMS] = { [LOSES] = "did not run",
						  [ADDS_FAILURE] = "failed",
						  [SKIPS] = "was skipped",
						  [BREAKS] = "failed" };
	cJSON *record = comparison->v->record;
	const char *examples[HARMS];
	enum harm harm = find_harm(comparison, examples);
	/* A file that no longer loads shows as a new failure in the place of its tests. */
	bool refutes = harm >= SKIPS || (harm == ADDS_FAILURE && examples[LOSES]);
	long failing = 0;

	fg_json_set_count(fg_stage_record(record, FG_STAGE_SMOKE), "runs", comparison->rounds);
	if (harm) {
		char *id = fg_redacted(examples[harm]);

		fg_json_set_count(fg_stage_record(record, FG_STAGE_SMOKE), "failures",
				  comparison->rounds);
		fg_stage_end(
			record, FG_STAGE_SMOKE, refutes ? FG_STAGE_REFUTES : FG_STAGE_INCONCLUSIVE,
			"In the suite, %s %s in all %ld runs with the patch, and in none without.",
			id, verbs[harm], comparison->rounds);
		free(id);
		return false;
	}
	if (target_had(comparison, FAILED))
		return fg_stage_end(
			record, FG_STAGE_SMOKE, FG_STAGE_INCONCLUSIVE,
			"With the patch the target still fails in the suite, so it may have a second cause.");
	for (size_t i = 0; i < comparison->tests.count; i++)
		failing += comparison->tests.items[i].seen[WITH][FAILED] > 0;
	fg_stage_set_output(record, FG_STAGE_SMOKE, "");
	return fg_stage_end(record, FG_STAGE_SMOKE, FG_STAGE_PASSES,
			    "The patch breaks none of the suite's %ld tests%s.",
			    comparison->ran[WITH],
			    failing ? "; some fail or flake by themselves" : "");
}

static bool any_passed(const struct comparison *comparison)
{
	for (size_t i = 0; i < comparison->tests.count; i++)
		if (comparison->tests.items[i].seen[WITH][PASSED] ||
		    comparison->tests.items[i].seen[WITHOUT][PASSED])
			return true;
	return false;
}

static void write_tests(const struct fg_verification *v, enum side side)
{
	for (size_t i = 0; i < v->edited_tests.count; i++) {
		const struct fg_test_file *file = &v->edited_tests.items[i];
		/* Python takes a file for unchanged if its size and its time, in seconds, are. */
		char *old = fg_format("%s%s", file->before.text,
				      strlen(file->before.text) == strlen(file->after.text) ? "\n"
											    : "");

		fg_check_tree_overwrite(&v->after, file->path,
					side == WITH ? file->after.text : old);
		free(old);
	}
}

/* Whether the suite has tests of this name, and those that passed still do in `old_text`. */
static bool still_passes(const struct comparison *suite, const struct comparison *old_text,
			 const char *name)
{
	bool found = false;

	for (uint32_t i = 0; i < suite->tests.count; i++) {
		const char *id = fg_map_key(&suite->ids, i);
		uint32_t other = fg_map_finds(&old_text->ids, id);

		if (!fg_test_name_fits(name, id))
			continue;
		found = true;
		if (suite->tests.items[i].seen[WITHOUT][PASSED] &&
		    (other == FG_NONE || !old_text->tests.items[other].seen[WITH][PASSED]))
			return false;
	}
	return found;
}

/* A test may have been rewritten to agree with a break. Its old text then fails with the patch. */
static void try_old_tests(const struct comparison *suite)
{
	struct fg_verification *v = suite->v;
	const struct fg_map *names = &v->fixed_test.rewritten;
	struct comparison old_text = { .v = v };

	if (!fg_map_count(names) || v->objection.weight)
		return;
	write_tests(v, WITHOUT);
	run_suite(&old_text, WITH);
	write_tests(v, WITH);
	for (uint32_t i = 0; i < fg_map_count(names); i++) {
		char *name = fg_redacted(fg_map_key(names, i));

		if (!still_passes(suite, &old_text, fg_map_key(names, i)))
			fg_object(
				&v->objection, FG_OBJECTION_DOUBT,
				"The patch rewrites the test %s, whose old text was not seen to pass with the new code",
				name);
		free(name);
	}
	free(old_text.tests.items);
	fg_map_release(&old_text.ids);
}

bool fg_suite_passes_target(struct fg_verification *v)
{
	const struct fg_verify_checks *checks = &v->settings->checks;
	struct comparison comparison = { .v = v };

	if (!checks->runs_suite || !checks->launcher.runner_path)
		return false;
	run_suite(&comparison, WITH);
	fg_stage_set_output(v->record, FG_STAGE_SMOKE, "");
	bool passes = target_had(&comparison, PASSED);

	free(comparison.tests.items);
	fg_map_release(&comparison.ids);
	return passes;
}

bool fg_verify_suite(struct fg_verification *v)
{
	struct comparison comparison = { .v = v };
	const char *examples[HARMS];
	bool goes_on = true;

	do {
		run_suite(&comparison, WITHOUT);
		if (comparison.answered)
			run_suite(&comparison, WITH);
		comparison.rounds++;
	} while (comparison.rounds < ROUNDS && any_passed(&comparison) &&
		 find_harm(&comparison, examples));
	if (!find_harm(&comparison, examples))
		try_old_tests(&comparison);
	if (!comparison.answered) {
		fg_stage_set_output(v->record, FG_STAGE_SMOKE, "");
		fg_stage_end(v->record, FG_STAGE_SMOKE, FG_STAGE_LEFT_OUT,
			     "The runner can neither run nor list its suite; give --smoke.");
	} else if (!any_passed(&comparison)) {
		goes_on = fg_stage_end(
			v->record, FG_STAGE_SMOKE, FG_STAGE_CANNOT_RUN,
			"No test of the suite passed, with or without the patch; give --smoke.");
	} else {
		goes_on = conclude(&comparison);
	}
	free(comparison.tests.items);
	fg_map_release(&comparison.ids);
	return goes_on;
}
