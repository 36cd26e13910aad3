#include "classify/classify.h"

#include "base/sha256.h"
#include "base/text.h"
#include "classify/why.h"

#include <math.h>
#include <string.h>

const struct fg_classify_settings fg_classify_defaults = { .chronic_days = 30,
							   .recovery_chance = 0.05 };

/* A reading is likely from one half on, and is worth a mention from a tenth. */
#define LIKELY 0.5
#define POSSIBLE 0.1

/* The model is never as sure as its arithmetic says. */
#define MOST_CONFIDENCE 0.99

/* A test that failed and passed again in so many runs is a flake, whatever the model reads. */
enum { RUNS_THAT_PROVE_A_FLAKE = 5 };

struct classifier {
	struct fg_test_record *test;
	const struct fg_classify_settings *settings;
	double changed; /* the probability of a break or a sharp rise */
	bool grouped;	/* the verdict lets it share a ticket with tests that fail alike */
	struct fg_buf why;
};

/* Returns true, so that a rule can end with it. */
static bool conclude(struct classifier *c, enum fg_verdict verdict, double confidence)
{
	c->test->verdict = verdict;
	c->test->confidence = fmin(round(confidence * 100) / 100, MOST_CONFIDENCE);
	return true;
}

static bool passed_on_rerun(const struct fg_test_record *test)
{
	return test->same_code.retries || test->same_code.other_branches ||
	       test->same_code.isolated;
}

static bool never_failed(struct classifier *c)
{
	const struct fg_test_record *test = c->test;
	long executions = test->counted.executions;

	if (!executions && !test->unmerged.failing_runs) {
		fg_why_add(&c->why, "It has no result that counts in the window.");
		if (passed_on_rerun(test))
			fg_why_flake(&c->why, test);
		return conclude(c, FG_VERDICT_UNCLEAR, 0);
	}
	if (test->counted.failures || passed_on_rerun(test) || test->unmerged.failing_runs)
		return false;
	fg_why_add(&c->why, "It passed %ld of %ld time%s.", executions, executions,
		   fg_plural(executions));
	return conclude(c, FG_VERDICT_HEALTHY, test->readings.quiet);
}

/*
 * Only a test that always fails can be blamed on its environment. An intermittent bug may well
 * have passed at first on the very commit that brought it.
 */
static enum fg_verdict verdict_of_change(const struct fg_record_change *change)
{
	if (change->unmerged)
		return FG_VERDICT_UNCLEAR;
	if (!change->has_first_bad)
		return change->scope.has_cells ? FG_VERDICT_PLATFORM_SPECIFIC : FG_VERDICT_BROKEN;
	if (change->to == FG_CHANGE_TO_OFTEN)
		return *change->first_bad.commit ? FG_VERDICT_REGRESSION : FG_VERDICT_UNCLEAR;
	if (!*change->first_bad.commit)
		return FG_VERDICT_BROKEN;
	return change->commit_had_passed ? FG_VERDICT_ENVIRONMENT_BREAK : FG_VERDICT_REGRESSION;
}

/* One failure is never a break, whatever came before it. */
static bool has_changed(struct classifier *c)
{
	struct fg_test_record *test = c->test;
	const struct fg_record_change *change = &test->change;

	if (c->changed < LIKELY || change->after.failures < 2)
		return false;
	enum fg_verdict verdict = verdict_of_change(change);

	test->scope = change->scope;
	test->has_onset = change->has_first_bad;
	test->onset = (struct fg_record_onset){ .commit = change->first_bad.commit,
						.time = change->first_bad.time,
						.run = change->first_bad.run,
						.url = change->first_bad.url,
						.last_good = change->last_good.commit,
						.latest = change->latest_bad.commit };
	c->grouped = verdict != FG_VERDICT_UNCLEAR || change->unmerged;
	fg_why_change(&c->why, change);
	return conclude(c, verdict, change->unmerged ? 0 : c->changed);
}

static bool is_confined(const struct fg_test_record *test)
{
	return test->concentration.confined && test->concentration.scope.has_cells;
}

static bool failed_only_in_retired_cells(struct classifier *c)
{
	if (!is_confined(c->test) || c->test->concentration.scope.cells.count)
		return false;
	fg_why_confined(&c->why, &c->test->concentration);
	return conclude(c, FG_VERDICT_UNCLEAR, 0);
}

/*
 * Whether all that speaks for a flake is one spell that is over: breaks that were mended, or
 * failures within a single day that later days have not repeated. The model may still expect such a
 * test to fail, as it would any test of a noisy project, but that is no ground for a verdict.
 */
