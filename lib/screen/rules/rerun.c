#include "screen/rules/rerun.h"

#include "screen/rules/pollution.h"
#include "screen/rules/rate.h"
#include "stats/history/failure_modes.h"

#include <stdlib.h>
#include <string.h>

/* The script that would do the re-run, if the change touches it. The caller frees it. */
static char *changed_script(const struct fg_screening *screening)
{
	fg_strings programs = { 0 };
	char *script = NULL;

	fg_launcher_programs(&screening->settings.launcher, &programs);
	for (size_t i = 0; i < programs.count && !script; i++)
		if (fg_changeset_touches(&screening->change, programs.items[i]))
			script = fg_strdup(programs.items[i]);
	fg_strings_release(&programs);
	return script;
}

/* Whether a pass alone would mean anything. If not, it says why. */
static bool may_rerun(struct fg_judgement *judgement)
{
	struct fg_screening *screening = judgement->screening;
	char *script = changed_script(screening);
	bool may = false;

	if (!screening->reruns && !screening->edited) {
		screening->edited = fg_edits_since_results(&screening->edits);
		screening->fingerprint = fg_edits_fingerprint(&screening->edits);
	}
	if (script)
		fg_judgement_say(
			judgement, FG_FINDING_FAILING, "changed_runner",
			"This change edits %s, so a re-run through it would prove nothing.",
			script);
	else if (judgement->outcome->reported && !screening->settings.launcher.runner_path)
		fg_judgement_say(
			judgement, FG_FINDING_FAILING, "not_run",
			"Its id changes, so a command might match no test and pass; give a runner.");
	else if (screening->edited)
		fg_judgement_say(
			judgement, FG_FINDING_FAILING, "work_changed",
			"A re-run would prove nothing, since %s was written after these results; run "
			"the suite again.",
			screening->edited);
	else if (screening->reruns >= screening->settings.max_reruns)
		fg_judgement_say(
			judgement, FG_FINDING_FAILING, "too_many",
			"It was not run again, because max-reruns allows that for %ld test%s.",
			screening->settings.max_reruns, fg_plural(screening->settings.max_reruns));
	else
		may = true;
	free(script);
	return may;
}

/* Whether a shipped runner had to guess at the options and environment of the suite's command. */
static bool rerun_may_differ(const struct fg_screening *screening)
{
	const struct fg_launcher *launcher = &screening->settings.launcher;

	return screening->suite_run && !screening->suite_run->runner && launcher->runner_path &&
	       !strchr(launcher->runner, '/');
}

static void say_rerun(struct fg_judgement *judgement, const struct fg_single_run *last,
		      bool in_order)
{
	struct fg_screening *screening = judgement->screening;
	const char *how = in_order ? "after the tests that the change touches" : "alone";

	judgement->same_numbers =
		last->trial == FG_TRIAL_FAILED &&
		fg_equal(fg_failure_numbers(last->message).text,
			 fg_failure_numbers(judgement->outcome->failure->message).text);
	if ((last->trial == FG_TRIAL_NOT_RUN ||
	     (last->trial == FG_TRIAL_FAILED && rerun_may_differ(screening))) &&
	    fg_judgement_is_left_to_suite(judgement))
		fg_judgement_say(judgement, FG_FINDING_NOTE, NULL, "It did not pass alone: %s.",
				 fg_single_run_summary(last));
	else if (last->trial == FG_TRIAL_NOT_RUN)
		fg_judgement_say(judgement, FG_FINDING_FAILING, "not_run",
				 "It could not be run alone: %s.", fg_single_run_summary(last));
	else if (last->trial == FG_TRIAL_FAILED && judgement->line)
		fg_judgement_say(
			judgement, FG_FINDING_FAILING, "never_passed",
			"It is quarantined, but never passed in %ld re-run%s alone, so it looks broken: "
			"%s.",
			judgement->runs, fg_plural(judgement->runs), fg_single_run_summary(last));
	else if (last->trial == FG_TRIAL_FAILED)
		fg_judgement_say(judgement, FG_FINDING_FAILING, NULL,
				 "It failed again when run alone: %s.",
				 fg_single_run_summary(last));
	else if (!fg_equal(screening->fingerprint.hex, fg_edits_fingerprint(&screening->edits).hex))
		fg_judgement_say(
			judgement, FG_FINDING_FAILING, "work_changed",
			"It passed alone, which proves nothing: the work tree changed in between.");
	else if (judgement->line)
		fg_judgement_say(judgement, FG_FINDING_NOTE, NULL, "It passed %s on re-run %ld.",
				 how, judgement->runs);
	else
		fg_judgement_say(judgement, FG_FINDING_NOTE, NULL,
				 "It passed when run %s: a flake, not a fix.", how);
}

