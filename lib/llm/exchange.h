/* Sends one question to a language model over HTTP, with retries. Only client.c uses it. */
#ifndef FG_LLM_EXCHANGE_H
#define FG_LLM_EXCHANGE_H

#include "llm/protocol.h"

/* Adds the tokens to `usage`. A redirect is never followed, because the key would go with it. */
struct fg_llm_answer fg_llm_send(struct fg_llm_endpoint *endpoint,
				 const struct fg_llm_request *request, struct fg_llm_usage *usage);

#endif
