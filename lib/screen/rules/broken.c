#include "screen/rules/broken.h"

#include "ci_env/context.h"
#include "ci_env/job.h"
#include "git/test_paths.h"
#include "screen/rules/base_run.h"

#include <stdlib.h>
#include <string.h>

/* One failure of a flaky test at the base may be chance, so it takes so many in a row. */
enum { RUNS_OF_A_FLAKY_TEST = 3 };

static bool is_queue(const char *event, const char *branch)
{
	return fg_run_kind_of("*", event, branch) == FG_RUN_QUEUE;
}

/* The rows may have been given other columns than the job's own, so the variables count too. */
static bool is_in_merge_queue(const struct fg_screening *screening)
{
	struct fg_ci_env_job job = fg_ci_env_job_read();
	const fg_strings *events = &job.candidates[FG_COL_EVENT];
	const fg_strings *branches = &job.candidates[FG_COL_BRANCH];
	bool queue = is_queue(screening->run.job[FG_COL_EVENT], screening->run.job[FG_COL_BRANCH]);

	for (size_t i = 0; i < events->count; i++)
		queue |= is_queue(events->items[i], "");
	for (size_t i = 0; i < branches->count; i++)
		queue |= is_queue("", branches->items[i]);
	fg_ci_env_job_release(&job);
	return queue;
}

static bool is_mainline(const struct fg_screening *screening, const char *branch)
{
	return fg_mainline_matches(screening->past.history.window.branch, branch) ||
	       FG_EQUALS_ANY(branch, "main", "master", "trunk", "develop");
}

/* Outside CI, work on a branch of its own stands for a pull request. */
static bool is_on_own_branch(struct fg_screening *screening)
{
	struct fg_git *git = &screening->change.git;
	const char *named = screening->run.job[FG_COL_BRANCH];

	if (*named)
		return !is_mainline(screening, named);
	if (!fg_git(git, "symbolic-ref", "--quiet", "HEAD", NULL))
		return false;
	char *ref = fg_git_line(git);
	bool own = !is_mainline(screening, fg_branch_short_name(ref));

	free(ref);
	return own;
}

static bool is_pull_request(struct fg_screening *screening)
{
	struct fg_ci_env_context ci = fg_ci_env_context_read();
	const char *event = screening->run.job[FG_COL_EVENT];
	char *head = fg_git_resolve_commit("HEAD");
	bool said =
		ci.pull_request ||
		(!fg_event_hides_head(event) &&
		 fg_run_kind_of(NULL, event, screening->run.job[FG_COL_BRANCH]) == FG_RUN_CHANGE);
	/* A job of a pull request may have checked out its target, as under pull_request_target. */
	bool found = ci.present ? said && head && !fg_equal(head, screening->change.base)
				: said || is_on_own_branch(screening);

	free(head);
	fg_ci_env_context_release(&ci);
	return found;
}

/* The settings file is for policy.h. This finds the flag, in a workflow or a script. */
static bool change_names_setting(struct fg_changeset *change)
{
	return !fg_git(&change->git, "diff", "--no-ext-diff", "--no-textconv", "--name-only",
		       "-Gallow-broken|ALLOW_BROKEN", change->base, "--", ":(exclude)*.md", NULL) ||
	       change->git.out.length;
}

/* Whether a failed run is known to have failed for its failed tests alone. */
static bool has_evidence(const struct fg_screening *screening)
{
	return screening->suite_run &&
	       screening->suite_run->diagnosis == FG_SUITE_ONLY_TESTS_FAILED;
}

/* Why allow-broken excuses nothing in this run, or NULL. */
static const char *refusal_for_run(struct fg_screening *screening)
{
	/* What passes in a queue becomes the mainline, and keeps its green mark there. */
	if (is_in_merge_queue(screening))
		return "it does not apply in a merge queue";
	if (!is_pull_request(screening))
		return "it applies only to a pull request";
	if (change_names_setting(&screening->change))
		return "this change edits a line that sets it";
	if (screening->run.failures == (long)screening->run.outcomes.count &&
	    !fg_is_only_documentation(&screening->change))
		return "no test passed, so nothing has tested the change";
	/* Running the suite again cannot prove this, as it does for a flake: it would fail again.
	 */
	if (screening->suite_run && !has_evidence(screening) && !fg_equal(screening->status, "0"))
		return "nothing shows that the failed tests are the suite's only fault";
	return NULL;
}

