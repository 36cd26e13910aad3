/* Anthropic's Messages API. Sampling parameters are left out: newer models refuse them. */
#include "llm/protocol.h"

#include <stdlib.h>

static void configure(struct fg_llm_endpoint *endpoint, const char *base)
{
	endpoint->url = fg_format("%s%s/messages", *base ? base : "https://api.anthropic.com",
				  fg_ends_with(base, "/v1") ? "" : "/v1");

	char *key = fg_llm_getenv("ANTHROPIC_API_KEY"),
	     *token = fg_llm_getenv("ANTHROPIC_AUTH_TOKEN");

	/* With both, the key is for Anthropic and the token for the gateway. Each gets only its
	 * own. */
	endpoint->key_is_bearer = token && (*base || !key);
	endpoint->key = endpoint->key_is_bearer ? token : key;
	free(endpoint->key_is_bearer ? key : token);
}

static cJSON *make_body(const struct fg_llm_endpoint *endpoint,
			const struct fg_llm_question *question)
{
	cJSON *body = fg_json_object();

	fg_json_set_text(body, "model", endpoint->settings->model);
	fg_json_set_count(body, "max_tokens", endpoint->settings->max_tokens);
	if (question->system)
		fg_json_set_text(body, "system", question->system);
	fg_json_set_text(fg_llm_add_message(fg_json_set_array(body, "messages"), "user"), "content",
			 question->user);
	if (endpoint->dialect.json_mode != FG_LLM_JSON_SCHEMA)
		return body;

	cJSON *format = fg_json_set_object(fg_json_set_object(body, "output_config"), "format");

	fg_json_set_text(format, "type", "json_schema");
	fg_json_set(format, "schema", cJSON_Duplicate(question->schema, true));
	return body;
}

static void authorize(const struct fg_llm_endpoint *endpoint, const char *body, fg_strings *headers)
{
	(void)body;
	/* The older version takes all that we send, and gateways know it too. */
	fg_strings_add(headers, "anthropic-version: 2023-06-01");
	if (endpoint->key)
		FG_PUSH(*headers,
			fg_format("%s %s",
				  endpoint->key_is_bearer ? "Authorization: Bearer" : "x-api-key:",
				  endpoint->key));
}

static struct fg_llm_completion read_reply(const cJSON *reply)
{
	return (struct fg_llm_completion){
		.stop = fg_json_text(reply, "stop_reason"),
		.content = fg_json_get(reply, "content"),
		.input_tokens = fg_llm_tokens(reply, "usage.input_tokens") +
				fg_llm_tokens(reply, "usage.cache_read_input_tokens") +
				fg_llm_tokens(reply, "usage.cache_creation_input_tokens"),
		.output_tokens = fg_llm_tokens(reply, "usage.output_tokens"),
	};
}

const struct fg_llm_protocol fg_llm_anthropic = {
	.name = "anthropic",
	.credentials = "ANTHROPIC_API_KEY or ANTHROPIC_AUTH_TOKEN",
	.configure = configure,
	.make_body = make_body,
	.authorize = authorize,
	.read = read_reply,
	.adapt = fg_llm_adapt_output_config,
};
