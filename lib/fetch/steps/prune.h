/* Removes the files that fg-fetch no longer needs; see "What is removed" in fg-fetch(1). */
#ifndef FG_FETCH_STEPS_PRUNE_H
#define FG_FETCH_STEPS_PRUNE_H

#include "fetch/context/history.h"

/* Removes old reports that are in the tables, and the old files of runs no longer listed. */
void fg_fetch_prune(const struct fg_fetch_history *history);

/* Removes old pages from the HTTP cache. The URLs that list runs hold dates, so they go stale. */
void fg_fetch_prune_cache(const char *store);

#endif