/*
 * Runs the test into `run`, after the suspects if any are given. Returns whether it really ran
 * after them.
 */
static bool run_once(struct fg_judgement *judgement, struct fg_single_run *run,
		     const struct fg_pollution_suspects *suspects)
{
	fg_single_run_release(run);
	bool in_order = fg_pollution_rerun(run, &judgement->screening->settings.launcher,
					   judgement->outcome, suspects);

	judgement->runs++;
	judgement->passes += run->trial == FG_TRIAL_PASSED;
	return in_order;
}

/* It passed alone, and either failed after the suspects or could not be run after them. */
static void doubt_pass_alone(struct fg_judgement *judgement,
			     const struct fg_pollution_suspects *suspects, bool failed)
{
	struct fg_screening *screening = judgement->screening;
	const char *ids = fg_buf_text(suspects->count ? &suspects->before : &suspects->after);
	/* A suite that shuffles its tests may have been unlucky, so it has the last word. */
	bool suite_decides = screening->suite_run && !screening->suite_run->no_reruns;

	screening->needs_suite |= suite_decides;
	if (failed)
		fg_judgement_say(
			judgement, suite_decides ? FG_FINDING_NOTE : FG_FINDING_FAILING, "polluted",
			"But it fails beside tests that the change touches, such as %.*s; one of them "
			"may leave state behind, and fg-audit can find which.",
			(int)strcspn(ids, "\n"), ids);
	else if (!suite_decides)
		fg_judgement_say(
			judgement, FG_FINDING_NOTE, "order_unchecked",
			"The runner cannot run it after the tests that the change touches.");
}

bool fg_judgement_rerun(struct fg_judgement *judgement, long max_runs)
{
	struct fg_single_run run = { 0 };
	bool in_order;

	if (!may_rerun(judgement))
		return false;
	struct fg_pollution_suspects suspects =
		fg_pollution_find_suspects(judgement->screening, judgement->outcome);
	bool has_suspects = suspects.before.length || suspects.after.length;

	judgement->screening->reruns++;
	do
		in_order = run_once(judgement, &run, &suspects);
	while (run.trial == FG_TRIAL_FAILED && judgement->runs < max_runs);
	bool failed_in_order = in_order && run.trial == FG_TRIAL_FAILED;

	if (failed_in_order || (has_suspects && run.trial == FG_TRIAL_NOT_RUN)) {
		judgement->runs -= run.trial == FG_TRIAL_NOT_RUN;
		in_order = run_once(judgement, &run, NULL);
	}
	say_rerun(judgement, &run, in_order && suspects.count);
	if (judgement->passes && !in_order && (failed_in_order || suspects.likely))
		doubt_pass_alone(judgement, &suspects, failed_in_order);
	fg_single_run_release(&run);
	fg_pollution_suspects_release(&suspects);
	return judgement->passes && !judgement->red && !failed_in_order;
}

void fg_judgement_check_rate(struct fg_judgement *judgement)
{
	struct fg_impact_link link =
		fg_impact_of_failure(&judgement->screening->impact, judgement->outcome);
	double rate =
		link.why ? fg_rate_known(judgement->screening, judgement->outcome, judgement->line)
			 : 0;
	long failures = judgement->runs - judgement->passes;
	struct fg_tally tally = { failures, failures };
	struct fg_single_run run = { 0 };

	/* The reruns so far failed until one passed, and may have settled it before that pass. */
	if (fg_rate_compare(rate, tally) == FG_RATE_UNDECIDED)
		tally.executions = judgement->runs;
	while (rate > 0 && fg_rate_compare(rate, tally) == FG_RATE_UNDECIDED) {
		run_once(judgement, &run, NULL);
		if (run.trial == FG_TRIAL_NOT_RUN)
			break;
		fg_tally_add(&tally, (struct fg_tally){ 1, run.trial == FG_TRIAL_FAILED });
	}
	if (rate > 0 && fg_rate_compare(rate, tally) == FG_RATE_FAR_ABOVE)
		fg_judgement_say(
			judgement, FG_FINDING_FAILING, "rate_rose",
			"But it failed %ld of %ld re-runs, where it used to fail %.2g%% of the time, and "
			"the change touches %s.",
			tally.failures, judgement->runs, 100 * rate, link.why);
	fg_single_run_release(&run);
	free(link.why);
}
