#include "llm/prompt.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

#define HEADING "version "

struct fg_llm_prompt fg_llm_prompt_load(const char *text, const char *schema)
{
	struct fg_llm_prompt prompt = { .schema = cJSON_ParseWithOpts(schema, NULL, 1) };
	char *rest = NULL;

	if (fg_starts_with(text, HEADING))
		prompt.version = strtol(text + strlen(HEADING), &rest, 10);
	if (prompt.version < 1 || !fg_starts_with(rest, "\n\n") || !cJSON_IsObject(prompt.schema))
		fg_die("a built-in prompt lacks its version or its schema: %.60s", text);
	prompt.system = rest + 2;
	return prompt;
}

void fg_llm_prompt_release(struct fg_llm_prompt *prompt)
{
	cJSON_Delete(prompt->schema);
	prompt->schema = NULL;
}
