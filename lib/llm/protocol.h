/*
 * The interface to a provider of language models: how its API is addressed, authorized and spelt.
 * Each file of llm/providers fills in one table, and endpoint.c lists the tables. Nothing here
 * touches the network; exchange.c does the sending. Only lib/llm uses this header.
 */
#ifndef FG_LLM_PROTOCOL_H
#define FG_LLM_PROTOCOL_H

#include "llm/client.h"

/* Where questions go, and with what credentials. It owns its strings. */
struct fg_llm_endpoint {
	const struct fg_llm_protocol *protocol;
	const struct fg_llm_settings *settings;
	char *url;
	char *key;			 /* an API key, or NULL */
	char *region;			 /* Bedrock's, or NULL */
	char *key_id, *secret, *session; /* for Bedrock's signature, where there is no key */
	char *unavailable;		 /* why nothing more is sent, or NULL */
	bool credentials_leave_provider; /* --model-url takes them to some other machine */

	/* How this server needs to be asked, as far as `adapt` has found out. */
	bool old_tokens_field, switched_tokens_field, no_schema;
};

/* What a reply with status 200 says. The strings point into that reply. */
struct fg_llm_completion {
	const char *stop; /* why the model stopped; "" if the reply is in some other protocol */
	const char *text;
	enum fg_llm_answer_status status; /* going by `stop` alone */
	long input_tokens, output_tokens;
};

struct fg_llm_protocol {
	const char *name;	 /* the value of --model-provider */
	const char *credentials; /* the environment variables that hold them, for messages */

	/* Sets the URL and the credentials. `base` is --model-url without a final slash, or "". */
	void (*configure)(struct fg_llm_endpoint *endpoint, const char *base);

	/*
	 * The body of the POST, which the caller deletes, and the headers that authorize it. By now
	 * the question's schema is strict, and secrets are gone from its evidence.
	 */
	cJSON *(*make_body)(const struct fg_llm_endpoint *endpoint,
			    const struct fg_llm_question *question);
	void (*authorize)(const struct fg_llm_endpoint *endpoint, const char *body,
			  fg_strings *headers);

	/* `reply` is NULL if the body was not JSON. */
	struct fg_llm_completion (*read)(const cJSON *reply);

	/*
	 * May be NULL. Given the message of a 400 reply, it changes how the endpoint is asked and
	 * returns true, if that could help. It must make each such change only once.
	 */
	bool (*adapt)(struct fg_llm_endpoint *endpoint, const char *message);
};

extern const struct fg_llm_protocol fg_llm_anthropic, fg_llm_openai, fg_llm_bedrock;

/* A copy of the variable without the white space that pasting leaves; NULL if that is empty. */
char *fg_llm_getenv(const char *name);

/* Appends a chat message with that role to `array`, and returns it. */
cJSON *fg_llm_add_message(cJSON *array, const char *role);

#endif
