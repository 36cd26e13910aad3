#include "llm/protocol.h"

#include <stdlib.h>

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
