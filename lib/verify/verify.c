#include "verify/verify.h"

#include "base/number.h"
#include "io/files.h"
#include "io/jsonl.h"
#include "math/odds.h"
#include "process/output.h"
#include "verify/stages.h"
#include "verify/summary.h"
#include "verify/verification.h"
#include "worktree/needs.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { LEAST_PASSES = 5, PROBE_STATUS = 42 };

/*
 * With one failure set aside, Laplace's rule is Fisher's exact test: the chance that, were the
 * patch to change nothing, every failure would fall among the baseline's runs. That holds whatever
 * the true rate is. A given rate may come from another machine, so it can only ask for more.
 */
long fg_passes_to_verify(struct fg_tally baseline, double given_rate, double chance)
{
	const struct fg_tally rest = { baseline.executions - 1, baseline.failures - 1 };
	long measured = fg_odds_passes_after_tally(rest, chance);
	long given = given_rate > 0 ? fg_odds_passes_at_rate(given_rate, chance) : 0;

	return FG_MAX(FG_MAX(measured, given), LEAST_PASSES);
}

/* A wrapper that fails by itself would look like a failing test, and one that hides a status like a
 * pass. */
static bool wrapper_works(struct fg_verification *v)
{
	char *probe = fg_format("exit %d", PROBE_STATUS);
	struct fg_single_run one;

	fg_site_run_shell(&one, &v->before, probe);
	bool works = one.process.ending == FG_PROCESS_EXITED && one.process.code == PROBE_STATUS;

	if (!works) {
		fg_stage_keep_output(v->record, FG_STAGE_BASELINE, one.tail);
		fg_stage_end(
			v->record, FG_STAGE_BASELINE, FG_STAGE_CANNOT_RUN,
			"The wrapper must run its arguments and exit as they do; given '%s', it %s.",
			probe, one.how);
	}
	fg_single_run_release(&one);
	free(probe);
	return works;
}

/* An untracked script of the user's is lent to both worktrees, but not one that the patch deleted.
 */
static void lend_scripts(const struct fg_verification *v, struct fg_site *site)
{
	const fg_strings *scripts = &v->plan->checks.supplies.scripts;

	for (size_t i = 0; i < scripts->count; i++)
		if (!fg_json_has_string(fg_json_get(v->record, "files"), scripts->items[i]))
			fg_strings_add(&site->supplies.scripts, scripts->items[i]);
}

static bool supply(struct fg_verification *v, struct fg_site *site)
{
	bool patched = site == &v->after;
	enum fg_stage stage = patched ? FG_STAGE_TARGET : FG_STAGE_BASELINE;

	lend_scripts(v, site);
	if (fg_worktree_set_up(&site->tree))
		return true;
	char *tail = fg_output_tail(&site->tree.setup_output);

	fg_stage_keep_output(v->record, stage, tail);
	free(tail);
	const char *problem = fg_buf_text(&site->tree.problem);

	if (!patched)
		return fg_stage_end(v->record, stage, FG_STAGE_CANNOT_RUN, "Without the patch, %s.",
				    problem);
	return fg_refute_patch(v, stage, site->supplies.setup, true, &site->tree.setup_output,
			       "With the patch, %s.", problem);
}

/* Returns false, with no run to release, if the time is up. */
static bool run_target(struct fg_verification *v, struct fg_single_run *one,
		       const struct fg_site *site, enum fg_stage stage)
{
	if (v->plan->budget && v->seconds >= (double)v->plan->budget) {
		fg_stage_end(
			v->record, stage, FG_STAGE_FALLS_SHORT,
			"The target's %ld s ran out after %ld runs of this stage; raise --rerun-budget.",
			v->plan->budget, fg_json_count(fg_stage(v->record, stage), "runs"));
		return false;
	}
	fg_site_run_target(one, site);
	v->seconds += one->process.seconds;
	v->target_has_passed |= one->trial == FG_TRIAL_PASSED;
	return true;
}

