/* One question over the network, with its retries. Private to lib/llm. */
#ifndef FG_LLM_EXCHANGE_H
#define FG_LLM_EXCHANGE_H

#include "llm/protocol.h"

/* Adds the tokens to `usage`. A redirect is never followed, for the key would go with it. */
struct fg_llm_answer fg_llm_send(struct fg_llm_endpoint *to, const struct fg_llm_request *prompt,
				 struct fg_llm_usage *usage);

/* The answer that a model's text makes: an object that fits `schema`, or an invalid one. */
struct fg_llm_answer fg_llm_answer_parse(const char *text, const cJSON *schema);

#endif
