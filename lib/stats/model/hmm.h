/*
 * The hidden Markov model (HMM) at the core of fg_assess(). It reads how often one test failed in
 * each run, and infers what state the test is in now.
 *
 * The hidden state is a failure rate, one of FG_RATE_LEVELS, together with one of three conditions:
 *
 *	steady	it fails at that rate, which may be 0
 *	risen	the same, but the rate was reached by a sharp jump in the recent days
 *	broken	it fails every time, and will return to that rate once it is fixed
 *
 * The forward algorithm gives the probability of each state after the last run. A backward pass
 * then gives, for each run, the probability that the present break or rise began there. Both sum
 * over every possible sequence of states, so no count of failures acts as a threshold.
 */
#ifndef FG_STATS_MODEL_HMM_H
#define FG_STATS_MODEL_HMM_H

#include "base/buf.h"
#include "base/map.h"
#include "stats/priors/priors.h"

/* One run of the test, over all the cells that are being looked at. */
struct fg_hmm_step {
	/* The observation, which the caller sets. */
	uint32_t run; /* its number in the history */
	uint32_t trials, failures;
	uint32_t maybe_incident; /* jobs in which it failed as part of a mass failure */
	double days;		 /* since the step before */
	bool new_commit;	 /* the commit differs from that step's, or is unknown */
	bool recent;		 /* a jump in this run would count as a rise */

	/* The results of fg_hmm_infer(). */
	double predicted_rate; /* the mean rate, given only the steps before this one */
	double break_onset;    /* the chance that the test is broken now, and has been since here */
	double rise_onset;     /* a weight of the same kind for a rise */

	/* What the forward pass leaves for the backward one. */
	double entering_rise[FG_RATE_LEVELS];
	double scale;	   /* the likelihood of this step, given those before it */
	uint32_t emission; /* its place in the cache's `emissions` */
};

/* Oldest first. */
typedef FG_ARRAY(struct fg_hmm_step) fg_hmm_series;

/* What is inferred of the test after the last step. */
struct fg_hmm_posterior {
	double broken, risen, steady; /* the chances of the three conditions; they sum to 1 */
	double will_fail; /* unless it has risen: the chance of a flake within `horizon_runs` */
	double rate;	  /* the mean failure rate per execution, not counting a break */
};

/* The emission probabilities of one observation: its likelihood in each hidden state. */
struct fg_hmm_emission {
	double at_rate[FG_RATE_LEVELS], broken;
};

struct fg_hmm_cached_series {
	struct fg_hmm_posterior posterior;
	size_t first_step; /* in the cache's `steps` */
};

/*
 * Results that were worked out for earlier series. Zero it to start. They hold for one set of
 * priors only, so release it before using others.
 */
struct fg_hmm_cache {
	struct fg_map emission_keys;
	FG_ARRAY(struct fg_hmm_emission) emissions;
	struct fg_map series_keys;
	FG_ARRAY(struct fg_hmm_cached_series) series;
	fg_hmm_series steps;
	struct fg_buf key;
};

/*
 * Runs the model over the series, and fills in each step's results. `scope_prior` is the prior
 * chance that a break or a rise would concern just the cells of this series: 1 for all cells.
 */
struct fg_hmm_posterior fg_hmm_infer(struct fg_hmm_cache *cache, const struct fg_priors *priors,
				     fg_hmm_series *series, double scope_prior);

/* Leaves the cache empty and fit for use. */
void fg_hmm_cache_release(struct fg_hmm_cache *cache);

/* The chance of exactly `failures` among one run's `trials`, for a test that flakes at `rate`. */
double fg_hmm_run_likelihood(const struct fg_priors *priors, long failures, long trials,
			     double rate);

/* The prior chance that a test which was not broken breaks at this step. */
double fg_hmm_break_hazard(const struct fg_priors *priors, const struct fg_hmm_step *step,
			   double scope_prior);

#endif
