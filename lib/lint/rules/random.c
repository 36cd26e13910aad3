/*
 * The random rule reports an unseeded random value that reaches an assertion. Each variable is
 * mapped to the statement that drew its value.
 */
#include "lint/rules/rules.h"
#include "lint/rules/variables.h"

#include <string.h>

struct test_state {
	struct fg_variables drawn;    /* the statement that drew what each variable depends on */
	struct fg_variables computed; /* those that hold a result worked out from such a value */
};

static size_t count_mentions(const struct fg_variables *drawn, struct fg_span code)
{
	size_t count = 0;

	for (struct fg_span name = { 0 }; fg_span_next_name(code, &name);)
		count += fg_variables_get(drawn, name) != FG_NONE;
	return count;
}

static bool is_drawn_into(const struct fg_scan *scan, const struct fg_statement *draw,
			  struct fg_span name)
{
	struct fg_language_match assignment;

	return name.length && fg_scan_find(scan, "assignment", draw, &assignment) &&
	       assignment.first.length == name.length &&
	       memcmp(assignment.first.text, name.text, name.length) == 0;
}

/* Whether the expression works something out from a drawn value, and does not just keep it. */
static bool computes(const struct fg_scan *scan, const struct test_state *state,
		     struct fg_span expression)
{
	return fg_variables_first_in(&state->computed, expression) != FG_NONE ||
	       (fg_variables_first_in(&state->drawn, expression) != FG_NONE &&
		fg_language_has(scan->language, "random.computation", expression));
}

/* If the test only checks that the value is stored and read back, any other would pass too. */
static bool is_round_trip(const struct fg_scan *scan, const struct test_state *state,
			  const struct fg_statement *assertion, const struct fg_statement *draw)
{
	struct fg_language_match sides;

	if (!fg_scan_find(scan, "random.equality", assertion, &sides))
		return false;
	if (is_drawn_into(scan, draw, sides.first))
		return !computes(scan, state, sides.second);
	return is_drawn_into(scan, draw, sides.second) && !computes(scan, state, sides.first);
}

/*
 * Random arrays mostly feed two computations that must agree whatever the input, so they count only
 * if an assertion compares one with a bound.
 */
static bool depends_on_draw(const struct fg_scan *scan, const struct test_state *state,
			    const struct fg_statement *assertion, const struct fg_statement *draw)
{
	if (fg_scan_has(scan, "random.indifferent", assertion) ||
	    is_round_trip(scan, state, assertion, draw))
		return false;
	return !fg_scan_has(scan, "random.bulk", draw) ||
	       (fg_scan_has(scan, "random.bound", assertion) &&
		count_mentions(&state->drawn, assertion->code) <= 1);
}

static void follow(struct fg_scan *scan, struct test_state *state, const struct fg_statement *at)
{
	struct fg_variables *drawn = &state->drawn;
	const struct fg_statement *statements = scan->outline->statements.items;
	struct fg_language_match source = { 0 }, found;
	bool asserts = fg_scan_asserts(scan, at);
	bool assigns = !asserts && fg_scan_find(scan, "assignment", at, &found);
	uint32_t origin = fg_scan_find(scan, "random.source", at, &source)
				  ? (uint32_t)(at - statements)
				  : fg_variables_first_in(drawn, assigns ? found.second : at->code);

	if (asserts) {
		if (origin != FG_NONE && depends_on_draw(scan, state, at, &statements[origin]))
			fg_scan_report(scan, &statements[origin], "random.message");
		return;
	}
	if (origin != FG_NONE &&
	    (fg_scan_has(scan, "random.unique", at) ||
	     (assigns && fg_language_has(scan->language, "random.label", found.first))))
		origin = FG_NONE;
	if (assigns)
		fg_variables_set(&state->computed, found.first,
				 computes(scan, state, found.second) ? origin : FG_NONE);
	if (!assigns && origin != FG_NONE && source.first.length)
		fg_variables_set(drawn, source.first, origin);
	else if (assigns ||
		 (origin != FG_NONE && fg_scan_find(scan, "random.receiver", at, &found)))
		fg_variables_set(drawn, found.first, origin);
}

void fg_rule_random(struct fg_scan *scan, uint32_t test)
{
	struct test_state state = { 0 };

	if (!test || !fg_scan_any(scan, "random.source", test) ||
	    fg_scan_in_scope(scan, "random.seed", test))
		return;
	for (const struct fg_statement *at = fg_scan_first(scan, test); at;
	     at = fg_scan_next(scan, at))
		if (at->direct)
			follow(scan, &state, at);
	fg_variables_release(&state.drawn);
	fg_variables_release(&state.computed);
}
