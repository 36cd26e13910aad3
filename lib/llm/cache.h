/* Answers on disk, a file each, named by a hash of all that was asked. Private to lib/llm. */
#ifndef FG_LLM_CACHE_H
#define FG_LLM_CACHE_H

#include "llm/protocol.h"

/* NULL if no cache is set. The caller frees it. */
char *fg_llm_cache_path(const struct fg_llm_endpoint *to, const struct fg_llm_request *prompt);

/* False if the file is missing or damaged, or its answer does not fit `schema`. */
bool fg_llm_cache_read(const char *path, const cJSON *schema, struct fg_llm_answer *answer);

/* Keeps the answer if it was paid for. The question is not kept. */
void fg_llm_cache_write(const char *path, const struct fg_llm_answer *answer);

#endif
