/*
 * Has a language model answer the user's question about a test, for fg-explain. The model starts
 * with a few sections of the explanation, and may ask for others. An answer is dropped if it holds
 * a number that is in none of the sections that the model read.
 */
#ifndef FG_EXPLAIN_QUESTION_H
#define FG_EXPLAIN_QUESTION_H

#include "explain/context.h"
#include "llm/client.h"

/*
 * Lets the model read up to `steps` further sections, at one call each, and then has it answer.
 * Returns an object, which the caller deletes, with `provider`, `model`, `prompt`, `question`,
 * `read`, and either `answer` or the reason why it was `dropped`.
 */
cJSON *fg_explain_ask(struct fg_llm *model, const struct fg_explain_context *context,
		      const char *question, long steps);

#endif
