/*
 * The gate: the policy that decides what to do about each classified test, screened flake and
 * failed job's log. fg-gate(1) lists its rules. It reads no clock and writes no file, so the same
 * input always gives the same decisions; fg-act carries them out.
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

#include "gate/context.h"
#include "records/record.h"

/*
 * Sets the decision on each test and log, both in its struct and in its JSON. A record that has an
 * action already can only be demoted. Records may be added, to close tickets that have no other.
 */
void fg_gate_decide(const struct fg_gate *gate, struct fg_record_set *records);

#endif
