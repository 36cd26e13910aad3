/* Sums up the records of fg-screen, from any number of runs, test by test. */
#ifndef FG_GATE_SCREEN_SUMMARY_H
#define FG_GATE_SCREEN_SUMMARY_H

#include "gate/gate.h"

/*
 * Adds `screened` (flakeguard-records(5)) to the latest record of each test with a flake to file.
 * A test that has none, but whose ticket a pass may close, gets a record at the end of the list.
 */
void fg_screens_sum_up(const struct fg_gate *gate, fg_record_list *records);

/* Why a test's screen record is no flake to file, as the gate's reason and sentence; else NULL. */
const char *fg_screen_objection(const cJSON *record, const char **text);

#endif
