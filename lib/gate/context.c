#include "gate/context.h"

const struct fg_gate_settings fg_gate_defaults = {
	.stale_days = 7,
	.unclear_days = 14,
	.min_runs = 15,
	.min_confidence = 0.75,
	.min_failures = 2,
	.max_streak = 4,
	.streak_chance = 0.01,
	.max_actions = 3,
	.max_open = 25,
	.release_runs = 20,
	.release_chance = 0.01,
	.assumed_rate = 0.02,
	.close_runs = 5,
	.silent_days = 30,
};

void fg_gate_release(struct fg_gate *gate)
{
	fg_strings_release(&gate->settings.ignore);
	fg_strings_release(&gate->settings.never_quarantine);
	fg_quarantine_release(&gate->list);
	fg_ticket_index_release(&gate->index);
}
