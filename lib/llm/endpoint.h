/* Turns the settings and the environment into an endpoint (llm/protocol.h), for client.c. */
#ifndef FG_LLM_ENDPOINT_H
#define FG_LLM_ENDPOINT_H

#include "llm/protocol.h"

/*
 * It sends nothing, and dies on settings that make no sense. If credentials are missing or cannot
 * be sent safely, it sets `unavailable` instead, so that cached answers can still be used.
 */
void fg_llm_endpoint_open(struct fg_llm_endpoint *endpoint, const struct fg_llm_settings *settings);
void fg_llm_endpoint_close(struct fg_llm_endpoint *endpoint);

#endif
