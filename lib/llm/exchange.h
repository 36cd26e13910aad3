/* One question over the network, with its retries. Private to lib/llm. */
#ifndef FG_LLM_EXCHANGE_H
#define FG_LLM_EXCHANGE_H

#include "llm/protocol.h"

/* Adds the tokens to `usage`. A redirect is never followed, for the key would go with it. */
struct fg_answer fg_model_exchange(struct fg_endpoint *to, const struct fg_outgoing *prompt,
				   struct fg_model_usage *usage);

/* The answer that a model's text makes: an object that fits `schema`, or an invalid one. */
struct fg_answer fg_answer_parse(const char *text, const cJSON *schema);

#endif
