/* Runs the test once in each scene, then looks into the failures. */
#include "audit/calendar.h"
#include "audit/clock_scenes.h"
#include "audit/means.h"

#include <math.h>
#include <stdlib.h>

enum { SECOND_LOOKS = 4, MOST_SUSPECTS = 8, PATIENCE = 10, LEAST_PATIENCE = 20, WARM_RUNS = 3 };

struct study {
	fg_clock_scenes scenes;
	struct fg_buf gap; /* what could not be tried, and the remedy */
	struct fg_tally screen;
	size_t screened;
	double seconds; /* that a run takes under libfaketime */
};

/* Some programs hang under libfaketime, which should not cost a whole --timeout. */
static bool warm_up(struct fg_audit *audit, struct fg_condition *usual, double *seconds)
{
	const struct fg_launcher *given = audit->launcher;
	struct fg_launcher hasty = *given;
	long patience = LEAST_PATIENCE + (long)(PATIENCE * audit->seconds), passes = 0;

	hasty.timeout = given->timeout ? FG_MIN(given->timeout, patience) : patience;
	audit->launcher = &hasty;
	for (long i = 0; i < WARM_RUNS * (audit->plain.failures ? 3L : 1L) && passes < WARM_RUNS &&
			 !fg_audit_out_of_time(audit);
	     i++) {
		double start = fg_process_clock();

		if (fg_audit_run(audit, usual) == FG_TRIAL_PASSED)
			*seconds = passes++ ? fmin(*seconds, fg_process_clock() - start)
					    : fg_process_clock() - start;
		else if (fg_process_clock() - start >= (double)hasty.timeout)
			break;
	}
	audit->launcher = given;
	return passes || fg_audit_out_of_time(audit);
}

static bool bears_libfaketime(struct fg_audit *audit, struct study *study)
{
	struct fg_condition usual = fg_ordinary_clock(audit->now);
	struct fg_lookout lookout;
	struct fg_buf deaf = { 0 };

	fg_lookout_start(&lookout);
	bool passes = warm_up(audit, &usual, &study->seconds);

	fg_lookout_stop(&lookout, &deaf);
	fg_libfaketime_check_command(audit, &deaf);
	if (!passes)
		fg_buf_addf(
			&study->gap,
			"It does not pass under libfaketime even %s, so the clock was not moved. Give the code a clock that the test can set.",
			usual.name);
	else if (deaf.length)
		fg_buf_addf(
			&study->gap,
			"It runs %s, a static or Go program, which ignores libfaketime. Give the code a clock that the test can set.",
			deaf.data);
	fg_buf_release(&deaf);
	fg_condition_release(&usual);
	return passes;
}

static bool can_move(struct fg_audit *audit, struct study *study)
{
	if (!audit->libfaketime)
		fg_buf_adds(
			&study->gap,
			"Moving the clock takes libfaketime, on Linux: install it, or give its path with --libfaketime.");
	else if (!fg_libfaketime_works(audit))
		fg_buf_addf(
			&study->gap,
			"%s did not move the clock of date(1); give a working one with --libfaketime.",
			audit->libfaketime);
	else
		return bears_libfaketime(audit, study);
	return false;
}

static void screen(struct fg_audit *audit, struct study *study)
{
	for (; study->screened < study->scenes.count && !fg_audit_out_of_time(audit);
	     study->screened++) {
		struct fg_clock_scene *scene = &study->scenes.items[study->screened];

		scene->suspect = fg_audit_run(audit, &scene->with) == FG_TRIAL_FAILED;
		fg_tally_add(&study->screen, scene->with.tally);
	}
}

/* A crossing that fails the test at the end of a year may fail it at any midnight. */
static void generalise(struct study *study, fg_time now)
{
	size_t crossings = 0, count = study->scenes.count;
	int64_t *leads = fg_alloc(count + 1, sizeof(*leads));

	for (size_t i = 0; i < count; i++)
		if (study->scenes.items[i].suspect && study->scenes.items[i].lead)
			leads[crossings++] = study->scenes.items[i].lead;
	if (crossings) {
		fg_clock_scenes_add_midnight(&study->scenes, now, leads[crossings / 2]);
		study->scenes.items[count].suspect = true;
	}
	free(leads);
}

/* Stops at the second pass. */
static void look_again(struct fg_audit *audit, struct fg_condition *with)
{
	with->tally = (struct fg_tally){ 0 };
	for (int i = 0; i < SECOND_LOOKS && with->tally.executions - with->tally.failures < 2 &&
			!fg_audit_out_of_time(audit);
	     i++)
		fg_audit_run(audit, with);
}

