#include "base/timestamp.h"

#include "base/diag.h"
#include "base/text.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>

#define THIN_SPACE "\xe2\x80\xaf" /* what browsers and macOS put before AM and PM */

static const char unreadable[] = "expected a time such as 2026-06-01T08:00:00Z";
static const char ambiguous[] = "day and month could be either way round; write it as YYYY-MM-DD";
const char fg_unknown_zone[] =
	"the zone's name is unknown, or stands for several zones; write an offset such as +05:30";
static const char serial[] =
	"this looks like a spreadsheet's day number; format the column as YYYY-MM-DD hh:mm:ss";

/* The years 1000 to 9999, which can be written and read again. */
#define EARLIEST ((fg_time)-30610224000)
#define LATEST ((fg_time)253402300799)

/* A clock that was never set starts in 1970, or in 1980 if it came through a zip file. */
#define FIRST_CREDIBLE ((fg_time)631152000) /* 1990 */

/* A local time that is read as UTC is up to 14 hours ahead. Two more allow for a drifting clock. */
#define CLOCK_LEEWAY ((fg_time)16 * 3600)

enum { ZONE_SIZE = sizeof("GMT+05:30") };

/* Tried in order. strptime() takes names in full or short, and we never leave the C locale. */
static const char *const dates[] = {
	"%Y-%m-%d", "%Y/%m/%d",	     "%Y.%m.%d",     "%d.%m.%Y",    "%d %b %Y",
	"%d-%b-%Y", "%d/%b/%Y",	     "%a, %d %b %Y", "%a %d %b %Y", "%b %d, %Y",
	"%b %d %Y", "%a, %b %d, %Y", "%d. %b %Y",    "%a %b %d %Y",
};
static const char *const clocks[] = {
	"%I:%M:%S %p", "%I:%M %p", "%I:%M:%S" THIN_SPACE "%p", "%I:%M" THIN_SPACE "%p", "%H:%M:%S",
	"%H:%M",       "%H-%M-%S"
};

static const char *match(const char *text, const char *format, struct tm *out)
{
	struct tm parsed = *out;
	const char *rest = strptime(text, format, &parsed);

	/* %Y would take the "26" of a short year for the year 26. */
	if (!rest || (strstr(format, "%Y") && parsed.tm_year < -900))
		return NULL;
	*out = parsed;
	return rest;
}

/* 31/12/2026 and 12/31/2026 are clear; 01/02/2026 is not. */
static const char *match_either_order(const char *text, struct tm *out, const char **problem)
{
	static const char *const orders[][2] = { { "%d/%m/%Y", "%m/%d/%Y" },
						 { "%d-%m-%Y", "%m-%d-%Y" } };

	for (size_t i = 0; i < FG_LENGTH(orders); i++) {
		struct tm day_first = { 0 }, month_first = { 0 };
		const char *a = match(text, orders[i][0], &day_first);
		const char *b = match(text, orders[i][1], &month_first);

		if (a && b && day_first.tm_mon != month_first.tm_mon) {
			*problem = ambiguous;
			return NULL;
		}
		if (a || b) {
			*out = a ? day_first : month_first;
			return a ? a : b;
		}
	}
	return NULL;
}

static const char *match_date(const char *text, struct tm *out, const char **problem)
{
	const char *rest = NULL;

	if (strspn(text, "0123456789") == 8)
		return match(text, "%Y%m%d", out);
	for (size_t i = 0; i < FG_LENGTH(dates) && !rest; i++)
		rest = match(text, dates[i], out);
	return rest ? rest : match_either_order(text, out, problem);
}

static const char *match_clock(const char *text, struct tm *out)
{
	const char *rest = strspn(text, "0123456789") == 6 ? match(text, "%H%M%S", out) : NULL;

	for (size_t i = 0; i < FG_LENGTH(clocks) && !rest; i++)
		rest = match(text, clocks[i], out);
	if (rest && (*rest == '.' || *rest == ',') && isdigit((unsigned char)rest[1]))
		rest += 1 + strspn(rest + 1, "0123456789");
	return rest;
}

/*
 * The offset of the zone with a name of that length. CST and IST are missing, since each is in wide
 * use for several zones. The North American names are those of RFC 5322.
 */
