/* A model's answer to a question on a test. */
#ifndef FG_EXPLAIN_INQUIRY_H
#define FG_EXPLAIN_INQUIRY_H

#include "explain/subject.h"
#include "llm/client.h"

/*
 * Lets the model read up to `steps` further parts of the evidence, at one call each, and then has
 * it answer. Returns {provider, model, prompt, question, read} with `answer` or else `dropped`.
 */
cJSON *fg_inquire(struct fg_llm *model, const struct fg_subject *subject, const char *question,
		  long steps);

#endif
