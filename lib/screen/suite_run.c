#include "screen/suite_run.h"

#include "screen/rate.h"

#include <stdlib.h>
#include <string.h>

enum { USUAL_RERUNS = 3, MOST_RUNS_FOR_A_RATE = 10 };

/* The state of the reruns of the whole suite. */
struct proof {
	struct fg_screening *screening;
	FG_ARRAY(cJSON *) forgiven; /* the records of the tests that failed and passed no retry */
	bool quarantined, unseen;   /* whether any of them is quarantined, or has yet to pass */
	long runs;
	struct fg_screened_run last, whole; /* the second is the one that proved it */
	struct fg_map ran, passed;
	FG_ARRAY(struct fg_tally) tallies; /* by number in `ran` */
	char *problem;
	bool proved;
};

bool fg_suite_may_run_again(const struct fg_screening *screening)
{
	return screening->suite_run && !screening->suite_run->no_reruns &&
	       screening->settings.max_reruns;
}

bool fg_rerun_is_unlike_suite(const struct fg_screening *screening)
{
	const struct fg_launcher *launcher = &screening->settings.launcher;

	return screening->suite_run && !screening->suite_run->runner && launcher->runner_path &&
	       !strchr(launcher->runner, '/');
}

static const struct fg_outcome *find_outcome(const struct fg_screened_run *run, const char *test)
{
	for (size_t i = 0; i < run->outcomes.count; i++)
		if (fg_equal(run->outcomes.items[i].test, test))
			return &run->outcomes.items[i];
	return NULL;
}

static bool stayed_failed(const struct fg_outcome *outcome)
{
	return outcome && outcome->failure && !outcome->recovered;
}

/* Returns false if a test is red, which leaves nothing to prove. */
static bool list_forgiven(struct proof *proof)
{
	const struct fg_screening *screening = proof->screening;

	for (size_t i = 1; i < screening->records.count; i++) {
		cJSON *record = screening->records.items[i];
		bool quarantined = fg_json_is(record, "screen.result", "excused");

		if (fg_json_flag(record, "screen.red"))
			return false;
		if (!stayed_failed(find_outcome(&screening->run, fg_json_text(record, "test"))))
			continue;
		FG_PUSH(proof->forgiven, record);
		proof->quarantined |= quarantined;
		proof->unseen |= !fg_json_count(record, "screen.reruns.passes") &&
				 (!quarantined || screening->settings.quarantine_reruns);
	}
	return true;
}

static bool is_forgiven(const struct proof *proof, const struct fg_outcome *outcome)
{
	const struct fg_screening *screening = proof->screening;

	return stayed_failed(find_outcome(&screening->run, outcome->test)) ||
	       fg_terms_excuse(&screening->terms, &screening->change, outcome->test, outcome->cell,
			       NULL);
}

/* Returns how many tests failed in the last rerun. */
static long note_outcomes(struct proof *proof)
{
	long failed = 0;

	for (size_t i = 0; i < proof->last.outcomes.count; i++) {
		const struct fg_outcome *outcome = &proof->last.outcomes.items[i];

		if (outcome->tries.items[0].cached)
			continue;
		uint32_t number = fg_map_adds(&proof->ran, outcome->test);

		if (number == proof->tallies.count)
			FG_PUSH(proof->tallies, (struct fg_tally){ 0 });
		fg_tally_add(&proof->tallies.items[number],
			     (struct fg_tally){ 1, stayed_failed(outcome) });
		if (!stayed_failed(outcome)) {
			fg_map_adds(&proof->passed, outcome->test);
			continue;
		}
		failed++;
		if (!proof->problem && !is_forgiven(proof, outcome))
			proof->problem =
				fg_format("%s failed when the suite was run again", outcome->test);
	}
	return failed;
}

static const char *first_lacking(const struct proof *proof, const struct fg_map *tests)
{
	for (size_t i = 0; i < proof->forgiven.count; i++) {
		const char *test = fg_json_text(proof->forgiven.items[i], "test");

		if (fg_map_finds(tests, test) == FG_NONE)
			return test;
	}
	return NULL;
}