/*
 * Whether the failure may have kept other tests from running. The mainline's latest jobs would lack
 * those too, so missing.h cannot notice; the last job in which this test passed can.
 */
static bool may_hide_tests(const struct fg_screening *screening,
			   const struct fg_run_outcome *outcome, const struct fg_job *last_good)
{
	const struct fg_run_results *run = &screening->run;
	size_t number = (size_t)(outcome - run->outcomes.items), length = strlen(outcome->cell);

	if (!has_evidence(screening) && number == run->last &&
	    (!last_good || last_good->first_passes > run->outcomes.count))
		return true;
	for (uint32_t i = 0; i < run->skips.count; i++) {
		const char *key = fg_map_key(&run->skipped, i);

		if (run->skips.items[i].outcomes_before > number &&
		    fg_starts_with(key, outcome->cell) && key[length] == '\t' &&
		    fg_run_same_group(key + length + 1, outcome->test) &&
		    (last_good ? fg_base_passed_in(&screening->past, last_good, key + length + 1)
			       : !has_evidence(screening)))
			return true;
	}
	return false;
}

/* From an id alone a file's name is only guessed. A Go test's package is as good as its file. */
static bool has_known_file(struct fg_screening *screening, const struct fg_run_outcome *outcome)
{
	char *file = fg_impact_test_file(&screening->impact, outcome->test, outcome->file);
	char *real = file ? fg_changeset_real_path(&screening->change, file) : NULL;
	bool known = (real && fg_is_file(real)) || strstr(outcome->test, "::Test");

	free(real);
	free(file);
	return known;
}

/* A test whose file is unknown may be in any file of tests. */
static bool touches_some_test(const struct fg_changeset *change)
{
	bool found = false;

	for (size_t i = 0; i < change->paths.count && !found; i++) {
		char *rooted = fg_format("/%s", change->paths.items[i]);

		found = fg_test_paths_is_usual(rooted) || FG_ENDS_WITH_ANY(rooted, ".bats", ".t");
		free(rooted);
	}
	return found;
}

/* The first flag that no failure at the base can outweigh, or NULL. */
static const char *final_flag(const struct fg_screen_test *test)
{
	for (size_t i = 0; i < test->flags.count; i++)
		if (FG_EQUALS_ANY(test->flags.items[i], "never_quarantine", "twin", "load_error",
				  "own_settings", "work_changed", "changed_runner", "polluted"))
			return test->flags.items[i];
	return NULL;
}

/* Documentation cannot have changed a number, so then it is one that varies by itself. */
static bool has_other_numbers(const struct fg_screening *screening,
			      const struct fg_run_outcome *outcome,
			      const struct fg_base_results *stored)
{
	return !fg_is_only_documentation(&screening->change) &&
	       fg_base_numbers_differ(stored, outcome);
}

/* Excuses a test that is broken at the base, or says why not. `refusal` holds for the whole run. */
static void excuse(struct fg_screening *screening, struct fg_screening_test *test,
		   const struct fg_impact_link *link, const struct fg_base_results *stored,
		   const char *refusal)
{
	struct fg_buf why = { 0 };

	if (refusal)
		fg_buf_adds(&why, refusal);
	else if (final_flag(&test->screen))
		fg_buf_addf(&why, "it is flagged %s", final_flag(&test->screen));
	else if (link->why)
		fg_buf_addf(&why, "the change touches %s, and the failure could hide a new one",
			    link->why);
	else if (touches_some_test(&screening->change) && !has_known_file(screening, test->outcome))
		fg_buf_adds(&why, "the change edits tests, and this one's file is unknown");
	else if (has_other_numbers(screening, test->outcome, stored))
		fg_buf_adds(&why, "its message has other numbers than the mainline's, so the "
				  "change may have added a fault");
	else if (may_hide_tests(screening, test->outcome, stored->last_good))
		fg_buf_adds(&why, "its failure may have kept other tests from running");
	if (why.length) {
		fg_screening_add_why(screening, test, "allow-broken does not excuse it: %s.",
				     why.data);
	} else {
		test->screen.red = false;
		test->screen.result = FG_SCREEN_BROKEN;
	}
	fg_buf_release(&why);
}

static void note_range(struct fg_screening *screening, struct fg_screen_test *test,
		       const struct fg_base_results *stored)
{
	if (stored->first_bad) {
		test->first_bad = stored->first_bad->text[FG_COL_COMMIT];
		if (*stored->first_bad->text[FG_COL_BRANCH])
			screening->mainline = stored->first_bad->text[FG_COL_BRANCH];
	}
	if (stored->last_good)
		test->last_good = stored->last_good->text[FG_COL_COMMIT];
}

