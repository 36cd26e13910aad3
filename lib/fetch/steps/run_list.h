/*
 * Lists the runs that a fetch concerns: those in its window of time that pass the --only filters.
 * The whole window is listed every time, because a re-run keeps its old place in the list.
 */
#ifndef FG_FETCH_STEPS_RUN_LIST_H
#define FG_FETCH_STEPS_RUN_LIST_H

#include "fetch/context/session.h"

/*
 * Fills `runs`, newest first, and sets `untrusted`, `mainline` and `newest` in each. If the fetch
 * has to stop, it returns false with the runs listed so far. The caller releases them.
 */
bool fg_fetch_list_runs(struct fg_fetch_session *session, const char *default_branch,
			fg_ci_runs *runs);

#endif
