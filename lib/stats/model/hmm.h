/*
 * The hidden Markov model (HMM) at the core of fg_assess(). It reads how often one test failed in
 * each run, and infers what state the test is in now.
 *
 * The hidden state is a failure rate, one of FG_RATE_LEVELS, together with one of three conditions:
 *
 *	steady	it fails at that rate, which may be 0
 *	risen	the same, but the rate was reached by a sharp jump in the recent days
 *	broken	it fails every time in some or all cells, and keeps that rate beneath the break
 *
 * The forward algorithm gives the probability of each state after the last run. A backward pass
 * then gives, for each run, the probability that the present break or rise began there. Both sum
 * over every possible sequence of states, so no count of failures acts as a threshold.
 */
#ifndef FG_STATS_MODEL_HMM_H
#define FG_STATS_MODEL_HMM_H

#include "stats/model/emission.h"

/* One run of the test. The caller sets it. */
struct fg_hmm_observation {
	struct fg_run_evidence evidence;
	double days;	     /* since the step before */
	uint32_t run;	     /* its number in the history */
	uint16_t new_commit; /* the commit differs from that step's, or is unknown */
	uint16_t recent;     /* a jump in this run would count as a rise */
};

struct fg_hmm_step {
	struct fg_hmm_observation seen; /* it has no padding, and so can be hashed */

	/* The results of fg_hmm_infer(). */
	double predicted_rate; /* the mean rate, given only the steps before this one */
	double broken;	       /* the chance of a break, given the steps up to this one */
	double break_onset;    /* the chance that the test is broken now, and has been since here */
	double rise_onset;     /* a weight of the same kind for a rise */

	/* What the forward pass leaves for the backward one. */
	double entering_rise[FG_RATE_LEVELS];
	double break_goes_on; /* the factor by which this step changed an earlier break's chance */
	double scale;	      /* the likelihood of this step, given those before it */
};

/* Oldest first. */
typedef FG_ARRAY(struct fg_hmm_step) fg_hmm_series;

/* A probability for each hidden state. */
struct fg_hmm_state {
	double steady[FG_RATE_LEVELS], risen[FG_RATE_LEVELS], broken[FG_RATE_LEVELS];
};

/* What is inferred of the test after the last step. */
struct fg_hmm_posterior {
	double broken, risen, steady; /* the chances of the three conditions; they sum to 1 */
	double will_fail; /* unless it has risen: the chance of a flake within the horizon */
	double rate;	  /* the mean failure rate per execution, not counting a break */
};

struct fg_hmm_cached_series {
	struct fg_hmm_posterior posterior;
	size_t first_step; /* in the model's `steps` */
};

/* The model under one set of priors, with what it has worked out for earlier series. */
struct fg_hmm {
	struct fg_priors priors;
	double weights[FG_RATE_LEVELS]; /* the prior of each rate, for a test that flakes at all */
	double upward[FG_RATE_LEVELS]; /* of the drift between a level and the next, the share up */
	struct fg_emission_cache emissions;
	struct fg_map series_keys;
	FG_ARRAY(struct fg_hmm_cached_series) series;
	fg_hmm_series steps;
	struct fg_buf key;
};

struct fg_hmm fg_hmm_new(const struct fg_priors *priors);
void fg_hmm_release(struct fg_hmm *hmm);

/*
 * Runs the model over the series, and fills in each step's results. `rise_prior` is the prior
 * chance that a rise would concern just the cells of this series: 1 for all cells.
 */
struct fg_hmm_posterior fg_hmm_infer(struct fg_hmm *hmm, fg_hmm_series *series, double rise_prior);

/*
 * One step of the forward algorithm, for a caller that keeps the state itself. It sets `state` if
 * this is the `first` step. It fills in the step, whose `break_onset` is then the chance that a
 * break began in it.
 */
void fg_hmm_advance(struct fg_hmm *hmm, struct fg_hmm_state *state, struct fg_hmm_step *step,
		    bool first, double rise_prior);

#endif
