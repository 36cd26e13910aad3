#include "classify/why.h"

#include "base/number.h"
#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>

void fg_say(struct fg_buf *why, const char *format, ...)
{
	va_list args;

	if (why->length)
		fg_buf_addc(why, ' ');
	va_start(args, format);
	fg_buf_vaddf(why, format, args);
	va_end(args);
}

/* " in windows-* and macos-*", or nothing for every cell. The caller frees it. */
static char *where(const cJSON *scope)
{
	const cJSON *globs = fg_json_get(scope, "cell_globs");
	int count = cJSON_GetArraySize(globs);
	struct fg_buf text = { 0 };

	if (count > 3)
		return fg_format(" in %d cells", cJSON_GetArraySize(fg_json_get(scope, "cells")));
	for (int i = 0; i < count; i++) {
		const char *joint = i + 1 < count ? ", " : " and ";

		fg_buf_addf(&text, "%s%s", i ? joint : " in ",
			    fg_json_string(cJSON_GetArrayItem(globs, i)));
	}
	return count ? fg_buf_take(&text) : fg_strdup("");
}

/* "commit 3f210fd (2024-04-07)", or the run where there is no commit. The caller frees it. */
static char *when(const cJSON *place, bool by_commit)
{
	const char *commit = fg_json_text(place, "commit");
	struct fg_time_text date = fg_date_text(fg_json_time(place, "time"));
	struct fg_buf text = { 0 };

	if (*commit && by_commit)
		fg_buf_addf(&text, "commit %.10s", commit);
	else
		fg_buf_addf(&text, "run %s", fg_json_text(place, "run"));
	if (*date.text)
		fg_buf_addf(&text, " (%s)", date.text);
	return fg_buf_take(&text);
}

static void say_onset(struct fg_buf *why, const cJSON *change, const char *cells)
{
	bool always = fg_json_is(change, "to", "always");
	bool unchanged = always && fg_json_flag(change, "commit_had_passed");
	char *first = when(fg_json_get(change, "first_bad"), !unchanged);
	char *good = when(fg_json_get(change, "last_good"), true);
	long failures = fg_json_count(change, "before.failures");

	fg_say(why, "Since %s it has failed %ld of %ld times%s, in %ld of %ld run%s.", first,
	       fg_json_count(change, "after.failures"), fg_json_count(change, "after.executions"),
	       cells, fg_json_count(change, "after.failing_runs"),
	       fg_json_count(change, "after.runs"), fg_plural(fg_json_count(change, "after.runs")));
	fg_say(why, "Before that it failed %ld of %ld.", failures,
	       fg_json_count(change, "before.executions"));
	if (unchanged)
		fg_say(why, "The same commit, %.10s, had passed, so the cause is outside the code.",
		       fg_json_text(change, "first_bad.commit"));
	else if (always)
		fg_say(why, "It last passed at %s.", good);
	else
		fg_say(why, "The rise began at some point after %s.", good);
	free(first);
	free(good);
}

void fg_why_change(struct fg_buf *why, const cJSON *record)
{
	const cJSON *change = fg_json_get(record, "change");
	char *cells = where(change);
	long runs = fg_json_count(change, "after.runs");

	if (fg_json_get(change, "first_bad"))
		say_onset(why, change, cells);
	else
		fg_say(why,
		       "It has failed %ld of %ld times%s, over %ld run%s, with no onset in view.",
		       fg_json_count(change, "after.failures"),
		       fg_json_count(change, "after.executions"), cells, runs, fg_plural(runs));
	free(cells);
}

void fg_why_failures(struct fg_buf *why, const cJSON *record)
{
	long runs = fg_json_count(record, "counted.runs");
	long executions = fg_json_count(record, "counted.executions");

	fg_say(why, "It failed %ld of %ld time%s (%s), in %ld of %ld run%s.",
	       fg_json_count(record, "counted.failures"), executions, fg_plural(executions),
	       fg_percent(fg_json_real(record, "counted.rate")).text,
	       fg_json_count(record, "counted.failing_runs"), runs, fg_plural(runs));
}

void fg_why_flake(struct fg_buf *why, const cJSON *record)
{
	long retries = fg_json_count(record, "same_code.retries");
	long commits = fg_json_count(record, "same_code.commits");
	long branches = fg_json_count(record, "same_code.other_branches");
	long isolated = fg_json_count(record, "same_code.isolated");
	long days = fg_json_count(record, "flake.days");

	if (retries)
		fg_say(why, "It passed on a retry %ld time%s.", retries, fg_plural(retries));
	if (commits)
		fg_say(why, "It both passed and failed on %ld commit%s.", commits,
		       fg_plural(commits));
	if (branches)
		fg_say(why, "On other branches it passed on a retry %ld time%s.", branches,
		       fg_plural(branches));
	if (isolated)
		fg_say(why, "Run alone, it passed on code that had failed %ld time%s.", isolated,
		       fg_plural(isolated));
	if (!retries && !commits && !branches && !isolated)
		fg_say(why, "It keeps passing again after it fails.");
	if (days > 1)
		fg_say(why, "This has gone on for %ld days.", days);
}

void fg_why_confined(struct fg_buf *why, const cJSON *record)
{
	const cJSON *found = fg_json_get(record, "concentration");
	char *cells = where(found);

	fg_say(why, "It failed %ld of %ld times%s, and %ld of %ld elsewhere.",
	       fg_json_count(found, "inside.failures"), fg_json_count(found, "inside.executions"),
	       *cells ? cells : " in cells where it no longer runs",
	       fg_json_count(found, "outside.failures"),
	       fg_json_count(found, "outside.executions"));
	free(cells);
}

void fg_why_clean(struct fg_buf *why, const cJSON *record)
{
	long runs = fg_json_count(record, "clean.runs");
	double chance = fg_json_real(record, "clean.chance");

	if (runs)
		fg_say(why,
		       "It has since passed %ld run%s in a row; its old rate gives that %s%s of the time.",
		       runs, fg_plural(runs), chance < 0.001 ? "under " : "",
		       fg_percent(FG_MAX(chance, 0.001)).text);
}

void fg_why_asides(struct fg_buf *why, const cJSON *record)
{
	long aside = fg_json_count(record, "failures") - fg_json_count(record, "counted.failures");
	long others = fg_json_count(record, "together.tests") - 1;
	long idle = fg_json_count(record, "idle.runs");

	if (fg_json_get(record, "group"))
		fg_say(why, "%ld other test%s %s.", others, fg_plural(others),
		       fg_json_is(record, "together.by", "commit") ||
				       fg_json_is(record, "together.by", "run")
			       ? "broke with it"
			       : "failed in the same way");
	if (aside > 0)
		fg_say(why,
		       "%ld failure%s in incidents, when many tests failed at once, %s not count.",
		       aside, fg_plural(aside), aside == 1 ? "does" : "do");
	if (fg_json_flag(record, "gone") && idle)
		fg_say(why, "It has not run in the last %ld runs.", idle);
}
