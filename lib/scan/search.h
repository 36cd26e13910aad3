/* The runs of one test by which alone.c and polluters.c search for the cause of its failures. */
#ifndef FG_SCAN_SEARCH_H
#define FG_SCAN_SEARCH_H

#include "audit/isolation/shrink.h"
#include "run/single_run.h"
#include "scan/state.h"

struct fg_scan_search {
	struct fg_scan_state *scan;
	struct fg_scan_test *test;
	const struct fg_scan_failure *failure;
	double deadline;
	long needed;	       /* so many failures in a row show a cause */
	enum fg_trial wanted;  /* the outcome that the shrinker is to keep */
	struct fg_tally alone; /* its runs with nothing varied */
	double seconds;	       /* that the last of those took */
	bool seeded;	       /* a seed has taken effect */
};

/* Any failure but one that the suite showed is FG_TRIAL_NOT_RUN, and so is a run out of time. */
enum fg_trial fg_scan_search_run(struct fg_scan_search *search, struct fg_condition under);

/* How many runs in a row, up to `most`, have this outcome. */
long fg_scan_search_streak(struct fg_scan_search *search, struct fg_condition under,
			   enum fg_trial outcome, long most);

void fg_scan_search_conclude(struct fg_scan_search *search, enum fg_scan_cause cause,
			     enum fg_scan_factor factor, struct fg_condition under,
			     struct fg_tally with);

/* The list is only lent, so the condition is not to be released. */
struct fg_condition fg_scan_after(const fg_test_order *order);

#endif
