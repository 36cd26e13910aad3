#include "condition/condition.h"

#include "base/number.h"
#include "condition/calendar.h"
#include "config/options.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_STALL = 2000 };

static const char *value_of(const char *text, const char *name)
{
	return fg_starts_with(text, name) ? text + strlen(name) : NULL;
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

static const char *parse_count(const char *text, long most, long *count, const char *expected)
{
	return fg_parse_count(text, count) && *count >= 1 && *count <= most ? NULL : expected;
}

const char *fg_condition_parse(struct fg_condition *condition, const char *text)
{
	const char *value;

	if ((value = value_of(text, "seed=")) != NULL)
		return parse_count(value, INT32_MAX, &condition->seed,
				   "a seed from 1 to 2147483647");
	if ((value = value_of(text, "clock=")) != NULL)
		return parse_clock(value, &condition->clock);
	if ((value = value_of(text, "load=")) != NULL)
		return parse_count(value, FG_CONDITION_MAX_LOAD, &condition->load,
				   "a load from 1 to 16");
	if ((value = value_of(text, "stall=")) != NULL)
		return parse_count(value, MAX_STALL, &condition->stall,
				   "from 1 to 2000 milliseconds");
	if ((value = value_of(text, "copies=")) != NULL)
		return parse_count(value, FG_CONDITION_MAX_COPIES, &condition->copies,
				   "from 1 to 16 copies");
	if ((value = value_of(text, "repeat=")) != NULL)
		return parse_count(value, FG_CONDITION_MAX_REPEAT, &condition->repeat,
				   "from 1 to 1000 runs");
	if ((value = value_of(text, "zone=")) != NULL) {
		condition->zone = value;
		return fg_calendar_has_zone(value)
			       ? NULL
			       : "a zone that tzdata has here, such as Asia/Tokyo";
	}
	if ((value = value_of(text, "after=")) != NULL) {
		if (!*value || strpbrk(value, "\r\n"))
			return "a test's id, on one line";
		fg_strings_add(&condition->after, value);
	} else if (fg_equal(text, "processes=separate")) {
		condition->separate = true;
	} else if (fg_equal(text, "network=loopback")) {
		condition->network = FG_NETWORK_LOOPBACK;
	} else if (fg_equal(text, "network=hangup")) {
		condition->network = FG_NETWORK_HANG_UP;
	} else {
		return "seed=N, clock=TIME, zone=NAME, network=loopback, network=hangup, load=N, stall=MS, copies=N, after=ID, repeat=N or processes=separate";
	}
	return NULL;
}

void fg_condition_parse_flags(struct fg_condition *condition, const fg_strings *words)
{
	for (size_t i = 0; i < words->count; i++) {
		const char *expected = fg_condition_parse(condition, words->items[i]);

		if (expected)
			fg_usage_error("bad value '%s' for --under: expected %s", words->items[i],
				       expected);
	}
}

void fg_condition_add_words(fg_strings *words, const struct fg_condition *condition)
{
	if (condition->seed)
		FG_PUSH(*words, fg_format("seed=%ld", condition->seed));
	if (condition->clock)
		FG_PUSH(*words,
			fg_format("clock=%.19s.%03dZ", fg_time_text(condition->clock / 1000).text,
				  (int)(condition->clock % 1000)));
	if (condition->zone)
		FG_PUSH(*words, fg_format("zone=%s", condition->zone));
	if (condition->network == FG_NETWORK_LOOPBACK)
		fg_strings_add(words, "network=loopback");
	if (condition->network == FG_NETWORK_HANG_UP)
		fg_strings_add(words, "network=hangup");
	if (condition->load)
		FG_PUSH(*words, fg_format("load=%ld", condition->load));
	if (condition->stall)
		FG_PUSH(*words, fg_format("stall=%ld", condition->stall));
	if (condition->copies)
		FG_PUSH(*words, fg_format("copies=%ld", condition->copies));
	for (size_t i = 0; i < condition->after.count; i++)
		FG_PUSH(*words, fg_format("after=%s", condition->after.items[i]));
	if (condition->after.count && condition->separate)
		fg_strings_add(words, "processes=separate");
	if (condition->repeat > 1)
		FG_PUSH(*words, fg_format("repeat=%ld", condition->repeat));
}

bool fg_condition_is_empty(const struct fg_condition *condition)
{
	fg_strings words = { 0 };

	fg_condition_add_words(&words, condition);
	bool empty = !words.count;

	fg_strings_release(&words);
	return empty;
}

void fg_condition_add_flags(struct fg_buf *out, const struct fg_condition *condition)
{
	fg_strings words = { 0 };

	fg_condition_add_words(&words, condition);
	for (size_t i = 0; i < words.count; i++) {
		fg_buf_adds(out, " --under ");
		fg_buf_add_shell_word(out, words.items[i]);
	}
	fg_strings_release(&words);
}

void fg_condition_release(struct fg_condition *condition)
{
	fg_strings_release(&condition->after);
	*condition = (struct fg_condition){ 0 };
}
