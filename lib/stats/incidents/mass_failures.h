/* Finds the jobs and runs in which many tests began to fail together. */
#ifndef FG_STATS_INCIDENTS_MASS_FAILURES_H
#define FG_STATS_INCIDENTS_MASS_FAILURES_H

#include "stats/timeline/timeline.h"

/* A failure that carries on no streak. On another branch it has no signature: FG_NONE. */
struct fg_onset {
	uint32_t job, signature;
};

/* One slot's failures, set aside as part of the burst that began in `burst_run`. */
struct fg_incident_failure {
	uint32_t start_run, job, failure_mode, failures;
	int32_t balance; /* 1 where a healed streak starts; -N stands for N that have not healed */
};

/* One test's part in the bursts. */
struct fg_incident_membership {
	FG_ARRAY(struct fg_onset) onsets;
	FG_ARRAY(struct fg_incident_failure) failures;
};

/* Families of tests that began to fail in one job, or in one run with one signature. */
struct fg_onset_count {
	uint32_t families, last_family, signature;
	bool burst;
};

/* Zero it to start. */
struct fg_mass_failures {
	struct fg_onset_count *by_job;
	struct fg_map signature_keys;
	FG_ARRAY(struct fg_onset_count) by_signature;
};

void fg_onsets_find(struct fg_incident_membership *membership, const struct fg_timeline *timeline);

/* `order` holds every test's number, by name. `size` tests make a burst. */
void fg_mass_failures_find(struct fg_mass_failures *mass_failures, const struct fg_history *history,
			   const uint32_t *order, const struct fg_incident_membership *by_test,
			   long size);
void fg_mass_failures_release(struct fg_mass_failures *mass_failures);

bool fg_mass_failures_include(const struct fg_mass_failures *mass_failures,
			      const struct fg_history *history,
			      const struct fg_incident_membership *membership);

/* Marks the test's results as `aside` or `pending`, and lists its casualties. */
void fg_mass_failures_mark(const struct fg_mass_failures *mass_failures,
			   struct fg_timeline *timeline, struct fg_incident_membership *membership);

/* The length of the part of an id that parametrised cases and subtests share. */
size_t fg_family_length(const char *test);

#endif
