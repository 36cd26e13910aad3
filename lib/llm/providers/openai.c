/* OpenAI's chat completions, which local servers speak too. */
#include "llm/protocol.h"

#include <string.h>

static void configure(struct fg_llm_endpoint *endpoint, const char *base)
{
	const char *root = *base ? base : "https://api.openai.com";
	bool has_path = strchr(strstr(root, "://") + 3, '/');

	endpoint->url =
		fg_format("%s%s%s", root, has_path ? "" : "/v1",
			  fg_ends_with(root, "/chat/completions") ? "" : "/chat/completions");
	endpoint->key = fg_llm_getenv("OPENAI_API_KEY");
}

static const char *tokens_field(const struct fg_llm_endpoint *endpoint)
{
	return endpoint->old_tokens_field ? "max_tokens" : "max_completion_tokens";
}

static cJSON *make_body(const struct fg_llm_endpoint *endpoint,
			const struct fg_llm_question *question)
{
	cJSON *body = fg_json_object(), *messages = fg_json_set_array(body, "messages");
	cJSON *format = fg_json_set_object(body, "response_format");

	fg_json_set_text(body, "model", endpoint->settings->model);
	fg_json_set_count(body, tokens_field(endpoint), endpoint->settings->max_tokens);
	fg_json_set_text(fg_llm_add_message(messages, "system"), "content", question->system);
	fg_json_set_text(fg_llm_add_message(messages, "user"), "content", question->user);
	fg_json_set_text(format, "type", endpoint->no_schema ? "json_object" : "json_schema");
	if (!endpoint->no_schema) {
		cJSON *named = fg_json_set_object(format, "json_schema");

		fg_json_set_text(named, "name", question->name);
		fg_json_set_flag(named, "strict", true);
		fg_json_set(named, "schema", cJSON_Duplicate(question->schema, true));
	}
	return body;
}

static void authorize(const struct fg_llm_endpoint *endpoint, const char *body, fg_strings *headers)
{
	(void)body;
	if (endpoint->key)
		FG_PUSH(*headers, fg_format("Authorization: Bearer %s", endpoint->key));
}

static enum fg_llm_answer_status status_of(const char *stop)
{
	if (fg_equal(stop, "stop"))
		return FG_LLM_ANSWERED;
	if (fg_equal(stop, "refusal") || fg_equal(stop, "content_filter"))
		return FG_LLM_REFUSED;
	return fg_equal(stop, "length") ? FG_LLM_CUT_OFF : FG_LLM_INVALID;
}

static struct fg_llm_completion read_reply(const cJSON *reply)
{
	const cJSON *choice = cJSON_GetArrayItem(fg_json_get(reply, "choices"), 0);
	const char *stop = *fg_json_text(choice, "message.refusal")
				   ? "refusal"
				   : fg_json_text(choice, "finish_reason");

	return (struct fg_llm_completion){
		.stop = stop,
		.status = status_of(stop),
		.text = fg_json_text(choice, "message.content"),
		.input_tokens = fg_json_count(reply, "usage.prompt_tokens"),
		.output_tokens = fg_json_count(reply, "usage.completion_tokens"),
	};
}

static bool adapt(struct fg_llm_endpoint *endpoint, const char *message)
{
	if (!endpoint->switched_tokens_field && strstr(message, tokens_field(endpoint))) {
		endpoint->old_tokens_field = !endpoint->old_tokens_field;
		endpoint->switched_tokens_field = true;
		return true;
	}
	if (endpoint->no_schema ||
	    (!strstr(message, "response_format") && !strstr(message, "json_schema")))
		return false;
	endpoint->no_schema = true;
	return true;
}

const struct fg_llm_protocol fg_llm_openai = {
	.name = "openai",
	.credentials = "OPENAI_API_KEY",
	.configure = configure,
	.make_body = make_body,
	.authorize = authorize,
	.read = read_reply,
	.adapt = adapt,
};