/* Returns whether the test is shown to fail alike at the base, and tells the user what was seen. */
static bool fails_at_base(struct fg_base_run *base, struct fg_screening_test *test,
			  const struct fg_base_results *stored)
{
	struct fg_screening *screening = base->screening;
	const char *commit = screening->change.base;
	bool flaky = stored->came_and_went || test->screen.reruns.passes ||
		     fg_quarantine_first(&screening->policy.list, test->outcome->test);
	long needed = flaky ? RUNS_OF_A_FLAKY_TEST : 1;

	if (stored->at_base > FG_BASE_FAILED_ALIKE) {
		test->differs_at_base = true;
		fg_screening_add_why(screening, test, "It %s at the base, %.7s.",
				     stored->at_base == FG_BASE_PASSED ? "passed"
								       : "failed in another way",
				     commit);
		return false;
	}
	if (stored->at_base == FG_BASE_FAILED_ALIKE && stored->streak >= needed) {
		fg_screening_add_why(screening, test,
				     "It failed in the same way in the run of the base, %.7s.",
				     commit);
		return true;
	}
	test->may_undo_fix =
		stored->streak && !fg_is_only_documentation(&screening->change) &&
		fg_base_overlap(&screening->change, stored->seen) == FG_BASE_OVERLAP_SOME;
	if (test->may_undo_fix)
		fg_screening_add_why(screening, test,
				     "It failed like this at %.7s, but the base may be mended: it "
				     "differs from that commit in a file that the change touches.",
				     stored->seen->text[FG_COL_COMMIT]);
	/* A test that passes alone here would pass alone there. */
	if (test->screen.reruns.passes || !fg_base_run_is_useful(screening, stored))
		return false;
	enum fg_base_outcome now = fg_base_run_test(base, test->outcome, needed);

	/* Another failure there may only mean that the worktree lacks something. */
	test->differs_at_base = test->passes_at_base_now = now == FG_BASE_PASSED;
	fg_screening_add_why(screening, test, "It %s at the base, %.7s.",
			     (const char *const[]){
				     [FG_BASE_UNKNOWN] = "could not be run",
				     [FG_BASE_FAILED_ALIKE] = "failed in the same way when run",
				     [FG_BASE_FAILED_OTHERWISE] = "failed in another way when run",
				     [FG_BASE_PASSED] = "passed when run",
			     }[now],
			     commit);
	return now == FG_BASE_FAILED_ALIKE;
}

static void check_test(struct fg_base_run *base, struct fg_screening_test *test,
		       const char *refusal)
{
	struct fg_screening *screening = base->screening;
	struct fg_base_results stored =
		fg_base_results_find(&screening->past, test->outcome, screening->change.base);
	struct fg_impact_link link = fg_impact_of_failure(&screening->impact, test->outcome);

	/* Whoever edits a test answers for it, as when the edit was meant to mend it. */
	if (link.own_file && stored.at_base == FG_BASE_FAILED_ALIKE)
		fg_screening_add_why(screening, test,
				     "It failed at the base too, but this change edits its file.");
	if (!link.own_file && (link.why || test->same_numbers) &&
	    has_other_numbers(screening, test->outcome, &stored)) {
		test->differs_at_base = true;
		fg_screening_add_why(screening, test,
				     "It fails on the mainline too, but with other numbers.");
	} else if (!link.own_file && fails_at_base(base, test, &stored)) {
		test->screen.call = FG_CALL_BROKEN;
		test->screen.shown = true;
		note_range(screening, &test->screen, &stored);
		if (screening->settings.allow_broken)
			excuse(screening, test, &link, &stored, refusal);
	}
	free(link.why);
}

void fg_broken_find(struct fg_screening *screening)
{
	struct fg_base_run base = { .screening = screening };

	if (!screening->change.base || !screening->change.paths.count ||
	    !fg_screening_has_red(screening))
		return;
	const char *refusal = screening->settings.allow_broken ? refusal_for_run(screening) : NULL;

	for (size_t i = 0; i < screening->tests.count; i++) {
		struct fg_screening_test *test = &screening->tests.items[i];

		if (test->screen.red && fg_run_outcome_stayed_failed(test->outcome))
			check_test(&base, test, refusal);
	}
	fg_base_run_release(&base);
}
