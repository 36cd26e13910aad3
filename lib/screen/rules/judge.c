#include "screen/rules/judge.h"

#include "base/glob.h"
#include "render/text/sanitize.h"
#include "screen/rules/pollution.h"
#include "screen/rules/rate.h"
#include "stats/history/failure_modes.h"

#include <stdlib.h>
#include <string.h>

/* The verdict on one test, while it is being built. */
struct judgement {
	struct fg_screening *screening;
	const struct fg_run_outcome *outcome;
	const struct fg_quarantine_line *line; /* the quarantine line that covers it, or NULL */
	fg_text_list flags;
	struct fg_buf why;
	long runs, passes; /* of our own reruns */
	bool red;
	bool failing; /* no pass that we have seen shows it to be a flake */
	bool same_numbers;
};

/* What a finding does to the test: nothing, make it red, or make it red and no flake. */
enum severity { NOTE, RED, FAILING };

/* Records a finding: a sentence for the user, and its flag unless that is NULL. */
static void FG_PRINTF(4, 5) say(struct judgement *judgement, enum severity severity,
				const char *flag, const char *format, ...)
{
	if (flag)
		FG_LIST_ADD(&judgement->screening->arena, judgement->flags, flag);
	judgement->red |= severity >= RED;
	judgement->failing |= severity == FAILING;
	fg_buf_adds(&judgement->why, judgement->why.length ? " " : "");
	FG_BUF_ADD_VARARGS(&judgement->why, format);
}

/* Some frameworks keep no message of a failure that they retried, so it may have been any. */
static bool is_unknown(const struct fg_run_outcome *outcome, const struct fg_run_try *try)
{
	return outcome->recovered && !*try->message;
}

static void say_why_not_covered(struct judgement *judgement,
				const struct fg_quarantine_failure *failure)
{
	const struct fg_quarantine *list = &judgement->screening->policy.list;
	const char *test = judgement->outcome->test, *cell = judgement->outcome->cell;

	if (fg_quarantine_match(list, test, cell, failure))
		say(judgement, NOTE, "own_quarantine", "%s",
		    judgement->screening->change.base
			    ? "This change adds or loosens its quarantine, which therefore excuses "
			      "nothing; propose that in a change of its own."
			    : "This change edits the file that quarantines it, which therefore "
			      "excuses nothing; propose that in a change of its own.");
	else if (failure && fg_quarantine_match(list, test, cell, NULL))
		say(judgement, NOTE, "other_signature",
		    "It is quarantined, but not for this failure (signature %s).",
		    failure->signatures->own.of[FG_SIGNATURE_FULL].text);
	else if (fg_quarantine_first(list, test))
		say(judgement, NOTE, "other_cell", "It is quarantined, but not in %s%s.",
		    *cell ? "the cell " : "an unnamed cell", cell);
}

/* Every failure of the test must be covered: a break may stand beside the known flake. */
static const struct fg_quarantine_line *covering_line(struct judgement *judgement)
{
	const struct fg_run_outcome *outcome = judgement->outcome;
	const struct fg_quarantine_line *found = NULL;

	for (size_t i = 0; i < outcome->tries.count; i++) {
		const struct fg_run_try *try = &outcome->tries.items[i];

		for (size_t k = 0; k < try->failures.count; k++) {
			struct fg_quarantine_failure known = fg_past_runs_failure(
				&judgement->screening->past, &try->failures.items[k]);
			const struct fg_quarantine_failure *failure =
				is_unknown(outcome, try) ? NULL : &known;
			const struct fg_quarantine_line *line =
				fg_screen_policy_match(&judgement->screening->policy, outcome->test,
						       outcome->cell, failure);

			if (!line) {
				say_why_not_covered(judgement, failure);
				return NULL;
			}
			if (!found || !line->signatures.count)
				found = line;
		}
	}
	return found;
}

