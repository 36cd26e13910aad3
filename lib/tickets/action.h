/* What the gate can decide, and what can come of it. */
#ifndef FG_TICKETS_ACTION_H
#define FG_TICKETS_ACTION_H

#include "io/jsonl.h"

/* In rising order up to FG_DO_ISSUE; from there on, each writes something. */
enum fg_action {
	FG_DO_NOTHING,
	FG_DO_REVIEW,
	FG_DO_ISSUE,
	FG_DO_QUARANTINE,
	FG_DO_RELEASE,
	FG_DO_CLOSE,
	FG_ACTIONS
};

extern const char *const fg_action_names[FG_ACTIONS];

/* The record's `action`; FG_ACTIONS if it has none that we know. */
enum fg_action fg_record_action(const cJSON *record);
bool fg_action_writes(enum fg_action action);

/* Reads every record. It dies unless each of kind `test` has `key`, which `stage` adds. */
void fg_read_decidable(const char *const *paths, const char *key, const char *stage,
		       fg_record_list *records);

#endif
