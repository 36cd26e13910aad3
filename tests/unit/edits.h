/*
 * Short descriptions of JSON records, for tables of cases. A description is a list of edits with
 * spaces between them, and no space within one:
 *
 *	streak.runs=4  cells=['mac']  verdict=flaky   set a key, making any objects on the way
 *	by_cell.1.clean=5                             a number picks an item, or adds one at the end
 *	-last_run                                     delete a key
 *
 * A value is JSON with ' for ", or else a string.
 */
#ifndef FG_TESTS_EDITS_H
#define FG_TESTS_EDITS_H

#include "base/text.h"
#include "io/json.h"

#include <stdlib.h>
#include <string.h>

static inline cJSON *parse_value(char *text)
{
	for (char *quote = text; (quote = strchr(quote, '\''));)
		*quote = '"';
	cJSON *value = fg_json_parse(text, strlen(text));

	return value ? value : cJSON_CreateString(text);
}

static inline cJSON *child_of(cJSON *parent, const char *key)
{
	bool in_array = cJSON_IsArray(parent);
	cJSON *child = in_array ? cJSON_GetArrayItem(parent, (int)strtol(key, NULL, 10))
				: fg_json_get(parent, key);

	return child ? child : fg_json_set_object(parent, in_array ? NULL : key);
}

/* Returns `record`. */
static inline cJSON *edit(cJSON *record, const char *edits)
{
	char *copy = fg_strdup(edits), *rest = copy;

	for (char *value; (value = strsep(&rest, " "));) {
		char *path = strsep(&value, "=");
		cJSON *parent = record;

		for (path += *path == '-'; strchr(path, '.');)
			parent = child_of(parent, strsep(&path, "."));
		if (value)
			fg_json_set(parent, path, parse_value(value));
		else
			cJSON_DeleteItemFromObjectCaseSensitive(parent, path);
	}
	free(copy);
	return record;
}

#endif
