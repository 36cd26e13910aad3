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

/* Servers that do not enforce a schema often wrap the object in a Markdown code fence. */
static char *strip_code_fence(char *text)
{
	char *first_end = strchr(text, '\n');

	if (!first_end || !fg_starts_with(text, "```") || !fg_ends_with(first_end, "```"))
		return text;
	text[strlen(text) - 3] = '\0';
	return first_end;
}

struct fg_llm_answer fg_llm_answer_parse(const char *text, const cJSON *schema)
{
	char *copy = fg_strdup(text);
	const char *json = strip_code_fence(fg_trim(copy));
	cJSON *object = fg_json_parse(json, strlen(json));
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
	free(copy);
	return answer;
}

void fg_llm_answer_release(struct fg_llm_answer *answer)
{
	cJSON_Delete(answer->object);
	free(answer->why);
	answer->object = NULL;
	answer->why = NULL;
}
