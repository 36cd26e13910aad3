/*
 * What the tasks of fg-ask(1) share during one run: the model, the checks that an answer must pass
 * beyond its schema, and the counts of answers kept and dropped.
 *
 * What a model says about a record goes under that record's key `model`, and is called its notes.
 * No task changes any other key, and of the notes the gate reads only `hold`. That is why a model
 * can delay an action, but can never cause one.
 */
#ifndef FG_LLM_TASKS_SESSION_H
#define FG_LLM_TASKS_SESSION_H

#include "llm/client.h"
#include "llm/prompt.h"

struct fg_llm_session {
	struct fg_llm *llm;
	long answered, held;
	cJSON *dropped; /* a count for each reason; the caller makes it an empty object */
};

/* Asks the prompt about `evidence`. See struct fg_llm_question for `task` and `mock`. */
struct fg_llm_answer fg_llm_ask_prompt(struct fg_llm *llm, const char *task,
				       const struct fg_llm_prompt *prompt, const cJSON *evidence,
				       const char *mock);

/* Prints that question as a line of chat messages instead. `answer` may be NULL. */
void fg_llm_print_chat(const struct fg_llm_prompt *prompt, const cJSON *evidence,
		       const cJSON *answer);

/*
 * Checks that no text of the answer is empty or too long, and that every number in it is from the
 * evidence. If so, it copies the answer's fields to `note` without secrets, and returns true.
 * Otherwise it marks the note as dropped.
 */
bool fg_llm_accept_answer(cJSON *note, const cJSON *answer, const cJSON *evidence);

/* Sets the note's `dropped` to a one-word reason and its `why` to a sentence. Returns false. */
bool fg_llm_drop_note(cJSON *note, const char *reason, const char *why);

/* Counts a dropped answer to `what`, with a warning for the first of each reason. */
void fg_llm_count_dropped(struct fg_llm_session *session, const char *what, const char *reason,
			  const char *why);

/* The record's notes. They are made anew if it has none, or has those of another model. */
cJSON *fg_llm_notes_of(const struct fg_llm_session *session, cJSON *record);

/* Adds the session's calls, tokens and counts to the notes of a summary record. */
void fg_llm_add_totals(const struct fg_llm_session *session, cJSON *summary);

#endif
