#include "verify/verify.h"

#include "base/number.h"
#include "io/files.h"
#include "io/jsonl.h"
#include "math/odds.h"
#include "process/output.h"
#include "verify/scope.h"
#include "verify/test_output.h"
#include "verify/verification.h"
#include "worktree/needs.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { MIN_PASSES = 5, PROBE_STATUS = 42 };

/*
 * With one failure set aside, Laplace's rule is Fisher's exact test: the chance that, were the
 * patch to change nothing, every failure would fall among the baseline's runs. That holds whatever
 * the true rate is. A given rate may come from another machine, so it can only ask for more.
 */
long fg_verify_passes_needed(struct fg_tally baseline, double given_rate, double chance)
{
	const struct fg_tally rest = { baseline.executions - 1, baseline.failures - 1 };
	long measured = fg_odds_passes_after_tally(rest, chance);
	long given = given_rate > 0 ? fg_odds_passes_at_rate(given_rate, chance) : 0;

	return FG_MAX(FG_MAX(measured, given), MIN_PASSES);
}

/*
 * A wrapper that fails by itself would look like a failing test, and one that hides a status like a
 * pass.
 */
static bool wrapper_works(struct fg_verification *v)
{
	char *probe = fg_format("exit %d", PROBE_STATUS);
	struct fg_single_run run;

	fg_check_tree_run_shell(&run, &v->before, probe);
	bool works = run.process.ending == FG_PROCESS_EXITED && run.process.code == PROBE_STATUS;

	if (!works) {
		fg_stage_set_output(v->record, FG_STAGE_BASELINE, run.tail);
		fg_stage_end(
			v->record, FG_STAGE_BASELINE, FG_STAGE_CANNOT_RUN,
			"The wrapper must run its arguments and exit as they do; given '%s', it %s.",
			probe, run.how);
	}
	fg_single_run_release(&run);
	free(probe);
	return works;
}

/* The user's untracked scripts are copied to both worktrees, except any that the patch deleted. */
static void add_scripts(const struct fg_verification *v, struct fg_check_tree *checkout)
{
	const fg_strings *scripts = &v->settings->checks.worktree.scripts;

	for (size_t i = 0; i < scripts->count; i++)
		if (!fg_json_has_string(fg_json_get(v->record, "files"), scripts->items[i]))
			fg_strings_add(&checkout->worktree.scripts, scripts->items[i]);
}

static bool set_up(struct fg_verification *v, struct fg_check_tree *checkout)
{
	bool patched = checkout == &v->after;
	enum fg_verify_stage stage = patched ? FG_STAGE_TARGET : FG_STAGE_BASELINE;

	add_scripts(v, checkout);
	if (fg_worktree_set_up(&checkout->tree))
		return true;
	char *tail = fg_output_tail(&checkout->tree.setup_output);

	fg_stage_set_output(v->record, stage, tail);
	free(tail);
	const char *problem = fg_buf_text(&checkout->tree.problem);

	if (!patched)
		return fg_stage_end(v->record, stage, FG_STAGE_CANNOT_RUN, "Without the patch, %s.",
				    problem);
	return fg_verification_refute(v, stage, checkout->worktree.setup, true,
				      &checkout->tree.setup_output, "With the patch, %s.", problem);
}

/* Returns false, with no run to release, if the time is up. */
static bool run_target(struct fg_verification *v, struct fg_single_run *run,
		       const struct fg_check_tree *checkout, enum fg_verify_stage stage)
{
	if (v->settings->budget && v->seconds >= (double)v->settings->budget) {
		fg_stage_end(
			v->record, stage, FG_STAGE_INCONCLUSIVE,
			"The target's %ld s ran out after %ld runs of this stage; raise --rerun-budget.",
			v->settings->budget,
			fg_json_count(fg_stage_record(v->record, stage), "runs"));
		return false;
	}
	fg_check_tree_run_target(run, checkout);
	v->seconds += run->process.seconds;
	v->target_has_passed |= run->trial == FG_TRIAL_PASSED;
	return true;
}

