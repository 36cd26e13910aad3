/* The questions that the gate's rules and checks ask of the evidence in a test's record. */
#ifndef FG_GATE_EVIDENCE_H
#define FG_GATE_EVIDENCE_H

#include "records/test_record.h"

/* A test's record does not say how long its window was, so the default is assumed. */
enum { FG_GATE_WINDOW_DAYS = 90 };

/* These go by the verdict, and settle which of the two a platform_specific test is. */
bool fg_gate_is_break(const struct fg_test_record *test);
bool fg_gate_is_flake(const struct fg_test_record *test);

/* Whether it lately failed over half the time in the cells (matrix jobs) of its verdict. */
bool fg_gate_mostly_fails(const struct fg_test_record *test);

/* One of those cells in which it has lately failed more than half the time, or NULL. */
const struct fg_record_cell *fg_gate_mostly_failing_cell(const struct fg_test_record *test);

/* Whether it has not run for `stale_days`, and would usually have run in that time. */
bool fg_gate_is_idle(const struct fg_test_record *test, long stale_days);

/* Whether it has missed far more runs in a row than it usually does. */
bool fg_gate_has_stopped(const struct fg_test_record *test);

/* Whether its one or two failures may well be the first of a sharp rise. */
bool fg_gate_may_be_rising(const struct fg_test_record *test);

/* Whether its present streak may well grow to so many runs, as a break or by bad luck. */
bool fg_gate_streak_may_last(const struct fg_test_record *test, long runs);

/* How many separate failures speak for a quarantine. */
long fg_gate_failures(const struct fg_test_record *test);

/* Whole days from one time to a later one; 0 if either is unknown. */
long fg_gate_days_between(fg_time then, fg_time now);

#endif
