#include "explain/inquiry.h"

#include "explain/parts.h"
#include "llm/numbers.h"
#include "llm/prompt.h"
#include "render/text/sanitize.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_ANSWER = 4000, LONGEST_QUESTION = 4000 };

static const unsigned char prompt_text[] = {
#include "llm/prompts/explain.txt.inc"
};
static const unsigned char prompt_schema[] = {
#include "llm/prompts/explain.json.inc"
};

struct inquiry {
	const struct fg_subject *subject;
	struct fg_llm_prompt prompt;
	struct fg_buf sent;
	struct fg_llm_numbers numbers; /* of the evidence sent; the question's are not evidence */
	cJSON *result;
};

/* The schema's list of what may come next. Validation then refuses any other tool. */
static cJSON *choices(const struct inquiry *inquiry)
{
	return fg_json_get(inquiry->prompt.schema, "properties.next.enum");
}

static void withdraw(struct inquiry *inquiry, const char *tool)
{
	cJSON *choice;

	cJSON_ArrayForEach (choice, choices(inquiry))
		if (fg_equal(fg_json_string(choice), tool)) {
			cJSON_Delete(cJSON_DetachItemViaPointer(choices(inquiry), choice));
			return;
		}
}

static void show(struct inquiry *inquiry, const struct fg_part_kind *kind)
{
	fg_strings lines = fg_part_lines(kind, inquiry->subject, true);

	fg_buf_addf(&inquiry->sent, "\n[%s] %s\n", kind->name, kind->title);
	for (size_t i = 0; i < lines.count; i++) {
		fg_buf_addf(&inquiry->sent, "%s%s\n", *lines.items[i] == FG_QUOTED ? "" : "- ",
			    lines.items[i]);
		fg_llm_numbers_add(&inquiry->numbers, lines.items[i]);
	}
	if (!lines.count)
		fg_buf_adds(&inquiry->sent, "Nothing is known.\n");
	withdraw(inquiry, kind->name);
	fg_strings_release(&lines);
}

static void begin(struct inquiry *inquiry, const char *question)
{
	char *test = fg_sanitize(fg_json_text(inquiry->subject->record, "test"), FG_MAX_PHRASE);

	fg_buf_addf(&inquiry->sent, "Question: %s\n\nTest: ", question);
	fg_buf_add_printable(&inquiry->sent, test);
	fg_buf_addc(&inquiry->sent, '\n');
	fg_llm_numbers_add(&inquiry->numbers, test);
	for (const struct fg_part_kind *kind = fg_part_kinds; kind->name; kind++)
		if (!kind->tool)
			show(inquiry, kind);
	free(test);
}

static void conclude(struct inquiry *inquiry, const char *said)
{
	char *invented = fg_llm_numbers_find_unknown(&inquiry->numbers, said);
	char *tamed = fg_sanitize(said, LONGEST_ANSWER), *answer = fg_trim(tamed);

	if (strlen(said) > LONGEST_ANSWER)
		fg_json_set_text(inquiry->result, "dropped", "the answer is too long");
	else if (invented)
		fg_json_set_textf(
			inquiry->result, "dropped",
			"it wrote the number '%s', which is not in the evidence that it read",
			invented);
	else if (!*answer)
		fg_json_set_text(inquiry->result, "dropped", "the answer is empty");
	else
		fg_json_set_text(inquiry->result, "answer", answer);
	free(invented);
	free(tamed);
}

/* Asks once, and returns whether the model chose to read on. */
static bool take_step(struct inquiry *inquiry, struct fg_llm *model)
{
	struct fg_llm_question question = { .name = "explain",
					    .system = inquiry->prompt.system,
					    .user = inquiry->sent.data,
					    .schema = inquiry->prompt.schema };
	struct fg_llm_answer answer = fg_llm_ask(model, &question);
	const struct fg_part_kind *kind = fg_part_kinds;

	while (kind->name && !fg_json_is(answer.object, "next", kind->name))
		kind++;
	if (answer.status != FG_LLM_ANSWERED) {
		fg_json_set_text(inquiry->result, "dropped", answer.why);
	} else if (kind->name) {
		fg_json_set_text(fg_json_get(inquiry->result, "read"), NULL, kind->name);
		show(inquiry, kind);
	} else {
		conclude(inquiry, fg_json_text(answer.object, "answer"));
	}
	fg_llm_answer_release(&answer);
	return kind->name != NULL;
}

cJSON *fg_inquire(struct fg_llm *model, const struct fg_subject *subject, const char *question,
		  long steps)
{
	struct inquiry inquiry = { .subject = subject,
				   .prompt = fg_llm_prompt_load(prompt_text, prompt_schema),
				   .result = fg_json_object() };
	char *tamed = fg_sanitize(question, LONGEST_QUESTION);

	fg_json_set_text(inquiry.result, "provider", fg_llm_provider(model));
	fg_json_set_text(inquiry.result, "model", fg_llm_model_id(model));
	fg_json_set_count(inquiry.result, "prompt", inquiry.prompt.version);
	fg_json_set_text(inquiry.result, "question", tamed);
	fg_json_set_array(inquiry.result, "read");
	begin(&inquiry, tamed);
	do {
		if (steps-- <= 0)
			for (const struct fg_part_kind *kind = fg_part_kinds; kind->name; kind++)
				withdraw(&inquiry, kind->name);
	} while (take_step(&inquiry, model));
	fg_llm_numbers_release(&inquiry.numbers);
	fg_llm_prompt_release(&inquiry.prompt);
	fg_buf_release(&inquiry.sent);
	free(tamed);
	return inquiry.result;
}
