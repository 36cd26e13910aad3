/* Pushing a store to a remote, as a job or with a new head; see sync.h. */
#include "sync/sync.h"

#include "base/sha256.h"
#include "ci_env/job.h"
#include "ingest/merge.h"
#include "store/store.h"
#include "sync/baselines.h"
#include "sync/download.h"
#include "sync/pull.h"
#include "sync/state_files.h"

#include <stdlib.h>

/* A segment that no head names after so long is not on its way to one. */
#define ABANDONED (FG_DAY * FG_SECOND)

struct push {
	struct fg_transport *remote;
	const char *store;
	struct fg_sync_tracking tracking;
	struct fg_bundle baseline; /* ours, or empty */
	fg_strings listed;	   /* the whole remote; a job lists nothing */
	fg_strings obsolete;	   /* what can be removed once all is put */
	int64_t started;
};

bool fg_sync_is_fork(void)
{
	return fg_ci_env_origin() == FG_CI_ENV_UNTRUSTED;
}

/* Reads a segment, and returns the path that it gets, which the caller frees. */
static char *read_segment(const struct fg_segment *segment, int64_t generation, int64_t time,
			  struct fg_buf *bytes)
{
	fg_segment_verify(segment, true);
	fg_buf_cut(bytes, 0);
	fg_read_file(segment->path, bytes);
	return fg_file_id_path(FG_AREA_SEGMENTS, generation, time, bytes);
}

/* Notes that the store has a file with this hash, and returns whether it is yet to be sent. */
static bool is_unsent(const struct push *push, struct fg_map *present, const char *hash)
{
	fg_map_add(present, hash, FG_SHA256_DIGITS);
	return fg_map_find(&push->tracking.sent, hash, FG_SHA256_DIGITS) == FG_NONE;
}

/* Bundles what has not been sent. Returns how many files that is, of those in `present`. */
static uint32_t bundle_unsent(const struct push *push, const struct fg_catalog *catalog,
			      struct fg_sync_file *file, struct fg_map *present)
{
	struct fg_bundle records = { 0 };
	struct fg_buf bytes = { 0 };

	for (int table = 0; table < FG_TABLES; table++)
		for (size_t i = 0; i < catalog->tables[table].count; i++) {
			const struct fg_segment *segment = &catalog->tables[table].items[i];

			if (!is_unsent(push, present, segment->name))
				continue;
			char *path = read_segment(segment, 0, 0, &bytes);

			fg_bundle_set(&file->bundle, path, &bytes);
			fg_sync_file_add_segment(file, table, path, segment->length);
			free(path);
		}
	fg_state_files_collect(&records, push->store, true);
	for (uint32_t i = 0; i < records.files.count; i++) {
		const struct fg_buf *text = &records.files.items[i];

		if (is_unsent(push, present,
			      fg_sha256(fg_buf_text(text), text->length, FG_SHA256_DIGITS).hex))
			fg_bundle_set(&file->bundle, fg_map_key(&records.names, i), text);
	}
	fg_bundle_release(&records);
	fg_buf_release(&bytes);
	return fg_map_count(&file->bundle.names);
}

static void add_merged_incoming(struct push *push)
{
	for (uint32_t i = 0; i < fg_map_count(&push->tracking.incoming); i++)
		fg_strings_add(&push->obsolete, fg_map_key(&push->tracking.incoming, i));
	fg_map_release(&push->tracking.incoming);
}

static bool is_empty(struct fg_transport *remote, const char *area)
{
	fg_strings paths = fg_transport_list(remote, area);
	bool empty = !paths.count;

	fg_strings_release(&paths);
	return empty;
}

/* Whether the remote has been emptied since this store's earlier pushes, if there were any. */
static bool has_lost_ours(const struct push *push)
{
	const struct fg_map *ours = &push->tracking.incoming;

	if (!fg_map_count(ours))
		return false;
	fg_strings incoming = fg_transport_list(push->remote, FG_AREA_INCOMING);
	bool gone = !fg_strings_have(&incoming, fg_map_key(ours, fg_map_count(ours) - 1));

	fg_strings_release(&incoming);
	return gone && is_empty(push->remote, FG_AREA_HEADS);
}

