/* OpenAI's chat completions, which local servers speak too. */
#include "llm/protocol.h"
#include "llm/reply.h"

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

static const char *tokens_field(const struct fg_llm_dialect *dialect)
{
	return dialect->old_tokens_field ? "max_tokens" : "max_completion_tokens";
}

static void set_format(cJSON *format, enum fg_llm_json_mode mode,
		       const struct fg_llm_question *question)
{
	fg_json_set_text(format, "type",
			 mode == FG_LLM_JSON_SCHEMA ? "json_schema" : "json_object");
	if (mode == FG_LLM_JSON_SCHEMA) {
		cJSON *named = fg_json_set_object(format, "json_schema");

		fg_json_set_text(named, "name", question->name);
		fg_json_set_flag(named, "strict", true);
		fg_json_set(named, "schema", cJSON_Duplicate(question->schema, true));
	}
}

static cJSON *make_body(const struct fg_llm_endpoint *endpoint,
			const struct fg_llm_question *question)
{
	const struct fg_llm_dialect *dialect = &endpoint->dialect;
	cJSON *body = fg_json_object(), *messages = fg_json_set_array(body, "messages");

	fg_json_set_text(body, "model", endpoint->settings->model);
	fg_json_set_count(body, tokens_field(dialect), endpoint->settings->max_tokens);
	if (question->system)
		fg_json_set_text(fg_llm_add_message(messages, "system"), "content",
				 question->system);
	fg_json_set_text(fg_llm_add_message(messages, "user"), "content", question->user);
	if (dialect->json_mode != FG_LLM_JSON_BY_PROMPT)
		set_format(fg_json_set_object(body, "response_format"), dialect->json_mode,
			   question);
	return body;
}

static void authorize(const struct fg_llm_endpoint *endpoint, const char *body, fg_strings *headers)
{
	(void)body;
	if (endpoint->key)
		FG_PUSH(*headers, fg_format("Authorization: Bearer %s", endpoint->key));
}

static const char *stop_of(const cJSON *choice)
{
	/* A router may report a plain stop, and beside it what the model's own server said. */
	const char *native = fg_json_text(choice, "native_finish_reason");
	enum fg_llm_answer_status status = fg_llm_stop_status(native);
	const cJSON *part;

	if (*fg_json_text(choice, "message.refusal"))
		return "refusal";
	cJSON_ArrayForEach (part, fg_json_get(choice, "message.content"))
		if (fg_json_is(part, "type", "refusal"))
			return "refusal";
	if (status != FG_LLM_ANSWERED && status != FG_LLM_INVALID)
		return native;
	return fg_json_text(choice, "finish_reason");
}

/* The count should include cached tokens. If it is below theirs, this server counts them apart. */
static long prompt_tokens(const cJSON *usage)
{
	long counted = fg_llm_tokens(usage, "prompt_tokens");
	long cached = FG_MAX(fg_llm_tokens(usage, "prompt_tokens_details.cached_tokens"),
			     fg_llm_tokens(usage, "cache_read_input_tokens") +
				     fg_llm_tokens(usage, "cache_creation_input_tokens"));

	return cached > counted ? counted + cached : counted;
}

static struct fg_llm_completion read_reply(const cJSON *reply)
{
	const cJSON *choice = cJSON_GetArrayItem(fg_json_get(reply, "choices"), 0);

	return (struct fg_llm_completion){
		.stop = stop_of(choice),
		.content = fg_json_get(choice, "message.content"),
		.error = fg_json_get(choice, "error"),
		.input_tokens = prompt_tokens(fg_json_get(reply, "usage")),
		.output_tokens = fg_llm_tokens(reply, "usage.completion_tokens"),
	};
}

static bool adapt(struct fg_llm_dialect *dialect, const char *message)
{
	if (!dialect->switched_tokens_field && strstr(message, tokens_field(dialect))) {
		dialect->old_tokens_field = !dialect->old_tokens_field;
		dialect->switched_tokens_field = true;
		return true;
	}
	if (dialect->json_mode == FG_LLM_JSON_BY_PROMPT ||
	    !(strstr(message, "response_format") || strstr(message, "json_schema") ||
	      strstr(message, "json_object") || strstr(message, "json mode") ||
	      strstr(message, "JSON mode")))
		return false;
	dialect->json_mode++;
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
