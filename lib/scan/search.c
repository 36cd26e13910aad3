#include "scan/search.h"

#include "scan/results.h"

#include <stdlib.h>

static bool is_known_failure(const struct fg_scan_search *search, const struct fg_single_run *run)
{
	for (size_t i = 0; i < search->test->failures.count; i++)
		if (fg_failures_match(search->test->failures.items[i].text,
				      fg_single_run_failure(run)))
			return true;
	return false;
}

enum fg_trial fg_scan_search_run(struct fg_scan_search *search, struct fg_condition under)
{
	struct fg_scan_state *scan = search->scan;
	struct fg_launcher launcher = scan->launcher;
	struct fg_single_run run = { 0 };
	const char *environment[3] = { 0 }, **next = environment;

	if (fg_scan_time_left(search->deadline) <= 0)
		return FG_TRIAL_NOT_RUN;
	fg_scan_reset(scan);
	char *temporary = fg_format("TMPDIR=%s", scan->in_place ? "" : scan->copy.temporary);
	char *command = fg_format("FLAKEGUARD_RUNNER_COMMAND=%s", scan->runner_command);

	if (!scan->in_place)
		*next++ = temporary;
	if (scan->needs_runner_command)
		*next = command;
	launcher.environment = environment;
	launcher.under = under;
	fg_launcher_set_deadline(&launcher, search->deadline);
	fg_single_run_execute(&run, &launcher, search->test->raw_id, search->test->file);
	enum fg_trial trial = run.trial;

	if (trial == FG_TRIAL_FAILED &&
	    (run.process.ending == FG_PROCESS_TIMED_OUT || !is_known_failure(search, &run) ||
	     ((under.load || under.stall) && fg_scan_is_timeout(fg_single_run_summary(&run)))))
		trial = FG_TRIAL_NOT_RUN;
	search->seeded |= run.seeded && *run.seeded;
	fg_single_run_release(&run);
	free(temporary);
	free(command);
	return trial;
}

long fg_scan_search_streak(struct fg_scan_search *search, struct fg_condition under,
			   enum fg_trial outcome, long most)
{
	long count = 0;

	while (count < most && fg_scan_search_run(search, under) == outcome)
		count++;
	return count;
}

void fg_scan_search_conclude(struct fg_scan_search *search, enum fg_scan_cause cause,
			     enum fg_scan_factor factor, struct fg_condition under,
			     struct fg_tally with)
{
	under.after = (fg_strings){ 0 };
	search->test->why = (struct fg_scan_explanation){ .cause = cause,
							  .factor = factor,
							  .with = with,
							  .without = search->alone,
							  .by_runner = true,
							  .conditions.under = under };
}

struct fg_condition fg_scan_after(const fg_test_order *order)
{
	return (struct fg_condition){ .after = { .items = (char **)order->items,
						 .count = order->count } };
}
