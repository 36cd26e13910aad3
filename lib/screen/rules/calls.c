#include "screen/rules/calls.h"

#include "screen/rules/rate.h"

#include <stdlib.h>

static void describe_flake(struct fg_screening *screening, struct fg_screening_test *test)
{
	const struct fg_run_outcome *outcome = test->outcome;
	struct fg_screen_test *screen = &test->screen;
	char *file = fg_impact_test_file(&screening->impact, outcome->test, outcome->file);

	screen->rate = fg_rate_known(
		screening, outcome,
		fg_quarantine_match(&screening->policy.list, outcome->test, outcome->cell, NULL));
	screen->ticket = *screen->issue ? screen->issue
					: fg_tracking_ticket(&screening->tracking, outcome->test);
	screen->owners = fg_tracking_owners(&screening->tracking, file, &screening->arena);
	free(file);
}

void fg_calls_make(struct fg_screening *screening)
{
	for (size_t i = 0; i < screening->tests.count; i++) {
		struct fg_screening_test *test = &screening->tests.items[i];

		if (!test->screen.red && !test->screen.shown)
			test->screen.call = FG_CALL_FLAKE;
		if (test->screen.call == FG_CALL_FLAKE)
			describe_flake(screening, test);
	}
}