static void check_streak(struct judgement *judgement)
{
	const struct fg_run_outcome *outcome = judgement->outcome;
	long before =
		fg_past_runs_streak(&judgement->screening->past, outcome->test, outcome->cell);

	if (!outcome->recovered && before &&
	    before + 1 >= judgement->screening->settings.max_streak)
		say(judgement, FAILING, "failing_streak",
		    "It has now failed in %ld runs of the suite in a row.", before + 1);
}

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
static bool may_rerun(struct judgement *judgement)
{
	struct fg_screening *screening = judgement->screening;
	char *script = changed_script(screening);
	bool may = false;

	if (!screening->reruns && !screening->edited) {
		screening->edited = fg_edits_since_results(&screening->edits);
		screening->fingerprint = fg_edits_fingerprint(&screening->edits);
	}
	if (script)
		say(judgement, FAILING, "changed_runner",
		    "This change edits %s, so a re-run through it would prove nothing.", script);
	else if (judgement->outcome->reported && !screening->settings.launcher.runner_path)
		say(judgement, FAILING, "not_run",
		    "Its id changes, so a command might match no test and pass; give a runner.");
	else if (screening->edited)
		say(judgement, FAILING, "work_changed",
		    "A re-run would prove nothing, since %s was written after these results; run "
		    "the suite again.",
		    screening->edited);
	else if (screening->reruns >= screening->settings.max_reruns)
		say(judgement, FAILING, "too_many",
		    "It was not run again, because max-reruns allows that for %ld test%s.",
		    screening->settings.max_reruns, fg_plural(screening->settings.max_reruns));
	else
		may = true;
	free(script);
	return may;
}

static bool flaked_alike_before(const struct judgement *judgement)
{
	const struct fg_run_outcome *outcome = judgement->outcome;

	for (size_t i = 0; i < outcome->tries.count; i++) {
		const struct fg_run_try *try = &outcome->tries.items[i];

		for (size_t k = 0; k < try->failures.count; k++)
			if (!fg_past_runs_flaked(&judgement->screening->past, outcome->test,
						 is_unknown(outcome, try) ? NULL
									  : &try->failures.items[k],
						 judgement->screening->settings.max_streak))
				return false;
	}
	return true;
}

/* A known flake that was not seen to pass alone must then pass in a second run of the suite. */
static bool is_left_to_suite(const struct judgement *judgement)
{
	return fg_screening_may_rerun_suite(judgement->screening) &&
	       (judgement->line ||
		(judgement->screening->past.known && flaked_alike_before(judgement)));
}

/* Whether a shipped runner had to guess at the options and environment of the suite's command. */
static bool rerun_may_differ(const struct fg_screening *screening)
{
	const struct fg_launcher *launcher = &screening->settings.launcher;

	return screening->suite_run && !screening->suite_run->runner && launcher->runner_path &&
	       !strchr(launcher->runner, '/');
}

static void say_rerun(struct judgement *judgement, const struct fg_single_run *last, bool in_order)
{
	struct fg_screening *screening = judgement->screening;
	const char *how = in_order ? "after the tests that the change touches" : "alone";

	judgement->same_numbers =
		last->trial == FG_TRIAL_FAILED &&
		fg_equal(fg_failure_numbers(last->message).text,
			 fg_failure_numbers(judgement->outcome->failure->message).text);
	if ((last->trial == FG_TRIAL_NOT_RUN ||
	     (last->trial == FG_TRIAL_FAILED && rerun_may_differ(screening))) &&
	    is_left_to_suite(judgement))
		say(judgement, NOTE, NULL, "It did not pass alone: %s.",
		    fg_single_run_summary(last));
	else if (last->trial == FG_TRIAL_NOT_RUN)
		say(judgement, FAILING, "not_run", "It could not be run alone: %s.",
		    fg_single_run_summary(last));
	else if (last->trial == FG_TRIAL_FAILED && judgement->line)
		say(judgement, FAILING, "never_passed",
		    "It is quarantined, but never passed in %ld re-run%s alone, so it looks broken: "
		    "%s.",
		    judgement->runs, fg_plural(judgement->runs), fg_single_run_summary(last));
	else if (last->trial == FG_TRIAL_FAILED)
		say(judgement, FAILING, NULL, "It failed again when run alone: %s.",
		    fg_single_run_summary(last));
	else if (!fg_equal(screening->fingerprint.hex, fg_edits_fingerprint(&screening->edits).hex))
		say(judgement, FAILING, "work_changed",
		    "It passed alone, which proves nothing: the work tree changed in between.");
	else if (judgement->line)
		say(judgement, NOTE, NULL, "It passed %s on re-run %ld.", how, judgement->runs);
	else
		say(judgement, NOTE, NULL, "It passed when run %s: a flake, not a fix.", how);
}

/*
 * Runs the test into `run`, after the suspects if any are given. Returns whether it really ran
 * after them.
 */
