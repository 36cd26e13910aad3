/* Runs one of the tasks of llm/tasks/task.h over groups of records, for fg-ask(1). */
#ifndef FG_LLM_TASKS_ANNOTATE_H
#define FG_LLM_TASKS_ANNOTATE_H

#include "llm/tasks/session.h"
#include "llm/tasks/task.h"

/*
 * Asks about the first record of each group, and adds the answer to the notes of them all. If the
 * answer objects to the group's action, that is held back for up to `hold_days`.
 */
void fg_llm_annotate(struct fg_llm_session *session, const struct fg_llm_task *task,
		     const fg_llm_groups *groups, long hold_days);

/*
 * Prints the questions instead of asking them, and returns how many. If `labelled`, it prints only
 * those that the task's `label` can answer, with that answer, as examples to train a model on.
 */
long fg_llm_print_questions(const struct fg_llm_task *task, const fg_llm_groups *groups,
			    bool labelled);

#endif
