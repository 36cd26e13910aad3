/* One test on its way through the gate. Private to gate*.c. */
#ifndef FG_GATE_CASE_H
#define FG_GATE_CASE_H

#include "gate/gate.h"
#include "gate/log_summary.h"
#include "quarantine/proposal.h"

struct fg_case {
	const struct fg_gate *gate;
	const struct fg_gate_settings *settings;
	cJSON *record;
	const char *test;
	struct fg_test_tickets tickets;
	const struct fg_quarantine_line *listed; /* its first line, or NULL */
	struct fg_proposal proposal;

	enum fg_action action;
	enum fg_action wanted; /* what a check turned down; FG_DO_NOTHING if none did */
	const char *reason;
	struct fg_buf text;
	bool on_verdict; /* the action rests on the verdict, so it needs the verdict's confidence */
	bool only_narrows; /* all that the evidence calls for is FG_REASON_NARROW */
};

/* Sets the action; if that replaces one that writes, it is kept as `wanted`. Returns true. */
bool fg_case_decide(struct fg_case *c, enum fg_action action, const char *reason,
		    const char *format, ...) FG_PRINTF(4, 5);

/* The steps, in order: what the evidence calls for, what forbids it, and what there is room for. */
void fg_gate_propose(struct fg_case *c);
void fg_gate_check(struct fg_case *c);
void fg_gate_cap(const struct fg_gate *gate, struct fg_case *cases, size_t count);

/* In place of the first two, for a record of fg-screen. */
void fg_gate_screen(struct fg_case *c, bool history_acts);

/* And for the record of a log. */
void fg_gate_log(struct fg_case *c, const struct fg_logs *logs);

/* Readings of the evidence, in gate_signs.c. */
bool fg_case_is_break(const struct fg_case *c);
bool fg_case_is_flake(const struct fg_case *c);
bool fg_case_is_well(const struct fg_case *c);
bool fg_case_on_streak(const struct fg_case *c);
bool fg_case_mostly_fails(const struct fg_case *c);
const cJSON *fg_case_mostly_failing_cell(const struct fg_case *c); /* of by_cell, or NULL */
bool fg_case_is_idle(const struct fg_case *c);
long fg_case_failures(const struct fg_case *c);

/* Whole days from the record's time at `path` to its as_of; 0 if either is unknown. */
long fg_case_days_since(const struct fg_case *c, const char *path);

/* Measured passes since the last failure in some cells. */
struct fg_clean {
	long runs, executions;
	long needed_runs;    /* for a release, if it goes on passing in every cell */
	bool no_cells;	     /* the test runs in none of them any more */
	double rate, chance; /* of so many passes, were it still failing at the old rate */
	bool convincing;     /* enough for a release */
};

/* In the cells of `line`, or in all if it is NULL. */
struct fg_clean fg_case_clean(const struct fg_case *c, const struct fg_quarantine_line *line);

/* A listed test with several lines is as clean as the first that does not convince. */
struct fg_clean fg_case_clean_in_lines(const struct fg_case *c);

#endif
