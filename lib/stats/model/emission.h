/*
 * What one run shows of a test, and how likely that is in each hidden state: the "emission
 * probabilities" of the hidden Markov model in hmm.h.
 *
 * Each is the chance of these very results in these very cells, and not just of their number. That
 * is how the model tells a break in a few cells from a flake: a flake strikes anywhere, while a
 * break fails the same cells again.
 */
#ifndef FG_STATS_MODEL_EMISSION_H
#define FG_STATS_MODEL_EMISSION_H

#include "base/buf.h"
#include "base/map.h"
#include "stats/priors/priors.h"

/* Results in some cells of one run. A cell is red if the test failed every try in it. */
struct fg_run_counts {
	uint32_t cells, failing_cells, red_cells;
	uint32_t trials, failures; /* first tries, and at most one retry in each failing cell */
	uint32_t red_failures;	   /* those in the red cells */
};

/* One run of the test, over all the cells that are being looked at. */
struct fg_run_evidence {
	struct fg_run_counts all;
	struct fg_run_counts suspect; /* the cells that a break would fail, if one is going on */
	struct fg_run_counts outage;  /* the cells in which it failed as part of a mass failure */
	struct fg_run_counts other_outage; /* those of them that are not suspect */

	/* How much likelier than others the failing cells are to flake, by the test's past. */
	float affinity;
	uint32_t absent_suspects; /* 1 if some suspect cell did not run this time */
};

/* The likelihood of a run at each failure rate. */
struct fg_emission {
	double usual[FG_RATE_LEVELS];	/* the test is not broken */
	double begins[FG_RATE_LEVELS];	/* a break begins here */
	double goes_on[FG_RATE_LEVELS]; /* an earlier break goes on */
	double spreads[FG_RATE_LEVELS]; /* it goes on, and another begins in further cells */
};

/* Zero it to start. It holds for one set of priors only. */
struct fg_emission_cache {
	struct fg_map keys;
	FG_ARRAY(struct fg_emission) emissions;
};

/* The result lasts until the next call. */
const struct fg_emission *fg_emission_of(struct fg_emission_cache *cache,
					 const struct fg_priors *priors,
					 const struct fg_run_evidence *run);
void fg_emission_cache_release(struct fg_emission_cache *cache);

#endif