static void run_once_more(struct proof *proof)
{
	const struct fg_suite_run *suite = proof->screening->suite_run;
	struct fg_suite_rerun rerun = suite->again(suite->context);

	proof->runs++;
	fg_screened_run_release(&proof->last);
	proof->last = (struct fg_screened_run){ 0 };
	fg_screened_run_read(&proof->last, rerun.rows);
	fg_screened_run_settle(&proof->last);
	long failed = note_outcomes(proof);
	const char *left_out = first_lacking(proof, &proof->ran);

	if (proof->problem)
		return;
	if (rerun.status && !failed)
		proof->problem = fg_format("the suite was run again and exited with %d, though no "
					   "test failed; look in its output for a second fault",
					   rerun.status);
	else if (!rerun.status && rerun.incomplete)
		proof->problem = fg_format("when the suite was run again, %s", rerun.incomplete);
	else if (!rerun.status && left_out)
		proof->problem = fg_format("%s did not run when the suite was run again", left_out);
	else if (!rerun.status && !proof->proved && !first_lacking(proof, &proof->passed)) {
		proof->proved = true;
		proof->whole = proof->last;
		proof->last = (struct fg_screened_run){ 0 };
	}
}

static struct fg_tally tally_of(const struct proof *proof, const cJSON *record)
{
	uint32_t number = fg_map_finds(&proof->ran, fg_json_text(record, "test"));

	return number < proof->tallies.count ? proof->tallies.items[number]
					     : (struct fg_tally){ 0 };
}

/*
 * The rate is in question if the change touches a test that could not be measured alone. Runs of
 * the suite are dear, so it is only looked into once the test has failed in one of them.
 */
static enum fg_rate_answer compare_rate(const struct proof *proof, const cJSON *record)
{
	struct fg_screening *screening = proof->screening;
	struct fg_tally tally = tally_of(proof, record);

