#include "io/decompress.h"

#include "base/alloc.h"
#include "io/archive.h"

#include <stdlib.h>

struct fg_decompressor {
	int fd;
	struct fg_stream file, *innermost;
	struct fg_archive layers[FG_ARCHIVE_DEPTH_LIMIT]; /* each unpacks the one before */
	int depth;
};

/* Replaces a stream with one that has ended, because of `problem` unless that is NULL. */
static void end_stream(struct fg_stream *stream, const char *problem)
{
	fg_stream_release(stream);
	*stream = fg_stream_of_bytes("", 0);
	stream->problem = problem;
}

static void add_layer(struct fg_decompressor *decompressor)
{
	struct fg_archive *layer = &decompressor->layers[decompressor->depth++];

	fg_archive_open_layer(layer, decompressor->innermost,
			      decompressor->depth > 1 ? layer - 1 : NULL);
	if (!fg_archive_next(layer))
		end_stream(&layer->member, layer->problem);
	decompressor->innermost = &layer->member;
}

struct fg_decompressor *fg_decompressor_open(int fd)
{
	struct fg_decompressor *decompressor = fg_alloc(1, sizeof(*decompressor));

	decompressor->fd = fd;
	decompressor->file = fg_stream_of_fd(&decompressor->fd);
	decompressor->innermost = &decompressor->file;
	while (fg_is_compressed(decompressor->innermost))
		if (decompressor->depth < FG_ARCHIVE_DEPTH_LIMIT)
			add_layer(decompressor);
		else
			end_stream(decompressor->innermost,
				   "it is compressed over 4 times; unpack it first");
	return decompressor;
}

void fg_decompressor_close(struct fg_decompressor *decompressor)
{
	if (!decompressor)
		return;
	while (decompressor->depth)
		fg_archive_close(&decompressor->layers[--decompressor->depth]);
	fg_stream_release(&decompressor->file);
	free(decompressor);
}

struct fg_stream *fg_decompressor_stream(struct fg_decompressor *decompressor)
{
	return decompressor->innermost;
}

ssize_t fg_decompressor_read(struct fg_decompressor *decompressor, char *into, size_t room)
{
	size_t got = fg_stream_read(decompressor->innermost, into, room);

	return decompressor->innermost->problem ? -1 : (ssize_t)got;
}

int64_t fg_decompressor_consumed(const struct fg_decompressor *decompressor)
{
	return decompressor->depth ? fg_archive_consumed(decompressor->layers) : -1;
}
