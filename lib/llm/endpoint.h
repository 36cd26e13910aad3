/*
 * What client.c does with an endpoint (llm/protocol.h): it makes one from the settings and the
 * environment, sends questions to it, and caches its answers.
 */
#ifndef FG_LLM_ENDPOINT_H
#define FG_LLM_ENDPOINT_H

#include "llm/protocol.h"

/*
 * It sends nothing, and dies on settings that make no sense. If credentials are missing or cannot
 * be sent safely, it sets `unavailable` instead, so that cached answers can still be used.
 */
void fg_llm_endpoint_open(struct fg_llm_endpoint *endpoint, const struct fg_llm_settings *settings);
void fg_llm_endpoint_close(struct fg_llm_endpoint *endpoint);

/* exchange.c */

/* Adds the tokens to `usage`. A redirect is never followed, because the key would go with it. */
struct fg_llm_answer fg_llm_send(struct fg_llm_endpoint *endpoint,
				 const struct fg_llm_question *question,
				 struct fg_llm_usage *usage);

/* cache.c */

/* The file for this request, which the caller frees; NULL if no cache is configured. */
char *fg_llm_cache_path(const struct fg_llm_endpoint *endpoint,
			const struct fg_llm_question *question);

/* False if the file is missing or damaged, or its answer does not fit `schema`. */
bool fg_llm_cache_read(const char *path, const cJSON *schema, struct fg_llm_answer *answer);

/* Saves any answer that was paid for, even a refused or invalid one. The question is not saved. */
void fg_llm_cache_write(const char *path, const struct fg_llm_answer *answer);

#endif
