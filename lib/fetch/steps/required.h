/*
 * Downloads the files without which the history would be biased; "What is copied" in fg-fetch(1)
 * lists them. A run is marked `complete`, and so may be printed, only once they are all here. Its
 * green jobs without its red jobs' reports would make the past look cleaner than it was.
 */
#ifndef FG_FETCH_STEPS_REQUIRED_H
#define FG_FETCH_STEPS_REQUIRED_H

#include "fetch/context/history.h"

/* Sets `complete` in every run. After a stop, it still finds those that were complete before. */
void fg_fetch_required(struct fg_fetch_history *history);

/*
 * The same for one run, even if nothing requires it. Returns run->complete. `optional` is as in
 * fetch/context/download.h.
 */
bool fg_fetch_complete_run(struct fg_fetch_history *history, struct fg_ci_run *run, bool optional);

#endif
