/* What the gate can decide, and what can come of it. */
#ifndef FG_TICKETS_ACTION_H
#define FG_TICKETS_ACTION_H

#include "io/jsonl.h"
#include "records/decision.h"

/* The record's `action`; FG_ACTIONS if it has none that we know. */
enum fg_action fg_record_action(const cJSON *record);

/* Reads every record. It dies unless each of kind `test` has `key`, which `stage` adds. */
void fg_read_decidable(const char *const *paths, const char *key, const char *stage,
		       fg_record_list *records);

#endif
