/*
 * Chooses the records that fg-ask(1) asks about. Records that would share one ticket form a group,
 * which costs one question. Groups come in the order in which they may use the budget of calls.
 */
#ifndef FG_LLM_TASKS_GROUPS_H
#define FG_LLM_TASKS_GROUPS_H

#include "records/record.h"

/*
 * Text that identifies a test or a log and its action, held back or not, from one sweep to the
 * next. It leaves out the group, which a test may join or leave meanwhile. The caller frees it.
 */
char *fg_llm_record_key(const struct fg_record *record);

/* A group is never empty. Its records are tests or logs, so each has a `decision`. */
typedef FG_ARRAY(const struct fg_record *) fg_llm_group;
typedef FG_ARRAY(fg_llm_group) fg_llm_groups;

/* Those that are to get a new issue, then those to be quarantined, then with `all` the others. */
fg_llm_groups fg_llm_groups_find(const struct fg_record_set *records, bool all);

/* The logs that the gate left alone because their cause is unknown: the latest few signatures. */
fg_llm_groups fg_llm_groups_unexplained(const struct fg_record_set *records);

void fg_llm_groups_release(fg_llm_groups *groups);

#endif
