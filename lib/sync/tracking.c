#include "sync/tracking.h"

#include "base/number.h"
#include "base/sha256.h"
#include "io/files.h"
#include "store/store.h"
#include "store/tables/inventory.h"

#include <stdlib.h>
#include <string.h>

/* Names within bundles. Each line of the first is a table's name, a path and a length. */
#define SEGMENT_LIST "segments.tsv"
#define GENERATION "generation"
#define PULLED "pulled"
#define SENT "sent"

static bool parse_segment(struct fg_sync_file *file, char *line)
{
	const char *name = strsep(&line, "\t"), *path = strsep(&line, "\t");
	struct fg_file_id id;
	long length;

	if (!line || !fg_parse_count(line, &length) || !fg_file_id_parse(path, &id) ||
	    !fg_path_inside(path, FG_AREA_SEGMENTS))
		return false;
	for (int table = 0; table < FG_TABLES; table++)
		if (fg_equal(name, fg_stored_tables[table]->name)) {
			fg_sync_file_add_segment(file, table, path, length);
			return true;
		}
	return false;
}

bool fg_sync_file_parse(struct fg_sync_file *file)
{
	const struct fg_buf *list = fg_bundle_find(&file->bundle, SEGMENT_LIST);
	char *text = fg_strdup(list ? fg_buf_text(list) : "");
	bool valid = list;

	for (char *rest = text; valid && rest && *rest;)
		valid = parse_segment(file, strsep(&rest, "\n"));
	free(text);
	return valid;
}

void fg_sync_file_add_segment(struct fg_sync_file *file, int table, const char *path, long length)
{
	FG_PUSH(file->segments, (struct fg_listed_segment){ table, fg_strdup(path), length });
}

void fg_sync_file_finish(struct fg_sync_file *file)
{
	struct fg_buf *list = fg_bundle_add(&file->bundle, SEGMENT_LIST);

	for (size_t i = 0; i < file->segments.count; i++) {
		const struct fg_listed_segment *segment = &file->segments.items[i];

		fg_buf_addf(list, "%s\t%s\t%ld\n", fg_stored_tables[segment->table]->name,
			    segment->path, segment->length);
	}
}

void fg_sync_file_release(struct fg_sync_file *file)
{
	for (size_t i = 0; i < file->segments.count; i++)
		free(file->segments.items[i].path);
	free(file->segments.items);
	fg_bundle_release(&file->bundle);
	free(file->path);
}

void fg_sync_files_release(fg_sync_files *files)
{
	for (size_t i = 0; i < files->count; i++)
		fg_sync_file_release(&files->items[i]);
	free(files->items);
	*files = (fg_sync_files){ 0 };
}

static long catalog_generation(const char *store)
{
	struct fg_inventory found;

	fg_inventory_read(&found, store);
	long generation = found.catalog.generation;

	fg_inventory_release(&found);
	return generation;
}

static void load_entry(struct fg_sync_tracking *tracking, const char *name,
		       const struct fg_buf *bytes)
{
	struct fg_sync_file head = { 0 };
	struct fg_file_id id;

	tracking->has_pulled |= fg_equal(name, PULLED);
	if (fg_path_is_below(name, SENT))
		fg_map_adds(&tracking->sent, fg_file_name(name));
	else if (!fg_file_id_parse(name, &id))
		return;
	else if (fg_path_inside(name, FG_AREA_INCOMING))
		fg_map_adds(&tracking->incoming, name);
	else if (fg_bundle_decode(&head.bundle, bytes) && fg_sync_file_parse(&head))
		head.path = fg_strdup(name);
	if (head.path)
		FG_PUSH(tracking->heads, head);
	else
		fg_sync_file_release(&head);
}

void fg_sync_tracking_load(struct fg_sync_tracking *tracking, const char *store,
			   const struct fg_transport *remote)
{
	struct fg_sha256 id = fg_sha256(remote->shown, strlen(remote->shown), 16);
	struct fg_buf bytes = { 0 };
	struct fg_bundle bundle = { 0 };

	*tracking = (struct fg_sync_tracking){ .name = fg_format(FG_STORE_REMOTES "/%s", id.hex) };
	bool whole =
		fg_store_read(store, tracking->name, &bytes) && fg_bundle_decode(&bundle, &bytes);
	const struct fg_buf *generation = fg_bundle_find(&bundle, GENERATION);

	/* Tables that were removed or put back by hand may lack what this says was merged. */
	if (whole && generation &&
	    strtol(fg_buf_text(generation), NULL, 10) <= catalog_generation(store))
		for (uint32_t i = 0; i < bundle.files.count; i++)
			load_entry(tracking, fg_map_key(&bundle.names, i), &bundle.files.items[i]);
	fg_bundle_release(&bundle);
	fg_buf_release(&bytes);
}

void fg_sync_tracking_save(const struct fg_sync_tracking *tracking, const char *store)
{
	struct fg_buf bytes = { 0 };
	struct fg_bundle bundle = { 0 };

	fg_buf_addf(fg_bundle_add(&bundle, GENERATION), "%ld\n", catalog_generation(store));
	if (tracking->has_pulled)
		fg_bundle_add(&bundle, PULLED);
	for (size_t i = 0; i < tracking->heads.count; i++)
		fg_bundle_encode(&tracking->heads.items[i].bundle,
				 fg_bundle_add(&bundle, tracking->heads.items[i].path));
	for (uint32_t i = 0; i < fg_map_count(&tracking->incoming); i++)
		fg_bundle_add(&bundle, fg_map_key(&tracking->incoming, i));
	for (uint32_t i = 0; i < fg_map_count(&tracking->sent); i++) {
		char *name = fg_format(SENT "/%s", fg_map_key(&tracking->sent, i));

		fg_bundle_add(&bundle, name);
		free(name);
	}
	fg_bundle_encode(&bundle, &bytes);
	fg_store_write(store, tracking->name, bytes.data, bytes.length);
	fg_bundle_release(&bundle);
	fg_buf_release(&bytes);
}

void fg_sync_tracking_release(struct fg_sync_tracking *tracking)
{
	free(tracking->name);
	fg_sync_files_release(&tracking->heads);
	fg_map_release(&tracking->incoming);
	fg_map_release(&tracking->sent);
}

bool fg_sync_tracking_is_current(const struct fg_sync_tracking *tracking, const fg_strings *listed)
{
	size_t heads = 0;

	for (size_t i = 0; i < listed->count; i++)
		if (fg_path_inside(listed->items[i], FG_AREA_HEADS) &&
		    (heads == tracking->heads.count ||
		     !fg_equal(listed->items[i], tracking->heads.items[heads++].path)))
			return false;
	return heads == tracking->heads.count;
}

int64_t fg_sync_tracking_generation(const struct fg_sync_tracking *tracking)
{
	size_t count = tracking->heads.count;

	return count ? fg_file_id_of(tracking->heads.items[count - 1].path).number : 0;
}
