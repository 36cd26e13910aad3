/*
 * A pack: several named files as one, so that they reach a remote together or not at all. It is
 * held in memory, and written as tar under zstd. Everything on a remote but a segment or a lease is
 * a pack. The names in one that was fetched are untrusted: check them before they make a path.
 */
#ifndef FG_SYNC_PACK_H
#define FG_SYNC_PACK_H

#include "base/map.h"
#include "sync/transport/transport.h"

/* Zero it to start. */
struct fg_pack {
	struct fg_map names;
	FG_ARRAY(struct fg_buf) files; /* by the number of their names */
};

/* The file of that name, emptied, for the caller to fill. It is valid until the next call. */
struct fg_buf *fg_pack_add(struct fg_pack *pack, const char *name);
void fg_pack_set(struct fg_pack *pack, const char *name, const struct fg_buf *bytes);

/* NULL if there is no such file. */
const struct fg_buf *fg_pack_find(const struct fg_pack *pack, const char *name);

/* Whether two files are the same. Either may be NULL. */
bool fg_pack_files_equal(const struct fg_buf *a, const struct fg_buf *b);
bool fg_packs_equal(const struct fg_pack *a, const struct fg_pack *b);

void fg_pack_encode(const struct fg_pack *pack, struct fg_buf *out);

/* Adds the files, and returns false if the bytes are damaged. Dies if a newer release wrote them.
 */
bool fg_pack_decode(struct fg_pack *pack, const struct fg_buf *bytes);

/* The same for a fetched file, which is first checked against its name. */
bool fg_pack_read(struct fg_pack *pack, const struct fg_transport *remote, const char *path);

/* Stages it for fg_transport_put(), and returns its path, which the caller frees. */
char *fg_pack_stage(const struct fg_pack *pack, struct fg_transport *remote, const char *area,
		    int64_t number, int64_t time);

void fg_pack_release(struct fg_pack *pack);

#endif
