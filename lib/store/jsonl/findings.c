#include "store/jsonl/findings.h"

#include "base/map.h"
#include "io/files.h"
#include "io/jsonl.h"
#include "secrets/redact.h"
#include "store/jsonl/snapshots.h"
#include "store/store.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_FINDINGS = 2000, MAX_BYTES = 8 << 20, MAX_LINE = 1 << 20, MAX_MESSAGE = 4000 };
enum { MAX_CLOCK_ERROR = 24 * 60 * 60 };

struct line {
	struct fg_finding finding;
	const char *text;
	fg_time rank;
};

typedef FG_ARRAY(struct line) line_list;

/* Ties go by the text, so that every store which holds the same lines keeps the same ones. */
static int newest_first(const void *a, const void *b)
{
	const struct line *left = a, *right = b;

	return left->rank != right->rank ? FG_COMPARE(right->rank, left->rank)
					 : strcmp(right->text, left->text);
}

static const char *copy_of(const char *text, size_t length, struct fg_arena *arena)
{
	return memcpy(fg_arena_alloc(arena, length + 1, 1), text, length);
}

static void parse_lines(line_list *lines, const char *text, struct fg_arena *arena)
{
	fg_time horizon = fg_time_now() + MAX_CLOCK_ERROR;

	for (size_t length; *text; text += length + !!text[length]) {
		length = strcspn(text, "\n");
		struct line line = { .text = copy_of(text, length, arena) };
		cJSON *record = length <= MAX_LINE && fg_utf8_valid(text, length)
					? cJSON_ParseWithOpts(line.text, NULL, true)
					: NULL;

		if (cJSON_IsObject(record) &&
		    !fg_schema_read(&fg_finding_schema, record, &line.finding, arena)) {
			/* One that a wrong clock dated must not outlast every later finding. */
			line.rank = line.finding.time > horizon ? 0 : line.finding.time;
			FG_PUSH(*lines, line);
		}
		cJSON_Delete(record);
	}
}

/* The lines to keep, newest first. */
static line_list latest_lines(const char *text, struct fg_arena *arena)
{
	line_list lines = { 0 };
	struct fg_map tests = { 0 };
	size_t kept = 0, bytes = 0;

	parse_lines(&lines, text, arena);
	FG_SORT(lines, newest_first);
	for (size_t i = 0; i < lines.count && kept < MAX_FINDINGS; i++) {
		const char *test = lines.items[i].finding.test;

		if (fg_map_add(&tests, test, strlen(test)) < kept)
			continue;
		bytes += strlen(lines.items[i].text) + 1;
		if (bytes > MAX_BYTES)
			break;
		lines.items[kept++] = lines.items[i];
	}
	lines.count = kept;
	fg_map_release(&tests);
	return lines;
}

void fg_findings_trim(struct fg_buf *text)
{
	struct fg_arena arena = { 0 };
	line_list lines = latest_lines(fg_buf_text(text), &arena);

	fg_buf_release(text);
	for (size_t i = lines.count; i--;)
		fg_buf_addf(text, "%s\n", lines.items[i].text);
	free(lines.items);
	fg_arena_release(&arena);
}

void fg_findings_read(const char *path, fg_finding_list *list, struct fg_arena *arena)
{
	struct fg_buf text = { 0 };

	if (fg_is_file(path))
		fg_read_file(path, &text);
	line_list lines = latest_lines(fg_buf_text(&text), arena);

	for (size_t i = 0; i < lines.count; i++)
		FG_PUSH(*list, lines.items[i].finding);
	free(lines.items);
	fg_buf_release(&text);
}

bool fg_finding_load(const char *store, const char *test, struct fg_finding *finding,
		     struct fg_arena *arena)
{
	char *path = fg_store_path(store, FG_STORE_FINDINGS), *id = fg_redacted_test_id(test);
	fg_finding_list list = { 0 };
	bool found = false;

