#include "llm/tasks/session.h"

#include "io/jsonl.h"
#include "llm/numbers.h"
#include "render/text/sanitize.h"

#include <stdlib.h>
#include <string.h>

struct fg_llm_answer fg_llm_ask_prompt(struct fg_llm *llm, const char *task,
				       const struct fg_llm_prompt *prompt, const cJSON *evidence,
				       const char *mock)
{
	struct fg_buf user = { 0 };

	fg_buf_add_json(&user, evidence);
	struct fg_llm_question question = { .name = task,
					    .system = prompt->system,
					    .user = user.data,
					    .schema = prompt->schema,
					    .mock = mock };
	struct fg_llm_answer answer = fg_llm_ask(llm, &question);

	fg_buf_release(&user);
	return answer;
}

static void add_message(cJSON *messages, const char *role, const char *text, const cJSON *value)
{
	cJSON *message = fg_json_set_object(messages, NULL);
	struct fg_buf json = { 0 };

	if (value)
		fg_buf_add_json(&json, value);
	fg_json_set_text(message, "role", role);
	fg_json_set_text(message, "content", value ? json.data : text);
	fg_buf_release(&json);
}

void fg_llm_print_chat(const struct fg_llm_prompt *prompt, const cJSON *evidence,
		       const cJSON *answer)
{
	cJSON *chat = fg_json_object(), *messages = fg_json_set_array(chat, "messages");

	add_message(messages, "system", prompt->system, NULL);
	add_message(messages, "user", NULL, evidence);
	if (answer)
		add_message(messages, "assistant", NULL, answer);
	fg_jsonl_print(chat);
	cJSON_Delete(chat);
}

cJSON *fg_llm_notes_of(const struct fg_llm_session *session, cJSON *record)
{
	const char *provider = fg_llm_provider(session->llm), *name = fg_llm_model_id(session->llm);

	if (!fg_json_is(record, "model.provider", provider) ||
	    !fg_json_is(record, "model.model", name)) {
		cJSON *notes = fg_json_set_object(record, "model");

		fg_json_set_text(notes, "provider", provider);
		fg_json_set_text(notes, "model", name);
	}
	return fg_json_get(record, "model");
}

static void add_count(cJSON *counts, const char *key, long more)
{
	fg_json_set_count(counts, key, fg_json_count(counts, key) + more);
}

bool fg_llm_drop_note(cJSON *note, const char *reason, const char *why)
{
	fg_json_set_text(note, "dropped", reason);
	fg_json_set_text(note, "why", why);
	return false;
}

/* Records are saved and passed around, so a secret that the model repeats is redacted here too. */
static void copy_fields(cJSON *note, const cJSON *answer)
{
	const cJSON *field;

	cJSON_ArrayForEach (field, answer)
		if (cJSON_IsString(field)) {
			char *text = fg_sanitize(field->valuestring, FG_MAX_PHRASE);

			fg_json_set_text(note, field->string, text);
			free(text);
		} else {
			fg_json_copy(note, field->string, answer, field->string);
		}
}

bool fg_llm_accept_answer(cJSON *note, const cJSON *answer, const cJSON *evidence)
{
	const cJSON *field;

	cJSON_ArrayForEach (field, answer) {
		const char *text = fg_json_string(field);

		if (strlen(text) > FG_MAX_PHRASE)
			return fg_llm_drop_note(note, "too_long",
						"it wrote more than a short paragraph");
		if (cJSON_IsString(field) && !text[strspn(text, " \t\r\n")])
			return fg_llm_drop_note(note, "invalid", "it left a field empty");
	}
	char *unknown = fg_llm_numbers_find_unknown_json(evidence, answer);

	if (!unknown) {
		copy_fields(note, answer);
		return true;
	}
	char *why = fg_format("it wrote %.40s, which is not in the evidence", unknown);

	fg_llm_drop_note(note, "number", why);
	free(why);
	free(unknown);
	return false;
}

/* One warning for each reason: a model that is down would otherwise fill the screen. */
void fg_llm_count_dropped(struct fg_llm_session *session, const char *what, const char *reason,
			  const char *why)
{
	if (!fg_json_count(session->dropped, reason))
		fg_warn("warning: going on without the model's %s (%s): %s", what, reason, why);
	add_count(session->dropped, reason, 1);
}

void fg_llm_add_totals(const struct fg_llm_session *session, cJSON *summary)
{
	struct fg_llm_usage usage = fg_llm_usage(session->llm);
	cJSON *sums = fg_llm_notes_of(session, summary), *dropped = fg_json_get(sums, "dropped");
	const cJSON *reason;

	add_count(sums, "calls", usage.calls);
	add_count(sums, "cache_hits", usage.cache_hits);
	add_count(sums, "input_tokens", usage.input_tokens);
	add_count(sums, "output_tokens", usage.output_tokens);
	add_count(sums, "answered", session->answered);
	add_count(sums, "held", session->held);
	if (!cJSON_IsObject(dropped))
		dropped = fg_json_set_object(sums, "dropped");
	cJSON_ArrayForEach (reason, session->dropped)
		add_count(dropped, reason->string, fg_json_count(session->dropped, reason->string));
}
