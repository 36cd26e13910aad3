/* Go fails a test whenever one of its subtests fails. That is one failure, and it is the subtest's.
 */
#include "formats/go_output.h"
#include "screen/results.h"

#include <stdlib.h>
#include <string.h>

static void pass_silent_tries(struct fg_outcome *parent, long attempt)
{
	for (size_t i = 0; i < parent->tries.count; i++) {
		struct fg_try *try = &parent->tries.items[i];

		if (try->status == FG_FAIL && try->attempt == attempt &&
		    fg_equal(try->message, "Failed") && fg_go_failure_is_silent(try->detail))
			try->status = FG_PASS;
	}
}

/* A subtest's own name may hold slashes, so not every start of its id is a test. */
static void pass_parents_of(struct fg_screened_run *run, const struct fg_outcome *subtest,
			    long attempt)
{
	const char *name = strstr(subtest->test, "::");

	if (!name || !(fg_starts_with(name, "::Test") || fg_starts_with(name, "::Fuzz")))
		return;
	for (const char *slash = name; (slash = strchr(slash + 1, '/'));) {
		char *id = fg_strndup(subtest->test, (size_t)(slash - subtest->test));
		const uint32_t pair[] = { fg_map_finds(&run->tests, id),
					  fg_map_finds(&run->cells, subtest->cell) };
		uint32_t parent = fg_map_find(&run->pairs, pair, sizeof(pair));

		if (parent != FG_NONE)
			pass_silent_tries(&run->outcomes.items[parent], attempt);
		free(id);
	}
}

void fg_screened_run_pass_parents(struct fg_screened_run *run)
{
	for (size_t i = 0; i < run->outcomes.count; i++) {
		const struct fg_outcome *outcome = &run->outcomes.items[i];

		for (size_t j = 0; j < outcome->tries.count; j++)
			if (outcome->tries.items[j].status != FG_PASS)
				pass_parents_of(run, outcome, outcome->tries.items[j].attempt);
	}
}
