/*
 * The life of the issue for one signature of failed jobs' logs. The gate sums up its `log` records
 * as `triaged` on one of them; the gate and fg-act each work out from that, and the tickets they
 * know, what is due.
 */
#ifndef FG_TICKETS_LOG_STATE_H
#define FG_TICKETS_LOG_STATE_H

#include "tickets/screen_state.h"

/* Whether a cause of this name is a flake's. Any name that we do not know is not. */
bool fg_cause_is_intermittent(const char *name);

/* The signature's ticket, else the ledger's last line on one that GitHub does not list, or NULL. */
const cJSON *fg_log_ticket(const struct fg_past *past, const char *signature);

/* Sets `deed`, `reason`, `text`, `ticket` and `state`. */
struct fg_filing fg_log_filing_due(const struct fg_past *past, const cJSON *record);

/* Whether the gate's decision on the record allows the deed. */
bool fg_log_filing_is_allowed(const struct fg_filing *filing, const cJSON *record);

/* The ticket's state after the deed, which the caller deletes. */
cJSON *fg_log_filing_state(const struct fg_filing *filing, const cJSON *record);

#endif