static bool measure_baseline(struct fg_verification *v, struct fg_tally *tally)
{
	const struct fg_verify_plan *plan = v->plan;
	long patience = plan->rate > 0 ? fg_odds_passes_at_rate(plan->rate, plan->chance) : 0;
	bool runs = true;
	struct fg_single_run one;

	patience = FG_MAX(patience, plan->patience);
	for (long passes = 0; runs && passes < patience && tally->failures < FG_ENOUGH_FAILURES;) {
		if (!run_target(v, &one, &v->before, FG_STAGE_BASELINE))
			return false;
		long skips = fg_count_skips(one.tail);

		fg_stage_count(v->record, FG_STAGE_BASELINE, &one);
		v->usual_skips = FG_MAX(v->usual_skips, skips);
		v->sums_up &= fg_has_summary(fg_buf_text(&one.process.out.text));
		tally->executions++;
		tally->failures += one.trial == FG_TRIAL_FAILED;
		passes = one.trial == FG_TRIAL_PASSED ? passes + 1 : 0;
		if (one.trial == FG_TRIAL_NOT_RUN)
			runs = fg_stage_end(v->record, FG_STAGE_BASELINE, FG_STAGE_CANNOT_RUN,
					    "Without the patch the target could not run: it %s.",
					    one.how);
		fg_single_run_release(&one);
	}
	return runs;
}

static bool fails_without(struct fg_verification *v)
{
	const struct fg_verify_plan *plan = v->plan;
	struct fg_tally tally = { 0 };

	if (v->new_target)
		return fg_stage_end(
			v->record, FG_STAGE_BASELINE, FG_STAGE_CANNOT_RUN,
			"The target needs %s, which the patch adds; commit the test first, "
			"so that it can be seen to fail.",
			v->new_target);
	fg_site_open(&v->before, &plan->checks, v->after.tree.commit);
	if ((plan->checks.wrapper && !wrapper_works(v)) || !supply(v, &v->before) ||
	    !measure_baseline(v, &tally))
		return false;
	if (!tally.failures)
		return fg_stage_end(
			v->record, FG_STAGE_BASELINE, FG_STAGE_FALLS_SHORT,
			"Without the patch the target passed %ld of %ld, so passing proves "
			"nothing; if it fails rarely, give --rate.",
			tally.executions, tally.executions);
	v->needed = fg_passes_to_verify(tally, plan->rate, plan->chance);
	if (v->needed >= FG_MOST_PASSES)
		return fg_stage_end(v->record, FG_STAGE_BASELINE, FG_STAGE_FALLS_SHORT,
				    "The target fails too rarely for %d runs to show a fix.",
				    FG_MOST_PASSES);
	fg_json_set_count(fg_stage(v->record, FG_STAGE_TARGET), "needed", v->needed);
	return fg_stage_end(
		v->record, FG_STAGE_BASELINE, FG_STAGE_PASSES,
		"Without the patch the target failed %ld of %ld, so a fix needs %ld passes in a row.",
		tally.failures, tally.executions, v->needed);
}

/* What the baseline built in a linked folder must not look newer than the patch. */
static void touch_changes(const struct fg_verification *v)
{
	for (size_t i = 0; i < v->patch.changes.count; i++) {
		char *path = fg_format("%s/%s", v->after.tree.top, v->patch.changes.items[i].path);

		utimensat(AT_FDCWD, path, NULL, AT_SYMLINK_NOFOLLOW);
		free(path);
	}
}

