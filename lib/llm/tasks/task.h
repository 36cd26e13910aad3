/* The questions that fg-ask can put about a record; see fg-ask(1). */
#ifndef FG_LLM_TASKS_TASK_H
#define FG_LLM_TASKS_TASK_H

#include "io/json.h"

/* Each function but `evidence` may be NULL. */
struct fg_llm_task {
	const char *name;
	const unsigned char *text, *schema; /* for fg_llm_prompt_load() */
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
enum {
	FG_LLM_TASK_OPINION,
	FG_LLM_TASK_CAUSE,
	FG_LLM_TASK_SUSPECT,
	FG_LLM_TASK_PROSE,
	FG_LLM_TASK_COUNT
};
extern const struct fg_llm_task fg_llm_tasks[FG_LLM_TASK_COUNT];

/* Marks the tasks named in a list such as "opinion, prose". Dies on any other name, or none. */
void fg_tasks_choose(const char *names, bool chosen[FG_LLM_TASK_COUNT]);

#endif
