/*
 * Reads a single file with its compression undone: gzip, bzip2, xz or zstd, up to four layers deep,
 * or none. It serves the line reader and the store; io/archive.h is for files that have members.
 *
 * What passes from one layer to the next is checked for a decompression bomb. The final text is
 * for the caller to check, since only the caller knows how well real input can compress.
 */
#ifndef FG_IO_DECOMPRESS_H
#define FG_IO_DECOMPRESS_H

#include "io/stream.h"

#include <stdint.h>

struct fg_decompressor;

/* The descriptor stays the caller's. Closing NULL does nothing. */
struct fg_decompressor *fg_decompressor_open(int fd);
void fg_decompressor_close(struct fg_decompressor *decompressor);

/* The decompressed bytes. Damage shows as the stream's `problem`. */
struct fg_stream *fg_decompressor_stream(struct fg_decompressor *decompressor);

/* Reads from that stream, and fills `room` unless the bytes end. Returns -1 on a problem. */
ssize_t fg_decompressor_read(struct fg_decompressor *decompressor, char *into, size_t room);

/* How many of a compressed file's bytes have been used; -1 for a plain file. */
int64_t fg_decompressor_consumed(const struct fg_decompressor *decompressor);

#endif
