#include "sync/pull.h"

#include "base/sha256.h"
#include "ingest/merge.h"
#include "store/maintenance/compact.h"
#include "store/maintenance/prune.h"
#include "store/maintenance/tombstone.h"
#include "store/store.h"
#include "store/tables/cutoff.h"
#include "sync/baselines.h"
#include "sync/download.h"
#include "sync/state_files.h"

#include <stdlib.h>
#include <string.h>

struct pull {
	const char *store;
	struct fg_download download;
	struct fg_update update;
	FG_ARRAY(struct fg_catalog) inputs; /* fetched segments whose rows are to be merged */
	bool partly;
};

static bool is_merged(const struct fg_sync_tracking *tracking, const struct fg_sync_file *head)
{
	for (size_t i = 0; i < tracking->heads.count; i++)
		if (fg_equal(tracking->heads.items[i].path, head->path))
			return true;
	return false;
}

static char *name_in_store(const struct fg_listed_segment *listed)
{
	return fg_format("%s" FG_SEGMENT_SUFFIX, fg_file_id_of(listed->path).hash);
}

static struct fg_segment *find_segment(const fg_segment_list *segments, const char *name)
{
	for (size_t i = 0; i < segments->count; i++)
		if (fg_equal(segments->items[i].name, name))
			return &segments->items[i];
	return NULL;
}

/* Describes a segment that lies below `folder`. Its size is 0 if it is not there. */
static struct fg_segment fetched_segment(const char *folder, const struct fg_listed_segment *listed)
{
	struct fg_segment segment = { .name = name_in_store(listed),
				      .path = fg_store_path(folder, listed->path),
				      .length = listed->length };

	segment.size = fg_is_file(segment.path) ? fg_file_size(segment.path) : 0;
	return segment;
}

/* Gives a fetched segment a temporary file in the store, as if the update had written it. */
static void copy_into_store(struct fg_segment *segment, const char *store, int table)
{
	char *final = fg_format("%s/%s/%s", store, fg_stored_tables[table]->folder, segment->name);
	struct fg_buf bytes = { 0 };

	fg_read_file(segment->path, &bytes);
	fg_atomic_file_open(&segment->temporary, final);
	fg_write_all(segment->temporary.fd, final, bytes.data, bytes.length);
	fg_atomic_file_close(&segment->temporary, final);
	free(segment->path);
	segment->path = fg_strdup(segment->temporary.path);
	fg_buf_release(&bytes);
	free(final);
}

/*
 * Makes the head's segments the store's, byte for byte, so that a later push need not send them and
 * does not undo a compaction. Returns the store's other segments, whose rows are yet to be merged.
 */
static struct fg_catalog adopt(struct pull *pull, const struct fg_sync_file *head)
{
	struct fg_catalog *live = &pull->update.found.catalog, ours = { 0 };

	memcpy(ours.tables, live->tables, sizeof(ours.tables));
	memset(live->tables, 0, sizeof(live->tables));
	for (size_t i = 0; i < head->segments.count; i++) {
		const struct fg_listed_segment *listed = &head->segments.items[i];
		struct fg_segment segment = fetched_segment(pull->download.remote->in, listed);
		fg_segment_list *old = &ours.tables[listed->table];
		struct fg_segment *same = find_segment(old, segment.name);

		if (same || !segment.size ||
		    find_segment(&live->tables[listed->table], segment.name)) {
			fg_segment_release(&segment);
			if (!same)
				continue;
			segment = *same;
			memmove(same, same + 1,
				(size_t)(old->items + --old->count - same) * sizeof(*same));
		} else {
			copy_into_store(&segment, pull->store, listed->table);
		}
		FG_PUSH(live->tables[listed->table], segment);
	}
	pull->update.changed = true;
	return ours;
}

static bool lacks_segment_of(const struct pull *pull, const struct fg_sync_file *head)
{
	for (size_t i = 0; i < head->segments.count; i++)
		if (fg_map_finds(&pull->download.local,
				 fg_file_id_of(head->segments.items[i].path).hash) == FG_NONE)
			return true;
	return false;
}

