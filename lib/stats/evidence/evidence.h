/*
 * The evidence in a test's record, which fg-stats works out from the test's timeline and from the
 * model's assessment of it. flakeguard-records(5) defines the keys.
 *
 * Each function fills its own members of a record that fg_test_record_clear() has emptied. The
 * record then points into `arena` and into the history, so both must outlive it.
 */
#ifndef FG_STATS_EVIDENCE_EVIDENCE_H
#define FG_STATS_EVIDENCE_EVIDENCE_H

#include "records/test_record.h"
#include "stats/model/assessment.h"

/*
 * What is simply counted: totals, `by_cell`, `by_commit`, `same_code`, `red_runs` and `strip`.
 * `listed_since` is when the test was quarantined, or FG_NO_TIME.
 */
void fg_evidence_counts(struct fg_test_record *record, const struct fg_timeline *timeline,
			fg_time listed_since, struct fg_arena *arena);

/* `signatures`: the ways in which the test failed. */
void fg_evidence_signatures(struct fg_test_record *record, const struct fg_timeline *timeline,
			    struct fg_arena *arena);

/* The model's `readings`, and the figures that let a person check them, such as `change`. */
void fg_evidence_readings(struct fg_test_record *record, const struct fg_timeline *timeline,
			  const struct fg_assessment *assessment, struct fg_arena *arena);

/*
 * `idle` and `gone`. For a quarantined test also `successor`, which needs the record's `test` and
 * the `first_run` of every test in the history.
 */
void fg_evidence_presence(struct fg_test_record *record, const struct fg_timeline *timeline,
			  bool quarantined);

/* The value for a test's `first_run`: its first run on the mainline, or FG_NONE. */
uint32_t fg_evidence_first_run(const struct fg_history *history, const struct fg_test *test);

#endif
