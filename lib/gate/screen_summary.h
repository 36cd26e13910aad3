/*
 * Sums up the records of fg-screen test by test, so that the gate makes one decision for a test
 * however many runs it flaked in. The sum is the key `screened` of flakeguard-records(5).
 */
#ifndef FG_GATE_SCREEN_SUMMARY_H
#define FG_GATE_SCREEN_SUMMARY_H

#include "gate/context.h"
#include "records/record.h"

/*
 * Sets `screened` on each test's latest flake, and clears it elsewhere. A test that has only
 * passed, but has a ticket that a pass may close, gets a new record at the end of the list.
 * Here and below, `mainline` is as for fg_mainline_matches().
 */
void fg_gate_summarize_screens(const struct fg_gate *gate, const char *mainline,
			       struct fg_record_set *records);

/*
 * Why this failure cannot get a ticket, with a sentence in `text`. If it can, the result is
 * FG_NO_REASON and `text` is left alone.
 */
enum fg_reason fg_gate_screen_exclusion(const struct fg_screen_test *screen, const char *mainline,
					const char **text);

#endif
