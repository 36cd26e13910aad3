#include "verify/verify.h"

#include "base/files.h"
#include "base/number.h"
#include "base/records.h"
#include "run/odds.h"
#include "run/output.h"
#include "verify/scope.h"
#include "verify/stages.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { LEAST_PASSES = 5, PROBE_STATUS = 42 };

/* The two worktrees share no build products. Git is never run in one after a check has been. */
struct verification {
	const struct fg_verify_plan *plan;
	cJSON *record;
	struct fg_patch patch;
	struct fg_buf applied;
	struct fg_site before, after;
	const char *new_target; /* a file that the target names and the patch adds, or NULL */
	long needed;		/* passes in a row */
	long usual_skips;	/* the most that a run of the baseline told of */
	double seconds;		/* that the target's runs have taken */
};

/*
 * With one failure set aside, Laplace's rule is Fisher's exact test: the chance that, were the
 * patch to change nothing, every failure would fall among the baseline's runs. That holds whatever
 * the true rate is. A given rate may come from another machine, so it can only ask for more.
 */
long fg_passes_to_verify(struct fg_tally baseline, double given_rate, double chance)
{
	const struct fg_tally rest = { baseline.executions - 1, baseline.failures - 1 };
	long measured = fg_passes_for_tally(rest, chance);
	long given = given_rate > 0 ? fg_passes_for_rate(given_rate, chance) : 0;

	return FG_MAX(FG_MAX(measured, given), LEAST_PASSES);
}

static bool apply(struct verification *v)
{
	const struct fg_patch *patch = &v->patch;
	cJSON *files = fg_json_get(v->record, "files");

	if (!fg_patch_apply(&v->patch, &v->after.tree))
		return fg_stage_end(v->record, FG_STAGE_APPLY, FG_STAGE_REFUTES,
				    "The patch does not apply to %.12s: %s.", v->after.tree.commit,
				    fg_buf_text(&patch->problem));
	for (size_t i = 0; i < patch->changes.count; i++)
		fg_json_set_text(files, NULL, patch->changes.items[i].path);
	if (v->plan->save)
		fg_patch_as_applied(&v->applied, &v->after.tree);
	return fg_stage_end(
		v->record, FG_STAGE_APPLY, FG_STAGE_PASSES, "It changes %zu file%s of %.12s%s%s.",
		patch->changes.count, fg_plural((long)patch->changes.count), v->after.tree.commit,
		patch->mended ? ", after mending its " : "", patch->mended ? patch->mended : "");
}

static void protect_target(struct fg_protection *protection, const struct fg_checks *checks)
{
	struct fg_buf words = { 0 };

	for (char **word = checks->launcher.command; word && *word; word++)
		fg_buf_addf(&words, "'%s' ", *word);
	fg_protect_named(protection, checks->target ? checks->target : fg_buf_text(&words));
	fg_protect_named(protection, checks->test);
	fg_protect_named(protection, checks->file);
	fg_buf_release(&words);
}

static void protect_the_rest(struct fg_protection *protection, const struct fg_verify_plan *plan)
{
	fg_protect_named(protection, plan->checks.smoke);
	fg_protect_named(protection, plan->checks.invariant);
	fg_protect_named(protection, plan->checks.wrapper);
	fg_protect_named(protection, plan->checks.launcher.runner_path);
	fg_protect_named(protection, plan->config);
	fg_protect_scripts(protection, plan->checks.supplies.setup);
	fg_protect_usual(protection);
	for (size_t i = 0; i < plan->protect.count; i++)
		fg_protect_pattern(protection, plan->protect.items[i]);
	/* What the linter is told to pass over may still be a test's data. */
	for (size_t i = 0; i < plan->test_paths.count; i++)
		if (*plan->test_paths.items[i] != '!')
			fg_protect_pattern(protection, plan->test_paths.items[i]);
}

/* Fills the record's `protected`, and names the first few in `list`. */
static void list_protected(struct verification *v, struct fg_buf *list)
{
	enum { NAMED = 5 };
	struct fg_protection protection = { 0 };
	long count = 0;

	protect_target(&protection, &v->plan->checks);
	for (size_t i = 0; i < v->patch.changes.count; i++)
		if (v->patch.changes.items[i].added &&
		    fg_is_named(&protection, v->patch.changes.items[i].path))
			v->new_target = v->patch.changes.items[i].path;
	protect_the_rest(&protection, v->plan);
	fg_protect_link_targets(&protection, &v->after.tree);
	for (size_t i = 0; i < v->patch.changes.count; i++) {
		const struct fg_changed *change = &v->patch.changes.items[i];
		const char *reason = fg_protected_as(&protection, change, &v->after.tree);

		if (!reason)
			continue;
		fg_json_set_text(fg_json_get(v->record, "protected"), NULL, change->path);
		if (++count <= NAMED)
			fg_buf_addf(list, "%s%s (%s)", count > 1 ? ", " : "", change->path, reason);
	}
	if (count > NAMED)
		fg_buf_addf(list, " and %ld more", count - NAMED);
	fg_protection_release(&protection);
}

