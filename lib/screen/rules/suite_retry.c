#include "screen/rules/suite_retry.h"

#include "screen/rules/problems.h"
#include "screen/rules/rate.h"

#include <stdlib.h>

enum { DEFAULT_RERUNS = 3, MAX_RUNS_FOR_A_RATE = 10 };

/* The state of the reruns of the whole suite. */
struct proof {
	struct fg_screening *screening;
	FG_ARRAY(struct fg_screening_test *) forgiven; /* those that failed and passed no retry */
	struct fg_map
		broken;	  /* the ids of those that allow-broken excuses, which will fail again */
	bool quarantined; /* some of them are on the quarantine list */
	bool unproven;	  /* some of them have yet to be seen to pass */

	long runs;
	struct fg_run_results last;	   /* of the latest rerun */
	struct fg_run_results passing;	   /* of the rerun that gave the proof */
	struct fg_map ran, passed;	   /* the ids of the tests that did so in any rerun */
	FG_ARRAY(struct fg_tally) tallies; /* by number in `ran` */
	char *problem;			   /* why there can be no proof, or NULL */
	bool proved;
};

static const struct fg_run_outcome *find_outcome(const struct fg_run_results *run, const char *test)
{
	for (size_t i = 0; i < run->outcomes.count; i++)
		if (fg_equal(run->outcomes.items[i].test, test))
			return &run->outcomes.items[i];
	return NULL;
}

static void list_forgiven(struct proof *proof)
{
	const struct fg_screening *screening = proof->screening;

	for (size_t i = 0; i < screening->tests.count; i++) {
		struct fg_screening_test *test = &screening->tests.items[i];
		bool quarantined = test->screen.result == FG_SCREEN_EXCUSED;

		if (test->screen.result == FG_SCREEN_BROKEN)
			fg_map_adds(&proof->broken, test->outcome->test);
		if (!fg_run_outcome_stayed_failed(test->outcome) ||
		    test->screen.result == FG_SCREEN_BROKEN)
			continue;
		FG_PUSH(proof->forgiven, test);
		proof->quarantined |= quarantined;
		proof->unproven |= !test->screen.reruns.passes &&
				   (!quarantined || screening->settings.quarantine_reruns);
	}
}

static bool is_forgiven(const struct proof *proof, const struct fg_run_outcome *outcome)
{
	const struct fg_screening *screening = proof->screening;

	return fg_run_outcome_stayed_failed(find_outcome(&screening->run, outcome->test)) ||
	       fg_screen_policy_match(&screening->policy, outcome->test, outcome->cell, NULL);
}

/* Returns how many tests failed in the last rerun, and counts the broken ones among them. */
static long note_outcomes(struct proof *proof, long *broken)
{
	long failed = 0;

	for (size_t i = 0; i < proof->last.outcomes.count; i++) {
		const struct fg_run_outcome *outcome = &proof->last.outcomes.items[i];

		if (outcome->tries.items[0].cached)
			continue;
		uint32_t number = fg_map_adds(&proof->ran, outcome->test);

		if (number == proof->tallies.count)
			FG_PUSH(proof->tallies, (struct fg_tally){ 0 });
		fg_tally_add(&proof->tallies.items[number],
			     (struct fg_tally){ 1, fg_run_outcome_stayed_failed(outcome) });
		if (!fg_run_outcome_stayed_failed(outcome)) {
			fg_map_adds(&proof->passed, outcome->test);
			continue;
		}
		failed++;
		*broken += fg_map_finds(&proof->broken, outcome->test) != FG_NONE;
		if (!proof->problem && !is_forgiven(proof, outcome))
			proof->problem =
				fg_format("%s failed when the suite was run again", outcome->test);
	}
	return failed;
}

static const char *first_forgiven_not_in(const struct proof *proof, const struct fg_map *tests)
{
	for (size_t i = 0; i < proof->forgiven.count; i++) {
		const char *test = proof->forgiven.items[i]->outcome->test;

		if (fg_map_finds(tests, test) == FG_NONE)
			return test;
	}
	return NULL;
}

