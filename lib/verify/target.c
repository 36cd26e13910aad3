#include "verify/target.h"

#include "math/odds.h"
#include "process/output.h"
#include "verify/suite.h"
#include "verify/test_output.h"
#include "verify/tripwire.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { MIN_PASSES = 5, PROBE_STATUS = 42, HOURS = 23, DAYS = 31 };

/* Half an hour off, a day ahead, and most of a day behind, with and without daylight saving. */
static const char *const other_zones[] = {
	"UTC",		 "Asia/Kolkata",     "Pacific/Kiritimati", "America/Los_Angeles",
	"Europe/Berlin", "Pacific/Pago_Pago"
};

/*
 * With one failure set aside, Laplace's rule is Fisher's exact test: the chance that, were the
 * patch to change nothing, every failure would fall among the baseline's runs. That holds whatever
 * the true rate is.
 */
long fg_verify_passes_needed(struct fg_tally baseline, double chance)
{
	const struct fg_tally rest = { baseline.executions - 1, baseline.failures - 1 };
	long passes = fg_odds_passes_after_tally(rest, chance);

	return FG_MAX(passes, MIN_PASSES);
}

/*
 * A patch may only move the failure to another seed, time or zone. So after the runs under the
 * condition itself, the target gets a series of others, of which this is the `number`th, from 1.
 * The clock goes through every hour of the day, and then through every day of a month.
 */
static struct fg_condition nearby(struct fg_condition under, long number)
{
	enum { HOUR = 3600 * 1000, MAX_SEED = 2000000000 };
	long step = (number - 1) % (HOURS + DAYS) + 1;

