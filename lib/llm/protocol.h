/* What differs between providers. Nothing here touches the network. Private to lib/llm. */
#ifndef FG_LLM_PROTOCOL_H
#define FG_LLM_PROTOCOL_H

#include "llm/client.h"

/* Where questions go, and as whom. It owns its strings. */
struct fg_llm_endpoint {
	const struct fg_llm_protocol *protocol;
	const struct fg_llm_settings *settings;
	char *url;
	char *key;			 /* an API key, or NULL */
	char *region;			 /* Bedrock's, or NULL */
	char *key_id, *secret, *session; /* for Bedrock's signature, where there is no key */
	char *trouble;			 /* why nothing more is sent, or NULL */
	bool lends_credentials;		 /* model-url takes them to another machine */

	/* What a server has turned out to need. */
	bool old_tokens_field, switched_tokens_field, no_schema;
};

/* A question as it is sent. */
struct fg_llm_request {
	const char *name, *system, *user;
	const cJSON *schema;
};

/* What a reply with status 200 says. The strings point into it. */
struct fg_llm_completion {
	const char *stop, *text; /* `stop` is "" in a reply of some other protocol */
	enum fg_llm_answer_status status;
	long input_tokens, output_tokens;
};

struct fg_llm_protocol {
	const char *name;
	const char *credentials; /* the variables, for messages */
	/* Sets the URL and the credentials. `base` has no final slash, and is "" by default. */
	void (*locate)(struct fg_llm_endpoint *to, const char *base);
	cJSON *(*request)(const struct fg_llm_endpoint *to, const struct fg_llm_request *prompt);
	void (*authorize)(const struct fg_llm_endpoint *to, const char *body, fg_strings *headers);
	struct fg_llm_completion (*read)(const cJSON *reply);
	/* Given the message of a 400, changes how to ask and returns true, if that could help. */
	bool (*adapt)(struct fg_llm_endpoint *to, const char *message);
};

extern const struct fg_llm_protocol fg_llm_anthropic, fg_llm_openai, fg_llm_bedrock;

/* Dies on settings that make no sense. Credentials that are missing or unsafe set `trouble`. */
void fg_llm_endpoint_open(struct fg_llm_endpoint *to, const struct fg_llm_settings *settings);
void fg_llm_endpoint_close(struct fg_llm_endpoint *to);

/* A copy of the variable without the white space that pasting leaves; NULL if that is empty. */
char *fg_llm_getenv(const char *name);

/* An object added to `array` with that role. */
cJSON *fg_llm_add_message(cJSON *array, const char *role);

#endif