	if (!tally.failures || fg_json_count(record, "screen.reruns.passes"))
		return FG_RATE_AS_BEFORE;
	const struct fg_outcome *outcome =
		find_outcome(&screening->run, fg_json_text(record, "test"));
	struct fg_link link = fg_work_link(&screening->work, outcome);
	double rate =
		link.why ? fg_known_rate(screening, outcome,
					 fg_quarantine_match(&screening->terms.list, outcome->test,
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

static void make_red(cJSON *screen, const char *flag)
{
	fg_json_set_text(screen, "result", "failing");
	fg_json_set_flag(screen, "red", true);
	fg_json_set_text(fg_json_get(screen, "flags"), NULL, flag);
}

static void add_to_record(const struct proof *proof, cJSON *record)
{
	cJSON *screen = fg_json_get(record, "screen"), *reruns = fg_json_get(screen, "reruns");
	const char *why = fg_json_text(screen, "why");
	struct fg_tally tally = tally_of(proof, record);
	long passes = tally.executions - tally.failures;

	if (passes && compare_rate(proof, record) == FG_RATE_FAR_ABOVE) {
		fg_json_set_textf(
			screen, "why",
			"%s But it failed in %ld of %ld more runs of the suite, far more often than it used to, and the change touches what it exercises.",
			why, tally.failures, tally.executions);
		make_red(screen, "rate_rose");
	} else if (passes) {
		fg_json_set_textf(screen, "why", "%s It passed when the suite was run again.", why);
	} else if (tally.executions && !proof->problem) {
		fg_json_set_textf(
			screen, "why",
			"%s It never passed in %ld more run%s of the suite, so it looks broken.",
			why, tally.executions, fg_plural(tally.executions));
		make_red(screen, "never_passed");
	}
	fg_json_set_count(reruns, "runs", fg_json_count(reruns, "runs") + tally.executions);
	fg_json_set_count(reruns, "passes", fg_json_count(reruns, "passes") + passes);
}

static void run_again(struct proof *proof)
{
	struct fg_screening *screening = proof->screening;
	long most = screening->settings.quarantine_reruns;
	struct fg_sha256 before = fg_work_fingerprint(&screening->work);

	while (proof->runs < (most ? most : USUAL_RERUNS) && !proof->proved && !proof->problem)
		run_once_more(proof);
	while (proof->proved && !proof->problem && proof->runs < MOST_RUNS_FOR_A_RATE &&
	       has_rate_in_doubt(proof))
		run_once_more(proof);
	for (size_t i = 0; i < proof->forgiven.count; i++)
		add_to_record(proof, proof->forgiven.items[i]);
	if (proof->proved && !fg_equal(before.hex, fg_work_fingerprint(&screening->work).hex))
		proof->problem = fg_strdup("the suite passed when it was run again, which proves "
					   "nothing: the work tree changed in between");
	else if (!proof->proved && !proof->problem)
		proof->problem = fg_format("the suite never passed in %ld more run%s", proof->runs,
					   fg_plural(proof->runs));
	proof->proved = !proof->problem;
}

/* Whether a problem of the first run may be no more than the effect of its failed tests. */
static bool rerun_settles(const cJSON *problem)
{
	static const char *const reasons[] = { "unexplained_status", "incomplete", "cut_short",
					       "few_tests" };

	for (size_t i = 0; i < FG_LENGTH(reasons); i++)
		if (fg_json_is(problem, "reason", reasons[i]))
			return true;
	return false;
}

static void find_lasting_problems(struct fg_screening *screening)
{
	fg_screening_find_problems(screening);
	for (cJSON *problem = screening->problems->child, *next; problem; problem = next) {
		next = problem->next;
		if (rerun_settles(problem))
			cJSON_Delete(cJSON_DetachItemViaPointer(screening->problems, problem));
	}
}

static bool has_lasting_problem(struct fg_screening *screening)
{
	find_lasting_problems(screening);
	bool found = screening->problems->child != NULL;

	while (screening->problems->child)
		cJSON_DeleteItemFromArray(screening->problems, 0);
	return found;
}

/* The run that exited with 0 is the one that must be whole: the first may have stopped early. */
static void find_problems_of_rerun(struct proof *proof)
{
	struct fg_screening *screening = proof->screening;
	struct fg_screened_run first = screening->run;
	const char *status = screening->status;

	screening->run = proof->whole;
	screening->status = "0";
	screening->last_row_forgiven = false;
	fg_screening_find_problems(screening);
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

	if (!proof->forgiven.count || screening->incomplete || suite->account == FG_SECOND_FAULT ||
	    (suite->incomplete && suite->account != FG_CUT_SHORT) ||
	    (failed && statuses->count && !fg_strings_have(statuses, screening->status)))
		return false;
	return (proof->unseen || screening->needs_suite ||
		(failed && suite->account != FG_ACCOUNTED)) &&
	       !has_lasting_problem(proof->screening);
}

void fg_screening_account(struct fg_screening *screening)
{
	const struct fg_suite_run *suite = screening->suite_run;
	struct proof proof = { .screening = screening };
	bool needed = list_forgiven(&proof) && needs_rerun(&proof);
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
			fg_screening_add_problem(screening, "unaccounted", "%s", proof.problem);
		else if (suite->account == FG_SECOND_FAULT || suite->account == FG_LIKELY_FAULT)
			fg_screening_add_problem(screening, "second_fault", "%s", suite->why);
		else if (suite->account == FG_CUT_SHORT)
			fg_screening_add_problem(screening, "incomplete", "%s", suite->why);
		if (!screening->incomplete)
			screening->incomplete = suite->incomplete;
		fg_screening_find_problems(screening);
	}
	if (needed && waived && !screening->problems->child)
		fg_warn("warning: nothing shows that the failed tests are the only fault; without "
			"--quarantine-reruns 0 the suite would be run again to prove it");
	free((void *)proof.forgiven.items);
	free(proof.tallies.items);
	free(proof.problem);
	fg_map_release(&proof.ran);
	fg_map_release(&proof.passed);
	fg_screened_run_release(&proof.last);
	fg_screened_run_release(&proof.whole);
}
