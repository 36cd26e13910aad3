/* Writes what is known of one test into its record; flakeguard-records(5) describes the keys. */
#ifndef FG_STATS_EVIDENCE_EVIDENCE_H
#define FG_STATS_EVIDENCE_EVIDENCE_H

#include "io/json.h"
#include "stats/model/assessment.h"

/* Plain counts, by cell and by commit, the runs that it turned red, and its strip. */
void fg_set_counts(cJSON *record, const struct fg_timeline *timeline);

/* The ways in which it failed. */
void fg_set_signatures(cJSON *record, const struct fg_timeline *timeline);

/* The model's readings, and the numbers that a person can check them against. */
void fg_set_readings(cJSON *record, const struct fg_timeline *timeline,
		     const struct fg_assessment *assessment);

/* For `first_run` of the test, which fg_set_presence() needs of every test. */
uint32_t fg_first_mainline_run(const struct fg_history *history, const struct fg_test *test);

/* Whether it still runs, and what it may have been renamed to. */
void fg_set_presence(cJSON *record, const struct fg_timeline *timeline, const char *name,
		     bool quarantined);

#endif
