#include "judge/reason.h"

#include <math.h>
#include <stdarg.h>

/* An error that other tests have had explains a failure if it came and went so often, */
enum { OTHER_FLAKES = 2 };
/* and so many times as often as it was a break. */
enum { FLAKES_PER_BREAK = 3 };

struct reasoner {
	struct fg_failure_record *record;
	const struct fg_failure_facts *facts;
	const struct fg_memory *memory;
	struct fg_arena *arena;
	struct fg_buf why;
};

static bool flakes_elsewhere(const struct fg_failure_facts *facts)
{
	uint32_t flakes = fg_other_flakes(facts);

	/* A test that has never been seen to pass may simply be wrong. */
	return (facts->test->runs || facts->test->change_runs) && flakes >= OTHER_FLAKES &&
	       flakes > FLAKES_PER_BREAK * facts->anywhere->ended.breaks;
}

/* The same error has taken down many tests before, and more often healed than been mended. */
static bool was_an_outage(const struct fg_failure_facts *facts)
{
	const struct fg_endings *ended = &facts->anywhere->ended;

	return facts->mass && facts->distinctive && ended->outages > ended->breaks;
}

static enum fg_call decide(const struct fg_failure_record *record,
			   const struct fg_failure_facts *facts)
{
	bool outside = *facts->outside_cause || was_an_outage(facts);

	if (record->passed_later)
		return outside || facts->mass ? FG_CALL_OUTAGE : FG_CALL_FLAKE;
	if (facts->failing && facts->failing->is_break)
		return FG_CALL_BROKEN;
	if (facts->wide)
		return FG_CALL_NEW;
	if (outside && record->chance_new < 0.5)
		return FG_CALL_OUTAGE;
	if (record->chance_new >= FG_NEW_FROM)
		return FG_CALL_NEW;
	if (facts->failing && !fg_like_flakes(facts))
		return FG_CALL_BROKEN;
	return fg_like_flakes(facts) || flakes_elsewhere(facts) ? FG_CALL_FLAKE : FG_CALL_NEW;
}

static void add_seen(struct reasoner *r, uint32_t place, const char *test)
{
	if (place != FG_NONE)
		FG_LIST_ADD(r->arena, r->record->seen,
			    ((struct fg_like_failure){ r->memory->places.items[place], test }));
}

static void list_seen(struct reasoner *r)
{
	const struct fg_failure_facts *facts = r->facts;

	for (size_t i = 0; facts->like && i < FG_MEMORY_EXAMPLES; i++)
		add_seen(r, facts->like->examples[i], "");
	if (!r->record->seen.count && fg_other_flakes(facts) &&
	    facts->anywhere->example_test != FG_NONE)
		add_seen(r, facts->anywhere->example,
			 fg_map_key(&r->memory->test_names, facts->anywhere->example_test));
}

/* Sentences are joined by a space. */
static void say(struct reasoner *r, const char *format, ...) FG_PRINTF(2, 3);

static void say(struct reasoner *r, const char *format, ...)
{
	va_list arguments;

	if (r->why.length)
		fg_buf_addc(&r->why, ' ');
	va_start(arguments, format);
	fg_buf_vaddf(&r->why, format, arguments);
	va_end(arguments);
}

static void say_like_flakes(struct reasoner *r)
{
	const struct fg_known_failure *like = r->facts->like;
	long runs = like->ended.flakes + like->ended.outages;

	if (runs)
		say(r,
		    "It failed like this in %ld earlier run%s of the mainline, and soon passed again.",
		    runs, fg_plural(runs));
	if (r->facts->flakes_on_changes && like->proved_on != FG_NONE)
		say(r, "On another change it failed like this, and then passed on the same code.");
	else if (r->facts->flakes_on_changes)
		say(r, "It has failed like this on unrelated changes.");
}

