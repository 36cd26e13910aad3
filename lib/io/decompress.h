/*
 * A file's bytes with its compression undone. Left to choose, libarchive would undo layer upon
 * layer, and what passes between them would not be counted. So each archive here undoes one.
 */
#ifndef FG_IO_DECOMPRESS_H
#define FG_IO_DECOMPRESS_H

#include "io/stream.h"

#include <stdint.h>

struct archive;
struct fg_decompressor;

/* Whether so much text from so few compressed bytes is past the limit, and what to say then. */
bool fg_is_text_bomb(int64_t unpacked, int64_t packed);
#define FG_BOMB "it unpacks to over 500 times its size; if that is right, unpack it first"

/* An archive, yet to be given formats, that undoes the outer compression of what is in view. */
struct archive *fg_new_layer(const struct fg_stream *in);

/* The read callback of an archive whose bytes come from a stream. */
ssize_t fg_feed_layer(struct archive *archive, void *stream, const void **block);

/* The descriptor stays the caller's. */
struct fg_decompressor *fg_decompressor_open(int fd);
void fg_decompressor_close(struct fg_decompressor *layers);

/* What the innermost layer gives. */
struct fg_stream *fg_decompressor_stream(struct fg_decompressor *layers);

/* Fills `room` unless the bytes end. After -1, fg_decompressor_problem() says why. */
ssize_t fg_decompressor_read(struct fg_decompressor *layers, char *into, size_t room);
const char *fg_decompressor_problem(const struct fg_decompressor *layers);

/* Why an archive that reads from these layers failed: their problem, or else its own. */
const char *fg_layers_damage(struct fg_decompressor *layers, struct archive *archive);

/* How many of a compressed file's bytes have been used; -1 for a plain file. */
int64_t fg_layers_packed(const struct fg_decompressor *layers);

#endif