static void push_as_job(struct push *push, const struct fg_catalog *catalog)
{
	struct fg_sync_tracking *tracking = &push->tracking;
	struct fg_sync_file file = { 0 };
	struct fg_map present = { 0 };

	if (has_lost_ours(push))
		fg_map_release(&tracking->sent);
	uint32_t unsent = bundle_unsent(push, catalog, &file, &present);

	if (unsent) {
		/* After a compaction it sends everything, which replaces what it sent before. */
		if (unsent == fg_map_count(&present))
			add_merged_incoming(push);
		fg_sync_file_finish(&file);
		file.path = fg_bundle_stage(&file.bundle, push->remote, FG_AREA_INCOMING, 0,
					    push->started);
		fg_transport_put(push->remote);
		fg_map_adds(&tracking->incoming, file.path);
	}
	fg_map_release(&tracking->sent);
	tracking->sent = present;
	fg_sync_file_release(&file);
}

/* The paths of the segments that a new head may reuse, by their hashes; see sync.h. */
static struct fg_bundle reusable_segments(const struct push *push,
					  const struct fg_segment_votes *votes)
{
	struct fg_bundle paths = { 0 };

	for (size_t i = 0; i < push->listed.count; i++) {
		const char *path = push->listed.items[i];
		uint32_t number = fg_map_finds(&votes->paths, path);

		if (number < votes->counts.count &&
		    votes->counts.items[number] >= push->tracking.heads.count)
			fg_buf_adds(fg_bundle_add(&paths, fg_file_id_of(path).hash), path);
	}
	return paths;
}

/* Lists the store's segments in the head, and stages those that are not reused. */
static void add_segments(struct push *push, struct fg_sync_file *head, int64_t generation,
			 const struct fg_segment_votes *votes)
{
	struct fg_bundle reusable = reusable_segments(push, votes);
	struct fg_buf bytes = { 0 };
	struct fg_update update;

	fg_merge_and_begin(&update, push->store);
	for (int table = 0; table < FG_TABLES; table++) {
		const fg_segment_list *live = fg_update_segments(&update, fg_stored_tables[table]);

		for (size_t i = 0; i < live->count; i++) {
			char *hash = fg_strndup(live->items[i].name, FG_SHA256_DIGITS);
			const struct fg_buf *reused = fg_bundle_find(&reusable, hash);
			char *path = reused ? fg_strdup(reused->data)
					    : read_segment(&live->items[i], generation,
							   push->started, &bytes);

			if (!reused)
				fg_transport_stage(push->remote, path, &bytes);
			fg_sync_file_add_segment(head, table, path, live->items[i].length);
			free(path);
			free(hash);
		}
	}
	fg_update_commit(&update);
	fg_sync_file_finish(head);
	fg_bundle_release(&reusable);
	fg_buf_release(&bytes);
}

/* Whether `bundle` has a tombstone that none of the heads has. */
static bool has_new_tombstone(const struct fg_bundle *bundle, const fg_sync_files *heads)
{
	for (uint32_t i = 0; i < bundle->files.count; i++) {
		const char *name = fg_map_key(&bundle->names, i);
		bool is_new = fg_path_inside(name, FG_STORE_TOMBSTONES);

		for (size_t j = 0; j < heads->count; j++)
			is_new &= !fg_bundle_find(&heads->items[j].bundle, name);
		if (is_new)
			return true;
	}
	return false;
}

static size_t count_tombstones(const char *store)
{
	fg_strings names = { 0 };

	fg_store_list(store, FG_STORE_TOMBSTONES, &names);
	size_t count = names.count;

	fg_strings_release(&names);
	return count;
}

static void merge_other_heads(struct push *push)
{
	size_t before = count_tombstones(push->store);

	if (!fg_sync_tracking_is_current(&push->tracking, &push->listed))
		fg_sync_merge(push->remote, push->store, &push->tracking, &push->listed, false);
	if (count_tombstones(push->store) != before)
		fg_bundle_release(&push->baseline);
}

static int64_t next_generation(const struct push *push)
{
	int64_t highest = 0;

	for (size_t i = 0; i < push->listed.count; i++)
		if (FG_STARTS_WITH_ANY(push->listed.items[i], FG_AREA_HEADS, FG_AREA_BASELINES))
			highest = FG_MAX(highest, fg_file_id_of(push->listed.items[i]).number);
	return highest + 1;
}

/*
 * Adds the segments that the merged heads named and ours does not, and those that killed writers
 * left. Call it when ours is the only head in `tracking`.
 */
