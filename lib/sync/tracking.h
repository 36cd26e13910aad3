/*
 * What a store remembers of one remote (sync.h): which files there it has merged, and which of its
 * own it has sent. It is a file under FG_STORE_REMOTES, which is safe to remove: everything is then
 * merged or sent again. The caller holds the store's lock.
 */
#ifndef FG_SYNC_TRACKING_H
#define FG_SYNC_TRACKING_H

#include "store/tables/catalog.h"
#include "sync/bundle.h"

/* A head or a file of incoming results: a bundle, in which one file lists segments. */
struct fg_sync_file {
	char *path; /* on the remote */
	struct fg_bundle bundle;
	FG_ARRAY(struct fg_listed_segment {
		int table;
		char *path;  /* on the remote for a head, and otherwise within the bundle */
		long length; /* uncompressed */
	})
	segments;
};

typedef FG_ARRAY(struct fg_sync_file) fg_sync_files;

/* Fills `segments` from the bundle. Returns false if its list is missing or wrong. */
bool fg_sync_file_parse(struct fg_sync_file *file);

/* Adds a segment to `segments`, and to the list in the bundle. Call the second even with none. */
void fg_sync_file_add_segment(struct fg_sync_file *file, int table, const char *path, long length);
void fg_sync_file_finish(struct fg_sync_file *file);

void fg_sync_file_release(struct fg_sync_file *file);
void fg_sync_files_release(fg_sync_files *files);

struct fg_sync_tracking {
	char *name;		/* of its file in the store */
	bool has_pulled;	/* or has written a head */
	fg_sync_files heads;	/* those that are merged, lowest first */
	struct fg_map incoming; /* the paths of those that are merged, or that this store put */
	struct fg_map sent;	/* the hashes of what it has sent as a job */
};

void fg_sync_tracking_load(struct fg_sync_tracking *tracking, const char *store,
			   const struct fg_transport *remote);

/* Call it only once what it says is true. */
void fg_sync_tracking_save(const struct fg_sync_tracking *tracking, const char *store);
void fg_sync_tracking_release(struct fg_sync_tracking *tracking);

/* Whether the heads in a listing are exactly those that are merged. */
bool fg_sync_tracking_is_current(const struct fg_sync_tracking *tracking, const fg_strings *listed);

/* The highest generation that it has merged, or 0. */
int64_t fg_sync_tracking_generation(const struct fg_sync_tracking *tracking);

#endif
