/*
 * The names of the files on a remote, for all of lib/sync.
 *
 * A remote has a few areas, each a flat folder of files that never change. A file's path is
 * AREA/NUMBER-TIME-HASH, where HASH is the SHA-256 of its bytes. Any other name is ignored, so no
 * name from a remote can lead outside the scratch folder.
 */
#ifndef FG_SYNC_TRANSPORT_NAMES_H
#define FG_SYNC_TRANSPORT_NAMES_H

#include "base/text.h"

#include <stdint.h>

/* The areas; sync/sync.h says what they hold. */
#define FG_AREA_BASELINES "baselines"
#define FG_AREA_HEADS "heads"
#define FG_AREA_INCOMING "incoming"
#define FG_AREA_LEASES "leases"
#define FG_AREA_SEGMENTS "segments"
#define FG_AREAS                                                                                   \
	FG_AREA_BASELINES, FG_AREA_HEADS, FG_AREA_INCOMING, FG_AREA_LEASES, FG_AREA_SEGMENTS

#define FG_SECOND ((int64_t)1000000)

/* The parts of a path. Within an area, fg_natural_compare() orders paths by number and then time.
 */
struct fg_file_id {
	int64_t number;
	int64_t time;	  /* as from fg_transport_now() */
	const char *hash; /* points into the path */
};

/* Microseconds since 1970. Machines compare these, so $FLAKEGUARD_NOW has no effect on them. */
int64_t fg_transport_now(void);

/* Returns false if `path` is not that of a file in an area. */
bool fg_file_id_parse(const char *path, struct fg_file_id *id);
struct fg_file_id fg_file_id_of(const char *valid_path);

/* The path for these bytes, which the caller frees. */
char *fg_file_id_path(const char *area, int64_t number, int64_t time, const struct fg_buf *bytes);

#endif