/* Adds the file's segments that lie below `folder` to the inputs, except those of `skipped`. */
static void add_input(struct pull *pull, const struct fg_sync_file *file, const char *folder,
		      const struct fg_catalog *skipped)
{
	struct fg_catalog input = { 0 };

	for (size_t i = 0; i < file->segments.count; i++) {
		const struct fg_listed_segment *listed = &file->segments.items[i];
		struct fg_segment segment = fetched_segment(folder, listed);

		if (segment.size && !find_segment(&skipped->tables[listed->table], segment.name))
			FG_PUSH(input.tables[listed->table], segment);
		else
			fg_segment_release(&segment);
	}
	FG_PUSH(pull->inputs, input);
}

/* Writes its segments below `folder`, and returns whether it has them all, whole. */
static bool unpack_segments(const struct fg_sync_file *file, const char *folder)
{
	for (size_t i = 0; i < file->segments.count; i++) {
		const char *path = file->segments.items[i].path;
		const struct fg_buf *bytes = fg_bundle_find(&file->bundle, path);

		if (!bytes ||
		    !fg_equal(fg_file_id_of(path).hash,
			      fg_sha256(fg_buf_text(bytes), bytes->length, FG_SHA256_DIGITS).hex))
			return false;
		fg_transport_write(folder, path, fg_buf_text(bytes), bytes->length);
	}
	return true;
}

/* A damaged one is left where it is: one job's results must not stop every sweep. */
static bool take_incoming(struct pull *pull, const char *path)
{
	struct fg_transport *remote = pull->download.remote;
	/* A message about a bad row names this folder, and so the file to remove. */
	char *folder = fg_store_path(remote->scratch, path);
	struct fg_sync_file file = { 0 };
	bool whole = fg_bundle_read(&file.bundle, remote, path) && fg_sync_file_parse(&file) &&
		     unpack_segments(&file, folder);

	if (whole) {
		fg_state_files_add_job_records(pull->store, &file.bundle);
		add_input(pull, &file, folder, &(struct fg_catalog){ 0 });
	} else {
		fg_warn("warning: %s on the remote %s is damaged, and its results are left out; "
			"remove it",
			path, remote->shown);
		pull->partly = true;
	}
	fg_sync_file_release(&file);
	free(folder);
	return whole;
}

/* Returns the paths of the incoming files that are merged once the update is committed. */
static struct fg_map take_all_incoming(struct pull *pull)
{
	const struct fg_download *download = &pull->download;
	struct fg_map merged = { 0 };

	for (size_t i = 0; i < download->listed.count; i++) {
		const char *path = download->listed.items[i];

		if (fg_path_inside(path, FG_AREA_INCOMING) &&
		    (fg_map_finds(&download->tracking->incoming, path) != FG_NONE ||
		     (download->with_incoming && take_incoming(pull, path))))
			fg_map_adds(&merged, path);
	}
	return merged;
}

/* All the heads' files as one bundle, in which a higher head's version wins. */
static struct fg_bundle overlay(const fg_sync_files *heads)
{
	struct fg_bundle all = { 0 };

	for (size_t i = 0; i < heads->count; i++) {
		const struct fg_bundle *bundle = &heads->items[i].bundle;

		for (uint32_t file = 0; file < bundle->files.count; file++) {
			const char *name = fg_map_key(&bundle->names, file);

			fg_bundle_set(&all, name, &bundle->files.items[file]);
			*fg_bundle_time(&all, name) = bundle->modified.items[file];
		}
	}
	return all;
}

static void update_state_files(const struct pull *pull)
{
	struct fg_bundle base = overlay(&pull->download.tracking->heads);
	struct fg_bundle theirs = overlay(&pull->download.heads);

	if (pull->download.heads.count)
		fg_state_files_update(pull->store, &base, &theirs);
	fg_bundle_release(&theirs);
	fg_bundle_release(&base);
}

/* Adopted segments may hold runs that this store was told to forget. */
static void apply_tombstones_again(struct fg_update *update)
{
	struct fg_inventory *found = &update->found;

	for (size_t i = 0; i < found->catalog.forgotten.count; i++)
		fg_strings_add(&found->new_tombstones, found->catalog.forgotten.items[i]);
	fg_strings_release(&found->catalog.forgotten);
	fg_tombstones_apply(update, (long[FG_TABLES]){ 0 });
}

static void merge_rows(struct pull *pull, struct fg_catalog *ours)
{
	struct fg_row_counts counts = { 0 };
	struct fg_batch batch;

	fg_batch_open(&batch, &pull->update, &counts);
	batch.merging = true;
	fg_batch_read_catalog(&batch, ours);
	for (size_t i = 0; i < pull->inputs.count; i++) {
		fg_batch_read_catalog(&batch, &pull->inputs.items[i]);
		fg_catalog_release(&pull->inputs.items[i]);
	}
	fg_batch_finish(&batch);
	fg_update_retire(&pull->update, ours);
	free(pull->inputs.items);
}

