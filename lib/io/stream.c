#include "io/stream.h"

#include "base/alloc.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

size_t fg_stream_peek(struct fg_stream *stream, size_t wanted)
{
	if (!stream->block)
		stream->next = stream->end = stream->block =
			fg_resize(NULL, FG_STREAM_BLOCK + 1, 1);
	size_t held = (size_t)(stream->end - stream->next);

	if (held >= wanted || stream->ended)
		return held;
	stream->next = memmove(stream->block, stream->next, held);
	while (held < FG_MIN(wanted, FG_STREAM_BLOCK) && !stream->ended) {
		ssize_t got = stream->read(stream, stream->block + held, FG_STREAM_BLOCK - held);

		stream->ended = got <= 0;
		held += got > 0 ? (size_t)got : 0;
	}
	stream->end = stream->block + held;
	*stream->end = '\0';
	return held;
}

ssize_t fg_stream_read_fd(struct fg_stream *stream, int fd, char *into, size_t room)
{
	ssize_t got = read(fd, into, room);

	if (got < 0)
		stream->problem = strerror(errno);
	return got;
}

void fg_stream_release(struct fg_stream *stream)
{
	free(stream->block);
}
