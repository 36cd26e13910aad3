/*
 * The table of questions that fg-ask(1) can ask about a record, and the asking (annotate.c). To add
 * one, write its prompt in llm/prompts, a function in evidence.c, and a row in task.c.
 */
#ifndef FG_LLM_TASKS_TASK_H
#define FG_LLM_TASKS_TASK_H

#include "llm/tasks/groups.h"
#include "llm/tasks/session.h"

struct fg_llm_task {
	const char *name;
	const char *text, *schema; /* for fg_llm_prompt_load() */
	const char *mock;	   /* the JSON that --mock answers */

	/* What the model is shown; see llm/tasks/evidence.h. The functions after it may be NULL. */
	cJSON *(*evidence)(const cJSON *record);

	/* Whether asking is pointless, because the answer is known or would not be shown. */
	bool (*skip)(const struct fg_record *record);

	/* What is wrong with an answer that fits the schema, as a constant string; or NULL. */
	const char *(*validate)(const cJSON *answer, const cJSON *evidence);

	/* Whether the answer speaks against the record's action, which is then held back. */
	bool (*objects)(const cJSON *answer, const struct fg_record *record);

	/* FlakeGuard's own answer for --export, which the caller deletes; NULL if it has none. */
	cJSON *(*label)(const struct fg_record *record);
};

/* Tasks run in this order, so those that may hold an action back get the budget first. */
enum {
	FG_LLM_TASK_OPINION,
	FG_LLM_TASK_CAUSE,
	FG_LLM_TASK_SUSPECT,
	FG_LLM_TASK_PROSE,
	FG_LLM_TASK_COUNT
};

extern const struct fg_llm_task fg_llm_tasks[FG_LLM_TASK_COUNT];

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
