/*
 * Each line of `contents` is a table's name and a segment's, or "file", a checksum and a name, with
 * tabs between them. A first line has the checksum of the rest.
 */
#include "store/tables/baseline.h"

#include "base/sha256.h"
#include "store/store.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DIGITS = FG_SHA256_DIGITS };

bool fg_store_has_baseline(const char *store)
{
	char *path = fg_store_path(store, FG_STORE_BASELINE);
	bool found = fg_is_folder(path);

	free(path);
	return found;
}

/* A sweep may replace the folder at any moment, so a file that cannot be read is no error. */
static bool try_to_read(const char *store, const char *name, struct fg_buf *out)
{
	char *path = fg_format("%s/" FG_STORE_BASELINE "/%s", store, name), block[BUFSIZ];
	FILE *file = fg_is_file(path) ? fopen(path, "rb") : NULL;

	free(path);
	if (!file)
		return false;
	for (size_t got = sizeof(block); got == sizeof(block);)
		fg_buf_add(out, block, got = fread(block, 1, sizeof(block), file));
	return !fclose(file);
}

bool fg_baseline_read(struct fg_baseline *baseline, const char *store)
{
	struct fg_buf text = { 0 };
	bool whole =
		try_to_read(store, FG_BASELINE_CONTENTS, &text) && text.length > DIGITS &&
		fg_starts_with(text.data,
			       fg_sha256(text.data + DIGITS, text.length - DIGITS, DIGITS).hex);

	*baseline = (struct fg_baseline){ .store = store };
	for (char *rest = whole ? text.data : NULL, *line; (line = strsep(&rest, "\n"));) {
		const char *kind = strsep(&line, "\t");

		if (line && fg_equal(kind, "file"))
			fg_map_adds(&baseline->files, line);
		for (int table = 0; line && table < FG_TABLES; table++)
			if (fg_equal(kind, fg_stored_tables[table]->name))
				fg_map_adds(&baseline->segments[table], line);
	}
	fg_buf_release(&text);
	return whole;
}

void fg_baseline_release(struct fg_baseline *baseline)
{
	fg_map_release(&baseline->files);
	for (int table = 0; table < FG_TABLES; table++)
		fg_map_release(&baseline->segments[table]);
}

bool fg_baseline_file(const struct fg_baseline *baseline, const char *name, struct fg_buf *out)
{
	return try_to_read(baseline->store, name, out) &&
	       fg_map_findf(&baseline->files, "%s\t%s",
			    fg_sha256(fg_buf_text(out), out->length, DIGITS).hex, name) != FG_NONE;
}

char *fg_baseline_path_of(const char *store, const char *name)
{
	struct fg_baseline baseline = { 0 };
	struct fg_buf copy = { 0 };
	bool use_copy = !fg_store_has(store, name) && fg_baseline_read(&baseline, store) &&
			fg_baseline_file(&baseline, name, &copy);

	fg_buf_release(&copy);
	fg_baseline_release(&baseline);
	return fg_format("%s/%s%s", store, use_copy ? FG_STORE_BASELINE "/" : "", name);
}

bool fg_baseline_covers(const struct fg_baseline *baseline, const struct fg_segment *segment)
{
	for (int table = 0; table < FG_TABLES; table++)
		if (fg_map_finds(&baseline->segments[table], segment->name) != FG_NONE)
			return true;
	return false;
}

static bool has_tombstones(const char *store)
{
	fg_strings names = { 0 };

	fg_store_list(store, FG_STORE_TOMBSTONES, &names);
	bool any = names.count > 0;

	fg_strings_release(&names);
	return any;
}

enum fg_baseline_fit fg_baseline_fit(const struct fg_baseline *baseline,
				     const fg_segment_list *live)
{
	size_t covered = 0;

	for (size_t i = 0; i < live->count; i++)
		covered += fg_baseline_covers(baseline, &live->items[i]);
	if (covered && covered == fg_map_count(&baseline->segments[FG_OBSERVATIONS]))
		return FG_BASELINE_CURRENT;
	return covered || has_tombstones(baseline->store) ||
			       fg_store_has(baseline->store, FG_STORE_CUTOFF)
		       ? FG_BASELINE_OUTDATED
		       : FG_BASELINE_DETACHED;
}

