/* Compresses bytes in memory with zstd, for the cache of statistics and for the baseline. */
#ifndef FG_IO_ZSTD_H
#define FG_IO_ZSTD_H

#include "base/buf.h"

/* Appends to `out`. */
void fg_zstd_compress(struct fg_buf *out, const struct fg_buf *bytes);

/* Returns an empty buffer if the bytes are damaged. */
struct fg_buf fg_zstd_decompress(const char *bytes, size_t length);

#endif
