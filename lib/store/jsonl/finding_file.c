#include "store/jsonl/finding_file.h"

#include "io/files.h"
#include "secrets/redact.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_FINDINGS = 2000, MAX_BYTES = 8 << 20, MAX_LINE = 1 << 20 };
enum { MAX_CLOCK_ERROR = 24 * 60 * 60 };

struct line {
	struct fg_finding finding;
	const char *text;
	fg_time rank;
};

typedef FG_ARRAY(struct line) line_list;

bool fg_finding_is_misdated(const struct fg_finding *finding)
{
	return finding->time > fg_time_now() + MAX_CLOCK_ERROR;
}

/* Ties go by the text, so that every store which holds the same lines keeps the same ones. */
static int newest_first(const void *a, const void *b)
{
	const struct line *left = a, *right = b;

	return left->rank != right->rank ? FG_COMPARE(right->rank, left->rank)
					 : strcmp(right->text, left->text);
}

static bool parse_line(struct line *line, const char *text, size_t length, struct fg_arena *arena)
{
	if (length > MAX_LINE || !fg_utf8_valid(text, length))
		return false;
	line->text = memcpy(fg_arena_alloc(arena, length + 1, 1), text, length);
	cJSON *record = cJSON_ParseWithOpts(line->text, NULL, true);
	bool valid = cJSON_IsObject(record) &&
		     !fg_schema_read(&fg_finding_schema, record, &line->finding, arena);

	line->rank = valid && !fg_finding_is_misdated(&line->finding) ? line->finding.time : 0;
	cJSON_Delete(record);
	return valid;
}

/* The lines that count, newest first. Their tests are added to `file`, in that order. */
static line_list latest_lines(struct fg_finding_file *file, const char *text, fg_time as_of)
{
	line_list lines = { 0 };
	size_t kept = 0, bytes = 0;

	for (size_t length; *text; text += length + !!text[length]) {
		struct line line;

		length = strcspn(text, "\n");
		if (parse_line(&line, text, length, &file->arena) &&
		    (as_of == FG_NO_TIME || line.finding.time <= as_of))
			FG_PUSH(lines, line);
	}
	FG_SORT(lines, newest_first);
	for (size_t i = 0; i < lines.count && kept < MAX_FINDINGS; i++) {
		if (fg_map_finds(&file->tests, lines.items[i].finding.test) != FG_NONE)
			continue;
		bytes += strlen(lines.items[i].text) + 1;
		if (bytes > MAX_BYTES)
			break;
		fg_map_adds(&file->tests, lines.items[i].finding.test);
		lines.items[kept++] = lines.items[i];
	}
	lines.count = kept;
	return lines;
}

void fg_finding_file_trim(struct fg_buf *text, fg_time as_of)
{
	struct fg_finding_file file = { 0 };
	line_list lines = latest_lines(&file, fg_buf_text(text), as_of);

	fg_buf_release(text);
	for (size_t i = lines.count; i--;)
		fg_buf_addf(text, "%s\n", lines.items[i].text);
	free(lines.items);
	fg_finding_file_release(&file);
}

void fg_finding_file_read(struct fg_finding_file *file, const char *path)
{
	struct fg_buf text = { 0 };

	if (fg_is_file(path))
		fg_read_file(path, &text);
	line_list lines = latest_lines(file, fg_buf_text(&text), FG_NO_TIME);

	for (size_t i = 0; i < lines.count; i++)
		FG_PUSH(file->list, lines.items[i].finding);
	free(lines.items);
	fg_buf_release(&text);
}

void fg_finding_file_release(struct fg_finding_file *file)
{
	free(file->list.items);
	fg_map_release(&file->tests);
	fg_arena_release(&file->arena);
}

const struct fg_finding *fg_finding_file_find(const struct fg_finding_file *file, const char *test)
{
	if (!file->list.count)
		return NULL;
	char *id = fg_redacted_test_id(test);
	uint32_t number = fg_map_finds(&file->tests, id);

	free(id);
	return number == FG_NONE ? NULL : &file->list.items[number];
}

void fg_finding_file_annotate(const struct fg_finding_file *file, cJSON *record)
{
	const struct fg_finding *finding = fg_finding_file_find(file, fg_json_text(record, "test"));

	if (!finding || fg_json_time(record, FG_FINDING_KEY ".time") > finding->time)
		return;
	cJSON_DeleteItemFromObjectCaseSensitive(record, FG_FINDING_KEY);
	fg_schema_write(&fg_finding_schema, finding, fg_json_set_object(record, FG_FINDING_KEY));
}
