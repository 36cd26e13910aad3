/* The merging half of a pull, which a push also does before it writes a head; see sync.h. */
#ifndef FG_SYNC_PULL_H
#define FG_SYNC_PULL_H

#include "sync/sync.h"
#include "sync/tracking.h"

/*
 * Merges the remote's heads into the store, and with `with_incoming` also the jobs' results. It
 * brings `tracking` up to date and saves it. `listed` is a listing of the whole remote, and is
 * replaced by the one that was merged.
 */
enum fg_sync_result fg_sync_merge(struct fg_transport *remote, const char *store,
				  struct fg_sync_tracking *tracking, fg_strings *listed,
				  bool with_incoming);

#endif
