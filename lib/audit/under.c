#include "audit/under.h"

#include "audit/calendar.h"
#include "base/number.h"
#include "base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *value_of(const char *text, const char *name)
{
	return fg_starts_with(text, name) ? text + strlen(name) : NULL;
}

static bool parse_up_to(const char *text, long most, long *count)
{
	return fg_parse_count(text, count) && *count >= 1 && *count <= most;
}

static const char *parse_clock(const char *text, int64_t *clock)
{
	const char *colon = strchr(text, ':'), *fraction = colon ? strchr(colon, '.') : NULL;
	fg_time time;

	if (fg_parse_time(text, &time) || time <= 0)
		return "a time after 1970, such as 2026-12-31T23:59:59.500Z";
	*clock = time * 1000 + (fraction ? lround(strtod(fraction, NULL) * 1000) : 0);
	return NULL;
}

const char *fg_under_parse(struct fg_under *under, const char *text)
{
	const char *seed = value_of(text, "seed="), *clock = value_of(text, "clock=");
	const char *zone = value_of(text, "zone="), *load = value_of(text, "load=");
	const char *copies = value_of(text, "copies=");

	if (seed)
		return parse_up_to(seed, INT32_MAX, &under->seed) ? NULL
								  : "a seed from 1 to 2147483647";
	if (clock)
		return parse_clock(clock, &under->clock);
	if (load)
		return parse_up_to(load, FG_MOST_LOAD, &under->load) ? NULL : "a load from 1 to 16";
	if (copies)
		return parse_up_to(copies, FG_MOST_COPIES, &under->copies) ? NULL
									   : "from 1 to 16 copies";
	if (zone) {
		under->zone = zone;
		return fg_zone_is_known(zone) ? NULL
					      : "a zone that tzdata has here, such as Asia/Tokyo";
	}
	if (!fg_equal(text, "network=loopback"))
		return "seed=N, clock=TIME, zone=NAME, network=loopback, load=N or copies=N";
	under->network = FG_NETWORK_LOOPBACK;
	return NULL;
}

void fg_under_add_flags(struct fg_buf *out, const struct fg_under *under)
{
	if (under->seed)
		fg_buf_addf(out, " --under seed=%ld", under->seed);
	if (under->clock)
		fg_buf_addf(out, " --under clock=%.19s.%03dZ",
			    fg_time_text(under->clock / 1000).text, (int)(under->clock % 1000));
	if (under->zone) {
		fg_buf_adds(out, " --under zone=");
		fg_buf_add_shell_word(out, under->zone);
	}
	if (under->network == FG_NETWORK_LOOPBACK)
		fg_buf_adds(out, " --under network=loopback");
	if (under->load)
		fg_buf_addf(out, " --under load=%ld", under->load);
	if (under->copies)
		fg_buf_addf(out, " --under copies=%ld", under->copies);
}
