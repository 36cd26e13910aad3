/* Anthropic's Messages API. Sampling parameters are left out: newer models refuse them. */
#include "llm/protocol.h"

static void configure(struct fg_llm_endpoint *endpoint, const char *base)
{
	endpoint->url = fg_format("%s%s/messages", *base ? base : "https://api.anthropic.com",
				  fg_ends_with(base, "/v1") ? "" : "/v1");
	endpoint->key = fg_llm_getenv("ANTHROPIC_API_KEY");
}

static cJSON *make_body(const struct fg_llm_endpoint *endpoint,
			const struct fg_llm_question *question)
{
	cJSON *body = fg_json_object();

	fg_json_set_text(body, "model", endpoint->settings->model);
	fg_json_set_count(body, "max_tokens", endpoint->settings->max_tokens);
	fg_json_set_text(body, "system", question->system);
	fg_json_set_text(fg_llm_add_message(fg_json_set_array(body, "messages"), "user"), "content",
			 question->user);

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
		FG_PUSH(*headers, fg_format("x-api-key: %s", endpoint->key));
}

static enum fg_llm_answer_status status_of(const char *stop)
{
	if (fg_equal(stop, "end_turn"))
		return FG_LLM_ANSWERED;
	if (fg_equal(stop, "refusal"))
		return FG_LLM_REFUSED;
	if (fg_equal(stop, "max_tokens") || fg_equal(stop, "model_context_window_exceeded"))
		return FG_LLM_CUT_OFF;
	return FG_LLM_INVALID;
}

static struct fg_llm_completion read_reply(const cJSON *reply)
{
	struct fg_llm_completion completion = {
		.stop = fg_json_text(reply, "stop_reason"),
		.text = "",
		.input_tokens = fg_json_count(reply, "usage.input_tokens"),
		.output_tokens = fg_json_count(reply, "usage.output_tokens")
	};
	const cJSON *block;

	completion.status = status_of(completion.stop);
	cJSON_ArrayForEach (block, fg_json_get(reply, "content"))
		if (fg_json_is(block, "type", "text"))
			completion.text = fg_json_text(block, "text");
	return completion;
}

const struct fg_llm_protocol fg_llm_anthropic = {
	.name = "anthropic",
	.credentials = "ANTHROPIC_API_KEY",
	.configure = configure,
	.make_body = make_body,
	.authorize = authorize,
	.read = read_reply,
};
