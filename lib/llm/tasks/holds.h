/*
 * Holds: how a language model that objects to an issue or a quarantine delays it. A held action
 * keeps its place under the gate's limits, and the cached answer would hold it again at every
 * sweep. So a hold expires after --hold-days, which is time for a person to look.
 */
#ifndef FG_LLM_TASKS_HOLDS_H
#define FG_LLM_TASKS_HOLDS_H

#include "llm/tasks/groups.h"
#include "llm/tasks/session.h"

/*
 * Copies the time at which each hold began from an earlier output of fg-ask to the records whose
 * action still waits, so that no sweep restarts the clock. `path` may be NULL, or name no file.
 */
void fg_llm_holds_carry(const struct fg_llm_session *session, const char *path,
			const struct fg_record_set *records);

/* Sets `hold` in the group's notes, unless it may not be held, or has been for `days` already. */
void fg_llm_hold(struct fg_llm_session *session, const fg_llm_group *group, long days);

#endif