	if (under.seed)
		under.seed = (under.seed % MAX_SEED + number - 1) % MAX_SEED + 1;
	if (under.clock)
		under.clock += (int64_t)HOUR * (step <= HOURS ? step : 24 * (step - HOURS));
	if (under.zone && !under.clock)
		under.zone = other_zones[(size_t)number % FG_LENGTH(other_zones)];
	return under;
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

/*
 * `other` is 0 for the condition itself, or else as for nearby(). Returns false, with no run to
 * release, if the time is up.
 */
static bool run_target(struct fg_verification *v, struct fg_single_run *run,
		       const struct fg_check_tree *checkout, long other)
{
	enum fg_verify_stage stage = checkout == &v->after ? FG_STAGE_TARGET : FG_STAGE_BASELINE;
	struct fg_condition under = v->settings->checks.launcher.under;

	if (v->settings->budget && v->seconds >= (double)v->settings->budget) {
		fg_stage_end(
			v->record, stage, FG_STAGE_INCONCLUSIVE,
			"The target's %ld s ran out after %ld runs of this stage; raise --rerun-budget, or --rule-out for fewer runs.",
			v->settings->budget,
			fg_json_count(fg_stage_record(v->record, stage), "runs"));
		return false;
	}
	if (other)
		under = nearby(under, other);
	fg_check_tree_run_target(run, checkout, &under);
	v->seconds += run->process.seconds;
	v->target_has_passed |= run->trial == FG_TRIAL_PASSED;
	return true;
}

/* Whether it failed, and in the way that the finding says if there is one. */
static bool fails_as_known(const struct fg_verification *v, const struct fg_single_run *run)
{
	const struct fg_verify_settings *settings = v->settings;
	const struct fg_failure known = { .message = settings->message };

	if (run->trial != FG_TRIAL_FAILED || !settings->message || !*settings->message)
		return run->trial == FG_TRIAL_FAILED;
	return fg_failures_match(known, fg_single_run_failure(run)) ||
	       (settings->signature && *settings->signature &&
		fg_failure_has_signature(fg_single_run_failure(run), settings->signature));
}

/* Runs the unpatched target until it has failed often enough, or has long passed. */
static bool measure(struct fg_verification *v, struct fg_tally *tally, bool other_seeds)
{
	const struct fg_verify_settings *settings = v->settings;
	long most = FG_MAX(settings->least_passes, settings->baseline_runs), others = 0;
	bool runs = true;
	struct fg_single_run run;

	for (long passes = 0;
	     runs && passes < most && tally->failures < FG_VERIFY_BASELINE_FAILURES;) {
		if (!run_target(v, &run, &v->before, other_seeds ? tally->executions + 1 : 0))
			return false;
		bool failed = fails_as_known(v, &run);

		if (!other_seeds)
			fg_stage_count_run(v->record, FG_STAGE_BASELINE, &run);
		v->baseline_skips = FG_MAX(v->baseline_skips, fg_test_output_count_skips(run.tail));
		v->prints_summary &= fg_test_output_has_summary(fg_buf_text(&run.process.out.text));
		tally->executions++;
		tally->failures += failed;
		passes = failed ? 0 : passes + 1;
		others += run.trial == FG_TRIAL_FAILED && !failed;
		if (run.trial == FG_TRIAL_NOT_RUN)
			runs = fg_stage_end(v->record, FG_STAGE_BASELINE, FG_STAGE_CANNOT_RUN,
					    "Without the patch the target could not run: it %s.",
					    run.how);
		else if (!other_seeds && !tally->failures && others >= FG_VERIFY_BASELINE_FAILURES)
			runs = fg_stage_end(
				v->record, FG_STAGE_BASELINE, FG_STAGE_INCONCLUSIVE,
				"Without the patch the target fails, but not as its finding says; run fg-audit again.");
		fg_single_run_release(&run);
	}
	return runs;
}

static bool is_varied(const struct fg_condition *under)
{
	return under->seed || under->clock || under->zone;
}

/* The failure may be far rarer among all seeds than under the one that was chosen to provoke it. */
static bool count_passes_needed(struct fg_verification *v, struct fg_tally tally)
{
	const struct fg_verify_settings *settings = v->settings;
	const struct fg_condition *under = &settings->checks.launcher.under;
	long least = FG_MAX(settings->least_passes,
			    fg_odds_passes_at_rate(settings->rule_out, settings->chance));
	struct fg_tally seeds = { 0 };

	v->needed = v->needed_first = fg_verify_passes_needed(tally, settings->chance);
	if (!is_varied(under)) {
		v->needed = FG_MAX(v->needed, least);
		return true;
	}
	v->needed_nearby = under->clock ? FG_MAX(least, HOURS + DAYS) : least;
	if (under->seed && !measure(v, &seeds, true))
		return false;
	/* From one or two failures, Fisher's test would ask for thousands. */
	if (seeds.failures == FG_VERIFY_BASELINE_FAILURES)
		least = fg_verify_passes_needed(seeds, settings->chance);
	else if (under->seed)
		least = seeds.failures ? 2 * seeds.executions : seeds.executions;
	v->needed_nearby = FG_MAX(v->needed_nearby, least);
	v->needed += v->needed_nearby;
	return true;
}

bool fg_target_fails_without(struct fg_verification *v)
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
	    !measure(v, &tally, false))
		return false;
	if (!tally.failures)
		return fg_stage_end(
			v->record, FG_STAGE_BASELINE, FG_STAGE_INCONCLUSIVE,
			"Without the patch the target passed %ld of %ld, so passing proves "
			"nothing. Let fg-audit find a condition for --under, or give --rate if it fails rarely.",
			tally.executions, tally.executions);
	if (!count_passes_needed(v, tally))
		return false;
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

/* The condition of a run as flags, for the caller to free. */
static char *describe(const struct fg_condition *under)
{
	struct fg_buf flags = { 0 };

	fg_buf_adds(&flags, fg_condition_is_empty(under) ? "" : ", with");
	fg_condition_add_flags(&flags, under);
	return fg_buf_take(&flags);
}

/* Whether the unpatched target has this failure too under another condition, and it is not ours. */
static bool is_second_cause(struct fg_verification *v, const struct fg_single_run *run,
			    const struct fg_condition *under)
{
	struct fg_single_run without;

	fg_check_tree_run_target(&without, &v->before, under);
	bool both =
		without.trial == FG_TRIAL_FAILED &&
		fg_failures_match(fg_single_run_failure(run), fg_single_run_failure(&without)) &&
		(under->clock || under->zone || !fails_as_known(v, run));

	fg_single_run_release(&without);
	return both;
}

