/* The task `review` of fg-ask(1): a language model looks in a diff for causes of flakiness. */
#ifndef FG_LLM_TASKS_REVIEW_H
#define FG_LLM_TASKS_REVIEW_H

#include "git/diff.h"
#include "llm/tasks/session.h"

/* Prints the findings that pass every check. With a NULL `session`, prints the questions. */
void fg_llm_review_diff(struct fg_llm_session *session, const fg_diff *diff);

#endif