static void run_once_more(struct proof *proof)
{
	const struct fg_suite_run *suite = proof->screening->suite_run;
	struct fg_suite_rerun rerun = suite->again();

	proof->runs++;
	fg_run_results_release(&proof->last);
	proof->last = (struct fg_run_results){ .is_shared = proof->screening->run.is_shared,
					       .context = proof->screening->run.context };
	fg_run_results_read(&proof->last, rerun.rows);
	fg_run_results_finish(&proof->last);
	long broken = 0, failed = note_outcomes(proof, &broken);
	const char *left_out = first_forgiven_not_in(proof, &proof->ran);

	if (proof->problem)
		return;
	if (failed && failed == broken && rerun.only_tests_failed)
		rerun.status = 0;
	if (rerun.status && !failed)
		proof->problem = fg_format("the suite was run again and exited with %d, though no "
					   "test failed; look in its output for a second fault",
					   rerun.status);
	else if (!rerun.status && rerun.incomplete)
		proof->problem = fg_format("when the suite was run again, %s", rerun.incomplete);
	else if (!rerun.status && left_out)
		proof->problem = fg_format("%s did not run when the suite was run again", left_out);
	else if (!rerun.status && !proof->proved && !first_forgiven_not_in(proof, &proof->passed)) {
		proof->proved = true;
		proof->passing = proof->last;
		proof->last = (struct fg_run_results){ 0 };
	}
}

static struct fg_tally tally_of(const struct proof *proof, const struct fg_screening_test *test)
{
	uint32_t number = fg_map_finds(&proof->ran, test->outcome->test);

	return number < proof->tallies.count ? proof->tallies.items[number]
					     : (struct fg_tally){ 0 };
}

/*
 * The rate is in question if the change touches a test that could not be measured alone. Runs of
 * the suite are slow, so it is only looked into once the test has failed in one of them.
 */
static enum fg_rate_answer compare_rate(const struct proof *proof,
					const struct fg_screening_test *test)
{
	struct fg_screening *screening = proof->screening;
	struct fg_tally tally = tally_of(proof, test);

	if (!tally.failures || test->screen.reruns.passes)
		return FG_RATE_AS_BEFORE;
	const struct fg_run_outcome *outcome = test->outcome;
	struct fg_impact_link link = fg_impact_of_failure(&screening->impact, outcome);
	double rate =
		link.why ? fg_rate_known(screening, outcome,
					 fg_quarantine_match(&screening->policy.list, outcome->test,
							     outcome->cell, NULL))
			 : 0;

	free(link.why);
	return rate > 0 ? fg_rate_compare(rate, tally) : FG_RATE_AS_BEFORE;
}

static bool has_rate_in_doubt(const struct proof *proof)
{
	bool doubt = false;

	for (size_t i = 0; i < proof->forgiven.count; i++) {
		enum fg_rate_answer answer = compare_rate(proof, proof->forgiven.items[i]);

		if (answer == FG_RATE_FAR_ABOVE)
			return false;
		doubt |= answer == FG_RATE_UNDECIDED;
	}
	return doubt;
}

static void make_red(struct fg_screening *screening, struct fg_screen_test *test, const char *flag)
{
	test->result = FG_SCREEN_FAILING;
	test->red = true;
	FG_LIST_ADD(&screening->arena, test->flags, flag);
}

/* Adds what the reruns showed to the verdict on a forgiven test. */
static void update_test(const struct proof *proof, struct fg_screening_test *test)
{
	struct fg_screening *screening = proof->screening;
	struct fg_screen_test *screen = &test->screen;
	struct fg_tally tally = tally_of(proof, test);
	long passes = tally.executions - tally.failures;
	struct fg_buf why = { 0 };

	fg_buf_adds(&why, screen->why);
	if (passes && compare_rate(proof, test) == FG_RATE_FAR_ABOVE) {
		fg_buf_addf(&why,
			    " But it failed in %ld of %ld more runs of the suite, far more often "
			    "than it used to, and the change touches what it exercises.",
			    tally.failures, tally.executions);
		make_red(screening, screen, "rate_rose");
	} else if (passes) {
		fg_buf_adds(&why, " It passed when the suite was run again.");
	} else if (tally.executions && !proof->problem) {
		fg_buf_addf(&why,
			    " It never passed in %ld more run%s of the suite, so it looks broken.",
			    tally.executions, fg_plural(tally.executions));
		make_red(screening, screen, "never_passed");
	}
	screen->why = fg_arena_strdup(&screening->arena, fg_buf_text(&why));
	screen->reruns.runs += tally.executions;
	screen->reruns.passes += passes;
	fg_buf_release(&why);
}

