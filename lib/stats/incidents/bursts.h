/* Finds the jobs and runs in which many tests began to fail together. */
#ifndef FG_STATS_INCIDENTS_BURSTS_H
#define FG_STATS_INCIDENTS_BURSTS_H

#include "stats/history/track.h"

/* A failure that carries on no streak. On another branch it has no signature: FG_NONE. */
struct fg_onset {
	uint32_t job, signature;
};

/* One slot's failures, set aside as part of the burst that began in `burst_run`. */
struct fg_casualty {
	uint32_t burst_run, job, fault, failures;
	int32_t balance; /* 1 where a healed streak starts; -N stands for N that have not healed */
};

/* One test's part in the bursts. */
struct fg_involvement {
	FG_ARRAY(struct fg_onset) onsets;
	FG_ARRAY(struct fg_casualty) casualties;
};

/* Families of tests that began to fail in one job, or in one run with one signature. */
struct fg_crowd {
	uint32_t families, last_family, signature;
	bool burst;
};

/* Zero it to start. */
struct fg_bursts {
	struct fg_crowd *by_job;
	struct fg_map signature_keys;
	FG_ARRAY(struct fg_crowd) by_signature;
};

void fg_find_onsets(struct fg_involvement *involvement, const struct fg_track *track);

/* `order` holds every test's number, by name. `size` tests make a burst. */
void fg_find_bursts(struct fg_bursts *bursts, const struct fg_history *history,
		    const uint32_t *order, const struct fg_involvement *by_test, long size);
void fg_bursts_release(struct fg_bursts *bursts);

bool fg_is_in_burst(const struct fg_bursts *bursts, const struct fg_history *history,
		    const struct fg_involvement *involvement);

/* Marks the test's results as `aside` or `pending`, and lists its casualties. */
void fg_mark_bursts(const struct fg_bursts *bursts, struct fg_track *track,
		    struct fg_involvement *involvement);

/* The length of the part of an id that parametrised cases and subtests share. */
size_t fg_family_length(const char *test);

#endif