static bool keeps_in_scope(struct verification *v)
{
	bool allowed = v->plan->allow_test_changes, passed;
	struct fg_buf list = { 0 };

	for (size_t i = 0; i < v->patch.changes.count; i++)
		if (fg_is_borrowed(&v->after.tree, v->patch.changes.items[i].path))
			return fg_stage_end(
				v->record, FG_STAGE_SCOPE, FG_STAGE_REFUTES,
				"The patch writes %s, which --link takes from your checkout.",
				v->patch.changes.items[i].path);
	list_protected(v, &list);
	if (!list.length)
		return fg_stage_end(
			v->record, FG_STAGE_SCOPE, FG_STAGE_PASSES,
			"It leaves the tests, the checks and their configuration alone.");
	passed = fg_stage_end(v->record, FG_STAGE_SCOPE,
			      allowed ? FG_STAGE_PASSES : FG_STAGE_REFUTES,
			      "The patch touches %s, which %s.", list.data,
			      allowed ? "was allowed" : "needs --allow-test-changes");
	fg_buf_release(&list);
	return passed;
}

/* A wrapper that fails by itself would look like a failing test, and one that hides a status like a
 * pass. */
static bool wrapper_works(struct verification *v)
{
	char *probe = fg_format("exit %d", PROBE_STATUS);
	struct fg_one one;

	fg_site_run_shell(&one, &v->before, probe);
	bool works = one.process.ending == FG_EXITED && one.process.code == PROBE_STATUS;

	if (!works) {
		fg_stage_keep_output(v->record, FG_STAGE_BASELINE, one.tail);
		fg_stage_end(
			v->record, FG_STAGE_BASELINE, FG_STAGE_CANNOT_RUN,
			"The wrapper must run its arguments and exit as they do; given '%s', it %s.",
			probe, one.how);
	}
	fg_one_release(&one);
	free(probe);
	return works;
}

static bool supply(struct verification *v, struct fg_site *site)
{
	bool patched = site == &v->after;
	enum fg_stage stage = patched ? FG_STAGE_TARGET : FG_STAGE_BASELINE;

	if (fg_worktree_supply(&site->tree))
		return true;
	char *tail = fg_output_tail(&site->tree.setup_said);

	fg_stage_keep_output(v->record, stage, tail);
	free(tail);
	return fg_stage_end(v->record, stage, patched ? FG_STAGE_REFUTES : FG_STAGE_CANNOT_RUN,
			    "%s the patch, %s.", patched ? "With" : "Without",
			    fg_buf_text(&site->tree.problem));
}

/* Returns false, with no run to release, if the time is up. */
static bool run_target(struct verification *v, struct fg_one *one, const struct fg_site *site,
		       enum fg_stage stage)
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
	return true;
}

static bool measure_baseline(struct verification *v, struct fg_tally *tally)
{
	const struct fg_verify_plan *plan = v->plan;
	long patience = plan->rate > 0 ? fg_passes_for_rate(plan->rate, plan->chance) : 0;
	bool runs = true;
	struct fg_one one;

	patience = FG_MAX(patience, plan->patience);
	for (long passes = 0; runs && passes < patience && tally->failures < FG_ENOUGH_FAILURES;) {
		if (!run_target(v, &one, &v->before, FG_STAGE_BASELINE))
			return false;
		long skips = fg_count_skips(one.tail);

		fg_stage_count(v->record, FG_STAGE_BASELINE, &one);
		v->usual_skips = FG_MAX(v->usual_skips, skips);
		tally->executions++;
		tally->failures += one.trial == FG_TRIAL_FAILED;
		passes = one.trial == FG_TRIAL_PASSED ? passes + 1 : 0;
		if (one.trial == FG_TRIAL_NOT_RUN)
			runs = fg_stage_end(v->record, FG_STAGE_BASELINE, FG_STAGE_CANNOT_RUN,
					    "Without the patch the target could not run: it %s.",
					    one.how);
		fg_one_release(&one);
	}
	return runs;
}

static bool fails_without(struct verification *v)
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
static void touch_changes(const struct verification *v)
{
	for (size_t i = 0; i < v->patch.changes.count; i++) {
		char *path = fg_format("%s/%s", v->after.tree.top, v->patch.changes.items[i].path);

		utimensat(AT_FDCWD, path, NULL, AT_SYMLINK_NOFOLLOW);
		free(path);
	}
}

/* A runner knows whether its test was skipped; of any other command only the output tells. */
static bool judge_target_run(struct verification *v, const struct fg_one *one, long number)
{
	fg_stage_count(v->record, FG_STAGE_TARGET, one);
	if (one->trial == FG_TRIAL_FAILED)
		return fg_stage_end(v->record, FG_STAGE_TARGET, FG_STAGE_REFUTES,
				    "With the patch the target failed in run %ld of %ld: it %s.",
				    number, v->needed, one->how);
	if (one->trial == FG_TRIAL_NOT_RUN)
		return fg_stage_end(v->record, FG_STAGE_TARGET, FG_STAGE_REFUTES,
				    "With the patch the target no longer runs: it %s.", one->how);
	if (v->plan->checks.launcher.runner_path || fg_count_skips(one->tail) <= v->usual_skips)
		return true;
	fg_stage_keep_output(v->record, FG_STAGE_TARGET, one->tail);
	return fg_stage_end(v->record, FG_STAGE_TARGET, FG_STAGE_REFUTES,
			    "With the patch the target tells of more skipped tests than without.");
}

