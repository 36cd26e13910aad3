/*
 * Sums up the records of failed jobs' logs signature by signature, so that the gate makes one
 * decision for each way of failing. The sum is the key `triaged` of flakeguard-records(5).
 */
#ifndef FG_GATE_LOG_SUMMARY_H
#define FG_GATE_LOG_SUMMARY_H

#include "gate/context.h"
#include "records/record.h"

/*
 * Sets `triaged` on one log of each signature that has an issue or can get one, and clears it
 * elsewhere. An open issue whose signature has no log gets a new record at the end of the list.
 * Returns the summary that fg-triage put among the records, or NULL.
 */
const struct fg_triage *fg_gate_summarize_logs(const struct fg_gate *gate,
					       struct fg_record_set *records);

#endif
