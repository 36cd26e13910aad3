/* Amazon Bedrock's Converse API. Credentials come from variables, never a profile or a service. */
#include "http/url.h"
#include "llm/protocol.h"
#include "llm/providers/sigv4.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

static void find_credentials(struct fg_llm_endpoint *endpoint)
{
	endpoint->key = fg_llm_getenv("AWS_BEARER_TOKEN_BEDROCK");
	endpoint->key_id = endpoint->key ? NULL : fg_llm_getenv("AWS_ACCESS_KEY_ID");
	if (endpoint->key_id) {
		endpoint->secret = fg_llm_getenv("AWS_SECRET_ACCESS_KEY");
		endpoint->session = fg_llm_getenv("AWS_SESSION_TOKEN");
	}
}

static void configure(struct fg_llm_endpoint *endpoint, const char *base)
{
	char *id = fg_url_escape(endpoint->settings->model);

	find_credentials(endpoint);
	endpoint->region = fg_llm_getenv("AWS_REGION");
	if (!endpoint->region)
		endpoint->region = fg_llm_getenv("AWS_DEFAULT_REGION");

	const char *region = endpoint->region ? endpoint->region : "";

	/* The region becomes part of a host's name. */
	if ((!*base || endpoint->secret) &&
	    (!*region || region[strspn(region, "abcdefghijklmnopqrstuvwxyz0123456789-")]))
		endpoint->unavailable =
			fg_strdup("no region: set AWS_REGION to a name such as us-east-1");
	endpoint->url =
		*base ? fg_format("%s/model/%s/converse", base, id)
		      : fg_format("https://bedrock-runtime.%s.amazonaws.com/model/%s/converse",
				  region, id);
	free(id);
}

static void set_text_block(cJSON *parent, const char *key, const char *text)
{
	fg_json_set_text(fg_json_set_object(fg_json_set_array(parent, key), NULL), "text", text);
}

static void set_schema(cJSON *body, const struct fg_llm_question *question)
{
	cJSON *format = fg_json_set_object(fg_json_set_object(body, "outputConfig"), "textFormat");
	cJSON *named = fg_json_set_object(fg_json_set_object(format, "structure"), "jsonSchema");
	struct fg_buf schema = { 0 };

	fg_buf_add_json(&schema, question->schema);
	fg_json_set_text(format, "type", "json_schema");
	fg_json_set_text(named, "name", question->name);
	fg_json_set_text(named, "schema", schema.data); /* a string here, unlike everywhere else */
	fg_buf_release(&schema);
}

static cJSON *make_body(const struct fg_llm_endpoint *endpoint,
			const struct fg_llm_question *question)
{
	cJSON *body = fg_json_object();

	if (question->system)
		set_text_block(body, "system", question->system);
	set_text_block(fg_llm_add_message(fg_json_set_array(body, "messages"), "user"), "content",
		       question->user);
	fg_json_set_count(fg_json_set_object(body, "inferenceConfig"), "maxTokens",
			  endpoint->settings->max_tokens);
	if (endpoint->dialect.json_mode == FG_LLM_JSON_SCHEMA)
		set_schema(body, question);
	return body;
}

static void authorize(const struct fg_llm_endpoint *endpoint, const char *body, fg_strings *headers)
{
	struct fg_sigv4_signer signer = { endpoint->key_id, endpoint->secret, endpoint->session,
					  endpoint->region, "bedrock" };

	if (endpoint->key)
		FG_PUSH(*headers, fg_format("Authorization: Bearer %s", endpoint->key));
	else if (endpoint->secret)
		fg_sigv4_sign(&signer, endpoint->url, body, time(NULL), headers);
}

static struct fg_llm_completion read_reply(const cJSON *reply)
{
	return (struct fg_llm_completion){
		.stop = fg_json_text(reply, "stopReason"),
		.content = fg_json_get(reply, "output.message.content"),
		.input_tokens = fg_llm_tokens(reply, "usage.inputTokens") +
				fg_llm_tokens(reply, "usage.cacheReadInputTokens") +
				fg_llm_tokens(reply, "usage.cacheWriteInputTokens"),
		.output_tokens = fg_llm_tokens(reply, "usage.outputTokens"),
	};
}

const struct fg_llm_protocol fg_llm_bedrock = {
	.name = "bedrock",
	.credentials = "AWS_BEARER_TOKEN_BEDROCK, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY",
	.configure = configure,
	.make_body = make_body,
	.authorize = authorize,
	.read = read_reply,
	.adapt = fg_llm_adapt_output_config,
};
