#include "llm/client.h"

#include "llm/cache.h"
#include "llm/exchange.h"
#include "llm/schema.h"
#include "secrets/redact.h"

#include <stdlib.h>
#include <strings.h>

const char *const fg_llm_answer_status_names[] = {
	[FG_LLM_ANSWERED] = "answered",	      [FG_LLM_REFUSED] = "refused",
	[FG_LLM_CUT_OFF] = "cut_off",	      [FG_LLM_INVALID] = "invalid",
	[FG_LLM_REJECTED] = "rejected",	      [FG_LLM_UNAVAILABLE] = "unavailable",
	[FG_LLM_OVER_BUDGET] = "over_budget",
};

struct fg_llm {
	const struct fg_llm_settings *settings;
	struct fg_llm_endpoint endpoint; /* empty for the mock */
	struct fg_llm_usage usage;
};

struct fg_llm *fg_llm_open(const struct fg_llm_settings *settings)
{
	const char *provider = settings->provider ? settings->provider : "";

	if (!settings->mock && !*provider && settings->model && *settings->model)
		fg_die("model is set but model-provider is not: expected anthropic, openai, "
		       "bedrock or none");
	if (!settings->mock && (!*provider || strcasecmp(provider, "none") == 0))
		return NULL;
	struct fg_llm *model = fg_alloc(1, sizeof(*model));

	model->settings = settings;
	if (!settings->mock)
		fg_llm_endpoint_open(&model->endpoint, settings);
	return model;
}

void fg_llm_close(struct fg_llm *model)
{
	if (model)
		fg_llm_endpoint_close(&model->endpoint);
	free(model);
}

const char *fg_llm_provider(const struct fg_llm *model)
{
	return model->settings->mock ? "mock" : model->endpoint.protocol->name;
}

const char *fg_llm_model_id(const struct fg_llm *model)
{
	return model->settings->mock ? "mock" : model->settings->model;
}

static bool spend_call(struct fg_llm *model)
{
	if (model->usage.calls >= model->settings->max_calls)
		return false;
	model->usage.calls++;
	return true;
}

static struct fg_llm_answer over_budget(const struct fg_llm *model)
{
	return (struct fg_llm_answer){ .status = FG_LLM_OVER_BUDGET,
				       .why = fg_format("max-calls (%ld) is spent",
							model->settings->max_calls) };
}

static struct fg_llm_answer ask_mock(struct fg_llm *model, const struct fg_llm_question *question)
{
	if (!spend_call(model))
		return over_budget(model);
	if (question->mock)
		return fg_llm_answer_parse(question->mock, question->schema);
	return (struct fg_llm_answer){ .object = fg_llm_schema_placeholder(
					       question->schema,
					       "A mock answer; no model was asked.") };
}

static struct fg_llm_answer ask_server(struct fg_llm *model, const struct fg_llm_request *prompt)
{
	struct fg_llm_endpoint *to = &model->endpoint;

	if (to->trouble)
		return (struct fg_llm_answer){ .status = FG_LLM_UNAVAILABLE,
					       .why = fg_strdup(to->trouble) };
	if (!spend_call(model))
		return over_budget(model);
	/* The key may be in the environment for the sake of another server. */
	if (to->lends_credentials && model->usage.calls == 1)
		fg_warn("warning: sending your %s credentials to %s, as the settings say",
			to->protocol->name, model->settings->url);

	struct fg_llm_answer answer = fg_llm_send(to, prompt, &model->usage);

	if (answer.status == FG_LLM_UNAVAILABLE)
		to->trouble = fg_strdup(answer.why);
	return answer;
}

static struct fg_llm_answer ask_once(struct fg_llm *model, const struct fg_llm_request *prompt)
{
	char *path = fg_llm_cache_path(&model->endpoint, prompt);
	struct fg_llm_answer answer;

	if (path && fg_llm_cache_read(path, prompt->schema, &answer)) {
		model->usage.cache_hits++;
	} else {
		answer = ask_server(model, prompt);
		if (path)
			fg_llm_cache_write(path, &answer);
	}
	free(path);
	return answer;
}

static struct fg_llm_answer ask_model(struct fg_llm *model, const struct fg_llm_question *question)
{
	cJSON *schema = fg_llm_schema_strict(question->schema);
	struct fg_buf system = { 0 }, user = { 0 };

	/* Some servers ignore a schema, and others enforce it without showing it to the model. */
	fg_buf_addf(&system, "%s\n\nAnswer with one JSON object and nothing else. Its schema:\n",
		    question->system);
	fg_buf_add_json(&system, schema);
	fg_buf_add_redacted(&user, question->user);

	struct fg_llm_request prompt = { question->name, system.data, fg_buf_text(&user), schema };
	struct fg_llm_answer answer = ask_once(model, &prompt);

	fg_buf_release(&system);
	fg_buf_release(&user);
	cJSON_Delete(schema);
	return answer;
}

struct fg_llm_answer fg_llm_ask(struct fg_llm *model, const struct fg_llm_question *question)
{
	struct fg_llm_answer answer =
		model->settings->mock ? ask_mock(model, question) : ask_model(model, question);

	model->usage.failures += answer.status != FG_LLM_ANSWERED;
	return answer;
}

void fg_llm_answer_release(struct fg_llm_answer *answer)
{
	cJSON_Delete(answer->object);
	free(answer->why);
	answer->object = NULL;
	answer->why = NULL;
}

struct fg_llm_usage fg_llm_usage(const struct fg_llm *model)
{
	return model->usage;
}

void fg_llm_print_usage(const struct fg_llm *model)
{
	const struct fg_llm_usage *usage = &model->usage;

	if (model->settings->mock)
		fg_info("mock: %ld placeholder answer%s; no model was asked", usage->calls,
			fg_plural(usage->calls));
	else
		fg_info("%s %s: %ld call%s, %ld from the cache, %ld tokens in and %ld out",
			fg_llm_provider(model), fg_llm_model_id(model), usage->calls,
			fg_plural(usage->calls), usage->cache_hits, usage->input_tokens,
			usage->output_tokens);
}
