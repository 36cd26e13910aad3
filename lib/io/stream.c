#include "io/stream.h"

#include "base/text.h"

#include <errno.h>
#include <iconv.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LONGEST_CHARACTER = 4 };

ssize_t fg_stream_read_fd(struct fg_stream *stream, int fd, char *into, size_t room)
{
	ssize_t got = read(fd, into, room);

	if (got < 0)
		stream->problem = strerror(errno);
	return got;
}

static ssize_t read_file(struct fg_stream *stream, char *into, size_t room)
{
	return fg_stream_read_fd(stream, *(int *)stream->source, into, room);
}

struct fg_stream fg_stream_of_fd(int *fd)
{
	return (struct fg_stream){ .read = read_file, .source = fd };
}

struct fg_stream fg_stream_of_bytes(const char *bytes, size_t length)
{
	return (struct fg_stream){ .next = (char *)bytes,
				   .end = (char *)bytes + length,
				   .ended = true };
}

struct fg_stream fg_stream_view(const struct fg_stream *in)
{
	return fg_stream_of_bytes(in->next, (size_t)(in->end - in->next));
}

/* Adds to the `held` bytes at `into` until there are `wanted`, and returns how many there are. */
static size_t fill(struct fg_stream *stream, char *into, size_t held, size_t wanted, size_t room)
{
	while (held < wanted && !stream->ended) {
		ssize_t got = stream->read(stream, into + held, room - held);

		stream->ended = got <= 0;
		held += got > 0 ? (size_t)got : 0;
	}
	return held;
}

size_t fg_stream_peek(struct fg_stream *stream, size_t wanted)
{
	if (!stream->next) {
		stream->next = stream->end = stream->block =
			fg_resize(NULL, FG_STREAM_BLOCK + 1, 1);
		*stream->end = '\0';
	}
	size_t held = (size_t)(stream->end - stream->next);

	if (held >= wanted || stream->ended)
		return held;
	stream->next = memmove(stream->block, stream->next, held);
	held = fill(stream, stream->block, held, FG_MIN(wanted, FG_STREAM_BLOCK), FG_STREAM_BLOCK);
	stream->end = stream->block + held;
	*stream->end = '\0';
	return held;
}

size_t fg_stream_read(struct fg_stream *stream, char *into, size_t room)
{
	size_t in_view = fg_stream_peek(stream, 0), held = FG_MIN(room, in_view);

	memcpy(into, stream->next, held);
	stream->next += held;
	return fill(stream, into, held, room, room);
}

/* It has a buffer of its own, because a reader may have room for only part of a character. */
struct decoder {
	struct fg_stream utf16;
	iconv_t converter;
	char utf8[1 << 12];
	size_t taken, length;
};

static ssize_t read_decoded(struct fg_stream *stream, char *into, size_t room)
{
	struct decoder *decoder = stream->source;

	if (decoder->taken == decoder->length) {
		size_t held = fg_stream_peek(&decoder->utf16, LONGEST_CHARACTER);
		size_t left = sizeof(decoder->utf8);
		char *out = decoder->utf8;

		iconv(decoder->converter, &decoder->utf16.next, &held, &out, &left);
		decoder->taken = 0;
		decoder->length = sizeof(decoder->utf8) - left;
		stream->problem = decoder->utf16.problem;
		if (held && !decoder->length && !stream->problem)
			stream->problem = "its UTF-16 is cut off or damaged; did its run finish?";
	}
	size_t got = FG_MIN(room, decoder->length - decoder->taken);

	memcpy(into, decoder->utf8 + decoder->taken, got);
	decoder->taken += got;
	return (ssize_t)got;
}

void fg_stream_decode(struct fg_stream *stream)
{
	fg_stream_peek(stream, strlen(FG_BOM));
	bool little_endian = fg_starts_with(stream->next, "\xff\xfe");

	if (little_endian || fg_starts_with(stream->next, "\xfe\xff")) {
		struct decoder *decoder = fg_alloc(1, sizeof(*decoder));

		decoder->utf16 = *stream;
		decoder->converter = iconv_open("UTF-8", little_endian ? "UTF-16LE" : "UTF-16BE");
		if ((intptr_t)decoder->converter == -1)
			fg_die_errno("cannot convert UTF-16");
		*stream = (struct fg_stream){ .read = read_decoded,
					      .source = decoder,
					      .from_utf16 = true };
		fg_stream_peek(stream, strlen(FG_BOM));
	}
	if (fg_starts_with(stream->next, FG_BOM))
		stream->next += strlen(FG_BOM);
}

void fg_stream_release(struct fg_stream *stream)
{
	if (stream->from_utf16) {
		struct decoder *decoder = stream->source;

		iconv_close(decoder->converter);
		fg_stream_release(&decoder->utf16);
		free(decoder);
	}
	free(stream->block);
}
