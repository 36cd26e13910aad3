/* A model's findings on a diff: the task `review` of fg-ask(1). */
#ifndef FG_LLM_TASKS_REVIEW_H
#define FG_LLM_TASKS_REVIEW_H

#include "git/diff.h"
#include "llm/tasks/annotate.h"

/* Prints the findings that pass every check. If `asking` is NULL, it prints the questions. */
void fg_llm_review_diff(struct fg_llm_session *asking, const fg_diff *diff);

#endif