static bool find_zone(const char *name, size_t length, long *offset)
{
	static const struct {
		const char *name;
		int minutes;
	} zones[] = {
		{ "UTC", 0 },	  { "GMT", 0 },	   { "UT", 0 },	    { "Z", 0 },
		{ "WET", 0 },	  { "WEST", 60 },  { "BST", 60 },   { "CET", 60 },
		{ "CEST", 120 },  { "MEZ", 60 },   { "MESZ", 120 }, { "EET", 120 },
		{ "EEST", 180 },  { "MSK", 180 },  { "TRT", 180 },  { "IDT", 180 },
		{ "WAT", 60 },	  { "CAT", 120 },  { "SAST", 120 }, { "EAT", 180 },
		{ "PKT", 300 },	  { "ICT", 420 },  { "WIB", 420 },  { "HKT", 480 },
		{ "SGT", 480 },	  { "JST", 540 },  { "KST", 540 },  { "AWST", 480 },
		{ "ACST", 570 },  { "ACDT", 630 }, { "AEST", 600 }, { "AEDT", 660 },
		{ "NZST", 720 },  { "NZDT", 780 }, { "BRT", -180 }, { "ART", -180 },
		{ "EDT", -240 },  { "EST", -300 }, { "CDT", -300 }, { "MDT", -360 },
		{ "MST", -420 },  { "PDT", -420 }, { "PST", -480 }, { "AKDT", -480 },
		{ "AKST", -540 }, { "HST", -600 },
	};

	for (size_t i = 0; i < FG_LENGTH(zones); i++)
		if (strlen(zones[i].name) == length && !strncasecmp(zones[i].name, name, length)) {
			*offset = 60L * zones[i].minutes;
			return true;
		}
	return false;
}

/* Of a word that could name a zone, or 0. */
static size_t zone_name_length(const char *text)
{
	size_t length = 0;

	while (isalpha((unsigned char)text[length]))
		length++;
	return length <= 5 && (length >= 3 || find_zone(text, length, &(long){ 0 })) ? length : 0;
}

/* A name, +02, +0200, +02:00, GMT+2 or nothing. Returns NULL, or the problem. */
static const char *match_zone(const char *text, long *offset)
{
	struct tm zone = { 0 };

	*offset = 0;
	text += strspn(text, " ");
	size_t length = zone_name_length(text);

	if (!text[length])
		return !length || find_zone(text, length, offset) ? NULL : fg_unknown_zone;
	if (!strncasecmp(text, "UTC", 3) || !strncasecmp(text, "GMT", 3))
		text += 3;
	if (!strcasecmp(text, "Z") || FG_EQUALS_ANY(text, "Z[UTC]", "Z[GMT]", "Z[Etc/UTC]"))
		return NULL;
	if (*text != '+' && *text != '-')
		return unreadable;
	const char *rest = match(text + 1, "%H", &zone);

	if (rest && *rest && *rest != ' ')
		rest = match(rest + (*rest == ':'), "%M", &zone);
	if (!rest)
		return unreadable;
	*offset = (*text == '-' ? -60L : 60L) * (zone.tm_hour * 60 + zone.tm_min);
	/* Go, JavaScript and Java each add the zone's name to its offset, in a way of their own. */
	bool named = (*rest == ' ' && !rest[1 + zone_name_length(rest + 1)]) ||
		     (fg_starts_with(rest, " (") && fg_ends_with(rest, ")")) ||
		     (*rest == '[' && fg_ends_with(rest, "]"));

	return !*rest || named ? NULL : unreadable;
}

/* Seconds or milliseconds since 1970. Shorter numbers are more likely years or serial dates. */
static bool match_epoch(const char *text, fg_time *time)
{
	size_t digits = strspn(text, "0123456789");
	const char *rest = text + digits;

	if (*rest == '.')
		rest += 1 + strspn(rest + 1, "0123456789");
	if (*rest || (digits != 10 && digits != 13))
		return false;
	*time = strtoll(text, NULL, 10) / (digits == 13 ? 1000 : 1);
	return true;
}

/* date(1) and Java put the zone before the year. Returns it in `zone`, or NULL for another form. */
static const char *match_zone_before_year(const char *text, struct tm *out, char zone[ZONE_SIZE])
{
	struct tm parts = { 0 };
	const char *name = match(text, "%a %b %d %H:%M:%S ", &parts);
	size_t length = name ? strcspn(name, " ") : ZONE_SIZE;
	const char *rest = length < ZONE_SIZE ? match(name + length, " %Y", &parts) : NULL;

	if (!rest || *rest)
		return NULL;
	*out = parts;
	snprintf(zone, ZONE_SIZE, "%.*s", (int)length, name);
	return zone;
}

/* Returns the rest, which may be a zone. git log puts the year after the clock. */
static const char *match_moment(const char *text, struct tm *out, const char **problem)
{
	const char *rest = match(text, "%a %b %d %H:%M:%S %Y", out);

	if (rest)
		return rest;
	rest = match_date(text, out, problem);
	if (!rest)
		return NULL;
	const char *clock = rest + (fg_starts_with(rest, " at ") ? 4 : strspn(rest, "Tt_, "));

	return clock != rest && isdigit((unsigned char)*clock) ? match_clock(clock, out) : rest;
}

