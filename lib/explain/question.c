#include "explain/question.h"

#include "explain/sections.h"
#include "llm/numbers.h"
#include "llm/prompt.h"
#include "render/text/sanitize.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_ANSWER = 4000, MAX_QUESTION = 4000 };

#include "llm/prompts/explain.json.inc"
#include "llm/prompts/explain.txt.inc"

#define MOCK_ANSWER "{\"next\":\"answer\",\"answer\":\"A mock answer; no model was asked.\"}"

struct dialogue {
	const struct fg_explain_context *context;
	struct fg_llm_prompt prompt;
	struct fg_buf sent;
	struct fg_map numbers; /* of the evidence sent; the question's are not evidence */
	cJSON *result;
};

/* The answer schema's list of what the model may ask for. Validation refuses any other tool. */
static cJSON *choices(const struct dialogue *dialogue)
{
	return fg_json_get(dialogue->prompt.schema, "properties.next.enum");
}

static void remove_tool(struct dialogue *dialogue, const char *tool)
{
	cJSON *choice;

	cJSON_ArrayForEach (choice, choices(dialogue))
		if (fg_equal(fg_json_string(choice), tool)) {
			cJSON_Delete(cJSON_DetachItemViaPointer(choices(dialogue), choice));
			return;
		}
}

static void send_section(struct dialogue *dialogue, const struct fg_explain_section *section)
{
	fg_strings lines = fg_explain_section_lines(section, dialogue->context, true);

	fg_buf_addf(&dialogue->sent, "\n[%s] %s\n", section->name, section->title);
	for (size_t i = 0; i < lines.count; i++) {
		fg_buf_addf(&dialogue->sent, "%s%s\n",
			    *lines.items[i] == FG_EXPLAIN_QUOTED ? "" : "- ", lines.items[i]);
		fg_llm_numbers_add(&dialogue->numbers, lines.items[i]);
	}
	if (!lines.count)
		fg_buf_adds(&dialogue->sent, "Nothing is known.\n");
	remove_tool(dialogue, section->name);
	fg_strings_release(&lines);
}

static void begin(struct dialogue *dialogue, const char *question)
{
	char *test = fg_sanitize(dialogue->context->record.test.test, FG_MAX_PHRASE);

	fg_buf_addf(&dialogue->sent, "Question: %s\n\nTest: ", question);
	fg_buf_add_printable(&dialogue->sent, test);
	fg_buf_addc(&dialogue->sent, '\n');
	fg_llm_numbers_add(&dialogue->numbers, test);
	for (const struct fg_explain_section *section = fg_explain_sections; section->name;
	     section++)
		if (!section->tool)
			send_section(dialogue, section);
	free(test);
}

static void conclude(struct dialogue *dialogue, const char *said)
{
	char *invented = fg_llm_numbers_find_unknown(&dialogue->numbers, said);
	char *safe = fg_sanitize(said, MAX_ANSWER), *answer = fg_trim(safe);

	if (strlen(said) > MAX_ANSWER)
		fg_json_set_text(dialogue->result, "dropped", "the answer is too long");
	else if (invented)
		fg_json_set_textf(
			dialogue->result, "dropped",
			"it wrote the number '%s', which is not in the evidence that it read",
			invented);
	else if (!*answer)
		fg_json_set_text(dialogue->result, "dropped", "the answer is empty");
	else
		fg_json_set_text(dialogue->result, "answer", answer);
	free(invented);
	free(safe);
}

/* Asks once, and returns whether the model chose to read on. */
static bool take_step(struct dialogue *dialogue, struct fg_llm *model)
{
	struct fg_llm_question question = { .name = "explain",
					    .system = dialogue->prompt.system,
					    .user = dialogue->sent.data,
					    .schema = dialogue->prompt.schema,
					    .mock = MOCK_ANSWER };
	struct fg_llm_answer answer = fg_llm_ask(model, &question);
	const struct fg_explain_section *section = fg_explain_sections;

	while (section->name && !fg_json_is(answer.object, "next", section->name))
		section++;
	if (answer.status != FG_LLM_ANSWERED) {
		fg_json_set_text(dialogue->result, "dropped", answer.why);
	} else if (section->name) {
		fg_json_set_text(fg_json_get(dialogue->result, "read"), NULL, section->name);
		send_section(dialogue, section);
	} else {
		conclude(dialogue, fg_json_text(answer.object, "answer"));
	}
	fg_llm_answer_release(&answer);
	return section->name != NULL;
}

cJSON *fg_explain_ask(struct fg_llm *model, const struct fg_explain_context *context,
		      const char *question, long steps)
{
	struct dialogue dialogue = { .context = context,
				     .prompt = fg_llm_prompt_load(explain_txt, explain_json),
				     .result = fg_json_object() };
	char *safe = fg_sanitize(question, MAX_QUESTION);

	fg_json_set_text(dialogue.result, "provider", fg_llm_provider(model));
	fg_json_set_text(dialogue.result, "model", fg_llm_model_id(model));
	fg_json_set_count(dialogue.result, "prompt", dialogue.prompt.version);
	fg_json_set_text(dialogue.result, "question", safe);
	fg_json_set_array(dialogue.result, "read");
	begin(&dialogue, safe);
	do {
		if (steps-- <= 0)
			for (const struct fg_explain_section *section = fg_explain_sections;
			     section->name; section++)
				remove_tool(&dialogue, section->name);
	} while (take_step(&dialogue, model));
	fg_map_release(&dialogue.numbers);
	fg_llm_prompt_release(&dialogue.prompt);
	fg_buf_release(&dialogue.sent);
	free(safe);
	return dialogue.result;
}
