/*
 * The clocks axis: does the test fail at some time or in some zone? It runs once in each case of
 * clock_cases.h, the cases that failed are run again, and the likeliest is compared with its
 * control.
 */
#include "audit/axes/axes.h"
#include "audit/axes/clock_cases.h"
#include "condition/calendar.h"
#include "condition/faketime.h"
#include "run/under.h"

#include <math.h>
#include <stdlib.h>

enum { RECHECK_RUNS = 4, MAX_SUSPECTS = 8, TIMEOUT_FACTOR = 10, MIN_TIMEOUT = 20, WARM_RUNS = 3 };

struct search {
	fg_clock_cases cases;
	struct fg_buf limitation; /* what could not be tried, and the remedy */
	struct fg_tally tally;	  /* of the first run in each case */
	size_t tried_count;
	bool generalised; /* the last case was added later, and is not in `tally` */
	double seconds;	  /* that a run takes under libfaketime */
};

/*
 * Times a few passing runs under libfaketime, and returns false if it cannot pass. Some programs
 * hang under it, which should not cost a whole --timeout, so the timeout is shortened.
 */
static bool warm_up(struct fg_audit *audit, struct fg_audit_condition *ordinary, double *seconds)
{
	const struct fg_launcher *given = audit->launcher;
	struct fg_launcher limited = *given;
	long timeout = MIN_TIMEOUT + (long)(TIMEOUT_FACTOR * audit->seconds), passes = 0;

	limited.timeout = given->timeout ? FG_MIN(given->timeout, timeout) : timeout;
	audit->launcher = &limited;
	for (long i = 0; i < WARM_RUNS * (audit->plain.failures ? 3L : 1L) && passes < WARM_RUNS &&
			 !fg_audit_out_of_time(audit);
	     i++) {
		double start = fg_process_clock();

		if (fg_audit_run(audit, ordinary) == FG_TRIAL_PASSED)
			*seconds = passes++ ? fmin(*seconds, fg_process_clock() - start)
					    : fg_process_clock() - start;
		else if (fg_process_clock() - start >= (double)limited.timeout)
			break;
	}
	audit->launcher = given;
	return passes || fg_audit_out_of_time(audit);
}

static bool passes_under_libfaketime(struct fg_audit *audit, struct search *search)
{
	struct fg_audit_condition ordinary = fg_clock_cases_control(audit->now);
	struct fg_faketime_monitor monitor;
	struct fg_buf unaffected = { 0 };

	fg_faketime_monitor_start(&monitor);
	bool passes = warm_up(audit, &ordinary, &search->seconds);

	fg_faketime_monitor_stop(&monitor, &unaffected);
	if (!unaffected.length)
		fg_under_ignores_clock(audit->launcher, &unaffected);
	if (unaffected.length)
		fg_buf_addf(
			&search->limitation,
			"It runs %s, a static or Go program, which ignores libfaketime. Give the code a clock that the test can set.",
			unaffected.data);
	else if (!passes)
		fg_buf_addf(
			&search->limitation,
			"It does not pass under libfaketime even %s, so the clock was not moved. Give the code a clock that the test can set.",
			ordinary.name);
	fg_buf_release(&unaffected);
	fg_audit_condition_release(&ordinary);
	return passes;
}

static bool can_move(struct fg_audit *audit, struct search *search)
{
	if (!audit->libfaketime)
		fg_buf_adds(
			&search->limitation,
			"Moving the clock takes libfaketime, on Linux: install it, or give its path with --libfaketime.");
	else if (!fg_faketime_works(audit->libfaketime))
		fg_buf_addf(
			&search->limitation,
			"%s did not move the clock of date(1); give a working one with --libfaketime.",
			audit->libfaketime);
	else
		return passes_under_libfaketime(audit, search);
	return false;
}

static void try_each_case(struct fg_audit *audit, struct search *search)
{
	for (; search->tried_count < search->cases.count && !fg_audit_out_of_time(audit);
	     search->tried_count++) {
		struct fg_clock_case *tried = &search->cases.items[search->tried_count];

		tried->suspect = fg_audit_run(audit, &tried->with) == FG_TRIAL_FAILED;
		fg_tally_add(&search->tally, tried->with.tally);
		/* The rest are not needed once a steady test has failed twice at a fixed time. */
		if (tried->suspect && !tried->lead && !audit->plain.failures &&
		    fg_audit_run(audit, &tried->with) == FG_TRIAL_FAILED) {
			search->tried_count++;
			return;
		}
	}
}

/* A test that fails across the end of a year may fail across any midnight, so that is tried too. */
static void generalise(struct search *search, fg_time now)
{
	size_t crossings = 0, count = search->cases.count;
	int64_t *leads = fg_alloc(count + 1, sizeof(*leads));

	for (size_t i = 0; i < count; i++)
		if (search->cases.items[i].suspect && search->cases.items[i].lead)
			leads[crossings++] = search->cases.items[i].lead;
	if (crossings) {
		fg_clock_cases_add_midnight(&search->cases, now, leads[crossings / 2]);
		search->cases.items[count].suspect = true;
		search->tried_count += search->tried_count == count;
		search->generalised = search->tried_count > count;
	}
	free(leads);
}

/* Runs a suspect afresh, stopping at its second pass. */
static void recheck(struct fg_audit *audit, struct fg_audit_condition *with)
{
	with->tally = (struct fg_tally){ 0 };
	for (int i = 0; i < RECHECK_RUNS && with->tally.executions - with->tally.failures < 2 &&
			!fg_audit_out_of_time(audit);
	     i++)
		fg_audit_run(audit, with);
}

/*
 * The suspect that fails most on fresh runs. Crossings are taken last first, since the last is the
 * plain midnight that generalise() added.
 */
