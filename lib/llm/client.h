/*
 * Asking a language model: instructions, evidence and a schema go in; an object that fits the
 * schema comes out, or a named failure. A model that fails never ends the program. An answer is
 * untrusted text. See flakeguard-models(7).
 */
#ifndef FG_LLM_CLIENT_H
#define FG_LLM_CLIENT_H

#include "config/options.h"
#include "io/json.h"

struct fg_llm_settings {
	const char *provider, *model, *url, *cache, *tokens_field; /* NULL or "" where not given */
	long max_calls, max_tokens, timeout;
	bool mock;
};

#define FG_LLM_DEFAULTS                                                                            \
	{                                                                                          \
		.max_calls = 20, .max_tokens = 8192, .timeout = 300                                \
	}

/* Rows for a program's option table; `s` points to its settings. */
#define FG_LLM_OPTIONS(s)                                                                          \
	FG_SETTING(TEXT, "model-provider", &(s)->provider, "NAME",                                 \
		   "the protocol: anthropic, openai, bedrock or none"),                            \
		FG_SETTING(TEXT, "model", &(s)->model, "ID",                                       \
			   "the model, as its provider names it"),                                 \
		FG_SETTING(TEXT, "model-url", &(s)->url, "URL",                                    \
			   "a server other than the provider's own"),                              \
		FG_SETTING(COUNT, "max-calls", &(s)->max_calls, "N",                               \
			   "ask the model at most N questions"),                                   \
		FG_SETTING(COUNT, "model-max-tokens", &(s)->max_tokens, "N",                       \
			   "tokens for one answer, hidden reasoning included"),                    \
		FG_SETTING(TEXT, "model-tokens-field", &(s)->tokens_field, "NAME",                 \
			   "max_tokens, for an openai server that knows only that"),               \
		FG_SETTING(COUNT, "model-timeout", &(s)->timeout, "SECONDS",                       \
			   "how long to wait for one answer"),                                     \
		FG_SETTING(TEXT, "model-cache", &(s)->cache, "DIR", "keep answers in DIR"),        \
		FG_OPTION(FLAG, "mock", &(s)->mock, NULL,                                          \
			  "use placeholder answers, labelled mock, and no model")

struct fg_llm_question {
	const char *name;   /* of the task: letters, digits, _ and - */
	const char *system; /* our instructions; sent as they are */
	const char *user;   /* the evidence; secrets are cleared from it before it is sent */
	/*
	 * An object at the root. Only `type` (a name, or a list such as ["string", "null"]),
	 * `enum`, `properties`, `items` and `description` may be used. `required` and
	 * `additionalProperties` are filled in: every property, and no other.
	 */
	const cJSON *schema;
	const char *mock; /* the JSON that --mock answers; NULL for one made from the schema */
};

enum fg_llm_answer_status {
	FG_LLM_ANSWERED,
	FG_LLM_REFUSED,	    /* the model or a filter declined */
	FG_LLM_CUT_OFF,	    /* it ran out of tokens */
	FG_LLM_INVALID,	    /* it is not JSON, or does not fit the schema */
	FG_LLM_REJECTED,    /* the server will not take this question, as when it is too long */
	FG_LLM_UNAVAILABLE, /* down, or no valid key; from then on only the cache answers */
	FG_LLM_OVER_BUDGET,
};

/* "answered", "refused", "cut_off", "invalid", "rejected", "unavailable", "over_budget" */
extern const char *const fg_llm_answer_status_names[];

struct fg_llm_answer {
	enum fg_llm_answer_status status;
	cJSON *object; /* if answered; enum values are spelt as in the schema */
	char *why;     /* if not: one short line, free of secrets, which may quote the server */
	bool cached;
};

struct fg_llm_usage {
	long calls; /* questions sent; a retry is not another */
	long cache_hits, failures, input_tokens, output_tokens;
};

struct fg_llm;

/*
 * NULL if no model is configured. It dies on settings that make no sense, and sends nothing.
 * `settings` must outlive the model. Without `cache`, nothing is kept; the mock never uses it.
 */
struct fg_llm *fg_llm_open(const struct fg_llm_settings *settings);
void fg_llm_close(struct fg_llm *model); /* accepts NULL */

/* Both are "mock" for the mock. */
const char *fg_llm_provider(const struct fg_llm *model);
const char *fg_llm_model_id(const struct fg_llm *model);

/* The cache keeps all that was paid for: refused, cut-off and invalid answers too. */
struct fg_llm_answer fg_llm_ask(struct fg_llm *model, const struct fg_llm_question *question);
void fg_llm_answer_release(struct fg_llm_answer *answer);

struct fg_llm_usage fg_llm_usage(const struct fg_llm *model);

/* Says on standard error how many calls and tokens were spent. */
void fg_llm_print_usage(const struct fg_llm *model);

#endif
