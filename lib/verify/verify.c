#include "verify/verify.h"

#include "base/number.h"
#include "io/files.h"
#include "io/jsonl.h"
#include "process/output.h"
#include "verify/scope.h"
#include "verify/suite.h"
#include "verify/target.h"
#include "verify/test_output.h"
#include "worktree/needs.h"

#include <math.h>
#include <stdlib.h>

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
 * patch too if it did not pass, skipped tests, or lacks a summary such as the target prints.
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

	if (skips || lacks_summary || with.trial != FG_TRIAL_PASSED) {
		fg_stage_set_output(v->record, stage, with.tail);
		fg_check_tree_run_shell(&without, &v->before, command);
	}
	if (with.trial == FG_TRIAL_NOT_RUN && without.trial == FG_TRIAL_NOT_RUN)
		fg_stage_end(v->record, stage, FG_STAGE_CANNOT_RUN,
			     "The %s check could not run, with or without the patch: it %s.", name,
			     with.how);
	else if (stage == FG_STAGE_SMOKE && with.trial == FG_TRIAL_FAILED &&
		 without.trial == FG_TRIAL_FAILED &&
		 !fg_test_output_has_new_failure(fg_buf_text(&with.process.out.text),
						 fg_buf_text(&without.process.out.text)))
		fg_verification_doubt(
			v, stage, command, &with.process.out.text,
			"The smoke check fails with or without the patch, and names no new failure.");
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

static bool passes_smoke(struct fg_verification *v)
{
	const struct fg_verify_checks *checks = &v->settings->checks;

	if (checks->smoke)
		return passes_check(v, FG_STAGE_SMOKE, checks->smoke);
	return !checks->runs_suite || !checks->launcher.runner_path || fg_verify_suite(v);
}

static void conclude(struct fg_verification *v)
{
	long touched = cJSON_GetArraySize(fg_json_get(v->record, "protected"));
	const cJSON *baseline = fg_stage_record(v->record, FG_STAGE_BASELINE);
	long passes = v->needed_nearby ? v->needed_nearby : v->needed;
	double ruled_out = 1 - pow(v->settings->chance, 1 / (double)passes);

	if (v->objection.weight) {
		fg_json_set_textf(v->record, "why",
				  "%s. It passes every check, but a person must judge that.",
				  v->objection.why.data);
		return;
	}
	fg_json_set_real(v->record, "ruled_out", ruled_out);
	if (v->settings->save)
		fg_replace_file(v->settings->save, v->applied.data, v->applied.length);
	fg_json_set_text(v->record, "result", "verified");
	fg_json_set_textf(
		v->record, "why",
		"The target failed %ld of %ld without the patch and passed %ld of %ld with it; "
		"luck does that less than %s of the time, and a failure rate of %s or more is ruled out.%s",
		fg_json_count(baseline, "failures"), fg_json_count(baseline, "runs"), v->needed,
		v->needed, fg_percent(v->settings->chance).text, fg_percent(ruled_out).text,
		touched ? " The patch was allowed to change tests or checks: read those changes."
			: "");
}

static void set_command(cJSON *record, enum fg_verify_stage stage, const char *command)
{
	if (command)
		fg_output_set_redacted(fg_stage_record(record, stage), "command", command);
}

static void set_commands(cJSON *record, const struct fg_verify_checks *checks)
{
	const struct fg_launcher *launcher = &checks->launcher;
	struct fg_buf words = { 0 };

	if (launcher->runner_path) {
		fg_buf_adds(&words, "fg-rerun --runner ");
		fg_buf_add_shell_word(&words, launcher->runner);
		fg_buf_adds(&words, " --test ");
		fg_buf_add_shell_word(&words, checks->test);
		fg_condition_add_flags(&words, &launcher->under);
		fg_buf_adds(&words, launcher->command ? " --" : "");
	}
	for (char **word = launcher->command; word && *word; word++) {
		fg_buf_adds(&words, words.length ? " " : "");
		fg_buf_add_shell_word(&words, *word);
	}
	set_command(record, FG_STAGE_TARGET, checks->target ? checks->target : words.data);
	set_command(record, FG_STAGE_SMOKE, checks->smoke);
	set_command(record, FG_STAGE_INVARIANT, checks->invariant);
	fg_buf_release(&words);
}

static cJSON *new_record(const struct fg_verify_settings *settings, const struct fg_worktree *tree)
{
	cJSON *record = fg_record_new("verify");
	fg_strings under = { 0 };

	fg_json_set_text(record, "result", "undecided");
	fg_json_set_text(record, "patch", settings->patch);
	fg_json_set_text(record, "commit", tree->commit);
	fg_json_set_nonempty(record, "test", settings->checks.test ? settings->checks.test : "");
	fg_condition_add_words(&under, &settings->checks.launcher.under);
	fg_json_set_strings(record, "under", &under);
	fg_strings_release(&under);
	fg_json_set_array(record, "files");
	fg_json_set_array(record, "protected");
	fg_json_set_flag(record, "test_changes_allowed", settings->allow_test_changes);
	fg_json_set_flag(record, "wrapped", settings->checks.wrapper != NULL);
	fg_needs_describe(record, &(struct fg_needs){ .withheld = &tree->withheld });
	fg_stages_start(record);
	set_commands(record, &settings->checks);
	return record;
}

cJSON *fg_verify(const struct fg_verify_settings *settings)
{
	const struct fg_verify_checks *checks = &settings->checks;
	struct fg_verification v = { .settings = settings, .prints_summary = true };

	fg_patch_read(&v.patch, settings->patch);
	fg_check_tree_open(&v.after, checks, settings->revision);
	v.record = new_record(settings, &v.after.tree);
	bool finished =
		fg_verify_apply_in_scope(&v) && fg_target_fails_without(&v) &&
		fg_target_passes_with(&v) && passes_smoke(&v) &&
		(!checks->invariant || passes_check(&v, FG_STAGE_INVARIANT, checks->invariant)) &&
		fg_target_keeps_passing(&v) && fg_target_still_fails_without(&v);

	if (finished)
		conclude(&v);
	fg_stages_finish(v.record, finished);
	fg_check_tree_close(&v.before);
	fg_check_tree_close(&v.after);
	fg_patch_release(&v.patch);
	fg_buf_release(&v.applied);
	fg_buf_release(&v.objection.why);
	fg_map_release(&v.fixed_test.calls);
	fg_map_release(&v.fixed_test.rewritten);
	fg_arena_release(&v.arena);
	return v.record;
}
