#include "audit/vary/variation.h"

#include "audit/vary/calendar.h"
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

const char *fg_variation_parse(struct fg_variation *variation, const char *text)
{
	const char *seed = value_of(text, "seed="), *clock = value_of(text, "clock=");
	const char *zone = value_of(text, "zone="), *load = value_of(text, "load=");
	const char *copies = value_of(text, "copies=");

	if (seed)
		return parse_up_to(seed, INT32_MAX, &variation->seed)
			       ? NULL
			       : "a seed from 1 to 2147483647";
	if (clock)
		return parse_clock(clock, &variation->clock);
	if (load)
		return parse_up_to(load, FG_VARIATION_MAX_LOAD, &variation->load)
			       ? NULL
			       : "a load from 1 to 16";
	if (copies)
		return parse_up_to(copies, FG_VARIATION_MAX_COPIES, &variation->copies)
			       ? NULL
			       : "from 1 to 16 copies";
	if (zone) {
		variation->zone = zone;
		return fg_calendar_has_zone(zone)
			       ? NULL
			       : "a zone that tzdata has here, such as Asia/Tokyo";
	}
	if (!fg_equal(text, "network=loopback"))
		return "seed=N, clock=TIME, zone=NAME, network=loopback, load=N or copies=N";
	variation->network = FG_NETWORK_LOOPBACK;
	return NULL;
}

void fg_variation_add_flags(struct fg_buf *out, const struct fg_variation *variation)
{
	if (variation->seed)
		fg_buf_addf(out, " --under seed=%ld", variation->seed);
	if (variation->clock)
		fg_buf_addf(out, " --under clock=%.19s.%03dZ",
			    fg_time_text(variation->clock / 1000).text,
			    (int)(variation->clock % 1000));
	if (variation->zone) {
		fg_buf_adds(out, " --under zone=");
		fg_buf_add_shell_word(out, variation->zone);
	}
	if (variation->network == FG_NETWORK_LOOPBACK)
		fg_buf_adds(out, " --under network=loopback");
	if (variation->load)
		fg_buf_addf(out, " --under load=%ld", variation->load);
	if (variation->copies)
		fg_buf_addf(out, " --under copies=%ld", variation->copies);
}
