/*
 * The cache of a language model's answers, which spares paying twice for one question. Each answer
 * is a file, named by a hash of the question and the model. Only client.c uses it.
 */
#ifndef FG_LLM_CACHE_H
#define FG_LLM_CACHE_H

#include "llm/protocol.h"

/* The file for this request, which the caller frees; NULL if no cache is configured. */
char *fg_llm_cache_path(const struct fg_llm_endpoint *endpoint,
			const struct fg_llm_request *request);

/* False if the file is missing or damaged, or its answer does not fit `schema`. */
bool fg_llm_cache_read(const char *path, const cJSON *schema, struct fg_llm_answer *answer);

/* Saves any answer that was paid for, even a refused or invalid one. The question is not saved. */
void fg_llm_cache_write(const char *path, const struct fg_llm_answer *answer);

#endif
