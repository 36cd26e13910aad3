/*
 * The Bayesian posterior of a bisection. There is one hypothesis for each suspect, that the test's
 * failure rate rose at that commit, and one that nothing changed. The unknown rates are integrated
 * out over the prior of rates.h. search.c uses it to choose probes and to know when to stop.
 */
#ifndef FG_BISECT_SEARCH_POSTERIOR_H
#define FG_BISECT_SEARCH_POSTERIOR_H

#include "bisect/search/ancestry.h"
#include "bisect/search/rates.h"

struct fg_posterior_commit {
	bool suspect;
	struct fg_tally own;   /* the runs at this commit */
	struct fg_tally after; /* the runs at all commits that contain it */

	/* Set by fg_posterior_update(). */
	struct fg_rate_fit fit;
	double probability; /* that it is the culprit */

	/* Set by fg_posterior_predict(). */
	double fail_chance; /* of its next run */
	double gain;	    /* the information that run would give about the culprit, in nats */
};

/* Zero it, then initialise `rates`. */
struct fg_posterior {
	struct fg_rate_prior rates;
	fg_ancestry ancestry;
	FG_ARRAY(struct fg_posterior_commit) commits;
	size_t suspects;
	struct fg_tally all;

	/* Set by fg_posterior_update(). */
	struct fg_rate_fit no_change;
	double unchanged; /* the probability that nothing changed */
	size_t likeliest; /* the suspect with the highest probability */
	bool up_to_date;
};

void fg_posterior_add_commit(struct fg_posterior *posterior, const size_t *parents,
			     size_t parent_count, bool suspect);
void fg_posterior_release(struct fg_posterior *posterior);

/* Adds runs at one commit. A negative tally takes them back. */
void fg_posterior_add_runs(struct fg_posterior *posterior, size_t commit, struct fg_tally runs);

/* The runs at the commits that do not contain this one. */
struct fg_tally fg_posterior_runs_before(const struct fg_posterior *posterior, size_t commit);

/* Recomputes the probabilities, if runs have been added. */
void fg_posterior_update(struct fg_posterior *posterior);

/* Does the same, and then computes what one more run at each commit would show. */
void fg_posterior_predict(struct fg_posterior *posterior);

#endif
