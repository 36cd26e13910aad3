#include "audit/axes/clock_cases.h"

#include "condition/calendar.h"

#include <math.h>

/* At this time in UTC, the furthest zones are in the day before and the day after. */
enum { HOUR = 3600, MIDDAY = 10 * HOUR + HOUR / 2, DAY = 24 * HOUR, JUST_BEFORE = -1 };

static const char *const zones[] = { "UTC", FG_CALENDAR_DST_ZONE, "Pacific/Pago_Pago",
				     "Asia/Kathmandu", "Pacific/Kiritimati" };

static const struct {
	const char *name;
	enum fg_calendar_event event;
	long offset;
} fixed_times[] = {
	{ "on a Saturday", FG_CALENDAR_ORDINARY_DAY, 3L * DAY + MIDDAY },
	{ "on a Sunday", FG_CALENDAR_ORDINARY_DAY, 4L * DAY + MIDDAY },
	{ "just before midnight", FG_CALENDAR_ORDINARY_DAY, JUST_BEFORE },
	{ "just after midnight", FG_CALENDAR_ORDINARY_DAY, 0 },
	{ "at the end of a month", FG_CALENDAR_MONTH_END, JUST_BEFORE },
	{ "at the start of a month", FG_CALENDAR_MONTH_END, 0 },
	{ "at the end of a year", FG_CALENDAR_YEAR_END, JUST_BEFORE },
	{ "at the start of a year", FG_CALENDAR_YEAR_END, 0 },
	{ "on a leap day", FG_CALENDAR_LEAP_DAY_END, MIDDAY - DAY },
	{ "before the clocks go forward", FG_CALENDAR_DST_START, JUST_BEFORE },
	{ "after the clocks go forward", FG_CALENDAR_DST_START, 0 },
	{ "before the clocks go back", FG_CALENDAR_DST_END, JUST_BEFORE },
	{ "in the hour that the clocks repeat", FG_CALENDAR_DST_END, 0 },
};

static const char *const boundaries[FG_CALENDAR_EVENTS] = {
	"midnight",
	"the end of a month",
	"the end of a year",
	"the end of a leap day",
	"the clocks going forward",
	"the clocks going back",
};

/* Takes ownership of `name`. */
static struct fg_audit_condition timed(char *name, int64_t clock, const char *zone)
{
	return (struct fg_audit_condition){ .name = name,
					    .variation = { .clock = clock, .zone = zone } };
}

static struct fg_audit_condition ordinary(fg_time day, const char *zone)
{
	return timed(fg_format("on an ordinary day (%s)", fg_date_text(day).text),
		     (day + MIDDAY) * 1000, zone);
}

struct fg_audit_condition fg_clock_cases_control(fg_time now)
{
	return ordinary(fg_calendar_nearest(FG_CALENDAR_ORDINARY_DAY, now), NULL);
}

static void add(fg_clock_cases *cases, fg_time now, char *name, enum fg_calendar_event event,
		int64_t offset)
{
	const char *zone = event >= FG_CALENDAR_DST_START ? FG_CALENDAR_DST_ZONE : "UTC";
	fg_time time = fg_calendar_nearest(event, now);
	fg_time day = event == FG_CALENDAR_ORDINARY_DAY
			      ? time
			      : fg_calendar_ordinary_day_beyond(time, now);

	FG_PUSH(*cases, (struct fg_clock_case){ .with = timed(name, time * 1000 + offset, zone),
						.without = ordinary(day, zone) });
}

static void add_crossing(fg_clock_cases *cases, fg_time now, enum fg_calendar_event event,
			 int64_t lead)
{
	add(cases, now,
	    fg_format("across %s, starting %.3f s before", boundaries[event], (double)lead / 1000),
	    event, -lead);
	cases->items[cases->count - 1].lead = lead;
}

void fg_clock_cases_add_midnight(fg_clock_cases *cases, fg_time now, int64_t lead)
{
	add_crossing(cases, now, FG_CALENDAR_ORDINARY_DAY, lead);
}

static void add_zones(fg_clock_cases *cases, fg_time now, bool moved)
{
	int64_t clock =
		moved ? (fg_calendar_nearest(FG_CALENDAR_ORDINARY_DAY, now) + MIDDAY) * 1000 : 0;

	for (size_t i = 0; i < FG_LENGTH(zones); i++)
		if (fg_calendar_has_zone(zones[i]))
			FG_PUSH(*cases,
				(struct fg_clock_case){
					.with = timed(fg_format("in the zone %s", zones[i]), clock,
						      zones[i]),
					.without = timed(fg_strdup("in this machine's zone"), clock,
							 NULL) });
}

/*
 * We cannot know when in its run the test reads the clock, so the boundary is put at even steps
 * through the run.
 */
static void add_crossings(fg_clock_cases *cases, fg_time now, long steps, double seconds,
			  int events)
{
	for (long step = 0; step < steps; step++)
		add_crossing(cases, now, step % (FG_CALENDAR_LEAP_DAY_END + 1),
			     (int64_t)ceil(1000 * seconds * ((double)step + 0.5) / (double)steps));
	for (int event = FG_CALENDAR_DST_START; event < events; event++)
		for (int part = 2; part <= 4; part++)
			add_crossing(cases, now, event, (int64_t)ceil(1000 * seconds * part / 5));
}

void fg_clock_cases_list(fg_clock_cases *cases, const struct fg_audit *audit, bool moved,
			 double seconds)
{
	int events = fg_calendar_nearest(FG_CALENDAR_DST_END, audit->now) == FG_NO_TIME
			     ? FG_CALENDAR_DST_START
			     : FG_CALENDAR_EVENTS;
	long margin = (long)ceil(3 * seconds) + 2;

	add_zones(cases, audit->now, moved);
	if (!moved)
		return;
	for (size_t i = 0; i < FG_LENGTH(fixed_times); i++)
		if ((int)fixed_times[i].event < events)
			add(cases, audit->now, fg_strdup(fixed_times[i].name), fixed_times[i].event,
			    1000 * (int64_t)(fixed_times[i].offset == JUST_BEFORE
						     ? -margin
						     : fixed_times[i].offset));
	if (audit->plain.failures)
		FG_PUSH(*cases, (struct fg_clock_case){
					.with = timed(fg_strdup("at the time of this audit"),
						      audit->now * 1000, NULL),
					.without = fg_clock_cases_control(audit->now) });
	add_crossings(cases, audit->now, audit->runs, seconds, events);
}