/* What the history holds of this failure, if it is not going on now. */
static void say_past(struct reasoner *r)
{
	const struct fg_failure_facts *facts = r->facts;
	long runs = facts->test->runs, others = fg_other_flakes(facts);

	if (fg_like_flakes(facts))
		say_like_flakes(r);
	else if (facts->past && facts->past->model_cells.failing && !facts->failing)
		say(r, "It is failing on the mainline too, but not in this way.");
	else if (facts->like && facts->like->ended.breaks)
		say(r, "The mainline was once broken in this way, and is mended.%s",
		    facts->on_change ? " If this change began before the fix, update it." : "");
	else if (facts->like && !facts->failing)
		say(r,
		    "It has failed like this only on unmerged changes, which may have caused it.");
	else if (facts->past && facts->past->ended.flakes)
		say(r, "The test has flaked before, but never in this way.");
	else if (runs)
		say(r, "It did not fail like this in %ld earlier run%s of the mainline.", runs,
		    fg_plural(runs));
	else if (facts->test->change_runs)
		say(r, "It did not fail like this in %u earlier run%s.", facts->test->change_runs,
		    fg_plural(facts->test->change_runs));
	else
		say(r, r->memory->runs ? "The mainline has not run this test."
				       : "There is no history to compare it with.");
	if (others && !fg_like_flakes(facts))
		say(r, "This error came and went %ld time%s in other tests.", others,
		    fg_plural(others));
}

static void say_this_run(struct reasoner *r)
{
	const struct fg_run_counts *cells = &r->facts->step->seen.evidence.all;

	if (cells->red_cells > 1)
		say(r, "It fails in %u of %u cells.", cells->red_cells, cells->cells);
	if (r->facts->alike > 1)
		say(r, "%u tests began to fail with this error.", r->facts->alike);
	else if (r->facts->in_job > 1)
		say(r, "%u tests began to fail in this job.", r->facts->in_job);
}

static void explain_broken(struct reasoner *r)
{
	const struct fg_known_cell *cell = r->facts->failing;
	struct fg_failure_record *record = r->record;
	long runs =
		r->facts->past->model_cells.cells.items[cell - r->facts->past->cells.items].streak;

	record->has_first_bad = true;
	record->first_bad = r->memory->places.items[cell->first_bad];
	record->has_last_good = cell->last_good != FG_NONE;
	if (record->has_last_good)
		record->last_good = r->memory->places.items[cell->last_good];
	if (runs > 1)
		say(r,
		    "It is already failing like this on the mainline, where it failed the last %ld runs.",
		    runs);
	else
		say(r, "It failed like this in the mainline's last run too.");
}

static void explain(struct reasoner *r)
{
	struct fg_failure_record *record = r->record;

	if (record->call == FG_CALL_BROKEN) {
		explain_broken(r);
		return;
	}
	if (record->passed_later)
		say(r, "It then passed on the same code.");
	if (record->call == FG_CALL_OUTAGE) {
		record->cause = r->facts->outside_cause;
		say_this_run(r);
		if (*record->cause)
			say(r, "The error is probably the machine's or a service's.");
		else if (!record->passed_later)
			say(r, "It has failed many tests before, and healed by itself.");
		return;
	}
	say_past(r);
	say_this_run(r);
	if (record->call == FG_CALL_NEW && !r->facts->wide && fg_like_flakes(r->facts))
		say(r, "That is too little to rule out a break.");
}

void fg_reason_decide(struct fg_failure_record *record, const struct fg_failure_facts *facts,
		      const struct fg_memory *memory, struct fg_arena *arena)
{
	struct reasoner r = { record, facts, memory, arena, { 0 } };

	record->chance_new =
		record->passed_later ? 0 : fmin(fg_round_chance(record->chance_new), 0.99);
	record->call = decide(record, facts);
	if (record->call == FG_CALL_FLAKE && facts->flakes_on_changes && !facts->test->runs)
		record->rate = fmin(
			(double)facts->like->change_failures /
				(facts->test->change_runs * facts->step->seen.evidence.all.cells),
			1);
	else if (record->call == FG_CALL_FLAKE && fg_like_flakes(facts))
		record->rate = facts->step->predicted_rate;
	record->rate = fg_round_chance(record->rate);
	explain(&r);
	list_seen(&r);
	record->why = fg_arena_strdup(arena, fg_buf_text(&r.why));
	fg_buf_release(&r.why);
}
