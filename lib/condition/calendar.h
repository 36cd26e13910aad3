/*
 * Finds the dates on which code that handles time tends to break, such as the end of a month or the
 * start of daylight saving time (DST). The clocks axis of fg-audit runs a test at each.
 */
#ifndef FG_CONDITION_CALENDAR_H
#define FG_CONDITION_CALENDAR_H

#include "base/timestamp.h"

#include <stdbool.h>

#define FG_CALENDAR_DST_ZONE "America/New_York"

/* Each is a midnight in UTC, except that DST starts and ends in FG_CALENDAR_DST_ZONE. */
enum fg_calendar_event {
	FG_CALENDAR_ORDINARY_DAY, /* a Wednesday in mid-month, far from DST changes */
	FG_CALENDAR_MONTH_END,	  /* of a month of 31 days, before a shorter one */
	FG_CALENDAR_YEAR_END,
	FG_CALENDAR_LEAP_DAY_END,
	FG_CALENDAR_DST_START,
	FG_CALENDAR_DST_END,
	FG_CALENDAR_EVENTS
};

/* The occurrence nearest to `now`, before or after. FG_NO_TIME for DST if there is no tzdata. */
fg_time fg_calendar_nearest(enum fg_calendar_event event, fg_time now);

/*
 * The start of an ordinary day that is further from `now` than `time`, in the same direction. It is
 * the control for `time`: whatever breaks from the distance alone, such as an expired certificate,
 * breaks on both.
 */
fg_time fg_calendar_ordinary_day_beyond(fg_time time, fg_time now);

/* Whether this machine's tzdata has the zone. */
bool fg_calendar_has_zone(const char *zone);

#endif
