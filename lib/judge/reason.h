/* Turns the facts about one failure, and its chance of being new, into a call with its reason. */
#ifndef FG_JUDGE_REASON_H
#define FG_JUDGE_REASON_H

#include "judge/odds.h"
#include "records/failure_record.h"

/*
 * `record` has its `chance_new` and `passed_later`. This sets the call, `why`, `seen`, and the keys
 * that belong to that call. Their texts are in `arena` or in the memory.
 */
void fg_reason_decide(struct fg_failure_record *record, const struct fg_failure_facts *facts,
		      const struct fg_memory *memory, struct fg_arena *arena);

#endif
