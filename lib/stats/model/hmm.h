/*
 * A hidden Markov model of one test in some of its cells. The hidden state is a failure rate that
 * changes now and then, and may be overlaid by a break. flakeguard-verdicts(7) explains it.
 */
#ifndef FG_STATS_MODEL_HMM_H
#define FG_STATS_MODEL_HMM_H

#include "base/buf.h"
#include "base/map.h"

#define FG_RATES 15

/* One run. */
struct fg_hmm_step {
	uint32_t run;
	uint32_t trials, failures;
	uint32_t maybe_incident; /* jobs in which it failed together with many other tests */
	double days;		 /* since the step before */
	bool new_commit, recent;

	/* Set by fg_hmm_infer(). */
	double rate;	    /* expected, given the steps before this one */
	double broke, rose; /* weights for today's break, or rise, having begun here */
	double entering[FG_RATES], scale;
	uint32_t emission;
};

typedef FG_ARRAY(struct fg_hmm_step) fg_series;

/* The state after the last step. `broken`, `risen` and `steady` sum to 1. */
struct fg_hmm_posterior {
	double broken, risen, steady;
	double will_fail; /* if steady: the chance that it fails again within FG_HORIZON runs */
	double rate;	  /* per execution, leaving breaks aside */
};

#define FG_HORIZON 120

struct fg_hmm_emission {
	double at_rate[FG_RATES], broken;
};

/* A series that has been weighed. Its steps begin at `first` among the model's `weighed_steps`. */
struct fg_hmm_cached_series {
	struct fg_hmm_posterior posterior;
	size_t first;
};

/* Zero it and set the thresholds. It remembers the likelihoods and series that it has worked out.
 */
struct fg_hmm {
	double rise_rate; /* a rise is sharp if it reaches this rate */
	long rise_factor; /* and multiplies the old one by this */

	struct fg_map counts;
	FG_ARRAY(struct fg_hmm_emission) emissions;
	struct fg_map series_keys;
	FG_ARRAY(struct fg_hmm_cached_series) weighed;
	fg_series weighed_steps;
	struct fg_buf key;
};

/* `scope_prior` is the prior chance that a change concerns just these cells; 1 for all cells. */
struct fg_hmm_posterior fg_hmm_infer(struct fg_hmm *model, fg_series *series, double scope_prior);
void fg_hmm_release(struct fg_hmm *model);

/* The chance of so many failures in one run of a test that flakes at `rate`. */
double fg_hmm_run_likelihood(long failures, long trials, double rate);

/* The prior chance that a break begins at this step. */
double fg_hmm_break_hazard(const struct fg_hmm_step *step, double scope_prior);

#endif
