#include "io/jsonl.h"

#include "base/text.h"
#include "io/files.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { VALUE_LIMIT = 1000000 };

void fg_jsonl_open(struct fg_jsonl *in, const char *const *paths)
{
	*in = (struct fg_jsonl){ .paths = paths };
}

cJSON *fg_jsonl_parse(const struct fg_lines *line)
{
	cJSON *record = fg_json_parse(line->text, line->length);

	if (cJSON_IsObject(record))
		return record;
	cJSON_Delete(record);
	return NULL;
}

/* A value of two bytes takes cJSON about a hundred, and it does not say why it failed. */
static void check_limits(const struct fg_lines *line)
{
	long values = 0, depth = 0;
	bool quoted = false;

	for (const char *at = line->text; *at; at++) {
		if (quoted && *at == '\\' && at[1])
			at++;
		else if (*at == '"')
			quoted = !quoted;
		if (quoted)
			continue;
		bool opens = *at == '[' || *at == '{';

		depth += opens - (*at == ']' || *at == '}');
		values += opens || *at == ',';
		if (depth > CJSON_NESTING_LIMIT)
			fg_lines_die(line, "a record is nested over %d deep", CJSON_NESTING_LIMIT);
		if (values > VALUE_LIMIT)
			fg_lines_die(line, "a record has over %d values", VALUE_LIMIT);
	}
}

cJSON *fg_jsonl_next(struct fg_jsonl *in)
{
	struct fg_lines *lines = &in->lines;

	for (;;) {
		if (!lines->decompressor && !*in->paths)
			return NULL;
		if (!lines->decompressor)
			fg_lines_open(lines, *in->paths++);
		if (!fg_lines_next(lines)) {
			fg_lines_close(lines);
			continue;
		}
		if (strspn(lines->text, " \t") == lines->length)
			continue;
		if (lines->length > VALUE_LIMIT)
			check_limits(lines);
		cJSON *record = fg_jsonl_parse(lines);

		if (record)
			return record;
		check_limits(lines);
		fg_lines_die(
			lines, "not a record: %s",
			lines->unfinished && lines->text[0] == '{'
				? "the last line is cut off; write the file again"
				: "expected one JSON object a line, as fg-stats or jq -c prints");
	}
}

void fg_jsonl_require(const struct fg_jsonl *in, const cJSON *record, const char *key,
		      const char *stage)
{
	if (!fg_json_get(record, key))
		fg_lines_die(&in->lines, "this record has no '%s'; it should come from %s", key,
			     stage);
}

void fg_jsonl_print(const cJSON *record)
{
	char *text = fg_allocated(cJSON_PrintUnformatted(record));

	puts(text);
	cJSON_free(text);
}

cJSON *fg_record_new(const char *kind)
{
	cJSON *record = fg_json_object();

	fg_json_set_text(record, "kind", kind);
	return record;
}

void fg_record_list_read(fg_record_list *list, const char *const *paths)
{
	struct fg_jsonl in;

	fg_jsonl_open(&in, paths);
	for (cJSON *record; (record = fg_jsonl_next(&in));)
		FG_PUSH(*list, record);
}

void fg_record_list_release(fg_record_list *list)
{
	for (size_t i = 0; i < list->count; i++)
		cJSON_Delete(list->items[i]);
	free(list->items);
	*list = (fg_record_list){ 0 };
}

void fg_jsonl_add(struct fg_buf *out, const cJSON *value)
{
	fg_buf_add_json(out, value);
	fg_buf_addc(out, '\n');
}

cJSON *fg_json_load(const char *path)
{
	struct fg_buf text = { 0 };

	if (fg_exists(path))
		fg_read_file(path, &text);
	cJSON *value = fg_json_parse(fg_buf_text(&text), text.length);

	fg_buf_release(&text);
	return value;
}

void fg_json_save(const char *path, cJSON *value)
{
	struct fg_buf text = { 0 };

	fg_jsonl_add(&text, value);
	fg_replace_file(path, text.data, text.length);
	fg_buf_release(&text);
	cJSON_Delete(value);
}
