/*
 * The first half of a pull (sync.h): fetching a consistent view of a remote that others are
 * changing, and checking it. Nothing in the store changes until pull.c merges the result.
 */
#ifndef FG_SYNC_DOWNLOAD_H
#define FG_SYNC_DOWNLOAD_H

#include "sync/tracking.h"

struct fg_download {
	/* Set by the caller. */
	struct fg_transport *remote;
	const struct fg_sync_tracking *tracking;
	struct fg_map local; /* the hashes of the store's own segments, which are not fetched */
	bool with_incoming;
	fg_strings listed; /* a listing of the whole remote; it is replaced by the last one */

	/*
	 * All the heads in `listed`, lowest first. Each of their segments is local, or fetched and
	 * whole, or else no longer needed.
	 */
	fg_sync_files heads;
};

/* It also fetches the incoming files that are not merged yet, but does not check them. */
void fg_download_run(struct fg_download *download);

/* How many of the heads name each segment's path: `counts` goes by the numbers in `paths`. */
struct fg_segment_votes {
	struct fg_map paths;
	FG_ARRAY(size_t) counts;
};

struct fg_segment_votes fg_segment_votes_count(const fg_sync_files *heads);
void fg_segment_votes_release(struct fg_segment_votes *votes);

#endif