static struct fg_clock_case *likeliest(struct fg_audit *audit, struct search *search)
{
	struct fg_clock_case *best = NULL;
	size_t count = search->cases.count, first_crossing = 0;
	int rechecked = 0;

	while (first_crossing < count && !search->cases.items[first_crossing].lead)
		first_crossing++;
	for (size_t i = 0; i < count && rechecked < MAX_SUSPECTS; i++) {
		struct fg_clock_case *tried =
			&search->cases
				 .items[i < first_crossing ? i : count - 1 - (i - first_crossing)];

		if (!tried->suspect)
			continue;
		rechecked++;
		recheck(audit, &tried->with);
		tried->suspect = tried->with.tally.failures > 0;
		if (tried->suspect &&
		    (!best || tried->with.tally.failures > best->with.tally.failures))
			best = tried;
		if (tried->with.tally.failures == RECHECK_RUNS)
			break;
	}
	return best;
}

static void confirm(struct fg_audit *audit, struct search *search, struct fg_axis_finding *finding)
{
	generalise(search, audit->now);
	for (int i = 0; i < FG_AUDIT_MAX_COMPARISONS; i++) {
		struct fg_clock_case *tried = likeliest(audit, search);

		if (!tried)
			return;
		tried->suspect = false;
		if (fg_audit_compare(audit, &tried->with, &tried->without, finding)) {
			fg_axis_finding_set_cause(finding, audit, &tried->with);
			return;
		}
		if (tried->lead && tried->with.tally.failures && !tried->without.tally.failures) {
			fg_axis_finding_set(
				finding, finding->result,
				"%s Start-up times blur a crossing: try an idle machine.",
				finding->why);
			return;
		}
	}
}

/* A test that always fails here may pass in another zone, which then is the control. */
static void confirm_own_zone(struct fg_audit *audit, struct search *search,
			     struct fg_axis_finding *finding)
{
	for (size_t i = 0; i < search->cases.count && !fg_audit_out_of_time(audit); i++) {
		struct fg_clock_case *tried = &search->cases.items[i];

		if (tried->without.variation.zone || !tried->with.variation.zone ||
		    fg_audit_run(audit, &tried->with) != FG_TRIAL_PASSED)
			continue;
		if (fg_audit_run(audit, &tried->without) == FG_TRIAL_FAILED &&
		    fg_audit_compare(audit, &tried->without, &tried->with, finding))
			fg_axis_finding_set_cause(finding, audit, &tried->without);
		break;
	}
	for (size_t i = 0; i < search->cases.count; i++)
		search->cases.items[i].with.tally = (struct fg_tally){ 0 };
}

static void conclude(const struct fg_audit *audit, const struct search *search,
		     struct fg_axis_finding *finding)
{
	long made = search->tally.executions, failed = search->tally.failures;
	long tried = (long)search->tried_count - search->generalised;
	bool compared = finding->why != NULL;

	if (!compared) {
		finding->with = search->tally;
		finding->without = audit->plain;
		finding->condition = fg_strdup("with another clock or zone for each");
	}
	if (finding->result == FG_AXIS_UNCLEAR && !search->limitation.length)
		return;
	if (search->limitation.length)
		fg_axis_finding_set(finding, FG_AXIS_NOT_TRIED,
				    "%s What could be tried failed %ld of %ld runs.",
				    search->limitation.data, failed, made);
	else if (search->tried_count < search->cases.count && fg_audit_out_of_time(audit))
		fg_axis_finding_set(
			finding, made ? FG_AXIS_UNCLEAR : FG_AXIS_NOT_TRIED,
			"Its time ran out after %ld of %zu clocks; raise --audit-budget.", made,
			search->cases.count);
	else if (made < tried)
		fg_axis_finding_set(finding, FG_AXIS_UNCLEAR,
				    "With %ld of %ld clocks it was skipped or could not be run.",
				    tried - made, tried);
	else if (!failed)
		fg_axis_finding_set(finding, FG_AXIS_CLEAN,
				    "It passed at each of %ld times and zones.", made);
	else if (!compared)
		fg_axis_finding_set(
			finding,
			audit->plain.failures && !fg_audit_out_of_time(audit) ? FG_AXIS_CLEAN
									      : FG_AXIS_UNCLEAR,
			"It failed at %ld of %ld times and zones, but at none of them again.",
			failed, made);
}

static void examine(struct fg_audit *audit, struct fg_axis_finding *finding)
{
	struct search search = { .seconds = audit->seconds };
	bool moved = can_move(audit, &search);

	if (!search.limitation.length && !fg_calendar_has_zone(FG_CALENDAR_DST_ZONE))
		fg_buf_adds(&search.limitation,
			    "Other zones and daylight saving take tzdata: install it.");
	fg_clock_cases_list(&search.cases, audit, moved, search.seconds);
	if (!audit->passed_run.tail)
		confirm_own_zone(audit, &search, finding);
	while (finding->result != FG_AXIS_IMPLICATED && search.tried_count < search.cases.count &&
	       audit->comparisons < FG_AUDIT_MAX_COMPARISONS && !fg_audit_out_of_time(audit)) {
		try_each_case(audit, &search);
		confirm(audit, &search, finding);
	}
	if (finding->result != FG_AXIS_IMPLICATED)
		conclude(audit, &search, finding);
	for (size_t i = 0; i < search.cases.count; i++) {
		fg_audit_condition_release(&search.cases.items[i].with);
		fg_audit_condition_release(&search.cases.items[i].without);
	}
	free(search.cases.items);
	fg_buf_release(&search.limitation);
}

const struct fg_axis fg_axis_clocks = {
	"clocks",
	"Pass the time into the code, or freeze it in the test, and read it once. Name the zone, do date arithmetic with a calendar library, and measure durations on a monotonic clock.",
	examine,
};
