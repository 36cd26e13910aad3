/*
 * Chooses the records that fg-ask(1) asks about. Records that would share one ticket form a group,
 * which costs one question. Groups come in the order in which they may use the budget of calls.
 */
#ifndef FG_LLM_TASKS_GROUPS_H
#define FG_LLM_TASKS_GROUPS_H

#include "records/decision.h"
#include "records/verdict.h"

/* An input record of any kind, with the keys that decide what fg-ask does already parsed. */
struct fg_llm_record {
	cJSON *json;
	bool is_test, is_log;
	enum fg_verdict verdict;
	struct fg_decision decision;
};

typedef FG_ARRAY(struct fg_llm_record) fg_llm_records;

/* Fills `record`, which then points to `json`. The result is as for fg_decision_read(). */
const char *fg_llm_record_read(struct fg_llm_record *record, cJSON *json, struct fg_arena *arena);

/*
 * Text that identifies the record and its action, held back or not, from one sweep to the next. It
 * leaves out the group, which a test may join or leave meanwhile. The caller frees it.
 */
char *fg_llm_record_key(const struct fg_llm_record *record);

/* A group is never empty. It points into the list of records that it was made from. */
typedef FG_ARRAY(const struct fg_llm_record *) fg_llm_group;
typedef FG_ARRAY(fg_llm_group) fg_llm_groups;

/* Those that are to get a new issue, then those to be quarantined, then with `all` the others. */
fg_llm_groups fg_llm_groups_find(const fg_llm_records *records, bool all);

/* The logs that the gate left alone because their cause is unknown: the latest few signatures. */
fg_llm_groups fg_llm_groups_unexplained(const fg_llm_records *records);

void fg_llm_groups_release(fg_llm_groups *groups);

#endif
