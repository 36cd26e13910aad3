/* One failed test: excused, a flake, or failing. */
#include "base/glob.h"
#include "render/text/sanitize.h"
#include "screen/pollution.h"
#include "screen/rate.h"
#include "screen/suite_run.h"

#include <stdlib.h>
#include <string.h>

struct ruling {
	struct fg_screening *screening;
	const struct fg_outcome *outcome;
	const struct fg_quarantine_line *line; /* that covers it */
	cJSON *flags;
	struct fg_buf why;
	long runs, passes;
	bool red;
	bool failing; /* no pass that we have seen shows it to be a flake */
};

enum weight { NOTE, RED, FAILING };

/* Adds a sentence, with its flag if it has one. */
static void FG_PRINTF(4, 5)
	say(struct ruling *ruling, enum weight weight, const char *flag, const char *format, ...)
{
	va_list args;

	if (flag)
		fg_json_set_text(ruling->flags, NULL, flag);
	ruling->red |= weight >= RED;
	ruling->failing |= weight == FAILING;
	fg_buf_adds(&ruling->why, ruling->why.length ? " " : "");
	va_start(args, format);
	fg_buf_vaddf(&ruling->why, format, args);
	va_end(args);
}

/* Some frameworks keep no message of a failure that they retried, so it may have been any. */
static bool is_unknown(const struct fg_outcome *outcome, const struct fg_try *try)
{
	return outcome->recovered && !*try->message;
}

static void say_why_not_covered(struct ruling *ruling, const struct fg_quarantine_failure *failure)
{
	const struct fg_quarantine *list = &ruling->screening->terms.list;
	const char *test = ruling->outcome->test, *cell = ruling->outcome->cell;

	if (fg_quarantine_match(list, test, cell, failure))
		say(ruling, NOTE, "own_quarantine", "%s",
		    ruling->screening->change.base
			    ? "This change adds or loosens its quarantine, which therefore excuses "
			      "nothing; propose that in a change of its own."
			    : "This change edits the file that quarantines it, which therefore "
			      "excuses nothing; propose that in a change of its own.");
	else if (failure && fg_quarantine_match(list, test, cell, NULL))
		say(ruling, NOTE, "other_signature",
		    "It is quarantined, but not for this failure (signature %s).",
		    failure->signatures->own.of[FG_SIGNATURE_FULL].text);
	else if (fg_quarantine_first(list, test))
		say(ruling, NOTE, "other_cell", "It is quarantined, but not in %s%s.",
		    *cell ? "the cell " : "an unnamed cell", cell);
}

/* Every failure of the test must be covered: a break may stand beside the known flake. */
static const struct fg_quarantine_line *covering_line(struct ruling *ruling)
{
	const struct fg_outcome *outcome = ruling->outcome;
	const struct fg_quarantine_line *found = NULL;

	for (size_t i = 0; i < outcome->tries.count; i++) {
		const struct fg_try *try = &outcome->tries.items[i];

		for (size_t k = 0; k < try->failures.count; k++) {
			struct fg_quarantine_failure known = fg_earlier_failure(
				&ruling->screening->earlier, &try->failures.items[k]);
			const struct fg_quarantine_failure *failure =
				is_unknown(outcome, try) ? NULL : &known;
			const struct fg_quarantine_line *line = fg_terms_excuse(
				&ruling->screening->terms, &ruling->screening->change,
				outcome->test, outcome->cell, failure);

			if (!line) {
				say_why_not_covered(ruling, failure);
				return NULL;
			}
			if (!found || !line->signatures.count)
				found = line;
		}
	}
	return found;
}

