#include "screen/rules/judge.h"

#include "base/glob.h"
#include "render/text/sanitize.h"
#include "screen/rules/rerun.h"

#include <stdlib.h>

static void say_why_not_covered(struct fg_judgement *judgement,
				const struct fg_quarantine_failure *failure)
{
	const struct fg_quarantine *list = &judgement->screening->policy.list;
	const char *test = judgement->outcome->test, *cell = judgement->outcome->cell;

	if (fg_quarantine_match(list, test, cell, failure))
		fg_judgement_say(
			judgement, FG_FINDING_NOTE, "own_quarantine", "%s",
			judgement->screening->change.base
				? "This change adds or loosens its quarantine, which therefore excuses "
				  "nothing; propose that in a change of its own."
				: "This change edits the file that quarantines it, which therefore "
				  "excuses nothing; propose that in a change of its own.");
	else if (failure && fg_quarantine_match(list, test, cell, NULL))
		fg_judgement_say(judgement, FG_FINDING_NOTE, "other_signature",
				 "It is quarantined, but not for this failure (signature %s).",
				 failure->signatures->own.of[FG_SIGNATURE_FULL].text);
	else if (fg_quarantine_first(list, test))
		fg_judgement_say(judgement, FG_FINDING_NOTE, "other_cell",
				 "It is quarantined, but not in %s%s.",
				 *cell ? "the cell " : "an unnamed cell", cell);
}