static void add_obsolete_segments(struct push *push, const struct fg_segment_votes *before)
{
	struct fg_segment_votes now = fg_segment_votes_count(&push->tracking.heads);
	fg_strings abandoned = { 0 };

	for (size_t i = 0; i < push->listed.count; i++) {
		const char *path = push->listed.items[i];

		if (!fg_path_inside(path, FG_AREA_SEGMENTS) ||
		    fg_map_finds(&now.paths, path) != FG_NONE)
			continue;
		if (fg_map_finds(&before->paths, path) != FG_NONE)
			fg_strings_add(&push->obsolete, path);
		else if (fg_file_id_of(path).time < push->started - ABANDONED &&
			 fg_file_id_of(path).number < fg_sync_tracking_generation(&push->tracking))
			fg_strings_add(&abandoned, path);
	}
	/* A head that the first listing missed might name them. */
	fg_strings heads = abandoned.count ? fg_transport_list(push->remote, FG_AREA_HEADS)
					   : (fg_strings){ 0 };
	bool all_merged = true;

	for (size_t i = 0; i < heads.count; i++)
		all_merged &= fg_strings_have(&push->obsolete, heads.items[i]) ||
			      fg_equal(heads.items[i], push->tracking.heads.items[0].path);
	for (size_t i = 0; all_merged && i < abandoned.count; i++)
		fg_strings_add(&push->obsolete, abandoned.items[i]);
	fg_strings_release(&heads);
	fg_strings_release(&abandoned);
	fg_segment_votes_release(&now);
}

static void push_head(struct push *push)
{
	fg_sync_files *heads = &push->tracking.heads;
	struct fg_sync_file head = { 0 };

	merge_other_heads(push);
	struct fg_segment_votes votes = fg_segment_votes_count(heads);
	int64_t generation = next_generation(push);

	add_segments(push, &head, generation, &votes);
	fg_state_files_collect(&head.bundle, push->store, false);
	fg_sync_offer_baseline(push->remote, &push->baseline, &push->listed,
			       has_new_tombstone(&head.bundle, heads), &push->obsolete);
	fg_transport_put(push->remote);
	if (heads->count == 1 && fg_bundles_equal(&head.bundle, &heads->items[0].bundle)) {
		fg_sync_file_release(&head);
	} else {
		if (fg_transport_now() - push->started > ABANDONED / 2)
			fg_die("this push has taken too long to be safe; push again");
		head.path = fg_bundle_stage(&head.bundle, push->remote, FG_AREA_HEADS, generation,
					    push->started);
		fg_transport_put(push->remote);
		for (size_t i = 0; i < heads->count; i++)
			fg_strings_add(&push->obsolete, heads->items[i].path);
		fg_sync_files_release(heads);
		FG_PUSH(*heads, head);
	}
	add_obsolete_segments(push, &votes);
	add_merged_incoming(push);
	push->tracking.has_pulled = true;
	fg_sync_mark(push->store, fg_sync_tracking_generation(&push->tracking), push->started);
	fg_segment_votes_release(&votes);
}

/* A store that has swept only its own results may start a history, but has no baseline for one. */
static bool needs_head(struct push *push)
{
	return push->tracking.has_pulled || fg_state_files_need_head(push->store) ||
	       (push->baseline.files.count && is_empty(push->remote, FG_AREA_HEADS));
}

void fg_sync_push(struct fg_transport *remote, const char *store)
{
	struct push push = { .remote = remote, .store = store, .started = fg_transport_now() };
	struct fg_update update;

	if (fg_sync_is_fork()) {
		fg_warn("this job runs a fork's code, so nothing is pushed");
		return;
	}
	fg_merge_and_begin(&update, store);
	fg_update_commit(&update);
	fg_transport_create(remote);
	fg_sync_tracking_load(&push.tracking, store, remote);
	fg_sync_bundle_baseline(&push.baseline, store);
	if (needs_head(&push)) {
		push.listed = fg_transport_list(remote, NULL);
		push_head(&push);
	} else {
		fg_update_begin(&update, store);
		push_as_job(&push, &update.found.catalog);
		fg_update_commit(&update);
	}
	/* What cannot be removed now is merged and removed again by the next pull and push. */
	fg_sync_tracking_save(&push.tracking, store);
	fg_transport_remove(remote, &push.obsolete);
	fg_strings_release(&push.obsolete);
	fg_strings_release(&push.listed);
	fg_bundle_release(&push.baseline);
	fg_sync_tracking_release(&push.tracking);
}