static void write_contents(const struct fg_baseline *baseline, const char *name,
			   const struct fg_catalog *catalog, bool all_segments)
{
	struct fg_buf text = { 0 };

	fg_buf_addf(&text, "%*s\n", DIGITS, "");
	for (uint32_t i = 0; i < fg_map_count(&baseline->files); i++)
		fg_buf_addf(&text, "file\t%s\n", fg_map_key(&baseline->files, i));
	for (int table = 0; table < FG_TABLES; table++)
		for (size_t i = 0; i < catalog->tables[table].count; i++)
			if (all_segments || catalog->tables[table].items[i].in_baseline)
				fg_buf_addf(&text, "%s\t%s\n", fg_stored_tables[table]->name,
					    catalog->tables[table].items[i].name);
	memcpy(text.data, fg_sha256(text.data + DIGITS, text.length - DIGITS, DIGITS).hex, DIGITS);
	fg_store_write(baseline->store, name, text.data, text.length);
	fg_buf_release(&text);
}

void fg_baseline_relist(const struct fg_baseline *baseline, const struct fg_catalog *catalog)
{
	write_contents(baseline, FG_STORE_BASELINE "/" FG_BASELINE_CONTENTS, catalog, false);
}

static void copy_in(const char *store, const char *name)
{
	char *copy = fg_format(FG_STORE_NEW_BASELINE "/%s", name);
	struct fg_buf text = { 0 };

	if (fg_store_read(store, name, &text))
		fg_store_write(store, copy, fg_buf_text(&text), text.length);
	fg_buf_release(&text);
	free(copy);
}

static void list_new_files(struct fg_baseline *baseline)
{
	fg_strings names = { 0 };

	fg_store_list(baseline->store, FG_STORE_NEW_BASELINE, &names);
	for (size_t i = 0; i < names.count; i++) {
		char *path = fg_format("%s/" FG_STORE_NEW_BASELINE "/%s", baseline->store,
				       names.items[i]);

		fg_map_addf(&baseline->files, "%s\t%s", fg_sha256_file(path).hex, names.items[i]);
		free(path);
	}
	fg_strings_release(&names);
}

/* It is moved away first, so that nobody finds a part of it. */
void fg_baseline_remove(const char *store)
{
	fg_store_remove_in(store, FG_STORE_OLD_BASELINE);
	if (!fg_store_has(store, FG_STORE_BASELINE))
		return;
	fg_store_move_in(store, FG_STORE_BASELINE, FG_STORE_OLD_BASELINE);
	fg_store_remove_in(store, FG_STORE_OLD_BASELINE);
}

void fg_baseline_install(const char *store)
{
	/* Copied into a checkout on its own, it would otherwise count as a part of the change. */
	fg_store_write(store, FG_STORE_NEW_BASELINE "/" FG_STORE_GITIGNORE, "*\n", 2);
	fg_baseline_remove(store);
	fg_store_move_in(store, FG_STORE_NEW_BASELINE, FG_STORE_BASELINE);
}

void fg_baseline_commit(const char *store, const struct fg_catalog *catalog)
{
	struct fg_baseline baseline = { .store = store };

	if (!fg_store_has(store, FG_STORE_NEW_BASELINE "/" FG_BASELINE_SCREEN)) {
		fg_store_remove_in(store, FG_STORE_NEW_BASELINE);
		return;
	}
	copy_in(store, FG_STORE_LEDGER);
	copy_in(store, FG_STORE_TICKETS);
	copy_in(store, FG_STORE_SYNCED);
	list_new_files(&baseline);
	write_contents(&baseline, FG_STORE_NEW_BASELINE "/" FG_BASELINE_CONTENTS, catalog, true);
	fg_baseline_install(store);
	fg_baseline_release(&baseline);
}
