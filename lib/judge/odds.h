/*
 * The chance that a break begins with a failure. The hidden Markov model gives odds from when and
 * in which cells the test has failed. Each thing that it does not see, such as the error's
 * signature or the other failures of the run, multiplies them by a factor that is fitted to real
 * histories.
 */
#ifndef FG_JUDGE_ODDS_H
#define FG_JUDGE_ODDS_H

#include "judge/view.h"

/* What is known about one test's failure in one cell. */
struct fg_failure_facts {
	const struct fg_known_test *test;
	const struct fg_failing_test *past;    /* NULL if the test has never failed */
	const struct fg_known_failure *like;   /* its own like failure, or NULL */
	const struct fg_known_cell *failing;   /* a cell in which that is going on, or NULL */
	const struct fg_known_error *anywhere; /* this error in all tests */
	const struct fg_hmm_step *step;	       /* the model's, over this run */
	bool on_change;			       /* the run is not a mainline's */
	bool flakes_on_changes;		       /* `like` has failed on unrelated changes */
	bool distinctive;		       /* the message says enough to tell errors apart */
	bool mass;			       /* as fg_view_is_mass() */
	bool wide;			       /* it fails in nearly all of three cells or more */
	const char *outside_cause; /* several tests fail with this error of a machine or service; or
				      "" */
	uint32_t alike,
		in_job; /* families of tests that begin to fail with this error, and in this job */
};

/* The log odds are a weighted sum of these. Counts enter as their logarithms. */
enum fg_odds_term {
	FG_ODDS_CONSTANT,
	FG_ODDS_MODEL,	       /* the model's own log odds */
	FG_ODDS_LIKE_FLAKES,   /* how often the test has failed in this way, and soon passed */
	FG_ODDS_LIKE_BREAK,    /* it was once broken in this way */
	FG_ODDS_OWN_BREAKS,    /* how often it has been broken in any way */
	FG_ODDS_OTHER_FLAKES,  /* how often other tests have flaked with this distinctive error */
	FG_ODDS_CELLS,	       /* in how many cells it fails */
	FG_ODDS_OTHER_TESTS,   /* how many begin to fail in the job */
	FG_ODDS_BROKEN,	       /* it is broken in this way already */
	FG_ODDS_OUTSIDE_CAUSE, /* the facts have one */
	FG_ODDS_TERMS
};

/* From this chance on a failure is called new. It is low, since a missed break costs the most. */
#define FG_NEW_FROM 0.015

/* How often the test is known to have failed in this way without being broken. */
uint32_t fg_like_flakes(const struct fg_failure_facts *facts);

/* The same for the other tests with this error, or 0 if it is too generic to say anything. */
uint32_t fg_other_flakes(const struct fg_failure_facts *facts);

/* Returns the chance, and fills in the terms. */
double fg_odds_of_break(const struct fg_failure_facts *facts, const struct fg_priors *priors,
			double *terms);

#endif
