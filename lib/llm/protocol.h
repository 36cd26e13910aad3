/*
 * The interface to a provider of language models: how its API is addressed, authorized and spelt.
 * Each file of llm/providers fills in one table, and endpoint.c lists the tables. Nothing here
 * touches the network; exchange.c does the sending. Only lib/llm uses this header.
 */
#ifndef FG_LLM_PROTOCOL_H
#define FG_LLM_PROTOCOL_H

#include "llm/client.h"

/* How to ask for JSON. Each is tried when the server refuses the one before it. */
enum fg_llm_json_mode { FG_LLM_JSON_SCHEMA, FG_LLM_JSON_OBJECT, FG_LLM_JSON_BY_PROMPT };

/* How a server needs to be asked, as far as its refusals have shown. */
struct fg_llm_dialect {
	enum fg_llm_json_mode json_mode;
	bool old_tokens_field, switched_tokens_field;
	bool no_system; /* the instructions must open the user's message */
};

/* Where questions go, and with what credentials. It owns its strings. */
struct fg_llm_endpoint {
	const struct fg_llm_protocol *protocol;
	const struct fg_llm_settings *settings;
	char *url;
	char *key;	    /* an API key, or NULL */
	bool key_is_bearer; /* Anthropic's: it is a token, and goes in another header */
	char *region;	    /* Bedrock's, or NULL */
	char *key_id, *secret, *session; /* for Bedrock's signature, where there is no key */
	char *unavailable;		 /* why nothing more is sent, or NULL */
	bool credentials_leave_provider; /* --model-url takes them to some other machine */
	struct fg_llm_dialect dialect;
};

/* What a reply with status 200 says. The pointers lead into that reply. */
struct fg_llm_completion {
	const char *stop;     /* why the model stopped; "" if the reply does not say */
	const cJSON *content; /* a string or a list of parts; NULL if there is none */
	const cJSON *error;   /* one that the protocol puts beside the content, or NULL */
	long input_tokens;    /* those from the server's cache included */
	long output_tokens;
};

struct fg_llm_protocol {
	const char *name;	 /* the value of --model-provider */
	const char *credentials; /* the environment variables that hold them, for messages */

	/* Sets the URL and the credentials. `base` is --model-url without a final slash, or "". */
	void (*configure)(struct fg_llm_endpoint *endpoint, const char *base);

	/*
	 * The body of the POST, which the caller deletes, and the headers that authorize it. By now
	 * the question's schema is strict, and secrets are gone from its evidence. Its `system` is
	 * NULL if the server takes none.
	 */
	cJSON *(*make_body)(const struct fg_llm_endpoint *endpoint,
			    const struct fg_llm_question *question);
	void (*authorize)(const struct fg_llm_endpoint *endpoint, const char *body,
			  fg_strings *headers);

	/* `reply` is NULL if the body was not JSON. */
	struct fg_llm_completion (*read)(const cJSON *reply);

	/*
	 * Given the message with which a request was refused, it changes the dialect and returns
	 * true, if that could help. It must make each such change only once.
	 */
	bool (*adapt)(struct fg_llm_dialect *dialect, const char *message);
};

extern const struct fg_llm_protocol fg_llm_anthropic, fg_llm_openai, fg_llm_bedrock;

/* A copy of the variable without the white space that pasting leaves; NULL if that is empty. */
char *fg_llm_getenv(const char *name);

/* Appends a chat message with that role to `array`, and returns it. */
cJSON *fg_llm_add_message(cJSON *array, const char *role);

/* The count of tokens at `path`, or 0 if it is missing or absurd. */
long fg_llm_tokens(const cJSON *reply, const char *path);

/* An `adapt` that stops sending the schema if the message names the field that holds it. */
bool fg_llm_adapt_output_config(struct fg_llm_dialect *dialect, const char *message);

#endif
