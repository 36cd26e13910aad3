/*
 * A transport: the four operations by which the rest of lib/sync reaches a remote, which is a
 * folder, a git repository or a target of rclone. None of them needs a rename or a lock there.
 *
 * A remote has a few areas, each a flat folder of files that never change. A file's path is
 * AREA/NUMBER-TIME-HASH, where HASH is the SHA-256 of its bytes. Any other name is ignored, so no
 * name from a remote can lead outside the scratch folder.
 *
 * What is assumed of a remote: a file appears whole, and a listing shows every file that was put
 * before it began and is not removed before it ends.
 *
 * A failed operation is tried again a few times, and then ends the program unless it says
 * otherwise.
 */
#ifndef FG_SYNC_TRANSPORT_TRANSPORT_H
#define FG_SYNC_TRANSPORT_TRANSPORT_H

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

struct fg_transport {
	char *shown; /* the address without its credentials, for messages */

	/* For the kinds of transport; see kind.h. */
	const struct fg_transport_kind *kind;
	const char *target; /* the address without "git:" or "rclone:" */
	char *scratch;	    /* a private folder, which holds the next two */
	char *in, *out;	    /* what has been fetched and what is to be put, by its path */
	long timeout;
	double deadline;	/* of the current operation, by fg_process_clock() */
	struct fg_buf problem;	/* why it failed */
	fg_strings secrets;	/* the parts of the address that are kept out of `problem` */
	fg_strings environment; /* for the commands that it runs */
	fg_strings staged;	/* the paths in `out` */
	bool ready;		/* the kind has made its preparations */
};

/* Dies, showing the right spelling, if this is not a remote's address. It reaches nothing. */
void fg_transport_check_address(const char *address);

/* Each operation may take `timeout` seconds. A process has one transport open at a time. */
void fg_transport_open(struct fg_transport *remote, const char *address, long timeout);
void fg_transport_close(struct fg_transport *remote);

/* For a push: makes the remote if it is a missing folder whose parent exists. */
void fg_transport_create(const struct fg_transport *remote);

/* The paths in an area, or in all of them for NULL, in order. The caller releases them. */
fg_strings fg_transport_list(struct fg_transport *remote, const char *area);

/* Fetches those of the files that exist. */
void fg_transport_get(struct fg_transport *remote, const fg_strings *paths);

/* Fetches a small area whole, and returns the paths of all that has been fetched from it. */
fg_strings fg_transport_get_area(struct fg_transport *remote, const char *area);

/* Where a fetched file is, which the caller frees. */
char *fg_transport_local_path(const struct fg_transport *remote, const char *path);

enum fg_fetched { FG_FETCHED_WHOLE, FG_FETCHED_DAMAGED, FG_NOT_FETCHED };

/* Checks a fetched file against its name. */
enum fg_fetched fg_transport_fetched(const struct fg_transport *remote, const char *path);

/* Writes a file below a folder in `scratch`, without waiting for the disk. */
void fg_transport_write(const char *folder, const char *name, const void *bytes, size_t length);

/* The first sets a file aside, and the second sends all such files, in any order. */
void fg_transport_stage(struct fg_transport *remote, const char *path, const struct fg_buf *bytes);
void fg_transport_put(struct fg_transport *remote);

/* Removes those of the files that exist. On failure it only warns, and returns false. */
bool fg_transport_remove(struct fg_transport *remote, const fg_strings *paths);

#endif
