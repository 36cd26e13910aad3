#include "scan/conditions.h"

#include "base/map.h"
#include "base/number.h"
#include "condition/calendar.h"

#include <string.h>

enum { HOUR = 3600, MAX_SEED = 99999, MAX_LOADED_REPEAT = 10 };

unsigned fg_scan_factors(const struct fg_scan_conditions *conditions)
{
	const struct fg_condition *under = &conditions->under;

	return (under->repeat > 1 ? FG_SCAN_REPEAT : 0) | (conditions->order ? FG_SCAN_ORDER : 0) |
	       (under->zone ? FG_SCAN_ZONE : 0) | (under->seed ? FG_SCAN_SEED : 0) |
	       (under->clock ? FG_SCAN_CLOCK : 0) |
	       (under->load || under->stall ? FG_SCAN_LOAD : 0);
}

struct fg_scan_conditions fg_scan_conditions_only(struct fg_scan_conditions conditions,
						  unsigned kept)
{
	const struct fg_condition *under = &conditions.under;

	return (struct fg_scan_conditions){
		.order = kept & FG_SCAN_ORDER ? conditions.order : 0,
		.under = { .repeat = kept & FG_SCAN_REPEAT ? under->repeat : 0,
			   .zone = kept & FG_SCAN_ZONE ? under->zone : NULL,
			   .seed = kept & FG_SCAN_SEED ? under->seed : 0,
			   .clock = kept & FG_SCAN_CLOCK ? under->clock : 0,
			   .load = kept & FG_SCAN_LOAD ? under->load : 0,
			   .stall = kept & FG_SCAN_LOAD ? under->stall : 0 },
	};
}

const char *fg_scan_conditions_parse(struct fg_scan_conditions *conditions, const char *text)
{
	if (FG_STARTS_WITH_ANY(text, "repeat=", "seed=", "zone=", "clock=", "load=", "stall="))
		return fg_condition_parse(&conditions->under, text);
	if (!fg_starts_with(text, "order="))
		return "order=reverse, order=SEED, repeat=N, seed=N, zone=NAME, clock=TIME, load=N or stall=MS";
	text += strlen("order=");
	if (fg_equal(text, "reverse"))
		conditions->order = FG_SCAN_REVERSED;
	else if (!fg_parse_count(text, &conditions->order) || !conditions->order ||
		 conditions->order > MAX_SEED)
		return "reverse, or a seed from 1 to 99999";
	return NULL;
}

void fg_scan_conditions_words(const struct fg_scan_conditions *conditions, fg_strings *words)
{
	if (conditions->order == FG_SCAN_REVERSED)
		fg_strings_add(words, "order=reverse");
	else if (conditions->order)
		FG_PUSH(*words, fg_format("order=%ld", conditions->order));
	fg_condition_add_words(words, &conditions->under);
}

bool fg_scan_conditions_equal(const struct fg_scan_conditions *a,
			      const struct fg_scan_conditions *b)
{
	return a->order == b->order && a->under.repeat == b->under.repeat &&
	       a->under.seed == b->under.seed && a->under.clock == b->under.clock &&
	       a->under.load == b->under.load && a->under.stall == b->under.stall &&
	       fg_equal(a->under.zone ? a->under.zone : "", b->under.zone ? b->under.zone : "");
}

int64_t fg_scan_ordinary_clock(int64_t clock)
{
	fg_time day = fg_calendar_ordinary_day_beyond(clock / 1000, fg_time_now());

	return (day + 10L * HOUR) * 1000;
}

/*
 * At any hour, one of the first two is in another day than UTC. Each zone gets a run in the usual
 * order, since in another one an earlier test may set a zone of its own and so hide a failure.
 */
static const char *zone(long turn)
{
	static const char *const zones[] = { "Pacific/Pago_Pago", "Pacific/Kiritimati",
					     "Asia/Kathmandu", FG_CALENDAR_DST_ZONE, "UTC" };
	const char *name = zones[turn % (long)FG_LENGTH(zones)];

	return fg_calendar_has_zone(name) ? name : NULL;
}