static void merge_tables(struct pull *pull)
{
	const fg_sync_files *heads = &pull->download.heads;
	struct fg_catalog ours = { 0 };

	fg_merge_and_begin(&pull->update, pull->store);
	for (size_t i = heads->count; i--;) {
		const struct fg_sync_file *head = &heads->items[i];

		if (is_merged(pull->download.tracking, head) || !lacks_segment_of(pull, head))
			continue;
		if (i == heads->count - 1)
			ours = adopt(pull, head);
		else
			add_input(pull, head, pull->download.remote->in,
				  &pull->update.found.catalog);
	}
	if (pull->update.changed)
		apply_tombstones_again(&pull->update);
	if (pull->update.changed || pull->inputs.count)
		merge_rows(pull, &ours);
	fg_update_commit(&pull->update);
}

static void tidy_tables(const char *store)
{
	struct fg_prune_options pruning = { .before = fg_cutoff_read(store) };
	struct fg_update update;

	if (pruning.before != FG_NO_TIME && pruning.before <= fg_time_now()) {
		fg_update_begin(&update, store);
		fg_prune(&update, &pruning);
	}
	fg_update_begin(&update, store);
	if (fg_compact_is_due(&update))
		fg_compact_small(&update);
	fg_update_commit(&update);
}

static struct fg_map hashes_of_segments(const char *store)
{
	struct fg_map hashes = { 0 };
	struct fg_update update;

	fg_merge_and_begin(&update, store);
	for (int table = 0; table < FG_TABLES; table++) {
		const fg_segment_list *live = fg_update_segments(&update, fg_stored_tables[table]);

		for (size_t i = 0; i < live->count; i++)
			fg_map_add(&hashes, live->items[i].name, FG_SHA256_DIGITS);
	}
	fg_update_commit(&update);
	return hashes;
}

enum fg_sync_result fg_sync_merge(struct fg_transport *remote, const char *store,
				  struct fg_sync_tracking *tracking, fg_strings *listed,
				  bool with_incoming)
{
	int64_t started = fg_transport_now();
	struct pull pull = { .store = store,
			     .download = { .remote = remote,
					   .tracking = tracking,
					   .local = hashes_of_segments(store),
					   .with_incoming = with_incoming,
					   .listed = *listed } };
	const fg_sync_files *heads = &pull.download.heads;

	fg_download_run(&pull.download);
	*listed = pull.download.listed;
	/* These go first: the mark of an incomplete history must never lag behind its rows. */
	for (size_t i = 0; i < heads->count; i++)
		if (!is_merged(tracking, &heads->items[i]))
			fg_state_files_unite(store, &heads->items[i].bundle, remote->scratch);
	update_state_files(&pull);
	struct fg_map incoming = take_all_incoming(&pull);

	merge_tables(&pull);
	tidy_tables(store);
	fg_map_release(&pull.download.local);
	fg_map_release(&tracking->incoming);
	fg_map_release(&tracking->sent);
	fg_sync_files_release(&tracking->heads);
	tracking->incoming = incoming;
	tracking->heads = *heads;
	tracking->has_pulled = true;
	fg_sync_tracking_save(tracking, store);
	fg_sync_mark(store, fg_sync_tracking_generation(tracking), started);
	if (pull.partly)
		return FG_SYNC_PARTLY;
	return heads->count || fg_map_count(&incoming) ? FG_SYNC_DONE : FG_SYNC_EMPTY;
}

enum fg_sync_result fg_sync_pull(struct fg_transport *remote, const char *store, long lock_wait)
{
	/* First, so that a remote that is down or mistyped leaves no empty store behind. */
	fg_strings listed = fg_transport_list(remote, NULL);
	struct fg_sync_tracking tracking;

	fg_store_make(store);
	fg_store_lock(store, lock_wait);
	fg_sync_tracking_load(&tracking, store, remote);
	enum fg_sync_result result = fg_sync_merge(remote, store, &tracking, &listed, true);

	if (result == FG_SYNC_EMPTY)
		fg_warn("the remote %s is empty, so its history starts afresh", remote->shown);
	fg_sync_tracking_release(&tracking);
	fg_strings_release(&listed);
	return result;
}
