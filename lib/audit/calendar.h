/* The moments at which code that handles dates tends to break, each as near to now as it can be. */
#ifndef FG_AUDIT_CALENDAR_H
#define FG_AUDIT_CALENDAR_H

#include "base/timestamp.h"

#include <stdbool.h>

#define FG_DAYLIGHT_ZONE "America/New_York"

/* Each is a midnight in UTC, but for the last two, which are changes in FG_DAYLIGHT_ZONE. */
enum fg_moment {
	FG_ORDINARY_DAY, /* the start of a Wednesday, well inside a month that has no change of
			    clocks */
	FG_MONTH_END,	 /* of a month of 31 days, before a shorter one */
	FG_YEAR_END,
	FG_LEAP_DAY_END,
	FG_CLOCKS_FORWARD,
	FG_CLOCKS_BACK,
	FG_MOMENTS
};

/* FG_NO_TIME for a change of clocks if there is no tzdata. */
fg_time fg_nearest_moment(enum fg_moment moment, fg_time now);

/*
 * The start of an ordinary day that is further from `now` than `time`, on the same side: what
 * distance alone breaks at `time`, such as a certificate, is broken then too.
 */
fg_time fg_ordinary_day_beyond(fg_time time, fg_time now);

bool fg_zone_is_known(const char *zone);

#endif
