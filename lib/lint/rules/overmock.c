/*
 * The overmock rule reports a test that runs no real code, because every name in it is a mock, a
 * constant or part of the framework.
 */
#include "lint/rules/rules.h"
#include "lint/rules/variables.h"

enum origin { CONSTANT, MOCKED };

struct test_state {
	struct fg_variables names;
	bool stubbed;
	const struct fg_statement *assertion; /* the first on a mock's answer */
};

/* Fields such as @Mock Repo repo, which every test may use. */
static void find_shared_mocks(struct fg_scan *scan)
{
	struct fg_language_match field;

	for (size_t i = 0; i < scan->outline->statements.count; i++) {
		const struct fg_statement *at = &scan->outline->statements.items[i];

		if (at->test == FG_NONE && fg_scan_find(scan, "overmock.field", at, &field))
			fg_map_add(&scan->shared_mocks, field.first.text, field.first.length);
	}
	scan->shared_mocks_found = true;
}

/* FG_NONE if the code names anything that may be real. */
static uint32_t origin_of(const struct fg_scan *scan, const struct test_state *state,
			  struct fg_span code)
{
	uint32_t origin = CONSTANT;

	for (struct fg_span name = { 0 }; fg_span_next_name(code, &name);) {
		uint32_t known = fg_variables_get(&state->names, name);
		const char *after = name.text + name.length;

		if (known == MOCKED ||
		    fg_map_find(&scan->shared_mocks, name.text, name.length) != FG_NONE)
			origin = MOCKED;
		else if (known == FG_NONE && *after != ':' && !(*after == '=' && after[1] != '=') &&
			 !fg_language_has(scan->language, "overmock.vocabulary",
					  (struct fg_span){ name.text, code.length - (name.text -
										      code.text) }))
			return FG_NONE;
	}
	return origin;
}

/* Returns whether the statement is free of real code. */
static bool is_all_mocked(const struct fg_scan *scan, struct test_state *state,
			  const struct fg_statement *at)
{
	struct fg_language_match assignment = { 0 }, stub = { 0 };
	bool asserts = fg_scan_asserts(scan, at),
	     stubs = fg_scan_find(scan, "overmock.stub", at, &stub);
	bool assigns = !asserts && fg_scan_find(scan, "assignment", at, &assignment);

	if (at->truncated || fg_scan_has(scan, "overmock.real", at))
		return false;
	state->stubbed |= stubs;
	fg_variables_set(&state->names, stub.first, MOCKED);
	if (assigns && fg_language_has(scan->language, "overmock.mock", assignment.second)) {
		fg_variables_set(&state->names, assignment.first, MOCKED);
		return true;
	}
	if (stubs && !asserts)
		return true;
	uint32_t origin = origin_of(scan, state, assigns ? assignment.second : at->code);

	if (assigns)
		fg_variables_set(&state->names, assignment.first, origin);
	if (asserts && origin == MOCKED && state->stubbed && !state->assertion)
		state->assertion = at;
	return origin != FG_NONE;
}

void fg_rule_overmock(struct fg_scan *scan, uint32_t test)
{
	struct test_state state = { 0 };
	const struct fg_statement *at = fg_scan_first(scan, test);

	if (!test || !fg_scan_any(scan, "overmock.stub", test) ||
	    fg_language_has(scan->language, "overmock.library", fg_span_of(scan->path)))
		return;
	if (!scan->shared_mocks_found)
		find_shared_mocks(scan);
	while (at && (!at->direct || is_all_mocked(scan, &state, at)))
		at = fg_scan_next(scan, at);
	if (!at && state.assertion)
		fg_scan_report(scan, state.assertion, "overmock.message");
	fg_variables_release(&state.names);
}
