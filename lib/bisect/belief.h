/*
 * A probability for each suspect and for "nothing changed", with the failure rates summed out, and
 * what one more run of each commit would teach.
 */
#ifndef FG_BISECT_BELIEF_H
#define FG_BISECT_BELIEF_H

#include "bisect/ancestry.h"
#include "bisect/rates.h"

struct fg_believed {
	bool suspect;
	struct fg_tally own;   /* this commit's runs */
	struct fg_tally after; /* the runs of all commits that hold it */

	/* As of the last fg_belief_weigh(). */
	struct fg_fit fit;
	double probability;

	/* As of the last fg_belief_foresee(). */
	double fails; /* the chance that its next run does */
	double gain;  /* what that run would tell of the culprit, in nats */
};

/* Zero it, then initialise `rates`. */
struct fg_belief {
	struct fg_rates rates;
	fg_ancestry ancestry;
	FG_ARRAY(struct fg_believed) commits;
	size_t suspects;
	struct fg_tally all;

	struct fg_fit no_change;
	double unchanged;
	size_t leader;
	bool weighed;
};

void fg_belief_add_commit(struct fg_belief *belief, const size_t *parents, size_t parent_count,
			  bool suspect);
void fg_belief_release(struct fg_belief *belief);

/* Adds runs of one commit; a negative tally takes them back. */
void fg_belief_count(struct fg_belief *belief, size_t commit, struct fg_tally runs);

/* The runs of the commits that do not hold this one. */
struct fg_tally fg_belief_before(const struct fg_belief *belief, size_t commit);

void fg_belief_weigh(struct fg_belief *belief);
void fg_belief_foresee(struct fg_belief *belief); /* weighs first */

#endif
