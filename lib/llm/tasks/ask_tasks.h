/* The questions that fg-ask can put about a record; see fg-ask(1). */
#ifndef FG_LLM_TASKS_ASK_TASKS_H
#define FG_LLM_TASKS_ASK_TASKS_H

#include "io/json.h"

/* Each function but `evidence` may be NULL. */
struct fg_task {
	const char *name;
	const unsigned char *text, *schema; /* for fg_prompt_load() */
	const char *mock;

	cJSON *(*evidence)(const cJSON *record); /* as in ask_evidence.h */
	bool (*needless)(const cJSON *record);	 /* the answer is known, or would not be shown */
	/* What is wrong with an answer that fits the schema, or NULL. */
	const char *(*fault)(const cJSON *answer, const cJSON *evidence);
	/* Whether the answer speaks against the record's action. */
	bool (*objects)(const cJSON *answer, const cJSON *record);
	/* Our own answer, which the caller deletes; NULL if we have none. */
	cJSON *(*label)(const cJSON *record);
};

/* Those that may hold an action come first, and so are first in line for the budget. */
enum { FG_TASK_OPINION, FG_TASK_CAUSE, FG_TASK_SUSPECT, FG_TASK_PROSE, FG_TASKS };
extern const struct fg_task fg_tasks[FG_TASKS];

/* Marks the tasks named in a list such as "opinion, prose". Dies on any other name, or none. */
void fg_tasks_choose(const char *names, bool chosen[FG_TASKS]);

#endif
