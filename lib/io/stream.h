/*
 * A buffered input stream with lookahead, over a file, an archive's member or memory. Parsers of
 * reports and logs work on its buffer directly:
 *
 *	while (fg_stream_peek(in, 1)) {
 *		use(in->next, in->end - in->next);
 *		in->next = in->end;
 *	}
 *	if (in->problem) ...
 *
 * The bytes from `next` to `end` are said to be in view. Nothing here dies of bad input.
 */
#ifndef FG_IO_STREAM_H
#define FG_IO_STREAM_H

#include <stdbool.h>
#include <sys/types.h>

enum { FG_STREAM_BLOCK = 1 << 16 };

/* To make a new kind of stream, set `read` and `source`, and leave the rest zero. */
struct fg_stream {
	/* Like read(2), but on failure it sets `problem`. */
	ssize_t (*read)(struct fg_stream *stream, char *into, size_t room);
	void *source;

	char *next, *end;    /* readers move `next`; `*end` is a NUL */
	const char *problem; /* why the bytes ended early, or NULL */
	bool ended;	     /* nothing follows `end` */
	bool from_utf16;     /* fg_stream_decode() is converting it */
	char *block;	     /* the buffer, if the stream owns one */
};

/* `*fd` must outlive the stream, and stays the caller's to close. */
struct fg_stream fg_stream_of_fd(int *fd);

/* The bytes must outlive the stream and be followed by a NUL. They are not copied or changed. */
struct fg_stream fg_stream_of_bytes(const char *bytes, size_t length);

/* A stream of only what `in` has in view. Reading it consumes nothing of `in`. */
struct fg_stream fg_stream_view(const struct fg_stream *in);

/* Brings `wanted` bytes into view, up to FG_STREAM_BLOCK or the end. Returns the count in view. */
size_t fg_stream_peek(struct fg_stream *stream, size_t wanted);

/* Consumes `room` bytes, or fewer at the end or on a problem, and returns how many. */
size_t fg_stream_read(struct fg_stream *stream, char *into, size_t room);

/*
 * For a stream at its start: drops a byte order mark, and if that was the mark of UTF-16, converts
 * the rest to UTF-8 as it is read. PowerShell and Excel write UTF-16.
 */
void fg_stream_decode(struct fg_stream *stream);

void fg_stream_release(struct fg_stream *stream);

/* read(2) that sets the stream's `problem`, for use in a `read` callback. */
ssize_t fg_stream_read_fd(struct fg_stream *stream, int fd, char *into, size_t room);

#endif
