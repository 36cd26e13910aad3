#include "audit/clock_scenes.h"

#include "audit/calendar.h"

#include <math.h>

/* At this time in UTC, the furthest zones are in the day before and the day after. */
enum { HOUR = 3600, MIDDAY = 10 * HOUR + HOUR / 2, DAY = 24 * HOUR, JUST_BEFORE = -1 };

static const char *const zones[] = { "UTC", FG_DAYLIGHT_ZONE, "Pacific/Pago_Pago", "Asia/Kathmandu",
				     "Pacific/Kiritimati" };

static const struct {
	const char *name;
	enum fg_moment moment;
	long offset;
} stills[] = {
	{ "on a Saturday", FG_ORDINARY_DAY, 3L * DAY + MIDDAY },
	{ "on a Sunday", FG_ORDINARY_DAY, 4L * DAY + MIDDAY },
	{ "just before midnight", FG_ORDINARY_DAY, JUST_BEFORE },
	{ "just after midnight", FG_ORDINARY_DAY, 0 },
	{ "at the end of a month", FG_MONTH_END, JUST_BEFORE },
	{ "at the start of a month", FG_MONTH_END, 0 },
	{ "at the end of a year", FG_YEAR_END, JUST_BEFORE },
	{ "at the start of a year", FG_YEAR_END, 0 },
	{ "on a leap day", FG_LEAP_DAY_END, MIDDAY - DAY },
	{ "before the clocks go forward", FG_CLOCKS_FORWARD, JUST_BEFORE },
	{ "after the clocks go forward", FG_CLOCKS_FORWARD, 0 },
	{ "before the clocks go back", FG_CLOCKS_BACK, JUST_BEFORE },
	{ "in the hour that the clocks repeat", FG_CLOCKS_BACK, 0 },
};

static const char *const boundaries[FG_MOMENTS] = {
	"midnight",
	"the end of a month",
	"the end of a year",
	"the end of a leap day",
	"the clocks going forward",
	"the clocks going back",
};

/* Takes `name`. */
static struct fg_condition timed(char *name, int64_t clock, const char *zone)
{
	return (struct fg_condition){ .name = name, .under = { .clock = clock, .zone = zone } };
}

static struct fg_condition ordinary(fg_time day, const char *zone)
{
	return timed(fg_format("on an ordinary day (%s)", fg_date_text(day).text),
		     (day + MIDDAY) * 1000, zone);
}

struct fg_condition fg_ordinary_clock(fg_time now)
{
	return ordinary(fg_nearest_moment(FG_ORDINARY_DAY, now), NULL);
}

static void add(fg_clock_scenes *scenes, fg_time now, char *name, enum fg_moment moment,
		int64_t offset)
{
	const char *zone = moment >= FG_CLOCKS_FORWARD ? FG_DAYLIGHT_ZONE : "UTC";
	fg_time time = fg_nearest_moment(moment, now);
	fg_time day = moment == FG_ORDINARY_DAY ? time : fg_ordinary_day_beyond(time, now);

	FG_PUSH(*scenes, (struct fg_clock_scene){ .with = timed(name, time * 1000 + offset, zone),
						  .without = ordinary(day, zone) });
}

static void add_crossing(fg_clock_scenes *scenes, fg_time now, enum fg_moment moment, int64_t lead)
{
	add(scenes, now,
	    fg_format("across %s, starting %.3f s before", boundaries[moment], (double)lead / 1000),
	    moment, -lead);
	scenes->items[scenes->count - 1].lead = lead;
}

void fg_clock_scenes_add_midnight(fg_clock_scenes *scenes, fg_time now, int64_t lead)
{
	add_crossing(scenes, now, FG_ORDINARY_DAY, lead);
}

static void add_zones(fg_clock_scenes *scenes, fg_time now, bool moved)
{
	int64_t clock = moved ? (fg_nearest_moment(FG_ORDINARY_DAY, now) + MIDDAY) * 1000 : 0;

	for (size_t i = 0; i < FG_LENGTH(zones); i++)
		if (fg_zone_is_known(zones[i]))
			FG_PUSH(*scenes,
				(struct fg_clock_scene){
					.with = timed(fg_format("in the zone %s", zones[i]), clock,
						      zones[i]),
					.without = timed(fg_strdup("in this machine's zone"), clock,
							 NULL) });
}

/* Nobody knows when in its run the test reads the clock, so the boundary falls all over it. */
static void add_crossings(fg_clock_scenes *scenes, fg_time now, long steps, double seconds,
			  int moments)
{
	for (long step = 0; step < steps; step++)
		add_crossing(scenes, now, step % (FG_LEAP_DAY_END + 1),
			     (int64_t)ceil(1000 * seconds * ((double)step + 0.5) / (double)steps));
	for (int moment = FG_CLOCKS_FORWARD; moment < moments; moment++)
		for (int part = 2; part <= 4; part++)
			add_crossing(scenes, now, moment, (int64_t)ceil(1000 * seconds * part / 5));
}

void fg_clock_scenes_list(fg_clock_scenes *scenes, const struct fg_audit *audit, bool moved,
			  double seconds)
{
	int moments = fg_nearest_moment(FG_CLOCKS_BACK, audit->now) == FG_NO_TIME
			      ? FG_CLOCKS_FORWARD
			      : FG_MOMENTS;
	long margin = (long)ceil(3 * seconds) + 2;

	add_zones(scenes, audit->now, moved);
	if (!moved)
		return;
	for (size_t i = 0; i < FG_LENGTH(stills); i++)
		if ((int)stills[i].moment < moments)
			add(scenes, audit->now, fg_strdup(stills[i].name), stills[i].moment,
			    1000 * (int64_t)(stills[i].offset == JUST_BEFORE ? -margin
									     : stills[i].offset));
	if (audit->plain.failures)
		FG_PUSH(*scenes, (struct fg_clock_scene){
					 .with = timed(fg_strdup("at the time of this audit"),
						       audit->now * 1000, NULL),
					 .without = fg_ordinary_clock(audit->now) });
	add_crossings(scenes, audit->now, audit->runs, seconds, moments);
}
