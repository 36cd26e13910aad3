#include "llm/tasks/annotate.h"

#include "llm/numbers.h"
#include "llm/tasks/holds.h"
#include "render/text/sanitize.h"

#include <stdlib.h>
#include <string.h>

cJSON *fg_llm_notes_of(const struct fg_llm_session *asking, cJSON *record)
{
	const char *provider = fg_llm_provider(asking->model),
		   *name = fg_llm_model_id(asking->model);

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

static char *invented_number(const cJSON *answer, const cJSON *evidence)
{
	struct fg_llm_numbers numbers = { 0 };

	fg_llm_numbers_add_json(&numbers, evidence);
	char *invented = fg_llm_numbers_find_unknown_json(&numbers, answer);

	fg_llm_numbers_release(&numbers);
	return invented;
}

static bool drop(cJSON *note, const char *reason, const char *why)
{
	fg_json_set_text(note, "dropped", reason);
	fg_json_set_text(note, "why", why);
	return true;
}

/* Marks the note as dropped if the answer fails a check that a schema cannot make. */
static bool drop_if_unfit(cJSON *note, const struct fg_llm_task *task, const cJSON *answer,
			  const cJSON *evidence)
{
	const char *fault = task && task->fault ? task->fault(answer, evidence) : NULL;
	const cJSON *field;

	if (fault)
		return drop(note, "invalid", fault);
	cJSON_ArrayForEach (field, answer) {
		const char *text = fg_json_string(field);

		if (strlen(text) > FG_MAX_PHRASE)
			return drop(note, "too_long", "it wrote more than a short paragraph");
		if (cJSON_IsString(field) && !text[strspn(text, " \t\r\n")])
			return drop(note, "invalid", "it left a field empty");
	}
	char *invented = invented_number(answer, evidence);

	if (!invented)
		return false;
	char *why = fg_format("it wrote %.40s, which is not in the evidence", invented);

	drop(note, "number", why);
	free(why);
	free(invented);
	return true;
}

/* Records are saved and passed around, so a secret that the model repeats is cleared here too. */
static void keep(cJSON *note, const cJSON *answer)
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
	if (drop_if_unfit(note, NULL, answer, evidence))
		return false;
	keep(note, answer);
	return true;
}

struct fg_llm_answer fg_llm_ask_prompt(struct fg_llm_session *asking, const char *task,
				       const struct fg_llm_prompt *prompt, const cJSON *evidence,
				       const char *mock)
{
	struct fg_buf user = { 0 };

	fg_buf_add_json(&user, evidence);
	struct fg_llm_answer answer = fg_llm_ask(asking->model, &(struct fg_llm_question){
									.name = task,
									.system = prompt->system,
									.user = user.data,
									.schema = prompt->schema,
									.mock = mock,
								});

	fg_buf_release(&user);
	return answer;
}

static cJSON *note_on(struct fg_llm_session *asking, const struct fg_llm_task *task,
		      const struct fg_llm_prompt *prompt, const cJSON *evidence)
{
	cJSON *note = fg_json_object();
	struct fg_llm_answer answer =
		fg_llm_ask_prompt(asking, task->name, prompt, evidence, task->mock);

	fg_json_set_count(note, "prompt", prompt->version);
	if (answer.status != FG_LLM_ANSWERED)
		drop(note, fg_llm_answer_status_names[answer.status], answer.why);
	else if (!drop_if_unfit(note, task, answer.object, evidence))
		keep(note, answer.object);
	fg_llm_answer_release(&answer);
	return note;
}

/* One warning for each reason: a model that is down would otherwise fill the screen. */
void fg_llm_count_dropped(struct fg_llm_session *asking, const char *what, const char *reason,
			  const char *why)
{
	if (!fg_json_count(asking->dropped, reason))
		fg_warn("warning: going on without the model's %s (%s): %s", what, reason, why);
	add_count(asking->dropped, reason, 1);
}

