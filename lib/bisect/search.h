/*
 * Finds the commit at which a test began to fail more often, from runs that may each mislead; see
 * fg-bisect(1). It only calculates: the caller runs what it asks for and tells it what happened.
 * The same results lead to the same questions.
 */
#ifndef FG_BISECT_SEARCH_H
#define FG_BISECT_SEARCH_H

#include "base/alloc.h"
#include "math/statistics.h"

#include <stdbool.h>

enum { FG_MOST_COMMITS = 20000, FG_USUAL_MAX_RUNS = 1000 };

#define FG_USUAL_CONFIDENCE 0.97

struct fg_search_terms {
	double confidence; /* what an answer needs */
	long max_runs;	   /* passes and failures together */
	bool slow_builds;  /* prefer a commit that has run, where it teaches nearly as much */

	/* How the test did in CI on either side of the range; zero where that is not known. */
	struct fg_tally before, after;
};

struct fg_search;

struct fg_search *fg_search_new(const struct fg_search_terms *terms);
void fg_search_free(struct fg_search *search);

/*
 * Adds the next commit and returns its number, which counts from 0. All are added before anything
 * else is asked, parents before children, the bad one last. A commit that is not a `suspect` is a
 * good end: the good commit, or another parent from outside the range. It needs no parents.
 */
size_t fg_search_add_commit(struct fg_search *search, const size_t *parents, size_t parent_count,
			    bool suspect);

enum fg_probe_outcome { FG_PROBE_PASSED, FG_PROBE_FAILED, FG_PROBE_UNTESTABLE };

struct fg_probe {
	size_t commit;
	long level; /* 0 while searching; else confirming, with 3, 7 or 15 runs for each commit */
};

/*
 * The run that would teach most, given those that were asked for and are not yet told. False if
 * there is none: with no run under way, the search is then over.
 */
bool fg_search_next(struct fg_search *search, struct fg_probe *probe);

/*
 * Tells of a run, asked for or not: a log is replayed this way. An untestable commit is never asked
 * for again.
 */
void fg_search_tell(struct fg_search *search, size_t commit, enum fg_probe_outcome outcome);

/* What follows is from the runs told so far, and may be asked at any time. */

enum fg_search_result { FG_SEARCH_UNDECIDED, FG_SEARCH_CULPRIT, FG_SEARCH_NO_CULPRIT };

struct fg_search_state {
	enum fg_search_result result;
	bool blocked;	  /* undecided, and untestable commits hide the answer from any more runs */
	size_t leader;	  /* the likeliest suspect */
	double unchanged; /* the probability that nothing changed */
	long runs;
	struct fg_tally before, after; /* the runs on either side, if the leader is the culprit */

	/* With no culprit: a greater rise at any suspect is ruled out, at 95%. */
	double possible_rise;
};

struct fg_search_state fg_search_state(struct fg_search *search);

/* The probability that the commit is the culprit. With `unchanged`, they add up to 1. */
double fg_search_probability(struct fg_search *search, size_t commit);
struct fg_tally fg_search_tally(const struct fg_search *search, size_t commit);

#endif
