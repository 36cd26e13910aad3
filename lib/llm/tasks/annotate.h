/*
 * A model's notes on records; see fg-ask(1). Nothing here writes any key of a record but `model`,
 * and of that the gate reads only `hold`: this is why a model can never cause an action.
 */
#ifndef FG_LLM_TASKS_ANNOTATE_H
#define FG_LLM_TASKS_ANNOTATE_H

#include "llm/client.h"
#include "llm/prompt.h"
#include "llm/tasks/groups.h"
#include "llm/tasks/task.h"

struct fg_llm_session {
	struct fg_llm *model;
	long hold_days;
	cJSON *earlier; /* from fg_llm_holds_read() */

	long answered, held;
	cJSON *dropped; /* a count for each reason; starts as an empty object */
};

void fg_llm_annotate(struct fg_llm_session *asking, const struct fg_llm_task *task,
		     const fg_llm_groups *subjects);

/* The record's `model`, emptied first if it is another model's. */
cJSON *fg_llm_notes_of(const struct fg_llm_session *asking, cJSON *record);

/* Adds what was spent and dropped to the first summary, if there is one. */
void fg_llm_add_totals(const struct fg_llm_session *asking, const fg_record_list *records);

/* Prints each question as a chat; if `labelled`, those that we can answer, with our answer. */
long fg_llm_print_questions(const struct fg_llm_task *task, const fg_llm_groups *subjects,
			    bool labelled);

/* The steps of a task, for one that is not about a record. `answer` may be NULL in the last. */
struct fg_llm_answer fg_llm_ask_prompt(struct fg_llm_session *asking, const char *task,
				       const struct fg_llm_prompt *prompt, const cJSON *evidence,
				       const char *mock);
void fg_llm_count_dropped(struct fg_llm_session *asking, const char *what, const char *reason,
			  const char *why);
void fg_llm_print_chat(const struct fg_llm_prompt *prompt, const cJSON *evidence,
		       const cJSON *answer);

/* Checks lengths and numbers. `note` gets the answer's fields, or else `dropped` and `why`. */
bool fg_llm_accept_answer(cJSON *note, const cJSON *answer, const cJSON *evidence);

#endif