static bool passes_with(struct verification *v)
{
	struct fg_one one;

	touch_changes(v);
	bool passing = supply(v, &v->after);

	for (long number = 1; passing && number <= v->needed; number++) {
		if (!run_target(v, &one, &v->after, FG_STAGE_TARGET))
			return false;
		passing = judge_target_run(v, &one, number);
		fg_one_release(&one);
	}
	return passing &&
	       fg_stage_end(v->record, FG_STAGE_TARGET, FG_STAGE_PASSES,
			    "With the patch it passed %ld of %ld.", v->needed, v->needed);
}

/* A check that could not run, or skipped tests, is run without the patch to see whose fault that
 * is. */
static bool passes_check(struct verification *v, enum fg_stage stage, const char *command)
{
	const char *name = fg_json_text(fg_stage(v->record, stage), "name");
	struct fg_one with, without = { .trial = FG_TRIAL_FAILED };
	bool passed = false;

	fg_site_run_shell(&with, &v->after, command);
	fg_stage_count(v->record, stage, &with);
	long skips = with.trial == FG_TRIAL_PASSED ? fg_count_skips(with.tail) : 0;

	if (skips || with.trial == FG_TRIAL_NOT_RUN) {
		fg_stage_keep_output(v->record, stage, with.tail);
		fg_site_run_shell(&without, &v->before, command);
	}
	if (with.trial == FG_TRIAL_NOT_RUN && without.trial == FG_TRIAL_NOT_RUN)
		fg_stage_end(v->record, stage, FG_STAGE_CANNOT_RUN,
			     "The %s check could not run, with or without the patch: it %s.", name,
			     with.how);
	else if (with.trial != FG_TRIAL_PASSED)
		fg_stage_end(v->record, stage, FG_STAGE_REFUTES, "With the patch the %s check %s.",
			     name, with.how);
	else if (without.trial == FG_TRIAL_PASSED && skips > fg_count_skips(without.tail))
		fg_stage_end(
			v->record, stage, FG_STAGE_REFUTES,
			"With the patch the %s check tells of more skipped tests than without.",
			name);
	else
		passed = fg_stage_end(v->record, stage, FG_STAGE_PASSES, "It %s.", with.how);
	fg_one_release(&with);
	fg_one_release(&without);
	return passed;
}

/* Returns false if the time ran out. */
static bool seek_failure(struct verification *v, bool *found)
{
	cJSON *stage = fg_stage(v->record, FG_STAGE_BASELINE);
	struct fg_one one;

	for (long i = 0; !*found && i < 2 * v->needed; i++) {
		if (!run_target(v, &one, &v->before, FG_STAGE_BASELINE))
			return false;
		*found = one.trial == FG_TRIAL_FAILED;
		fg_json_set_count(stage, "runs_after", fg_json_count(stage, "runs_after") + 1);
		fg_one_release(&one);
	}
	return true;
}

/*
 * A service that came back, or a cache that warmed, would make any patch look good. A setup may
 * have installed the patched code where both worktrees find it, so the last try is in a new one.
 */
static bool still_fails_without(struct verification *v)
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

static void conclude(struct verification *v)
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

static cJSON *new_record(const struct fg_verify_plan *plan, const char *commit)
{
	cJSON *record = fg_record_new("verify");
	fg_strings names = { 0 };

	fg_json_set_text(record, "result", "undecided");
	fg_json_set_text(record, "patch", plan->patch);
	fg_json_set_text(record, "commit", commit);
	fg_json_set_known(record, "test", plan->checks.test ? plan->checks.test : "");
	fg_json_set_array(record, "files");
	fg_json_set_array(record, "protected");
	fg_json_set_flag(record, "test_changes_allowed", plan->allow_test_changes);
	fg_json_set_flag(record, "wrapped", plan->checks.wrapper != NULL);
	cJSON *withheld = fg_json_set_array(record, "withheld");

	fg_withheld_variables(&plan->checks, &names);
	for (size_t i = 0; i < names.count; i++)
		fg_json_set_text(withheld, NULL, names.items[i]);
	fg_strings_release(&names);
	fg_stages_start(record);
	return record;
}

cJSON *fg_verify(const struct fg_verify_plan *plan)
{
	const struct fg_checks *checks = &plan->checks;
	struct verification v = { .plan = plan };

	fg_patch_read(&v.patch, plan->patch);
	fg_site_open(&v.after, checks, plan->revision);
	v.record = new_record(plan, v.after.tree.commit);
	if (apply(&v) && keeps_in_scope(&v) && fails_without(&v) && passes_with(&v) &&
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
