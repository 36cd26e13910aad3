/* Which records fg-ask asks about. */
#ifndef FG_LLM_TASKS_GROUPS_H
#define FG_LLM_TASKS_GROUPS_H

#include "io/jsonl.h"

/* The records that would share one ticket. The first speaks for all, and all get its notes. */
typedef FG_ARRAY(cJSON *) fg_llm_group;
typedef FG_ARRAY(fg_llm_group) fg_llm_groups;

/* Those that the gate passed for a new issue or a quarantine, issues first; or `all`. */
fg_llm_groups fg_llm_groups_find(const fg_record_list *records, bool all);

/* The latest few signatures of logs that the gate left alone for want of a cause. */
fg_llm_groups fg_llm_groups_unexplained(const fg_record_list *records);

void fg_llm_groups_release(fg_llm_groups *subjects);

/*
 * Names the record and its action, held or not, from sweep to sweep. It leaves out the group, which
 * a test may join or leave meanwhile. The caller frees it.
 */
char *fg_llm_record_key(const cJSON *record);

#endif
