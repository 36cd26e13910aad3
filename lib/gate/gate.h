/*
 * The gate: the policy that decides what to do about each classified test, each failed job's log,
 * and each flake that fg-screen saw in a single run. fg-gate(1) lists its rules. It reads no clock
 * and writes no file, so the same input always gives the same decisions; fg-act carries them out.
 *
 * A test with a history goes through three steps, each a table in a file of its own:
 *
 *	rules.c   the first rule that fits proposes an action
 *	checks.c  the first safety check that fires turns that action down
 *	caps.c    the limits on new tickets hold back whatever does not fit
 *
 * For screened flakes and for logs, screen_rules.c and log_rules.c replace the first two.
 */
#ifndef FG_GATE_GATE_H
#define FG_GATE_GATE_H

#include "records/record.h"
#include "tickets/index.h"

/* Each is named after its flag, which fg-gate(1) describes. */
struct fg_gate_settings {
	fg_strings ignore, never_quarantine;
	const char *branch; /* may be NULL */
	long stale_days, unclear_days, silent_days;
	long min_runs, min_failures;
	double min_confidence;
	long max_streak;
	double streak_chance;
	long max_actions, max_open;
	bool batch;
	long release_runs, close_runs;
	double release_chance, assumed_rate;
};

extern const struct fg_gate_settings fg_gate_defaults;

/* The rows of an option table that fg-gate and fg-hindsight share. */
#define FG_GATE_SETTINGS(gate)                                                                     \
	FG_SETTING(LIST, "ignore", &(gate)->ignore, "GLOB", "do nothing about these tests"),       \
		FG_SETTING(LIST, "never-quarantine", &(gate)->never_quarantine, "GLOB",            \
			   "never quarantine these tests"),                                        \
		FG_SETTING(COUNT, "stale-days", &(gate)->stale_days, "N",                          \
			   "leave a test that has not run for so long"),                           \
		FG_SETTING(COUNT, "unclear-days", &(gate)->unclear_days, "N",                      \
			   "review an unclear failure for so long"),                               \
		FG_SETTING(COUNT, "min-runs", &(gate)->min_runs, "N",                              \
			   "runs needed to act on a verdict"),                                     \
		FG_SETTING(SHARE, "min-confidence", &(gate)->min_confidence, "SHARE",              \
			   "confidence needed to act on a verdict"),                               \
		FG_SETTING(COUNT, "min-failures", &(gate)->min_failures, "N",                      \
			   "failing runs needed to quarantine"),                                   \
		FG_SETTING(COUNT, "max-streak", &(gate)->max_streak, "N",                          \
			   "failures in a row that bar a quarantine"),                             \
		FG_SETTING(SHARE, "streak-chance", &(gate)->streak_chance, "SHARE",                \
			   "a streak less likely than this bars it too"),                          \
		FG_SETTING(COUNT, "max-actions", &(gate)->max_actions, "N", "new tickets a day"),  \
		FG_SETTING(COUNT, "max-open", &(gate)->max_open, "N",                              \
			   "open tickets and quarantines"),                                        \
		FG_SETTING(COUNT, "release-runs", &(gate)->release_runs, "N",                      \
			   "clean runs needed to release"),                                        \
		FG_SETTING(SHARE, "release-chance", &(gate)->release_chance, "SHARE",              \
			   "they must be less likely than this by luck"),                          \
		FG_SETTING(SHARE, "assumed-rate", &(gate)->assumed_rate, "SHARE",                  \
			   "a test's old failure rate, if unknown"),                               \
		FG_SETTING(COUNT, "close-runs", &(gate)->close_runs, "N",                          \
			   "clean runs needed to close a break's ticket"),                         \
		FG_SETTING(COUNT, "silent-days", &(gate)->silent_days, "N",                        \
			   "close a log's issue after so long without it")

/*
 * What the gate decides by, apart from the records. Zero it and set `settings` to start. It owns
 * all three members, and the rules only read them.
 */
struct fg_gate {
	struct fg_gate_settings settings;
	struct fg_quarantine list;
	struct fg_ticket_index index;
};

void fg_gate_release(struct fg_gate *gate);

/*
 * Sets the decision on each test and log, both in its struct and in its JSON. A record that has an
 * action already can only be demoted. Records may be added, to close tickets that have no other.
 */
void fg_gate_decide(const struct fg_gate *gate, struct fg_record_set *records);

#endif
