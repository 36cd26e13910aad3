#include "classify/verdict.h"

#include "base/sha256.h"
#include "base/text.h"
#include "classify/why.h"

#include <math.h>
#include <string.h>

struct judgement {
	cJSON *record;
	const struct fg_verdict_settings *settings;
	double changed, flaky, quiet;

	const char *verdict;
	double confidence;
	const cJSON *scope; /* holds the cells concerned, if they are not all */
	bool has_onset, grouped;
	struct fg_buf why;
};

static bool conclude(struct judgement *judgement, const char *verdict, double confidence)
{
	judgement->verdict = verdict;
	judgement->confidence = confidence;
	return true;
}

static long proofs(const cJSON *record)
{
	return fg_json_count(record, "same_code.retries") +
	       fg_json_count(record, "same_code.other_branches") +
	       fg_json_count(record, "same_code.isolated");
}

static bool never_failed(struct judgement *judgement)
{
	const cJSON *record = judgement->record;
	long executions = fg_json_count(record, "counted.executions");

	if (!executions) {
		fg_say(&judgement->why, "It has no result that counts in the window.");
		if (proofs(record))
			fg_why_flake(&judgement->why, record);
		return conclude(judgement, "unclear", 0);
	}
	if (fg_json_count(record, "counted.failures") || proofs(record))
		return false;
	fg_say(&judgement->why, "It passed %ld of %ld time%s.", executions, executions,
	       fg_plural(executions));
	return conclude(judgement, "healthy", judgement->quiet);
}

/* A rise has no onset by date: an intermittent bug can pass on the commit that brought it. */
static const char *name_of_change(const cJSON *change)
{
	if (!fg_json_get(change, "first_bad"))
		return fg_json_get(change, "cells") ? "platform_specific" : "broken";
	if (!fg_json_is(change, "to", "always"))
		return *fg_json_text(change, "first_bad.commit") ? "regression" : NULL;
	if (!*fg_json_text(change, "first_bad.commit"))
		return "broken";
	return fg_json_flag(change, "commit_had_passed") ? "environment_break" : "regression";
}

/* One failure is never a break, whatever came before it. */
static bool has_changed(struct judgement *judgement)
{
	const cJSON *change = fg_json_get(judgement->record, "change");

	if (judgement->changed < 0.5 || fg_json_count(change, "after.failures") < 2)
		return false;
	const char *verdict = name_of_change(change);

	fg_why_change(&judgement->why, judgement->record);
	judgement->scope = change;
	judgement->has_onset = fg_json_get(change, "first_bad");
	judgement->grouped = verdict;
	if (judgement->has_onset && !*fg_json_text(change, "first_bad.commit"))
		fg_say(&judgement->why,
		       "With no commit recorded, code and environment cannot be told apart.");
	return conclude(judgement, verdict ? verdict : "unclear", judgement->changed);
}

static bool is_confined(const cJSON *record)
{
	return fg_json_flag(record, "concentration.confined") &&
	       fg_json_get(record, "concentration.cells");
}

static bool left_its_cells(struct judgement *judgement)
{
	const cJSON *record = judgement->record;

	if (!is_confined(record) || cJSON_GetArraySize(fg_json_get(record, "concentration.cells")))
		return false;
	fg_why_confined(&judgement->why, record);
	return conclude(judgement, "unclear", 0);
}

static bool has_recovered(struct judgement *judgement)
{
	const cJSON *record = judgement->record;

	if (judgement->quiet < 0.5 || !fg_json_get(record, "clean.chance") ||
	    fg_json_real(record, "clean.chance") >= judgement->settings->recovery_chance)
		return false;
	fg_why_failures(&judgement->why, record);
	fg_why_clean(&judgement->why, record);
	return conclude(judgement, "recovered", judgement->quiet);
}

/* So many separate failures make it a flake until a long enough silence says otherwise. */
enum { HABIT = 5 };

