/* Bytes from a file or an archive's member, with enough lookahead to tell formats apart. */
#ifndef FG_IO_STREAM_H
#define FG_IO_STREAM_H

#include <stdbool.h>
#include <sys/types.h>

enum { FG_STREAM_BLOCK = 1 << 16 };

struct fg_stream {
	/* Like read(2), but on failure it sets `problem`. */
	ssize_t (*read)(struct fg_stream *stream, char *into, size_t room);
	void *source;

	char *next, *end;    /* the bytes in view; readers move `next`, and `*end` is a NUL */
	const char *problem; /* why the bytes ended early, or NULL */
	bool ended;	     /* nothing follows `end` */
	char *block;
};

/* Brings at least `wanted` bytes into view, unless fewer are left. Returns how many are in view. */
size_t fg_stream_peek(struct fg_stream *stream, size_t wanted);
void fg_stream_release(struct fg_stream *stream);

/* The body of a `read` whose bytes come from a descriptor. */
ssize_t fg_stream_read_fd(struct fg_stream *stream, int fd, char *into, size_t room);

#endif
