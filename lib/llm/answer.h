/*
 * A language model's answer: a JSON object that fits the schema of the question, or a named
 * failure. All its text is untrusted, since the evidence in the question may have steered the
 * model.
 */
#ifndef FG_LLM_ANSWER_H
#define FG_LLM_ANSWER_H

#include "io/json.h"

enum fg_llm_answer_status {
	FG_LLM_ANSWERED,
	FG_LLM_REFUSED,	    /* the model or a content filter declined */
	FG_LLM_CUT_OFF,	    /* it ran out of tokens */
	FG_LLM_INVALID,	    /* it is not JSON, or does not fit the schema */
	FG_LLM_REJECTED,    /* the server did not take all of this question, or gave up on it */
	FG_LLM_UNAVAILABLE, /* the server is down or the key is bad; only the cache answers now */
	FG_LLM_OVER_BUDGET, /* --max-calls is spent */
};

/* The names used in records and in the cache, such as "cut_off". */
extern const char *const fg_llm_answer_status_names[];

/* It owns `object` and `why`. */
struct fg_llm_answer {
	enum fg_llm_answer_status status;
	cJSON *object; /* if answered; enum values are spelt as in the schema */
	char *why;     /* if not: one short line, free of secrets, which may quote the server */
};

/* The answer that a model's text makes. Its status is FG_LLM_ANSWERED or FG_LLM_INVALID. */
struct fg_llm_answer fg_llm_answer_parse(const char *text, const cJSON *schema);

void fg_llm_answer_release(struct fg_llm_answer *answer);

#endif
