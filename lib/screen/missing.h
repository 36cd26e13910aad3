/* Tests that ran on the mainline, and that this run skips or lacks. */
#ifndef FG_SCREEN_MISSING_H
#define FG_SCREEN_MISSING_H

#include "screen/screening.h"

/* Adds an object to `missing` for each test that the change skipped or removed. */
void fg_missing_find(struct fg_screening *screening, cJSON *missing);

/*
 * A test that always ran before, and was skipped after a failure beside it, as a serial group is
 * after its first failure. NULL if there is none.
 */
const char *fg_skipped_behind_failure(struct fg_screening *screening);

#endif