static bool had_only_a_spell(const struct fg_test_record *test)
{
	enum { QUIET_DAYS = 3 };

	if (test->same_code.other_branches || test->same_code.isolated ||
	    test->unmerged.failing_runs)
		return false;
	if (!test->flake.runs)
		return !test->same_code.retries;
	return test->flake.has_days && !test->flake.days && test->has_last_failure &&
	       test->last_failure.time != FG_NO_TIME &&
	       test->last_run.time >= test->last_failure.time + QUIET_DAYS * FG_DAY;
}

static bool has_recovered(struct classifier *c)
{
	const struct fg_test_record *test = c->test;
	bool quiet = test->readings.quiet >= LIKELY;

	if (!(quiet || had_only_a_spell(test)) || !test->clean.has_chance ||
	    test->clean.chance >= c->settings->recovery_chance)
		return false;
	fg_why_failures(&c->why, &test->counted);
	fg_why_clean(&c->why, &test->clean);
	return conclude(c, FG_VERDICT_RECOVERED, fmax(test->readings.quiet, LIKELY));
}

static bool is_flake(struct classifier *c)
{
	struct fg_test_record *test = c->test;
	bool proved = passed_on_rerun(test) || test->unmerged.failing_runs ||
		      test->flake.runs >= RUNS_THAT_PROVE_A_FLAKE;
	bool likely = test->flake.runs >= 2 && test->readings.flaky >= LIKELY;
	bool chronic = test->flake.days >= c->settings->chronic_days && test->flake.commits > 1;
	enum fg_verdict verdict = chronic ? FG_VERDICT_CHRONIC : FG_VERDICT_FLAKY;

	if ((!likely && !(proved && c->changed < LIKELY)) ||
	    (test->flake.runs > 1 && had_only_a_spell(test)))
		return false;
	c->grouped = test->readings.flaky >= test->readings.quiet;
	if (is_confined(test)) {
		verdict = FG_VERDICT_PLATFORM_SPECIFIC;
		test->scope = test->concentration.scope;
		fg_why_confined(&c->why, &test->concentration);
	} else {
		fg_why_failures(&c->why, &test->counted);
	}
	fg_why_flake(&c->why, test);
	if (test->readings.quiet > POSSIBLE)
		fg_why_clean(&c->why, &test->clean);
	return conclude(c, verdict, test->readings.flaky);
}

static bool is_unclear(struct classifier *c)
{
	const struct fg_test_record *test = c->test;
	const char *doubt = "It may be a rare flake, or it may be over.";

	if (test->counted.pending)
		doubt = "Many tests have just failed together: the next runs will tell an outage from a break.";
	else if (c->changed >= POSSIBLE)
		doubt = "That could be a flake or the start of a break.";
	else if (test->counted.failing_runs < 2)
		doubt = "One failing run is too little to judge by.";
	fg_why_failures(&c->why, &test->counted);
	fg_why_clean(&c->why, &test->clean);
	fg_why_add(&c->why, "%s", doubt);
	return conclude(c, FG_VERDICT_UNCLEAR, 0);
}

/* The first rule that returns true has given the verdict, and the last one always does. */
static bool (*const rules[])(struct classifier *) = {
	never_failed,  has_changed, failed_only_in_retired_cells,
	has_recovered, is_flake,    is_unclear,
};

void fg_classify(struct fg_test_record *test, const struct fg_classify_settings *settings,
		 struct fg_arena *arena)
{
	const char *key = test->together.key;
	struct classifier c = { .test = test,
				.settings = settings,
				.changed = test->readings.broken + test->readings.rise };

	fg_schema_clear(&fg_classification_schema, test);
	for (size_t i = 0; !rules[i](&c); i++)
		continue;
	/* Tests that fail in the same jobs are one group from their first failures to their
	 * release. */
	if (*key && (c.grouped || test->together.by == FG_TOGETHER_BY_JOBS))
		test->group = fg_arena_format(arena, "g-%s", fg_sha256(key, strlen(key), 12).hex);
	fg_why_context(&c.why, test);
	test->why = fg_arena_strdup(arena, fg_buf_text(&c.why));
	fg_buf_release(&c.why);
}

const char *fg_classify_json(cJSON *record, const struct fg_classify_settings *settings,
			     struct fg_arena *arena)
{
	struct fg_test_record test;
	const char *error = fg_test_record_read(&test, record, FG_AFTER_STATS, arena);

	if (error)
		return error;
	fg_classify(&test, settings, arena);
	fg_schema_remove(&fg_classification_schema, record);
	fg_schema_write(&fg_classification_schema, &test, record);
	return NULL;
}