/* A suite is too long to aim one test at midnight itself, so these are unusual days and hours. */
static void set_unusual_time(struct fg_condition *under, long turn)
{
	static const struct {
		enum fg_calendar_event event;
		long hours;
	} times[] = {
		{ FG_CALENDAR_MONTH_END, -1 },	   { FG_CALENDAR_DST_START, -12 },
		{ FG_CALENDAR_YEAR_END, 0 },	   { FG_CALENDAR_ORDINARY_DAY, 4 * 24 + 9 },
		{ FG_CALENDAR_LEAP_DAY_END, -12 }, { FG_CALENDAR_DST_END, -12 },
		{ FG_CALENDAR_YEAR_END, -1 },	   { FG_CALENDAR_ORDINARY_DAY, 3 * 24 + 13 },
		{ FG_CALENDAR_DST_START, 12 },	   { FG_CALENDAR_DST_END, 0 },
		{ FG_CALENDAR_LEAP_DAY_END, 12 },  { FG_CALENDAR_DST_END, 12 },
	};
	size_t at = (size_t)turn % FG_LENGTH(times);
	fg_time event = fg_calendar_nearest(times[at].event, fg_time_now());
	bool is_local =
		times[at].event == FG_CALENDAR_DST_START || times[at].event == FG_CALENDAR_DST_END;

	if (event == FG_NO_TIME)
		return;
	under->clock = (event + times[at].hours * HOUR + HOUR / 12) * 1000;
	under->zone = is_local ? FG_CALENDAR_DST_ZONE : NULL;
}

struct fg_scan_conditions fg_scan_schedule(long number, long runs, long many)
{
	/* Plain runs recur, to show what fails unprovoked, and what was broken all along. */
	static const unsigned cycle[] = {
		0,
		FG_SCAN_ORDER | FG_SCAN_SEED | FG_SCAN_ZONE,
		FG_SCAN_REPEAT | FG_SCAN_SEED | FG_SCAN_ZONE,
		FG_SCAN_ORDER | FG_SCAN_LOAD,
		FG_SCAN_ORDER | FG_SCAN_SEED | FG_SCAN_CLOCK | FG_SCAN_ZONE,
	};
	long turn = number / (long)FG_LENGTH(cycle), step = number % (long)FG_LENGTH(cycle);
	long seed = (long)(fg_stable_hash_number(0, (uint64_t)number) % MAX_SEED) + 1;
	unsigned factors = cycle[step];
	/* Stalls provoke far more than busy processes do, so they get three turns in four. */
	bool is_busy = turn % 4 == 3;
	struct fg_scan_conditions all = {
		.order = number == 1 ? FG_SCAN_REVERSED : seed,
		.under = { .repeat = turn ? many : 2,
			   .seed = seed,
			   .zone = zone(step == 2 ? turn : 1 + 2 * turn),
			   .load = is_busy ? FG_SCAN_BUSY : 0,
			   .stall = is_busy ? 0 : FG_SCAN_STALL },
	};

	/* A failure under a seed needs a pass under another, which a short scan may never see. */
	if (number <= 2)
		factors &= ~(unsigned)FG_SCAN_SEED;
	if (runs < (long)FG_LENGTH(cycle) && number == 2)
		factors |= FG_SCAN_ORDER;
	if (runs < (long)FG_LENGTH(cycle) && number == FG_MAX(runs - 1, 2))
		factors |= FG_SCAN_LOAD | FG_SCAN_CLOCK | FG_SCAN_SEED;
	/* There are more unusual times than zones, so they soon take a second run of each turn. */
	if (turn > 1 && step == 1)
		factors |= FG_SCAN_CLOCK;
	if (factors & FG_SCAN_CLOCK)
		set_unusual_time(&all.under, turn > 1 ? 2 * turn - 2 + (step != 1) : turn);
	/* A race needs many tries under load, and repeats are the cheapest tries. */
	if (turn % 2 && (factors & FG_SCAN_LOAD) && many > 2) {
		factors = FG_SCAN_LOAD | FG_SCAN_REPEAT;
		all.under.repeat = FG_MIN(many / 3 + 1, MAX_LOADED_REPEAT);
	}
	return fg_scan_conditions_only(all, factors);
}