/* The form that we write, which is nearly all that we read. Any doubtful value is left alone. */
static bool match_own_form(const char *text, fg_time *time)
{
	static const char form[] = "0000-00-00T00:00:00Z";
	enum { YEAR, MONTH, DAY, HOUR, MINUTE, SECOND, FIELDS };
	int fields[FIELDS] = { 0 }, field = 0;

	for (size_t i = 0; i < sizeof(form); i++) {
		if (form[i] == '0' ? !isdigit((unsigned char)text[i]) : text[i] != form[i])
			return false;
		if (form[i] == '0')
			fields[field] = fields[field] * 10 + text[i] - '0';
		else
			field++;
	}
	struct tm parts = { .tm_year = fields[YEAR] - 1900,
			    .tm_mon = fields[MONTH] - 1,
			    .tm_mday = fields[DAY],
			    .tm_hour = fields[HOUR],
			    .tm_min = fields[MINUTE],
			    .tm_sec = fields[SECOND] };
	fg_time found = timegm(&parts);

	/* timegm() carries a value that is too large over into the next field. */
	if (found < EARLIEST || parts.tm_mon != fields[MONTH] - 1 || parts.tm_mday != fields[DAY] ||
	    parts.tm_hour != fields[HOUR] || parts.tm_min != fields[MINUTE])
		return false;
	*time = found;
	return true;
}

const char *fg_parse_time(const char *text, fg_time *time)
{
	const char *problem = unreadable;
	struct tm parts = { 0 };
	char zone[ZONE_SIZE];
	long offset;

	if (match_own_form(text, time) || match_epoch(text, time))
		return NULL;
	if (strspn(text, "0123456789") == 5 && strchr(".,", text[5]))
		return serial;
	const char *rest = match_zone_before_year(text, &parts, zone);

	if (!rest && !(rest = match_moment(text, &parts, &problem)))
		return problem;
	problem = match_zone(rest, &offset);
	if (problem == unreadable)
		return problem;
	int day = parts.tm_mday;

	parts.tm_sec = FG_MIN(parts.tm_sec, 59); /* a leap second */
	*time = timegm(&parts) - offset;
	if (*time < EARLIEST || *time > LATEST)
		return unreadable;
	return parts.tm_mday == day ? problem : "that month has no such day";
}

static struct fg_time_text format_time(fg_time time, bool with_clock)
{
	struct fg_time_text out = { "" };
	time_t seconds = (time_t)time;
	struct tm parts;

	if (time != FG_NO_TIME && gmtime_r(&seconds, &parts))
		strftime(out.text, sizeof(out.text), with_clock ? "%Y-%m-%dT%H:%M:%SZ" : "%Y-%m-%d",
			 &parts);
	return out;
}

struct fg_time_text fg_time_text(fg_time time)
{
	return format_time(time, true);
}

struct fg_time_text fg_date_text(fg_time time)
{
	return format_time(time, false);
}

fg_time fg_time_now(void)
{
	static fg_time now = FG_NO_TIME;

	if (now != FG_NO_TIME)
		return now;
	const char *given = getenv("FLAKEGUARD_NOW");

	if (!given || !*given)
		return now = time(NULL);
	const char *problem = fg_parse_time(given, &now);

	if (problem)
		fg_die("bad value '%.80s' in FLAKEGUARD_NOW: %s", given, problem);
	return now;
}

bool fg_time_is_wrong(fg_time time)
{
	if (time < FIRST_CREDIBLE)
		return time != FG_NO_TIME;
	/* To a machine whose own clock was never set, all of history would lie in the future. */
	return fg_time_now() >= FIRST_CREDIBLE && time > fg_time_now() + CLOCK_LEEWAY;
}

bool fg_time_is_wrong_as_of(fg_time time, fg_time as_of)
{
	return fg_time_is_wrong(time) && (time < FIRST_CREDIBLE || time > as_of);
}

void fg_wrong_times_add(struct fg_wrong_times *wrong, long count, fg_time time, const char *run)
{
	if (!wrong->count) {
		wrong->time = time;
		snprintf(wrong->run, sizeof(wrong->run), "%.*s",
			 (int)fg_utf8_clip(run, strlen(run), sizeof(wrong->run) - 1), run);
	}
	wrong->count += count;
}

void fg_wrong_times_warn(const struct fg_wrong_times *wrong, const char *noun)
{
	if (wrong->count)
		fg_warn("warning: set aside %ld %s%s dated by a wrong clock: %s%s is dated %s, %s; "
			"check the clock of the machine that ran it, and of this one",
			wrong->count, noun, fg_plural(wrong->count), *wrong->run ? "run " : "one",
			wrong->run, fg_time_text(wrong->time).text,
			wrong->time < FIRST_CREDIBLE ? "before 1990" : "in the future");
}
