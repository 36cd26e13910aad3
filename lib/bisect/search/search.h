/*
 * Bayesian bisection: finds the commit at which a test began to fail more often, when any single
 * run may mislead. It does no I/O. The caller asks for the next probe, runs it and reports the
 * outcome, and the same outcomes always lead to the same probes. See fg-bisect(1).
 */
#ifndef FG_BISECT_SEARCH_SEARCH_H
#define FG_BISECT_SEARCH_SEARCH_H

#include "base/alloc.h"
#include "math/statistics.h"

#include <stdbool.h>

enum { FG_SEARCH_MAX_COMMITS = 20000, FG_SEARCH_DEFAULT_MAX_RUNS = 1000 };

#define FG_SEARCH_DEFAULT_CONFIDENCE 0.97

struct fg_search_options {
	double confidence;  /* the probability that an answer needs */
	long max_runs;	    /* passes and failures together */
	bool slow_builds;   /* prefer commits that have been built, if nearly as informative */
	bool bad_end_first; /* run nothing else until the bad end has failed, if it can be tested */

	/* How the test did in CI on either side of the range; zero where that is not known. */
	struct fg_tally before, after;
};

struct fg_search;

struct fg_search *fg_search_new(const struct fg_search_options *options);
void fg_search_free(struct fg_search *search);

/*
 * Adds the next commit and returns its number, which counts from 0. All are added before anything
 * else is asked, parents before children, the bad one last. A commit that is not a `suspect` is a
 * good end: the good commit, or another parent from outside the range. It needs no parents.
 */
size_t fg_search_add_commit(struct fg_search *search, const size_t *parents, size_t parent_count,
			    bool suspect);

enum fg_search_outcome { FG_PROBE_PASSED, FG_PROBE_FAILED, FG_PROBE_UNTESTABLE };

struct fg_search_probe {
	size_t commit;
	long level; /* 0 while searching; else confirming, with 3, 7 or 15 runs for each commit */
};

/*
 * Chooses the most informative probe, allowing for those that were handed out and have not been
 * reported. Returns false if there is none; with no probe outstanding, the search is then over.
 */
bool fg_search_next(struct fg_search *search, struct fg_search_probe *probe);

/*
 * Reports a run. It need not have been asked for, which is how a log is replayed. An untestable
 * commit is never chosen again.
 */
void fg_search_report(struct fg_search *search, size_t commit, enum fg_search_outcome outcome);

/* What follows reflects the runs reported so far, and may be asked at any time. */

enum fg_search_result { FG_SEARCH_UNDECIDED, FG_SEARCH_CULPRIT, FG_SEARCH_NO_CULPRIT };

struct fg_search_state {
	enum fg_search_result result;
	bool blocked;	  /* undecided, and untestable commits hide the answer from any more runs */
	size_t likeliest; /* the suspect with the highest probability */
	double unchanged; /* the probability that nothing changed */
	long runs;
	struct fg_tally before, after; /* the runs without the likeliest suspect, and with it */

	/* With no culprit: a greater rise at any suspect is ruled out, at 95%. */
	double possible_rise;
};

struct fg_search_state fg_search_state(struct fg_search *search);

/* The probability that the commit is the culprit. With `unchanged`, they add up to 1. */
double fg_search_probability(struct fg_search *search, size_t commit);
struct fg_tally fg_search_tally(const struct fg_search *search, size_t commit);

#endif
