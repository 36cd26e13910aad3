#include "io/json.h"

#include "base/text.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* cJSON cuts a string at \u0000 and refuses a lone surrogate. Both are valid JSON. */
static void mend_escapes(char *text)
{
	for (char *at = text; (at = strchr(at, '\\')) && at[1]; at += 2) {
		if (at[1] != 'u' || strspn(at + 2, "0123456789abcdefABCDEF") < 4)
			continue;
		long code = strtol((char[]){ at[2], at[3], at[4], at[5], 0 }, NULL, 16);
		bool paired = (code & 0xfc00) == 0xd800 && at[6] == '\\' && at[7] == 'u' &&
			      (at[8] | 0x20) == 'd' && at[9] && strchr("cdefCDEF", at[9]);

		if (paired)
			at += 6;
		else if (code == 0 || (code & 0xf800) == 0xd800)
			for (int i = 0; i < 4; i++)
				at[2 + i] = "fffd"[i];
	}
}

cJSON *fg_json_parse_valid(struct fg_buf *text)
{
	if (!text->length)
		return NULL;
	mend_escapes(text->data);
	return cJSON_ParseWithOpts(text->data, NULL, true);
}

cJSON *fg_json_parse(const char *text, size_t length)
{
	struct fg_buf valid = { 0 };

	/* cJSON would pass bad UTF-8 on, and our output would not be JSON. */
	fg_buf_add_utf8(&valid, text, length);
	cJSON *json = fg_json_parse_valid(&valid);

	fg_buf_release(&valid);
	return json;
}

cJSON *fg_json_get(const cJSON *object, const char *path)
{
	while (object && cJSON_IsObject(object)) {
		size_t length = strcspn(path, ".");
		cJSON *member = object->child;

		while (member &&
		       (strncmp(member->string, path, length) != 0 || member->string[length]))
			member = member->next;
		if (!path[length])
			return cJSON_IsNull(member) ? NULL : member;
		object = member;
		path += length + 1;
	}
	return NULL;
}

const char *fg_json_string(const cJSON *item)
{
	return item && cJSON_IsString(item) ? item->valuestring : "";
}

const char *fg_json_text(const cJSON *object, const char *path)
{
	return fg_json_string(fg_json_get(object, path));
}

double fg_json_real(const cJSON *object, const char *path)
{
	const cJSON *item = fg_json_get(object, path);

	return item && cJSON_IsNumber(item) ? item->valuedouble : 0;
}

long fg_json_count(const cJSON *object, const char *path)
{
	double value = fg_json_real(object, path);

	return (long)FG_MAX(-1e15, FG_MIN(1e15, value));
}

bool fg_json_flag(const cJSON *object, const char *path)
{
	return cJSON_IsTrue(fg_json_get(object, path));
}

fg_time fg_json_time(const cJSON *object, const char *path)
{
	const char *text = fg_json_text(object, path);
	fg_time time;

	return !*text || fg_parse_time(text, &time) ? FG_NO_TIME : time;
}

bool fg_json_is(const cJSON *object, const char *path, const char *text)
{
	return fg_equal(fg_json_text(object, path), text);
}

bool fg_json_has_string(const cJSON *array, const char *text)
{
	const cJSON *item;

	cJSON_ArrayForEach (item, array)
		if (cJSON_IsString(item) && fg_equal(item->valuestring, text))
			return true;
	return false;
}

cJSON *fg_json_object(void)
{
	return fg_allocated(cJSON_CreateObject());
}

cJSON *fg_json_set(cJSON *parent, const char *key, cJSON *value)
{
	bool added;

	fg_allocated(value);
	if (!key)
		added = cJSON_AddItemToArray(parent, value);
	else if (cJSON_GetObjectItemCaseSensitive(parent, key))
		added = cJSON_ReplaceItemInObjectCaseSensitive(parent, key, value);
	else
		added = cJSON_AddItemToObject(parent, key, value);
	return fg_allocated(added ? value : NULL);
}

cJSON *fg_json_set_object(cJSON *parent, const char *key)
{
	return fg_json_set(parent, key, cJSON_CreateObject());
}

cJSON *fg_json_set_array(cJSON *parent, const char *key)
{
	return fg_json_set(parent, key, cJSON_CreateArray());
}

void fg_json_set_text(cJSON *parent, const char *key, const char *text)
{
	struct fg_buf valid = { 0 };

	fg_buf_add_utf8(&valid, text, strlen(text));
	fg_json_set(parent, key, cJSON_CreateString(fg_buf_text(&valid)));
	fg_buf_release(&valid);
}

void fg_json_set_textf(cJSON *parent, const char *key, const char *format, ...)
{
	struct fg_buf text = { 0 };

	FG_BUF_ADD_VARARGS(&text, format);
	fg_json_set_text(parent, key, fg_buf_text(&text));
	fg_buf_release(&text);
}

void fg_json_set_count(cJSON *parent, const char *key, long count)
{
	fg_json_set(parent, key, cJSON_CreateNumber((double)count));
}

void fg_json_set_flag(cJSON *parent, const char *key, bool flag)
{
	fg_json_set(parent, key, cJSON_CreateBool(flag));
}

void fg_json_set_strings(cJSON *parent, const char *key, const fg_strings *strings)
{
	cJSON *array = fg_json_set_array(parent, key);

	for (size_t i = 0; i < strings->count; i++)
		fg_json_set_text(array, NULL, strings->items[i]);
}

double fg_json_round(double value)
{
	double scaled = value, scale = 1;
	char digits[32];

	if (value == 0)
		return value;
	/* A power of ten this small is exact, so the quotient is the number that the digits mean.
	 */
	while (scaled < 1e5 && scale < 1e20)
		scaled = value * (scale *= 10);
	if (scaled >= 1e5 && scaled < 1e6 && fabs(scaled - round(scaled)) < 0.499)
		return round(scaled) / scale;
	snprintf(digits, sizeof(digits), "%.6g", value);
	return strtod(digits, NULL);
}

void fg_json_set_real(cJSON *parent, const char *key, double value)
{
	fg_json_set(parent, key, cJSON_CreateNumber(fg_json_round(value)));
}

void fg_json_set_nonempty(cJSON *parent, const char *key, const char *text)
{
	if (*text)
		fg_json_set_text(parent, key, text);
}

void fg_json_set_time(cJSON *parent, const char *key, fg_time time)
{
	fg_json_set_nonempty(parent, key, fg_time_text(time).text);
}

void fg_json_copy(cJSON *parent, const char *key, const cJSON *from, const char *path)
{
	const cJSON *value = fg_json_get(from, path);

	if (value)
		fg_json_set(parent, key, cJSON_Duplicate(value, true));
}

void fg_buf_add_json(struct fg_buf *buf, const cJSON *value)
{
	char *text = fg_allocated(cJSON_PrintUnformatted(value));

	fg_buf_adds(buf, text);
	cJSON_free(text);
}
