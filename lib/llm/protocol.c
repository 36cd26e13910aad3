#include "llm/protocol.h"

#include <stdlib.h>
#include <string.h>

char *fg_llm_getenv(const char *name)
{
	const char *value = getenv(name);
	char *copy = fg_strdup(value ? value : ""), *trimmed = fg_trim(copy);
	char *result = *trimmed ? fg_strdup(trimmed) : NULL;

	free(copy);
	return result;
}

cJSON *fg_llm_add_message(cJSON *array, const char *role)
{
	cJSON *message = fg_json_set_object(array, NULL);

	fg_json_set_text(message, "role", role);
	return message;
}

long fg_llm_tokens(const cJSON *reply, const char *path)
{
	long tokens = fg_json_count(reply, path);

	return tokens > 0 && tokens < 100000000 ? tokens : 0;
}

/* Bedrock may spell the field as the model's maker does. */
bool fg_llm_adapt_output_config(struct fg_llm_dialect *dialect, const char *message)
{
	if (dialect->json_mode != FG_LLM_JSON_SCHEMA ||
	    (!strstr(message, "outputConfig") && !strstr(message, "output_config")))
		return false;
	dialect->json_mode = FG_LLM_JSON_BY_PROMPT;
	return true;
}
