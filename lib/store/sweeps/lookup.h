/*
 * Finds one test's record in the saved output of the latest fg-sweep, by the test's id or a part of
 * it. fg-explain and fg-bisect use this. It takes no lock and writes nothing.
 */
#ifndef FG_STORE_SWEEPS_LOOKUP_H
#define FG_STORE_SWEEPS_LOOKUP_H

#include "io/jsonl.h"

/*
 * Reads the test records of the sweep's last complete stage into `tests`, which starts empty and
 * which the caller releases. Each gets its latest finding, and a test that has only a finding gets
 * a record with no counts and no verdict. Returns the one that `name` fits best, or NULL if it fits
 * none. The result belongs to `tests`. Dies if the store has neither, or if several tests fit
 * equally well.
 */
const cJSON *fg_sweep_find_test(const char *store, const char *name, fg_record_list *tests);

/* The same for a whole id. Returns NULL, too, if there is no store or it has no sweep. */
const cJSON *fg_sweep_record_of(const char *store, const char *test, fg_record_list *tests);

#endif
