/*
 * fg-act on a service: carries out the gate's decisions on a tracker and a code host. It reads the
 * tickets and the quarantine list, makes a plan (plan/planner.h), and for each step builds the
 * payload (payload.h), writes it (write.h) and records it in the ledger (ledger_sync.h).
 */
#ifndef FG_ACT_REMOTE_H
#define FG_ACT_REMOTE_H

#include "act/settings.h"
#include "records/record.h"

/*
 * Sets `outcome` and `url` on the records, reports each change on standard error, and returns the
 * exit status. Whatever stops it, running it again finishes the job and makes no duplicates.
 */
int fg_act_remotely(const struct fg_act_settings *settings, const struct fg_act_service *service,
		    const struct fg_record_set *records);

#endif
