#include "llm/answer.h"

#include "base/text.h"
#include "llm/schema.h"

#include <stdlib.h>
#include <string.h>

const char *const fg_llm_answer_status_names[] = {
	[FG_LLM_ANSWERED] = "answered",	      [FG_LLM_REFUSED] = "refused",
	[FG_LLM_CUT_OFF] = "cut_off",	      [FG_LLM_INVALID] = "invalid",
	[FG_LLM_REJECTED] = "rejected",	      [FG_LLM_UNAVAILABLE] = "unavailable",
	[FG_LLM_OVER_BUDGET] = "over_budget",
};

/*
 * What follows the thinking that some models write first, between tags. The opening tag may have
 * been part of the prompt. Thinking that never ends holds only drafts, so nothing follows it.
 */
static const char *after_thinking(const char *text)
{
	static const char *const tags[][2] = { { "<think>", "</think>" },
					       { "<thinking>", "</thinking>" },
					       { "<thought>", "</thought>" },
					       { "<reasoning>", "</reasoning>" },
					       { "[THINK]", "[/THINK]" } };

	text += strspn(text, " \t\r\n");
	for (size_t i = 0; i < FG_LENGTH(tags); i++) {
		const char *end = strstr(text, tags[i][1]);

		if (end)
			return end + strlen(tags[i][1]);
		if (fg_starts_with(text, tags[i][0]))
			return "";
	}
	return text;
}

/* The JSON in a Markdown code fence. Words may surround it, but not a second object. */
static cJSON *parse_fenced(const char *text)
{
	const char *open = strstr(text, "```"), *close = NULL;

	if (!open || memchr(text, '{', (size_t)(open - text)))
		return NULL;
	open += strspn(open, "`");
	open += strcspn(open, "{\n");
	const char *last_brace = strrchr(open, '}');

	if (last_brace)
		close = strstr(last_brace, "```");
	return close ? fg_json_parse(open, (size_t)(close - open)) : NULL;
}

static cJSON *parse_bare_or_fenced(const char *text)
{
	cJSON *object = fg_json_parse(text, strlen(text));

	return object ? object : parse_fenced(text);
}

/* An object in the midst of prose is not taken: the model may be quoting it from the evidence. */
static cJSON *find_object(const char *text)
{
	/* An answer may itself mention a tag, so one that starts at once is tried whole. */
	bool starts_at_once = FG_STARTS_WITH_ANY(text + strspn(text, " \t\r\n"), "{", "```");
	cJSON *object = starts_at_once ? parse_bare_or_fenced(text) : NULL;

	return object ? object : parse_bare_or_fenced(after_thinking(text));
}

struct fg_llm_answer fg_llm_answer_parse(const char *text, const cJSON *schema)
{
	cJSON *object = find_object(text);
	char *problem =
		object ? fg_llm_schema_validate(schema, object) : fg_strdup("it is not JSON");
	struct fg_llm_answer answer = { .object = object };

	if (problem) {
		cJSON_Delete(object);
		answer = (struct fg_llm_answer){
			.status = FG_LLM_INVALID,
			.why = fg_format("the answer is not in the form asked for: %s", problem)
		};
	}
	free(problem);
	return answer;
}

void fg_llm_answer_release(struct fg_llm_answer *answer)
{
	cJSON_Delete(answer->object);
	free(answer->why);
	answer->object = NULL;
	answer->why = NULL;
}