/* Every failure of the test must be covered: a break may stand beside the known flake. */
static const struct fg_quarantine_line *covering_line(struct fg_judgement *judgement)
{
	const struct fg_run_outcome *outcome = judgement->outcome;
	const struct fg_quarantine_line *found = NULL;

	for (size_t i = 0; i < outcome->tries.count; i++) {
		const struct fg_run_try *try = &outcome->tries.items[i];

		for (size_t k = 0; k < try->failures.count; k++) {
			struct fg_quarantine_failure known = fg_past_runs_failure(
				&judgement->screening->past, &try->failures.items[k]);
			const struct fg_quarantine_failure *failure =
				fg_failure_is_unknown(outcome, try) ? NULL : &known;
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

static void check_streak(struct fg_judgement *judgement)
{
	const struct fg_run_outcome *outcome = judgement->outcome;
	long before =
		fg_past_runs_streak(&judgement->screening->past, outcome->test, outcome->cell);

	if (!outcome->recovered && before &&
	    before + 1 >= judgement->screening->settings.max_streak)
		fg_judgement_say(judgement, FG_FINDING_FAILING, "failing_streak",
				 "It has now failed in %ld runs of the suite in a row.",
				 before + 1);
}

static void say_duplicate_id(struct fg_judgement *judgement)
{
	fg_judgement_say(
		judgement, FG_FINDING_FAILING, "twin",
		"Two tests have this id, so one's pass or quarantine could hide the other's break; "
		"rename one.");
}

/* A line with no signature would cover whatever the edit has done to the test. */
static void check_edit(struct fg_judgement *judgement)
{
	struct fg_impact_link link =
		fg_impact_of_failure(&judgement->screening->impact, judgement->outcome);

	if (link.own_file)
		fg_judgement_say(
			judgement, FG_FINDING_FAILING, "edited_test",
			"This change edits its file, its quarantine names no signature, and it was not "
			"seen to pass; give a runner.");
	free(link.why);
}

/* A signature tells two tests with one id apart only if one fails and their file is unchanged. */
static bool duplicates_are_told_apart(struct fg_judgement *judgement)
{
	const struct fg_run_outcome *outcome = judgement->outcome;

	return judgement->line->signatures.count && fg_run_outcome_failures(outcome) == 1 &&
	       !outcome->several_files &&
	       fg_impact_of_test(&judgement->screening->impact, outcome->test, outcome->file) !=
		       FG_IMPACT_OWN_FILE;
}

static void judge_retried(struct fg_judgement *judgement)
{
	struct fg_screening *screening = judgement->screening;
	const struct fg_screen_settings *settings = &screening->settings;

	fg_judgement_say(judgement, FG_FINDING_NOTE, NULL,
			 "It passed on the framework's own retry.");
	if (screening->can_rerun && settings->quarantine_reruns &&
	    screening->rates_checked < settings->max_reruns) {
		fg_judgement_check_rate(judgement);
		screening->rates_checked += judgement->runs > 0;
	}
}

static void judge_by_reruns(struct fg_judgement *judgement)
{
	if (fg_judgement_rerun(judgement, judgement->screening->settings.quarantine_reruns))
		fg_judgement_check_rate(judgement);
}

static void judge_quarantined(struct fg_judgement *judgement)
{
	const struct fg_screening *screening = judgement->screening;
	bool any_failure = !judgement->line->signatures.count;

	if (judgement->outcome->duplicate_id && !duplicates_are_told_apart(judgement))
		say_duplicate_id(judgement);
	else if (judgement->outcome->recovered)
		judge_retried(judgement);
	else if (screening->can_rerun && screening->settings.quarantine_reruns)
		judge_by_reruns(judgement);
	else if (screening->settings.quarantine_reruns && fg_judgement_is_left_to_suite(judgement))
		fg_judgement_say(judgement, FG_FINDING_NOTE, NULL,
				 "It failed as its quarantine says.");
	else if (any_failure)
		check_edit(judgement);
	else
		fg_judgement_say(judgement, FG_FINDING_NOTE, NULL,
				 "It failed as its quarantine says, and was not run again.");
	if (!judgement->why.length)
		fg_judgement_say(judgement, FG_FINDING_NOTE, NULL,
				 "It is quarantined, and was not run again.");
}

/* An unlisted flake is forgiven only if it is old, and the change does not touch its code. */
static void check_change_is_innocent(struct fg_judgement *judgement)
{
	struct fg_screening *screening = judgement->screening;
	enum fg_finding_severity unchecked =
		screening->settings.allow_unchecked ? FG_FINDING_NOTE : FG_FINDING_RED;
	struct fg_impact_link link = fg_impact_of_failure(&screening->impact, judgement->outcome);

	if (!screening->past.known)
		fg_judgement_say(
			judgement, unchecked, "no_history",
			"With no history (--store, --remote or --history), we cannot tell whether it is new.");
	else if (!fg_judgement_flaked_before(judgement))
		fg_judgement_say(judgement, FG_FINDING_RED, "first_seen",
				 "It never flaked like this before the change.");
	if (!screening->change.known)
		fg_judgement_say(
			judgement, unchecked, "no_changes",
			"With no list of changed files (--base or --changed), we cannot tell whether "
			"the change caused it.");
	else if (link.why)
		fg_judgement_say(judgement, FG_FINDING_RED, "changed_file",
				 "The change touches %s.", link.why);
	free(link.why);
}

static void judge_unlisted(struct fg_judgement *judgement)
{
	if (judgement->outcome->duplicate_id)
		say_duplicate_id(judgement);
	else if (judgement->outcome->recovered)
		fg_judgement_say(judgement, FG_FINDING_NOTE, NULL,
				 "It passed on the framework's own retry: a flake, not a fix.");
	else if (judgement->screening->can_rerun)
		fg_judgement_rerun(judgement, 1);
	else if (fg_judgement_is_left_to_suite(judgement))
		fg_judgement_say(judgement, FG_FINDING_NOTE, NULL,
				 "It has flaked like this before.");
	else
		fg_judgement_say(judgement, FG_FINDING_FAILING, NULL,
				 "It failed, and no runner was given to run it again.");
	if (!judgement->failing)
		check_change_is_innocent(judgement);
	judgement->failing |=
		judgement->red && !judgement->passes && !judgement->outcome->recovered;
}

static void apply_rules(struct fg_judgement *judgement)
{
	const struct fg_screening *screening = judgement->screening;

	if (fg_run_outcome_is_load_error(judgement->outcome)) {
		fg_judgement_say(judgement, FG_FINDING_FAILING, "load_error",
				 "It stands for tests that could not be run.");
		return;
	}
	if (judgement->outcome->merged) {
		fg_judgement_say(
			judgement, FG_FINDING_FAILING, "twin",
			"An id-rule gives this id to several tests, so one's pass or quarantine could hide another's break; narrow the rule.");
		return;
	}
	const char *never =
		fg_glob_find(&screening->settings.never_quarantine, judgement->outcome->test);

	if (never) {
		fg_judgement_say(
			judgement,
			judgement->outcome->recovered ? FG_FINDING_RED : FG_FINDING_FAILING,
			"never_quarantine",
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
		fg_judgement_say(
			judgement, FG_FINDING_RED, "own_settings",
			"This change edits the settings, so nothing is forgiven; with --base, the old "
			"ones would apply.");
	if (!judgement->red && screening->policy.config_changed && judgement->outcome->reported)
		fg_judgement_say(
			judgement, FG_FINDING_RED, "own_settings",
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
	struct fg_judgement judgement = { .screening = screening, .outcome = outcome };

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
