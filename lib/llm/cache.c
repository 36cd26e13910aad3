/*
 * The cache of a language model's answers, which spares paying twice for one question. Each answer
 * is a file, named by a hash of the question and the model.
 */
#include "llm/endpoint.h"

#include "base/sha256.h"
#include "io/jsonl.h"
#include "llm/schema.h"

#include <stdlib.h>

/* Raise it when a reply would now be judged otherwise than when it was saved. */
enum { CACHE_VERSION = 2 };

char *fg_llm_cache_path(const struct fg_llm_endpoint *endpoint,
			const struct fg_llm_question *question)
{
	const struct fg_llm_settings *settings = endpoint->settings;
	/* The schema is part of the system text. */
	const char *parts[] = { endpoint->protocol->name, settings->url ? settings->url : "",
				settings->model, question->system, question->user };
	struct fg_buf all = { 0 };

	if (!settings->cache || !*settings->cache)
		return NULL;
	fg_buf_addf(&all, "%d %ld", CACHE_VERSION, settings->max_tokens);
	for (size_t i = 0; i < FG_LENGTH(parts); i++) {
		fg_buf_addc(&all, '\0');
		fg_buf_adds(&all, parts[i]);
	}
	char *path =
		fg_format("%s/%s.json", settings->cache, fg_sha256(all.data, all.length, 40).hex);

	fg_buf_release(&all);
	return path;
}

static bool was_paid_for(enum fg_llm_answer_status status)
{
	return status == FG_LLM_ANSWERED || status == FG_LLM_REFUSED || status == FG_LLM_CUT_OFF ||
	       status == FG_LLM_INVALID;
}

static bool take_object(cJSON *entry, const cJSON *schema, struct fg_llm_answer *answer)
{
	cJSON *object = fg_json_get(entry, "answer");
	char *problem = object ? fg_llm_schema_validate(schema, object) : NULL;
	bool fits = object && !problem;

	if (fits)
		*answer = (struct fg_llm_answer){ .object = cJSON_Duplicate(object, true) };
	free(problem);
	return fits;
}

static bool take_failure(const cJSON *entry, struct fg_llm_answer *answer)
{
	for (enum fg_llm_answer_status status = FG_LLM_REFUSED; was_paid_for(status); status++)
		if (fg_json_is(entry, "status", fg_llm_answer_status_names[status])) {
			*answer = (struct fg_llm_answer){
				.status = status, .why = fg_strdup(fg_json_text(entry, "why"))
			};
			return true;
		}
	return false;
}

bool fg_llm_cache_read(const char *path, const cJSON *schema, struct fg_llm_answer *answer)
{
	cJSON *entry = fg_json_load(path);
	bool found = take_object(entry, schema, answer) || take_failure(entry, answer);

	cJSON_Delete(entry);
	return found;
}

void fg_llm_cache_write(const char *path, const struct fg_llm_answer *answer)
{
	if (!was_paid_for(answer->status))
		return;
	cJSON *entry = fg_json_object();

	fg_json_set_text(entry, "status", fg_llm_answer_status_names[answer->status]);
	if (answer->object)
		fg_json_set(entry, "answer", cJSON_Duplicate(answer->object, true));
	else
		fg_json_set_text(entry, "why", answer->why);
	fg_json_save(path, entry);
}
