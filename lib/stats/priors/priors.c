#include "stats/priors/priors.h"

const struct fg_priors fg_default_priors = {
	.rates = { 0, 0.0005, 0.001, 0.002, 0.004, 0.008, 0.016, 0.032, 0.06, 0.1, 0.16, 0.25, 0.4,
		   0.6, 0.8 },
	.rate_weights = { 0, 0.10, 0.12, 0.13, 0.13, 0.12, 0.10, 0.08, 0.06, 0.05, 0.04, 0.03, 0.02,
			  0.012, 0.008 },

	.starts_flaky = 0.14,
	.starts_broken = 0.01,

	.turns_flaky = 0.001,
	.rate_jumps = 0.01,
	.rate_drifts = 0.15,
	.jump_is_fix = 0.15,
	.max_drift = 0.3,
	.min_gap_days = 0.05,
	.max_gap_days = 10,

	.breaks_at_commit = 0.0005,
	.breaks_unchanged = 0.0001,
	.fixed_at_commit = 0.15,
	.fixed_unchanged = 0.03,

	.min_beta_size = 8,
	.outlier = 0.0003,
	.outlier_per_rate = 0.02,
	.outage = 0.01,
	.further_outage = 0.05,
	.outage_is_break = 0.02,
	.broken_passes = 0.01,
	.broken_passes_again = 0.1,

	.rise_rate = 0.1,
	.rise_factor = 10,

	.horizon_runs = 120,
	.run_size_sample = 20,
	.calibration_knee = 0.75,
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
	.unnamed_scopes = 0.1,
	.min_subset_chance = 1e-6,
	.max_streak_starts = 6,
	.cell_rate_ratio = 2,
	.max_cell_rate = 0.6,
	.other_cells_prior_runs = 10,
	.cell_prior_runs = 30,
	.cell_lookback_runs = 60,

	.long_streak = 4,
	.fixed_break_chance = 0.05,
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
