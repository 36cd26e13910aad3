/* Times, as whole seconds since 1970 in UTC. Nothing here reads the local zone. */
#ifndef FG_BASE_TIMESTAMP_H
#define FG_BASE_TIMESTAMP_H

#include <stdbool.h>
#include <stdint.h>

typedef int64_t fg_time;

#define FG_NO_TIME INT64_MIN /* earlier than every real time */
#define FG_DAY ((fg_time)86400)

/*
 * Reads ISO 8601 and the other spellings in flakeguard-observations(5); a time with no zone is UTC.
 * Returns NULL, or what is wrong and how to mend it, as the end of a sentence.
 */
const char *fg_parse_time(const char *text, fg_time *time);

/* The problem of a zone's name such as CST or IST. `time` is then set as if it had no zone. */
extern const char fg_unknown_zone[];

/* "2026-06-01T08:00:00Z" and "2026-06-01"; both are "" for FG_NO_TIME. */
struct fg_time_text {
	char text[32];
};
struct fg_time_text fg_time_text(fg_time time);
struct fg_time_text fg_date_text(fg_time time);

/*
 * The time at which this was first called. $FLAKEGUARD_NOW stands in for the clock, so that a test
 * or the replay of a sweep gives the same answer on any day. Call it before starting threads.
 */
fg_time fg_time_now(void);

/*
 * Whether no working clock can have given this time: it is before 1990, or further past
 * fg_time_now() than a missing zone and some skew explain. False for FG_NO_TIME.
 */
bool fg_time_is_wrong(fg_time time);

/* The same, except that if `as_of` is in the future, the times up to it are accepted. */
bool fg_time_is_wrong_as_of(fg_time time, fg_time as_of);

/* Counts what was ignored for a wrong time, and keeps the first to warn of. Zero it to start. */
struct fg_wrong_times {
	long count;
	fg_time time;
	char run[64];
};

void fg_wrong_times_add(struct fg_wrong_times *wrong, long count, fg_time time, const char *run);

/* One warning for all of them, if there are any. `noun` is singular, such as "result". */
void fg_wrong_times_warn(const struct fg_wrong_times *wrong, const char *noun);

#endif