	fg_findings_read(path, &list, arena);
	for (size_t i = 0; i < list.count && !found; i++)
		if ((found = fg_equal(list.items[i].test, id)))
			*finding = list.items[i];
	free(list.items);
	free(id);
	free(path);
	return found;
}

/* A copy of `text` as `redact` leaves it, in valid UTF-8 of at most `limit` bytes. */
static const char *cleared(const char *text, char *(*redact)(const char *), size_t limit,
			   struct fg_arena *arena)
{
	char *redacted = redact(text);
	struct fg_buf valid = { 0 };

	fg_buf_add_utf8(&valid, redacted, strlen(redacted));
	size_t length = fg_utf8_clip(fg_buf_text(&valid), valid.length, limit);
	const char *copy = copy_of(fg_buf_text(&valid), length, arena);

	fg_buf_release(&valid);
	free(redacted);
	return copy;
}

static void clear_list(fg_text_list *list, char *(*redact)(const char *), struct fg_arena *arena)
{
	const char **items = fg_arena_alloc(arena, list->count, sizeof(*items));

	for (size_t i = 0; i < list->count; i++)
		items[i] = cleared(list->items[i], redact, MAX_LINE, arena);
	list->items = items;
}

static void clear_secrets(struct fg_finding *finding, struct fg_arena *arena)
{
	finding->test = cleared(finding->test, fg_redacted_test_id, MAX_LINE, arena);
	finding->detail = cleared(finding->detail, fg_redacted, MAX_MESSAGE, arena);
	finding->message = cleared(finding->message, fg_redacted, MAX_MESSAGE, arena);
	finding->signature = cleared(finding->signature, fg_redacted, MAX_MESSAGE, arena);
	clear_list(&finding->under, fg_redacted_test_id, arena);
	clear_list(&finding->polluters, fg_redacted_test_id, arena);
	clear_list(&finding->arguments, fg_redacted, arena);
}

static void add_line(struct fg_buf *text, const struct fg_finding *given, const line_list *stored,
		     struct fg_arena *arena)
{
	cJSON *record = fg_record_new("finding");
	struct fg_buf command = { 0 };
	struct fg_finding finding;

	fg_schema_copy(&fg_finding_schema, given, &finding, arena);
	clear_secrets(&finding, arena);
	if (!finding.time || finding.time == FG_NO_TIME)
		finding.time = fg_time_now();
	/* It must be the later of the two, or a merge would bring back the one that it replaces. */
	for (size_t i = 0; i < stored->count && stored->items[i].rank >= finding.time; i++)
		if (fg_equal(stored->items[i].finding.test, finding.test))
			finding.time = stored->items[i].rank + 1;
	fg_finding_add_command(&command, &finding, finding.under.count ? "fg-audit" : "fg-rerun",
			       "");
	finding.reproduce = command.data;
	fg_schema_write(&fg_finding_schema, &finding, record);
	fg_jsonl_add(text, record);
	cJSON_Delete(record);
	fg_buf_release(&command);
}

void fg_findings_save(const char *store, const struct fg_finding *findings, size_t count)
{
	if (!count)
		return;
	fg_store_make(store);
	char *path = fg_store_path(store, FG_STORE_FINDINGS);
	int lock = fg_lock_for_appending(path);
	struct fg_arena arena = { 0 };
	struct fg_buf text = { 0 };

	fg_read_file(path, &text);
	fg_findings_trim(&text);
	line_list stored = latest_lines(fg_buf_text(&text), &arena);

	for (size_t i = 0; i < count; i++)
		add_line(&text, &findings[i], &stored, &arena);
	fg_findings_trim(&text);
	fg_replace_file(path, fg_buf_text(&text), text.length);
	close(lock);
	fg_snapshots_update_file(path);
	free(stored.items);
	fg_buf_release(&text);
	fg_arena_release(&arena);
	free(path);
}
