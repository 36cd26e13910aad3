#include "sync/baselines.h"

#include "io/files.h"
#include "store/store.h"
#include "store/tables/baseline.h"
#include "store/tables/reader.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

void fg_sync_mark(const char *store, int64_t generation, int64_t time)
{
	char *text = fg_format("%" PRId64 " %" PRId64 "\n", generation, time);

	fg_store_write(store, FG_STORE_SYNCED, text, strlen(text));
	free(text);
}

static struct fg_file_id rank_of(const struct fg_bundle *bundle)
{
	const struct fg_buf *mark = fg_bundle_find(bundle, FG_STORE_SYNCED);
	struct fg_file_id id = { 0 };
	char *rest;

	if (mark) {
		id.number = strtoll(fg_buf_text(mark), &rest, 10);
		id.time = strtoll(rest, NULL, 10);
	}
	return id;
}

static bool is_newer(struct fg_file_id a, struct fg_file_id b)
{
	return a.number != b.number ? a.number > b.number : a.time > b.time;
}

bool fg_sync_bundle_baseline(struct fg_bundle *bundle, const char *store)
{
	struct fg_store_reader results;
	struct fg_baseline baseline;

	fg_store_reader_open(&results, store, &fg_stored_observations);
	bool usable = fg_baseline_read(&baseline, store) &&
		      fg_baseline_fit(&baseline, &results.live) == FG_BASELINE_CURRENT &&
		      fg_store_read(store, FG_STORE_BASELINE "/" FG_BASELINE_CONTENTS,
				    fg_bundle_add(bundle, FG_BASELINE_CONTENTS));

	for (uint32_t i = 0; usable && i < fg_map_count(&baseline.files); i++) {
		const char *tab = strchr(fg_map_key(&baseline.files, i), '\t');

		usable =
			tab && fg_baseline_file(&baseline, tab + 1, fg_bundle_add(bundle, tab + 1));
	}
	if (!usable)
		fg_bundle_release(bundle);
	fg_baseline_release(&baseline);
	fg_store_reader_close(&results);
	return usable;
}

void fg_sync_offer_baseline(struct fg_transport *remote, const struct fg_bundle *ours,
			    const fg_strings *listed, bool outdated, fg_strings *obsolete)
{
	const char *newest = NULL;
	struct fg_file_id rank = rank_of(ours), theirs = { .number = -1 };

	for (size_t i = 0; i < listed->count; i++) {
		if (!fg_path_inside(listed->items[i], FG_AREA_BASELINES))
			continue;
		if (newest)
			fg_strings_add(obsolete, newest);
		newest = listed->items[i];
		theirs = fg_file_id_of(newest);
	}
	char *staged = NULL;

	if (ours->files.count && (is_newer(rank, theirs) || outdated))
		staged = fg_bundle_stage(ours, remote, FG_AREA_BASELINES, rank.number, rank.time);
	if (newest && (staged ? !fg_equal(staged, newest) : outdated))
		fg_strings_add(obsolete, newest);
	free(staged);
}

/*
 * Jobs on one machine may pull into one folder at once. If that is no store, this locks the folder
 * itself, and returns the descriptor to close. Otherwise it returns -1.
 */
static int lock_folder(const char *folder, long wait)
{
	if (fg_store_exists(folder)) {
		fg_store_lock(folder, wait);
		return -1;
	}
	fg_store_check_vacant(folder);
	fg_make_folder(folder);
	int fd = open(folder, O_RDONLY | O_CLOEXEC);

	if (fd >= 0)
		flock(fd, LOCK_EX);
	return fd;
}

static bool has_made_newer(const char *folder, struct fg_file_id theirs)
{
	struct fg_bundle ours = { 0 };
	bool newer = fg_store_exists(folder) && fg_sync_bundle_baseline(&ours, folder) &&
		     is_newer(rank_of(&ours), theirs);

	fg_bundle_release(&ours);
	return newer;
}

static void install(const struct fg_bundle *bundle, const char *folder)
{
	fg_store_remove_in(folder, FG_STORE_NEW_BASELINE);
	for (uint32_t i = 0; i < bundle->files.count; i++) {
		const char *name = fg_map_key(&bundle->names, i);
		char *path = fg_format(FG_STORE_NEW_BASELINE "/%s", name);

		if (*name && *name != '.' && !strchr(name, '/'))
			fg_store_write(folder, path, fg_buf_text(&bundle->files.items[i]),
				       bundle->files.items[i].length);
		free(path);
	}
	fg_baseline_install(folder);
}

enum fg_sync_result fg_sync_pull_baseline(struct fg_transport *remote, const char *folder)
{
	fg_strings paths = fg_transport_get_area(remote, FG_AREA_BASELINES);
	struct fg_bundle bundle = { 0 };

	/* While one is being replaced, a reader may miss both the old one and the new. */
	for (int again = 0; !paths.count && again < 2; again++)
		paths = fg_transport_get_area(remote, FG_AREA_BASELINES);
	if (!paths.count) {
		fg_warn("the remote %s has no baseline yet; 'fg-sweep --remote' leaves one there",
			remote->shown);
		/* One that was pulled earlier may hold a run that has since been forgotten. */
		if (!fg_store_exists(folder) &&
		    fg_store_has(folder, FG_STORE_BASELINE "/" FG_BASELINE_SCREEN))
			fg_baseline_remove(folder);
		return FG_SYNC_EMPTY;
	}
	const char *newest = paths.items[paths.count - 1];

	if (!fg_bundle_read(&bundle, remote, newest))
		fg_die("%s on the remote %s is damaged; the next sweep replaces it", newest,
		       remote->shown);
	int lock = lock_folder(folder, remote->timeout);

	if (!has_made_newer(folder, fg_file_id_of(newest)))
		install(&bundle, folder);
	if (lock >= 0)
		close(lock);
	fg_bundle_release(&bundle);
	fg_strings_release(&paths);
	return FG_SYNC_DONE;
}
