/*
 * Moves the priors towards a project's own history. Two failures in a row are probably a break on a
 * quiet trunk whose tests seldom flake, and mean little in a nightly matrix where they all do.
 */
#ifndef FG_STATS_PRIORS_PROJECT_H
#define FG_STATS_PRIORS_PROJECT_H

#include "stats/priors/priors.h"

/* What all the tests did on the mainline, in the window and outside incidents. */
struct fg_project_counts {
	double tests, results; /* a result is one test in one job */
	double test_runs;      /* the same, but with all the cells of a run counted once */
	double transient;      /* streaks of failures that soon ended */
	double pairs;	       /* ordered pairs of those that belong to one test */
	double lasting;	       /* the other streaks */
};

/*
 * Three rates describe a project, and each is an event's count over its opportunities: `lasting`
 * over `test_runs`, `transient` over `results`, and `pairs` over this. The last is the failure rate
 * of the test behind a typical flake, and does not depend on how many steady tests there are.
 */
double fg_project_chances_of_pairs(struct fg_project_counts counts);

/* With no counts the result is `usual`. */
struct fg_priors fg_priors_for_project(const struct fg_priors *usual,
				       struct fg_project_counts counts);

#endif