static bool is_flake(struct judgement *judgement)
{
	const cJSON *record = judgement->record;
	long runs = fg_json_count(record, "flake.runs");
	bool proven = proofs(record) || runs >= HABIT;

	if (!(proven && judgement->changed < 0.5) && !(runs >= 2 && judgement->flaky >= 0.5))
		return false;
	judgement->grouped = judgement->flaky >= judgement->quiet;
	if (is_confined(record)) {
		judgement->scope = fg_json_get(record, "concentration");
		fg_why_confined(&judgement->why, record);
	} else {
		fg_why_failures(&judgement->why, record);
	}
	fg_why_flake(&judgement->why, record);
	if (judgement->quiet > 0.1)
		fg_why_clean(&judgement->why, record);
	if (judgement->scope)
		return conclude(judgement, "platform_specific", judgement->flaky);
	bool chronic = fg_json_count(record, "flake.days") >= judgement->settings->chronic_days &&
		       fg_json_count(record, "flake.commits") > 1;

	return conclude(judgement, chronic ? "chronic" : "flaky", judgement->flaky);
}

static bool is_unclear(struct judgement *judgement)
{
	const cJSON *record = judgement->record;
	struct fg_buf *why = &judgement->why;

	fg_why_failures(why, record);
	fg_why_clean(why, record);
	if (fg_json_count(record, "counted.pending"))
		fg_say(why,
		       "Many tests have just failed together: the next runs will tell an outage from a break.");
	else if (judgement->changed >= 0.1)
		fg_say(why, "That could be a flake or the start of a break.");
	else if (fg_json_count(record, "counted.failing_runs") < 2)
		fg_say(why, "One failing run is too little to judge by.");
	else
		fg_say(why, "It may be a rare flake, or it may be over.");
	return conclude(judgement, "unclear", 0);
}

static void set_onset(cJSON *record)
{
	cJSON *onset = fg_json_set_object(record, "onset");

	fg_json_copy(onset, "commit", record, "change.first_bad.commit");
	fg_json_copy(onset, "last_good", record, "change.last_good.commit");
	fg_json_copy(onset, "time", record, "change.first_bad.time");
	fg_json_copy(onset, "run", record, "change.first_bad.run");
	fg_json_copy(onset, "url", record, "change.first_bad.url");
	fg_json_copy(onset, "latest", record, "change.latest_bad.commit");
}

static void write_down(struct judgement *judgement)
{
	cJSON *record = judgement->record;
	const char *key = fg_json_text(record, "together.key");

	fg_json_set_text(record, "verdict", judgement->verdict);
	/* The model is never as sure as its arithmetic says. */
	fg_json_set_real(record, "confidence",
			 fmin(round(judgement->confidence * 100) / 100, 0.99));
	if (judgement->has_onset)
		set_onset(record);
	fg_json_copy(record, "cells", judgement->scope, "cells");
	fg_json_copy(record, "cell_globs", judgement->scope, "cell_globs");
	if (judgement->grouped && *key)
		fg_json_set_textf(record, "group", "g-%s", fg_sha256(key, strlen(key), 12).hex);
	fg_why_asides(&judgement->why, record);
	fg_json_set_text(record, "why", fg_buf_text(&judgement->why));
}

void fg_classify(cJSON *record, const struct fg_verdict_settings *settings)
{
	static bool (*const in_order[])(struct judgement *) = {
		never_failed, has_changed, left_its_cells, has_recovered, is_flake, is_unclear,
	};
	static const char *const own_keys[] = { "verdict", "confidence", "why",	 "onset",
						"cells",   "cell_globs", "group" };
	struct judgement judgement = {
		.record = record,
		.settings = settings,
		.changed = fg_json_real(record, "readings.break") +
			   fg_json_real(record, "readings.rise"),
		.flaky = fg_json_real(record, "readings.flaky"),
		.quiet = fg_json_real(record, "readings.quiet"),
	};

	for (size_t i = 0; i < FG_LENGTH(own_keys); i++)
		cJSON_DeleteItemFromObjectCaseSensitive(record, own_keys[i]);
	for (size_t i = 0; !in_order[i](&judgement); i++)
		continue;
	write_down(&judgement);
	fg_buf_release(&judgement.why);
}