static void run_again(struct proof *proof)
{
	struct fg_screening *screening = proof->screening;
	long max_runs = screening->settings.quarantine_reruns;
	struct fg_sha256 before = fg_edits_fingerprint(&screening->edits);

	while (proof->runs < (max_runs ? max_runs : DEFAULT_RERUNS) && !proof->proved &&
	       !proof->problem)
		run_once_more(proof);
	while (proof->proved && !proof->problem && proof->runs < MAX_RUNS_FOR_A_RATE &&
	       has_rate_in_doubt(proof))
		run_once_more(proof);
	for (size_t i = 0; i < proof->forgiven.count; i++)
		update_test(proof, proof->forgiven.items[i]);
	if (proof->proved && !fg_equal(before.hex, fg_edits_fingerprint(&screening->edits).hex))
		proof->problem = fg_strdup("the suite passed when it was run again, which proves "
					   "nothing: the work tree changed in between");
	else if (!proof->proved && !proof->problem)
		proof->problem = fg_format("the suite never passed in %ld more run%s", proof->runs,
					   fg_plural(proof->runs));
	proof->proved = !proof->problem;
}

/* Whether the first run has a problem that no rerun could clear. It empties `summary.problems`. */
static bool has_final_problem(struct fg_screening *screening)
{
	fg_problems_find(screening);
	screening->summary.problems.count = 0;
	screening->summary.problems.items = NULL;
	return screening->has_final_problem;
}

/* Checks the rerun that passed in place of the first run, which may have stopped early. */
static void find_problems_of_rerun(struct proof *proof)
{
	struct fg_screening *screening = proof->screening;
	struct fg_run_results first = screening->run;
	const char *status = screening->status;

	screening->run = proof->passing;
	screening->status = "0";
	screening->last_row_forgiven = false;
	fg_problems_find(screening);
	screening->run = first;
	screening->status = status;
}

/* Whether a rerun could make the run green, and is needed for that. */
static bool needs_rerun(const struct proof *proof)
{
	const struct fg_screening *screening = proof->screening;
	const struct fg_suite_run *suite = screening->suite_run;
	const fg_strings *statuses = &screening->settings.failure_statuses;
	bool failed = !fg_equal(screening->status, "0");

	if (!proof->forgiven.count || screening->incomplete ||
	    suite->diagnosis == FG_SUITE_SECOND_FAULT ||
	    (suite->incomplete && suite->diagnosis != FG_SUITE_CUT_SHORT) ||
	    (failed && statuses->count && !fg_strings_have(statuses, screening->status)))
		return false;
	return (proof->unproven || screening->needs_suite ||
		(failed && suite->diagnosis != FG_SUITE_ONLY_TESTS_FAILED)) &&
	       !has_final_problem(proof->screening);
}

void fg_suite_retry(struct fg_screening *screening)
{
	const struct fg_suite_run *suite = screening->suite_run;
	struct proof proof = { .screening = screening };

	if (!fg_screening_has_red(screening))
		list_forgiven(&proof);
	bool needed = needs_rerun(&proof);
	bool waived = suite->no_reruns && proof.quarantined;

	if (needed && !waived && screening->settings.max_reruns)
		run_again(&proof);
	else if (needed && !waived)
		proof.problem = fg_strdup("nothing shows that the failed tests are the only fault, "
					  "and max-reruns lets nothing run again");
	if (proof.proved) {
		find_problems_of_rerun(&proof);
	} else {
		if (proof.problem)
			fg_screening_add_problem(screening, FG_PROBLEM_UNACCOUNTED, "%s",
						 proof.problem);
		else if (suite->diagnosis == FG_SUITE_SECOND_FAULT ||
			 suite->diagnosis == FG_SUITE_LIKELY_FAULT)
			fg_screening_add_problem(screening, FG_PROBLEM_SECOND_FAULT, "%s",
						 suite->why);
		else if (suite->diagnosis == FG_SUITE_CUT_SHORT)
			fg_screening_add_problem(screening, FG_PROBLEM_INCOMPLETE, "%s",
						 suite->why);
		if (!screening->incomplete)
			screening->incomplete = suite->incomplete;
		fg_problems_find(screening);
	}
	if (needed && waived && !screening->summary.problems.count)
		fg_warn("warning: nothing shows that the failed tests are the only fault; without "
			"--quarantine-reruns 0 the suite would be run again to prove it");
	free((void *)proof.forgiven.items);
	free(proof.tallies.items);
	free(proof.problem);
	fg_map_release(&proof.broken);
	fg_map_release(&proof.ran);
	fg_map_release(&proof.passed);
	fg_run_results_release(&proof.last);
	fg_run_results_release(&proof.passing);
}
