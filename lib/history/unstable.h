/* Notices ids that change from run to run, and writes rules for them; see flakeguard-ids(7). */
#ifndef FG_HISTORY_UNSTABLE_H
#define FG_HISTORY_UNSTABLE_H

#include "base/json.h"
#include "history/history.h"

/* Adds `unstable_ids` to the summary of an arranged history, if it has any. */
void fg_set_unstable_ids(cJSON *summary, const struct fg_history *history);

#endif
