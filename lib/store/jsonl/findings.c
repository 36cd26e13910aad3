#include "store/jsonl/findings.h"

#include "io/files.h"
#include "io/jsonl.h"
#include "secrets/redact.h"
#include "store/jsonl/finding_file.h"
#include "store/jsonl/snapshots.h"
#include "store/store.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_WORD = 1 << 16, MAX_MESSAGE = 4000 };

bool fg_finding_load(const char *store, const char *test, struct fg_finding *finding,
		     struct fg_arena *arena)
{
	char *path = fg_store_path(store, FG_STORE_FINDINGS);
	struct fg_finding_file file = { 0 };

	fg_finding_file_read(&file, path);
	const struct fg_finding *found = fg_finding_file_find(&file, test);
	bool exists = found != NULL;

	if (found)
		fg_schema_copy(&fg_finding_schema, found, finding, arena);
	fg_finding_file_release(&file);
	free(path);
	return exists;
}

/* A copy of `text` as `redact` leaves it, in valid UTF-8 of at most `limit` bytes. */
static const char *cleared(const char *text, char *(*redact)(const char *), size_t limit,
			   struct fg_arena *arena)
{
	char *redacted = redact(text);
	struct fg_buf valid = { 0 };

	fg_buf_add_utf8(&valid, redacted, strlen(redacted));
	size_t length = fg_utf8_clip(fg_buf_text(&valid), valid.length, limit);
	const char *copy = fg_arena_format(arena, "%.*s", (int)length, fg_buf_text(&valid));

	fg_buf_release(&valid);
	free(redacted);
	return copy;
}

static void clear_list(fg_text_list *list, char *(*redact)(const char *), struct fg_arena *arena)
{
	const char **items = fg_arena_alloc(arena, list->count, sizeof(*items));

	for (size_t i = 0; i < list->count; i++)
		items[i] = cleared(list->items[i], redact, MAX_WORD, arena);
	list->items = items;
}

static void clear_secrets(struct fg_finding *finding, struct fg_arena *arena)
{
	finding->test = cleared(finding->test, fg_redacted_test_id, MAX_WORD, arena);
	finding->detail = cleared(finding->detail, fg_redacted, MAX_MESSAGE, arena);
	finding->message = cleared(finding->message, fg_redacted, MAX_MESSAGE, arena);
	finding->signature = cleared(finding->signature, fg_redacted, MAX_MESSAGE, arena);
	finding->runner_command = cleared(finding->runner_command, fg_redacted, MAX_WORD, arena);
	clear_list(&finding->under, fg_redacted_test_id, arena);
	clear_list(&finding->polluters, fg_redacted_test_id, arena);
	clear_list(&finding->arguments, fg_redacted, arena);
}

static void add_line(struct fg_buf *text, const struct fg_finding *given,
		     const struct fg_finding_file *stored, struct fg_arena *arena)
{
	cJSON *record = fg_record_new("test_finding");
	struct fg_buf command = { 0 };
	struct fg_finding finding;

	fg_schema_copy(&fg_finding_schema, given, &finding, arena);
	clear_secrets(&finding, arena);
	if (!finding.time || finding.time == FG_NO_TIME)
		finding.time = fg_time_now();
	const struct fg_finding *old = fg_finding_file_find(stored, finding.test);

	/* It must be the later of the two, or a merge would bring back the one that it replaces. */
	if (old && old->time >= finding.time && !fg_finding_is_misdated(old))
		finding.time = old->time + 1;
	fg_finding_add_command(&command, &finding, fg_finding_reproducer(&finding), "");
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
	struct fg_finding_file stored = { 0 };
	struct fg_buf text = { 0 };

	fg_finding_file_read(&stored, path);
	for (size_t i = 0; i < count; i++)
		add_line(&text, &findings[i], &stored, &stored.arena);
	fg_read_file(path, &text);
	fg_finding_file_trim(&text, FG_NO_TIME);
	fg_replace_file(path, fg_buf_text(&text), text.length);
	close(lock);
	fg_snapshots_update_file(path);
	fg_buf_release(&text);
	fg_finding_file_release(&stored);
	free(path);
}