/* A runner knows whether its test was skipped; of any other command only the output tells. */
static bool judge_target_run(struct fg_verification *v, const struct fg_single_run *one,
			     long number)
{
	fg_stage_count(v->record, FG_STAGE_TARGET, one);
	if (one->trial == FG_TRIAL_FAILED)
		return fg_refute_patch(v, FG_STAGE_TARGET, NULL, v->target_has_passed,
				       &one->process.out.text,
				       "With the patch the target failed in run %ld of %ld: it %s.",
				       number, v->needed, one->how);
	if (one->trial == FG_TRIAL_NOT_RUN)
		return fg_refute_patch(
			v, FG_STAGE_TARGET, NULL, v->target_has_passed, &one->process.out.text,
			"With the patch the target no longer runs: it %s.", one->how);
	bool skipped = fg_count_skips(one->tail) > v->usual_skips;
	bool cut_short = v->sums_up && !fg_has_summary(fg_buf_text(&one->process.out.text));

	if (v->plan->checks.launcher.runner_path || (!skipped && !cut_short))
		return true;
	fg_stage_keep_output(v->record, FG_STAGE_TARGET, one->tail);
	if (skipped)
		return fg_stage_end(
			v->record, FG_STAGE_TARGET, FG_STAGE_REFUTES,
			"With the patch the target tells of more skipped tests than without.");
	return fg_stage_end(
		v->record, FG_STAGE_TARGET, FG_STAGE_FALLS_SHORT,
		"With the patch the target exits with 0 but prints no summary of its tests, so it may have been cut short; --runner can tell.");
}

static bool passes_with(struct fg_verification *v)
{
	struct fg_single_run one;

	touch_changes(v);
	bool passing = supply(v, &v->after);

	for (long number = 1; passing && number <= v->needed; number++) {
		if (!run_target(v, &one, &v->after, FG_STAGE_TARGET))
			return false;
		passing = judge_target_run(v, &one, number);
		fg_single_run_release(&one);
	}
	return passing &&
	       fg_stage_end(v->record, FG_STAGE_TARGET, FG_STAGE_PASSES,
			    "With the patch it passed %ld of %ld.", v->needed, v->needed);
}

/* Without the patch a suite usually fails, and if it stopped there it has not come to its skips. */
static bool skips_more(const struct fg_single_run *with, const struct fg_single_run *without)
{
	return fg_count_skips(with->tail) > fg_count_skips(without->tail) &&
	       (without->trial == FG_TRIAL_PASSED ||
		fg_count_tests(without->tail) >= fg_count_tests(with->tail));
}

/*
 * A check is run without the patch too, to see whose fault it is, if it could not run, skipped
 * tests, lacks a summary such as the target prints, or failed while variables were withheld.
 */
static bool passes_check(struct fg_verification *v, enum fg_stage stage, const char *command)
{
	const char *name = fg_json_text(fg_stage(v->record, stage), "name");
	struct fg_single_run with, without = { .trial = FG_TRIAL_FAILED };
	bool passed = false;

	fg_site_run_shell(&with, &v->after, command);
	fg_stage_count(v->record, stage, &with);
	long skips = with.trial == FG_TRIAL_PASSED ? fg_count_skips(with.tail) : 0;
	bool silent = with.trial == FG_TRIAL_PASSED && v->sums_up &&
		      !fg_has_summary(fg_buf_text(&with.process.out.text));
	bool deprived = with.trial == FG_TRIAL_FAILED && v->after.tree.withheld.count;

	if (skips || silent || deprived || with.trial == FG_TRIAL_NOT_RUN) {
		fg_stage_keep_output(v->record, stage, with.tail);
		fg_site_run_shell(&without, &v->before, command);
	}
	if (with.trial == FG_TRIAL_NOT_RUN && without.trial == FG_TRIAL_NOT_RUN)
		fg_stage_end(v->record, stage, FG_STAGE_CANNOT_RUN,
			     "The %s check could not run, with or without the patch: it %s.", name,
			     with.how);
	else if (with.trial != FG_TRIAL_PASSED)
		fg_refute_patch(v, stage, command, without.trial == FG_TRIAL_PASSED,
				&with.process.out.text, "With the patch the %s check %s.", name,
				with.how);
	else if (skips && skips_more(&with, &without))
		fg_stage_end(
			v->record, stage, FG_STAGE_REFUTES,
			"With the patch the %s check tells of more skipped tests than without.",
			name);
	else if (silent && fg_has_summary(fg_buf_text(&without.process.out.text)))
		fg_stage_end(
			v->record, stage, FG_STAGE_FALLS_SHORT,
			"With the patch the %s check exits with 0 but prints no summary of its tests, so it may have been cut short.",
			name);
	else
		passed = fg_stage_end(v->record, stage, FG_STAGE_PASSES, "It %s.", with.how);
	fg_single_run_release(&with);
	fg_single_run_release(&without);
	return passed;
}

