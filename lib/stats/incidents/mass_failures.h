/*
 * A mass failure is many tests beginning to fail together: in one job, or in one run with the same
 * error. Its cause is usually outside the tests, such as a service that was down, so counting it
 * against each of them would make them all look flaky.
 *
 * Each test's failures in it are followed to the test's next pass. If there is one, they are marked
 * `in_incident` and no longer count. Until then they are marked `maybe_incident`: they can support
 * a break, but not a flake. incident.h then describes the mass failures that have ended.
 *
 * Those that keep recurring in one part of the suite are left unmarked; see recurring.h.
 *
 * Call fg_onsets_find() for every test, fg_mass_failures_find() once, and then
 * fg_mass_failures_mark() for each test that they include.
 */
#ifndef FG_STATS_INCIDENTS_MASS_FAILURES_H
#define FG_STATS_INCIDENTS_MASS_FAILURES_H

#include "stats/timeline/timeline.h"

/* A failure that does not continue a streak. Off the mainline its signature is FG_NONE. */
struct fg_onset {
	uint32_t job, signature;
	bool transient;	 /* the test soon passed again; on a branch, unmerged.h judges that */
	bool after_pass; /* it had passed in that cell before, on the mainline and in the window */
};

/* The failures of one cell run that belong to the mass failure which began in `start_run`. */
struct fg_incident_failure {
	uint32_t start_run, job, failure_mode, failures;

	/*
	 * Its vote on whether the mass failure is over: 1 at the start of a streak that has ended,
	 * 0 later in such a streak, and -N in one entry that stands for N streaks still going on.
	 */
	int32_t balance;
};

/* One test's part in the mass failures. Zero it to start; the owner frees both arrays. */
struct fg_incident_membership {
	FG_ARRAY(struct fg_onset) onsets;
	FG_ARRAY(struct fg_incident_failure) failures;
};

/* How many tests, and families of tests, began to fail in one job, or in one run with one
 * signature. */
struct fg_onset_count {
	uint32_t tests, families;
	uint32_t last_family; /* the one that was counted last, plus one */
	uint32_t signature;
	bool is_mass_failure;
};

/* Zero it to start. */
struct fg_mass_failures {
	struct fg_onset_count *by_job;
	struct fg_map signature_keys; /* from a run and a signature to an index in the next */
	FG_ARRAY(struct fg_onset_count) by_signature;
	bool *recurring; /* by run */
};

/* Fills the test's `onsets`. Off the mainline every failure is one. */
void fg_onsets_find(struct fg_incident_membership *membership, const struct fg_timeline *timeline);

/* `order` holds the numbers of all tests, sorted by name; `by_test` holds their onsets. */
void fg_mass_failures_find(struct fg_mass_failures *found, const struct fg_history *history,
			   const struct fg_priors *priors, const uint32_t *order,
			   const struct fg_incident_membership *by_test);
void fg_mass_failures_release(struct fg_mass_failures *found);

/* Whether an onset, or any of a test's onsets, is in a mass failure. */
bool fg_mass_failures_have(const struct fg_mass_failures *found, const struct fg_history *history,
			   struct fg_onset onset);
bool fg_mass_failures_include(const struct fg_mass_failures *found,
			      const struct fg_history *history,
			      const struct fg_incident_membership *membership);

/*
 * Marks the test's results in the history, and fills its `failures`. The timeline shows the marks
 * only once it has been built again.
 */
void fg_mass_failures_mark(const struct fg_mass_failures *found, struct fg_timeline *timeline,
			   struct fg_incident_membership *membership);

/*
 * A family is one test function with all its parametrised cases and subtests. They often fail
 * together, so they count as one. This is the length of the prefix that their ids share.
 */
size_t fg_family_length(const char *test);

#endif
