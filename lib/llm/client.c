#include "llm/client.h"

#include "llm/endpoint.h"
#include "llm/schema.h"
#include "secrets/redact.h"

#include <stdlib.h>
#include <strings.h>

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
	struct fg_llm *llm = fg_alloc(1, sizeof(*llm));

	llm->settings = settings;
	if (!settings->mock)
		fg_llm_endpoint_open(&llm->endpoint, settings);
	return llm;
}

void fg_llm_close(struct fg_llm *llm)
{
	if (llm)
		fg_llm_endpoint_close(&llm->endpoint);
	free(llm);
}

const char *fg_llm_provider(const struct fg_llm *llm)
{
	return llm->settings->mock ? "mock" : llm->endpoint.protocol->name;
}

const char *fg_llm_model_id(const struct fg_llm *llm)
{
	return llm->settings->mock ? "mock" : llm->settings->model;
}

static bool spend_call(struct fg_llm *llm)
{
	if (llm->usage.calls >= llm->settings->max_calls)
		return false;
	llm->usage.calls++;
	return true;
}

static struct fg_llm_answer over_budget(const struct fg_llm *llm)
{
	return (struct fg_llm_answer){ .status = FG_LLM_OVER_BUDGET,
				       .why = fg_format("max-calls (%ld) is spent",
							llm->settings->max_calls) };
}

static struct fg_llm_answer ask_mock(struct fg_llm *llm, const struct fg_llm_question *question)
{
	return spend_call(llm) ? fg_llm_answer_parse(question->mock, question->schema)
			       : over_budget(llm);
}

static struct fg_llm_answer ask_server(struct fg_llm *llm, const struct fg_llm_question *question)
{
	struct fg_llm_endpoint *endpoint = &llm->endpoint;

	if (endpoint->unavailable)
		return (struct fg_llm_answer){ .status = FG_LLM_UNAVAILABLE,
					       .why = fg_strdup(endpoint->unavailable) };
	if (!spend_call(llm))
		return over_budget(llm);
	/* The key may be in the environment for the sake of another server. */
	if (endpoint->credentials_leave_provider && llm->usage.calls == 1)
		fg_warn("warning: sending your %s credentials to %s, as the settings say",
			endpoint->protocol->name, llm->settings->url);

	struct fg_llm_answer answer = fg_llm_send(endpoint, question, &llm->usage);

	if (answer.status == FG_LLM_UNAVAILABLE)
		endpoint->unavailable = fg_strdup(answer.why);
	return answer;
}

static struct fg_llm_answer ask_cache_or_server(struct fg_llm *llm,
						const struct fg_llm_question *question)
{
	char *path = fg_llm_cache_path(&llm->endpoint, question);
	struct fg_llm_answer answer;

	if (path && fg_llm_cache_read(path, question->schema, &answer)) {
		llm->usage.cache_hits++;
	} else {
		answer = ask_server(llm, question);
		if (path)
			fg_llm_cache_write(path, &answer);
	}
	free(path);
	return answer;
}

static struct fg_llm_answer ask_model(struct fg_llm *llm, const struct fg_llm_question *question)
{
	cJSON *schema = fg_llm_schema_strict(question->schema);
	struct fg_buf system = { 0 }, user = { 0 };

	/* Some servers ignore a schema, and others enforce it without showing it to the model. */
	fg_buf_addf(&system, "%s\n\nAnswer with one JSON object and nothing else. Its schema:\n",
		    question->system);
	fg_buf_add_json(&system, schema);
	fg_buf_add_redacted(&user, question->user);

	struct fg_llm_question sent = { .name = question->name,
					.system = system.data,
					.user = fg_buf_text(&user),
					.schema = schema };
	struct fg_llm_answer answer = ask_cache_or_server(llm, &sent);

	fg_buf_release(&system);
	fg_buf_release(&user);
	cJSON_Delete(schema);
	return answer;
}

struct fg_llm_answer fg_llm_ask(struct fg_llm *llm, const struct fg_llm_question *question)
{
	return llm->settings->mock ? ask_mock(llm, question) : ask_model(llm, question);
}

struct fg_llm_usage fg_llm_usage(const struct fg_llm *llm)
{
	return llm->usage;
}

void fg_llm_print_usage(const struct fg_llm *llm)
{
	const struct fg_llm_usage *usage = &llm->usage;

	if (llm->settings->mock)
		fg_info("mock: %ld placeholder answer%s; no model was asked", usage->calls,
			fg_plural(usage->calls));
	else
		fg_info("%s %s: %ld call%s, %ld from the cache, %ld tokens in and %ld out",
			fg_llm_provider(llm), fg_llm_model_id(llm), usage->calls,
			fg_plural(usage->calls), usage->cache_hits, usage->input_tokens,
			usage->output_tokens);
}