static void check_streak(struct ruling *ruling)
{
	const struct fg_outcome *outcome = ruling->outcome;
	long before = fg_earlier_streak(&ruling->screening->earlier, outcome->test, outcome->cell);

	if (!outcome->recovered && before && before + 1 >= ruling->screening->settings.max_streak)
		say(ruling, FAILING, "failing_streak",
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
static bool may_rerun(struct ruling *ruling)
{
	struct fg_screening *screening = ruling->screening;
	char *script = changed_script(screening);
	bool may = false;

	if (!screening->reruns && !screening->edited) {
		screening->edited = fg_work_edited_since(&screening->work);
		screening->fingerprint = fg_work_fingerprint(&screening->work);
	}
	if (script)
		say(ruling, FAILING, "changed_runner",
		    "This change edits %s, so a re-run through it would prove nothing.", script);
	else if (ruling->outcome->reported && !screening->settings.launcher.runner_path)
		say(ruling, FAILING, "not_run",
		    "Its id changes, so a command might match no test and pass; give a runner.");
	else if (screening->edited)
		say(ruling, FAILING, "work_changed",
		    "A re-run would prove nothing, since %s was written after these results; run "
		    "the suite again.",
		    screening->edited);
	else if (screening->reruns >= screening->settings.max_reruns)
		say(ruling, FAILING, "too_many",
		    "It was not run again, because max-reruns allows that for %ld test%s.",
		    screening->settings.max_reruns, fg_plural(screening->settings.max_reruns));
	else
		may = true;
	free(script);
	return may;
}

static bool flaked_so_before(const struct ruling *ruling)
{
	const struct fg_outcome *outcome = ruling->outcome;

	for (size_t i = 0; i < outcome->tries.count; i++) {
		const struct fg_try *try = &outcome->tries.items[i];

		for (size_t k = 0; k < try->failures.count; k++)
			if (!fg_earlier_flaked(&ruling->screening->earlier, outcome->test,
					       is_unknown(outcome, try) ? NULL
									: &try->failures.items[k],
					       ruling->screening->settings.max_streak))
				return false;
	}
	return true;
}

/* A known flake that was not seen to pass alone must then pass in a second run of the suite. */
static bool is_left_to_suite(const struct ruling *ruling)
{
	return fg_suite_may_run_again(ruling->screening) &&
	       (ruling->line || (ruling->screening->earlier.known && flaked_so_before(ruling)));
}

static void say_rerun(struct ruling *ruling, const struct fg_single_run *last, bool in_order)
{
	struct fg_screening *screening = ruling->screening;
	const char *how = in_order ? "after the tests that the change touches" : "alone";

	if ((last->trial == FG_TRIAL_NOT_RUN ||
	     (last->trial == FG_TRIAL_FAILED && fg_rerun_is_unlike_suite(screening))) &&
	    is_left_to_suite(ruling))
		say(ruling, NOTE, NULL, "It did not pass alone: %s.", fg_single_run_summary(last));
	else if (last->trial == FG_TRIAL_NOT_RUN)
		say(ruling, FAILING, "not_run", "It could not be run alone: %s.",
		    fg_single_run_summary(last));
	else if (last->trial == FG_TRIAL_FAILED && ruling->line)
		say(ruling, FAILING, "never_passed",
		    "It is quarantined, but never passed in %ld re-run%s alone, so it looks broken: "
		    "%s.",
		    ruling->runs, fg_plural(ruling->runs), fg_single_run_summary(last));
	else if (last->trial == FG_TRIAL_FAILED)
		say(ruling, FAILING, NULL, "It failed again when run alone: %s.",
		    fg_single_run_summary(last));
	else if (!fg_equal(screening->fingerprint.hex, fg_work_fingerprint(&screening->work).hex))
		say(ruling, FAILING, "work_changed",
		    "It passed alone, which proves nothing: the work tree changed in between.");
	else if (ruling->line)
		say(ruling, NOTE, NULL, "It passed %s on re-run %ld.", how, ruling->runs);
	else
		say(ruling, NOTE, NULL, "It passed when run %s: a flake, not a fix.", how);
}

/* Replaces `one`. Returns whether it ran after the suspects, which may be NULL. */
static bool run_once(struct ruling *ruling, struct fg_single_run *one,
		     const struct fg_suspects *suspects)
{
	fg_single_run_release(one);
	bool in_order =
		fg_run_after(one, &ruling->screening->settings.launcher, ruling->outcome, suspects);

	ruling->runs++;
	ruling->passes += one->trial == FG_TRIAL_PASSED;
	return in_order;
}

/* It passed alone, and either failed after the suspects or could not be run after them. */
static void doubt_pass_alone(struct ruling *ruling, const struct fg_suspects *suspects, bool failed)
{
	struct fg_screening *screening = ruling->screening;
	const char *ids = fg_buf_text(suspects->count ? &suspects->before : &suspects->after);
	/* A suite that shuffles its tests may have been unlucky, so it has the last word. */
	bool suite_decides = screening->suite_run && !screening->suite_run->no_reruns;

	screening->needs_suite |= suite_decides;
	if (failed)
		say(ruling, suite_decides ? NOTE : FAILING, "polluted",
		    "But it fails beside tests that the change touches, such as %.*s; one of them "
		    "may leave state behind, and fg-audit can find which.",
		    (int)strcspn(ids, "\n"), ids);
	else if (!suite_decides)
		say(ruling, NOTE, "order_unchecked",
		    "The runner cannot run it after the tests that the change touches.");
}

/* Up to `most` times, until it passes or cannot be run. Returns whether a pass leaves no doubt. */
static bool rerun(struct ruling *ruling, long most)
{
	struct fg_single_run one = { 0 };
	bool in_order;

	if (!may_rerun(ruling))
		return false;
	struct fg_suspects suspects = fg_suspects_find(ruling->screening, ruling->outcome);
	bool has_suspects = suspects.before.length || suspects.after.length;

	ruling->screening->reruns++;
	do
		in_order = run_once(ruling, &one, &suspects);
	while (one.trial == FG_TRIAL_FAILED && ruling->runs < most);
	bool failed_in_order = in_order && one.trial == FG_TRIAL_FAILED;

	if (failed_in_order || (has_suspects && one.trial == FG_TRIAL_NOT_RUN)) {
		ruling->runs -= one.trial == FG_TRIAL_NOT_RUN;
		in_order = run_once(ruling, &one, NULL);
	}
	say_rerun(ruling, &one, in_order && suspects.count);
	if (ruling->passes && !in_order && (failed_in_order || suspects.likely))
		doubt_pass_alone(ruling, &suspects, failed_in_order);
	fg_single_run_release(&one);
	fg_suspects_release(&suspects);
	return ruling->passes && !ruling->red && !failed_in_order;
}

/* One pass says little about a test whose code has changed, so it is run until its rate shows. */
static void check_rate(struct ruling *ruling)
{
	struct fg_link link = fg_work_link(&ruling->screening->work, ruling->outcome);
	double rate =
		link.why ? fg_known_rate(ruling->screening, ruling->outcome, ruling->line) : 0;
	long failures = ruling->runs - ruling->passes;
	struct fg_tally tally = { failures, failures };
	struct fg_single_run one = { 0 };

	/* The reruns so far failed until one passed, and may have settled it before that pass. */
	if (fg_rate_compare(rate, tally) == FG_RATE_UNDECIDED)
		tally.executions = ruling->runs;
	while (rate > 0 && fg_rate_compare(rate, tally) == FG_RATE_UNDECIDED) {
		run_once(ruling, &one, NULL);
		if (one.trial == FG_TRIAL_NOT_RUN)
			break;
		fg_tally_add(&tally, (struct fg_tally){ 1, one.trial == FG_TRIAL_FAILED });
	}
	if (rate > 0 && fg_rate_compare(rate, tally) == FG_RATE_FAR_ABOVE)
		say(ruling, FAILING, "rate_rose",
		    "But it failed %ld of %ld re-runs, where it used to fail %.2g%% of the time, and "
		    "the change touches %s.",
		    tally.failures, ruling->runs, 100 * rate, link.why);
	fg_single_run_release(&one);
	free(link.why);
}

static void say_twin(struct ruling *ruling)
{
	say(ruling, FAILING, "twin",
	    "Two tests have this id, so one's pass or quarantine could hide the other's break; "
	    "rename one.");
}

/* A line with no signature would cover whatever the edit has done to the test. */
static void check_edit(struct ruling *ruling)
{
	struct fg_link link = fg_work_link(&ruling->screening->work, ruling->outcome);

	if (link.own_file)
		say(ruling, FAILING, "edited_test",
		    "This change edits its file, its quarantine names no signature, and it was not "
		    "seen to pass; give a runner.");
	free(link.why);
}

/* A signature tells twins apart only if just one fails in that way, and neither is new. */
static bool twins_are_told_apart(struct ruling *ruling)
{
	const struct fg_outcome *outcome = ruling->outcome;

	return ruling->line->signatures.count && fg_outcome_failures(outcome) == 1 &&
	       !outcome->several_files &&
	       fg_work_tie(&ruling->screening->work, outcome->test, outcome->file) !=
		       FG_FILE_CHANGED;
}

static void judge_retried(struct ruling *ruling)
{
	struct fg_screening *screening = ruling->screening;
	const struct fg_screen_settings *settings = &screening->settings;

	say(ruling, NOTE, NULL, "It passed on the framework's own retry.");
	if (screening->can_rerun && settings->quarantine_reruns &&
	    screening->rates_checked < settings->max_reruns) {
		check_rate(ruling);
		screening->rates_checked += ruling->runs > 0;
	}
}

static void judge_by_reruns(struct ruling *ruling)
{
	if (rerun(ruling, ruling->screening->settings.quarantine_reruns))
		check_rate(ruling);
}

static void judge_quarantined(struct ruling *ruling)
{
	const struct fg_screening *screening = ruling->screening;
	bool any_failure = !ruling->line->signatures.count;

	if (ruling->outcome->twin && !twins_are_told_apart(ruling))
		say_twin(ruling);
	else if (ruling->outcome->recovered)
		judge_retried(ruling);
	else if (screening->can_rerun && screening->settings.quarantine_reruns)
		judge_by_reruns(ruling);
	else if (screening->settings.quarantine_reruns && is_left_to_suite(ruling))
		say(ruling, NOTE, NULL, "It failed as its quarantine says.");
	else if (any_failure)
		check_edit(ruling);
	else
		say(ruling, NOTE, NULL, "It failed as its quarantine says, and was not run again.");
	if (!ruling->why.length)
		say(ruling, NOTE, NULL, "It is quarantined, and was not run again.");
}

/* Whether the change may have caused this flake. */
static void check_blame(struct ruling *ruling)
{
	struct fg_screening *screening = ruling->screening;
	enum weight unchecked = screening->settings.allow_unchecked ? NOTE : RED;
	struct fg_link link = fg_work_link(&screening->work, ruling->outcome);

	if (!screening->earlier.known)
		say(ruling, unchecked, "no_history",
		    "With no history (--store or --history), we cannot tell whether it is new.");
	else if (!flaked_so_before(ruling))
		say(ruling, RED, "first_seen", "It never flaked like this before the change.");
	if (!screening->change.known)
		say(ruling, unchecked, "no_changes",
		    "With no list of changed files (--base or --changed), we cannot tell whether "
		    "the change caused it.");
	else if (link.why)
		say(ruling, RED, "changed_file", "The change touches %s.", link.why);
	free(link.why);
}

static void judge_new(struct ruling *ruling)
{
	if (ruling->outcome->twin)
		say_twin(ruling);
	else if (ruling->outcome->recovered)
		say(ruling, NOTE, NULL,
		    "It passed on the framework's own retry: a flake, not a fix.");
	else if (ruling->screening->can_rerun)
		rerun(ruling, 1);
	else if (is_left_to_suite(ruling))
		say(ruling, NOTE, NULL, "It has flaked like this before.");
	else
		say(ruling, FAILING, NULL, "It failed, and no runner was given to run it again.");
	if (!ruling->failing)
		check_blame(ruling);
	ruling->failing |= ruling->red && !ruling->passes && !ruling->outcome->recovered;
}

static void rule(struct ruling *ruling)
{
	const struct fg_screening *screening = ruling->screening;

	if (fg_outcome_is_load_error(ruling->outcome)) {
		say(ruling, FAILING, "load_error", "It stands for tests that could not be run.");
		return;
	}
	if (ruling->outcome->merged) {
		say(ruling, FAILING, "twin",
		    "An id-rule gives this id to several tests, so one's pass or quarantine could hide another's break; narrow the rule.");
		return;
	}
	const char *never =
		fg_glob_find(&screening->settings.never_quarantine, ruling->outcome->test);

	if (never) {
		say(ruling, ruling->outcome->recovered ? RED : FAILING, "never_quarantine",
		    "No failure of it is forgiven, since never-quarantine names %s.", never);
		return;
	}
	ruling->line = covering_line(ruling);
	if (ruling->line)
		judge_quarantined(ruling);
	else
		judge_new(ruling);
	check_streak(ruling);
	if (!ruling->red && screening->terms.config_changed && !screening->change.base)
		say(ruling, RED, "own_settings",
		    "This change edits the settings, so nothing is forgiven; with --base, the old "
		    "ones would apply.");
	if (!ruling->red && screening->terms.config_changed && ruling->outcome->reported)
		say(ruling, RED, "own_settings",
		    "Its id comes from an id-rule, and this change edits the settings; propose that in a change of its own.");
}

static void set_tamed(cJSON *parent, const char *key, const char *text, size_t limit)
{
	char *tamed = fg_sanitize(text, limit);

	fg_json_set_nonempty(parent, key, tamed);
	free(tamed);
}

static void set_signature(cJSON *screen, const struct fg_signatures *failure)
{
	const char *signature = failure->of[FG_SIGNATURE_FULL].text;

	fg_json_set_text(screen, "signature", signature);
	cJSON *aliases = fg_json_set_array(screen, "aliases");

	for (size_t kind = 0; kind < FG_SIGNATURE_KINDS; kind++)
		if (!fg_equal(failure->of[kind].text, signature))
			fg_json_set_text(aliases, NULL,
					 fg_signature_alias(failure->of[kind].text).hex);
}

cJSON *fg_screening_judge(struct fg_screening *screening, const struct fg_outcome *outcome)
{
	struct ruling ruling = { screening, outcome, .flags = fg_allocated(cJSON_CreateArray()) };
	cJSON *record = fg_record_new("test");

	rule(&ruling);
	fg_json_set_text(record, "test", outcome->test);
	fg_json_set_time(record, "as_of", screening->run.time);
	fg_json_set_nonempty(record, "file", outcome->file ? outcome->file : "");
	cJSON *screen = fg_json_set_object(record, "screen");

	fg_json_set_text(screen, "result",
			 ruling.failing ? "failing"
			 : ruling.line	? "excused"
					: "flake");
	fg_json_set_flag(screen, "red", ruling.red);
	fg_json_set(screen, "flags", ruling.flags);
	set_tamed(screen, "why", fg_buf_text(&ruling.why), FG_MAX_TRACEBACK);
	fg_screening_add_place(screening, screen, outcome->cell);
	set_signature(screen, &outcome->failure->failures.items[0].own);
	set_tamed(screen, "message", outcome->failure->message, FG_MAX_PHRASE);
	set_tamed(screen, "detail", outcome->failure->detail, FG_MAX_TRACEBACK);
	if (ruling.line && ruling.line->issue)
		fg_json_set_text(screen, "issue", ruling.line->issue);
	cJSON *reruns = fg_json_set_object(screen, "reruns");

	fg_json_set_count(reruns, "runs", ruling.runs);
	fg_json_set_count(reruns, "passes", ruling.passes);
	fg_buf_release(&ruling.why);
	return record;
}
