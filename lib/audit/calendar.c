#include "audit/calendar.h"

#include "io/files.h"

#include <stdlib.h>
#include <time.h>

enum { HOUR = 3600, WEDNESDAY = 3, MARCH = 2, MOST_DAYS = 8 * 366 };

static struct tm in_utc(fg_time time)
{
	time_t seconds = (time_t)time;
	struct tm parts = { 0 };

	gmtime_r(&seconds, &parts);
	return parts;
}

static bool is_summer(fg_time time)
{
	time_t seconds = (time_t)time;
	struct tm parts = { 0 };

	localtime_r(&seconds, &parts);
	return parts.tm_isdst > 0;
}

static bool starts(enum fg_moment moment, fg_time day)
{
	struct tm today = in_utc(day), eve = in_utc(day - 1);

	switch (moment) {
	case FG_ORDINARY_DAY:
		return today.tm_wday == WEDNESDAY && today.tm_mday >= 13 && today.tm_mday <= 22 &&
		       today.tm_mon != MARCH;
	case FG_MONTH_END:
		return eve.tm_mday == 31 && in_utc(day + 30 * FG_DAY).tm_mday != 31;
	case FG_YEAR_END:
		return today.tm_yday == 0;
	case FG_LEAP_DAY_END:
		return eve.tm_mon == 1 && eve.tm_mday == 29;
	default:
		return is_summer(day) != is_summer(day + FG_DAY) &&
		       is_summer(day) == (moment == FG_CLOCKS_BACK);
	}
}

static fg_time nearest(enum fg_moment moment, fg_time now)
{
	for (long i = 0; i < 2L * MOST_DAYS; i++) {
		fg_time day = now - now % FG_DAY + (i % 2 ? (i + 1) / 2 : -i / 2) * FG_DAY,
			time = day;

		if (!starts(moment, day))
			continue;
		while (moment >= FG_CLOCKS_FORWARD && is_summer(time) == is_summer(day))
			time += HOUR;
		return time;
	}
	return FG_NO_TIME;
}

/* C has only one way to ask about a zone, and tests must not inherit it. */
static void set_zone(const char *zone)
{
	if (zone)
		setenv("TZ", zone, 1);
	else
		unsetenv("TZ");
	tzset();
}

fg_time fg_nearest_moment(enum fg_moment moment, fg_time now)
{
	const char *given = getenv("TZ");
	char *ours = given ? fg_strdup(given) : NULL;

	set_zone(FG_DAYLIGHT_ZONE);
	fg_time time = nearest(moment, now);

	set_zone(ours);
	free(ours);
	return time;
}

fg_time fg_ordinary_day_beyond(fg_time time, fg_time now)
{
	fg_time step = time < now ? -FG_DAY : FG_DAY, day = time - time % FG_DAY + step;

	while (!starts(FG_ORDINARY_DAY, day))
		day += step;
	return day;
}

bool fg_zone_is_known(const char *zone)
{
	const char *folder = getenv("TZDIR");
	char *path = fg_format("%s/%s", folder && *folder ? folder : "/usr/share/zoneinfo", zone);
	bool known = fg_equal(zone, "UTC") || (fg_exists(path) && !fg_is_folder(path));

	free(path);
	return known;
}