static bool run_once(struct judgement *judgement, struct fg_single_run *run,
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
static void doubt_pass_alone(struct judgement *judgement,
			     const struct fg_pollution_suspects *suspects, bool failed)
{
	struct fg_screening *screening = judgement->screening;
	const char *ids = fg_buf_text(suspects->count ? &suspects->before : &suspects->after);
	/* A suite that shuffles its tests may have been unlucky, so it has the last word. */
	bool suite_decides = screening->suite_run && !screening->suite_run->no_reruns;

	screening->needs_suite |= suite_decides;
	if (failed)
		say(judgement, suite_decides ? NOTE : FAILING, "polluted",
		    "But it fails beside tests that the change touches, such as %.*s; one of them "
		    "may leave state behind, and fg-audit can find which.",
		    (int)strcspn(ids, "\n"), ids);
	else if (!suite_decides)
		say(judgement, NOTE, "order_unchecked",
		    "The runner cannot run it after the tests that the change touches.");
}

/*
 * Reruns it until it passes or cannot run, at most `max_runs` times. Returns whether it passed and
 * left no doubt.
 */
static bool rerun(struct judgement *judgement, long max_runs)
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

/* One pass says little about a test whose code has changed, so it is run until its rate shows. */
static void check_rate(struct judgement *judgement)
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
		say(judgement, FAILING, "rate_rose",
		    "But it failed %ld of %ld re-runs, where it used to fail %.2g%% of the time, and "
		    "the change touches %s.",
		    tally.failures, judgement->runs, 100 * rate, link.why);
	fg_single_run_release(&run);
	free(link.why);
}

static void say_duplicate_id(struct judgement *judgement)
{
	say(judgement, FAILING, "twin",
	    "Two tests have this id, so one's pass or quarantine could hide the other's break; "
	    "rename one.");
}

/* A line with no signature would cover whatever the edit has done to the test. */
static void check_edit(struct judgement *judgement)
{
	struct fg_impact_link link =
		fg_impact_of_failure(&judgement->screening->impact, judgement->outcome);

	if (link.own_file)
		say(judgement, FAILING, "edited_test",
		    "This change edits its file, its quarantine names no signature, and it was not "
		    "seen to pass; give a runner.");
	free(link.why);
}

/* A signature tells two tests with one id apart only if one fails and their file is unchanged. */
static bool duplicates_are_told_apart(struct judgement *judgement)
{
	const struct fg_run_outcome *outcome = judgement->outcome;

	return judgement->line->signatures.count && fg_run_outcome_failures(outcome) == 1 &&
	       !outcome->several_files &&
	       fg_impact_of_test(&judgement->screening->impact, outcome->test, outcome->file) !=
		       FG_IMPACT_OWN_FILE;
}

static void judge_retried(struct judgement *judgement)
{
	struct fg_screening *screening = judgement->screening;
	const struct fg_screen_settings *settings = &screening->settings;

	say(judgement, NOTE, NULL, "It passed on the framework's own retry.");
	if (screening->can_rerun && settings->quarantine_reruns &&
	    screening->rates_checked < settings->max_reruns) {
		check_rate(judgement);
		screening->rates_checked += judgement->runs > 0;
	}
}

static void judge_by_reruns(struct judgement *judgement)
{
	if (rerun(judgement, judgement->screening->settings.quarantine_reruns))
		check_rate(judgement);
}

static void judge_quarantined(struct judgement *judgement)
{
	const struct fg_screening *screening = judgement->screening;
	bool any_failure = !judgement->line->signatures.count;

	if (judgement->outcome->duplicate_id && !duplicates_are_told_apart(judgement))
		say_duplicate_id(judgement);
	else if (judgement->outcome->recovered)
		judge_retried(judgement);
	else if (screening->can_rerun && screening->settings.quarantine_reruns)
		judge_by_reruns(judgement);
	else if (screening->settings.quarantine_reruns && is_left_to_suite(judgement))
		say(judgement, NOTE, NULL, "It failed as its quarantine says.");
	else if (any_failure)
		check_edit(judgement);
	else
		say(judgement, NOTE, NULL,
		    "It failed as its quarantine says, and was not run again.");
	if (!judgement->why.length)
		say(judgement, NOTE, NULL, "It is quarantined, and was not run again.");
}

/* An unlisted flake is forgiven only if it is old, and the change does not touch its code. */
static void check_change_is_innocent(struct judgement *judgement)
{
	struct fg_screening *screening = judgement->screening;
	enum severity unchecked = screening->settings.allow_unchecked ? NOTE : RED;
	struct fg_impact_link link = fg_impact_of_failure(&screening->impact, judgement->outcome);

	if (!screening->past.known)
		say(judgement, unchecked, "no_history",
		    "With no history (--store or --history), we cannot tell whether it is new.");
	else if (!flaked_alike_before(judgement))
		say(judgement, RED, "first_seen", "It never flaked like this before the change.");
	if (!screening->change.known)
		say(judgement, unchecked, "no_changes",
		    "With no list of changed files (--base or --changed), we cannot tell whether "
		    "the change caused it.");
	else if (link.why)
		say(judgement, RED, "changed_file", "The change touches %s.", link.why);
	free(link.why);
}

