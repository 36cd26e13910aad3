#include "stats/priors/priors.h"

const double fg_rate_levels[FG_RATE_LEVELS] = { 0,     0.0005, 0.001, 0.002, 0.004,
						0.008, 0.016,  0.032, 0.06,  0.1,
						0.16,  0.25,   0.4,   0.6,   0.8 };

const struct fg_priors fg_default_priors = {
#include "stats/priors/fitted.inc"

	.days_per_run = 0.05,
	.retry_repeats = 0.25,
	.broken_passes_again = 0.1,
	.cell_likeness = 1,
	.outage = 0.01,
	.further_outage = 0.05,

	.project_prior = 5,

	.rise_rate = 0.1,
	.rise_factor = 10,

	.horizon_days = 75,
	.least_horizon_runs = 120,
	.most_horizon_runs = 300,
	.pace_runs = 20,
	.onset_tail = 0.05,

	.word_scopes = 0.3,
	.pair_scopes = 0.1,
	.cell_scopes = 0.2,
	.max_paired_words = 40,

	.leaks = { 0.01, 0.08 },
	.min_share_inside = 0.85,
	.min_log_bayes = 0.1,
	.nearby_cell_runs = 60,
	.widening_odds = 100,
	.never_widen_rate = 0.3,
	.confined_chance = 0.99,
	.scoped_rise_prior = 0.3,
	.convincing = 0.9,

	.long_streak = 4,
	.retire_runs = 6,
	.retire_gaps = 4,

	.bug_chance = 0.05,
	.bug_days = 3,
	.bug_changes = 5,
	.min_bug_days = 0.5,
	.proving_episodes = 3,

	.incident_size = 10,
	.small_incident_size = 5,
	.small_incident_share = 0.8,
	.incident_ratio = 2,
	.incident_sigmas = 4,

	.group_overlap = 0.65,
	.group_chance = 0.01,
	.recurring_episodes = 5,
	.recurring_gap_days = 0.5,
};
