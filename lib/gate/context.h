/*
 * What the gate decides by, apart from the records: its settings, the quarantine list, and the
 * tickets that exist already. fg-gate fills this in once, and the rules only read it.
 */
#ifndef FG_GATE_CONTEXT_H
#define FG_GATE_CONTEXT_H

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

/* Zero it and set `settings` to start. It owns all three members. */
struct fg_gate {
	struct fg_gate_settings settings;
	struct fg_quarantine list;
	struct fg_ticket_index index;
};

void fg_gate_release(struct fg_gate *gate);

#endif
