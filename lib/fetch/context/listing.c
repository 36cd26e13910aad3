/* The file is JSON lines: a head with the key and the count of lines, the windows, then the runs.
 */
#include "fetch/context/listing.h"

#include "io/jsonl.h"
#include "io/zstd.h"
#include "store/store.h"

#include <stdlib.h>
#include <string.h>

enum { VERSION = 1 };

/* clang-format off */
static const struct fg_schema window_schema = FG_SCHEMA(
	struct fg_listed_window,
	{ FG_KEY(struct fg_listed_window, from, TIME, REQUIRED) },
	{ FG_KEY(struct fg_listed_window, to, TIME, REQUIRED) },
	{ FG_KEY(struct fg_listed_window, first_listed, TIME, OPTIONAL) },
	{ FG_KEY(struct fg_listed_window, listed, TIME, OPTIONAL) },
	{ FG_KEY(struct fg_listed_window, newest, TIME, OPTIONAL) },
	{ FG_KEY(struct fg_listed_window, total, COUNT, REQUIRED) },
	{ FG_KEY(struct fg_listed_window, waited, COUNT, OPTIONAL) },
	{ FG_KEY(struct fg_listed_window, unfinished, FLAG, OPTIONAL) });

static const struct fg_schema run_schema = FG_SCHEMA(
	struct fg_ci_run,
	{ FG_KEY(struct fg_ci_run, url, TEXT, OPTIONAL) },
	{ FG_KEY(struct fg_ci_run, workflow, TEXT, REQUIRED) },
	{ FG_KEY(struct fg_ci_run, event, TEXT, REQUIRED) },
	{ FG_KEY(struct fg_ci_run, conclusion, TEXT, REQUIRED) },
	{ FG_KEY(struct fg_ci_run, attempt, COUNT, REQUIRED) },
	{ FG_KEY(struct fg_ci_run, green, FLAG, OPTIONAL) },
	{ FG_KEY(struct fg_ci_run, pull_request, FLAG, OPTIONAL) },
	{ FG_KEY(struct fg_ci_run, from_fork, FLAG, OPTIONAL) },
	{ FG_KEY(struct fg_ci_run, indirect, FLAG, OPTIONAL) },
	{ FG_KEY(struct fg_ci_run, branch, TEXT, OPTIONAL) },
	{ FG_KEY(struct fg_ci_run, created, TIME, REQUIRED) },
	{ FG_KEY(struct fg_ci_run, commit, TEXT, OPTIONAL) });
/* clang-format on */

void fg_listing_add(struct fg_listing *listing, const struct fg_ci_run *run)
{
	uint32_t number = fg_map_adds(&listing->ids, run->id.text);

	if (number == listing->runs.count)
		FG_PUSH(listing->runs, *run);
	else if (run->attempt >= listing->runs.items[number].attempt)
		listing->runs.items[number] = *run;
}

static bool read_window(struct fg_listing *listing, const cJSON *line, fg_time oldest,
			struct fg_arena *arena)
{
	const fg_listed_windows *windows = &listing->windows;
	struct fg_listed_window window = { 0 };

	if (fg_schema_read(&window_schema, line, &window, arena) || window.from > window.to ||
	    (windows->count && window.to >= windows->items[windows->count - 1].from))
		return false;
	window.from = FG_MAX(window.from, oldest);
	if (window.from <= window.to)
		FG_PUSH(listing->windows, window);
	return true;
}

static bool read_run(struct fg_listing *listing, const cJSON *line, fg_time oldest,
		     struct fg_arena *arena)
{
	struct fg_ci_run run = { .id = fg_ci_id_format("%s", fg_json_text(line, "id")),
				 .name = "",
				 .head = { "", "", "", "" } };

	if (fg_schema_read(&run_schema, line, &run, arena) || !*run.id.text)
		return false;
	if (run.created >= oldest)
		fg_listing_add(listing, &run);
	return true;
}

/* The caller deletes it. It is NULL at the end of the text. */
static cJSON *next_line(const char **at)
{
	size_t length = strcspn(*at, "\n");
	cJSON *line = fg_json_parse(*at, length);

	*at += length + ((*at)[length] != '\0');
	return line;
}

void fg_listing_load(struct fg_listing *listing, const char *store, const char *key, fg_time oldest,
		     struct fg_arena *arena)
{
	struct fg_buf packed = { 0 };

	if (!fg_store_read(store, FG_STORE_LISTING, &packed))
		return;
	struct fg_buf text = fg_zstd_decompress(fg_buf_text(&packed), packed.length);
	const char *at = fg_buf_text(&text);
	cJSON *head = next_line(&at);
	long windows = fg_json_count(head, "windows"), runs = fg_json_count(head, "runs");
	bool whole = fg_json_count(head, "version") == VERSION && fg_json_is(head, "key", key);

	for (long i = 0; whole && i - windows < runs; i++) {
		cJSON *line = next_line(&at);

		whole = line &&
			(i < windows ? read_window : read_run)(listing, line, oldest, arena);
		cJSON_Delete(line);
	}
	if (!whole)
		fg_listing_release(listing);
	cJSON_Delete(head);
	fg_buf_release(&text);
	fg_buf_release(&packed);
}

static void add_line(struct fg_buf *text, cJSON *line)
{
	fg_jsonl_add(text, line);
	cJSON_Delete(line);
}

void fg_listing_save(const struct fg_listing *listing, const char *store, const char *key)
{
	struct fg_buf text = { 0 }, packed = { 0 };
	cJSON *line = fg_json_object();

	fg_json_set_count(line, "version", VERSION);
	fg_json_set_text(line, "key", key);
	fg_json_set_count(line, "windows", (long)listing->windows.count);
	fg_json_set_count(line, "runs", (long)listing->runs.count);
	add_line(&text, line);
	for (size_t i = 0; i < listing->windows.count; i++) {
		line = fg_json_object();
		fg_schema_write(&window_schema, &listing->windows.items[i], line);
		add_line(&text, line);
	}
	for (size_t i = 0; i < listing->runs.count; i++) {
		line = fg_json_object();
		fg_json_set_text(line, "id", listing->runs.items[i].id.text);
		fg_schema_write(&run_schema, &listing->runs.items[i], line);
		add_line(&text, line);
	}
	fg_zstd_compress(&packed, &text);
	fg_store_write(store, FG_STORE_LISTING, packed.data, packed.length);
	fg_buf_release(&packed);
	fg_buf_release(&text);
}

void fg_listing_release(struct fg_listing *listing)
{
	free(listing->windows.items);
	free(listing->runs.items);
	fg_map_release(&listing->ids);
	*listing = (struct fg_listing){ 0 };
}