/* The suspect that fails most on fresh runs. Among crossings the last added, the plainest, leads.
 */
static struct fg_clock_scene *likeliest(struct fg_audit *audit, struct study *study)
{
	struct fg_clock_scene *best = NULL;
	size_t count = study->scenes.count, stills = 0;
	int looked = 0;

	while (stills < count && !study->scenes.items[stills].lead)
		stills++;
	for (size_t i = 0; i < count && looked < MOST_SUSPECTS; i++) {
		struct fg_clock_scene *scene =
			&study->scenes.items[i < stills ? i : count - 1 - (i - stills)];

		if (!scene->suspect)
			continue;
		looked++;
		look_again(audit, &scene->with);
		scene->suspect = scene->with.tally.failures > 0;
		if (scene->suspect &&
		    (!best || scene->with.tally.failures > best->with.tally.failures))
			best = scene;
		if (scene->with.tally.failures == SECOND_LOOKS)
			break;
	}
	return best;
}

static void confirm(struct fg_audit *audit, struct study *study, struct fg_axis_finding *finding)
{
	generalise(study, audit->now);
	for (int i = 0; i < FG_MOST_COMPARISONS; i++) {
		struct fg_clock_scene *scene = likeliest(audit, study);

		if (!scene)
			return;
		scene->suspect = false;
		if (fg_audit_compare(audit, &scene->with, &scene->without, finding)) {
			finding->reproduce = fg_audit_command(audit, &scene->with);
			return;
		}
		if (scene->lead && scene->with.tally.failures && !scene->without.tally.failures) {
			fg_axis_conclude(finding, finding->result,
					 "%s Start-up times blur a crossing: try an idle machine.",
					 finding->why);
			return;
		}
	}
}

static void conclude(const struct fg_audit *audit, const struct study *study,
		     struct fg_axis_finding *finding)
{
	long made = study->screen.executions, failed = study->screen.failures;
	bool compared = finding->why != NULL;

	if (!compared) {
		finding->with = study->screen;
		finding->without = audit->plain;
		finding->condition = fg_strdup("with another clock or zone for each");
	}
	if (finding->result == FG_AXIS_UNCLEAR && !study->gap.length)
		return;
	if (study->gap.length)
		fg_axis_conclude(finding, FG_AXIS_NOT_TRIED,
				 "%s What could be tried failed %ld of %ld runs.", study->gap.data,
				 failed, made);
	else if (study->screened < study->scenes.count && fg_audit_out_of_time(audit))
		fg_axis_conclude(finding, made ? FG_AXIS_UNCLEAR : FG_AXIS_NOT_TRIED,
				 "Its time ran out after %ld of %zu clocks; raise --audit-budget.",
				 made, study->scenes.count);
	else if (made < (long)study->screened)
		fg_axis_conclude(finding, FG_AXIS_UNCLEAR,
				 "With %ld of %zu clocks it was skipped or could not be run.",
				 (long)study->screened - made, study->screened);
	else if (!failed)
		fg_axis_conclude(finding, FG_AXIS_CLEAN,
				 "It passed at each of %ld times and zones.", made);
	else if (!compared)
		fg_axis_conclude(
			finding,
			audit->plain.failures && !fg_audit_out_of_time(audit) ? FG_AXIS_CLEAN
									      : FG_AXIS_UNCLEAR,
			"It failed at %ld of %ld times and zones, but at none of them again.",
			failed, made);
}

static void examine(struct fg_audit *audit, struct fg_axis_finding *finding)
{
	struct study study = { .seconds = audit->seconds };
	bool moved = can_move(audit, &study);

	if (!study.gap.length && !fg_zone_is_known(FG_DAYLIGHT_ZONE))
		fg_buf_adds(&study.gap, "Other zones and daylight saving take tzdata: install it.");
	fg_clock_scenes_list(&study.scenes, audit, moved, study.seconds);
	screen(audit, &study);
	confirm(audit, &study, finding);
	if (finding->result != FG_AXIS_IMPLICATED)
		conclude(audit, &study, finding);
	for (size_t i = 0; i < study.scenes.count; i++) {
		fg_condition_release(&study.scenes.items[i].with);
		fg_condition_release(&study.scenes.items[i].without);
	}
	free(study.scenes.items);
	fg_buf_release(&study.gap);
}

const struct fg_axis fg_clocks_axis = {
	"clocks",
	"Pass the time into the code, or freeze it in the test, and read it once. Name the zone, do date arithmetic with a calendar library, and measure durations on a monotonic clock.",
	examine,
};