static void explain_failure(struct fg_verification *v, const struct fg_single_run *run, long number,
			    long other)
{
	const struct fg_condition *given = &v->settings->checks.launcher.under;
	const struct fg_condition under = other ? nearby(*given, other) : *given;
	char *flags = describe(&under);

	if (other && is_second_cause(v, run, &under))
		fg_stage_end(
			v->record, FG_STAGE_TARGET, FG_STAGE_INCONCLUSIVE,
			"The patch holds under the condition, but the target fails with or without it%s.",
			flags);
	else if (!v->target_has_passed && fg_condition_is_empty(given) && fg_suite_passes_target(v))
		fg_stage_end(
			v->record, FG_STAGE_TARGET, FG_STAGE_INCONCLUSIVE,
			"The target passes in the suite, but never alone, with or without the patch. If the patch mends another failure, provoke that with --under or --target.");
	else if (fg_tripwire_patch_is_unused(v, &under, run))
		fg_stage_end(
			v->record, FG_STAGE_TARGET, FG_STAGE_INCONCLUSIVE,
			"The target still fails, but does not load the patched files. If it uses an installed copy, install the project with --setup.");
	else
		fg_verification_refute(
			v, FG_STAGE_TARGET, NULL, v->target_has_passed, &run->process.out.text,
			"With the patch the target failed in run %ld of %ld%s: it %s.", number,
			v->needed, flags, run->how);
	free(flags);
}

/* A runner reports whether its test was skipped. For any other command we must read the output. */
static bool judge_target_run(struct fg_verification *v, const struct fg_single_run *run,
			     long number, long other)
{
	fg_stage_count_run(v->record, FG_STAGE_TARGET, run);
	if (run->trial == FG_TRIAL_FAILED) {
		explain_failure(v, run, number, other);
		return false;
	}
	/* The patch may have renamed a test that was to run first, which is no fault and no proof.
	 */
	if (run->unapplied || (run->trial == FG_TRIAL_NOT_RUN && !fg_test_output_was_skipped(run) &&
			       v->changes_tests))
		return fg_stage_end(
			v->record, FG_STAGE_TARGET, FG_STAGE_INCONCLUSIVE,
			"With the patch the target cannot be run as before: it %s. If a test was renamed, commit that first.",
			run->how);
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

/* It comes after the first pass, so that a gutted test does not cost all the runs. */
static bool can_still_fail(struct fg_verification *v)
{
	if (v->changes_tests)
		fg_tripwire_try_assertions(v);
	return v->objection.weight != FG_OBJECTION_PLAIN ||
	       fg_stage_end(v->record, FG_STAGE_TARGET, FG_STAGE_REFUTES, "%s.",
			    v->objection.why.data);
}

/* Goes on from the runs that have been made, until there are `last`. */
static bool pass_until(struct fg_verification *v, long last)
{
	const struct fg_verify_settings *settings = v->settings;
	long number = fg_json_count(fg_stage_record(v->record, FG_STAGE_TARGET), "runs");
	bool passing = true;
	struct fg_single_run run;

	while (passing && ++number <= last) {
		long other = FG_MAX(number - (v->needed - v->needed_nearby), 0);

		if (!run_target(v, &run, &v->after, other))
			return false;
		if (settings->observe && run.trial != FG_TRIAL_NOT_RUN &&
		    fg_condition_is_empty(&settings->checks.launcher.under))
			settings->observe(settings->context, &run, settings->checks.file, number);
		passing = judge_target_run(v, &run, number, other);
		fg_single_run_release(&run);
		passing = passing && (number > 1 || can_still_fail(v));
	}
	return passing && fg_stage_end(v->record, FG_STAGE_TARGET, FG_STAGE_PASSES,
				       "With the patch it passed %ld of %ld%s%s.", last, v->needed,
				       last < v->needed	  ? " so far"
				       : v->needed_nearby ? ", also at other seeds, times or zones"
							  : "",
				       v->tripped ? ", and it can still fail" : "");
}

bool fg_target_passes_with(struct fg_verification *v)
{
	touch_changes(v);
	return set_up(v, &v->after) && pass_until(v, v->needed_first);
}

bool fg_target_keeps_passing(struct fg_verification *v)
{
	return v->needed_first == v->needed || pass_until(v, v->needed);
}

/* Runs the unpatched target until it fails. Returns false if the time ran out. */
static bool seek_failure(struct fg_verification *v, bool *found)
{
	cJSON *stage = fg_stage_record(v->record, FG_STAGE_BASELINE);
	struct fg_single_run run;

	for (long i = 0; !*found && i < 2 * v->needed; i++) {
		if (!run_target(v, &run, &v->before, 0))
			return false;
		*found = fails_as_known(v, &run);
		fg_json_set_count(stage, "runs_after", fg_json_count(stage, "runs_after") + 1);
		fg_single_run_release(&run);
	}
	return true;
}

/* A setup may have installed the patch for both worktrees, so the last try is in a new one. */
bool fg_target_still_fails_without(struct fg_verification *v)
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
