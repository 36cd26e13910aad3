/*
 * A bundle: several named files as one, so that they reach a remote together or not at all. It is
 * held in memory, and written as tar under zstd. Everything on a remote but a segment or a lease is
 * a bundle. The names in one that was fetched are untrusted: check them before they make a path.
 */
#ifndef FG_SYNC_BUNDLE_H
#define FG_SYNC_BUNDLE_H

#include "base/map.h"
#include "sync/transport/transport.h"

#include <time.h>

/* Zero it to start. */
struct fg_bundle {
	struct fg_map names;
	FG_ARRAY(struct fg_buf) files; /* by the number of their names */
	FG_ARRAY(time_t) modified; /* likewise; 0 unless the caller sets it, and never compared */
};

/* The file of that name, emptied, for the caller to fill. It is valid until the next call. */
struct fg_buf *fg_bundle_add(struct fg_bundle *bundle, const char *name);
void fg_bundle_set(struct fg_bundle *bundle, const char *name, const struct fg_buf *bytes);

/* When a file that it has was modified, to read or to set. */
time_t *fg_bundle_time(const struct fg_bundle *bundle, const char *name);

/* NULL if there is no such file. */
const struct fg_buf *fg_bundle_find(const struct fg_bundle *bundle, const char *name);

/* Whether two files are the same. Either may be NULL. */
bool fg_bundle_files_equal(const struct fg_buf *a, const struct fg_buf *b);
bool fg_bundles_equal(const struct fg_bundle *a, const struct fg_bundle *b);

void fg_bundle_encode(const struct fg_bundle *bundle, struct fg_buf *out);

/* Adds the files, and returns false if the bytes are damaged. Dies if a newer release wrote them.
 */
bool fg_bundle_decode(struct fg_bundle *bundle, const struct fg_buf *bytes);

/* The same for a fetched file, which is first checked against its name. */
bool fg_bundle_read(struct fg_bundle *bundle, const struct fg_transport *remote, const char *path);

/* Stages it for fg_transport_put(), and returns its path, which the caller frees. */
char *fg_bundle_stage(const struct fg_bundle *bundle, struct fg_transport *remote, const char *area,
		      int64_t number, int64_t time);

void fg_bundle_release(struct fg_bundle *bundle);

#endif
