/*
 * Reads the parts of a model server's reply that differ from one server to the next, even within
 * one protocol. The rules go by shape and by wording, and know no server by name. exchange.c and
 * the providers use them.
 */
#ifndef FG_LLM_REPLY_H
#define FG_LLM_REPLY_H

#include "llm/answer.h"

/*
 * What a reason for stopping means, such as "end_turn", "eos" or "MAX_TOKENS". One that is not
 * understood is FG_LLM_INVALID, because it may be the name of a new filter.
 */
enum fg_llm_answer_status fg_llm_stop_status(const char *reason);

/* The answer in a message's content: a string, or a list of parts, of which only text counts. */
struct fg_llm_answer fg_llm_content_answer(const cJSON *content, const cJSON *schema);

/* Adds the words of an error, however deep in objects and lists they lie. They are not redacted. */
void fg_llm_add_error_text(struct fg_buf *out, const cJSON *error);

/*
 * Whether the server must have dropped part of the prompt, given that it counted `tokens` in it.
 * Some do so in silence when the prompt is longer than the model's context.
 */
bool fg_llm_prompt_was_cut(const char *system, const char *user, long tokens);

#endif