static bool measure_baseline(struct fg_verification *v, struct fg_tally *tally)
{
	const struct fg_verify_settings *settings = v->settings;
	long baseline_runs =
		settings->rate > 0 ? fg_odds_passes_at_rate(settings->rate, settings->chance) : 0;
	bool runs = true;
	struct fg_single_run run;

	baseline_runs = FG_MAX(baseline_runs, settings->baseline_runs);
	for (long passes = 0;
	     runs && passes < baseline_runs && tally->failures < FG_VERIFY_BASELINE_FAILURES;) {
		if (!run_target(v, &run, &v->before, FG_STAGE_BASELINE))
			return false;
		long skips = fg_test_output_count_skips(run.tail);

		fg_stage_count_run(v->record, FG_STAGE_BASELINE, &run);
		v->baseline_skips = FG_MAX(v->baseline_skips, skips);
		v->prints_summary &= fg_test_output_has_summary(fg_buf_text(&run.process.out.text));
		tally->executions++;
		tally->failures += run.trial == FG_TRIAL_FAILED;
		passes = run.trial == FG_TRIAL_PASSED ? passes + 1 : 0;
		if (run.trial == FG_TRIAL_NOT_RUN)
			runs = fg_stage_end(v->record, FG_STAGE_BASELINE, FG_STAGE_CANNOT_RUN,
					    "Without the patch the target could not run: it %s.",
					    run.how);
		fg_single_run_release(&run);
	}
	return runs;
}

