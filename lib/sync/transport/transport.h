/*
 * A transport: the four operations by which the rest of lib/sync reaches a remote, which is a
 * folder, a git repository or a target of rclone. None of them needs a rename or a lock there.
 *
 * What is assumed of a remote: a file appears whole, and a listing shows every file that was put
 * before it began and is not removed before it ends.
 *
 * A failed operation is tried again a few times, and then ends the program unless it says
 * otherwise.
 */
#ifndef FG_SYNC_TRANSPORT_TRANSPORT_H
#define FG_SYNC_TRANSPORT_TRANSPORT_H

#include "sync/transport/kind.h"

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

enum fg_fetched { FG_FETCHED_WHOLE, FG_FETCHED_DAMAGED, FG_NOT_FETCHED };

/* Checks a fetched file against its name. */
enum fg_fetched fg_transport_fetched(const struct fg_transport *remote, const char *path);

/* The first sets a file aside, and the second sends all such files, in any order. */
void fg_transport_stage(struct fg_transport *remote, const char *path, const struct fg_buf *bytes);
void fg_transport_put(struct fg_transport *remote);

/* Removes those of the files that exist. On failure it only warns, and returns false. */
bool fg_transport_remove(struct fg_transport *remote, const fg_strings *paths);

#endif
