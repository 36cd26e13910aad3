#include "condition/calendar.h"

#include "io/files.h"

#include <stdlib.h>
#include <time.h>

enum { HOUR = 3600, WEDNESDAY = 3, MARCH = 2, MAX_DAYS = 8 * 366 };

static struct tm in_utc(fg_time time)
{
	time_t seconds = (time_t)time;
	struct tm parts = { 0 };

	gmtime_r(&seconds, &parts);
	return parts;
}

static bool is_dst(fg_time time)
{
	time_t seconds = (time_t)time;
	struct tm parts = { 0 };

	localtime_r(&seconds, &parts);
	return parts.tm_isdst > 0;
}

static bool starts(enum fg_calendar_event event, fg_time day)
{
	struct tm today = in_utc(day), eve = in_utc(day - 1);

	switch (event) {
	case FG_CALENDAR_ORDINARY_DAY:
		return today.tm_wday == WEDNESDAY && today.tm_mday >= 13 && today.tm_mday <= 22 &&
		       today.tm_mon != MARCH;
	case FG_CALENDAR_MONTH_END:
		return eve.tm_mday == 31 && in_utc(day + 30 * FG_DAY).tm_mday != 31;
	case FG_CALENDAR_YEAR_END:
		return today.tm_yday == 0;
	case FG_CALENDAR_LEAP_DAY_END:
		return eve.tm_mon == 1 && eve.tm_mday == 29;
	default:
		return is_dst(day) != is_dst(day + FG_DAY) &&
		       is_dst(day) == (event == FG_CALENDAR_DST_END);
	}
}

static fg_time nearest(enum fg_calendar_event event, fg_time now)
{
	for (long i = 0; i < 2L * MAX_DAYS; i++) {
		fg_time day = now - now % FG_DAY + (i % 2 ? (i + 1) / 2 : -i / 2) * FG_DAY,
			time = day;

		if (!starts(event, day))
			continue;
		while (event >= FG_CALENDAR_DST_START && is_dst(time) == is_dst(day))
			time += HOUR;
		return time;
	}
	return FG_NO_TIME;
}

/* TZ is C's only way to ask about another zone. It must be put back, or tests would inherit it. */
static void set_zone(const char *zone)
{
	if (zone)
		setenv("TZ", zone, 1);
	else
		unsetenv("TZ");
	tzset();
}

fg_time fg_calendar_nearest(enum fg_calendar_event event, fg_time now)
{
	const char *given = getenv("TZ");
	char *ours = given ? fg_strdup(given) : NULL;

	set_zone(FG_CALENDAR_DST_ZONE);
	fg_time time = nearest(event, now);

	set_zone(ours);
	free(ours);
	return time;
}

fg_time fg_calendar_ordinary_day_beyond(fg_time time, fg_time now)
{
	fg_time step = time < now ? -FG_DAY : FG_DAY, day = time - time % FG_DAY + step;

	while (!starts(FG_CALENDAR_ORDINARY_DAY, day))
		day += step;
	return day;
}

bool fg_calendar_has_zone(const char *zone)
{
	const char *folder = getenv("TZDIR");
	char *path = fg_format("%s/%s", folder && *folder ? folder : "/usr/share/zoneinfo", zone);
	bool known = fg_equal(zone, "UTC") || (fg_exists(path) && !fg_is_folder(path));

	free(path);
	return known;
}