static bool fails_without(struct fg_verification *v)
{
	const struct fg_verify_settings *settings = v->settings;
	struct fg_tally tally = { 0 };

	if (v->new_target)
		return fg_stage_end(
			v->record, FG_STAGE_BASELINE, FG_STAGE_CANNOT_RUN,
			"The target needs %s, which the patch adds; commit the test first, "
			"so that it can be seen to fail.",
			v->new_target);
	fg_check_tree_open(&v->before, &settings->checks, v->after.tree.commit);
	if ((settings->checks.wrapper && !wrapper_works(v)) || !set_up(v, &v->before) ||
	    !measure_baseline(v, &tally))
		return false;
	if (!tally.failures)
		return fg_stage_end(
			v->record, FG_STAGE_BASELINE, FG_STAGE_INCONCLUSIVE,
			"Without the patch the target passed %ld of %ld, so passing proves "
			"nothing; if it fails rarely, give --rate.",
			tally.executions, tally.executions);
	v->needed = fg_verify_passes_needed(tally, settings->rate, settings->chance);
	if (v->needed >= FG_MOST_PASSES)
		return fg_stage_end(v->record, FG_STAGE_BASELINE, FG_STAGE_INCONCLUSIVE,
				    "The target fails too rarely for %d runs to show a fix.",
				    FG_MOST_PASSES);
	fg_json_set_count(fg_stage_record(v->record, FG_STAGE_TARGET), "needed", v->needed);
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

/* A runner reports whether its test was skipped. For any other command we must read the output. */
static bool judge_target_run(struct fg_verification *v, const struct fg_single_run *run,
			     long number)
{
	fg_stage_count_run(v->record, FG_STAGE_TARGET, run);
	if (run->trial == FG_TRIAL_FAILED)
		return fg_verification_refute(
			v, FG_STAGE_TARGET, NULL, v->target_has_passed, &run->process.out.text,
			"With the patch the target failed in run %ld of %ld: it %s.", number,
			v->needed, run->how);
	if (run->trial == FG_TRIAL_NOT_RUN)
		return fg_verification_refute(
			v, FG_STAGE_TARGET, NULL, v->target_has_passed, &run->process.out.text,
			"With the patch the target no longer runs: it %s.", run->how);
	bool skipped = fg_test_output_count_skips(run->tail) > v->baseline_skips;
	bool cut_short = v->prints_summary &&
			 !fg_test_output_has_summary(fg_buf_text(&run->process.out.text));

	if (v->settings->checks.launcher.runner_path || (!skipped && !cut_short))
		return true;
	fg_stage_set_output(v->record, FG_STAGE_TARGET, run->tail);
	if (skipped)
		return fg_stage_end(
			v->record, FG_STAGE_TARGET, FG_STAGE_REFUTES,
			"With the patch the target tells of more skipped tests than without.");
	return fg_stage_end(
		v->record, FG_STAGE_TARGET, FG_STAGE_INCONCLUSIVE,
		"With the patch the target exits with 0 but prints no summary of its tests, so it may have been cut short; --runner can tell.");
}

static bool passes_with(struct fg_verification *v)
{
	struct fg_single_run run;

	touch_changes(v);
	bool passing = set_up(v, &v->after);

	for (long number = 1; passing && number <= v->needed; number++) {
		if (!run_target(v, &run, &v->after, FG_STAGE_TARGET))
			return false;
		passing = judge_target_run(v, &run, number);
		fg_single_run_release(&run);
	}
	return passing &&
	       fg_stage_end(v->record, FG_STAGE_TARGET, FG_STAGE_PASSES,
			    "With the patch it passed %ld of %ld.", v->needed, v->needed);
}

/* Without the patch a suite usually fails, and it may have stopped before reaching its skips. */
static bool skips_more(const struct fg_single_run *with, const struct fg_single_run *without)
{
	return fg_test_output_count_skips(with->tail) > fg_test_output_count_skips(without->tail) &&
	       (without->trial == FG_TRIAL_PASSED ||
		fg_test_output_count_tests(without->tail) >=
			fg_test_output_count_tests(with->tail));
}

/*
 * Runs the smoke or invariant check. To see whether the patch is to blame, it is run without the
 * patch too if it could not run, skipped tests, lacks a summary such as the target prints, or
 * failed while variables were withheld.
 */
static bool passes_check(struct fg_verification *v, enum fg_verify_stage stage, const char *command)
{
	const char *name = fg_json_text(fg_stage_record(v->record, stage), "name");
	struct fg_single_run with, without = { .trial = FG_TRIAL_FAILED };
	bool passed = false;

	fg_check_tree_run_shell(&with, &v->after, command);
	fg_stage_count_run(v->record, stage, &with);
	long skips = with.trial == FG_TRIAL_PASSED ? fg_test_output_count_skips(with.tail) : 0;
	bool lacks_summary = with.trial == FG_TRIAL_PASSED && v->prints_summary &&
			     !fg_test_output_has_summary(fg_buf_text(&with.process.out.text));
	bool lacks_variables = with.trial == FG_TRIAL_FAILED && v->after.tree.withheld.count;

	if (skips || lacks_summary || lacks_variables || with.trial == FG_TRIAL_NOT_RUN) {
		fg_stage_set_output(v->record, stage, with.tail);
		fg_check_tree_run_shell(&without, &v->before, command);
	}
	if (with.trial == FG_TRIAL_NOT_RUN && without.trial == FG_TRIAL_NOT_RUN)
		fg_stage_end(v->record, stage, FG_STAGE_CANNOT_RUN,
			     "The %s check could not run, with or without the patch: it %s.", name,
			     with.how);
	else if (with.trial != FG_TRIAL_PASSED)
		fg_verification_refute(v, stage, command, without.trial == FG_TRIAL_PASSED,
				       &with.process.out.text, "With the patch the %s check %s.",
				       name, with.how);
	else if (skips && skips_more(&with, &without))
		fg_stage_end(
			v->record, stage, FG_STAGE_REFUTES,
			"With the patch the %s check tells of more skipped tests than without.",
			name);
	else if (lacks_summary &&
		 fg_test_output_has_summary(fg_buf_text(&without.process.out.text)))
		fg_stage_end(
			v->record, stage, FG_STAGE_INCONCLUSIVE,
			"With the patch the %s check exits with 0 but prints no summary of its tests, so it may have been cut short.",
			name);
	else
		passed = fg_stage_end(v->record, stage, FG_STAGE_PASSES, "It %s.", with.how);
	fg_single_run_release(&with);
	fg_single_run_release(&without);
	return passed;
}

/* Runs the unpatched target until it fails. Returns false if the time ran out. */
static bool seek_failure(struct fg_verification *v, bool *found)
{
	cJSON *stage = fg_stage_record(v->record, FG_STAGE_BASELINE);
	struct fg_single_run run;

	for (long i = 0; !*found && i < 2 * v->needed; i++) {
		if (!run_target(v, &run, &v->before, FG_STAGE_BASELINE))
			return false;
		*found = run.trial == FG_TRIAL_FAILED;
		fg_json_set_count(stage, "runs_after", fg_json_count(stage, "runs_after") + 1);
		fg_single_run_release(&run);
	}
	return true;
}

/*
 * A service that came back, or a cache that warmed, would make any patch look good. A setup may
 * have installed the patched code where both worktrees find it, so the last try is in a new one.
 */
static bool still_fails_without(struct fg_verification *v)
{
	const struct fg_verify_checks *checks = &v->settings->checks;
	bool found = false;

	if (!seek_failure(v, &found))
		return false;
	if (!found) {
		fg_check_tree_close(&v->before);
		fg_check_tree_open(&v->before, checks, v->after.tree.commit);
		if (!set_up(v, &v->before) || !seek_failure(v, &found))
			return false;
	}
	return found || fg_stage_end(v->record, FG_STAGE_BASELINE, FG_STAGE_INCONCLUSIVE,
				     "The target has stopped failing without the patch too, so "
				     "something else may have cured it.");
}

static void conclude(struct fg_verification *v)
{
	long touched = cJSON_GetArraySize(fg_json_get(v->record, "protected"));
	const cJSON *baseline = fg_stage_record(v->record, FG_STAGE_BASELINE);

	if (v->settings->save)
		fg_replace_file(v->settings->save, v->applied.data, v->applied.length);
	fg_json_set_text(v->record, "result", "verified");
	fg_json_set_textf(
		v->record, "why",
		"The target failed %ld of %ld without the patch and passed %ld of %ld with it; "
		"luck does that less than %s of the time.%s",
		fg_json_count(baseline, "failures"), fg_json_count(baseline, "runs"), v->needed,
		v->needed, fg_percent(v->settings->chance).text,
		touched ? " The patch was allowed to change tests or checks: read those changes."
			: "");
}

static cJSON *new_record(const struct fg_verify_settings *settings, const struct fg_worktree *tree)
{
	cJSON *record = fg_record_new("verify");

	fg_json_set_text(record, "result", "undecided");
	fg_json_set_text(record, "patch", settings->patch);
	fg_json_set_text(record, "commit", tree->commit);
	fg_json_set_nonempty(record, "test", settings->checks.test ? settings->checks.test : "");
	fg_json_set_array(record, "files");
	fg_json_set_array(record, "protected");
	fg_json_set_flag(record, "test_changes_allowed", settings->allow_test_changes);
	fg_json_set_flag(record, "wrapped", settings->checks.wrapper != NULL);
	fg_needs_describe(record, &(struct fg_needs){ .withheld = &tree->withheld });
	fg_stages_start(record);
	return record;
}

cJSON *fg_verify(const struct fg_verify_settings *settings)
{
	const struct fg_verify_checks *checks = &settings->checks;
	struct fg_verification v = { .settings = settings, .prints_summary = true };

	fg_patch_read(&v.patch, settings->patch);
	fg_check_tree_open(&v.after, checks, settings->revision);
	v.record = new_record(settings, &v.after.tree);
	if (fg_verify_apply_in_scope(&v) && fails_without(&v) && passes_with(&v) &&
	    (!checks->smoke || passes_check(&v, FG_STAGE_SMOKE, checks->smoke)) &&
	    (!checks->invariant || passes_check(&v, FG_STAGE_INVARIANT, checks->invariant)) &&
	    still_fails_without(&v))
		conclude(&v);
	fg_stages_finish(v.record);
	fg_check_tree_close(&v.before);
	fg_check_tree_close(&v.after);
	fg_patch_release(&v.patch);
	fg_buf_release(&v.applied);
	return v.record;
}
