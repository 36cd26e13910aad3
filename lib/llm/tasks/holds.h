/*
 * Holding an action back. A held action keeps its place under the gate's caps, and a cached answer
 * would hold it again at every sweep, so a hold lapses: it is a delay, in which a person can look.
 */
#ifndef FG_LLM_TASKS_HOLDS_H
#define FG_LLM_TASKS_HOLDS_H

#include "llm/tasks/annotate.h"

/* When each hold in an earlier output of fg-ask began. `path` may be NULL or name nothing. */
cJSON *fg_llm_holds_read(const char *path);

/* Passes those times on to records that still wait, so that a sweep with no answer resets none. */
void fg_llm_holds_carry(const struct fg_llm_session *asking, const fg_record_list *records);

/* Sets `hold` on all of the subject, unless its hold has lapsed or it must not be held. */
void fg_llm_hold(struct fg_llm_session *asking, const fg_llm_group *subject);

#endif
