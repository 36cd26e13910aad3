/* Runs one of the tasks of llm/tasks/task.h over groups of records, for fg-ask(1). */
#include "llm/tasks/task.h"

#include "llm/tasks/holds.h"

static bool accept_answer(cJSON *note, const struct fg_llm_task *task, const cJSON *answer,
			  const cJSON *evidence)
{
	const char *problem = task->validate ? task->validate(answer, evidence) : NULL;

	return problem ? fg_llm_drop_note(note, "invalid", problem)
		       : fg_llm_accept_answer(note, answer, evidence);
}

static cJSON *note_on(struct fg_llm_session *session, const struct fg_llm_task *task,
		      const struct fg_llm_prompt *prompt, const cJSON *evidence)
{
	cJSON *note = fg_json_object();
	struct fg_llm_answer answer =
		fg_llm_ask_prompt(session->llm, task->name, prompt, evidence, task->mock);

	fg_json_set_count(note, "prompt", prompt->version);
	if (answer.status != FG_LLM_ANSWERED)
		fg_llm_drop_note(note, fg_llm_answer_status_names[answer.status], answer.why);
	else
		accept_answer(note, task, answer.object, evidence);
	fg_llm_answer_release(&answer);
	return note;
}

static void ask_about(struct fg_llm_session *session, const struct fg_llm_task *task,
		      const struct fg_llm_prompt *prompt, const fg_llm_group *group, long hold_days)
{
	const struct fg_record *record = group->items[0];
	cJSON *evidence = task->skip && task->skip(record) ? NULL : task->evidence(record->json);

	if (!evidence)
		return;
	cJSON *note = note_on(session, task, prompt, evidence);

	for (size_t i = 0; i < group->count; i++)
		fg_json_set(fg_llm_notes_of(session, group->items[i]->json), task->name,
			    fg_allocated(cJSON_Duplicate(note, true)));
	if (fg_json_get(note, "dropped")) {
		fg_llm_count_dropped(session, task->name, fg_json_text(note, "dropped"),
				     fg_json_text(note, "why"));
	} else {
		session->answered++;
		if (task->objects && task->objects(note, record))
			fg_llm_hold(session, group, hold_days);
	}
	cJSON_Delete(note);
	cJSON_Delete(evidence);
}

void fg_llm_annotate(struct fg_llm_session *session, const struct fg_llm_task *task,
		     const fg_llm_groups *groups, long hold_days)
{
	struct fg_llm_prompt prompt = fg_llm_prompt_load(task->text, task->schema);

	for (size_t i = 0; i < groups->count; i++)
		ask_about(session, task, &prompt, &groups->items[i], hold_days);
	fg_llm_prompt_release(&prompt);
}

/* An example must not teach an answer that we would drop. */
static cJSON *valid_label(const struct fg_llm_task *task, const struct fg_record *record,
			  const cJSON *evidence)
{
	cJSON *answer = task->label(record), *note = fg_json_object();

	if (answer && !accept_answer(note, task, answer, evidence)) {
		cJSON_Delete(answer);
		answer = NULL;
	}
	cJSON_Delete(note);
	return answer;
}

long fg_llm_print_questions(const struct fg_llm_task *task, const fg_llm_groups *groups,
			    bool labelled)
{
	struct fg_llm_prompt prompt = fg_llm_prompt_load(task->text, task->schema);
	long printed = 0;

	for (size_t i = 0; i < groups->count; i++) {
		const struct fg_record *record = groups->items[i].items[0];
		cJSON *evidence = task->evidence(record->json);
		cJSON *answer = evidence && labelled ? valid_label(task, record, evidence) : NULL;

		if (labelled ? answer != NULL : evidence && !(task->skip && task->skip(record))) {
			fg_llm_print_chat(&prompt, evidence, answer);
			printed++;
		}
		cJSON_Delete(answer);
		cJSON_Delete(evidence);
	}
	fg_llm_prompt_release(&prompt);
	return printed;
}