/* Returns false if the time ran out. */
static bool seek_failure(struct fg_verification *v, bool *found)
{
	cJSON *stage = fg_stage(v->record, FG_STAGE_BASELINE);
	struct fg_single_run one;

	for (long i = 0; !*found && i < 2 * v->needed; i++) {
		if (!run_target(v, &one, &v->before, FG_STAGE_BASELINE))
			return false;
		*found = one.trial == FG_TRIAL_FAILED;
		fg_json_set_count(stage, "runs_after", fg_json_count(stage, "runs_after") + 1);
		fg_single_run_release(&one);
	}
	return true;
}

/*
 * A service that came back, or a cache that warmed, would make any patch look good. A setup may
 * have installed the patched code where both worktrees find it, so the last try is in a new one.
 */
static bool still_fails_without(struct fg_verification *v)
{
	const struct fg_checks *checks = &v->plan->checks;
	bool found = false;

	if (!seek_failure(v, &found))
		return false;
	if (!found) {
		fg_site_close(&v->before);
		fg_site_open(&v->before, checks, v->after.tree.commit);
		if (!supply(v, &v->before) || !seek_failure(v, &found))
			return false;
	}
	return found || fg_stage_end(v->record, FG_STAGE_BASELINE, FG_STAGE_FALLS_SHORT,
				     "The target has stopped failing without the patch too, so "
				     "something else may have cured it.");
}

static void conclude(struct fg_verification *v)
{
	long touched = cJSON_GetArraySize(fg_json_get(v->record, "protected"));
	const cJSON *baseline = fg_stage(v->record, FG_STAGE_BASELINE);

	if (v->plan->save)
		fg_replace_file(v->plan->save, v->applied.data, v->applied.length);
	fg_json_set_text(v->record, "result", "verified");
	fg_json_set_textf(
		v->record, "why",
		"The target failed %ld of %ld without the patch and passed %ld of %ld with it; "
		"luck does that less than %s of the time.%s",
		fg_json_count(baseline, "failures"), fg_json_count(baseline, "runs"), v->needed,
		v->needed, fg_percent(v->plan->chance).text,
		touched ? " The patch was allowed to change tests or checks: read those changes."
			: "");
}

static cJSON *new_record(const struct fg_verify_plan *plan, const struct fg_worktree *tree)
{
	cJSON *record = fg_record_new("verify");

	fg_json_set_text(record, "result", "undecided");
	fg_json_set_text(record, "patch", plan->patch);
	fg_json_set_text(record, "commit", tree->commit);
	fg_json_set_nonempty(record, "test", plan->checks.test ? plan->checks.test : "");
	fg_json_set_array(record, "files");
	fg_json_set_array(record, "protected");
	fg_json_set_flag(record, "test_changes_allowed", plan->allow_test_changes);
	fg_json_set_flag(record, "wrapped", plan->checks.wrapper != NULL);
	fg_needs_describe(record, &(struct fg_needs){ .withheld = &tree->withheld });
	fg_stages_start(record);
	return record;
}

cJSON *fg_verify(const struct fg_verify_plan *plan)
{
	const struct fg_checks *checks = &plan->checks;
	struct fg_verification v = { .plan = plan, .sums_up = true };

	fg_patch_read(&v.patch, plan->patch);
	fg_site_open(&v.after, checks, plan->revision);
	v.record = new_record(plan, &v.after.tree);
	if (fg_admit_patch(&v) && fails_without(&v) && passes_with(&v) &&
	    (!checks->smoke || passes_check(&v, FG_STAGE_SMOKE, checks->smoke)) &&
	    (!checks->invariant || passes_check(&v, FG_STAGE_INVARIANT, checks->invariant)) &&
	    still_fails_without(&v))
		conclude(&v);
	fg_stages_finish(v.record);
	fg_site_close(&v.before);
	fg_site_close(&v.after);
	fg_patch_release(&v.patch);
	fg_buf_release(&v.applied);
	return v.record;
}
