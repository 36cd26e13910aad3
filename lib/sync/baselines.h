/*
 * Baselines on a remote (sync.h): fetching the newest for a job, and offering a store's own.
 *
 * A baseline's number and time are those of FG_STORE_SYNCED when it was made: the generation that
 * its store had merged, and when. So one from an old copy ranks low, whenever it is pushed.
 */
#ifndef FG_SYNC_BASELINES_H
#define FG_SYNC_BASELINES_H

#include "sync/bundle.h"
#include "sync/sync.h"

/* As fg_sync_job_pull(), in this process. If `folder` is a store, this takes its lock. */
enum fg_sync_result fg_sync_pull_baseline(struct fg_transport *remote, const char *folder);

/*
 * Bundles the store's baseline, if that is whole and was made from the store's own rows. Otherwise
 * it returns false, and leaves the bundle empty.
 */
bool fg_sync_bundle_baseline(struct fg_bundle *bundle, const char *store);

/*
 * Stages `ours`, unless it is empty or `listed` has a baseline that is as new. Adds to `obsolete`
 * all baselines but the newest, or with `outdated` all that were listed.
 */
void fg_sync_offer_baseline(struct fg_transport *remote, const struct fg_bundle *ours,
			    const fg_strings *listed, bool outdated, fg_strings *obsolete);

/* Writes FG_STORE_SYNCED. */
void fg_sync_mark(const char *store, int64_t generation, int64_t time);

#endif
