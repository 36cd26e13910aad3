/*
 * fg-act --local: carries out the gate's decisions on local files, with no service. It edits the
 * quarantine list directly, and lines in the ledger stand in for issues.
 */
#ifndef FG_ACT_LOCAL_H
#define FG_ACT_LOCAL_H

#include "act/settings.h"
#include "records/record.h"

/*
 * Sets `outcome` on each record of kind `test`, and reports each change on standard error. Running
 * it a second time changes nothing more.
 */
void fg_act_locally(const struct fg_act_settings *settings, const struct fg_record_set *records);

#endif
