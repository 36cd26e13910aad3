/*
 * The client for a large language model (LLM), used by fg-ask and fg-explain. Instructions,
 * evidence and a JSON schema go in, and an answer (llm/answer.h) comes out. The client hides the
 * provider, the cache, the budget of calls and the mock. A model that fails never ends the program.
 * flakeguard-models(7) describes the settings.
 */
#ifndef FG_LLM_CLIENT_H
#define FG_LLM_CLIENT_H

#include "config/options.h"
#include "llm/answer.h"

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
			   "max_tokens or max_completion_tokens, for openai"),                     \
		FG_SETTING(COUNT, "model-timeout", &(s)->timeout, "SECONDS",                       \
			   "how long to wait for one answer"),                                     \
		FG_SETTING(TEXT, "model-cache", &(s)->cache, "DIR", "keep answers in DIR"),        \
		FG_OPTION(FLAG, "mock", &(s)->mock, NULL,                                          \
			  "use placeholder answers, labelled mock, and no model")

struct fg_llm_question {
	const char *name;   /* of the task; only letters, digits, _ and - */
	const char *system; /* our instructions; sent as they are */
	const char *user;   /* the evidence; secrets are redacted before it is sent */
	/*
	 * The answer's JSON Schema, with an object at its root. Only `type` (a name, or a list such
	 * as ["string", "null"]), `enum`, `properties`, `items` and `description` may be used.
	 * `required` and `additionalProperties` are filled in: every property, and no other.
	 */
	const cJSON *schema;
	const char *mock; /* the JSON that --mock answers */
};

struct fg_llm_usage {
	long calls; /* questions sent; a retry is not another */
	long cache_hits, input_tokens, output_tokens;
};

struct fg_llm;

/*
 * Returns NULL if no model is configured. It sends nothing, and dies on settings that make no
 * sense. `settings` must outlive the client.
 */
struct fg_llm *fg_llm_open(const struct fg_llm_settings *settings);
void fg_llm_close(struct fg_llm *llm); /* accepts NULL */

/* Both are "mock" for the mock. */
const char *fg_llm_provider(const struct fg_llm *llm);
const char *fg_llm_model_id(const struct fg_llm *llm);

/* The caller releases the answer. It comes from the cache if this was asked before. */
struct fg_llm_answer fg_llm_ask(struct fg_llm *llm, const struct fg_llm_question *question);

struct fg_llm_usage fg_llm_usage(const struct fg_llm *llm);

/* Says on standard error how many calls and tokens were spent. */
void fg_llm_print_usage(const struct fg_llm *llm);

#endif
