/*
 * A model's notes on records; see fg-ask(1). Nothing here writes any key of a record but `model`,
 * and of that the gate reads only `hold`: this is why a model can never cause an action.
 */
#ifndef FG_LLM_TASKS_ASK_H
#define FG_LLM_TASKS_ASK_H

#include "llm/client.h"
#include "llm/prompt.h"
#include "llm/tasks/ask_subjects.h"
#include "llm/tasks/ask_tasks.h"

struct fg_asking {
	struct fg_model *model;
	long hold_days;
	cJSON *earlier; /* from fg_holds_read() */

	long answered, held;
	cJSON *dropped; /* a count for each reason; starts as an empty object */
};

void fg_ask_task(struct fg_asking *asking, const struct fg_task *task, const fg_subjects *subjects);

/* The record's `model`, emptied first if it is another model's. */
cJSON *fg_notes_of(const struct fg_asking *asking, cJSON *record);

/* Adds what was spent and dropped to the first summary, if there is one. */
void fg_ask_sum_up(const struct fg_asking *asking, const fg_record_list *records);

/* Prints each question as a chat; if `labelled`, those that we can answer, with our answer. */
long fg_ask_print(const struct fg_task *task, const fg_subjects *subjects, bool labelled);

/* The steps of a task, for one that is not about a record. `answer` may be NULL in the last. */
struct fg_answer fg_ask_once(struct fg_asking *asking, const char *task,
			     const struct fg_prompt *prompt, const cJSON *evidence,
			     const char *mock);
void fg_ask_drop(struct fg_asking *asking, const char *what, const char *reason, const char *why);
void fg_ask_print_chat(const struct fg_prompt *prompt, const cJSON *evidence, const cJSON *answer);

/* Checks lengths and numbers. `note` gets the answer's fields, or else `dropped` and `why`. */
bool fg_ask_accept(cJSON *note, const cJSON *answer, const cJSON *evidence);

#endif