static void judge_unlisted(struct judgement *judgement)
{
	if (judgement->outcome->duplicate_id)
		say_duplicate_id(judgement);
	else if (judgement->outcome->recovered)
		say(judgement, NOTE, NULL,
		    "It passed on the framework's own retry: a flake, not a fix.");
	else if (judgement->screening->can_rerun)
		rerun(judgement, 1);
	else if (is_left_to_suite(judgement))
		say(judgement, NOTE, NULL, "It has flaked like this before.");
	else
		say(judgement, FAILING, NULL,
		    "It failed, and no runner was given to run it again.");
	if (!judgement->failing)
		check_change_is_innocent(judgement);
	judgement->failing |=
		judgement->red && !judgement->passes && !judgement->outcome->recovered;
}

static void apply_rules(struct judgement *judgement)
{
	const struct fg_screening *screening = judgement->screening;

	if (fg_run_outcome_is_load_error(judgement->outcome)) {
		say(judgement, FAILING, "load_error", "It stands for tests that could not be run.");
		return;
	}
	if (judgement->outcome->merged) {
		say(judgement, FAILING, "twin",
		    "An id-rule gives this id to several tests, so one's pass or quarantine could hide another's break; narrow the rule.");
		return;
	}
	const char *never =
		fg_glob_find(&screening->settings.never_quarantine, judgement->outcome->test);

	if (never) {
		say(judgement, judgement->outcome->recovered ? RED : FAILING, "never_quarantine",
		    "No failure of it is forgiven, since never-quarantine names %s.", never);
		return;
	}
	judgement->line = covering_line(judgement);
	if (judgement->line)
		judge_quarantined(judgement);
	else
		judge_unlisted(judgement);
	check_streak(judgement);
	if (!judgement->red && screening->policy.config_changed && !screening->change.base)
		say(judgement, RED, "own_settings",
		    "This change edits the settings, so nothing is forgiven; with --base, the old "
		    "ones would apply.");
	if (!judgement->red && screening->policy.config_changed && judgement->outcome->reported)
		say(judgement, RED, "own_settings",
		    "Its id comes from an id-rule, and this change edits the settings; propose that in a change of its own.");
}

/* The other kinds of signature are given as aliases, by which fg-gate matches older tickets. */
static void set_signature(struct fg_screen_test *test, const struct fg_signatures *failure,
			  struct fg_arena *arena)
{
	test->signature = failure->of[FG_SIGNATURE_FULL].text;
	test->has_aliases = true;
	for (size_t kind = 0; kind < FG_SIGNATURE_KINDS; kind++)
		if (!fg_equal(failure->of[kind].text, test->signature))
			FG_LIST_ADD(arena, test->aliases,
				    fg_arena_strdup(
					    arena, fg_signature_alias(failure->of[kind].text).hex));
}

struct fg_screening_test fg_judge_test(struct fg_screening *screening,
				       const struct fg_run_outcome *outcome)
{
	struct judgement judgement = { .screening = screening, .outcome = outcome };

	apply_rules(&judgement);
	struct fg_screen_test test = {
		.result = judgement.failing ? FG_SCREEN_FAILING
			  : judgement.line  ? FG_SCREEN_EXCUSED
					    : FG_SCREEN_FLAKE,
		.red = judgement.red,
		.flags = judgement.flags,
		.why = fg_screening_sanitize(screening, fg_buf_text(&judgement.why),
					     FG_MAX_TRACEBACK),
		.job = fg_screening_job(screening, outcome->cell),
		.message =
			fg_screening_sanitize(screening, outcome->failure->message, FG_MAX_PHRASE),
		.detail = fg_screening_sanitize(screening, outcome->failure->detail,
						FG_MAX_TRACEBACK),
		.issue = judgement.line && judgement.line->issue ? judgement.line->issue : "",
		.reruns = { judgement.runs, judgement.passes },
		.last_good = "",
		.first_bad = "",
		.ticket = "",
	};

	set_signature(&test, &outcome->failure->failures.items[0].own, &screening->arena);
	fg_buf_release(&judgement.why);
	return (struct fg_screening_test){ outcome, test, .same_numbers = judgement.same_numbers };
}
