#include "store/jsonl/snapshots.h"

#include "base/map.h"
#include "base/sha256.h"
#include "io/files.h"
#include "io/json.h"
#include "store/jsonl/finding_file.h"
#include "store/store.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const struct record_file {
	const char *name, *snapshots;
	void (*trim)(struct fg_buf *text, fg_time as_of); /* after a merge; may be NULL */
} files[] = {
	{ FG_STORE_LEDGER, FG_STORE_LEDGER_SNAPSHOTS, NULL },
	{ FG_STORE_SCREENED, FG_STORE_SCREENED_SNAPSHOTS, NULL },
	{ FG_STORE_LOGS, FG_STORE_LOGS_SNAPSHOTS, NULL },
	{ FG_STORE_FINDINGS, FG_STORE_FINDINGS_SNAPSHOTS, fg_finding_file_trim },
};

/* The length of the line at `text` with its end, or 0 for one that a crash cut short. */
static size_t line_length(const char *text)
{
	const char *end = strchr(text, '\n');

	return end ? (size_t)(end - text) + 1 : 0;
}

/* Reads the file. If its last line is whole JSON and lacks only the line end, this adds one. */
static void read_records(const char *path, struct fg_buf *text)
{
	if (fg_exists(path))
		fg_read_file(path, text);
	const char *end = strrchr(fg_buf_text(text), '\n');
	cJSON *last = cJSON_ParseWithOpts(end ? end + 1 : fg_buf_text(text), NULL, true);

	if (last)
		fg_buf_addc(text, '\n');
	cJSON_Delete(last);
}

static fg_time time_of(const char *line)
{
	cJSON *record = cJSON_ParseWithLength(line, line_length(line));
	const char *text = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(record, "time"));
	fg_time time = FG_NO_TIME;

	if (text && fg_parse_time(text, &time))
		time = FG_NO_TIME;
	cJSON_Delete(record);
	return time;
}

/* Adds the lines of `theirs` that `ours` lacks, or has fewer times. */
static void add_missing_lines(struct fg_buf *out, const char *ours, const char *theirs)
{
	struct fg_map lines = { 0 };
	FG_ARRAY(long) unmatched = { 0 };

	for (size_t length; (length = line_length(ours)); ours += length) {
		uint32_t line = fg_map_add(&lines, ours, length);

		if (line >= unmatched.count)
			FG_PUSH(unmatched, 0);
		unmatched.items[line]++;
	}
	for (size_t length; (length = line_length(theirs)); theirs += length) {
		uint32_t line = fg_map_find(&lines, theirs, length);

		if (line >= unmatched.count || unmatched.items[line]-- <= 0)
			fg_buf_add(out, theirs, length);
	}
	free(unmatched.items);
	fg_map_release(&lines);
}

/* Merges the file's missing lines into `text` by time, keeping each side's own order. */
static void merge_file(struct fg_buf *text, const char *path)
{
	struct fg_buf other = { 0 }, missing = { 0 }, merged = { 0 };

	read_records(path, &other);
	add_missing_lines(&missing, fg_buf_text(text), fg_buf_text(&other));
	if (missing.length) {
		const char *ours = fg_buf_text(text), *theirs = missing.data;

		while (line_length(ours) || *theirs) {
			bool ours_first =
				!*theirs || (line_length(ours) && time_of(ours) <= time_of(theirs));
			const char **next = ours_first ? &ours : &theirs;

			fg_buf_add(&merged, *next, line_length(*next));
			*next += line_length(*next);
		}
		fg_buf_release(text);
		*text = merged;
	}
	fg_buf_release(&other);
	fg_buf_release(&missing);
}

/* A damaged snapshot is passed over: its lines could make the file itself unreadable. */
static void merge_snapshots(struct fg_buf *text, const char *folder, const fg_strings *names)
{
	for (size_t i = 0; i < names->count; i++) {
		char *path = fg_format("%s/%s", folder, names->items[i]);

		if (fg_equal(names->items[i], fg_sha256_file(path).hex))
			merge_file(text, path);
		else
			fg_warn("warning: %s is damaged, and is left out", path);
		free(path);
	}
}

static void merge_store(struct fg_buf *text, const struct record_file *file, const char *from)
{
	char *path = fg_format("%s/%s", from, file->name);
	char *folder = fg_format("%s/%s", from, file->snapshots);
	fg_strings names = { 0 };

	merge_file(text, path);
	fg_store_list(from, file->snapshots, &names);
	if (names.count > 1)
		merge_snapshots(text, folder, &names);
	fg_strings_release(&names);
	free(folder);
	free(path);
}

static void keep_only(const char *folder, const fg_strings *names, const struct fg_buf *text)
{
	struct fg_sha256 name = fg_sha256(fg_buf_text(text), text->length, FG_SHA256_DIGITS);
	char *path = fg_format("%s/%s", folder, name.hex);

	if (text->length && !(fg_exists(path) && fg_equal(name.hex, fg_sha256_file(path).hex)))
		fg_replace_file(path, text->data, text->length);
	for (size_t i = 0; i < names->count; i++)
		if (!fg_equal(names->items[i], name.hex))
			fg_store_remove_in(folder, names->items[i]);
	free(path);
}

static void update_file(const char *store, const struct record_file *file, bool overwritten,
			const char *from)
{
	char *path = fg_format("%s/%s", store, file->name);
	char *folder = fg_format("%s/%s", store, file->snapshots);
	bool arrives = from && fg_store_has(from, file->name);
	int lock = arrives || fg_exists(path) ? fg_lock_for_appending(path) : -1;
	struct fg_buf before = { 0 }, text = { 0 };
	fg_strings names = { 0 };

	read_records(path, &before);
	fg_buf_add(&text, fg_buf_text(&before), before.length);
	fg_store_list(store, file->snapshots, &names);
	if (overwritten || names.count > 1)
		merge_snapshots(&text, folder, &names);
	if (from)
		merge_store(&text, file, from);
	if (file->trim && text.length != before.length)
		file->trim(&text, FG_NO_TIME);
	if (!fg_equal(fg_buf_text(&text), fg_buf_text(&before)))
		fg_replace_file(path, text.data, text.length);
	if (lock >= 0)
		fg_atomic_file_remove_stale(folder);
	keep_only(folder, &names, &text);
	if (lock >= 0)
		close(lock);
	fg_strings_release(&names);
	fg_buf_release(&before);
	fg_buf_release(&text);
	free(folder);
	free(path);
}

void fg_snapshots_update(const char *store, bool overwritten)
{
	for (size_t i = 0; i < FG_LENGTH(files); i++)
		update_file(store, &files[i], overwritten, NULL);
}

bool fg_snapshots_differ(const char *store)
{
	bool differ = false;

	for (size_t i = 0; i < FG_LENGTH(files); i++) {
		fg_strings names = { 0 };

		fg_store_list(store, files[i].snapshots, &names);
		differ |= names.count > 1;
		fg_strings_release(&names);
	}
	return differ;
}

void fg_snapshots_update_file(const char *path)
{
	for (size_t i = 0; i < FG_LENGTH(files); i++) {
		if (!fg_ends_with(path, files[i].name))
			continue;
		char *store = fg_strndup(path, strlen(path) - strlen(files[i].name));

		if (fg_ends_with(store, "/") && fg_store_exists(store))
			update_file(store, &files[i], false, NULL);
		free(store);
	}
}

void fg_snapshots_merge(const char *store, const char *from)
{
	for (size_t i = 0; i < FG_LENGTH(files); i++)
		update_file(store, &files[i], false, from);
}
