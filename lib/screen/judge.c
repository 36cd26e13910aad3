/* One failed test: excused, a flake, or failing. */
#include "render/tame.h"
#include "screen/screening.h"

#include <stdlib.h>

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

static void say_why_not_covered(struct ruling *ruling, const struct fg_failure *failure)
{
	const struct fg_quarantine *list = &ruling->screening->terms.list;
	const char *test = ruling->outcome->test, *cell = ruling->outcome->cell;

	if (fg_quarantine_excuse(list, test, cell, failure))
		say(ruling, NOTE, "own_quarantine", "%s",
		    ruling->screening->change.base
			    ? "This change adds or loosens its quarantine, which therefore excuses "
			      "nothing; propose that in a change of its own."
			    : "This change edits the file that quarantines it, which therefore "
			      "excuses nothing; propose that in a change of its own.");
	else if (failure && fg_quarantine_excuse(list, test, cell, NULL))
		say(ruling, NOTE, "other_signature",
		    "It is quarantined, but not for this failure (signature %s).",
		    failure->signatures->own.of[FG_OF_WHOLE].text);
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
			struct fg_failure known = fg_earlier_failure(&ruling->screening->earlier,
								     &try->failures.items[k]);
			const struct fg_failure *failure = is_unknown(outcome, try) ? NULL : &known;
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
		if (fg_change_touches(&screening->change, programs.items[i]))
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

static void say_rerun(struct ruling *ruling, const struct fg_one *last)
{
	struct fg_screening *screening = ruling->screening;

	if (last->trial == FG_TRIAL_NOT_RUN)
		say(ruling, FAILING, "not_run", "It could not be run alone: %s.",
		    fg_one_gist(last));
	else if (last->trial == FG_TRIAL_FAILED && ruling->line)
		say(ruling, FAILING, "never_passed",
		    "It is quarantined, but never passed in %ld re-run%s alone, so it looks broken: "
		    "%s.",
		    ruling->runs, fg_plural(ruling->runs), fg_one_gist(last));
	else if (last->trial == FG_TRIAL_FAILED)
		say(ruling, FAILING, NULL, "It failed again when run alone: %s.",
		    fg_one_gist(last));
	else if (!fg_equal(screening->fingerprint.hex, fg_work_fingerprint(&screening->work).hex))
		say(ruling, FAILING, "work_changed",
		    "It passed alone, which proves nothing: the work tree changed in between.");
	else if (ruling->line)
		say(ruling, NOTE, NULL, "It passed alone on re-run %ld.", ruling->runs);
	else
		say(ruling, NOTE, NULL, "It passed when run alone: a flake, not a fix.");
}

/* Up to `most` times, until it passes or cannot be run. */
static void rerun(struct ruling *ruling, long most)
{
	struct fg_screening *screening = ruling->screening;
	const struct fg_outcome *outcome = ruling->outcome;
	const char *id = outcome->reported ? outcome->reported
			 : outcome->raw_id ? outcome->raw_id
					   : outcome->test;

	if (!may_rerun(ruling))
		return;
	screening->reruns++;
	for (bool again = true; again;) {
		struct fg_one one = { 0 };

		fg_one_run(&one, &screening->settings.launcher, id, ruling->outcome->file);
		ruling->runs++;
		ruling->passes += one.trial == FG_TRIAL_PASSED;
		again = one.trial == FG_TRIAL_FAILED && ruling->runs < most;
		if (!again)
			say_rerun(ruling, &one);
		fg_one_release(&one);
	}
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

static void judge_quarantined(struct ruling *ruling)
{
	const struct fg_screening *screening = ruling->screening;
	bool any_failure = !ruling->line->signatures.count;

	if (ruling->outcome->twin && any_failure)
		say_twin(ruling);
	else if (ruling->outcome->recovered)
		say(ruling, NOTE, NULL, "It passed on the framework's own retry.");
	else if (screening->can_rerun && screening->settings.quarantine_reruns)
		rerun(ruling, screening->settings.quarantine_reruns);
	else if (any_failure)
		check_edit(ruling);
	else
		say(ruling, NOTE, NULL, "It failed as its quarantine says, and was not run again.");
	if (!ruling->why.length)
		say(ruling, NOTE, NULL, "It is quarantined, and was not run again.");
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
	else
		say(ruling, FAILING, NULL, "It failed, and no runner was given to run it again.");
	if (!ruling->failing)
		check_blame(ruling);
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
	char *tamed = fg_tame(text, limit);

	fg_json_set_known(parent, key, tamed);
	free(tamed);
}

static void set_signature(cJSON *screen, const struct fg_signatures *failure)
{
	const char *signature = failure->of[FG_OF_WHOLE].text;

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
	fg_json_set_known(record, "file", outcome->file ? outcome->file : "");
	cJSON *screen = fg_json_set_object(record, "screen");

	fg_json_set_text(screen, "result",
			 ruling.failing ? "failing"
			 : ruling.line	? "excused"
					: "flake");
	fg_json_set_flag(screen, "red", ruling.red);
	fg_json_set(screen, "flags", ruling.flags);
	set_tamed(screen, "why", fg_buf_text(&ruling.why), FG_TRACEBACK);
	fg_screening_add_place(screening, screen, outcome->cell);
	set_signature(screen, &outcome->failure->failures.items[0].own);
	set_tamed(screen, "message", outcome->failure->message, FG_PHRASE);
	set_tamed(screen, "detail", outcome->failure->detail, FG_TRACEBACK);
	if (ruling.line && ruling.line->issue)
		fg_json_set_text(screen, "issue", ruling.line->issue);
	cJSON *reruns = fg_json_set_object(screen, "reruns");

	fg_json_set_count(reruns, "runs", ruling.runs);
	fg_json_set_count(reruns, "passes", ruling.passes);
	fg_buf_release(&ruling.why);
	return record;
}