static void ask_about(struct fg_llm_session *asking, const struct fg_llm_task *task,
		      const struct fg_llm_prompt *prompt, const fg_llm_group *subject)
{
	const cJSON *record = subject->items[0];
	cJSON *evidence = task->needless && task->needless(record) ? NULL : task->evidence(record);

	if (!evidence)
		return;
	cJSON *note = note_on(asking, task, prompt, evidence);

	for (size_t i = 0; i < subject->count; i++)
		fg_json_set(fg_llm_notes_of(asking, subject->items[i]), task->name,
			    fg_allocated(cJSON_Duplicate(note, true)));
	if (fg_json_get(note, "dropped")) {
		fg_llm_count_dropped(asking, task->name, fg_json_text(note, "dropped"),
				     fg_json_text(note, "why"));
	} else {
		asking->answered++;
		if (task->objects && task->objects(note, record))
			fg_llm_hold(asking, subject);
	}
	cJSON_Delete(note);
	cJSON_Delete(evidence);
}

void fg_llm_annotate(struct fg_llm_session *asking, const struct fg_llm_task *task,
		     const fg_llm_groups *subjects)
{
	struct fg_llm_prompt prompt = fg_llm_prompt_load(task->text, task->schema);

	for (size_t i = 0; i < subjects->count; i++)
		ask_about(asking, task, &prompt, &subjects->items[i]);
	fg_llm_prompt_release(&prompt);
}

static void sum_up(const struct fg_llm_session *asking, cJSON *sums)
{
	struct fg_llm_usage usage = fg_llm_usage(asking->model);
	cJSON *dropped = fg_json_get(sums, "dropped");
	const cJSON *reason;

	add_count(sums, "calls", usage.calls);
	add_count(sums, "cache_hits", usage.cache_hits);
	add_count(sums, "input_tokens", usage.input_tokens);
	add_count(sums, "output_tokens", usage.output_tokens);
	add_count(sums, "answered", asking->answered);
	add_count(sums, "held", asking->held);
	if (!cJSON_IsObject(dropped))
		dropped = fg_json_set_object(sums, "dropped");
	cJSON_ArrayForEach (reason, asking->dropped)
		add_count(dropped, reason->string, fg_json_count(asking->dropped, reason->string));
}

void fg_llm_add_totals(const struct fg_llm_session *asking, const fg_record_list *records)
{
	for (size_t i = 0; i < records->count; i++)
		if (fg_json_is(records->items[i], "kind", "summary") &&
		    !fg_record_is_screened(records->items[i])) {
			sum_up(asking, fg_llm_notes_of(asking, records->items[i]));
			return;
		}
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

/* An example must not teach an answer that we would drop. */
static cJSON *fit_label(const struct fg_llm_task *task, const cJSON *record, const cJSON *evidence)
{
	cJSON *answer = task->label(record), *note = fg_json_object();

	if (answer && drop_if_unfit(note, task, answer, evidence)) {
		cJSON_Delete(answer);
		answer = NULL;
	}
	cJSON_Delete(note);
	return answer;
}

long fg_llm_print_questions(const struct fg_llm_task *task, const fg_llm_groups *subjects,
			    bool labelled)
{
	struct fg_llm_prompt prompt = fg_llm_prompt_load(task->text, task->schema);
	long printed = 0;

	for (size_t i = 0; i < subjects->count; i++) {
		const cJSON *record = subjects->items[i].items[0];
		cJSON *evidence = task->evidence(record);
		cJSON *answer = evidence && labelled ? fit_label(task, record, evidence) : NULL;

		if (labelled ? answer != NULL
			     : evidence && !(task->needless && task->needless(record))) {
			fg_llm_print_chat(&prompt, evidence, answer);
			printed++;
		}
		cJSON_Delete(answer);
		cJSON_Delete(evidence);
	}
	fg_llm_prompt_release(&prompt);
	return printed;
}
